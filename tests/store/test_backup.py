from contextlib import closing

import pytest

from bidwright.schemas.errors import InvalidInput, Unavailable
from bidwright.store.backup import backup, restore
from bidwright.store.database import Database
from bidwright.store.store import Store
from tests.support.bundles import bundle


def fill(store):
    store.registry.add("schools", bundle("a"), records={"1": {"a": 1}, "2": {"a": "校"}})
    store.registry.add("schools", bundle("b"), promote=True)
    store.records.put("schools", {"1": {"a": 2}})
    store.records.withdraw("schools", "2")


def contents(store):
    models = [store.registry.load(each.name, each.version) for each in store.registry.versions()]
    return models, [store.records.history("schools", each) for each in "12"], store.records.current("schools")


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
    assert store.records.put("schools", {"3": {"a": 3}}).added == 1


def test_a_backup_of_either_database_restores_to_sqlite(store, tmp_path):
    fill(store)
    backup(store.database, tmp_path / "copy.bwdb")
    with closing(Store.open(f"sqlite:///{tmp_path / 'restored.db'}")) as restored:
        restore(restored, tmp_path / "copy.bwdb")
        assert contents(restored) == contents(store)


def test_a_restore_discards_nothing_unless_told_to(store, saved):
    store.records.put("selector", {"kept": {"a": 1}})
    with pytest.raises(InvalidInput, match="--replace"):
        restore(store, saved[0])
    assert len(store.records.current("selector")) == 1
    restore(store, saved[0], replace=True)
    assert store.records.current("selector") == []


@pytest.mark.parametrize("keep", [0, 10, 9000])
def test_a_damaged_backup_leaves_the_database_as_it_was(store, saved, keep):
    fill(store)
    before = contents(store)
    saved[0].write_bytes(saved[0].read_bytes()[:keep])
    with pytest.raises(InvalidInput, match=r"cannot be restored\. It is damaged, or was not written by"):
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
