"""Members score through their links, and the secretary takes the tender from stage to stage."""

import json
import re

import pytest

from bidwright.workbench.forms.form import shown
from bidwright.workbench.projects.shape import nested
from bidwright.workbench.responses import pack
from bidwright.workbench.tender.request import request_of
from tests.support.processes import EXAMPLES
from tests.workbench import steps
from tests.workbench.people import ENTRIES, KEYS, Browser, links_in, new_tender

pytestmark = pytest.mark.slow

MARKS = {"Mia": {"Alder": 31, "Birch": 17}, "Noor": {"Alder": 29, "Birch": 23}}
ITEMS = [{"id": "design", "points": 40}, {"id": "cost", "points": 60, "kind": "price"}]
TENDER = {
    "title": "School roofs",
    "budget": 987_654,
    "award_method": "total_score",
    "tally": {"items": [ITEMS[0], ITEMS[1] | {"formula": {"rule": "lowest_over_own"}}]},
    "bids": [{"bidder": "Alder", "track_record": "Its jobs took a fifth longer."}, {"bidder": "Birch"}],
    "members": [{"id": name} for name in MARKS],
}


class Committee:
    """A tender on a shared server whose scoring has been opened. Its members never sign in."""

    def __init__(self, site, store, tender=TENDER):
        self.store, self.ann, self.member = store, Browser(site, "ann"), Browser(site)
        self.id, self.keys = new_tender(store, tender)
        self.address = f"/projects/{self.id}"
        self.links = links_in(self.step("open-scoring"))

    def step(self, verb, member=None, **typed):
        return self.ann.press(f"{self.address}/tender/scores", verb, self.keys.get(member), **typed)

    def field(self, path):
        return "/".join(["contractors", *(self.keys.get(step, step) for step in path.split("/"))])

    def enter(self, path, value, by=None):
        """Save a field through a member's link, or as the secretary."""
        field, kind = self.field(path), "text" if isinstance(value, str) else "number"
        browser, page = (self.member, self.links[by]) if by else (self.ann, self.address)
        return browser.save(page, field, str(value), shown(self.store.projects.get(self.id).fields.get(field)), kind)

    def score(self, *names):
        for name in names:
            self.member.press(self.links[name], "declare", False)
            for bidder, mark in MARKS[name].items():
                assert self.enter(f"members/{name}/scores/{bidder}/design", mark, by=name).status_code == 200
            assert self.member.press(self.links[name], "submit").status_code == 200

    @property
    def tender(self):
        return request_of(nested(self.store.projects.get(self.id).fields))


@pytest.fixture
def site(gateway):
    return gateway(api_keys=ENTRIES)


@pytest.fixture
def committee(site, store):
    return Committee(site, store)


