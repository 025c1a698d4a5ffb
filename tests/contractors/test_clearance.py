"""Typed text goes out as it was typed or not at all, and a debrief gives what the law asks or waits."""

import json
import random

import pytest

from bidwright.contractor_bfpm import service, views
from bidwright.contractor_bfpm.documents.names import NameFinder
from bidwright.contractor_bfpm.verification import verify
from bidwright.schemas.contractors import RankRequest
from tests.contractors.tenders import ADDRESS, changed, example, faults, rated, scored
from tests.support.views import agreed_text

ROOFS = example("school-roofs-made-up")


def written(tender, bidder=None, only=None):
    return service.write_up(RankRequest.model_validate(tender), bidder, only)


def refusals(tender, bidder=None, only="debrief"):
    return faults(tender, lambda tender: written(tender, bidder, only))


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("General Building Services Ltd", "Weaker than general building services."),
        ("General Building Services Ltd", "Unlike General Building, it has a plan."),
        ("General Building Services Ltd", "G.B.S. had more staff."),
        ("Ngozi Okafor", "Ms Okafor disagreed."),
        ("ngozi.okafor@example.org", "Ms OKAFOR's view"),
        ("NOkafor", "Ms Okafor disagreed."),
        ("Carla Díaz", "Ms DIAZ’s note"),
        ("Jörg Müller", "Herr Muellers Einwand"),
        ("Søren Bjørn", "as Bjorn said"),
        ("Piotr Kowalski", "zdaniem Kowalskiego"),
        ("Jan Novák", "paní Nováková"),
        ("Aino Virtanen", "Virtasen mielestä"),
        ("Иванова", "по мнению Ивановой"),
        ("Cedar Builders Ltd", "Ce\u200bdar"),
        ("Cedar Builders Ltd", "Ｃｅｄａｒ"),
        ("Cedar Builders Ltd", "與Cedar圍標"),
        ("O'Brien & Sons", "OBrien and Sons"),
        ("McAlpine", "MCALPINE's plan"),
        ("J & K Ltd", "as j and k did"),
        ("Wei Li", "mr li said"),
        ("Lan He", "Ms He said"),
        ("B", "Better than B's."),
        ("M3", "m3 had misread it"),
        ("Bidder 2", "see bidder 2."),
        ("大成營造股份有限公司", "與大成圍標"),
        ("王小明", "王委員看到"),
        ("王小明", "小明看到"),
        ("김민수", "김민수는 반대했다"),
        ("محمد علي", "قال لمحمد"),
        ("Carla Díaz", "Ms Di\u0301az"),
        ("Alder Paving North", "Alder Paving North was dearer."),
        ("Tom Alder", "Mr Alder disagreed."),
        ("AB Construction", "AB had more staff."),
        ("SL Construction Ltd", "Dearer than SL."),
    ],
)
def test_a_name_is_found_whatever_its_case_accents_or_ending(name, typed):
    assert NameFinder([name], ["Alder Paving"]).mentions_in(typed).names == [name]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("General Building Services Ltd", "The building is sound in general."),
        ("Alder Roads", "Alder Paving knows these roads."),
        ("Silva Ltda", "Its supplier is Costa Ltda."),
        ("AB Construction", "The construction is sound."),
        ("Ann", "An annual check."),
        ("Lan He", "The plan says that he will."),
        ("A", "It has a plan."),
        ("M1", "The M10 bolts."),
        ("Member 1", "One member of 10."),
        ("---", "A plan - and more."),
    ],
)
def test_ordinary_words_and_a_public_name_are_no_mention(name, typed):
    assert NameFinder([name], ["Alder Paving"]).mentions_in(typed) is None


def test_a_word_that_is_a_members_surname_and_a_bidders_whole_name_is_a_mention():
    assert NameFinder(["Ngozi Okafor"], ["Okafor"]).mentions_in("Ms Okafor disagreed.")


def test_any_name_is_found_when_it_is_typed_in_full():
    draw = random.Random(0)
    for _ in range(150):
        words = [
            "".join(draw.choices("aeoueknsAÉøßİł王明и12", k=draw.randint(1, 7))) for _ in range(draw.randint(1, 3))
        ]
        name = draw.choice(" -.&").join([*words, *draw.choice([[], ["Ltd"], ["and", "Sons"]])])
        assert NameFinder([name]).mentions_in(f"Worse than {name}, we felt."), name


