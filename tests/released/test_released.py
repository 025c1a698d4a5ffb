"""What each release stored must open whole, and answer as it did.

Each folder here was written by that release, from the simulated examples. Never regenerate one: add another.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from bidwright.duration.service import DurationService
from bidwright.store.store import Store
from tests.support.records import ledger

FOLDER = Path(__file__).parent
RELEASES = pytest.mark.parametrize("release", sorted(FOLDER.glob("[0-9]*")), ids=lambda path: path.name)


def answers_as_it_did(cli, release, *sections):
    for section in sections:
        verb = {"selector": "assess", "duration": "estimate"}[section]
        now = json.loads(cli(section, verb, release / f"{section}-request.json", "--json").stdout)
        then = json.loads((release / "answers.json").read_bytes())[section]
        figures = now["estimates"][0] if section == "duration" else now
        assert {name: figures[name] for name in then} == pytest.approx(then, abs=0.11)


def holds_everything(cli, release, url):
    answers_as_it_did(cli, release, "selector", "duration")
    with closing(Store.open(url)) as store:
        counts = {name: len(store.records.current(name)) for name in ("selector", "our-works")}
        assert counts == json.loads((release / "answers.json").read_bytes())["records"]
        assert [each.project is None for each in ledger(store, "selector").history("simulated-007")] == [False, True]
        for live in (each for each in store.registry.versions() if each.live):
            changes = store.registry.live_changes(live.name)
            assert (changes[0].version, changes[-1].version, changes[-1].is_assumed) == (1, live.version, False)
        programme = DurationService(store).programme("our-works")
        assert {each.id: each.content for each in programme.on() if each.content} == {
            each.id: each.project for each in store.records.current("our-works")
        }
    for arguments in (["models", "show", "our-works"], ["duration", "records", "our-works"], ["selector", "records"]):
        assert cli(*arguments).exit_code == 0


@RELEASES
def test_its_database_opens(cli, release, settings, tmp_path):
    shutil.copyfile(release / "bidwright.db", tmp_path / "bidwright.db")
    holds_everything(cli, release, settings.database)


def test_an_input_that_was_corrected_before_the_upgrade_stays_corrected(cli, settings, tmp_path):
    shutil.copyfile(FOLDER / "0.2.0/bidwright.db", tmp_path / "bidwright.db")
    with closing(sqlite3.connect(tmp_path / "bidwright.db")) as old, old:
        ours = "FROM records WHERE collection = 'our-works'"
        exported = json.loads(old.execute(f"SELECT content {ours} AND content LIKE '%end_date%'").fetchone()[0])
        name, value = next(each for each in exported["inputs"].items() if isinstance(each[1], float))
        corrected = exported | {"inputs": exported["inputs"] | {name: value + 1}}
        old.execute("UPDATE records SET superseded = 1 WHERE id = ?", [exported["id"]])
        old.execute(
            f"INSERT INTO records SELECT collection, max(sequence) + 1, ?, ?, max(recorded_at), 0 {ours}",
            [exported["id"], json.dumps(corrected)],
        )
    row = ",".join(str(each) for each in (exported["id"], exported["start_date"], exported["end_date"], value))
    (tmp_path / "next.csv").write_text(f"id,start_date,end_date,{name}\n{row}\n", encoding="utf-8")
    options = ["--model", "our-works", "--as-of", date.today(), "--covers", "part"]
    assert cli("duration", "record", tmp_path / "next.csv", *options).exit_code == 0
    with closing(Store.open(settings.database)) as store:
        project = DurationService(store).programme("our-works").book[exported["id"]]
    assert project.inputs[name] == project.latest[name] == value + 1


@RELEASES
def test_its_backup_restores(cli, release, database_url, monkeypatch):
    """A backup has the form of a SQLite database, so one file stands for both."""
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", database_url)
    assert cli("db", "restore", release / "bidwright.db").exit_code == 0
    holds_everything(cli, release, database_url)


@RELEASES
def test_its_database_is_backed_up_before_it_is_upgraded(cli, release, tmp_path, monkeypatch):
    shutil.copyfile(release / "bidwright.db", tmp_path / "bidwright.db")
    assert cli("db", "backup", tmp_path / "before.bwdb").exit_code == 0
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", url := f"sqlite:///{tmp_path / 'new.db'}")
    assert cli("db", "restore", tmp_path / "before.bwdb").exit_code == 0
    holds_everything(cli, release, url)


@RELEASES
def test_its_model_bundle_imports(cli, release):
    assert cli("models", "import", release / "our-works.bwmodel").exit_code == 0
    answers_as_it_did(cli, release, "duration")


def holding(name):
    return pytest.mark.parametrize(
        "release", [path.parent for path in FOLDER.glob(f"*/{name}")], ids=lambda path: path.name
    )


@holding("award-record.json")
def test_its_award_record_is_verified_against_its_workbook(cli, release):
    assert "Verified" in cli("contractors", "verify", release / "award-record.json", release / "tender.xlsx").stdout


@holding("column-map.xlsx")
@pytest.mark.parametrize("as_a_file", [False, True])
def test_its_column_map_reads_a_later_export(cli, release, as_a_file, tmp_path):
    shutil.copyfile(release / "bidwright.db", tmp_path / "bidwright.db")
    given = ["--columns", release / "column-map.xlsx"] if as_a_file else []
    receipt = cli("duration", "record", release / "next-export.csv", "--model", "own-headers", "--json", *given)
    expected = json.loads((release / "answers.json").read_bytes())["next_export"]
    assert {name: json.loads(receipt.stdout)[name] for name in expected} == expected
