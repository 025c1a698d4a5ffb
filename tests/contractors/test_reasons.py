"""What the documents say, and what they must not give away."""

from itertools import permutations

import pytest

from bidwright.contractor_bfpm import rank, service, views
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.schemas.contractors import RankRequest
from bidwright.schemas.errors import InvalidInput
from tests.contractors.tenders import ADDRESS, changed, example, found, rated, scored, subjects
from tests.support.views import agreed_text

ROOFS = changed(example("school-roofs-made-up"), "bids/1/debrief_address", ADDRESS)


def documents(tender, bidder=None, only=None):
    return service.write_up(RankRequest.model_validate(tender), bidder, only)


def reasons_of(author):
    return [text for row in author.get("reasons", {}).values() for text in row.values()]


@pytest.mark.parametrize(("law", "readable"), [({}, ["Birch"]), ({"jurisdiction": "uk"}, ["Birch", "Alder"])])
def test_the_record_holds_every_reason_and_a_debrief_only_the_consensus_that_it_may_show(law, readable):
    made = documents(ROOFS | law, "Birch")
    record, debrief = agreed_text(views.record(made.record)), agreed_text(views.debrief(made.debrief))
    everything = [text for author in [ROOFS["consensus"], *ROOFS["members"]] for text in reasons_of(author)]
    assert all(text in record for text in everything)
    agreed = ROOFS["consensus"]["reasons"]
    assert {text for text in everything if text in debrief} == {
        text for name in readable for text in agreed[name].values()
    }
    assert [(part.own, part.winner) for part in made.debrief.parts[:3]] == [(14, 18), (8, 10), (6, 7)]
    assert "gave your bid 28 of 40 points" in debrief
    assert "gave the winning bid 35 of 40 points" in debrief


@pytest.mark.parametrize(("jurisdiction", "by_item"), [("taiwan", True), ("us", False)])
def test_where_the_law_keeps_the_winners_assessment_a_loser_reads_only_why_it_won_overall(jurisdiction, by_item):
    tender = changed(ROOFS, "consensus/reasons/Alder/overall", "The safest plan.") | {"jurisdiction": jurisdiction}
    made = documents(tender, "Birch").debrief
    text = agreed_text(views.debrief(made))
    assert not any(reason in made.model_dump_json() for reason in ROOFS["consensus"]["reasons"]["Alder"].values())
    assert "The safest plan." in text
    assert "gave the winning bid 35 of 40 points" in text
    assert any(part.winner for part in made.parts) == ("more points than your bid" in text) == by_item


def test_an_excluded_bidder_reads_no_assessment_and_only_its_own_address():
    tender = changed(ROOFS, "bids/0/debrief_address", "1 Alder Way")
    tender["bids"] += [{"bidder": "Late", "excluded": "It came late.", "debrief_address": "2 Slow Lane, no. 0123"}]
    made = documents(tender, "Late")
    text = agreed_text(views.debrief(made.debrief))
    assert "2 Slow Lane, no. 0123" in text
    assert not any(each in text for each in ["Alder Way", *reasons_of(ROOFS["consensus"])])
    assert "Slow Lane" not in made.summary.model_dump_json()


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("price-per-point", "of your bid is 13,278.69: its price of 810,000, divided by 61 points."),
        ("adjusted-score", "is 30,983.61: its price of 810,000, plus 1,080,000 for 360 days, all divided by 61 points"),
        ("quality-as-money", "of your bid is 383,000: its price of 810,000, less 427,000 for 61 points."),
        ("world-bank", "The committee gave your bid 24.4 of 40 points, which scale to 27.73."),
        ("world-bank", "the committee gave the winner 8.40 more points than your bid, or 9.55 once scaled."),
    ],
)
def test_a_debrief_gives_the_sums_by_which_a_bidder_can_check_it(rule, sentence):
    assert sentence in agreed_text(views.debrief(documents(NAMED_RULES[rule].tender().model_dump(), "Cedar").debrief))


def test_a_consensus_does_not_excuse_the_members_sheets():
    tender = scored({"A": [(60, 20)] * 3, "B": [(50, 20)] * 3})
    tender["consensus"] = {"scores": tender["members"][0]["scores"]}
    with pytest.raises(InvalidInput, match="M1 is on the committee but gave no points"):
        rank(tender | {"members": [{"id": "M1"}]})
    assert rank(tender | {"members": []}).winner == "A"


