"""A command replaces only its own earlier result, and writes files that only their owner can read."""

import stat

import pytest

from tests.support.processes import EXAMPLES

RANK = ("contractors", "rank", EXAMPLES / "transit-station-bids.json")
WRITERS = {
    "past.csv": ("duration", "records", "taipei-buildings", "--out"),
    "past.json": ("selector", "records", "--out"),
    "M1.xlsx": (*RANK, "--out"),
    "record.html": (*RANK, "--report"),
    "ours.bwmodel": ("models", "export", "selector"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_only_an_unchanged_result_is_replaced_unasked(cli, tmp_path, name):
    file, command = tmp_path / name, WRITERS[name]
    file.write_text("a week's work")
    refusal = cli(*command, file)
    assert (refusal.exit_code, file.read_text()) == (2, "a week's work")
    assert "--force" in refusal.stderr

    assert cli(*command, file, "--force").exit_code == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert cli(*command, file).exit_code == 0

    file.write_bytes(edited := file.read_bytes() + b"my own row")
    assert (cli(*command, file).exit_code, file.read_bytes()) == (2, edited)


def test_another_commands_result_is_not_replaced(cli, tmp_path):
    assert cli(*RANK, "--out", tmp_path / "a.csv").exit_code == 0
    assert cli("selector", "records", "--out", tmp_path / "a.csv").exit_code == 2


def test_a_file_under_a_default_name_is_not_replaced(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "selector.bwmodel").write_text("a colleague's model")
    assert cli("models", "export", "selector").exit_code == 2
