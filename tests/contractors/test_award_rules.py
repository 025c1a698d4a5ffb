"""Formulas, minimums, the consensus, absent members and ties."""

import json
import random

import pytest

from bidwright.cli.contractors import TEMPLATES
from bidwright.contractor_bfpm import rank, service, tally, views
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.contractor_bfpm.sheets.tender import member_sheets, read_tender, tender_sheets
from bidwright.contractor_bfpm.verification import verify
from bidwright.schemas.contractors import RankRequest, RulesRequest, Tender
from tests.contractors.tenders import changed, example, faults, found, priced, ranks, rated, scored, subjects, values
from tests.support.views import agreed_text
from tests.tables.support import csv_sheets, reread

ROOFS = example("school-roofs-made-up")
TIED = scored({"A": [(50, 30)], "B": [(45, 35)], "C": [(30, 30)]})


@pytest.mark.parametrize("name", NAMED_RULES)
def test_each_named_rule_is_a_template_that_can_be_awarded_written_up_and_verified(name):
    saved = read_tender(reread(tender_sheets(NAMED_RULES[name].tender()))).request
    assert (name in TEMPLATES, dict(saved)) == (True, dict(NAMED_RULES[name].tender()))
    made = service.write_up(saved, saved.bids[1].bidder)
    assert made.record.award.statement in agreed_text(views.record(made.record))
    assert made.debrief.in_words[0] in agreed_text(views.debrief(made.debrief))
    assert verify(json.loads(made.model_dump_json()), saved).differences == []
    published = service.publish(RulesRequest(**dict(saved)))
    assert published.consequences.statements[0] in agreed_text(views.rules(published))


def test_the_consensus_binds_and_the_lowest_price_is_that_of_a_bid_that_may_win():
    result = rank(ROOFS)
    assert (result.winner, result.consensus, subjects(result, "bid_barred")) == ("Alder", True, ["Cedar"])
    assert values(result) == {"Alder": pytest.approx(35 + 60 * 799 / 868), "Birch": 88, "Cedar": 78}
    assert result.members[2].values["Birch"] == 21 + 60
    assert values(rank(changed(ROOFS, "consensus/scores", None)))["Birch"] == pytest.approx(60 + 79 / 3)


def test_a_bid_that_fails_on_its_points_needs_no_price():
    assert values(rank(changed(ROOFS, "bids/2/price", None)))["Alder"] == values(rank(ROOFS))["Alder"]
    assert list(faults(changed(ROOFS, "bids/1/price", None))) == ["bids[1].price"]


def test_computed_points_are_exact_so_that_equal_totals_tie():
    assert rank(priced({"A": (0.3, [20]), "B": (0.1, [0])}, [70], 30)).award.tied == ["A", "B"]


def test_time_has_a_formula_too():
    tender = priced({"A": (100, []), "B": (100, [])}, [], 60)
    tender["tally"]["items"].append({"id": "t", "points": 40, "kind": "time", "formula": {"rule": "lowest_over_own"}})
    assert list(faults(tender)) == ["bids[0].days", "bids[1].days"]
    tender["bids"][0]["days"], tender["bids"][1]["days"] = 200, 150
    assert values(rank(tender)) == {"A": 90, "B": 100}


def test_a_minimum_bars_a_bid_on_a_computed_item_and_under_bfpm():
    tender = changed(priced({"A": (100, [0]), "B": (130, [40])}, [40], 60), "tally/items/1/minimum", 50)
    assert rank(tender).winner == "A"
    points = changed(priced({"A": (0, [9]), "B": (0, [10])}, [20]), "tally/items/0/minimum", 10)
    both = rated({"A": (90, 22, "VH"), "B": (95, 22, "F")}, tally=points["tally"], consensus=points["consensus"])
    assert rank(both).winner == "B"


def test_the_lowest_bid_needs_only_prices_even_where_weights_were_left_in():
    tender = {"award_method": "lowest_bid", "bids": [{"bidder": "A", "price": 9}, {"bidder": "B", "price": 8}]}
    assert rank(tender).winner == rank(tender | {"weights": {"duration": 1, "cost": 1, "quality": 1}}).winner == "B"
    assert "bids[0].score" in faults(tender | {"pass_mark": 60})