def test_scores_then_the_consensus_then_prices_and_the_record_tells_it_all(committee, stack):
    price, agreed, own = "bids/Alder/price", "consensus/scores/Alder/design", "members/Mia/scores/Alder/design"

    def allowed():
        return [path for path in (price, agreed, own) if committee.enter(path, 20).status_code == 200]

    committee.score("Mia")
    assert allowed() == []
    too_early = committee.step("close-scoring")
    assert (too_early.status_code, "0 of 2 filled in. Not started online." in too_early.text) == (422, True)
    committee.score("Noor")
    side_by_side = committee.step("close-scoring").text
    assert re.search(r"<td>17</td><td>23</td><td><strong>6, the most", side_by_side)
    assert allowed() == [agreed]
    assert committee.step("open-prices").status_code == 422  # The consensus is half done.
    committee.enter("consensus/scores/Birch/design", 19)
    committee.step("open-prices")
    settled = {agreed: 21, own: 21, "tally/items/design/kind": "price", "bids/Alder/bidder": "Birch"}
    assert {committee.enter(*each).status_code for each in settled.items()} == {409}
    committee.enter(price, 800_000), committee.enter("bids/Birch/price", 900_000)

    assert committee.step("reopen-scoring", reason=" - ").status_code == 422
    committee.step("reopen-scoring", reason="Birch's page 3\nwas missing.")
    assert [bid.get("price") for bid in committee.tender["bids"]] == [None, None]
    assert committee.enter(own, 30, by="Mia").status_code == 409
    committee.step("hand-back", "Mia")
    assert committee.enter(own, 30, by="Mia").status_code == 200
    assert "Mia" in re.search(r'role="alert">(.*?)</div>', committee.step("close-scoring").text, re.S)[1]
    committee.score("Mia"), committee.step("close-scoring"), committee.step("open-prices")

    documents = stack.post("/v1/contractors/documents", json={"tender": committee.tender, "only": "record"})
    assert documents.is_success, documents.text
    record = documents.json()["record"]
    minutes = "\n".join(record["tender"]["proceedings"])
    assert (record["award"]["winner"], [bid["price"] for bid in record["tender"]["bids"]]) == (
        "Alder",
        [800_000, 900_000],
    )
    assert "ann: Reopened the scoring after the prices were opened. The reason: Birch's page 3 was missing." in minutes
    assert record["tally"]["quality_digest"] in minutes
    for number in range(2, committee.store.projects.get(committee.id).version + 1):
        committee.ann.press(f"{committee.address}/history", "undo", number)
    assert committee.tender["proceedings"] == record["tender"]["proceedings"]
    assert committee.tender["members"][0]["scores"] == {"Alder": {"design": 31}, "Birch": {"design": 17}}


def test_a_member_sees_and_reaches_only_their_own_sheet(site, store):
    priced = TENDER | {"tally": {"items": ITEMS}, "bids": [bid | {"price": 876_543} for bid in TENDER["bids"]]}
    committee = Committee(site, store, priced)
    member, link = committee.member, committee.links["Noor"]
    committee.score("Mia")
    assert committee.enter("members/Noor/scores/Alder/design", 1, by="Noor").status_code == 409  # Nothing is declared.
    page = member.press(link, "declare", False).text.partition("<main")[2].partition("</main>")[0]
    assert "Its jobs took a fifth longer." in page
    assert not [each for each in ("876,543", "987,654", "Mia", '"31"', committee.keys["cost"]) if each in page]
    others = ("members/Mia/scores/Alder/design", "members/Noor/scores/Alder/cost", "budget", "members/Noor/expert")
    for path in others:
        refused = member.save(link, committee.field(path), "5", "a guess", "number")
        assert (refused.status_code, refused.json()["code"]) == (422, "not_on_your_sheet")
    assert member.get(committee.address).status_code == 401

    committee.enter("members/Noor/scores/Alder/design", 41, by="Noor")
    refused = member.press(link, "submit")
    assert (refused.status_code, "from 0 to 40" in refused.text, "Fill this in" in refused.text) == (422, True, True)
    assert store.projects.changes(committee.id, most=1)[0].who == "member Noor"


def test_a_link_ends_when_it_is_revoked_or_replaced_and_the_secretary_can_then_enter_the_sheet(committee):
    member, mark = committee.member, "members/Mia/scores/Alder/design"
    member.press(committee.links["Mia"], "declare", False)
    assert committee.enter(mark, 5).status_code == 409
    committee.step("revoke-link", "Mia")
    assert (committee.enter(mark, 6, by="Mia").status_code, committee.enter(mark, 5).status_code) == (404, 200)
    new = links_in(committee.step("new-link", "Noor"))["Noor"]
    assert [member.get(each).status_code for each in (committee.links["Noor"], new, new[:-1])] == [404, 200, 404]
    assert new.rpartition("/")[2][17:] not in str(committee.store.projects.get(committee.id))


