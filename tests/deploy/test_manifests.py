"""The deployment files, validated, and then run as plain processes."""

import re
from contextlib import ExitStack
from importlib.metadata import version

import kubernetes_validate
import pytest
import yaml

from tests.deploy.deployments import (
    APPS,
    ENTRY,
    SECRET,
    appraises_and_records,
    compose_programs,
    compose_services,
    output_of,
    start,
)
from tests.support.processes import ROOT


@pytest.fixture(scope="module")
def manifests():
    return list(yaml.safe_load_all(output_of("kubectl", "kustomize", "deploy/kubernetes")))


def of_kind(manifests, kind):
    return {each["metadata"]["name"]: each["spec"] for each in manifests if each["kind"] == kind}


@pytest.mark.slow
def test_the_compose_file_runs_on_postgres(tmp_path, new_postgres):
    services = compose_services()
    # A fixed name or a published port would stop `--scale`.
    assert not {"container_name", "ports"} & services["duration"].keys()
    # Its root is read-only, so a backup needs a volume where the command runs.
    [volume] = services["training"]["volumes"]
    assert f"WORKDIR {volume['target']}\n" in (ROOT / "deploy/Dockerfile").read_text(encoding="utf-8")
    programs = compose_programs(services, new_postgres())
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
    assert trainer["image"] == f"registry.example.org/bidwright-training:{version('bidwright').partition('.dev')[0]}"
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
            k: v
            for each in container.get("envFrom", [])
            if "configMapRef" in each
            for k, v in maps[each["configMapRef"]["name"]].items()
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


def test_the_network_policies_let_each_app_reach_what_it_needs_and_no_more(manifests):
    def selects(selector, app):
        labels = {"app.kubernetes.io/name": "bidwright", "app.kubernetes.io/component": app}
        is_listed = all(labels[each["key"]] in each["values"] for each in selector.get("matchExpressions", []))
        return is_listed and selector.get("matchLabels", {}).items() <= labels.items()

    def rules(app, direction):
        policies = of_kind(manifests, "NetworkPolicy").values()
        return [rule for each in policies if selects(each["podSelector"], app) for rule in each.get(direction, [])]

    def allows(app, direction, side, other):
        peers = [peer for rule in rules(app, direction) for peer in rule.get(side, [])]
        return any(selects(peer["podSelector"], other) for peer in peers if "podSelector" in peer)

    apps, services = {*APPS, "trainer"}, APPS - {"gateway", "workbench"}
    calls = {(a, b) for a in apps for b in apps if allows(a, "egress", "to", b) and allows(b, "ingress", "from", a)}
    assert calls == {("gateway", "workbench"), *((a, b) for a in ("gateway", "workbench") for b in services)}
    with_database = {app for app in apps if {"ports": [{"port": 5432}]} in rules(app, "egress")}
    assert with_database == apps - {"gateway", "contractor-bfpm"}


def test_the_alert_rules_name_metrics_that_exist(stack):
    rules = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_bytes())["groups"][0]["rules"]
    used = {name for rule in rules for name in re.findall(r"bidwright_\w+", rule["expr"])}
    stack.get("/healthz")
    assert len(used) == 3
    metrics = stack.get("/metrics").text
    assert used <= set(re.findall(r"bidwright_\w+", metrics))
    # Each is there before its first error, or that would be no increase.
    sources = {source for rule in rules for source in re.findall(r'source="\w+"', rule["expr"])}
    assert sources <= set(re.findall(r'source="\w+"', metrics))


def test_the_alerts_fire_when_they_should_and_only_then():
    assert "SUCCESS" in output_of("promtool", "test", "rules", "tests/deploy/alert-cases.yaml")
