"""The paper's figures, recomputed from its inputs."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bidwright.contractor_bfpm import rank
from bidwright.contractor_bfpm.methods.bfpm import preferences
from bidwright.contractor_bfpm.methods.bfpm.curves import Weighting
from bidwright.contractor_bfpm.tender.rules import resolve
from bidwright.schemas.contractors import Parameters
from tests.contractors.tenders import changed, example, rated, values

WEIGHTING = Weighting(resolve(Parameters()))

# Table A2 of the paper: chance, prior, posterior, and the Bayes probability.
TABLE_A2 = [
    (0.66, 0.5697, 0.5697, 0.0473),
    (0.67, 0.5769, 0.5858, 0.0467),
    (0.70, 0.5994, 0.6339, 0.0447),
    (0.73, 0.6227, 0.6814, 0.0421),
    (0.76, 0.6472, 0.7278, 0.0391),
    (0.80, 0.6820, 0.7875, 0.0345),
    (0.83, 0.7102, 0.8300, 0.0306),
    (0.85, 0.7302, 0.8570, 0.0278),
    (0.90, 0.7864, 0.9186, 0.0202),
    (0.95, 0.8574, 0.9690, 0.0118),
    (0.99, 0.9455, 0.9967, 0.0040),
    (1.00, 1.0000, 1.0000, 0.0013),
]


def criterion(result, bidder, name):
    return next(bid for bid in result.bids if bid.bidder == bidder).criteria[name]


@pytest.mark.parametrize(
    ("case", "method", "winner", "expected"),
    [
        ("transit-station", "bfpm", "A", [525.11, 435.32, 502.31, 486.27, 522.40]),
        ("transit-station", "mcpm", "E", [484.93, 435.32, 465.86, 454.64, 489.18]),
        ("transit-station", "mcdm", "B", [785.95, 818.08, 794.85, 792.51, 804.52]),
        ("transit-station", "lowest_bid", "C", [177072000, 173121000, 170884000, 178937000, 175393000]),
        ("transit-station-votes", "bfpm", "E", [519.52, 435.32, 502.32, 486.29, 522.39]),
        ("transit-station-bids", "bfpm", "A", [597.74, 482.66, 566.49, 541.87, 583.16]),
    ],
)
def test_the_transit_station_gives_the_reference_results(case, method, winner, expected):
    result = rank(example(case))
    places = {bid.bidder: bid if method == "bfpm" else bid.compared[method] for bid in result.bids}
    assert [places[bidder].value for bidder in "ABCDE"] == approx(expected, abs=0.01)
    assert places[winner].rank == 1


@pytest.mark.parametrize("case", ["transit-station", "transit-station-bids"])
def test_the_order_is_that_of_table_15(case):
    assert [bid.bidder for bid in rank(example(case)).bids] == list("AECDB")


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ((96, 24, "H", "H", "VH"), (95.5, 24, "H", "H", "VL"), [528.6, 394.0]),
        ((112, 24, "VH"), (104, 24, "VL"), [546.6, 154.4]),
        ((125, 38, "VH"), (124.9, 38, "VL"), [-17.6, -258.4]),
        ((100, 24, "H"), (100, 12, "F", "H", "H"), [467.8, 440.3]),
    ],
)
def test_reliability_outweighs_a_small_discount_or_a_reckless_promise(x, y, expected):
    assert values(rank(rated({"X": x, "Y": y}))) == approx(dict(zip("XY", expected, strict=True)), abs=0.05)


def test_factor_weights_follow_the_first_evaluators_comparisons():
    tender = changed(rated({"X": (100, 24, "H")}), "factor_weights/duration", None)
    tender["members"][0]["importance"] = {"duration": ["H", "FH", "F", "F", "FH", "H"]}
    weights = list(rank(tender).factor_weights["duration"].values())
    assert weights == approx([0.2219, 0.1734, 0.1429, 0.1429, 0.1429, 0.1123, 0.0638], abs=5e-5)


@given(st.integers(1, 8).flatmap(lambda n: st.lists(st.lists(st.integers(1, 9), min_size=n, max_size=n), min_size=1)))
def test_factor_weights_equal_those_from_the_papers_full_matrices(sheets):
    ratios, matrices = [None, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 5], []
    for sheet in sheets:
        a = np.ones((len(sheet) + 1, len(sheet) + 1))
        for i, j in zip(*np.triu_indices_from(a, 1), strict=True):
            a[i, j] = math.prod(ratios[code] for code in sheet[i:j])
            a[j, i] = 1 / a[i, j]
        consistent = a ** (1 / math.log(a.max(), 5)) if a.max() > 5 else a
        matrices.append((1 + np.log(consistent) / math.log(5)) / 2)
    q = np.mean(matrices, axis=0) / np.mean(matrices, axis=0).sum(axis=0)
    assert preferences.factor_weights(np.array(sheets, dtype=np.int8)) == approx(q.sum(axis=1) / q.sum())


def test_table_5_gives_the_chance_of_delivery():
    duration = criterion(rank(example("transit-station-votes")), "A", "duration")
    expected = [0.7485, 0.7485, 0.6932, 0.7826, 0.7334, 0.7485, 0.7718]
    assert list(duration.factor_success.values()) == approx(expected, abs=5e-5)
    assert duration.success == approx(0.7477, abs=5e-5)


def test_table_9_gives_the_criterion_weights():
    assert list(rank(example("transit-station")).weights.values()) == approx([0.4008, 0.3023, 0.2969], abs=5e-5)


def test_votes_give_the_differences_of_table_11():
    result = rank(example("transit-station-votes"))
    assert criterion(result, "B", "duration").centroid == approx(6.957, abs=5e-4)
    table = {"B": [7.83, 15.69, 10.95], "C": [-5.49, 15.69, 5.68], "D": [9.43, -10.43, 4.16], "E": [4.16, 9.43, 5.68]}
    for bidder, expected in table.items():
        assert [criterion(result, bidder, name).difference_pct for name in result.weights] == approx(expected, abs=0.01)


@pytest.mark.parametrize(("preset", "difference"), [("tender", 0), ("paper", 2.7)])
def test_indifference_is_neutral_except_in_the_paper(preset, difference):
    tender = rated({"X": (90, 22, "H"), "Y": (80, 22, "H")}, reference_bidder="X", parameters={"preset": preset})
    tender["members"][0]["differences"] = {"Y": {"cost": "I"}}
    assert criterion(rank(tender), "Y", "cost").difference_pct == approx(difference, abs=0.03)
    indifferent = float(preferences.centroid(np.array([[3]], dtype=np.int8))[0])
    assert approx(5.68, abs=0.005) == indifferent
    assert resolve(Parameters()).neutral_vote == round(indifferent, 10)


def test_quality_utilities_follow_equation_18_where_table_12_slips():
    result = rank(example("transit-station-votes"))
    assert [criterion(result, bidder, "quality").utility for bidder in "DE"] == approx([804.6, 809.2], abs=0.05)


def test_the_outer_curves_are_solved_from_the_joints_and_fixed_points():
    curves = rank(example("transit-station")).outer_curves
    assert (curves["low"].alpha, curves["low"].beta) == approx((1.590, 0.6114), abs=5e-4)
    assert (curves["high"].alpha, curves["high"].beta) == approx((1.378, 1.888), abs=5e-4)
    assert WEIGHTING.posterior(np.array([0, 0.1, 0.83, 1])) == approx([0, 0.1, 0.83, 1])


@pytest.mark.parametrize(("chance", "prior", "posterior"), [line[:3] for line in TABLE_A2])
def test_the_weighting_curves_match_table_a2(chance, prior, posterior):
    assert WEIGHTING.prior(np.array(chance)) == approx(prior, abs=1e-4)
    assert WEIGHTING.posterior(np.array(chance)) == approx(posterior, abs=1e-4)


def test_the_curves_satisfy_the_bayes_relation_of_table_a2():
    """Eq. 16-17: the likelihood is the posterior's density over the prior's."""
    chances = np.arange(65, 101) / 100
    prior, posterior = np.diff(WEIGHTING.prior(chances)), np.diff(WEIGHTING.high(chances))
    likelihood = posterior / prior / (posterior[0] / prior[0])
    assert likelihood[1:3] == approx([0.9880, 0.9747], abs=2e-4)
    assert likelihood.sum() == approx(21.1433, abs=0.01)
    for chance, *_, bayes in TABLE_A2:
        assert likelihood[round(100 * chance) - 66] / likelihood.sum() == approx(bayes, abs=1e-4)


def test_the_five_sustainability_factors_are_marked_with_their_share():
    marked = rank(rated({"X": (100, 24, "H")})).sustainability
    assert marked.factors == ["DF1", "DF4", "QF1", "QF2", "QF3"]
    assert marked.share == approx(0.4 * 2 / 7 + 0.3 * 3 / 5)
    assert rank(example("transit-station")).sustainability.share is None