def test_the_passage_is_the_words_around_the_name():
    typed = "one two three four five six seven Cedar,\nthen two three four five six seven."
    passage = "…two three four five six seven Cedar, then two three four five six…"
    assert NameFinder(["Cedar"]).mentions_in(typed).passage == passage


def test_an_innocent_match_hides_no_later_one():
    found = NameFinder(["Jo Price", "Cedar"]).mentions_in(
        "The price is low" + ", and so" * 9 + ". Ms Price likes Cedar."
    )
    assert found.names == ["Jo Price", "Cedar"]
    assert found.passage == "The price is low, and so, and so…so, and so, and so. Ms Price likes Cedar."


@pytest.mark.slow
def test_a_text_is_cleared_in_a_workbook_and_refused_at_its_cell(cli, tmp_path):
    tender, book = changed(ROOFS, "consensus/reasons/Birch/team", "Knows cedar roofs."), tmp_path / "tender.xlsx"
    for checked, words in [([], "sheet 'Consensus'"), (["x, y", "consensus.reasons.Birch.team"], "Team: Knows cedar")]:
        book.unlink(missing_ok=True)
        (source := tmp_path / "tender.json").write_text(json.dumps(tender | {"names_checked": checked}))
        cli("contractors", "template", book, "--from", source)
        run = cli("contractors", "documents", "debrief", book, "--bidder", "Birch")
        assert (words in run.output, run.exit_code == 0) == (True, bool(checked))


def test_a_debrief_waits_until_a_text_that_may_name_a_member_is_cleared_and_then_quotes_it_unchanged():
    path = "consensus.reasons.Birch.overall"
    tender = changed(changed(ROOFS, path.replace(".", "/"), "The price is good."), "members/0/id", "Jo Price")
    assert "may name Jo Price: “The price is good.”" in refusals(tender, "Birch")[path]
    cleared = written(tender | {"names_checked": [path]}, "Birch")
    assert cleared.debrief.explanation == "The price is good."
    assert cleared.record.input_digest == written(tender, only="record").record.input_digest


def test_a_text_that_is_cleared_as_the_refusal_says_waits_again_once_it_is_edited():
    path = "consensus/reasons/Birch/team"
    tender = changed(ROOFS, path, "Knows cedar roofs.")
    [refusal] = refusals(tender, "Birch").values()
    tender["names_checked"] = [refusal.split("'")[-2]]
    assert written(tender, "Birch").debrief.parts[1].explanation == "Knows cedar roofs."
    assert list(refusals(changed(tender, path, "Weaker than Cedar."), "Birch")) == [path.replace("/", ".")]


def test_only_the_documents_that_would_quote_the_text_wait():
    tender = changed(ROOFS, "consensus/reasons/Alder/team", "Stronger than Cedar's.")
    assert written(tender, "Birch").debrief
    assert list(refusals(tender, "Alder")) == ["consensus.reasons.Alder.team"]
    in_the_uk = tender | {"jurisdiction": "uk", "bids": [bid | {"debrief_address": ADDRESS} for bid in tender["bids"]]}
    assert list(refusals(in_the_uk, "Birch")) == ["consensus.reasons.Alder.team"]
    assert written(in_the_uk, "Cedar").debrief.parts[1].winner_explanation == "Stronger than Cedar's."


def test_the_summary_may_name_bidders_but_no_member():
    tender = changed(ROOFS, "consensus/resolutions/Birch", "M3 took it for Cedar's.")
    assert "may name M3" in refusals(tender, only="summary")["consensus.resolutions.Birch"]
    assert written(changed(tender, "consensus/resolutions/Birch", "Taken for Cedar's.")).summary


@pytest.mark.parametrize("path", ["bids.Damson.excluded", "bids[3].excluded", "tender.bids[3].excluded"])
def test_the_reason_for_an_exclusion_is_cleared_by_its_bidder_or_by_its_field(path):
    tender = changed(ROOFS, "bids/3/excluded", "It went to Cedar Street.")
    assert "add 'bids.Damson.excluded#" in refusals(tender, "Damson")["bids[3].excluded"]
    assert written(tender | {"names_checked": [path]}, "Damson").debrief.reasons == ["It went to Cedar Street."]


def two_members(**changes):
    """Birch leads on the price alone, and no scores were agreed."""
    tender = changed(changed(ROOFS, "consensus/scores", None), "bids/1/debrief_address", ADDRESS)
    return tender | {"members": tender["members"][:2]} | changes


