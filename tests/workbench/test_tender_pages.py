"""A tender on the pages: its faults, its files, its procedures and its lots."""

import json
import re
from html import unescape

import pytest

from benchmarks.tenders import tender
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.schemas.contractors import Tender
from tests.contractors.tenders import changed
from tests.support.processes import EXAMPLES
from tests.workbench.steps import Project, post
from tests.workbench.tenders import DOCUMENTS, NORTH, RESULT, SAVED, by_rule, digests


def marked(response):
    return re.findall(r'aria-label="([^"]*)" aria-invalid', response.text)


def faults(response):
    """The address that each listed fault leads to, by its label."""
    links = re.findall(r'<li><a href="([^"]*)">([^<]*)</a>:', response.text.partition('id="inputs"')[0])
    return {label: unescape(address) for address, label in links}


def held(project):
    return Tender.model_validate_json(project.press(DOCUMENTS, "request").content)


def test_a_fault_leads_to_its_cell_on_a_sheet_that_is_out_of_sight(stack):
    project = Project.of(stack, tender(14, 4))
    member, bid, factor = project.keys("members")[2], project.keys("bids")[11], project.keys("factors", "cost")[1]
    project.type(["contractors", "members", member, "ratings", bid, factor], "superb")
    (address,) = faults(project.get(RESULT)).values()
    assert marked(stack.get(address)) == ["Bidder 12: Reputation and standing in the industry"]
    assert f'id="{address.partition("#")[2]}"' in stack.get(address).text


@pytest.mark.parametrize("page", [RESULT, "appraisal"])
def test_mistyped_figures_a_missing_sheet_and_the_faults_of_a_sheet_come_all_at_once(stack, page):
    content = changed(by_rule("lowest-over-own"), "members/1/scores/Birch/team", 999)
    project = Project.of(stack, changed(content, "members/0/scores", None))
    project.type(["contractors", "bids", project.keys("bids")[0], "price"], "9oo", "number")
    project.type(["contractors", "budget"], "$5", "number")
    steps = {label: re.search(r"/tender/(\w+)", address)[1] for label, address in faults(project.get(page)).items()}
    assert steps == {
        "Budget": "rules",
        "Bids, Alder, price": "bids",
        "Members, M1": "scores",
        "Members, M2, scores, Birch, Team and track record": "scores",
    }


def test_a_large_tender_hides_only_the_columns_of_stated_figures_that_are_empty(stack):
    project = Project.of(stack, changed(tender(11, 1), "bids/10/commitment_pct", {"quality": 5}))
    page = project.get("tender/bids").text
    assert "Commitment on quality of bid 11" in page
    assert "Chance on cost of bid 1" not in page
    assert "Chance on cost of bid 1" in project.press("tender/bids", "", {"all_figures": True}).text


def test_a_complaint_about_a_group_marks_its_first_field(stack):
    project = Project.of(stack, tender(2, 1) | {"weights": {"duration": 0, "cost": 0, "quality": 0}})
    page = stack.get(faults(project.first_page)["Weights"]).text
    assert re.search(r'weights/duration.e">The weights sum to zero', page)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["library-made-up", "transit-station-votes", "i-35w", *NAMED_RULES])
def test_a_tender_keeps_its_digest_through_a_project_and_each_kind_of_file(stack, name):
    content = by_rule(name) if name in NAMED_RULES else json.loads((EXAMPLES / f"{name}.json").read_bytes())
    project = Project.of(stack, content)
    for page, verb, file in [
        (DOCUMENTS, "workbook", "a.xlsx"),
        ("file", "save", "a.json"),
        (DOCUMENTS, "request", "a.json"),
    ]:
        project = Project(stack, "open", files=[(file, project.press(page, verb).content)])
    assert stack.post("/v1/contractors/rank", json=content).json()["input_digest"] in project.get(RESULT).text


def test_members_own_files_open_on_top_of_the_tender_and_rows_keep_their_keys(stack):
    project = Project.of(stack, content := tender(3, 2))
    before, keys = digests(project), project.keys("members")
    uploads = [(f"{key}.xlsx", project.press("tender/scores", "members-file", value=key).content) for key in keys]
    blank = content | {"members": [{"id": member["id"], "expert": member["expert"]} for member in content["members"]]}
    project.press("file", "open", files=[("blank.json", json.dumps(blank))])
    assert digests(project) == []
    project.press("tender/scores", "open", files=uploads)
    assert digests(project) == before != []
    assert project.keys("members") == keys


def test_a_members_file_of_the_first_release_opens_on_top_of_its_tender(stack):
    content = json.loads((SAVED / "0.1.0" / "tender.json").read_bytes())
    project = Project.of(stack, changed(content, "members/0/scores", None))
    project.press("tender/scores", "open", files=[("member.xlsx", (SAVED / "0.1.0" / "member.xlsx").read_bytes())])
    assert digests(project) == digests(Project.of(stack, content)) != []


