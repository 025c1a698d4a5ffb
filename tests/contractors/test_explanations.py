"""The findings on competition and marks, why the winner won, and the documents of each procedure."""

import random
import re

import pytest

from benchmarks.tenders import formula_tender, point_tender
from benchmarks.tenders import tender as simulated
from bidwright.contractor_bfpm import rank, service, views
from bidwright.schemas.contractors import LotDocumentsRequest, RankRequest, RulesRequest
from bidwright.schemas.errors import InvalidInput
from tests.contractors.tenders import changed, example, found, priced, rated, scored, subjects
from tests.support.views import agreed_text

ROOFS = example("school-roofs-made-up")
THREE = scored({"Ash": [(50, 30)] * 3, "Box": [(45, 30)] * 3, "Cox": [(40, 30)] * 3})


def written(tender, bidder=None):
    return service.write_up(RankRequest.model_validate(tender), bidder)


def lowest_of(*prices, **changes):
    bids = [{"bidder": name, "price": price} for name, price in zip("ABC", prices, strict=False)]
    return {"award_method": "lowest_bid", "bids": bids, "robustness": True} | changes


def codes(tender):
    return [finding.code for finding in rank(tender).findings]


def test_one_bid_well_over_the_estimate_is_not_called_clear():
    result = rank(lowest_of(122, estimate=100))
    assert [each.code for each in result.findings] == ["single_bid", "winner_over_estimate"]
    assert "22.0% over the estimate of 100" in result.findings[1].message
    assert (result.robustness.verdict, views.in_brief(result).tone) == ("uncontested", "doubt")


@pytest.mark.parametrize(
    ("tender", "expected"),
    [
        (lowest_of(110, 130, estimate=100), []),
        (lowest_of(90, 100, 100), ["identical_prices"]),
        (changed(lowest_of(90, 100), "bids/0/excluded", "It came late."), ["bid_excluded", "all_rivals_excluded"]),
        (lowest_of(90, 100, max_price=95), ["bid_barred", "all_rivals_excluded"]),
    ],
)
def test_findings_on_competition(tender, expected):
    assert codes(tender) == expected


def test_they_are_found_under_ratings_too_but_not_at_a_fixed_price():
    twins = rated({"A": (95, 22, "H"), "B": (95, 22, "F")}, estimate=80)
    assert {"identical_prices", "winner_over_estimate"} <= set(codes(twins))
    assert "identical_prices" not in codes(THREE)


def test_marks_out_of_five_on_larger_items_are_found_until_the_scale_is_given():
    tender = priced({"Alder": (2e6, [5, 5]), "Birch": (1.8e6, [3, 3])}, [24, 16], 60)
    tender |= {"members": [{"id": name} | tender["consensus"] for name in "PQR"], "robustness": True}
    result = rank(tender)
    assert (result.winner, subjects(result, "marks_look_like_scale")) == ("Birch", ["q1", "q2"])
    assert result.robustness.verdict == "check-the-marks"
    scaled = rank(changed(changed(tender, "tally/items/0/scale", 5), "tally/items/1/scale", 5))
    assert (scaled.winner, scaled.robustness.verdict, found(scaled, "marks_look_like_scale")) == ("Alder", "clear", [])


def test_one_member_who_marks_out_of_ten_is_found():
    tender = scored({"A": [(50, 30), (9, 8), (50, 30)], "B": [(45, 30), (7, 7), (45, 30)]})
    assert subjects(rank(tender), "marks_look_like_scale") == ["M2"]


@pytest.mark.parametrize(
    ("items", "is_odd"),
    [([60, 35], True), ([70, 40], True), ([33.33] * 3, True), ([24, 19], True), ([24, 16], False), ([4, 4, 4], False)],
)
def test_an_odd_total_is_found_and_said_before_the_rules_are_published(items, is_odd):
    tender = priced({"A": (100, items)}, items)
    statements = service.publish(RulesRequest.model_validate(tender)).consequences.statements
    assert ("odd_total" in codes(tender)) == any("add up to" in each for each in statements) == is_odd


@pytest.mark.parametrize("rule", ["lowest_over_own", "from_lowest", "between"])
def test_the_rules_say_that_a_relative_formula_gives_the_lowest_price_away(rule):
    limits = {"full_at": 50, "zero_at": 150} if rule == "between" else {}
    tender = priced({"A": (100, [40])}, [40], 60, {"rule": rule} | limits)
    text = agreed_text(views.rules(service.publish(RulesRequest.model_validate(tender))))
    assert ("can work out the lowest price" in text) == (rule != "between")


