"""What `rules` says an advantage is worth is what it is worth in the award."""

import pytest
from pytest import approx

from bidwright.contractor_bfpm import rank, service
from bidwright.schemas.contractors import RulesRequest
from tests.contractors.tenders import changed, priced, rated, values


def consequences(tender, **more):
    return service.publish(RulesRequest(**tender | {"bids": [], "members": [], "consensus": None} | more)).consequences


def worth(follows, of):
    return next(each for each in follows.worth if each.of == of and each.subject is None)


@pytest.mark.parametrize("rules", [{}, {"estimate": 90}, {"award_method": "mcpm"}])
@pytest.mark.parametrize(("of", "rival"), [("step", "FH"), ("newcomer", "F")])
def test_the_better_rated_bid_draws_level_at_that_much_more(rules, of, rival):
    follows = consequences(rated({}, **rules))
    duel = rated({"A": (follows.price + worth(follows, of).money, 24, "H"), "B": (follows.price, 24, rival)}, **rules)
    assert rank(duel).award.tied == ["A", "B"]


def test_the_weights_that_are_offered_give_a_step_the_worth_that_was_asked_for():
    weights = consequences(rated({}), step_worth_pct=8).reweighting.weights
    assert worth(consequences(rated({}, weights=weights)), "step").share == approx(0.08, abs=1e-4)
    assert "No weight of cost" in consequences(rated({}), step_worth_pct=1).reweighting.statement


@pytest.mark.parametrize("weight", [1e-305, 1e-320])
def test_no_price_makes_up_for_a_step_where_cost_has_next_to_no_weight(weight):
    follows = consequences(rated({}, budget=1e6, weights={"duration": 1, "cost": weight, "quality": 1}))
    assert worth(follows, "step").money is None and "more than any price" in follows.statements[0]


def test_a_price_under_the_stated_end_earns_nothing_more():
    end = consequences(rated({})).price_counts_from
    own = values(rank(rated({"A": (end, 24, "H"), "B": (end - 9, 24, "H"), "C": (end + 1, 24, "H")})))
    assert own["A"] == approx(own["B"]) and own["C"] < own["A"]


@pytest.mark.parametrize(
    "rules",
    [
        priced({}, [40], 60),
        priced({}, [40], 60, {"rule": "from_lowest"}),
        priced({}, [40], 60, {"rule": "between", "full_at": 600, "zero_at": 1500}),
        priced({}, [100], value_per_point=7) | {"award_method": "adjusted_price"},
        priced({}, [100]) | {"award_method": "price_per_point"},
    ],
)
def test_a_bid_with_a_point_more_draws_level_at_that_much_more(rules):
    follows, typical = consequences(rules, budget=1000), 0.8 * rules["tally"]["items"][0]["points"]
    bids = priced({"A": (1000 + worth(follows, "point").money, [typical + 1]), "B": (1000, [typical])}, [100])
    own = values(rank(rules | {"bids": bids["bids"], "consensus": bids["consensus"]}))
    assert own["A"] == approx(own["B"])

    offered = consequences(rules, budget=1000, step_worth_pct=3).reweighting
    for place, item in enumerate(rules["tally"]["items"] if offered.weights else []):
        rules = changed(rules, f"tally/items/{place}/points", offered.weights[item["id"]])
    if offered.weights or offered.value_per_point:
        rules["tally"]["value_per_point"] = offered.value_per_point
        assert worth(consequences(rules, budget=1000), "point").share == approx(0.03, abs=1e-4)