def test_files_fill_in_a_sheet_that_nobody_scores_online_and_overwrite_none_that_is(committee):
    def sent(file):
        return committee.ann.post(scores, data={"do": pack(["open", [], None])}, files={"file": ("a.xlsx", file)})

    scores, mark = f"{committee.address}/tender/scores", "members/Mia/scores/Alder/design"
    committee.enter(mark, 5)
    own_file, workbook = committee.step("members-file", "Mia").content, committee.step("workbook").content
    committee.enter(mark, 6)
    assert sent(workbook).status_code == 200
    committee.enter(mark, 7)
    assert (sent(own_file).status_code, committee.tender["members"][0]["scores"]) == (200, {"Alder": {"design": 5}})
    committee.score("Mia")
    assert [sent(each).status_code for each in (own_file, workbook)] == [409, 409]
    assert committee.tender["members"][0]["scores"]["Alder"] == {"design": 31}


def test_a_declared_conflict_takes_the_member_out_in_their_own_words(committee):
    link = committee.links["Noor"]
    for has_one, typed in ((True, ""), (False, "My brother owns Birch.")):
        assert committee.member.press(link, "declare", has_one, conflict=typed).status_code == 422
    assert "You take no part" in committee.member.press(link, "declare", True, conflict="My brother owns Birch.").text
    assert committee.member.press(link, "declare", False).status_code == 409
    committee.score("Mia"), committee.step("close-scoring")
    assert "My brother" in committee.tender["members"][1]["withdrawn"]
    assert "My brother" in committee.tender["proceedings"][-1]


def test_ratings_given_online_rank_as_the_same_ratings_from_a_file_do(site, store, stack):
    tender = json.loads((EXAMPLES / "library-made-up.json").read_bytes())
    tender["members"], tender["bids"] = tender["members"][:1], tender["bids"][:2]
    given = tender["members"][0]
    given["ratings"] = {bid["bidder"]: given["ratings"][bid["bidder"]] for bid in tender["bids"]}
    tender["bids"][0]["success"] = {"cost": 0.7}
    given["ratings"]["Alder"] = {name: term for name, term in given["ratings"]["Alder"].items() if name[0] != "C"}
    committee = Committee(site, store, tender | {"members": [{"id": "M1"}]})
    sheet = committee.member.press(committee.links["M1"], "declare", False).text
    terms = {f"ratings/{bid}/{name}": term for bid, row in given["ratings"].items() for name, term in row.items()}
    terms |= {
        f"importance/{name}/@{at}": term for name, row in given["importance"].items() for at, term in enumerate(row)
    }
    assert sheet.count("<select") == len(terms)
    assert all(committee.enter(f"members/M1/{path}", term, by="M1").is_success for path, term in terms.items())
    assert committee.member.press(committee.links["M1"], "submit").status_code == 200
    assert [committee.step(verb).status_code for verb in ("close-scoring", "open-prices")] == [200, 200]
    online, from_file = (stack.post("/v1/contractors/rank", json=each).json() for each in (committee.tender, tender))
    assert online["award"] == from_file["award"]


def test_a_change_to_published_rules_is_flagged_until_they_are_put_back_or_published_with_a_reason(committee):
    rules = f"{committee.address}/tender/rules"

    def flagged():
        return re.findall(r"<li>(.*?) now\.</li>", committee.ann.get(f"{committee.address}/tender/bids").text)

    committee.ann.press(rules, "publish")
    assert committee.enter("tally/items/design/points", 45).is_success
    assert flagged() == ["Items, design, points: 40 then, 45"]
    assert committee.ann.press(rules, "publish").status_code == 422
    committee.enter("tally/items/design/points", 40)
    assert flagged() == []
    committee.enter("pass_mark", 10)
    committee.ann.press(rules, "publish", reason="An addendum.")
    assert (flagged(), committee.tender["proceedings"][-1].endswith("The reason: An addendum.")) == ([], True)


