"""The published rules, and what the committee is told."""

import pytest
from pytest import approx

from bidwright.contractor_bfpm import rank
from tests.contractors.tenders import changed, example, faults, found, ranks, rated, row, scored, subjects, values

THREE = {"A": (98, 23, "VH"), "B": (90, 22, "H"), "C": (80, 20, "FL")}
WHY = dict.fromkeys(["duration", "cost", "quality"], "As its references show.")


def committee(**changes):
    tender = rated(THREE, members=5, jurisdiction="taiwan", **changes)
    for number, member in enumerate(tender["members"]):
        member |= {"expert": number < 2, "reasons": dict.fromkeys(THREE, WHY)}
    return tender | {"consensus": {"reasons": dict.fromkeys(THREE, WHY)}}


def test_a_sound_tender_has_no_finding_but_that_cheaper_is_not_better():
    assert {finding.code for finding in rank(committee()).findings} == {"methods_disagree"}


@pytest.mark.parametrize(("method", "winner"), [("bfpm", "A"), ("lowest_bid", "C"), ("mcdm", "B"), ("mcpm", "E")])
def test_the_award_method_names_the_winner_and_the_rest_is_comparison(method, winner):
    result = rank(example("transit-station", award_method=method))
    assert (result.winner, result.award.method, result.award.standings[0].bidder) == (winner, method, winner)
    assert sorted([method, *result.comparisons]) == ["bfpm", "lowest_bid", "mcdm", "mcpm"]


@pytest.mark.parametrize("limit", [{"max_price": 97.99}, {"max_months": 22}])
def test_a_bid_over_a_limit_keeps_its_value_but_cannot_win(limit):
    result = rank(committee(**limit))
    assert (result.winner, ranks(result)) == ("B", {"B": 1, "C": 2, "A": 3})
    assert values(result) == values(rank(committee()))
    assert subjects(result, "bid_barred") == ["A"]


def test_a_bid_exactly_at_the_limits_may_win():
    assert rank(committee(max_price=98, max_months=23, pass_mark=values(rank(committee()))["A"])).winner == "A"


def test_the_lowest_bid_must_pass_on_its_bfpm_value():
    assert rank(committee(award_method="lowest_bid", pass_mark=400)).winner == "B"


def test_nobody_wins_when_every_bid_is_barred():
    result = rank(committee(pass_mark=999))
    assert (result.winner, result.award.outcome, result.award.tied) == (None, "no-eligible-bid", [])


def test_a_maximum_time_needs_every_bids_time():
    assert "bids[0].months" in faults(changed(example("transit-station", max_months=40), "bids/0/months", None))


def test_an_excluded_bid_needs_no_ratings_and_its_reason_is_kept():
    tender = committee()
    tender["bids"].append({"bidder": "D", "price": 1, "excluded": "No bid bond"})
    result = rank(tender)
    assert values(result) == values(rank(committee()))
    assert [(each.name, each.reason) for each in result.excluded] == [("D", "No bid bond")]


def test_an_excluded_reference_bidder_still_anchors_the_votes():
    tender = example("transit-station-votes")
    expected = {name: value for name, value in values(rank(tender)).items() if name != "A"}
    assert values(rank(changed(tender, "bids/0/excluded", "Late"))) == expected


def test_an_excluded_reference_bidders_price_must_still_be_in_the_budgets_unit():
    tender = changed(example("transit-station-votes"), "bids/0/excluded", "Late")
    assert list(faults(changed(tender, "bids/0/price", 177))) == ["bids[0].price"]


def test_a_price_exactly_on_the_line_is_not_low_and_one_just_under_is_not_shown_on_it():
    tender = rated({"A": (0.08, 24, "H"), "B": (0.07999, 24, "H")}, budget=0.1, estimate=0.1)
    assert [each.message[:18] for each in found(rank(tender), "abnormally_low_price")] == ["B's price is 79.9%"]


def test_a_withdrawn_member_counts_for_nothing_and_the_reason_is_kept():
    tender = committee()
    tender["members"][4] |= {"withdrawn": "Kin of a bidder", "ratings": {"A": row("VL")}}
    result = rank(tender)
    assert values(result) == approx(values(rank(committee())))
    assert [(each.name, each.reason) for each in result.withdrawn] == [("M5", "Kin of a bidder")]
    assert found(result, "small_committee") and not found(result, "members_disagree")


def test_a_blank_is_left_out_of_its_cells_mean():
    result = rank(changed(committee(), "members/2/ratings/A/DF1", None))
    assert values(result) == approx(values(rank(committee())))
    assert subjects(result, "missing_terms") == ["M3"]


