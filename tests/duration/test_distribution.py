import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.duration.distribution import BandDistribution, Distribution
from bidwright.schemas.duration import BAND_EDGES_DAYS

distributions = st.builds(Distribution, st.floats(0, 10), st.floats(0.011, 1.5), st.floats(-0.6, 0.6))
chances = st.floats(0.0005, 0.9995)


def test_with_no_skew_it_is_the_log_logistic():
    spread = Distribution(math.log(600), 0.25, 0)
    assert spread.days_at(0.9) == pytest.approx(600 * 9**0.25)
    assert spread.chance_within(1200) == pytest.approx(1 / (1 + 2**-4), abs=1e-6)


@given(distributions, chances)
def test_the_chance_of_a_quantile_is_its_own(spread, chance):
    assert spread.chance_within(spread.days_at(chance)) == pytest.approx(chance, abs=1e-6)


@given(distributions)
def test_skew_leaves_the_median_alone_and_the_bands_add_up(spread):
    assert spread.days_at(0.5) == pytest.approx(math.exp(spread.location))
    assert sum(spread.band_chances()) == pytest.approx(1, abs=1e-12)
    assert min(spread.band_chances()) >= 0


@given(distributions, st.integers(1, 5), chances)
def test_a_stated_band_holds_all_of_it_however_unlikely_the_band_is(spread, band, chance):
    cut = BandDistribution(spread, band)
    low, high = (0, *BAND_EDGES_DAYS, math.inf)[band - 1 : band + 1]
    assert low < cut.days_at(chance) < high
    assert cut.chance_within(cut.days_at(chance)) == pytest.approx(chance, abs=1e-5)
    assert cut.band_chances() == [float(each == band) for each in range(1, 6)]


def test_a_stated_band_keeps_the_shape_inside_it():
    whole = Distribution(math.log(500), 0.2, 0.2)
    expected = (whole.chance_within(520) - whole.chance_within(BAND_EDGES_DAYS[1])) / whole.band_chances()[2]
    assert BandDistribution(whole, 3).chance_within(520) == pytest.approx(expected, abs=1e-5)
