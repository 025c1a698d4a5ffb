"""What all commands share."""

import json
import subprocess
import sys

import click
import pytest

from bidwright import trainer
from bidwright.cli.main import bidwright
from bidwright.serving.settings import unknown_variables
from tests.support.processes import EXAMPLES

TENDER = EXAMPLES / "transit-station-bids.json"


def commands(command=bidwright, path=()):
    yield path
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), (*path, name))


@pytest.mark.parametrize("path", list(commands()), ids=" ".join)
def test_every_help_has_an_example(cli, path):
    assert " ".join(("bidwright", *path)) in cli(*path, "--help").stdout.partition("Example")[2]


def test_help_imports_nothing_heavy():
    ask_for_help = "from bidwright.cli.main import bidwright; bidwright(['--help'], standalone_mode=False)"
    script = f"{ask_for_help}; import sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "rich", "sqlalchemy"} & set(imported)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["appraise", "absent.json"], 2, "does not exist"),
        (["appraise", TENDER], 3, "title: Unknown field"),
        (["appraise", EXAMPLES / "projects-simulated.csv"], 3, "Invalid JSON"),
        (["models", "show", "taipei"], 4, "taipei-buildings"),
        (["contractors", "rank", TENDER, "--out", "absent/ranking.xlsx"], 2, "no folder"),
        (["contractors", "rank", TENDER, "--out", "ranking.pdf"], 2, ".xlsx or .csv"),
    ],
    ids=range(6),
)
def test_a_mistake_gets_a_message_and_its_own_exit_code(cli, arguments, code, message):
    result = cli(*arguments)
    assert (result.exit_code, message in result.stderr, result.stdout) == (code, True, "")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEADLINE_SECONDS", "soon"),
        ("DURATION_URL", "http://127.0.0.1:80a3"),
        ("TRUSTED_PROXIES", "ingress"),
        ("ROOT_PATH", "a b"),
    ],
)
def test_a_bad_setting_is_named(cli, monkeypatch, name, value):
    monkeypatch.setenv(f"BIDWRIGHT_{name}", value)
    assert f"Error: BIDWRIGHT_{name}" in cli("models", "list").stderr


def test_a_mistyped_setting_is_pointed_out(monkeypatch):
    monkeypatch.setenv("BIDWRIGHT_DEADLINE", "3")
    assert unknown_variables() == ["BIDWRIGHT_DEADLINE is no setting. Did you mean 'DEADLINE_SECONDS'?"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_gives_the_same_result(cli, tmp_path, encoding):
    (tmp_path / "TENDER.JSON").write_text(TENDER.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert cli("contractors", "rank", tmp_path / "TENDER.JSON").stdout == cli("contractors", "rank", TENDER).stdout


def test_a_result_never_overwrites_its_input(cli, tmp_path):
    cli("contractors", "template", tmp_path / "tender.xlsx")
    before = (tmp_path / "tender.xlsx").read_bytes()
    assert cli("contractors", "rank", tmp_path / "tender.xlsx", "--out", tmp_path / "tender.xlsx").exit_code == 2
    assert (tmp_path / "tender.xlsx").read_bytes() == before


def test_a_bidders_name_is_not_markup(cli, tmp_path):
    request = json.loads((EXAMPLES / "appraisal.json").read_bytes())
    request["contractors"]["bids"][0]["bidder"] = "[/b]:smile:"
    (tmp_path / "appraisal.json").write_text(json.dumps(request), encoding="utf-8")
    assert "[/b]:smile: wins" in cli("appraise", tmp_path / "appraisal.json").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["selector", "train"],
        ["duration", "train", EXAMPLES / "projects-simulated.csv", "--name=x", "--as-of=2026-06-30"],
    ],
    ids=range(2),
)
def test_training_without_the_extra_says_what_to_install(cli, monkeypatch, arguments):
    monkeypatch.setattr(trainer, "find_spec", lambda name: None)
    assert "pip install '.[train]'" in cli(*arguments).stderr
