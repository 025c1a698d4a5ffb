from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from bidwright.schemas.errors import InvalidInput, ModelFault, NotFound
from bidwright.store.bundle import Bundle
from bidwright.store.registry import LiveChange
from tests.support.bundles import bundle, corrupt
from tests.support.records import recording


def live_mark(store):
    return store.registry.load("schools").bundle.card["mark"]


def test_the_first_version_is_live_at_once_and_later_ones_wait(store):
    assert store.registry.add("schools", bundle("a")).live
    second = store.registry.add("schools", bundle("b"))
    assert (second.version, second.live, live_mark(store)) == (2, False, "a")
    assert store.registry.load("schools", 2).bundle == bundle("b")


def test_rollback_undoes_promotions_in_order_and_not_by_number(store):
    for mark in "abc":
        store.registry.add("schools", bundle(mark))
    for version in (3, 3, 2):
        store.registry.promote("schools", version)
    assert [store.registry.rollback("schools").version for _ in range(2)] == [3, 1]
    assert [each.live for each in store.registry.versions()] == [True, False, False]
    assert store.registry.live_changes("schools") == [LiveChange(each, date.today(), False) for each in (1, 3, 2, 3, 1)]
    with pytest.raises(InvalidInput, match="No earlier version"):
        store.registry.rollback("schools")


def test_an_unknown_model_suggests_the_nearest(store):
    store.registry.add("schools", bundle())
    with pytest.raises(NotFound, match="Did you mean 'schools'"):
        store.registry.load("school")
    with pytest.raises(NotFound, match="no version 7"):
        store.registry.promote("schools", 7)


@pytest.mark.parametrize("name", ["selector", "Schools", "a b", "../x", "", "schools\n"])
def test_a_bad_name_is_refused(store, name):
    with pytest.raises(InvalidInput, match="name"):
        store.registry.add(name, bundle())


def test_a_corrupt_version_cannot_become_live(store):
    store.registry.add("schools", bundle("a"))
    store.registry.add("schools", bundle("b"))
    corrupt(store, "schools", 2)
    with pytest.raises(ModelFault):
        store.registry.promote("schools", 2)
    assert live_mark(store) == "a"


def test_a_newer_starter_replaces_a_starter_but_never_the_agencys_own(store):
    for mark in "aba":
        store.registry.seed("schools", bundle(mark))
    assert (live_mark(store), len(store.registry.versions())) == ("b", 2)
    store.registry.add("schools", bundle("own"), promote=True)
    store.registry.seed("schools", bundle("c"))
    assert live_mark(store) == "own"


def test_a_version_and_its_records_are_stored_together_or_not_at_all(store):
    with pytest.raises(ValueError, match="JSON"):
        store.registry.add(
            "schools",
            Bundle("duration", {"x": float("nan")}, {}, {}),
            record=recording(store, "schools", {"1": {"a": 1}}),
        )
    assert (store.registry.versions(), store.records.current("schools")) == ([], [])
    assert (
        store.registry.add(
            "schools", bundle(), record=recording(store, "schools", {"1": {"a": 1}, "2": {"a": 2}})
        ).trained_through
        == store.records.last_sequence("schools")
        > 0
    )


def test_importing_twice_adds_one_version(store):
    assert [store.registry.add_imported("schools", bundle()).version for _ in range(2)] == [1, 1]


def test_trainers_at_once_get_numbers_of_their_own(store):
    with ThreadPoolExecutor(6) as threads:
        added = threads.map(lambda mark: store.registry.add("schools", bundle(mark)).version, "abcdef")
    assert sorted(added) == [1, 2, 3, 4, 5, 6]
