"""Digests, verification and the three documents."""

import hashlib
import json
from pathlib import Path

import pytest

from bidwright.contractor_bfpm import rank, service, tally, views
from bidwright.contractor_bfpm.verification import verify
from bidwright.schemas.contractors import DEFAULT_FACTORS, DocumentsRequest, RankRequest, RulesRequest
from bidwright.schemas.names import as_stored
from tests.contractors.tenders import changed, example, faults, scored
from tests.support.views import agreed_text

LIBRARY, FOOTBRIDGE = example("library-made-up"), example("footbridge-points-made-up")


def documents(tender, bidder=None, **rest):
    return service.documents(DocumentsRequest.model_validate({"tender": tender, "bidder": bidder} | rest))


def differences(stored, tender):
    return verify(stored, RankRequest.model_validate(tender)).differences


def stored(result):
    return json.loads(result.model_dump_json())


def test_digests_stay_as_first_released():
    result = rank(LIBRARY)
    assert result.rules_digest == "a8fc720fc60a33f8ca4a03d5de5e0c5100fa7d8fe9e37526cb638a7169cb2627"
    assert result.input_digest == "f1cc2befefdd1e11af341c0501287631555a3c0c4e159b942234c9dd5f1ae6f0"


def test_the_rules_digest_can_be_published_before_there_is_any_bid():
    published = service.publish(RulesRequest.model_validate(LIBRARY | {"bids": [], "members": []}))
    assert published.rules_digest == rank(LIBRARY).rules_digest
    assert published.rules_digest == hashlib.sha256(published.canonical.encode()).hexdigest()
    assert service.publish(RulesRequest(**dict(published.rules))).canonical == published.canonical


@pytest.mark.parametrize(
    ("path", "value", "is_rule"),
    [
        ("weights/cost", 41, True),
        ("budget", 12_000_001, True),
        ("pass_mark", 0, True),
        ("max_price", None, True),
        ("max_months", 29, True),
        ("award_method", "mcdm", True),
        ("parameters/alpha", 0.63, True),
        ("factors/cost", [{"id": f"CF{number}", "label": "Other"} for number in (1, 2, 3, 4)], True),
        ("tally/tie_break", "evaluate_again", True),
        ("bids/0/price", 11_280_001, False),
        ("bids/4/excluded", "Another reason", False),
        ("members/0/ratings/Alder/DF1", "VL", False),
        ("members/0/expert", False, False),
        ("title", "Another", False),
    ],
)
def test_any_change_alters_the_input_digest_and_only_a_rule_alters_the_rules_digest(path, value, is_rule):
    before, after = rank(LIBRARY), rank(changed(LIBRARY, path, value))
    assert after.input_digest != before.input_digest
    assert (after.rules_digest != before.rules_digest) == is_rule


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("robustness", True),
        ("award_method", None),
        ("budget", 12_000_000.0),
        ("bids/0/price", 11_280_000.0),
        ("parameters/alpha", 0.62),
        ("factors/cost", [factor.model_dump() for factor in DEFAULT_FACTORS["cost"]]),
        ("members/0/ratings/Elm", {}),
        ("members/0/scores", {}),
    ],
)
def test_saying_the_same_thing_another_way_keeps_the_digests(path, value):
    assert rank(changed(LIBRARY, path, value)).input_digest == rank(LIBRARY).input_digest


@pytest.mark.parametrize(
    ("tender", "make"),
    [
        (LIBRARY, rank),
        (LIBRARY, lambda tender: rank(tender | {"robustness": True})),
        (LIBRARY, lambda tender: documents(tender, "Birch")),
        (LIBRARY, lambda tender: documents(tender, only="summary")),
        (LIBRARY, lambda tender: documents(tender).record),
        (LIBRARY, lambda tender: documents(tender, "Cedar").debrief),
        (FOOTBRIDGE, tally),
        (FOOTBRIDGE, lambda tender: tally(tender | {"robustness": True})),
    ],
)
def test_a_true_result_is_verified(tender, make):
    assert differences(stored(make(tender)), tender) == []


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        ("winner", "Birch", "winner"),
        ("bids/0/value", 528.89, "bids[0].value"),
        ("bids/1/criteria/cost/success", 0.9, "bids[1].criteria.cost.success"),
        ("award/statement", "Birch wins.", "award.statement"),
        ("award/statement", "Birch wins by BFPM, ahead of Alder.", "award.statement"),
        ("award/statement", "Nobody wins.", "award.statement"),
        ("award/statement", None, "award.statement"),
        ("award/standings/0/price", 11_280_000.01, "award.standings[0].price"),
        ("award/standings/3/barred", [], "award.standings[3].barred"),
        ("robustness/statement", "Clear: Alder comes first in 100% of 2,000 resamples.", "robustness.statement"),
        ("findings/0/message", "Birch cannot win.", "findings[0].message"),
        ("findings/0/code", "tie", "findings[0].code"),
        ("excluded/0/reason", "Late.", "excluded[0].reason"),
        ("winner", None, "winner"),
        ("weights/cost", None, "weights.cost"),
        ("findings", None, "findings"),
        ("findings/0", None, "findings"),
        ("robustness/verdict", "too-close-to-call", "robustness.verdict"),
        ("approved", True, "approved"),
        ("method_version", "bfpm-0", "method_version"),
    ],
)
def test_an_altered_result_is_caught(path, value, place):
    result = changed(stored(rank(LIBRARY | {"robustness": True})), path, value)
    assert [line.split(":")[0] for line in differences(result, LIBRARY)] == [place]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("award/statement", "Alder is disqualified."),
        ("award/statement", "Alder wins by BFPM"),
        ("findings/0/message", "Damson is too dear."),
        ("award/standings/3/barred", ["Over the ceiling of 12600000."]),
        ("sustainability", None),
        ("bids/0/criteria/cost/prior", None),
        ("release", None),
        ("release", "0.1.0"),
        ("release", "0.1.9"),
        ("release", "99.0"),
    ],
)
def test_any_difference_fails_this_releases_own_result(path, value):
    assert differences(changed(stored(rank(LIBRARY)), path, value), LIBRARY)