def test_bfpm_at_a_fixed_price_needs_no_prices():
    tender = rated({"A": (None, 22, "H"), "B": (None, 22, "VH")}, robustness=True)
    assert "weight of 0" in faults(tender)["bids[0].price"]
    assert "The winner is B" in agreed_text(views.ranking(rank(changed(tender, "weights/cost", 0))))


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        ("members/0/scores/Alder/price", 55, "members[0].scores.Alder.price"),
        ("consensus/scores/Alder/price", 55, "consensus.scores.Alder.price"),
        ("consensus/scores/Alder/team", None, "consensus.scores.Alder.team"),
        ("consensus/scores/Alder/team", 13, "consensus.scores.Alder.team"),
        ("consensus/reasons/Alder/teem", "Good.", "consensus.reasons.Alder.teem"),
        ("consensus/resolutions/Elm", "Agreed.", "consensus.resolutions.Elm"),
        ("members/3/absent", "yes", "members[3].absent"),
        ("members/0/absent", "Present", "members[0].absent"),
        ("tally/items/3/kind", None, "tally.items[3].kind"),
        ("tally/items/3/formula/rule", "between", "tally.items[3].formula.full_at"),
        ("tally/items/3/formula/zero_at", 2e6, "tally.items[3].formula.zero_at"),
        ("tally/items/3/formula", {"rule": "between", "full_at": 1, "zero_at": 2}, "tally.items[3].formula.zero_at"),
        ("tally/items/3/formula/negative", True, "tally.items[3].formula.negative"),
        ("tally/items/0/minimum", 21, "tally.items[0].minimum"),
        ("tally/value_per_point", 100, "tally.value_per_point"),
        ("award_method", "adjusted_price", "tally.items[3].kind"),
        ("award_method", "lowest_bid", "tally.items[3].formula"),
        ("pass_mark", 41, "pass_mark"),
        ("lots_won_by", "Alder", "lots_won_by"),
        ("bids/0/tied", True, "bids[0].tied"),
    ],
)
def test_a_mistake_is_named(path, value, field):
    assert field in faults(changed(ROOFS, path, value))


def test_slips_that_the_rules_allow_are_findings():
    typed = changed(scored({"A": [(50, 14)], "B": [(50, 40)]}, prices={"B": 1500}), "tally/items/1/kind", "price")
    assert "B (40 points) over the cheaper A (14)" in found(rank(typed), "price_points_out_of_order")[0].message
    assert subjects(rank(typed), "price_far_below_others") == ["A"]
    assert subjects(rank(changed(ROOFS, "consensus/scores/Alder/team", 1)), "consensus_outside_range") == ["Alder"]
    assert found(rank(ROOFS | {"jurisdiction": "taiwan"}), "benchmark_from_bids")


def test_a_member_with_no_sheet_is_refused_until_marked_and_then_counts_for_nothing():
    tender = example("footbridge-points-made-up", jurisdiction="taiwan", robustness=True)
    for index in (0, 1, 4):
        del tender["members"][index]["scores"]
    assert list(faults(tender, tally)) == ["members[0]", "members[1]", "members[4]"]
    for index in (0, 1, 4):
        tender["members"][index]["absent"] = "Did not come."
    result = tally(tender)
    assert {"no_quorum", "small_committee", "too_few_experts"} <= {each.code for each in result.findings}
    assert result.robustness.verdict == "too-few-sheets"
    summary = service.write_up(RankRequest(**tender)).summary
    assert all("2 of 5 sheets counted" in agreed_text(view) for view in (views.tally(result), views.summary(summary)))


def test_with_no_sheet_at_all_each_member_is_named():
    assert list(faults(TIED | {"members": [{"id": "Ann"}, {"id": "Bo"}]})) == ["members[0]", "members[1]"]


def test_one_members_ratings_of_five_are_not_called_clear():
    tender = rated({"A": (90, 22, "VH"), "B": (95, 22, "L")}, members=5, robustness=True)
    assert "members[4]" in faults(changed(tender, "members/4/ratings", None))
    tender["members"][1:] = [{"id": f"M{number}", "absent": "Away."} for number in range(2, 6)]
    assert rank(tender).robustness.verdict == "too-few-sheets"


