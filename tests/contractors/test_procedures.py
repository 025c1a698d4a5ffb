"""Specialists, marks on a scale, two envelopes, shortlists, and rows that are no bids."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.contractor_bfpm import rank, views
from tests.contractors.tenders import changed, faults, found, priced, rated, scored, values
from tests.support.views import terminal_text

THREE = {"A": [(50, 30), (52, 31), (48, 35)], "B": [(45, 35), (47, 30), (46, 25)], "C": [(30, 10), (35, 20), (40, 15)]}


def with_specialists(tender, *items):
    """Each member keeps the scores on their own items. None keeps all."""
    members = [
        member | {"items": own, "scores": {name: {id: row[id] for id in own} for name, row in member["scores"].items()}}
        if own
        else member
        for member, own in zip(tender["members"], items, strict=True)
    ]
    return tender | {"members": members}


def panels():
    return with_specialists(scored(THREE), ["design"], ["design"], ["team"])


def sealed(tender):
    bids = [{key: value for key, value in bid.items() if key != "price"} for bid in tender["bids"]]
    return tender | {"bids": bids, "prices_sealed": True}


def with_price_points(tender, **item):
    items = [*tender["tally"]["items"], {"id": "price", "points": 100, "kind": "price"} | item]
    return tender | {"tally": tender["tally"] | {"items": items}}


def two_envelopes():
    return with_price_points(scored(THREE, prices={"B": 800}), formula={"rule": "lowest_over_own"})


def shortlist(points, room, **changes):
    return scored({name: [each] for name, each in points.items()}) | {"shortlist": room} | changes


def lowest(**prices):
    return {"award_method": "lowest_bid", "bids": [{"bidder": name, "price": price} for name, price in prices.items()]}


def test_marks_on_a_scale_earn_their_share_of_the_points():
    tender = priced({"Alder": (2_000_000, [5, 5]), "Birch": (1_800_000, [3, 3])}, [24, 16], 60)
    assert values(rank(tender)) == {"Birch": 66, "Alder": 64}
    for item in tender["tally"]["items"][:2]:
        item["scale"] = 5
    assert values(rank(tender)) == {"Alder": 94, "Birch": 84}
    assert "from 0 to 5" in faults(changed(tender, "consensus/scores/Alder/q1", 24))["consensus.scores.Alder.q1"]


marks = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 7)), min_size=4, max_size=4)


@given(marks, marks, st.lists(st.sampled_from([None, ["design"], ["team"]]), min_size=3, max_size=3))
def test_an_item_is_the_exact_mean_of_its_own_scorers(a, b, items):
    items = [*items, None]
    tender = with_specialists(scored({"A": a, "B": b}), *items)
    tender = changed(changed(tender, "tally/items/0/scale", 3), "tally/items/1/scale", 7)

    def total(sheets):
        design = [mark for (mark, _), own in zip(sheets, items, strict=True) if own != ["team"]]
        team = [mark for (_, mark), own in zip(sheets, items, strict=True) if own != ["design"]]
        return Fraction(60 * sum(design), 3 * len(design)) + Fraction(40 * sum(team), 7 * len(team))

    result = rank(tender)
    assert values(result) == {"A": float(total(a)), "B": float(total(b))}
    assert bool(result.award.tied) == (total(a) == total(b))


def test_firmness_draws_each_items_scorers_from_among_themselves():
    sheets = {"A": [(50, 0), (40, 0), (0, 30), (0, 20)], "B": [(44, 0), (44, 0), (0, 24), (0, 24)]}
    tender = with_specialists(scored(sheets), ["design"], ["design"], ["team"], ["team"])
    advice = rank(tender | {"robustness": True}).robustness
    # A leads by 6, 1 or -4 on each item, with chances of 1/4, 1/2 and 1/4.
    assert (advice.resamples, advice.first_place) == (9, {"A": 11 / 16, "B": 5 / 16})
    assert [each.winner for each in advice.without_member] == ["B", "A", "B", "A"]


def test_nothing_is_recounted_without_the_only_scorer_of_an_item():
    recounts = rank(panels() | {"robustness": True}).robustness.without_member
    assert [each.ranking for each in recounts] == [["A", "B", "C"], ["A", "B", "C"], []]


@pytest.mark.parametrize(
    ("path", "value", "field", "words"),
    [
        ("members/2/items", None, "members[2].scores.A.design", "for a specialist"),
        ("members/0/scores/B", None, "members[0].scores.B.design", "conflict of interest"),
        ("members/0/scores/B/team", 5, "members[0].scores.B.team", "not among this member's items"),
        ("members/0/items", ["desing"], "members[0].items", "design and team"),
        ("members/2/withdrawn", "Her brother owns B.", "tally.items[1].id", "No member"),
        ("award_method", "rank_sum", "award_method", "Use total score"),
        ("tally/committee_score", "sum", "tally.committee_score", "Use the mean"),
    ],
)
def test_a_faulty_panel_is_told_what_to_do(path, value, field, words):
    assert words in faults(changed(panels(), path, value))[field]


@pytest.mark.parametrize("method", ["total_score", "rank_sum", "price_per_point", "lowest_bid"])
def test_the_quality_result_names_no_winner_and_the_final_one_repeats_its_digest(method):
    tender = two_envelopes() if method in ("total_score", "rank_sum") else scored(THREE, prices={"B": 800})
    tender |= {"award_method": method, "pass_mark": 60, "max_price": 2000}
    before, after = rank(sealed(tender) | {"robustness": True}), rank(tender)
    assert (before.winner, before.award.outcome, after.winner) == (None, "prices-sealed", "B")
    assert values(before) == {"A": 82, "B": 76, "C": 50}
    assert [bool(bid.barred) for bid in before.bids] == [False, False, True]
    assert (before.quality_digest, before.rules_digest) == (after.quality_digest, after.rules_digest)


def test_ratings_too_have_a_quality_result():
    tender = rated({"A": (115, 22, "H"), "B": (75, 22, "FH")}, members=3)
    before, after = rank(sealed(tender) | {"robustness": True}), rank(tender)
    assert (before.winner, before.bids[0].bidder, after.winner) == (None, "A", "B")
    assert before.quality_digest == after.quality_digest
    assert rank(changed(tender, "members/0/ratings/B/DF1", "H")).quality_digest != before.quality_digest


@pytest.mark.parametrize(
    ("path", "value", "moves"),
    [
        ("members/0/scores/C/team", 11, True),
        ("members/0/withdrawn", "Her brother owns B.", True),
        ("consensus/scores", {name: {"design": 40, "team": 20} for name in THREE}, True),
        ("pass_mark", 10, True),
        ("bids/0/price", 900, False),
        ("bids/1/excluded", "Its price was not explained.", False),
        ("consensus/reasons/A/design", "Sound foundations.", False),
    ],
)
def test_the_quality_digest_moves_with_the_scores_alone(path, value, moves):
    tender = two_envelopes()
    assert (rank(changed(tender, path, value)).quality_digest != rank(sealed(tender)).quality_digest) == moves


def test_a_quality_digest_that_was_filed_never_changes():
    assert rank(two_envelopes()).quality_digest == "ddf6683a7c27aa8878b955f9c08c18c2a62c38f014ff9f1ef50d9c2e41cc0c90"


def test_a_member_who_scores_the_price_joins_once_it_is_open():
    tender = with_price_points(scored(THREE)) | {"pass_mark": 120}
    tender["members"] = [member | {"items": ["design", "team"]} for member in tender["members"]]
    tender["members"].append({"id": "Surveyor", "items": ["price"]})
    before = rank(sealed(tender))
    opened = changed(tender, "members/3/scores", {"A": {"price": 50}, "B": {"price": 90}, "C": {"price": 10}})
    assert not any(bid.barred for bid in before.bids)
    assert (rank(opened).winner, rank(opened).quality_digest) == ("B", before.quality_digest)
    assert "sealed" in faults(sealed(opened))["members[3].scores.A.price"]


def test_prices_are_either_sealed_or_given():
    assert "set prices_sealed to no" in faults(two_envelopes() | {"prices_sealed": True})["bids[0].price"]
    assert "set prices_sealed" in faults(sealed(two_envelopes()) | {"prices_sealed": False})["bids[0].price"]
    assert "nothing but the offers" in faults(sealed(lowest(A=1, B=2)))["prices_sealed"]


AT_THE_CUT = {"A": (55, 35), "B": (40, 30), "C": (45, 25), "D": (35, 35), "E": (20, 20)}


@pytest.mark.parametrize(
    ("room", "changes", "shortlisted", "tied"),
    [
        (1, {}, "A", ""),
        (4, {}, "ABCD", ""),
        (2, {}, "ABCD", "BCD"),
        (9, {"pass_mark": 50}, "ABCD", ""),
    ],
)
def test_a_shortlist_has_no_winner_and_parts_no_tie(room, changes, shortlisted, tied):
    award = rank(shortlist(AT_THE_CUT, room, robustness=True, **changes)).award
    assert (award.outcome, award.winner, award.shortlisted, award.tied) == ("shortlist", None, [*shortlisted], [*tied])


def test_the_published_option_settles_a_tie_at_the_cut():
    award = rank(changed(shortlist(AT_THE_CUT, 3), "tally/tie_break", "heaviest_item")).award
    assert (award.shortlisted, award.tied) == (["A", "C", "B"], [])
    assert "settled by the item with most points" in award.statement


def test_a_draw_fills_exactly_the_places_left_on_a_shortlist():
    tender = shortlist(AT_THE_CUT, 3, shortlist_tie="draw")
    award = rank(tender).award
    assert (award.outcome, award.shortlisted, award.tied) == ("lots-required", ["A"], ["B", "C", "D"])
    one = changed(tender, "bids/3/won_draw", True)
    assert "for 2 of the bids" in faults(one)["bids[3].won_draw"]
    assert "between B, C and D" in faults(changed(one, "bids/4/won_draw", True))["bids[4].won_draw"]
    award = rank(changed(one, "bids/1/won_draw", True)).award
    assert (award.outcome, award.shortlisted, award.drew_lots) == ("shortlist", ["A", "B", "D"], ["B", "C", "D"])


@pytest.mark.parametrize(
    "name",
    [
        "Engineer's Estimate",
        "ENGINEER’S ESTIMATE",
        "Engr. Est.",
        "Owner estimate (2026)",
        "IGE",
        "WSDOT estimate",
        "Engineer's Estimate (HDR)",
        "Opinion of probable construction cost",
        "Budget",
    ],
)
def test_the_owners_estimate_is_no_bid(name):
    assert "setting estimate" in faults(lowest(A=512, **{name: 470}))["bids[1].bidder"]


@pytest.mark.parametrize(
    "name", ["Budget Construction", "Total", "Estimate Builders Ltd", "State Construction", "Est Ouest"]
)
def test_a_firm_with_such_a_word_in_its_name_is_a_bidder(name):
    assert rank(lowest(A=512, **{name: 470})).winner == name


@pytest.mark.parametrize("changes", [{}, {"budget": 600_000}])
@pytest.mark.parametrize("others", [{"B": 534_500}, {"B": 534_500, "C": 520_000}])
def test_a_price_in_another_unit_is_an_error_until_confirmed(others, changes):
    tender = lowest(A=512, **others) | changes
    assert list(faults(tender)) == ["bids[0].price"]
    assert rank(changed(tender, "bids/0/price_confirmed", True)).winner == "A"


def test_the_quality_result_asks_about_quality_and_claims_no_rule_for_a_tie():
    text = terminal_text(views.ranking(rank(sealed(changed(two_envelopes(), "tally/tie_break", "heaviest_item")))))
    assert "How do the bids stand on quality?" in text
    assert "A tie is settled" not in text


def test_a_specialist_who_marks_all_alike_is_said_to_do_so_on_their_own_items():
    tender = changed(panels(), "members/2/scores", {name: {"team": 20} for name in THREE})
    assert found(rank(tender), "member_rates_alike")[0].message.endswith("the same points in all on team.")


def test_a_marked_difference_on_one_item_gives_its_label():
    tender = changed(scored({"A": [(20, 40), (60, 0)], "B": [(10, 10), (10, 10)]}), "tally/items/1/label", "The team")
    assert "on The team, M1 gave 40 points and M2 none" in found(rank(tender), "members_disagree")[0].message