def test_a_member_without_importance_is_left_out_of_the_factor_weights():
    tender = changed(changed(committee(), "factor_weights/cost", None), "members/0/importance/cost", ["VH", "F", "L"])
    alone = tender | {"members": tender["members"][:1]}
    assert rank(tender).factor_weights == rank(alone).factor_weights


def test_a_tender_with_both_kinds_of_sheet_can_be_awarded_by_a_tally():
    points = scored({"A": [(30, 30)] * 5, "B": [(50, 35)] * 5, "C": [(45, 30)] * 5})
    tender = committee(tally=points["tally"])
    for member, sheet in zip(tender["members"], points["members"], strict=True):
        member["scores"] = sheet["scores"]
    compared = rank(tender)
    assert (compared.winner, compared.tally.winner, compared.tally.binding) == ("A", "B", False)

    bound = rank(tender | {"award_method": "rank_sum"})
    assert (bound.winner, bound.bids[0].bidder, bound.tally.binding) == ("B", "A", True)
    assert "bfpm" in bound.comparisons and "rank_sum" in subjects(bound, "methods_disagree")
    failed = rank(tender | {"award_method": "rank_sum", "pass_mark": 70}).bids[-1]
    assert (failed.bidder, failed.barred) == ("A", ["Its mean score of 60 is under the pass mark of 70."])


@pytest.mark.parametrize(
    ("path", "value", "code", "expected"),
    [
        ("members/0/ratings/B", row("H", "L", "H"), "members_disagree", ["B"]),
        ("members/0/ratings/B", row("H", "FL", "H"), "members_disagree", []),
        ("members/0/ratings/A/DF2", "VL", "members_disagree", ["A"]),
        ("members/1/ratings", dict.fromkeys("ABC", row("H", "FH", "H")), "member_rates_alike", ["M2"]),
        ("members/1/ratings", {"A": row("H")}, "member_rates_alike", []),
        ("members/4", None, "small_committee", [None]),
        ("members/0/expert", False, "too_few_experts", [None]),
        ("bids/0/price", 100.01, "over_budget", ["A"]),
        ("bids/0/price", 100, "over_budget", []),
        ("bids/0/months", 25, "over_planned_time", ["A"]),
        ("bids/2/price", 69, "abnormally_low_price", ["C"]),
        ("bids/2/price", 70, "abnormally_low_price", []),
        ("estimate", 101, "abnormally_low_price", ["C"]),
        ("bids/2/months", 16, "abnormally_short_time", ["C"]),
        ("bids/2/months", 16, "time_not_used", ["C"]),
        ("bids/2/commitment_pct/cost", 5, "price_not_used", ["C"]),
        ("weights/cost", 0, "price_not_used", [None]),
    ],
)
def test_findings_are_raised_past_their_thresholds(path, value, code, expected):
    assert subjects(rank(changed(committee(), path, value)), code) == expected


def test_an_abnormally_low_bid_is_flagged_and_can_still_win():
    result = rank(changed(committee(), "bids/0/price", 40))
    assert (result.winner, subjects(result, "abnormally_low_price")) == ("A", ["A"])


def test_a_criterion_on_which_all_bids_are_alike_is_reported():
    result = rank(rated({"A": (90, 22, "H", "H", "F"), "B": (95, 20, "FH", "H", "F")}))
    assert subjects(result, "criterion_did_not_separate") == ["quality"]


@pytest.mark.parametrize(
    ("duration_cost", "cost_quality", "duration_quality", "back", "count"),
    [(2, 2, 4, 0.5, 0), (3, 1, 3, 0.33, 0), (2, 2, 4, 2, 1), (1.2, 1.2, 0.8, 1 / 1.2, 1), (3, 3, 2, 1 / 3, 1)],
)
def test_contradictory_comparisons_are_reported(duration_cost, cost_quality, duration_quality, back, count):
    rows = {
        "duration": [1, duration_cost, duration_quality],
        "cost": [back, 1, cost_quality],
        "quality": [1 / duration_quality, 1 / cost_quality, 1],
    }
    fuzzy = {name: [[ratio] * 3 for ratio in ratios] for name, ratios in rows.items()}
    assert len(found(rank(example("transit-station", fuzzy_weights=fuzzy)), "contradictory_comparisons")) == count


def test_each_method_that_disagrees_is_explained():
    reasons = {each.subject: each.message for each in found(rank(example("transit-station")), "methods_disagree")}
    assert list(reasons) == ["lowest_bid", "mcdm", "mcpm"]
    assert "favours B" in reasons["mcdm"] and "76% chance of delivery" in reasons["mcdm"]


def test_a_members_own_values_are_those_of_a_committee_of_one():
    tender = example("library-made-up")
    alone = rank(tender | {"members": tender["members"][3:4]})
    assert next(each.values for each in rank(tender).members if each.id == "M4") == approx(values(alone))