@pytest.mark.parametrize("tender", [TIED, rated({"A": (90, 22, "H"), "B": (90, 22, "H"), "C": (99, 22, "H")})])
def test_the_result_of_lots_names_the_winner_among_those_that_tied(tender):
    made = service.write_up(RankRequest(**tender, lots_won_by="B"), "A")
    assert [(row.bidder, row.rank) for row in made.summary.award.standings] == [("B", 1), ("A", 2), ("C", 3)]
    assert "B won the draw" in made.record.award.statement
    assert made.debrief.reasons == ["A draw settled the tie, and your bid lost it."]
    assert "between A and B" in faults(tender | {"lots_won_by": "C"})["lots_won_by"]


def test_only_the_bids_that_tied_compete_in_a_second_try():
    tender = scored({"A": [(50, 30)], "B": [(45, 35)], "C": [(60, 40)]}, tie_break="evaluate_again")
    tender["tie_evaluated_again"] = True
    assert "tie_evaluated_again" in faults(tender)
    tender["bids"][0]["tied"] = tender["bids"][1]["tied"] = True
    assert (ranks(rank(tender)), rank(tender).award.outcome) == ({"A": 1, "B": 1}, "lots-required")


def test_the_consensus_can_come_in_a_file_of_its_own():
    whole = Tender(**ROOFS)
    sheets = reread(tender_sheets(whole.model_copy(update={"consensus": None})))
    assert read_tender(sheets + reread(member_sheets(whole, "consensus"), name="agreed"), Tender).request == whole


def test_a_table_of_bids_needs_no_column_of_prices():
    typed = "setting,value\naward_method,total_score\n\nbidder,score\nA,70\nB,80\n"
    assert rank(read_tender(csv_sheets(typed, "tender.csv")).request).winner == "B"


def drawn_tender(seed):
    """Coarse points and prices, so that ties and bars are common."""
    draw = random.Random(seed)
    method = draw.choice(["total_score"] * 3 + ["rank_sum", "lowest_bid", "adjusted_price", "price_per_point"])
    sheets = {name: [(draw.choice([30, 40, 50.5]), draw.choice([20, 30])) for _ in range(3)] for name in "ABCD"}
    tender = scored(sheets, method, {name: 100 * draw.randint(8, 12) for name in sheets})
    tender["tally"] |= {
        "committee_score": draw.choice(["mean", "sum"]),
        "decimals": draw.choice([None, 1]),
        "equal_ranks": draw.choice(["1224", "1223", "average"]),
        "tie_break": draw.choice(["lots", "heaviest_item"]),
        "scale_to_best": draw.random() < 0.3,
        "value_per_point": 7 if method == "adjusted_price" else None,
    }
    tender["tally"]["items"][0]["minimum"] = draw.choice([None, 37])
    if method in ("total_score", "rank_sum"):
        anchored = {"rule": "between", "full_at": 700, "zero_at": 1150}
        formula = draw.choice([{"rule": "lowest_over_own"}, {"rule": "from_lowest"}, anchored])
        tender["tally"]["items"].append({"id": "price", "points": 70, "kind": "price", "formula": formula})
    return tender | {"max_price": draw.choice([None, 1100]), "pass_mark": draw.choice([None, 62])}


@pytest.mark.parametrize("seed", range(60))
def test_every_piece_of_advice_is_what_the_exact_count_gives(seed):
    tender = drawn_tender(seed)
    result = tally(tender | {"robustness": True})
    advice, places = result.robustness, {name: place for place, name in enumerate("ABCD")}
    for index, recount in enumerate(advice.without_member):
        assert tally(changed(tender, f"members/{index}/withdrawn", "Test")).winner == recount.winner
    reversals = []
    for recount in advice.without_bidder:
        assert tally(changed(tender, f"bids/{places[recount.without]}/excluded", "Test")).winner == recount.winner
        reversals += [recount.without] if result.winner not in (None, recount.without, recount.winner) else []
    assert subjects(result, "rank_reversal") == reversals
    for each in advice.winning_prices:
        path = f"bids/{places[each.bidder]}/price"
        if each.price:
            assert tally(changed(tender, path, each.price)).winner == each.bidder
            assert tally(changed(tender, path, round(each.price + 0.01, 3))).winner != each.bidder
        else:
            assert tally(changed(tender, path, 200)).winner != each.bidder


def test_resampling_gives_each_bid_the_share_of_committees_that_it_would_win():
    tender = scored({"A": [(60, 40), (40, 30), (40, 30)], "B": [(45, 30)] * 3}) | {"robustness": True}
    advice = tally(tender).robustness
    assert (advice.verdict, advice.first_place["B"]) == ("too-close-to-call", pytest.approx((2 / 3) ** 3))
