"""Published examples of each rule. Where a printed figure is wrong, the recomputed one is tested.

The sources are in docs/contractors-tallies.md.
"""

import pytest
from pytest import approx

from bidwright.contractor_bfpm import rank
from tests.contractors.tenders import found, priced, subjects, values


def price_points(result):
    return {bid.bidder: bid.items["price"] for bid in result.bids}


def test_a_software_vendors_lowest_over_own():
    tender = priced({"A": (10_000, [40, 30, 20]), "B": (8_000, [32, 20, 22])}, [40, 30, 30], 70)
    assert values(rank(tender)) == {"A": 146, "B": 144}


def test_the_uk_digital_marketplaces_price_scores():
    tender = priced({"A": (15_000, []), "B": (10_000, []), "C": (30_000, [])}, [], 1)
    assert values(rank(tender)) == approx({"A": 0.667, "B": 1, "C": 0.333}, abs=5e-4)


def test_the_world_banks_figures_x_to_xii():
    """Printed as 80.25, 84.26, 88.34 and 98.34, each 0.01 out. The technical scores are put on 80 points."""
    bids = {"A": (5_200_000, 190), "B": (4_999_999, 200), "C": (4_400_000, 205), "D": (4_800_000, 240)}
    tender = priced({name: (price, [score / 4]) for name, (price, score) in bids.items()}, [80], 20, scale_to_best=True)
    tender["bids"].append({"bidder": "E", "price": 1_100_000, "excluded": "Abnormally low."})
    assert values(rank(tender)) == approx({"A": 80.2564, "B": 84.2667, "C": 88.3333, "D": 98.3333}, abs=5e-5)


@pytest.mark.parametrize(("scaled", "expected"), [(True, {"A": 94.375, "B": 91.6667}), (False, {"A": 78.375, "B": 79})])
def test_the_world_banks_annex_3_and_the_other_winner_without_scaling(scaled, expected):
    """Printed as 94.37 and 91.66, which are truncated. The technical scores, of 400, are put on 40 points."""
    tender = priced({"A": (8_000_000, [24]), "B": (7_250_000, [19])}, [40], 60, scale_to_best=scaled)
    assert values(rank(tender)) == approx(expected, abs=5e-5)


def test_the_world_banks_annex_2_pass_mark():
    """B is printed as 82 and passing, but its scores add up to 77."""
    sheets = {"A": (90, [7, 4, 48]), "B": (95, [12, 11, 54]), "C": (100, [13, 11, 67])}
    result = rank(priced(sheets, [15, 15, 70]) | {"award_method": "lowest_bid", "pass_mark": 80})
    assert ({bid.bidder: bid.score for bid in result.bids}, result.winner) == ({"A": 59, "B": 77, "C": 91}, "C")
    assert subjects(result, "bid_barred") == ["A", "B"]


def test_south_africas_percentage_from_the_lowest():
    tender = priced({"A": (1e6, []), "B": (1.1e6, []), "C": (1.2e6, [])}, [], 80, {"rule": "from_lowest"})
    assert values(rank(tender)) == {"A": 80, "B": 72, "C": 64}


@pytest.mark.parametrize(("negative", "points"), [(True, -40), (False, 0)])
def test_norway_goes_below_zero_over_twice_the_lowest_and_germany_does_not(negative, points):
    result = rank(priced({"A": (100, []), "B": (250, [])}, [], 80, {"rule": "from_lowest", "negative": negative}))
    assert (values(result)["B"], result.bids[1].decimal) == (points, f"{points}.00")


def test_a_german_tender_rounds_half_up_to_three_decimals():
    tender = priced({"A": (200_000, []), "B": (200_003, [])}, [], 100, {"rule": "from_lowest"}, decimals=3)
    assert values(rank(tender))["B"] == 99.999


def test_points_between_two_anchors_are_held_at_both_ends():
    formula = {"rule": "between", "full_at": 100, "zero_at": 200}
    tender = priced({"A": (90, []), "B": (125, []), "C": (210, [])}, [], 60, formula)
    assert price_points(rank(tender)) == {"A": 60, "B": 45, "C": 0}


@pytest.mark.parametrize(
    ("price", "score", "per_point", "adjusted"),
    [(80_000, 60, 25, 78_500), (1000, 4, 200, 200), (1_089_700_002, 71_577_000, 1, 1_018_123_002)],
    ids=["Dutch gunnen op waarde", "Swedish mervärdesmodell", "Washington's SR 99 tunnel"],
)
def test_quality_as_money(price, score, per_point, adjusted):
    bids = [{"bidder": "A", "price": price, "score": score}]
    result = rank({"award_method": "adjusted_price", "tally": {"value_per_point": per_point}, "bids": bids})
    assert (result.bids[0].value, result.bids[0].price) == (adjusted, price)


def test_a_plus_b_needs_no_scores():
    """The winner is Washington State's example. Its rival and the daily rate are made up."""
    bids = [{"bidder": "A", "price": 4_450_000, "days": 115}, {"bidder": "B", "price": 4_300_000, "days": 140}]
    result = rank({"award_method": "adjusted_price", "tally": {"value_per_day": 12_000}, "bids": bids})
    assert (result.winner, values(result)) == ("A", {"A": 5_830_000, "B": 5_980_000})


def test_chens_rank_reversal_is_reproduced_and_flagged():
    """The quality points are made up."""
    tender = priced({"A": (40, [10]), "B": (50, [25]), "C": (80, [42])}, [50], 50)
    result = rank(tender)
    assert (result.winner, values(result)) == ("C", {"A": 60, "B": 65, "C": 67})
    [flag] = found(result, "rank_reversal")
    assert flag.message.startswith("Without the losing bid of A, B would win")
    tender["bids"][0]["excluded"] = "Invalid."
    assert values(rank(tender)) == {"B": 75, "C": 73.25}
