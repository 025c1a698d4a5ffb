"""Runs what the manual shows: each page's `sh` and `python` blocks, in order, in a folder of their own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bidwright.client import Client
from bidwright.serving.settings import Settings
from tests.support.processes import EXAMPLES, ROOT, environment, serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTEGRATOR = ROOT / "docs/integrator.md"
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ADDRESS = "http://127.0.0.1:8000"


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("manual")) as started:
        yield started


def follow(page, server, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = environment(tmp_path) | {"PATH": path, "no_proxy": "127.0.0.1"}
    for language, code in BLOCK.findall(text_of(page)):
        command = ["bash", "-euo", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        script = code.replace(ADDRESS, server.url)
        run = subprocess.run([*command, script], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
        assert run.returncode == 0, f"{code}\n{run.stdout[-2000:]}\n{run.stderr}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page)) and page != INTEGRATOR], ids=lambda page: page.name
)
def test_what_a_page_shows_works(page, server, tmp_path):
    follow(page, server, tmp_path)


def test_the_integrators_page_trains_with_no_terminal_and_no_server_imports_pytorch(server, tmp_path):
    follow(INTEGRATOR, server, tmp_path)
    name = "county-works"
    with Client(server.url) as client:
        [listed] = client.trainings(name).trainings
        done = client.training(listed.id)
        assert (done.state, done.progress, done.version, done.card.name) == ("done", 1, 1, name)
        assert done.card.projects == len(list(client.records(name))) == 119
        assert any(note.startswith("Left out, row 42") for note in done.notes)
        assert client.estimate({"model": name, "projects": [{"inputs": {}}]}).model.version == 1
    gateway = psutil.Process(server.process.pid)
    mapped = [each.path for process in (gateway, *gateway.children()) for each in process.memory_maps()]
    assert not [path for path in mapped if "libtorch" in path]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_setting_is_documented():
    documented = set(re.findall(r"`BIDWRIGHT_(\w+)`", text_of(ROOT / "docs/operations.md")))
    assert documented == {name.upper() for name in Settings.model_fields}
