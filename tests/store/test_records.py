import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bidwright.schemas.errors import Conflict, NotFound


def counts(receipt):
    return receipt.added, receipt.corrected, receipt.unchanged


def test_the_same_content_again_changes_nothing(store):
    assert counts(store.records.put("m", {"1": {"a": 1, "b": 2.0}})) == (1, 0, 0)
    assert counts(store.records.put("m", {"1": {"b": 2, "a": 1}})) == (0, 0, 1)
    assert store.records.last_sequence("m") == 1


def test_corrections_and_withdrawals_keep_the_history(store):
    store.records.put("m", {"1": {"a": 1}})
    assert counts(store.records.put("m", {"1": {"a": 2}})) == (0, 1, 0)
    store.records.withdraw("m", "1")
    assert store.records.current("m") == []
    assert [each.project for each in store.records.history("m", "1")] == [{"a": 1}, {"a": 2}, None]
    with pytest.raises(NotFound, match="already withdrawn"):
        store.records.withdraw("m", "1")


def test_collections_do_not_mix_and_text_stays_text(store):
    odd = "'; DROP TABLE records; -- 100%s 校舍"
    store.records.put("m", {odd: {"label": odd + "\x00"}})
    store.records.put("other", {odd: {"label": "other"}})
    assert [(each.id, each.project) for each in store.records.current("m")] == [(odd, {"label": odd + "\x00"})]


def test_pages_cover_a_large_batch_once(store):
    projects = {str(number): {"n": number} for number in range(5500)}
    store.records.put("m", projects)
    assert counts(store.records.put("m", projects)) == (0, 0, 5500)
    seen, after = [], 0
    while after is not None:
        page = store.records.page("m", after, 1100)
        seen += [each.id for each in page.records]
        after = page.next
    assert (seen, page.total, len(page.records)) == (list(projects), 5500, 1100)


def test_writers_at_once_lose_nothing(store):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: store.records.put("m", {f"own {n}": {"n": n}, "shared": {"n": n}}), range(24)))
    assert len(store.records.current("m")) == 25
    assert len(store.records.history("m", "shared")) == 24


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 2)), max_size=10))
def test_any_run_of_writes_and_withdrawals_leaves_what_a_dict_would(store, steps):
    collection, expected, withdrawn = uuid.uuid4().hex, {}, set()
    for key, value in steps:
        if value is not None:
            store.records.put(collection, {key: {"v": value}})
            expected |= {} if key in withdrawn else {key: {"v": value}}
        elif key in withdrawn:
            store.records.erase(collection, key)
            withdrawn.remove(key)
        elif expected.pop(key, None):
            store.records.withdraw(collection, key)
            withdrawn.add(key)
    assert {each.id: each.project for each in store.records.current(collection)} == expected
    assert store.records.withdrawn(collection) == withdrawn


def test_an_old_file_does_not_bring_back_a_withdrawn_project(store):
    old_file = {"1": {"a": 1}, "2": {"a": 2}}
    store.records.put("m", old_file)
    store.records.withdraw("m", "1")
    receipt = store.records.put("m", old_file)
    assert (counts(receipt), receipt.withdrawn, receipt.findings[0].subject) == ((0, 0, 1), 1, "1")
    assert [each.id for each in store.records.page("m", 0, 10, withdrawn=True).records] == ["1"]
    assert store.records.reinstate("m", "1").project == {"a": 1}
    assert counts(store.records.put("m", old_file)) == (0, 0, 2)
    with pytest.raises(Conflict, match="not withdrawn"):
        store.records.reinstate("m", "1")


def test_erasing_leaves_no_trace_and_reuses_no_number(store, tmp_path):
    store.records.put("m", {"kept": {"a": 1}, "Secret House": {"cost": "secret"}})
    store.records.put("m", {"Secret House": {"cost": "more secret"}})
    store.records.erase("m", "Secret House")
    with pytest.raises(NotFound):
        store.records.history("m", "Secret House")
    assert not [file for file in tmp_path.iterdir() if b"ecret" in file.read_bytes()]
    store.records.put("m", {"new": {"a": 2}})
    assert [(each.id, each.sequence) for each in store.records.changes("m", 0)] == [("kept", 1), ("new", 5)]


def test_what_only_adds_to_a_record_leaves_no_older_copy(store):
    def append(stored, sent):
        return {"seen": sorted({*stored["seen"], *sent["seen"]})}, True

    receipts = [store.records.put("m", {"1": {"seen": [month]}}, append) for month in (1, 2, 1)]
    assert [(each.added, each.reported, each.unchanged) for each in receipts] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    assert [(each.sequence, each.project) for each in store.records.history("m", "1")] == [(2, {"seen": [1, 2]})]


def test_a_search_finds_ids_and_values_in_any_case_and_not_the_names_of_fields(store):
    projects = {"École 1": {"inputs": {}}, "2": {"inputs": {"use": "ÉCOLE 100%"}}, "3": {"inputs": {"école": 1}}}
    store.records.put("m", projects)
    first = store.records.page("m", 0, 1, "école")
    second = store.records.page("m", first.next, 1, "école")
    assert ([each.id for each in first.records + second.records], first.total, second.next) == (
        ["École 1", "2"],
        2,
        None,
    )
    assert store.records.page("m", 0, 10, "%").total == 1