def test_an_owner_shares_a_project_and_alone_can_share_or_delete_it(committee, site):
    bob, file = Browser(site, "bob"), f"{committee.address}/file"
    assert committee.ann.press(file, "share", person="bob, eve").status_code == 422
    committee.ann.press(file, "share", person=" bob ")
    assert "Roofs" in bob.get("/").text
    assert bob.save(committee.address, "name", "Gutters", "Roofs").status_code == 200
    assert [bob.press(file, verb, person="eve").status_code for verb in ("share", "delete")] == [403, 403]
    committee.ann.press(file, "stop-sharing", "bob")
    assert (bob.get(file).status_code, "Gutters" in bob.get("/").text) == (404, False)


def test_a_member_scores_in_a_browser_at_phone_width(committee, site, page):
    page.on("dialog", lambda question: question.accept())
    steps.visit(page, f"{site.base_url}{committee.links['Mia']}")
    assert steps.serious_violations(page) == []
    steps.press(page, "I have none")
    assert (steps.fits_a_phone(page), steps.serious_violations(page)) == (True, [])
    steps.fill(page, {"Alder: design, of 40": "31", "Birch: design, of 40": "17"})
    steps.press(page, "Submit my sheet")
    assert steps.field(page, "Birch: design, of 40").is_disabled()
    assert committee.tender["members"][0]["scores"] == {"Alder": {"design": 31}, "Birch": {"design": 17}}


def test_typing_after_a_sign_in_has_ended_is_hidden_from_the_next_person_and_saved_for_its_own(committee, site, page):
    def sign_in(tab, name):
        tab.goto(f"{site.base_url}/sign-in")
        steps.field(tab, "Key").fill(KEYS[name])
        steps.leave_by(tab, "Sign in")

    committee.store.projects.set_shared(committee.id, "bob", True)
    other = page.context.new_page()
    sign_in(page, "ann")
    steps.visit(page, f"{site.base_url}{committee.address}/tender/scores")
    assert (steps.fits_a_phone(page), steps.serious_violations(page)) == (True, [])
    page.request.post(f"{site.base_url}/sign-out")
    steps.field(page, "Project").fill("Her new name")
    page.get_by_text("Your sign-in has ended").wait_for()
    sign_in(other, "bob")
    with page.expect_response("**/fields") as retried:
        pass
    assert retried.value.status == 401
    assert not [each for each in ("Her new name", "Alder") if each in page.inner_text("body") + other.content()]
    sign_in(other, "ann")
    page.get_by_text("Saved.", exact=True).wait_for()
    latest = committee.store.projects.changes(committee.id, most=1)[0]
    assert (latest.who, latest.edits) == ("ann", {"name": ["Roofs", "Her new name"]})


def test_the_record_lists_each_score_that_was_changed_after_a_reopening(committee):
    committee.score("Mia", "Noor"), committee.step("close-scoring")
    committee.enter("consensus/scores/Alder/design", 30), committee.enter("consensus/scores/Birch/design", 20)
    committee.step("open-prices"), committee.enter("bids/Alder/price", 800_000)
    assert "<fieldset disabled>" in committee.ann.get(f"{committee.address}/tender/scores").text
    committee.step("reopen-scoring", reason="A page was missing."), committee.step("hand-back", "Mia")
    committee.enter("members/Mia/scores/Birch/design", 39, by="Mia")
    committee.member.press(committee.links["Mia"], "submit"), committee.step("close-scoring")
    committee.enter("consensus/scores/Birch/design", 31), committee.step("open-prices")
    assert re.findall("Changed since the scoring was reopened: (.*)", "\n".join(committee.tender["proceedings"])) == [
        "members, Mia, scores, Birch, design: from 17 to 39.",
        "consensus, scores, Birch, design: from 20 to 31.",
    ]


