import numpy as np
import pytest

from bidwright.serving.drift import binomial_tail, track_record


def against_standard_normal(actual, **options):
    ones = np.ones(len(actual))
    return track_record(actual, 0 * ones, -1.2816 * ones, 1.2816 * ones, **options)


@pytest.mark.parametrize(("centre", "spread", "says"), [(1, 1, "above"), (-1, 1, "below"), (0, 3, "outside")])
def test_drift_is_reported_with_its_direction(centre, spread, says):
    assert says in against_standard_normal(np.random.default_rng(0).normal(centre, spread, 60)).drift


def test_estimates_that_run_low_have_a_negative_bias():
    assert against_standard_normal(np.array([1.0, 2.0, 9.0])).bias == -2


def test_a_sound_model_rarely_raises_an_alarm():
    records = [against_standard_normal(sample) for sample in np.random.default_rng(0).normal(size=(1000, 40))]
    assert sum(record.drift is not None for record in records) < 20
    assert np.mean([record.coverage for record in records]) == pytest.approx(0.8, abs=0.01)


def test_a_slight_flaw_a_few_outcomes_and_rounding_are_not_drift():
    assert against_standard_normal(np.random.default_rng(0).normal(0.1, 1, 20_000)).drift is None
    assert against_standard_normal(np.full(9, 50.0)).drift is None
    assert against_standard_normal(np.full(50, 0.3), resolution=0.5).drift is None


def test_the_binomial_tail_is_exact():
    assert binomial_tail(8, 10, 0.5) == pytest.approx(56 / 1024)
