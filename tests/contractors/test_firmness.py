"""Small committees are counted exactly, and the verdict says what the count means."""

import random
from itertools import product

import numpy as np
import pytest

from bidwright.contractor_bfpm import rank, views
from bidwright.contractor_bfpm.methods.resampling import other_committees
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.schemas.contractors import RankRequest
from tests.contractors.tenders import changed, found, priced, rated, scored


def advised(tender):
    return rank(tender | {"robustness": True})


@pytest.mark.parametrize(("seed", "method"), list(product(range(2), ["total_score", "rank_sum", "price_per_point"])))
def test_the_chances_of_three_members_are_those_of_ranking_all_27_draws(seed, method):
    draw = random.Random(seed)
    sheets = {name: [(draw.randint(40, 44), 30) for _ in range(3)] for name in "ABC"}
    chances = dict.fromkeys(sheets, 0)
    for seats in product(range(3), repeat=3):
        award = rank(scored({name: [row[seat] for seat in seats] for name, row in sheets.items()}, method)).award
        for name in award.tied or [award.winner]:
            chances[name] += 1 / 27 / (len(award.tied) or 1)
    advice = advised(scored(sheets, method)).robustness
    assert (advice.exact, advice.resamples, advice.first_place) == (True, 10, pytest.approx(chances))


def test_the_verdict_counts_the_committees_in_words():
    advice = advised(scored({"A": [(60, 40), (40, 30), (40, 30)], "B": [(45, 30)] * 3})).robustness
    assert "A leads, but comes first with 6 of the 10 committees" in advice.statement
    assert advice.statement.endswith("a chance of 70.3%. B has a chance of 29.6%.")


@pytest.mark.parametrize(("members", "count", "exact"), [(2, 3, True), (7, 1716, True), (8, 2000, False)])
def test_committees_are_sampled_only_when_they_are_too_many_to_count(members, count, exact):
    advice = advised(scored({"A": [(60, 40)] * members, "B": [(45, 30)] * members})).robustness
    assert (advice.resamples, advice.exact, advice.first_place) == (count, exact, {"A": 1, "B": 0})


@pytest.mark.parametrize("panels", [[3, 2, 1], [6, 5]])
def test_each_panel_keeps_its_own_seats(panels):
    seats, ways = other_committees(Case(RankRequest(bids=[{"bidder": "A"}])), panels)
    assert (np.add.reduceat(seats, np.cumsum([0, *panels[:-1]]), axis=1) == panels).all()
    assert np.average(seats, axis=0, weights=ways) == pytest.approx(1, abs=1e-9 if ways else 0.1)


def with_consensus_for_b(sheets):
    agreed = {"A": {"design": 45, "team": 30}, "B": {"design": 50, "team": 30}}
    return scored({"A": sheets, "B": [(45, 30)] * len(sheets)}) | {"consensus": {"scores": agreed}}


@pytest.mark.parametrize("members", [1, 3, 9])
def test_a_consensus_that_overturns_every_member_is_called_that(members):
    result = advised(with_consensus_for_b([(50, 30)] * members))
    assert result.robustness.statement.startswith("The agreed scores overturn every member: B wins on them")
    assert found(result, "consensus_overturns_members")
    assert views.in_brief(result).headline == "The winner is B, against every member's own sheet"


def test_a_consensus_that_follows_a_minority_is_not_said_to_lead_or_to_overturn_all():
    result = advised(with_consensus_for_b([(50, 30), (50, 30), (44, 30)]))
    assert result.robustness.statement.startswith(
        "The win rests on the agreed scores. Without them B comes first with 1"
    )
    assert not found(result, "consensus_overturns_members")


TRILLIONS = 25 * 10**12
ONE_UNIT_APART = {"A": TRILLIONS, "B": TRILLIONS + 1, "C": TRILLIONS + 10**12}
ALIKE = {name: [(50.1, 30.7), (41.3, 33.3), (47, 29.9)] for name in ONE_UNIT_APART}


@pytest.mark.parametrize(
    "tender",
    [
        scored(ALIKE, "lowest_bid", ONE_UNIT_APART),
        scored(ALIKE, "price_per_point", ONE_UNIT_APART),
        priced({name: (price, [70]) for name, price in ONE_UNIT_APART.items()}, [80], 20),
        rated(
            {name: (price, 22, "H") for name, price in ONE_UNIT_APART.items()},
            award_method="lowest_bid",
            budget=TRILLIONS * 1.2,
            pass_mark=1,
        ),
    ],
)
def test_huge_prices_one_unit_apart_are_no_tie(tender):
    result = advised(tender)
    advice = result.robustness
    assert (result.winner, advice.first_place.get("A", 1), found(result, "rank_reversal")) == ("A", 1, [])
    assert [each.winner for each in advice.without_bidder] == ["B", "A", "A"]
    assert advice.winning_prices[0].price == TRILLIONS - 1
    assert rank(changed(tender, "bids/1/price", TRILLIONS - 1)).winner == "B"
