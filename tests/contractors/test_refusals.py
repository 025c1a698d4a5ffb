"""Bad input is refused with the path to the field."""

import pytest

from benchmarks.tenders import tender as simulated
from bidwright.contractor_bfpm import rank
from tests.contractors.tenders import changed, example, faults, rated, scored, values

BASE = rated({"A": (90, 22, "H"), "B": (95, 20, "FH")})


@pytest.mark.parametrize(
    ("path", "value", "field", "words"),
    [
        ("bids/1/bidder", "A", "bids[1].bidder", "Duplicate"),
        ("bids/1/bidder", " ａ ", "bids[1].bidder", "Duplicate"),
        ("bids/1/bidder", " ", "bids[1].bidder", "blank"),
        ("bids/1/price", 0, "bids[1].price", "greater than"),
        ("bids/1/price", -5, "bids[1].price", "greater than"),
        ("bids/1/price", True, "bids[1].price", "number"),
        ("bids/1/price", float("nan"), "bids[1].price", "finite"),
        ("bids/1/price", 9.9, "bids[1].price", "Under a tenth"),
        ("bids/1/price", 1001, "bids[1].price", "Over ten times"),
        ("bids/1/months", 700, "bids[1].months", "same unit"),
        ("bids/1/months", None, "bids[1].months", "Needed"),
        ("bids/1/days", 700, "bids[1].days", "months or days throughout"),
        ("bids/1/success/cost", 0.7, "bids[1].success.cost", "Both stated"),
        ("max_days", 700, "max_days", "months or days throughout"),
        ("max_price", 1e8, "max_price", "same unit"),
        ("budget", None, "budget", "Needed"),
        ("planned_months", None, "planned_months", "Needed"),
        ("pass_mark", 1001, "pass_mark", "No bid can reach"),
        ("weights", {"duration": 0, "cost": 0, "quality": 0}, "weights", "sum to zero"),
        ("weights", None, "weights", "name a tally"),
        ("weights/cost", None, "weights.cost", "Needs a weight"),
        ("fuzzy_weights", example("transit-station")["fuzzy_weights"], "weights", "not both"),
        ("factor_weights/cost", dict.fromkeys(["CF1", "CF2", "CF3", "CF4"], 0), "factor_weights.cost", "sum to zero"),
        ("factor_weights/cost/DF1", 1, "factor_weights.cost.DF1", "Unknown factor"),
        ("factor_weights/cost/CF1", None, "factor_weights.cost.CF1", "Needs a weight"),
        ("factor_weights/cost", None, "factor_weights.cost", "Ratings need factor weights"),
        ("factors/duration", [{"id": "QF1", "label": "Mine"}], "factors.duration[0].id", "Duplicate"),
        ("members/0/importance/cost", ["F", "F", "F"], "factor_weights.cost", "Both stated"),
        ("members/0/importance/cost", ["F"], "members[0].importance.cost", "Needs 3 terms"),
        ("members/0/ratings/Z", {"DF1": "H"}, "members[0].ratings.Z", "Unknown bidder"),
        ("members/0/ratings/A/df1", "H", "members[0].ratings.A.df1", "Did you mean 'DF1'"),
        ("members/0/ratings/A/DF1", "good", "members[0].ratings.A.DF1", "'VH'"),
        ("members/0/ratings/B/CF2", None, "bids[1].success.cost", "No member rated B on CF2"),
        ("members/0/differences/B", {"cost": "H"}, "reference_bidder", "Needed"),
        ("members/0/differences/Z", {"cost": "H"}, "members[0].differences.Z", "Unknown bidder"),
        ("members/0/withdrawn", "Conflict", "bids[0].success.duration", "No member rated"),
        ("reference_bidder", "Z", "reference_bidder", "Unknown bidder"),
        ("parameters/alpha", 1, "parameters.alpha", "less than 1"),
        ("parameters/beta", 1.3, "parameters.beta", "Eq. 15c"),
        ("parameters/beta", 0.7, "parameters.beta", "Eq. 15c"),
        ("parameters/joints", [0.7, 0.3], "parameters.joints", "above the first"),
        ("parameters/fixed_points", [0.3, 0.83], "parameters.fixed_points", "outside the joints"),
        ("parameters/utility/cost/high", -0.3, "parameters.utility.cost.high", "would not rise"),
        ("parameters/utility/cost/rho", 0, "parameters.utility.cost.rho", "away from 0"),
    ],
)
def test_a_mistake_is_named_at_its_field(path, value, field, words):
    assert words in faults(changed(BASE, path, value))[field]


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        ("members/1/id", "E1", "members[1].id"),
        ("members/0/differences/A", {"cost": "H"}, "members[0].differences.A"),
        ("bids/1/commitment_pct/cost", 12, "bids[1].commitment_pct.cost"),
        ("fuzzy_weights/cost/0", [0.7, 0.6, 0.5], "fuzzy_weights.cost[0]"),
        ("fuzzy_weights/cost/1", [1, 2, 3], "fuzzy_weights.cost[1]"),
        ("fuzzy_weights/cost", None, "fuzzy_weights.cost"),
    ],
)
def test_mistakes_in_votes_and_comparisons_are_named(path, value, field):
    assert list(faults(changed(example("transit-station-votes"), path, value))) == [field]