def test_in_the_uk_even_two_members_scores_are_given_on_every_item():
    debrief = written(two_members(jurisdiction="uk"), "Birch", "debrief").debrief
    assert all(part.own and part.winner for part in debrief.parts)
    assert sum(part.own for part in debrief.parts) == pytest.approx(debrief.own.value)
    assert "the committee gave the winner" in debrief.reasons[1]
    assert "bids@example.org" in agreed_text(views.debrief(debrief))


def test_where_items_are_kept_back_the_loss_is_still_put_down_to_them():
    _, judged, priced = written(two_members(), "Birch", "debrief").debrief.reasons
    assert judged.startswith("On the items that it scored, the committee gave the winner")
    assert "the published formula gave your bid" in priced


@pytest.mark.parametrize(
    ("path", "value", "field", "words"),
    [
        ("bids/1/debrief_address", None, "bids[1].debrief_address", "postal address, email address and unique"),
        ("bids/1/debrief_address", "2 Mill Lane", "bids[1].debrief_address", "no email address"),
        ("bids/1/debrief_address", "a@example.org", "bids[1].debrief_address", "only an email address"),
        ("consensus/reasons/Birch/team", "n/a", "consensus.reasons.Birch.team", "score of Birch on Team"),
        ("consensus/reasons/Alder/team", None, "consensus.reasons.Alder.team", "score of Alder on Team"),
    ],
)
def test_in_the_uk_a_debrief_is_refused_for_what_it_lacks(path, value, field, words):
    tender = changed(two_members(jurisdiction="uk"), path, value)
    ((found, message),) = refusals(tender, "Birch").items()
    assert (found, words in message) == (field, True)
    assert written(tender).summary


def test_in_the_uk_totals_alone_will_not_do():
    tender = scored({"A": [], "B": []}) | {"jurisdiction": "uk"}
    tender["bids"] = [{"bidder": "A", "score": 80}, {"bidder": "B", "score": 70}]
    assert "score on each item" in refusals(tender, "B")["bids[1].score"]


def test_in_the_uk_each_criterion_of_a_rated_tender_needs_a_reason():
    tender = changed(rated({"Ash": (95, 18, "VH"), "Box": (90, 18, "F")}), "bids/1/debrief_address", ADDRESS)
    tender["jurisdiction"] = "uk"
    assert len(refusals(tender, "Box")) == 6
    reasons = {name: dict.fromkeys(["duration", "cost", "quality"], f"On {name}.") for name in ("Ash", "Box")}
    parts = written(tender | {"consensus": {"reasons": reasons}}, "Box").debrief.parts
    assert [(part.own > 0, part.winner_explanation) for part in parts] == [(True, "On Ash.")] * 3


def test_in_the_us_a_debrief_ranks_every_offeror_and_names_no_other_loser():
    debrief = written(ROOFS | {"jurisdiction": "us"}, "Cedar").debrief
    assert [(place.rank, place.bidder) for place in debrief.overall_ranking] == [(1, "Alder"), (2, None), (3, "Cedar")]
    assert "1 Alder 2 Another offeror 3 Cedar" in agreed_text(views.debrief(debrief))
    assert written(ROOFS, "Cedar").debrief.overall_ranking is None


def test_in_the_us_a_losers_debrief_needs_its_weaknesses():
    tender = changed(ROOFS, "consensus/reasons", None) | {"jurisdiction": "us"}
    assert "significant weaknesses" in refusals(tender, "Birch")["consensus.reasons.Birch.overall"]
    assert written(tender, "Alder").debrief


@pytest.mark.parametrize(
    ("stored_text", "verified"),
    [
        ("Safer than [withheld], said [withheld].", True),
        ("Safer than [withheld], said M2.", True),
        ("Worse than [withheld], said [withheld].", False),
        ("Safer than [withheld], said [withheld]. Never again.", False),
        ("Safer.", False),
    ],
)
def test_a_debrief_in_which_an_earlier_release_blanked_names_is_still_verified(stored_text, verified):
    tender = changed(ROOFS, "consensus/reasons/Birch/overall", "Safer than Cedar, said M2.")
    debrief = written(tender | {"names_checked": ["consensus.reasons.Birch.overall"]}, "Birch").debrief
    stored = json.loads(debrief.model_dump_json()) | {"release": "0.2.0", "explanation": stored_text}
    assert verify(stored, RankRequest.model_validate(tender)).verified == verified
