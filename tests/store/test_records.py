import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bidwright.schemas.errors import Conflict, NotFound
from tests.support.records import ledger, put


def counts(receipt):
    return receipt.added, receipt.corrected, receipt.unchanged


def test_the_same_content_again_changes_nothing(store):
    assert counts(put(store, "m", {"1": {"a": 1, "b": 2.0}})) == (1, 0, 0)
    last = store.records.last_sequence("m")
    assert counts(put(store, "m", {"1": {"b": 2, "a": 1}})) == (0, 0, 1)
    assert (store.records.last_sequence("m"), len(ledger(store, "m").imports())) == (last, 1)


def test_corrections_and_withdrawals_keep_the_history(store):
    put(store, "m", {"1": {"a": 1}})
    assert counts(put(store, "m", {"1": {"a": 2}})) == (0, 1, 0)
    ledger(store, "m").withdraw("1")
    assert store.records.current("m") == []
    assert [each.project for each in ledger(store, "m").history("1")] == [{"a": 1}, {"a": 2}, None]
    with pytest.raises(NotFound, match="already withdrawn"):
        ledger(store, "m").withdraw("1")


def test_collections_do_not_mix_and_text_stays_text(store):
    odd = "'; DROP TABLE records; -- 100%s 校舍"
    put(store, "m", {odd: {"label": odd + "\x00"}})
    put(store, "other", {odd: {"label": "other"}})
    assert [(each.id, each.project) for each in store.records.current("m")] == [(odd, {"label": odd + "\x00"})]


def test_pages_cover_a_large_batch_once(store):
    projects = {str(number): {"n": number} for number in range(5500)}
    put(store, "m", projects)
    assert counts(put(store, "m", projects)) == (0, 0, 5500)
    seen, after = [], 0
    while after is not None:
        page = store.records.page("m", after, 1100)
        seen += [each.id for each in page.records]
        after = page.next
    assert (seen, page.total, len(page.records)) == (list(projects), 5500, 1100)


def test_writers_at_once_lose_nothing(store):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: put(store, "m", {f"own {n}": {"n": n}, "shared": {"n": n}}), range(24)))
    assert len(store.records.current("m")) == 25
    assert len(ledger(store, "m").history("shared")) == 24


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 2)), max_size=10))
def test_any_run_of_writes_and_withdrawals_leaves_what_a_dict_would(store, steps):
    collection, expected, withdrawn = uuid.uuid4().hex, {}, set()
    for key, value in steps:
        if value is not None:
            put(store, collection, {key: {"v": value}})
            expected |= {} if key in withdrawn else {key: {"v": value}}
        elif key in withdrawn:
            ledger(store, collection).erase(key)
            withdrawn.remove(key)
        elif expected.pop(key, None):
            ledger(store, collection).withdraw(key)
            withdrawn.add(key)
    assert {each.id: each.project for each in store.records.current(collection)} == expected
    assert {each.id for each in store.records.page(collection, 0, 9, withdrawn=True).records} == withdrawn


def test_an_old_file_does_not_bring_back_a_withdrawn_project(store):
    old_file = {"1": {"a": 1}, "2": {"a": 2}}
    put(store, "m", old_file)
    ledger(store, "m").withdraw("1")
    receipt = put(store, "m", old_file)
    assert (counts(receipt), receipt.withdrawn, receipt.findings[0].subject) == ((0, 0, 1), 1, "1")
    assert [each.id for each in store.records.page("m", 0, 10, withdrawn=True).records] == ["1"]
    assert ledger(store, "m").reinstate("1").project == {"a": 1}
    kinds = [each.kind for each in ledger(store, "m").imports()]
    assert "withdrawal" in kinds[:-1] and kinds[-1] == "reinstatement"
    assert counts(put(store, "m", old_file)) == (0, 0, 2)
    with pytest.raises(Conflict, match="not withdrawn"):
        ledger(store, "m").reinstate("1")


def test_erasing_leaves_no_trace_and_reuses_no_number(store, tmp_path):
    put(store, "m", {"kept": {"a": 1}, "Secret House": {"cost": "secret"}})
    put(store, "m", {"Secret House": {"cost": "more secret"}})
    last = store.records.last_sequence("m")
    ledger(store, "m").erase("Secret House")
    with pytest.raises(NotFound):
        ledger(store, "m").history("Secret House")
    assert not [file for file in tmp_path.iterdir() if b"ecret" in file.read_bytes()]
    put(store, "m", {"new": {"a": 2}})
    assert [(each.id, each.sequence > last) for each in store.records.changes("m", 0)] == [
        ("kept", False),
        ("new", True),
    ]


def test_a_search_finds_ids_and_values_in_any_case_and_not_the_names_of_fields(store):
    projects = {"École 1": {"use": ""}, "2": {"use": "ÉCOLE 100%"}, "3": {"école": 1}}
    put(store, "m", projects)
    first = store.records.page("m", 0, 1, "école")
    second = store.records.page("m", first.next, 1, "école")
    assert ([each.id for each in first.records + second.records], first.total, second.next) == (
        ["École 1", "2"],
        2,
        None,
    )
    assert store.records.page("m", 0, 10, "%").total == 1