def test_invalid_fields_and_the_faults_of_the_rules_the_bids_and_the_sheets_come_at_once():
    tender = scored({"A": [(50, 30)] * 3, "B": [(40, 30)] * 3}, "price_per_point") | {"budget": "$5", "pass_mark": 101}
    for path, value in [
        ("bids/0/price", "9oo"),
        ("members/0/scores", None),
        ("members/1/scores/B/team", 999),
        ("members/2/scores/A/team", -1),
    ]:
        tender = changed(tender, path, value)
    assert set(faults(tender)) == {
        *("budget", "bids[0].price", "pass_mark"),
        *("members[0]", "members[1].scores.B.team", "members[2].scores.A.team"),
    }


def test_a_field_that_is_invalid_is_not_also_reported_as_missing():
    tender = changed(changed(BASE, "bids/0/price", "9oo"), "members/0/ratings/B/CF2", None)
    found = faults(tender)
    assert (list(found), "number" in found["bids[0].price"]) == (["bids[0].price", "bids[1].success.cost"], True)


def test_nothing_is_checked_against_a_rule_that_is_invalid():
    assert list(faults(scored({"A": [(50, 30)]}) | {"award_method": "totl_score"})) == ["award_method"]


def test_a_path_gives_the_place_in_the_input_and_not_in_the_sorted_order():
    tender = changed(rated({"Z": (90, 22, "H"), "A": (95, 20, "H")}), "members/0/ratings/A/DF1", None)
    assert list(faults(tender)) == ["bids[1].success.duration"]


@pytest.mark.parametrize(
    ("most", "more", "field", "limit"),
    [
        ((200, 1, 1), (201, 1, 1), "bids", "200"),
        ((1, 50, 1), (1, 51, 1), "members", "50"),
        ((1, 1, 40), (1, 1, 41), "factors.cost", "40"),
    ],
)
def test_the_limit_works_and_one_more_is_refused(most, more, field, limit):
    assert len(rank(simulated(*most)).bids) == most[0]
    assert limit in faults(simulated(*more))[field]


def test_every_number_of_factors_up_to_the_limit_gives_weights_that_sum_to_one():
    for count in range(1, 41):
        weights = rank(simulated(2, 2, count)).factor_weights["cost"]
        assert (len(weights), sum(weights.values())) == (count, pytest.approx(1))


def test_days_give_the_same_values_as_months():
    in_days = changed(BASE, "planned_months", None) | {"planned_days": 720}
    for bid in in_days["bids"]:
        bid["days"] = 30 * bid.pop("months")
    assert values(rank(in_days)) == pytest.approx(values(rank(BASE)))


def test_the_parameters_of_a_response_can_be_sent_back():
    first = rank(BASE | {"parameters": {"preset": "paper", "utility": {"cost": {"rho": 0.1}}}})
    assert (first.parameters.utility["cost"].rho, first.parameters.utility["quality"].rho) == (0.1, 0.12)
    assert rank(BASE | {"parameters": first.parameters.model_dump()}) == first