def test_the_result_and_the_summary_say_why_the_winner_won():
    tender = rated({"A": (95, 18, "VH"), "B": (90, 18, "F")}, members=3)
    why = "Why A beat B, which came next: it cost more (95 against 90), but the committee had more confidence in it."
    assert why in agreed_text(views.ranking(rank(tender)))
    assert why in agreed_text(views.summary(written(tender).summary))


def test_the_winner_is_also_set_beside_the_cheapest_bid():
    why = rank(priced({"A": (100, [40]), "B": (105, [39]), "C": (90, [20])}, [40], 60)).award.why
    assert why.endswith(
        "Why it beat C, the cheapest bid that could win: it cost more (100 against 90), but the committee gave it more "
        "points (40 against 20)."
    )


def test_a_lower_price_is_no_reason_where_the_price_does_not_count():
    assert "cost less" not in rank(changed(THREE, "bids/0/price", 900)).award.why


@pytest.mark.parametrize("seed", range(8))
def test_every_outright_winner_has_a_reason_that_agrees_with_the_prices(seed):
    draw = random.Random(seed)
    for tender in [
        simulated(3, 2, 1, seed=seed) | {"award_method": draw.choice(["bfpm", "mcdm", "mcpm", "lowest_bid"])},
        point_tender(3, 3, 2, seed=seed) | {"award_method": draw.choice(["rank_sum", "price_per_point"])},
        formula_tender(3, 3, seed=seed),
    ]:
        award = rank(tender).award
        if award.winner and not award.standings[1].barred:
            first, second = award.standings[:2]
            assert award.why.startswith(f"Why {first.bidder} beat {second.bidder}")
            assert ("cost more" in award.why.split("Why it beat")[0]) == (first.price > second.price)


def test_the_record_has_no_codes_names_who_was_away_and_can_be_signed():
    tender = changed(ROOFS, "tally/tie_break", "heaviest_item") | {"jurisdiction": "uk"}
    text = agreed_text(views.record(written(changed(tender, "members/2/withdrawn", "Knows a bidder.")).record))
    assert not re.search(r"\b1224\b|\buk\b|[a-z]_[a-z]|heaviest", text)
    assert "M3 Withdrawn: Knows a bidder. M4 Absent: Ill on the day." in text
    assert re.search(r"Drawn up on \d+ \w+ \d{4}.* M1 _+ _+ M2 _+ _+ The secretary _+", text)


@pytest.mark.parametrize(
    ("changes", "statements"),
    [
        ({"shortlist": 2}, ["is on the shortlist", "is on the shortlist", "is not on the shortlist"]),
        ({"shortlist": 2, "pass_mark": 90}, ["cannot go on"] * 3),
        (
            {"prices_sealed": True, "pass_mark": 72},
            ["goes on to the opening", "goes on to the opening", "cannot go on"],
        ),
    ],
)
def test_a_letter_before_the_award_tells_of_no_rival_no_rank_and_no_win(changes, statements):
    tender = THREE | {"bids": [{"bidder": name} for name in ("Ash", "Box", "Cox")], "jurisdiction": "us"} | changes
    for bidder, statement in zip(("Ash", "Box", "Cox"), statements, strict=True):
        letter = written(tender, bidder).debrief
        text = agreed_text(views.debrief(letter)) + letter.model_dump_json()
        assert statement in letter.statement
        assert set(re.findall(r'Ash|Box|Cox|\bwon\b|"rank"|Rank|winner\b', text)) == {bidder}
        assert letter.parts[1].own == 30


def test_a_shortlists_result_and_summary_name_no_winner():
    made = written(THREE | {"shortlist": 2})
    for view in (views.summary(made.summary), views.record(made.record)):
        assert "On the shortlist: Ash and Box" in agreed_text(view)
        assert not re.search(r"winner|\bwins\b", agreed_text(view))
    assert "hold it back until the award" in views.summary(made.summary).readers


def test_a_letter_says_how_a_tie_at_the_cut_stands():
    tender = scored({"Ash": [(50, 30)], "Box": [(45, 30)], "Cox": [(45, 30)]}) | {"shortlist": 2}
    assert "is on the shortlist" in written(tender, "Cox").debrief.statement
    tender["shortlist_tie"] = "draw"
    assert "is tied at the cut" in written(tender, "Cox").debrief.statement
    assert "lost the draw" in written(changed(tender, "bids/1/won_draw", True), "Cox").debrief.reasons[0]


def specialists():
    tender = scored({"Ash": [(58, 30), (40, 30), (50, 30), (0, 30)], "Box": [(45, 20)] * 4})
    for member, item in zip(tender["members"], ["design"] * 3 + ["team"], strict=True):
        member |= {"items": [item], "scores": {name: {item: row[item]} for name, row in member["scores"].items()}}
    return tender