def test_a_bid_that_joins_late_needs_a_new_declaration_and_the_sheets_back(site, store):
    committee = Committee(site, store, TENDER | {"bids": [*TENDER["bids"], {"bidder": "Elm", "excluded": "Late."}]})
    committee.score("Mia", "Noor")
    assert "Elm: design" not in committee.ann.get(f"{committee.address}/tender/scores").text
    committee.enter("bids/Elm/excluded", "")
    refused = committee.step("close-scoring").text
    assert ("Mia, Noor. Hand them back." in refused, refused.count("It no longer fits")) == (True, 2)
    committee.step("hand-back", "Mia")
    assert "A bidder has been added" in committee.member.get(committee.links["Mia"]).text
    assert committee.enter("members/Mia/scores/Elm/design", 9, by="Mia").status_code == 409
    assert "Not yet submitted: Mia." in committee.step("close-scoring").text
    committee.member.press(committee.links["Mia"], "declare", False)
    assert committee.enter("members/Mia/scores/Elm/design", 9, by="Mia").status_code == 200


def test_a_conflict_that_comes_to_light_while_scoring_can_still_be_declared(committee):
    link = committee.links["Noor"]
    assert "Declare this conflict" in committee.member.press(link, "declare", False).text
    committee.enter("members/Noor/scores/Alder/design", "18,5", by="Noor")
    committee.enter("members/Noor/scores/Birch/design", 40, by="Noor")
    assert "Declare it, or clear this first" in committee.member.press(link, "submit", conflict="My son.").text
    assert "You take no part" in committee.member.press(link, "declare", True, conflict="My son works at Birch.").text
    committee.score("Mia")
    assert [committee.step(verb).status_code for verb in ("close-scoring", "open-prices")] == [200, 200]


def test_submitted_marks_keep_their_scale_and_no_price_is_asked_for_too_early(committee):
    assert committee.enter("tally/items/design/scale", 50).status_code == 200
    committee.score("Mia")
    assert committee.enter("tally/items/design/scale", 100).status_code == 409
    bids = committee.ann.get(f"{committee.address}/tender/bids").text
    assert ("Price of bid 1" in bids, "Prices are entered here once" in bids) == (False, True)


def test_marks_that_were_given_cannot_be_moved_to_another_bidder_by_renaming(committee):
    committee.score("Mia")
    assert committee.enter("bids/Alder/bidder", "Cedar").status_code == 409
    committee.score("Noor"), committee.step("close-scoring")
    assert committee.enter("bids/Alder/bidder", "Cedar").status_code == 409


def test_a_specialist_gives_reasons_on_their_own_items_and_the_consensus_shows_them(site, store):
    items = [*TENDER["tally"]["items"], {"id": "team", "points": 10}]
    members = [{"id": "Mia", "items": ["design"]}, {"id": "Noor", "items": ["team"]}]
    committee = Committee(site, store, TENDER | {"tally": {"items": items}, "members": members})
    link = committee.links["Mia"]
    sheet = committee.member.press(link, "declare", False).text
    assert ("Alder: reason on design" in sheet, "reason on team" in sheet) == (True, False)
    committee.member.save(link, committee.field("members/Mia/scores/Alder/design"), "18,5", "", "number")
    assert "with a point before any decimals" in committee.member.get(link).text
    committee.enter("members/Mia/reasons/Alder/design", "A sound roof.", by="Mia"), committee.score("Mia")
    committee.enter("members/Noor/scores/Alder/team", 7), committee.enter("members/Noor/scores/Birch/team", 8)
    consensus = committee.step("close-scoring").text
    assert ("</strong>, on design: A sound roof." in consensus, "<td></td><td>7</td>" in consensus) == (True, True)


def test_a_shortlist_that_needs_prices_asks_for_them_and_not_for_sealing(site, store):
    committee = Committee(site, store, TENDER | {"shortlist": 1})
    committee.score("Mia", "Noor"), committee.step("close-scoring")
    result = committee.ann.get(f"{committee.address}/tender/result").text
    assert ("Needed, since the price counts" in result, "prices_sealed" in result) == (True, False)
