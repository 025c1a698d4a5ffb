"""The deployment files, validated, and then run as plain processes. Only addresses are changed."""

import json
import os
import re
import subprocess
from contextlib import ExitStack

import kubernetes_validate
import pytest
import yaml

from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from tests import conftest
from tests.support.processes import BIDWRIGHT, EXAMPLES, ROOT, environment, running

SECRET, ENTRY = new_key("operator", ("score", "record", "train"))
APPS = {"gateway", "selector", "contractor-bfpm", "duration"}


def output_of(name, *arguments, **variables):
    command = [conftest.program(name), *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | variables, encoding="utf-8")


@pytest.fixture(scope="module")
def manifests():
    return list(yaml.safe_load_all(output_of("kubectl", "kustomize", "deploy/kubernetes")))


def of_kind(manifests, kind):
    return {each["metadata"]["name"]: each["spec"] for each in manifests if each["kind"] == kind}


def start(cleanup, folder, programs):
    """`programs` maps a host name to its arguments and variables. Each gets a loopback port for its `0.0.0.0:8000`."""
    ports = dict(zip(programs, free_ports(len(programs)), strict=True))
    servers = {}
    for host, (arguments, variables) in programs.items():
        command = BIDWRIGHT + [{"0.0.0.0": "127.0.0.1", "8000": str(ports[host])}.get(each, each) for each in arguments]
        local = {
            name: re.sub(r"//([\w-]+):8000", lambda match: f"//127.0.0.1:{ports[match[1]]}", value)
            for name, value in variables.items()
        }
        servers[host] = cleanup.enter_context(running(command, ports[host], folder, environment(folder) | local, None))
    for server in servers.values():
        cleanup.callback(server.process.kill)  # Asked to stop, each would first drain for some seconds.
        server.wait_until("/readyz")
    return servers


def appraises_and_records(client, prefix=""):
    example = json.loads((EXAMPLES / "appraisal.json").read_bytes())
    assert client.post(f"{prefix}/v1/appraisals", json=example).status_code == 401
    client.headers["authorization"] = f"Bearer {SECRET}"
    assert client.post(f"{prefix}/v1/appraisals", json=example).json()["complete"]
    outcomes = json.loads((EXAMPLES / "selector-outcomes-simulated.json").read_bytes())
    assert client.post(f"{prefix}/v1/selector/outcomes", json=outcomes).json()["added"] == len(outcomes["projects"])
    assert client.get(f"{prefix}/v1/trainings").json()["trainer_running"]


@pytest.mark.slow
def test_the_compose_file_runs_on_postgres(tmp_path, new_postgres):
    variables = {"BIDWRIGHT_API_KEYS": ENTRY, "POSTGRES_PASSWORD": "x", "COMPOSE_PROFILES": "training"}
    config = output_of("docker-compose", "config", "--format=json", **variables)
    services, database = json.loads(config)["services"], new_postgres()
    # A fixed name or a published port would stop `--scale`.
    assert not {"container_name", "ports"} & services["duration"].keys()
    # Its root is read-only, so a backup needs a volume where the command runs.
    [volume] = services["training"]["volumes"]
    assert f"WORKDIR {volume['target']}\n" in (ROOT / "deploy/Dockerfile").read_text(encoding="utf-8")
    programs = {}
    for name in (*APPS, "trainer"):
        variables = services[name]["environment"]
        programs[name] = (
            services[name]["command"],
            {k: database if "@postgres" in v else v for k, v in variables.items()},
        )
    with ExitStack() as cleanup, start(cleanup, tmp_path, programs)["gateway"].client() as client:
        appraises_and_records(client)
    assert not (tmp_path / "bidwright.db").exists()


def test_the_manifests_are_valid_and_each_app_scales_alone(manifests):
    for manifest in manifests:
        kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)
    for app in APPS:
        name, labels = f"bidwright-{app}", {"app.kubernetes.io/name": "bidwright", "app.kubernetes.io/component": app}
        assert of_kind(manifests, "HorizontalPodAutoscaler")[name]["scaleTargetRef"]["name"] == name
        assert of_kind(manifests, "PodDisruptionBudget")[name]["selector"]["matchLabels"] == labels
        assert of_kind(manifests, "Service")[name]["selector"] == labels
        assert of_kind(manifests, "Deployment")[name]["template"]["metadata"]["labels"] == labels
    [trainer] = of_kind(manifests, "Deployment")["bidwright-trainer"]["template"]["spec"]["containers"]
    assert trainer["image"].startswith("registry.example.org/bidwright-training:")
    assert "bidwright-trainer" not in of_kind(manifests, "HorizontalPodAutoscaler")


@pytest.mark.slow
def test_the_manifests_run_behind_their_ingress_and_the_job_does_not_promote(
    manifests, tmp_path, new_postgres, cli, monkeypatch
):
    secrets = {"api-keys": ENTRY, "database-url": new_postgres()}
    maps = {each["metadata"]["name"]: each["data"] for each in manifests if each["kind"] == "ConfigMap"}

    def program(pod):
        [container] = pod["spec"]["containers"]
        variables = {
            k: v for each in container.get("envFrom", []) for k, v in maps[each["configMapRef"]["name"]].items()
        }
        for each in container["env"]:
            match each:
                case {"valueFrom": {"secretKeyRef": {"key": key}}}:
                    variables[each["name"]] = secrets[key]
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    variables[each["name"]] = pod["metadata"]["labels"][path.split("'")[1]]
                case _:
                    variables[each["name"]] = each["value"]
        return [
            re.sub(r"\$\((\w+)\)", lambda match: variables[match[1]], each) for each in container["args"]
        ], variables

    programs = {name: program(spec["template"]) for name, spec in of_kind(manifests, "Deployment").items()}
    [rule] = of_kind(manifests, "Ingress")["bidwright"]["rules"]
    [route] = rule["http"]["paths"]
    proxied = {"host": rule["host"], "x-forwarded-proto": "https", "x-forwarded-for": "192.0.2.1"}
    with ExitStack() as cleanup:
        client = start(cleanup, tmp_path, programs)[route["backend"]["service"]["name"]].client(headers=proxied)
        signed_in = client.post(f"{route['path']}/sign-in", data={"key": SECRET})
        assert {"secure", f"path={route['path']}"} <= set(re.split(r"/?; |/$", signed_in.headers["set-cookie"].lower()))

        arguments, variables = program(
            of_kind(manifests, "CronJob")["bidwright-retraining"]["jobTemplate"]["spec"]["template"]
        )
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        assert cli(*arguments).exit_code == 0  # No outcome is recorded yet.
        appraises_and_records(client, route["path"])
        assert cli(*arguments).exit_code == 0
        assert client.get(f"{route['path']}/v1/selector/model", params={"version": 2}).json()["projects"] > 0
        assert client.get(f"{route['path']}/v1/selector/model").json()["version"] == 1


def test_the_alert_rules_name_metrics_that_exist(stack):
    rules = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_bytes())["groups"][0]["rules"]
    used = {name for rule in rules for name in re.findall(r"bidwright_\w+", rule["expr"])}
    stack.get("/healthz")
    assert len(used) == 3
    assert used <= set(re.findall(r"bidwright_\w+", stack.get("/metrics").text))