def filed(name):
    """Never regenerate these files: agencies hold ones like them."""
    return json.loads((Path(__file__).parent / "stored" / f"{name}.json").read_text(encoding="utf-8"))


def verified(documents):
    with as_stored():
        return verify(documents, RankRequest.model_validate(documents["record"]["tender"]))


@pytest.mark.parametrize("name", ["library", "footbridge", "sheets-missing", "by-mcdm"])
def test_documents_stored_by_the_first_release_are_still_verified(name):
    outcome = verified(filed(name))
    assert (outcome.differences, outcome.release, outcome.wording_checked) == ([], "0.1.0", False)


def test_an_earlier_releases_wording_is_not_checked_and_the_true_statement_is_given():
    outcome = verified(changed(filed("library"), "record/award/statement", "Alder is disqualified."))
    text = agreed_text(views.verification(outcome))
    assert outcome.verified
    assert all(words in text for words in ("advice and wording were not checked", "statement: Alder wins by BFPM"))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("library", "record/rules_digest", "0" * 64),
        ("library", "record/tender/bids/1/price", 11e6),
        ("library", "record/award/winner", "Birch"),
        ("library", "record/award/winner", None),
        ("library", "record/award/standings/1/rank", 1),
        ("library", "record/award/standings/3/barred", []),
        ("library", "record/award/standings/0/barred", ["Too dear."]),
        ("library", "record/ranking/bids/0/value", 1.0),
        ("library", "record/ranking/sustainability", None),
        ("library", "summary/input_digest", "0" * 64),
        ("library", "summary/members/0/values/Alder", 1.0),
        ("library", "summary/members/0/values/findings", 1.0),
        ("library", "summary/members/0", None),
        ("library", "summary/award/barred", ["Alder cannot win."]),
        ("library", "debrief/own/rank", 9),
        ("library", "debrief/winner", None),
        ("footbridge", "record/tally/bids/0/score", 1.0),
        ("footbridge", "summary/award/standings/0/value", 1.0),
        ("sheets-missing", "record/tally/winner", "Cedar"),
        ("by-mcdm", "record/award/method", "bfpm"),
    ],
)
def test_a_forged_result_of_an_earlier_release_fails(name, path, value):
    assert not verified(changed(filed(name), path, value)).verified


@pytest.mark.parametrize("path", ["record/ranking/robustness/first_place/Alder", "record/ranking/findings/0"])
def test_an_earlier_releases_advice_is_not_checked(path):
    assert verified(changed(filed("library"), path, None)).verified


def test_a_later_release_checks_what_binds_in_this_ones_result(monkeypatch):
    result = stored(documents(LIBRARY, "Birch"))
    monkeypatch.setattr("bidwright.contractor_bfpm.verification.RELEASE", "99.0.0")
    assert differences(changed(result, "debrief/reasons", ["In other words."]), LIBRARY) == []
    assert differences(changed(result, "debrief/own/rank", 1), LIBRARY)[0].startswith("debrief.own.rank")


def test_an_old_award_that_would_now_be_refused_says_so():
    assert "M5 is on the committee but gave no sheet" in " ".join(verified(filed("sheets-missing")).notes)


@pytest.mark.parametrize("bidder", ["Birch", "Damson", "Elm"])
def test_a_losers_debrief_altered_to_say_that_it_won_is_caught(bidder):
    debrief = stored(documents(LIBRARY, bidder).debrief) | {"statement": "Your bid won by BFPM."}
    assert differences(debrief, LIBRARY)[0].startswith("debrief.statement")


def test_the_records_copy_of_the_tender_must_say_the_same_in_whatever_way():
    record = stored(documents(LIBRARY).record)
    assert differences(record, changed(LIBRARY, "parameters/alpha", 0.62)) == []
    for path, value in [("pass_mark", None), ("members/0/ratings/Alder/DF1", "VL"), ("bids", "none")]:
        assert differences(changed(record, f"tender/{path}", value), LIBRARY)[0].startswith("record.tender")


