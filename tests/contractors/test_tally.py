"""The statutory tallies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.contractor_bfpm import tally
from bidwright.schemas.contractors import TALLY_METHODS
from tests.contractors.tenders import changed, example, faults, found, ranks, scored, subjects, values

TIED = {"A": [(50, 30), (50, 30)], "B": [(45, 35), (45, 35)], "C": [(55, 10), (55, 10)]}


def test_the_i_35w_award_is_reproduced():
    result = tally(example("i-35w"))
    assert result.winner == "Flatiron-Manson"
    assert [bid.decimal for bid in result.bids] == ["3511129.33", "3798179.34", "4513847.97", "4588942.48"]
    by_price = {bid.bidder: bid.compared["price_per_point"].rank for bid in result.bids}
    assert by_price == {"Flatiron-Manson": 1, "C.S. McCrossan": 2, "Ames/Lunda": 3, "Walsh/American Bridge": 4}


@pytest.mark.parametrize(("score", "winner"), [(84.56, "Flatiron-Manson"), (84.55, "C.S. McCrossan")])
def test_the_i_35w_winner_needed_84_56_points(score, winner):
    assert tally(changed(example("i-35w"), "bids/0/score", score)).winner == winner


@pytest.mark.parametrize(
    ("method", "winner", "expected"),
    [
        ("total_score", "A", {"A": 80, "B": 75, "C": 50}),
        ("rank_sum", "B", {"A": 5, "B": 4, "C": 9}),
        ("price_per_point", "C", {"A": 12.5, "B": 12, "C": 10}),
    ],
)
def test_each_method_has_its_own_winner(method, winner, expected):
    sheets = {"A": [(60, 40), (40, 30), (40, 30)], "B": [(45, 30)] * 3, "C": [(30, 20)] * 3}
    result = tally(scored(sheets, method, prices={"B": 900, "C": 500}))
    assert (result.winner, values(result)) == (winner, expected)


def test_decimals_that_floats_would_part_still_tie():
    result = tally(scored({"A": [(0.1, 0.2)], "B": [(0.3, 0)]}))
    assert (result.winner, result.award.outcome, result.award.tied) == (None, "lots-required", ["A", "B"])
    assert tally(scored({"A": [(0.1, 0)], "B": [(0.3, 0)]}, "price_per_point", {"A": 1.1, "B": 3.3})).winner is None


def test_the_least_difference_decides_and_is_shown():
    result = tally(scored({"A": [(50, 30.0000001)], "B": [(50, 30)]}))
    assert (result.winner, [bid.decimal for bid in result.bids]) == ("A", ["80.0000001", "80.0000000"])


def test_a_published_rounding_is_half_up_and_comes_before_the_pass_mark():
    sheets = {"A": [(40, 29.99), (40, 30)], "B": [(40, 30), (40, 30)]}
    assert subjects(tally(scored(sheets) | {"pass_mark": 70}), "bid_barred") == ["A"]
    assert tally(scored(sheets, decimals=2) | {"pass_mark": 70}).award.tied == ["A", "B"]


def test_the_pass_mark_is_on_the_mean_even_where_scores_are_summed():
    result = tally(scored(TIED, committee_score="sum") | {"pass_mark": 70})
    assert (values(result), subjects(result, "bid_barred")) == ({"A": 160, "B": 160, "C": 130}, ["C"])


@pytest.mark.parametrize("rule", [{"pass_mark": 70}, {"max_price": 950}])
def test_a_barred_bid_cannot_win_however_cheap_its_points(rule):
    sheets, prices = {"A": [(40, 30)], "B": [(60, 40) if "max_price" in rule else (30, 20)]}, {"A": 900}
    tender = scored(sheets, "price_per_point", prices | {"B": 1000 if "max_price" in rule else 100})
    assert (tally(tender).winner, tally(tender | rule).winner) == ("B", "A")


def test_a_bid_with_no_points_has_no_price_per_point():
    result = tally(scored({"A": [(0, 0)], "B": [(1, 0)]}, "price_per_point"))
    assert (result.winner, values(result)["A"]) == ("B", None)


@pytest.mark.parametrize(
    ("style", "expected"), [("1224", [1, 2, 2, 4]), ("1223", [1, 2, 2, 3]), ("average", [1, 2.5, 2.5, 4])]
)
def test_a_members_equal_totals_are_ranked_as_published(style, expected):
    sheets = {"A": [(50, 30)], "B": [(40, 30)], "C": [(45, 25)], "D": [(30, 30)]}
    assert list(values(tally(scored(sheets, "rank_sum", equal_ranks=style))).values()) == expected


@pytest.mark.parametrize(
    ("option", "state", "outcome"),
    [
        ("lots", {}, "lots-required"),
        ("heaviest_item", {}, "winner"),
        ("heaviest_item", {"evaluation_round": 3}, "lots-required"),
        ("evaluate_again", {}, "evaluate-again"),
        ("evaluate_again", {"evaluation_round": 3}, "lots-required"),
    ],
)
def test_a_tie_goes_to_the_published_option(option, state, outcome):
    result = tally(scored(TIED, tie_break=option) | state)
    assert result.award.outcome == outcome
    assert ranks(result) == {"A": 1, "B": 2 if outcome == "winner" else 1, "C": 3}


def test_more_first_places_settle_a_tied_rank_sum():
    first, second, third = (55, 30), (50, 30), (45, 30)
    sheets = {
        "A": [second, second, second, second],
        "B": [first, first, third, third],
        "C": [third, third, first, first],
    }
    assert tally(scored(sheets, "rank_sum", tie_break="first_places")).award.tied == ["B", "C"]
    sheets = {"A": [second, second, first], "B": [first, first, third], "C": [third, third, second]}
    result = tally(scored(sheets, "rank_sum", tie_break="first_places"))
    assert (result.winner, values(result)["A"], values(result)["B"]) == ("B", 5, 5)
    assert "first places" in result.award.statement


def test_months_count_as_their_days():
    tender = {"award_method": "adjusted_score", "tally": {"value_per_day": 16}}
    assert values(tally(tender | {"bids": [{"bidder": "A", "price": 13, "months": 1, "score": 10}]})) == {"A": 50}


def test_the_recount_without_a_member_is_that_with_the_member_withdrawn():
    tender = scored({"A": [(60, 40), (40, 30), (40, 30)], "B": [(45, 30)] * 3})
    winners = [each.winner for each in tally(tender | {"robustness": True}).without_member]
    assert winners == [tally(changed(tender, f"members/{index}/withdrawn", "Test")).winner for index in range(3)]
    assert winners == ["B", "A", "A"]


@pytest.mark.parametrize(
    ("a", "b", "mark", "words"),
    [
        ([(55, 35), (40, 30)], [(58, 38), (58, 38)], 0, "90 points and M2 70"),
        ([(45, 32), (40, 26)], [(58, 38), (58, 38)], 70, "one passing and one failing"),
        ([(50, 35), (45, 30)], [(50, 30), (50, 30)], 0, "first and one last"),
        ([(30, 32), (60, 0)], [(58, 38), (58, 38)], 0, "on team, M1 gave 32 points and M2 none"),
        ([(50, 31), (50, 29)], [(50, 30), (50, 30)], 80, None),
    ],
)
def test_the_recognised_patterns_of_disagreement_are_reported(a, b, mark, words):
    messages = [
        each.message for each in found(tally(scored({"A": a, "B": b}) | {"pass_mark": mark}), "members_disagree")
    ]
    assert [words in message for message in messages] == ([True] if words else [])


def test_shares_that_taiwan_forbids_and_flat_sheets_are_reported():
    tender = changed(scored({"A": [(50, 30)], "B": [(40, 40)]}), "tally/items/0/kind", "price")
    tender = changed(tender, "tally/items/1/kind", "presentation")
    assert "Taiwan" not in tally(tender).model_dump_json()
    result = tally(tender | {"jurisdiction": "taiwan"})
    assert subjects(result, "item_share") == ["price", "presentation"]
    assert subjects(result, "member_rates_alike") == ["M1"]


@pytest.mark.parametrize(
    ("method", "path", "value", "field"),
    [
        ("total_score", "members/0/scores/A/design", 60.5, "members[0].scores.A.design"),
        ("total_score", "members/0/scores/A/design", None, "members[0].scores.A.design"),
        ("total_score", "members/0/scores/A/cost", 1, "members[0].scores.A.cost"),
        ("total_score", "members/0/scores/Z", {}, "members[0].scores.Z"),
        ("total_score", "bids/0/score", 80, "bids[0].score"),
        ("total_score", "members", [], "bids[0].score"),
        ("total_score", "pass_mark", 101, "pass_mark"),
        ("total_score", "award_method", None, "weights"),
        ("total_score", "tally/tie_break", "first_places", "tally.tie_break"),
        ("price_per_point", "tally/items/1/kind", "price", "tally.items[1].kind"),
        ("rank_sum", "members", [], "members"),
        ("adjusted_score", "title", "No rate", "tally.value_per_day"),
        ("adjusted_score", "tally/value_per_day", 5, "bids[0].days"),
    ],
)
def test_a_mistake_on_a_point_sheet_is_named(method, path, value, field):
    assert field in faults(changed(scored(TIED, method), path, value), tally)


points = st.tuples(st.floats(0, 60), st.floats(0, 39))


@given(st.lists(st.tuples(points, points), min_size=2, max_size=3), st.sampled_from(TALLY_METHODS))
def test_another_point_never_lowers_a_bids_rank(sheets, method):
    tender = scored({name: list(sheet) for name, sheet in zip("ABC", sheets, strict=False)}, method, value_per_day=0)
    better = changed(tender, "members/0/scores/A/team", sheets[0][0][1] + 1)
    assert ranks(tally(better))["A"] <= ranks(tally(tender))["A"]