def test_specialists_are_compared_on_their_own_items_and_a_lone_one_is_pointed_out():
    result = rank(specialists() | {"robustness": True})
    assert "on design, M1 gave it 58 points and M2 40" in found(result, "members_disagree")[0].message
    assert subjects(result, "single_scorer") == ["M4"]
    assert "One member alone scored team" in result.robustness.statement
    assert "its total has the mean of those who did" in agreed_text(views.ranking(result))


def test_a_debrief_keeps_back_only_the_item_that_too_few_scored():
    debrief = written(specialists(), "Box").debrief
    assert [part.name for part in debrief.parts] == ["design"]
    assert debrief.reasons[1] == (
        "On the other items that it scored, the committee gave the winner 10.00 more points than your bid."
    )


def test_a_debrief_gives_the_mark_beside_its_points():
    tender = changed(priced({"A": (100, [5]), "B": (100, [3])}, [40], 60), "tally/items/0/scale", 5)
    text = agreed_text(views.debrief(written(tender, "B").debrief))
    assert "for a mark of 3 out of 5" in text
    assert "It marks q1 from 0 to 5" in text


def test_a_member_who_rates_one_bidder_on_nothing_is_led_to_withdraw():
    tender = changed(rated({"A": (95, 22, "H"), "B": (97, 22, "F")}, members=3), "members/0/ratings/B", None)
    assert "withdraws from the whole tender" in found(rank(tender), "missing_terms")[0].message


def lot_documents(prices, allocation, lot, bidder, **changes):
    lots = [lowest_of(*own, title=f"Lot {number}", **changes) for number, own in enumerate(prices, 1)]
    request = {"lots": lots, "max_lots_per_bidder": 1, "allocation": allocation, "lot": lot, "bidder": bidder}
    return service.lot_documents(LotDocumentsRequest.model_validate(request))


def test_every_document_of_a_lot_says_why_its_best_bid_was_passed_over():
    prices = [(100, 102, 110), (50, 60, 70)]
    made = lot_documents(prices, "in-order", "Lot 2", "A")
    why = "A has rank 1 on this lot, but a bidder may win at most 1 lot, and it had already won Lot 1."
    for view in (views.record(made.record), views.summary(made.summary), views.debrief(made.debrief)):
        assert why in agreed_text(view)
    assert made.debrief.statement == "Your bid has rank 1 by lowest bid, but was passed over, and B won."
    assert made.summary.award.why == "Why B beat C, which came next: it cost less (60 against 70)."
    third = lot_documents(prices, "in-order", "Lot 2", "C").debrief
    assert "passed over, under the published cap" in third.reasons[-1]
    assert not re.search(r'"A"|\bA has|Lot 1', third.model_dump_json())


@pytest.mark.parametrize("allocation", ["in-order", "best-combination"])
def test_no_debrief_of_a_lot_blames_a_price_or_a_rank_that_was_not_worse(allocation):
    draw = random.Random(1)
    for _ in range(6):
        prices = [[draw.randint(100, 103) for _ in range(draw.randint(2, 3))] for _ in range(3)]
        lot = draw.randrange(3)
        for bidder, price in zip("ABC", prices[lot], strict=False):
            debrief = lot_documents(prices, allocation, f"Lot {lot + 1}", bidder).debrief
            reasons = " ".join(debrief.reasons)
            assert "winning price was lower" not in reasons or debrief.winner.price < price
            assert "Other bids ranked higher" not in reasons or price > min(prices[lot])
            assert reasons or debrief.winner == debrief.own or "tied" in debrief.statement


def test_a_text_that_names_a_bidder_for_another_lot_holds_the_debrief():
    with pytest.raises(InvalidInput, match=r"lots\[0\].consensus.reasons.A.overall.*may name C"):
        reasons = {"reasons": {"A": {"overall": "Cheaper than C."}}}
        lot_documents([(100, 102), (50, 60, 70)], "in-order", "Lot 1", "A", consensus=reasons)


def test_an_item_that_is_named_as_a_criterion_is_not_explained_as_one():
    points = {"A": {"quality": 90}, "B": {"quality": 60}}
    tender = rated({"A": (90, 22, "VH"), "B": (90, 22, "F")}, members=2, consensus={"scores": points})
    tender["tally"] = {"items": [{"id": "quality", "points": 100, "minimum": 50}]}
    debrief = written(tender, "B").debrief
    assert [(part.name, part.own) for part in debrief.parts] == [("quality", 60)]
    assert not any("confidence" in reason for reason in debrief.reasons)