def test_an_altered_tender_is_told_from_altered_rules():
    result = stored(rank(LIBRARY))
    assert differences(result, changed(LIBRARY, "bids/1/price", 11e6))[0].startswith("input_digest")
    assert differences(result, changed(LIBRARY, "weights/cost", 50))[0].startswith("rules_digest")


def test_a_file_that_is_no_result_is_refused():
    assert "result" in faults(LIBRARY, lambda content: differences(content, LIBRARY))


def test_the_record_holds_the_sheets_the_reasons_and_the_advice():
    record = documents(LIBRARY).record
    assert record.ranking.robustness.verdict == "clear"
    assert rank(record.tender).input_digest == record.input_digest
    assert "bid bond" in record.model_dump_json() and "Worked for a bidder" in record.model_dump_json()


@pytest.mark.parametrize("tender", [LIBRARY, FOOTBRIDGE])
def test_the_summary_codes_the_members_in_an_order_that_their_names_do_not_give(tender):
    made = documents(tender | {"robustness": True})
    text, codes = made.summary.model_dump_json(), made.record.member_codes
    assert not any(word in text for word in [*codes, "M6", "robustness", "resamples", "Worked for"])
    assert list(codes.values()) != sorted(codes.values())
    own = {codes[member.id]: member.values for member in (made.record.ranking or made.record.tally).members}
    assert {member.id: member.values for member in made.summary.members} == own


def test_the_summary_says_where_members_differed():
    assert documents(LIBRARY).summary.marked_differences == ["Cedar"]


@pytest.mark.parametrize("tender", [LIBRARY, FOOTBRIDGE, changed(LIBRARY, "award_method", "lowest_bid")])
def test_a_debrief_reveals_nothing_of_other_losers_or_of_any_member(tender):
    for bid in tender["bids"]:
        made = documents(tender | {"robustness": True}, bid["bidder"])
        others = [each for each in tender["bids"] if each["bidder"] not in (bid["bidder"], made.record.award.winner)]
        secrets = [str(each[field]) for each in others for field in ("bidder", "price")]
        secrets += [member["id"] for member in tender["members"]] + ["Member", "resamples", "robustness", "ratings"]
        assert not [secret for secret in secrets if secret in made.debrief.model_dump_json()]


@pytest.mark.parametrize("method", ["bfpm", "mcdm", "mcpm"])
def test_a_debriefs_parts_add_up_to_the_two_results(method):
    debrief = documents(example("transit-station", award_method=method), "D").debrief
    assert sum(part.own for part in debrief.parts) == pytest.approx(debrief.own.value)
    assert sum(part.winner for part in debrief.parts) == pytest.approx(debrief.winner.value)
    assert any("put the winner" in reason for reason in debrief.reasons)


def test_a_debrief_by_adjusted_score_says_where_the_winner_was_better():
    assert documents(example("i-35w"), "Ames/Lunda").debrief.reasons[1:] == [
        "Its score was higher: 91.47, against your 55.98."
    ]
    tender = changed(example("i-35w"), "bids/0/days", 380)
    assert (
        documents(tender, "Ames/Lunda").debrief.reasons[1] == "Its time, in days, was shorter: 380, against your 392."
    )


def test_a_debrief_by_lowest_bid_shows_points_only_if_a_pass_mark_made_them_count():
    tender = LIBRARY | {"award_method": "lowest_bid"}
    assert documents(tender, "Birch").debrief.parts
    assert documents(changed(tender, "pass_mark", None), "Birch").debrief.parts == []


def test_a_barred_or_excluded_bidder_is_given_the_reason():
    assert documents(LIBRARY, "Elm").debrief.reasons == ["The bid bond was missing."]
    assert "over the maximum" in documents(LIBRARY, "Damson").debrief.reasons[0]


@pytest.mark.parametrize("tender", [LIBRARY, FOOTBRIDGE])
def test_a_debrief_has_no_breakdown_that_would_be_one_members_sheet(tender):
    assert documents(tender, "Birch").debrief.parts
    assert documents(tender | {"members": tender["members"][:1]}, "Birch").debrief.parts == []


def test_a_debrief_does_not_name_the_bidders_in_a_tie():
    tender = scored({"Alder": [(50, 30)], "Birch": [(50, 30)], "Cedar": [(40, 30)]})
    for bidder in ("Alder", "Cedar"):
        assert "Birch" not in documents(tender, bidder).debrief.model_dump_json()


def test_one_document_can_be_had_alone():
    assert list(documents(LIBRARY, "Birch", only="debrief").model_dump()) == ["debrief"]


def test_faults_are_named_from_the_top_of_the_request():
    assert "Did you mean 'Birch'" in faults(LIBRARY, lambda tender: documents(tender, "birch"))["bidder"]
    assert list(faults(changed(LIBRARY, "bids/0/price", 1), documents)) == ["tender.bids[0].price"]
