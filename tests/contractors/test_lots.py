"""A procurement in lots, with a cap on each bidder."""

import json
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.contractor_bfpm import service
from bidwright.contractor_bfpm.lots.allocation import Offer, best_combination, in_order
from bidwright.contractor_bfpm.verification import verify, verify_lots
from bidwright.schemas.contractors import LotDocumentsRequest, LotsRequest, RankRequest, RulesRequest
from bidwright.schemas.errors import InvalidInput
from tests.contractors.tenders import changed, faults, rated, scored

INPUTS = Path(__file__).parent / "inputs"
ROADS = {
    "lots": [json.loads((INPUTS / f"lot-{name}.json").read_text()) for name in ("north", "south")],
    "max_lots_per_bidder": 1,
}
RULES = ["in-order", "best-combination"]


def share_out(request):
    return service.lots(LotsRequest.model_validate(request))


def by_price(*prices, cap=1, allocation="in-order"):
    """From {bidder: price} for each lot."""
    lots = [
        {
            "title": f"Lot {number}",
            "award_method": "lowest_bid",
            "bids": [{"bidder": name, "price": price} for name, price in own.items()],
        }
        for number, own in enumerate(prices, 1)
    ]
    return {"lots": lots, "max_lots_per_bidder": cap, "allocation": allocation}


def winners(result):
    assert [lot.winner for lot in result.lots] == [lot.result.award.winner for lot in result.lots]
    return [lot.winner or lot.result.award.outcome for lot in result.lots]


@pytest.mark.parametrize(
    ("allocation", "expected", "total", "lot", "words"),
    [
        ("in-order", ["Alder Paving", "Birch Civil"], 4_250_000, 1, "had already won Lot 1 North"),
        ("best-combination", ["Birch Civil", "Alder Paving"], 3_820_000, 0, "gives it Lot 2 South"),
    ],
)
def test_each_rule_says_why_the_best_bid_was_passed_over(allocation, expected, total, lot, words):
    request = ROADS | {"allocation": allocation}
    result = share_out(request)
    assert (winners(result), result.total_price) == (expected, total)
    [passed] = result.lots[lot].passed_over
    assert (passed.bidder, result.lots[1 - lot].passed_over) == ("Alder Paving", [])
    assert words in passed.why
    record = service.lot_documents(LotDocumentsRequest(**request, lot=result.lots[lot].title, only="record")).record
    assert (record.award.winner, record.award.passed_over) == (expected[lot], [passed])


@pytest.mark.parametrize("allocation", RULES)
def test_without_a_cap_each_lot_goes_to_its_best_bid(allocation):
    assert winners(share_out(ROADS | {"max_lots_per_bidder": None, "allocation": allocation})) == ["Alder Paving"] * 2


def test_a_barred_bid_gets_no_lot_and_the_best_combination_leaves_the_fewest_unawarded():
    request = changed(by_price({"A": 100, "B": 400}, {"A": 100, "B": 110}), "lots/1/max_price", 105)
    assert winners(share_out(request)) == ["A", "unallocated"]
    assert winners(share_out(request | {"allocation": "best-combination"})) == ["B", "A"]


def test_lots_that_are_rated_are_shared_out_by_their_values():
    north, south = rated({"A": (90, 22, "H"), "B": (91, 22, "H")}), rated({"A": (90, 22, "H"), "B": (90, 22, "L")})
    lots = [north | {"title": "North"}, south | {"title": "South"}]
    assert winners(share_out({"lots": lots, "max_lots_per_bidder": 1, "allocation": "best-combination"})) == ["B", "A"]


def test_a_tie_holds_up_only_the_lots_that_depend_on_its_draw():
    request = by_price({"A": 100}, {"A": 90, "B": 100, "C": 100}, {"B": 100, "D": 110}, {"E": 100, "B": 110})
    result = share_out(request)
    assert (winners(result), result.lots[1].result.award.tied) == (["A", "tie", "awaits-other-lot", "E"], ["B", "C"])
    result = share_out(changed(request, "lots/1/bids/1/won_draw", True))
    assert winners(result) == ["A", "B", "D", "E"]
    assert {each.bidder: "lost the draw" in each.why for each in result.lots[1].passed_over} == {"A": False, "C": True}
    assert "lots[1].bids[0].won_draw" in faults(changed(request, "lots/1/bids/0/won_draw", True), share_out)


def test_equal_combinations_are_a_tie_until_one_draw_settles_them():
    request = by_price({"A": 100.1, "B": 100.3}, {"A": 50.1, "B": 50.3}, {"C": 70}, allocation="best-combination")
    assert winners(share_out(request)) == ["tie", "tie", "C"]
    assert winners(share_out(changed(request, "lots/1/bids/0/won_draw", True))) == ["B", "A", "C"]
    assert winners(share_out(changed(request, "lots/0/bids/0/price", 100.09))) == ["A", "B", "C"]


@pytest.mark.parametrize("allocation", RULES)
def test_a_lots_own_option_for_a_tie_is_kept(allocation):
    lot = scored({"A": [(40, 40)], "B": [(50, 30)]}, tie_break="heaviest_item") | {"title": "North"}
    assert winners(share_out({"lots": [lot], "max_lots_per_bidder": 1, "allocation": allocation})) == ["B"]


def offers(merits):
    ranked = [Offer(name, 1 + sum(each > own for each in merits.values()), own) for name, own in merits.items()]
    return sorted(ranked, key=lambda offer: offer.rank)


small_lots = st.lists(st.dictionaries(st.sampled_from("ABCD"), st.integers(-3, 3)), min_size=1, max_size=4)


