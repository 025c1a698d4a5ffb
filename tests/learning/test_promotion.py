import numpy as np
import pytest

from bidwright.learning.promotion import challenge, compare
from bidwright.store.bundle import Bundle
from tests.support.records import put, recording


class Mean:
    """Estimates every value by the mean of those that it has seen."""

    loss = "absolute error"

    def live_losses(self, live, test):
        return np.abs(values(test) - live.bundle.spec["mean"])

    def held_out_losses(self, train, test):
        assert not {record.id for record in train} & {record.id for record in test}
        return np.abs(values(test) - np.nanmean(values(train)))

    def fit(self, records):
        return Bundle("duration", {"projects": len(records)}, {"mean": float(np.nanmean(values(records)))}, {})


def values(records):
    return np.array([record.project["value"] for record in records], dtype=float)


@pytest.fixture
def run(store):
    store.registry.add(
        "m", Bundle("duration", {"projects": 1}, {"mean": 0.0}, {}), record=recording(store, "m", {"old": {"value": 0}})
    )

    def record_and_challenge(new, **options):
        put(store, "m", {str(index): {"value": value} for index, value in enumerate(new)})
        return challenge(store, "m", Mean(), **options)

    return record_and_challenge


def test_a_better_model_is_promoted_on_the_new_records_alone(run, store):
    result = run([5, 6] * 5)
    assert (result.promoted, result.live_version, result.comparison.records) == (True, 2, 10)
    assert "absolute error" in result.reason
    assert store.registry.load("m").info.trained_through == store.records.last_sequence("m")


@pytest.mark.parametrize(
    ("new", "options", "says"),
    [
        ([-1, 1] * 10, {}, "not shown to be better"),
        ([5] * 9, {}, "and has 9"),
        ([5] * 9 + [None] * 9, {}, "and has 9"),
        ([5, 6] * 5, {"promote": False}, "is better"),
    ],
)
def test_otherwise_the_version_is_kept_for_a_person(run, store, new, options, says):
    result = run(new, **options)
    assert (result.version, result.promoted, store.registry.load("m").info.version) == (2, False, 1)
    assert says in result.reason


@pytest.mark.parametrize(("new", "promoted"), [([-1, 2] * 10, True), ([5], True), ([0] * 10, False)])
def test_another_gain_promotes_a_version_unless_it_is_shown_to_be_worse(run, store, new, promoted):
    put(store, "m", {"old": {"value": 0 if promoted else 50}})
    result = run(new, other_gain=lambda _live, _new: "It reads reports.")
    assert (result.promoted, "It reads reports." in result.reason) == (promoted, True)


def test_the_same_records_add_no_second_version(run, store):
    assert run([]).version is None
    assert run([1]).version == run([1]).version == 2
    assert len(store.registry.versions("m")) == 2


@pytest.mark.parametrize("undo", [lambda registry: registry.rollback("m"), lambda registry: registry.promote("m", 1)])
def test_training_does_not_put_back_a_version_that_a_person_took_out(run, store, undo):
    assert run([5, 6] * 5).promoted
    undo(store.registry)
    again = run([5, 6] * 5)
    assert (again.version, again.promoted, store.registry.load("m").info.version) == (2, False, 1)
    assert "only a person" in again.reason
    assert run([5, 6] * 6).live_version == 3


def test_a_version_that_was_only_compared_can_still_be_promoted_by_training(run):
    assert not run([5, 6] * 5, promote=False).promoted
    assert run([5, 6] * 5).live_version == 2


def test_a_model_of_the_second_table_alone_has_the_first_to_learn_from(run, store):
    second = Bundle("duration", {"projects": 1}, {"mean": 4.0}, {})
    store.registry.add("m", second, record=recording(store, "m", {"other": {"value": 4}}), promote=True)
    assert run([]).version == 3
    assert store.registry.load("m", 3).bundle.spec["mean"] == 2


def test_an_imported_model_does_not_bar_training_on_earlier_records(store):
    put(store, "m", {str(index): {"value": 5} for index in range(20)})
    store.registry.add_imported("m", Bundle("duration", {}, {"mean": 0.0}, {}))
    result = challenge(store, "m", Mean())
    assert (result.version, result.promoted, result.comparison) == (2, False, None)
    store.registry.promote("m", 2)
    assert challenge(store, "m", Mean()).version is None


def test_an_equal_model_wins_one_time_in_twenty():
    pairs = np.random.default_rng(0).exponential(size=(600, 2, 12))
    assert np.mean([compare(live, new, "loss").p_value < 0.05 for live, new in pairs]) == pytest.approx(0.05, abs=0.02)