def test_how_a_marked_difference_was_handled_is_recorded_or_else_missed():
    made = documents(ROOFS)
    typed = ROOFS["consensus"]["resolutions"]["Birch"]
    assert made.record.resolutions[0].handling == made.summary.resolutions[0].handling == typed
    assert "M2 gave it 29 points and M3 21" in agreed_text(views.record(made.record))
    assert subjects(rank(changed(ROOFS, "consensus", None)), "difference_unresolved") == ["Birch"]


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("title", "As it is", []),
        ("members/1/reasons/Birch/team", None, ["M2"]),
        ("members/1/reasons/Birch/team", "n/a", ["M2"]),
        ("consensus/reasons/Birch/team", None, ["consensus"]),
    ],
)
def test_a_score_with_no_reason_is_a_finding(path, value, expected):
    gaps = found(rank(changed(ROOFS, path, value)), "reason_missing")
    assert [each.subject for each in gaps if "Birch on Team" in each.message] == expected == [g.subject for g in gaps]


def test_a_bfpm_debrief_tells_confidence_from_the_offer_and_quotes_the_consensus():
    tender = rated({"A": (95, 18, "VH"), "B": (90, 18, "F")}, members=3)
    tender["consensus"] = {"reasons": {"B": {"duration": "Two recent jobs ran late.", "CF3": "Overruns."}}}
    tender["consensus"]["reasons"]["A"] = {"quality": "Unlike B, no defects."}
    debrief = documents(tender, "B").debrief
    text = " ".join(debrief.reasons)
    assert "On duration, both bids offered 18 months, and the committee had more confidence that the winner" in text
    assert "On cost, the winner offered 95 against your 90, but the committee had more confidence" in text
    assert [part.explanation for part in debrief.parts] == [
        "Two recent jobs ran late.",
        "Past performance: Overruns.",
        None,
    ]
    assert "no defects" not in debrief.model_dump_json()


def test_a_rank_sum_debrief_does_not_blame_points():
    tender = scored({"A": [(60, 40), (40, 30), (40, 30)], "B": [(45, 30)] * 3}, "rank_sum")
    assert documents(tender, "A").debrief.reasons == [
        "The places that members gave the winning bid add up to less: 4, against your 5.",
        "Your bid had more points than the winner's, but under this rule points only set each member's order.",
    ]


def test_what_bidders_read_is_the_same_whoever_gave_which_sheet():
    names, sheets = ["Ann", "Bo", "Cy", "Di"], [(80, 70), (75, 72), (60, 90), (75, 71)]
    seen = set()
    for order in permutations(sheets):
        tender = scored({"A": [], "B": []}) | {"tally": {"items": [{"id": "all", "points": 100}]}}
        tender["members"] = [
            {"id": name, "scores": {"A": {"all": a}, "B": {"all": b}}}
            for name, (a, b) in zip(names, order, strict=True)
        ]
        seen.add(tuple(documents(tender, "A", kind).model_dump_json() for kind in ("summary", "debrief")))
    assert len(seen) == 1


def test_a_bid_that_shares_first_place_is_not_called_a_loser():
    bids = [{"bidder": name, "price": price} for name, price in [("Ash", 100.5), ("Box", 100.5), ("Cox", 120)]]
    text = agreed_text(views.ranking(rank({"award_method": "lowest_bid", "bids": bids, "robustness": True})))
    assert "Without the bidder Ash, Box would win." in text
    assert "loser" not in text
    assert "100.50" in text


def test_a_debrief_says_why_a_formula_gave_more_than_its_points_where_members_are_summed():
    tender = changed(NAMED_RULES["lowest-over-own"].tender().model_dump(), "tally/committee_score", "sum")
    made = documents(tender, "Cedar").debrief
    assert made.parts[-1].own == 180
    assert "a formula's points count once for each member" in " ".join(made.in_words)


def test_a_debrief_says_how_a_tie_was_lost_or_that_the_bid_had_no_part_in_it():
    items = [{"id": "design", "points": 60}, {"id": "team", "points": 40}]
    scores = {"A": {"design": 50, "team": 30}, "B": {"design": 45, "team": 35}, "C": {"design": 9, "team": 9}}
    tender = {"award_method": "total_score", "consensus": {"scores": scores}, "bids": [{"bidder": n} for n in "ABC"]}
    made = documents(tender | {"tally": {"items": items, "tie_break": "heaviest_item"}}, "B").debrief
    assert made.reasons[0].endswith("settle a tie by the item with most points.")
    tender |= {"tally": {"items": items, "tie_break": "evaluate_again"}, "tie_evaluated_again": True}
    tender["bids"] = [{"bidder": name, "tied": name != "C"} for name in "ABC"]
    assert documents(tender, "C").debrief.statement.startswith("Your bid was left out of the second evaluation")