@settings(max_examples=150, derandomize=True)
@given(small_lots, st.integers(1, 3))
def test_the_best_combinations_are_those_that_brute_force_finds(lots, cap):
    def worth(combination):
        awarded = [lot[name] for lot, name in zip(lots, combination, strict=True) if name]
        return len(awarded), sum(awarded)

    every = product(*([*lot, None] for lot in lots))
    allowed = [each for each in every if max(Counter(filter(None, each)).values(), default=0) <= cap]
    top = max(map(worth, allowed))
    best = [each for each in allowed if worth(each) == top]
    in_tenths = [offers({name: 1e6 + merit / 10 for name, merit in lot.items()}) for lot in lots]
    shares = best_combination(in_tenths, cap, [()] * len(lots))
    assert [set(share.candidates) for share in shares] == [set(names) for names in zip(*best, strict=True)]


@settings(max_examples=100, derandomize=True)
@given(small_lots, st.integers(1, 2))
def test_a_lot_awarded_in_order_has_that_winner_however_the_draws_fall(lots, cap):
    ways = [()]
    for lot in lots:
        free = [offers({name: own for name, own in lot.items() if way.count(name) < cap}) for way in ways]
        firsts = [[each.bidder for each in own if each.rank == 1] or [None] for own in free]
        ways = [(*way, name) for way, names in zip(ways, firsts, strict=True) for name in names]
    for share, names in zip(
        in_order([*map(offers, lots)], cap, [()] * len(lots)), zip(*ways, strict=True), strict=True
    ):
        assert share.waits or set(share.candidates) == set(names)


@pytest.mark.parametrize(
    ("path", "value", "field", "words"),
    [
        ("lots/1/title", "lot 1 north", "lots[1].title", "Duplicate"),
        ("lots/1/title", None, "lots[1].title", "needs a title"),
        ("lots/1/currency", "EUR", "lots[1].currency", "same currency"),
        ("lots/0/award_method", "rank_sum", "lots[0].award_method", "cannot be added up"),
        ("lots/1/award_method", "lowest_bid", "lots[1].award_method", "same method"),
        ("lots/1/shortlist", 2, "lots[1].shortlist", "no winner"),
        ("lots/1/tally/tie_break", "evaluate_again", "lots[1].tally.tie_break", "Under a cap"),
        ("lots/1/bids/0/bidder", "ALDER PAVING Ltd.", "lots[1].bids[0].bidder", "spell one firm alike"),
        ("lots/1/bids/0/price", None, "lots[1].bids[0].price", "Needed"),
    ],
)
def test_lots_that_cannot_be_shared_out_are_refused(path, value, field, words):
    assert words in faults(changed(ROADS | {"allocation": "best-combination"}, path, value), share_out)[field]


def test_an_award_of_lots_and_a_lots_record_are_verified():
    lots, stored = LotsRequest(**ROADS).lots, json.loads(share_out(ROADS).model_dump_json())
    made = service.lot_documents(LotDocumentsRequest(**ROADS, lot="Lot 2 South", only="record"))
    record = json.loads(made.model_dump_json())
    assert verify_lots(stored, lots).verified and verify_lots(record, lots).verified
    assert not verify_lots(changed(stored, "lots/1/winner", "Alder Paving"), lots).verified
    assert not verify_lots(changed(stored, "max_lots_per_bidder", 2), lots).verified
    assert not verify_lots(stored, lots[::-1]).verified
    assert not verify_lots(record, lots[1:]).verified


CAP = {"max_lots_per_bidder": 1, "allocation": "best-combination"}
CAPPED = [lot | {"lot_rules": CAP} for lot in ROADS["lots"]]


def test_a_cap_that_the_lots_publish_is_in_their_digests_and_is_applied_unasked():
    result = share_out({"lots": CAPPED})
    published, uncapped = (service.publish(RulesRequest(**lot)) for lot in (CAPPED[0], ROADS["lots"][0]))
    assert winners(result) == ["Birch Civil", "Alder Paving"]
    assert result.lots[0].result.rules_digest == published.rules_digest != uncapped.rules_digest
    assert "no bidder may win more than 1 lot" in " ".join(published.in_words)


@pytest.mark.parametrize(
    "request_",
    [
        {"lots": CAPPED, "max_lots_per_bidder": 2},
        {"lots": CAPPED, "allocation": "in-order"},
        {"lots": [CAPPED[0], ROADS["lots"][1]]},
    ],
)
def test_lots_are_shared_out_by_no_other_rules_than_they_publish(request_):
    with pytest.raises(InvalidInput, match="Every lot must publish the same"):
        share_out(request_)


@pytest.mark.parametrize("call", [service.rank, service.tally, service.write_up])
def test_a_lot_that_publishes_a_cap_names_no_winner_alone(call):
    with pytest.raises(InvalidInput, match="Award all the lots together"):
        call(RankRequest(**CAPPED[0]))


def test_a_capped_lot_has_a_quality_result_alone_which_verifies_without_naming_a_winner():
    unpriced = [{"bidder": bid["bidder"]} for bid in CAPPED[0]["bids"]]
    sealed = service.rank(RankRequest(**CAPPED[0] | {"prices_sealed": True, "bids": unpriced}))
    outcome = verify(sealed.model_dump(mode="json"), RankRequest(**CAPPED[0]))
    assert (outcome.verified, "Alder" in outcome.statement) == (True, False)


def test_verify_says_when_lots_are_out_of_order_or_may_be_missing():
    request = LotDocumentsRequest(**ROADS, lot="Lot 2 South", only="record")
    award, record = (each(request).model_dump(mode="json") for each in (service.lots, service.lot_documents))
    assert "the result is of 'Lot 1 North'" in verify_lots(award, request.lots[::-1]).differences[0]
    assert "among the 1 lot given" in verify_lots(record, request.lots[1:]).differences[0]
