"""Both images, built by buildah from the Dockerfile, run what Compose would run on PostgreSQL: `make images`.

No engine and no image registry is needed. A Debian with Python stands in for the base image, and the containers share
this machine's network. So Compose's own networks, volumes and read-only roots are not tried.
"""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack
from functools import partial

import pytest

from bidwright.client import Client
from tests.conftest import program
from tests.deploy.deployments import SECRET, appraises_and_records, compose_programs, compose_services, start
from tests.support.processes import EXAMPLES, ROOT

DOCKERFILE = ROOT / "deploy/Dockerfile"


@pytest.fixture
def buildah(tmp_path):
    """The command, with a storage of its own, so that the stand-in never passes for the real base image."""
    command = [program("buildah"), "--root", str(tmp_path / "storage"), "--runroot", str(tmp_path / "run")]
    yield command
    output(*command, "rm", "--all")
    output(*command, "rmi", "--all", "--force")


def output(*command):
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def test_the_images_are_built_and_serve_and_train_on_postgres(buildah, tmp_path, new_postgres):
    run = partial(output, *buildah)
    base = run("from", "scratch")
    run("add", "--quiet", base, os.environ["IMAGE_BASE"], "/")
    run("config", "--env", "PATH=/usr/sbin:/usr/bin", base)
    run("commit", "--quiet", base, re.search(r"FROM (\S+)", DOCKERFILE.read_text(encoding="utf-8"))[1])
    containers = {}
    for target in ("serving", "training"):
        options = ["--pull-never", "--isolation=chroot", *shlex.split(os.environ.get("IMAGE_OPTIONS", ""))]
        subprocess.run(
            [*buildah, "bud", *options, "-f", DOCKERFILE, "--target", target, "-t", target, ROOT], check=True
        )
        containers[target] = run("from", "--pull-never", target)
    inside = [*buildah, "run", "--isolation=chroot"]
    look = "import importlib.util, os; print(os.getuid(), bool(importlib.util.find_spec('torch')))"
    assert [output(*inside, each, "python", "-c", look) for each in containers.values()] == [
        "10001 False",
        "10001 True",
    ]

    services = compose_services()

    def launcher(host, variables):
        container = containers[services[host]["build"]["target"]]
        return [*inside, *(f"--env={name}={value}" for name, value in variables.items()), container, "--", "bidwright"]

    with ExitStack() as cleanup:
        gateway = start(cleanup, tmp_path, compose_programs(services, new_postgres()), launcher)["gateway"]
        appraises_and_records(cleanup.enter_context(gateway.client()))
        client = cleanup.enter_context(Client(gateway.url, key=SECRET))
        started = client.train("works", EXAMPLES / "projects-simulated.csv", as_of="2026-06-30")
        assert client.wait_for_training(started.id).state == "done"
        assert client.estimate({"model": "works", "projects": [{"inputs": {"floors_above": 5}}]}).estimates[0].days > 0
