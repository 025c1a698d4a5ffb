"""The audit trail names who changed what, and keeps nothing that was erased."""

import csv
from datetime import date, timedelta

import pytest

from bidwright.operations.author import author
from bidwright.schemas.trainings import TrainingOptions
from bidwright.store import audit, backup, naming
from bidwright.store.trainings import Job
from tests.support.bundles import bundle
from tests.support.records import ledger, put


@pytest.fixture(autouse=True)
def _by_ann():
    token = author.set("ann")
    yield
    author.reset(token)


def trail(store, *columns):
    with store.database.reading() as connection:
        return [tuple(each[name] for name in columns) for each in audit.entries(connection)]


def test_every_kind_of_change_is_listed_in_order_with_its_author(store):
    store.registry.add("roads", bundle())
    put(store, "roads", {"R-1": {"cost": 1}, "R-2": {"cost": 2}})
    author.set("bob")
    records = ledger(store, "roads")
    records.withdraw("R-1"), records.reinstate("R-1"), records.undo(3), records.erase("R-2")
    store.trainings.cancel(store.trainings.submit(Job(TrainingOptions(name="roads"))).id)
    store.registry.add_imported("roads", bundle("b"))
    store.registry.promote("roads", 2), store.registry.rollback("roads")
    naming.rename(store.database, "roads", "highways")
    assert trail(store, "author", "action", "detail") == [
        ("ann", "Trained version 1", None),
        ("ann", "Recorded 2 records (import 1)", None),
        ("bob", "Withdrew a record (import 2)", "R-1"),
        ("bob", "Reinstated a record (import 3)", "R-1"),
        ("bob", "Undid import 3", None),
        ("bob", "Erased a record for good", None),
        ("bob", "Asked for training 1", None),
        ("bob", "Cancelled training 1", None),
        ("bob", "Imported version 2", None),
        ("bob", "Made version 2 live", None),
        ("bob", "Made version 1 live", None),
        ("bob", "Renamed it highways", None),
    ]


def test_what_is_erased_or_deleted_leaves_its_entries_and_none_of_its_words(store, tmp_path):
    store.registry.add("roads", bundle())
    for project in ("secret-one", "secret-two"):
        put(store, "roads", {project: {"cost": 1}})
    naming.rename(store.database, "roads", "highways")
    ledger(store, "highways").erase("secret-one")
    assert [detail for (detail,) in trail(store, "detail") if detail] == ["secret-two"]
    project = store.projects.create("ann", {"name": "secret-name"}, "ann", "Opened secret-file")
    store.projects.change(project, "ann", "Changed secret-bidder", lambda fields: fields | {"price": 1})
    store.projects.delete(project)
    naming.delete(store.database, "highways")
    assert trail(store, "subject", "action")[-4:] == [
        (f"project {project}", "Started it"),
        (f"project {project}", "Made change 2"),
        (f"project {project}", "Deleted it for good"),
        ("model highways", "Deleted it for good, with its records"),
    ]
    assert not any(detail for (detail,) in trail(store, "detail"))
    assert not any(b"secret-" in each.read_bytes() for each in tmp_path.glob("bidwright.db*"))


def test_a_restore_keeps_the_entries_made_since_the_backup(store, tmp_path):
    store.registry.add("roads", bundle())
    backup.backup(store.database, tmp_path / "monday.bwdb")
    put(store, "roads", {"R-1": {"cost": 1}})
    backup.restore(store, tmp_path / "monday.bwdb", replace=True)
    assert trail(store, "action", "detail") == [
        ("Trained version 1", None),
        ("Recorded a record (import 1)", None),
        ("Restored a backup", None),
    ]


def test_the_command_lists_from_a_day_on_and_writes_a_sheet(cli, store, database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", database_url)
    project = store.projects.create("ann", {"name": "Depot"}, "ann", "=Opened a file")
    assert "Projects handed over to bob: 1." in cli("db", "hand-over", "bob", "--from", "ann").stdout
    assert f"ann  project {project} (Depot)  Handed it over to bob" in cli("audit", "--since", date.today()).stdout
    assert cli("audit", "--since", date.today() + timedelta(1)).stdout == "Nothing has been changed.\n"
    cli("audit", "--out", tmp_path / "audit.csv")
    first, _ = csv.DictReader((tmp_path / "audit.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first["Who"], first["Change"], first["Detail"]) == ("ann", "Started it", "'=Opened a file")