def test_a_text_that_may_name_a_rival_holds_its_debrief_until_it_is_cleared_on_the_page(stack):
    content = json.loads((EXAMPLES / "school-roofs-made-up.json").read_bytes())
    project = Project.of(stack, changed(content, "consensus/reasons/Alder/team", "It has laid <b>cedar</b> shingles."))
    held_back = project.get(DOCUMENTS).text
    assert "may name Cedar: “It has laid &lt;b&gt;cedar&lt;/b&gt; shingles.”" in held_back
    assert 'id="preview"' not in held_back
    path = json.loads(unescape(re.search(r'value="([^"]+)" data-verb="clear-text"', held_back)[1]))[2]
    assert (
        "It has laid &lt;b&gt;cedar"
        in project.press(DOCUMENTS, "clear-text", value=path).text.partition('id="preview"')[2]
    )
    assert "may name Cedar" in project.press(DOCUMENTS, "check-text", value=path).text


def test_a_project_drops_no_field_of_a_procedure(stack):
    content = NORTH | {
        "prices_sealed": True,
        "shortlist": 1,
        "shortlist_tie": "draw",
        "lot_rules": {"max_lots_per_bidder": 2, "allocation": "best-combination"},
        "names_checked": ["bids.B.excluded"],
    }
    more = {
        "tally/items/0/scale": 5,
        "members/0/items": ["team"],
        "bids/0/won_draw": True,
        "bids/1/price_confirmed": True,
        "bids/1/track_record": "No job on record.",
    }
    for path, value in more.items():
        content = changed(content, path, value)
    project = Project.of(stack, content)
    assert held(project) == Tender(**content)
    project.type(["contractors", "tally", "items", project.keys("tally", "items")[1], "id"], "staff")
    assert held(project).members[0].items == ["staff"]


@pytest.mark.parametrize(("title", "is_taken"), [("North", True), ("South", False)])
def test_a_file_with_only_reasons_leaves_the_scores_and_only_its_own_tender_takes_it(stack, title, is_taken):
    reasons = changed(changed(NORTH, "members/0/scores", None), "members/0/reasons/A/team", "A strong manager.")
    source, project = Project.of(stack, reasons | {"title": title}), Project.of(stack, NORTH)
    file = source.press("tender/scores", "members-file", value=source.keys("members")[0]).content
    page = project.press("tender/scores", "open", files=[("M1.xlsx", file)])
    [member] = held(project).members
    assert (member.scores, bool(member.reasons)) == (NORTH["members"][0]["scores"], is_taken)
    assert ("made for the tender" in page.text) != is_taken


def test_lots_in_several_projects_are_shared_out_under_the_cap(stack, cli, tmp_path):
    lots = json.loads((EXAMPLES / "lots-made-up.json").read_bytes())["lots"]
    north, south = (Project.of(stack, lot | {"lot_rules": {"max_lots_per_bidder": 1}}) for lot in lots)
    north.press("tender/rules", "add-lot", {"lot": south.id})
    assert "The winner is Alder" in north.get(RESULT).text
    assert "The winner is Birch" in south.get(RESULT).text
    assert "Alder has rank 1 on this lot" in south.get(DOCUMENTS).text
    assert "Download all the lots" in south.get(DOCUMENTS).text
    kept = [tmp_path / "record.json", tmp_path / "lots.json"]
    for file, button in zip(kept, ["record-json", "all-lots"], strict=True):
        file.write_bytes(south.press(DOCUMENTS, button).content)
    assert "The true statement: Birch" in cli("contractors", "verify", *kept).stdout

    north.press("tender/rules", "lot-up", value=south.id)
    assert "The winner is Birch" in north.get(RESULT).text
    south.type(["contractors", "bids", south.keys("bids")[0], "price"], "", "number")
    assert "In the lot “Made-up roads, south”" in north.get(RESULT).text
    south.press("file", "delete")
    assert "Not every lot has the same list" in north.get(RESULT).text


def test_a_record_or_a_request_of_lots_is_refused_as_what_it_is(stack):
    tender = json.loads((EXAMPLES / "footbridge-points-made-up.json").read_bytes())
    record = stack.post("/v1/contractors/documents", json={"tender": tender, "only": "record"}).json()["record"]
    files = {
        "the result of a tender": json.dumps(record),
        "several lots": (EXAMPLES / "lots-made-up.json").read_bytes(),
    }
    for what, content in files.items():
        assert f"a.json holds {what}." in post(stack, "/", "open", files=[("a.json", content)]).text
