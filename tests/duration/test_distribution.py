import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.duration.model.distribution import Distribution
from bidwright.duration.model.stored import band_days
from bidwright.schemas.duration import BAND_EDGES_DAYS

distributions = st.builds(Distribution, st.floats(0, 10), st.floats(0.011, 1.5), st.floats(-0.6, 0.6))
chances = st.floats(0.0005, 0.9995)


def cut(whole, least, most=math.inf):
    return Distribution(whole.location, whole.scale, whole.skew, least, most)


def has_its_own_chance(spread, chance):
    """A quantile is rounded to a tenth of a day."""
    days = spread.days_at(chance)
    return spread.chance_within(days - 0.051) - 1e-5 <= chance <= spread.chance_within(days + 0.051) + 1e-5


def test_with_no_skew_it_is_the_log_logistic():
    spread = Distribution(math.log(600), 0.25, 0)
    assert spread.days_at(0.9) == pytest.approx(600 * 9**0.25, abs=0.05)
    assert spread.chance_within(1200) == pytest.approx(1 / (1 + 2**-4), abs=1e-6)


@given(distributions, chances)
def test_the_chance_of_a_quantile_is_its_own(spread, chance):
    assert has_its_own_chance(spread, chance)


@given(distributions)
def test_skew_leaves_the_median_alone_and_the_bands_add_up(spread):
    assert spread.days_at(0.5) == pytest.approx(math.exp(spread.location), abs=0.051)
    assert sum(spread.band_chances()) == pytest.approx(1, abs=1e-12)
    assert min(spread.band_chances()) >= 0


@given(distributions, st.integers(1, 5), chances)
def test_a_stated_band_holds_all_of_it_however_unlikely_the_band_is(spread, band, chance):
    low, high = band_days(band)
    inside = cut(spread, low, high)
    assert low - 0.05 <= inside.days_at(chance) <= high + 0.05
    assert has_its_own_chance(inside, chance)
    assert inside.band_chances() == [float(each == band) for each in range(1, 6)]


@given(distributions, st.integers(0, 36_525), chances)
def test_nothing_lies_before_the_time_that_a_project_has_lasted(spread, lasted, chance):
    running = cut(spread, lasted)
    assert running.days_at(chance) >= max(lasted, spread.days_at(chance))
    assert running.chance_within(lasted) == 0
    assert has_its_own_chance(running, chance)


def test_a_stated_band_keeps_the_shape_inside_it():
    whole = Distribution(math.log(500), 0.2, 0.2)
    expected = (whole.chance_within(520) - whole.chance_within(BAND_EDGES_DAYS[1])) / whole.band_chances()[2]
    assert cut(whole, *band_days(3)).chance_within(520) == pytest.approx(expected, abs=1e-5)
