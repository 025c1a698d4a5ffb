import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bidwright.schemas.errors import NotFound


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
    with pytest.raises(NotFound):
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
    collection, expected = uuid.uuid4().hex, {}
    for key, value in steps:
        if value is not None:
            expected[key] = {"v": value}
            store.records.put(collection, {key: expected[key]})
        elif expected.pop(key, None):
            store.records.withdraw(collection, key)
    assert {each.id: each.project for each in store.records.current(collection)} == expected
