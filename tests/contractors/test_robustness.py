"""Advice on firmness, each piece checked by making the change that it describes."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

from benchmarks.tenders import tender as simulated
from bidwright.contractor_bfpm import rank
from bidwright.contractor_bfpm.methods.bfpm import method as bfpm
from bidwright.contractor_bfpm.methods.bfpm.panel import Panel
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, RankRequest
from tests.contractors.tenders import changed, example, rated, row, values

CLOSE = rated({"A": (95, 22, "H"), "B": (97, 22, "H"), "C": (99, 23, "H"), "D": (90, 22, "L")}, members=3)


def advice(tender):
    return rank(tender | {"robustness": True}).robustness


def test_robustness_is_given_only_when_asked_for():
    assert "robustness" not in rank(example("transit-station")).model_dump()


@pytest.mark.parametrize(("case", "winner"), [("transit-station", "A"), ("transit-station-votes", "E")])
def test_the_papers_cases_are_too_close_to_call_and_still_name_a_winner(case, winner):
    result = rank(example(case, robustness=True))
    assert (result.winner, result.robustness.verdict, result.robustness.resamples) == (
        winner,
        "too-close-to-call",
        2000,
    )
    assert sum(result.robustness.first_place.values()) == approx(1)


def test_a_wide_lead_is_clear():
    firm = advice(rated({"A": (90, 22, "VH"), "B": (99, 24, "F")}, members=5))
    assert (firm.verdict, firm.first_place, firm.weight_change) == ("clear", {"A": 1, "B": 0}, None)


def test_terms_move_a_step_with_chances_of_a_quarter_a_half_and_a_quarter():
    tender = simulated(2, 1, 1) | {"weights": {"duration": 0, "cost": 0, "quality": 1}}
    for bidder, term in [("Bidder 1", "H"), ("Bidder 2", "FH")]:
        tender["members"][0]["ratings"][bidder]["QF1"] = term
    # Bidder 2 is ahead if both move (1/16), and level if just one does (4/16).
    assert advice(tender).first_place["Bidder 2"] == approx(3 / 16, abs=0.025)


def test_members_are_drawn_with_replacement():
    tender = rated({"A": (90, 22, "VH"), "B": (90, 22, "VL")}, members=3)
    tender["members"][0]["ratings"] = {"A": row("VL"), "B": row("VH")}
    # B wins when its one supporter is drawn at least twice in three.
    assert advice(tender).first_place["B"] == approx(7 / 27, abs=0.03)


@pytest.mark.parametrize(("gap", "chance"), [(0.02, 1 / 8), (0.0401, 0)])
def test_a_stated_chance_varies_by_up_to_two_hundredths(gap, chance):
    tender = rated({"A": (90, 22), "B": (90, 22)}, members=0, weights={"duration": 0, "cost": 0, "quality": 1})
    for bid, stated in zip(tender["bids"], (0.7 + gap, 0.7), strict=True):
        bid["success"] = dict.fromkeys(CRITERIA, stated)
    assert advice(tender).first_place["B"] == approx(chance, abs=0.025 if chance else 0)


def test_a_barred_bid_never_comes_first():
    assert advice(changed(CLOSE, "bids/0/months", 22.1) | {"max_months": 22}).first_place["A"] == 0


def test_a_winner_that_barely_passes_is_not_clear():
    lone = rated({"A": (95, 22, "H")})
    firm = advice(lone | {"pass_mark": values(rank(lone))["A"] - 1})
    assert (firm.verdict, firm.weight_change.winner) == ("too-close-to-call", None)


def test_a_large_tender_gets_fewer_resamples(monkeypatch):
    monkeypatch.setattr(bfpm, "WORK_BUDGET", 1_000_000)
    small, large = (advice(simulated(bids, 9)).resamples for bids in (1, 10))
    assert small == 2000 and 100 < large < 1000


def test_a_tender_at_the_limits_still_gets_hundreds_of_resamples():
    tender = simulated(200, 1, 40)
    tender["members"] = [tender["members"][0] | {"id": f"M{number}"} for number in range(50)]
    assert bfpm.resample_count(Panel(Case(RankRequest.model_validate(tender)))) > 300


def test_the_ranking_without_a_member_is_that_with_the_member_withdrawn():
    tender = simulated(8, 3, seed=3)
    recounts = advice(tender).without_member
    assert len({tuple(each.ranking) for each in recounts}) > 1
    for index, recount in enumerate(recounts):
        assert recount.ranking == list(values(rank(changed(tender, f"members/{index}/withdrawn", "Test"))))


def test_there_is_no_ranking_without_a_member_who_alone_filled_a_cell():
    tender = changed(changed(CLOSE, "members/0/ratings/A/DF1", None), "members/1/ratings/A/DF1", None)
    assert [(each.winner, bool(each.note)) for each in advice(tender).without_member] == [
        ("A", False),
        ("A", False),
        (None, True),
    ]


def test_the_ranking_without_a_bidder_is_that_with_the_bid_excluded():
    tender = example("transit-station-votes")
    for index, recount in enumerate(advice(tender).without_bidder):
        assert recount.ranking == list(values(rank(changed(tender, f"bids/{index}/excluded", "Test"))))
        assert ("anchor" in (recount.note or "")) == (recount.without == "A")


@pytest.mark.parametrize("case", ["transit-station", "transit-station-bids"])
def test_the_smallest_change_of_weights_changes_the_winner_and_no_smaller_one_does(case):
    result = rank(example(case, robustness=True))
    change, before = result.robustness.weight_change, np.array(list(result.weights.values()))
    reweighted = changed(example(case), "fuzzy_weights", None) | {"weights": change.weights}
    assert rank(reweighted).winner == change.winner != result.winner

    prospects = np.array([[cell.prospect for cell in bid.criteria.values()] for bid in result.bids])
    grid = np.array([(a, b, 300 - a - b) for a, b in product(range(301), repeat=2) if a + b <= 300]) / 300
    upsets = grid[(grid @ prospects.T).argmax(axis=1) != 0]
    assert change.moved <= np.abs(upsets - before).sum(axis=1).min() / 2 <= change.moved + 0.005


@pytest.mark.parametrize(
    "tender",
    [
        CLOSE,
        CLOSE | {"pass_mark": values(rank(CLOSE))["A"] + 5},
        changed(CLOSE, "members/0/differences/A", {"cost": "L"})
        | {
            "reference_bidder": "B",
            "bids": [bid | {"months": 22 - (bid["bidder"] == "C") * 0.5} for bid in CLOSE["bids"]],
        },
    ],
)
def test_a_loser_wins_at_its_winning_price_and_not_just_above(tender):
    prices = [each for each in advice(tender).winning_prices if each.price]
    assert prices
    for each in prices:
        path = f"bids/{'ABCD'.index(each.bidder)}/price"
        assert rank(changed(tender, path, each.price)).winner == each.bidder
        assert rank(changed(tender, path, each.price + 0.001)).winner != each.bidder


@pytest.mark.parametrize("seed", range(12))
def test_ranking_with_the_changed_weights_gives_the_winner_named(seed):
    tender = simulated(4, 1, 1, seed=seed) | {"max_months": 36}
    tender["pass_mark"] = rank(tender).bids[0].value - 10 * seed
    if change := advice(tender).weight_change:
        assert rank(tender | {"weights": change.weights}).winner == change.winner != rank(tender).winner


def test_weights_that_put_twins_ahead_name_no_winner():
    tender = rated({"A": (99, 18, "H"), "B": (97, 23, "H"), "C": (97, 23, "H")})
    change = advice(tender).weight_change
    assert (change.winner, rank(tender | {"weights": change.weights}).award.tied) == (None, ["B", "C"])


def test_a_reference_bidder_may_win_at_a_middling_price_and_not_at_the_lowest():
    tender = rated({"A": (119, 22, "F"), "B": (100, 22, "F")}, reference_bidder="A")
    tender["members"][0] = {"id": "M1", "differences": {"B": {"cost": "VL"}}}
    tender["bids"][0]["success"] = {"duration": 0.7, "cost": 0.76, "quality": 0.7}
    tender["bids"][1]["success"] = {"duration": 0.7, "cost": 0.8, "quality": 0.705}
    (loser,) = advice(tender).winning_prices
    winners = [rank(changed(tender, "bids/0/price", price)).winner for price in (loser.price + 0.01, loser.price, 70)]
    assert winners == ["B", "A", "B"]


@pytest.mark.parametrize(("method", "mark"), [("mcdm", 780), ("mcpm", None), ("lowest_bid", 300)])
def test_the_price_that_would_have_won_is_that_of_the_method_that_binds(method, mark):
    tender = CLOSE | {"award_method": method, "pass_mark": mark}
    prices = {each.bidder: each.price for each in advice(tender).winning_prices if each.price}
    assert prices
    for bidder, price in prices.items():
        path = f"bids/{'ABCD'.index(bidder)}/price"
        assert rank(changed(tender, path, price)).winner == bidder
        assert rank(changed(tender, path, price + 0.001)).winner != bidder


def test_a_loser_that_no_price_would_save_is_told_why():
    notes = {each.bidder: each.note for each in advice(CLOSE | {"max_months": 22}).winning_prices}
    assert notes == {"B": None, "C": "It is barred whatever its price.", "D": "No lower price would close the gap."}


def test_the_best_bid_over_the_maximum_price_would_have_won_at_that_price():
    tender = rated({"A": (105, 22, "VH"), "B": (99, 22, "F")}, max_price=100)
    assert [(each.bidder, each.price) for each in advice(tender).winning_prices] == [("A", 100)]


@pytest.mark.parametrize("price", [60, 95, 119, 130])
def test_a_rating_step_costs_as_much_as_its_price_in_money(price):
    tender = rated({"A": (price, 22, "H")})
    for step in advice(tender).rating_steps:
        lower = {factor.id: "FH" for factor in DEFAULT_FACTORS[step.criterion]}
        marked_down = rank(changed(tender, "members/0/ratings/A", row("H") | lower))
        dearer = rank(changed(tender, "bids/0/price", price + step.money))
        assert values(marked_down)["A"] == approx(values(rank(tender))["A"] - step.value)
        assert values(dearer) == approx(values(marked_down))


def test_a_step_has_no_price_where_prices_do_not_count():
    steps = advice(example("transit-station")).rating_steps
    assert all(step.value > 0 and step.money is None for step in steps)
