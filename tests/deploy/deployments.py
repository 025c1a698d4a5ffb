"""Runs the programs that a deployment file names. Only addresses are changed."""

import json
import os
import re
import subprocess
from contextlib import suppress

import psutil

from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from tests import conftest
from tests.support.processes import BIDWRIGHT, EXAMPLES, ROOT, environment, running

SECRET, ENTRY = new_key("operator", ("score", "record", "train"))
APPS = {"gateway", "selector", "contractor-bfpm", "duration", "workbench"}


def output_of(name, *arguments, **variables):
    command = [conftest.program(name), *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | variables, encoding="utf-8")


def compose_services():
    variables = {"BIDWRIGHT_API_KEYS": ENTRY, "POSTGRES_PASSWORD": "x", "COMPOSE_PROFILES": "training"}
    return json.loads(output_of("docker-compose", "config", "--format=json", **variables))["services"]


def compose_programs(services, database):
    def program(service):
        return service["command"], {k: database if "@postgres" in v else v for k, v in service["environment"].items()}

    return {name: program(services[name]) for name in (*APPS, "trainer")}


def start(cleanup, folder, programs, launcher=lambda host, variables: BIDWRIGHT):
    """`programs` maps a host name to its arguments and variables. Each gets a loopback port for its `0.0.0.0:8000`."""
    ports = dict(zip(programs, free_ports(len(programs)), strict=True))
    servers = {}
    for host, (arguments, variables) in programs.items():
        arguments = [{"0.0.0.0": "127.0.0.1", "8000": str(ports[host])}.get(each, each) for each in arguments]
        local = {
            name: re.sub(r"//([\w-]+):8000", lambda match: f"//127.0.0.1:{ports[match[1]]}", value)
            for name, value in variables.items()
        }
        command = launcher(host, local) + arguments
        servers[host] = cleanup.enter_context(running(command, ports[host], folder, environment(folder) | local, None))
    for server in servers.values():
        cleanup.callback(kill, psutil.Process(server.process.pid))
        server.wait_until("/readyz")
    return servers


def kill(process):
    """End it with all that it started. Asked to stop, each would first drain for some seconds."""
    for each in [process, *process.children(recursive=True)] if process.is_running() else []:
        with suppress(psutil.NoSuchProcess):
            each.kill()


def appraises_and_records(client, prefix=""):
    example = json.loads((EXAMPLES / "appraisal.json").read_bytes())
    assert client.post(f"{prefix}/v1/appraisals", json=example).status_code == 401
    client.headers["authorization"] = f"Bearer {SECRET}"
    assert client.post(f"{prefix}/v1/appraisals", json=example).json()["complete"]
    outcomes = json.loads((EXAMPLES / "selector-outcomes-simulated.json").read_bytes())
    assert client.post(f"{prefix}/v1/selector/outcomes", json=outcomes).json()["added"] == len(outcomes["projects"])
    assert client.get(f"{prefix}/v1/trainings").json()["trainer_running"]
    # The workbench shows what it gets from a service.
    page = client.get(f"{prefix}/models").text
    assert ("taipei-buildings" in page, f'href="{prefix}/models"' in page) == (True, True), page
