"""Runs each page's `sh` and `python` blocks, in order, in a folder of their own, and checks their results.

A block must print the lines of the `output` block that follows it, and write a sound file under each new name that
it mentions. Every block must have one or the other to check. `text` blocks are not run.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from subprocess import PIPE, STDOUT

import psutil
import pytest

from bidwright.client import Client
from bidwright.serving.settings import Settings
from tests.support.processes import EXAMPLES, ROOT, environment, serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTEGRATOR = ROOT / "docs/integrator.md"
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```(?:\n+```output\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"""(?<=[ "])[\w-]+\.(?:xlsx|csv|json|html|bwdb|bwmodel)(?=[\s"])""")
ADDRESS = "http://127.0.0.1:8000"


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("manual")) as started:
        yield started


def first_missing_line(shown, printed):
    """The first line of `shown` that `printed` lacks, taking them in order. `...` stands for any text in a line.

    A terminal wraps and pads its lines, so any white space matches any other.
    """
    position = 0
    for line in shown.splitlines():
        pattern = r"\s+".join(map(re.escape, line.split())).replace(re.escape("..."), ".+?")
        found = re.compile(rf"(?<!\w){pattern}(?!(?<=\w)\w)").search(printed, position)
        if not found:
            return line
        position = found.end()
    return None


def is_sound(file):
    """Whether a file is of the kind that its name says, and has something in it."""
    match file.suffix:
        case ".xlsx":
            with zipfile.ZipFile(file) as workbook:
                return any(b'<row r="2"' in workbook.read(part) for part in workbook.namelist())
        case ".bwmodel":
            with zipfile.ZipFile(file) as bundle:
                return "manifest.json" in bundle.namelist()
        case ".bwdb":
            return file.read_bytes().startswith(b"SQLite format 3")
        case ".csv":
            return len(list(csv.reader(text_of(file).splitlines()))) > 1
        case ".json":
            return bool(json.loads(text_of(file)))
        case ".html":
            return "<h1" in text_of(file) and "<table" in text_of(file)


def follow(page, server, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = environment(tmp_path) | {"PATH": path, "no_proxy": "127.0.0.1", "COLUMNS": "120"}
    for language, code, shown in BLOCK.findall(text_of(page)):
        new_files = {tmp_path / name for name in FILE.findall(code)} - set(tmp_path.iterdir())
        assert shown or new_files, f"Show what this block prints:\n{code}"

        command = ["bash", "-euo", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        script = code.replace(ADDRESS, server.url)
        run = subprocess.run([*command, script], cwd=tmp_path, env=env, stdout=PIPE, stderr=STDOUT, encoding="utf-8")

        assert run.returncode == 0, f"{code}\n{run.stdout[-4000:]}"
        assert first_missing_line(shown, run.stdout) is None, f"{code}\n{run.stdout[:4000]}"
        for file in new_files:
            assert is_sound(file), f"{code}\n{file.name}"


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("A wins by BFPM.\nMedian: ... days", None),
        ("B wins by BFPM.", "B wins by BFPM."),
        ("Median: 1,12", "Median: 1,12"),
        ("Median: ... days\nA wins", "A wins"),
        ("A ... days", "A ... days"),
    ],
)
def test_output_is_held_to_the_lines_shown_in_their_order(shown, missing):
    assert first_missing_line(shown, "Ranking\nA   wins by \nBFPM.\nMedian: 1,123 days\n") == missing


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_output_shown_belongs_to_a_block_that_is_run(page):
    assert text_of(page).count("```output") == sum(bool(shown) for *_, shown in BLOCK.findall(text_of(page)))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page)) and page != INTEGRATOR], ids=lambda page: page.name
)
@pytest.mark.slow
def test_what_a_page_shows_works(page, server, tmp_path):
    follow(page, server, tmp_path)


@pytest.mark.slow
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
