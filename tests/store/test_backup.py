from contextlib import closing

import pytest

from bidwright.cli import models
from bidwright.schemas.errors import Conflict, InvalidInput, Unavailable
from bidwright.store.backup import backup, restore
from bidwright.store.database import Database
from bidwright.store.store import Store
from tests.support.bundles import bundle, corrupt
from tests.support.records import ledger, put, recording


def fill(store):
    store.registry.add("schools", bundle("a"), record=recording(store, "schools", {"1": {"a": 1}, "2": {"a": "校"}}))
    store.registry.add("schools", bundle("b"), promote=True)
    put(store, "schools", {"1": {"a": 2}})
    ledger(store, "schools").withdraw("2")


def contents(store):
    models = [store.registry.load(each.name, each.version) for each in store.registry.versions()]
    return models, [ledger(store, "schools").history(each) for each in "12"], store.records.current("schools")


@pytest.fixture
def saved(tmp_path):
    with closing(Store.open(f"sqlite:///{tmp_path / 'pilot.db'}")) as pilot:
        fill(pilot)
        backup(pilot.database, tmp_path / "pilot.bwdb")
        return tmp_path / "pilot.bwdb", contents(pilot)


def test_a_backup_of_sqlite_restores_whole_over_the_starters(store, saved):
    store.registry.seed("starter", bundle())
    restore(store, saved[0])
    assert contents(store) == saved[1]
    assert store.registry.rollback("schools").version == 1
    assert put(store, "schools", {"3": {"a": 3}}).added == 1


def test_a_backup_of_either_database_restores_to_sqlite(store, tmp_path):
    fill(store)
    backup(store.database, tmp_path / "copy.bwdb")
    with closing(Store.open(f"sqlite:///{tmp_path / 'restored.db'}")) as restored:
        restore(restored, tmp_path / "copy.bwdb")
        assert contents(restored) == contents(store)


def test_a_restore_discards_nothing_unless_told_to(store, saved):
    put(store, "selector", {"kept": {"a": 1}})
    with pytest.raises(InvalidInput, match="already holds records, projects or models"):
        restore(store, saved[0])
    assert len(store.records.current("selector")) == 1
    restore(store, saved[0], replace=True)
    assert store.records.current("selector") == []


@pytest.mark.parametrize("keep", [0, 10, 9000])
def test_a_damaged_backup_leaves_the_database_as_it_was(store, saved, keep):
    fill(store)
    before = contents(store)
    saved[0].write_bytes(saved[0].read_bytes()[:keep])
    with pytest.raises(InvalidInput, match=r"cannot be restored\. It is damaged, or is not a Bidwright backup"):
        restore(store, saved[0], replace=True)
    assert contents(store) == before


def test_a_mistyped_address_gives_no_empty_backup(database_url, tmp_path):
    with closing(Database(database_url)) as absent, pytest.raises(Unavailable, match="no Bidwright database"):
        backup(absent, tmp_path / "empty.bwdb")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["50%20off", "why?", "校 舍"])
def test_a_backup_is_written_where_it_was_asked_for_and_nowhere_else(store, tmp_path, name):
    (folder := tmp_path / "backups" / name).mkdir(parents=True)
    backup(store.database, folder / "a.bwdb")
    assert list(folder.parent.rglob("*")) == [folder, folder / "a.bwdb"]


@pytest.mark.parametrize(("damaged", "live"), [([2], 1), ([1], 2), ([1, 2], 2)])
def test_a_damaged_version_is_named_and_costs_nothing_else(
    cli, store, database_url, monkeypatch, tmp_path, damaged, live
):
    fill(store)
    for version in damaged:
        corrupt(store, "schools", version)
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", database_url)
    written = cli("db", "backup", tmp_path / "copy.bwdb")
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", url := f"sqlite:///{tmp_path / 'restored.db'}")
    read = cli("db", "restore", tmp_path / "copy.bwdb")
    assert (written.exit_code, read.exit_code) == (1, 0)
    assert all(
        f"Version {version} of 'schools' is damaged" in each.stderr for version in damaged for each in (written, read)
    )
    with closing(Store.open(url)) as restored:
        assert restored.records.current("schools") == store.records.current("schools")
        assert [each.version for each in restored.registry.versions("schools") if each.live] == [live]
        for mark in "ab":
            restored.registry.add_imported("schools", bundle(mark))
        assert restored.registry.damaged() == []


def test_a_damaged_starter_is_mended_by_a_restore(cli, store, database_url, monkeypatch, tmp_path):
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", database_url)
    cli("models", "list")
    corrupt(store, "selector", 1)
    cli("db", "backup", tmp_path / "copy.bwdb")
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", f"sqlite:///{tmp_path / 'restored.db'}")
    assert cli("db", "restore", tmp_path / "copy.bwdb").stderr == ""
    assert cli("models", "show", "selector").exit_code == 0


def test_work_begun_before_a_restore_cannot_undo_it(store, database_url, saved):
    with closing(Store.open(database_url)) as retraining:
        retraining.database.pin_generation()
        put(retraining, "schools", {"discarded": {"a": 1}})
        restore(store, saved[0], replace=True)
        with pytest.raises(Conflict, match="restored"):
            retraining.registry.add("schools", bundle("of discarded data"), promote=True)
    assert contents(store) == saved[1]


def test_a_command_stores_nothing_across_a_restore(cli, monkeypatch, tmp_path):
    """The restore falls between the command's reading and its writing, as it would during a long training."""
    cli("models", "list")
    cli("db", "backup", tmp_path / "empty.bwdb")
    monkeypatch.setattr(models, "_try_out", lambda _: cli("db", "restore", tmp_path / "empty.bwdb", "--replace"))
    refused = cli("models", "promote", "selector", 1)
    assert (refused.exit_code, "was not stored" in refused.stderr) == (3, True)
