import asyncio
import copy
import json
import re
import tempfile
from importlib.resources import files
from pathlib import Path

import pytest
from fastapi import FastAPI
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markupsafe import escape

from benchmarks.tenders import tender
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.duration.app import create_app as create_duration
from bidwright.duration.model.stored import MAIN_GRAPH, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.presentation import figures
from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from bidwright.store.bundle import Bundle
from bidwright.workbench.forms.draft import shrink
from bidwright.workbench.pages import PAGES
from tests.support.processes import EXAMPLES
from tests.workbench.steps import draft_in, post

VIEWS = ["/design-build", "/duration", "/tender", "/appraisal"]
SAVED = Path(__file__).with_name("saved")


def opened(client, content):
    return post(client, "/tender", "open", files=[("tender.json", json.dumps(content))])


def marked(response):
    return re.findall(r'aria-label="([^"]*)" aria-invalid', response.text)


def test_pages_are_private_and_stay_out_of_the_api_document(stack):
    headers = stack.get("/tender").headers
    assert headers["cache-control"] == "no-store"
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert not {"/", "/sign-in", *(page.path for page in PAGES)} & set(stack.get("/openapi.json").json()["paths"])


def test_it_can_be_turned_off(gateway):
    client = gateway(workbench=False)
    assert [client.get(path).status_code for path in ("/", "/tender", "/sign-in", "/readyz")] == [404, 404, 404, 200]


def test_signing_in_leads_only_to_our_own_pages_and_is_secure_on_https(gateway):
    secret, entry = new_key("clerk", ("score",))
    sent = {"data": {"key": secret, "page": "//elsewhere.example"}, "headers": {"x-forwarded-proto": "https"}}
    response = gateway(api_keys=entry).post("/sign-in", **sent)
    assert response.headers["location"] == "/"
    assert "Secure" in response.headers["set-cookie"]


def test_a_service_that_is_down_costs_its_own_part_and_nothing_entered(gateway):
    response = post(gateway(selector_url=f"http://127.0.0.1:{free_ports(1)[0]}"), "/appraisal", "example")
    assert "The selector service cannot be reached." in response.text
    assert "The winner is" in response.text
    assert draft_in(response)["selector"]["answers"]["planned_months"] == 40


def test_a_large_upload_never_touches_the_disk(gateway, monkeypatch, tmp_path):
    client = gateway()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no such folder"))
    padded = json.dumps(tender(3, 3)) + " " * 3_000_000
    response = post(client, "/tender", "open", files=[("tender.json", padded)])
    assert "The winner is" in response.text
    assert post(client, "/tender", "workbook", draft_in(response)).content.startswith(b"PK")


def test_a_fault_on_a_sheet_that_is_out_of_sight_brings_that_sheet_up(stack):
    draft = draft_in(opened(stack, tender(14, 4)))
    draft["contractors"]["members"][2]["ratings"]["Bidder 12"]["CF2"] = "superb"
    response = post(stack, "/tender", "ask", draft)
    assert response.status_code == 422
    assert draft_in(response)["sheet"] == {"member": draft["contractors"]["members"][2]["key"], "first": 10}
    assert marked(response) == ["Bidder 12: Reputation and standing in the industry"]


@pytest.mark.parametrize("page", ["/tender", "/appraisal"])
def test_mistyped_figures_a_missing_sheet_and_the_faults_of_a_sheet_come_all_at_once(stack, page):
    draft = draft_in(opened(stack, NAMED_RULES["lowest-over-own"].tender().model_dump(mode="json")))
    bids, members = (draft["contractors"][rows] for rows in ("bids", "members"))
    bids[0]["price"], draft["contractors"]["budget"] = "9oo", "$5"
    del members[0]["scores"]
    members[1]["scores"]["Birch"]["team"] = 999
    response = post(stack, page, "ask", draft)
    listed = re.findall(r"<li><(?:a|button) [^>]*>([^<]*)<", response.text.partition('id="inputs"')[0])
    assert sorted(listed) == [
        "Budget",
        "Name of member 1",
        "Price of bid 1",
        "The sheet of M2, Birch, Team and track record",
    ]
    assert draft_in(response)["contractors"]["members"] == members


def test_what_the_rules_mean_comes_back_once_a_slip_is_mended(stack):
    draft = draft_in(post(stack, "/tender", "show-rules", draft_in(opened(stack, tender(2, 1)))))
    budget, draft["contractors"]["budget"] = draft["contractors"]["budget"], "$5"
    (draft := draft_in(post(stack, "/tender", "", draft)))["contractors"]["budget"] = budget
    assert "Publish this digest" in post(stack, "/tender", "", draft).text


def test_an_unknown_model_is_told_with_no_name_of_a_field(stack):
    assert '<p id="problem">There is no model named' in stack.get("/models/nope/records").text


def test_a_large_tender_hides_only_the_columns_of_stated_figures_that_are_empty(stack):
    content = tender(11, 1)
    content["bids"][10]["commitment_pct"] = {"quality": 5}
    page = opened(stack, content)
    assert "Commitment on quality of bid 11" in page.text
    assert "Chance on cost of bid 1" not in page.text
    assert "Chance on cost of bid 1" in post(stack, "/tender", "", draft_in(page) | {"all_figures": True}).text


def test_a_complaint_about_a_group_marks_its_first_field(stack):
    response = opened(stack, tender(2, 1) | {"weights": {"duration": 0, "cost": 0, "quality": 0}})
    assert re.search(r'<a href="#[^"]+">Weight of duration</a>: The weights sum to zero', response.text)


def digests(response):
    return re.findall(r"[0-9a-f]{64}", response.text)[:2]


@pytest.mark.parametrize("name", ["library-made-up", "transit-station-votes", "i-35w", *NAMED_RULES])
def test_a_tender_keeps_its_digest_through_the_page_and_each_kind_of_file(stack, name):
    rule = NAMED_RULES.get(name)
    content = json.loads(rule.tender().model_dump_json() if rule else (EXAMPLES / f"{name}.json").read_bytes())
    page = opened(stack, content)
    for verb, file in [("workbook", "a.xlsx"), ("save", "a.json"), ("request", "a.json")]:
        page = post(stack, "/tender", "open", files=[(file, post(stack, "/tender", verb, draft_in(page)).content)])
    assert stack.post("/v1/contractors/rank", json=content).json()["input_digest"] in page.text


def test_members_own_files_open_with_the_workbook_or_on_top_of_the_open_tender(stack):
    whole = opened(stack, tender(3, 2))
    draft = draft_in(whole)
    members = draft["contractors"]["members"]
    uploads = [
        (f"{m['id']}.xlsx", post(stack, "/tender", "members-file", draft, value=m["key"]).content) for m in members
    ]
    members[0]["ratings"]["Bidder 1"]["CF1"] = "VL" if members[0]["ratings"]["Bidder 1"]["CF1"] != "VL" else "VH"
    del members[1]["ratings"], members[1]["importance"]
    assert digests(post(stack, "/duration", "open", draft, files=uploads)) == digests(whole) != []

    del members[0]["ratings"], members[0]["importance"]
    uploads.append(("tender.xlsx", post(stack, "/tender", "workbook", draft).content))
    assert digests(post(stack, "/tender", "open", files=uploads)) == digests(whole)


@pytest.mark.parametrize("page", VIEWS)
@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("design-build.json", "weight 75%"),
        ("questionnaire.xlsx", "The outcomes to expect"),
        ("tender.json", "The winner is"),
        ("tender.xlsx", "The winner is"),
        ("appraisal.json", "Promised by D"),
    ],
)
def test_what_a_release_saved_opens_on_any_page(stack, page, name, says):
    for file in SAVED.glob(f"*/{name}"):
        response = post(stack, page, "open", files=[(name, file.read_bytes())])
        assert response.status_code == 200
        assert says in response.text
    assert (SAVED / "0.1.0" / name).exists()


def test_a_project_that_a_release_saved_unfinished_opens_whole(stack):
    saved = (SAVED / "0.2.0" / "project.json").read_bytes()
    page = post(stack, "/appraisal", "open", files=[("project.json", saved)])
    for entry in ("Transit station (made up)", "9oo,000", "TBD", "199,000,000"):
        assert f'value="{entry}"' in page.text
    assert "What if:" in page.text
    (draft := draft_in(page))["contractors"]["bids"].pop()
    assert "The winner is Alder" in post(stack, "/appraisal", "ask", draft).text


def test_a_members_file_of_the_first_release_opens_on_top_of_its_tender(stack):
    old = SAVED / "0.1.0"
    whole = opened(stack, json.loads((old / "tender.json").read_bytes()))
    del (draft := draft_in(whole))["contractors"]["members"][0]["scores"]
    merged = post(stack, "/tender", "open", draft, files=[("member.xlsx", (old / "member.xlsx").read_bytes())])
    assert digests(merged) == digests(whole) != []


def test_the_commands_take_a_saved_project(stack, cli, tmp_path):
    page = post(stack, "/appraisal", "example")
    (saved := tmp_path / "project.json").write_bytes(post(stack, "/tender", "save", draft_in(page)).content)
    assert json.loads(cli("contractors", "rank", saved, "--json").stdout)["input_digest"] in page.text
    for command in (["appraise"], ["selector", "assess"], ["duration", "estimate"]):
        assert "Transit station" in cli(*command, saved).stdout

    (draft := draft_in(page))["contractors"]["bids"][0]["excluded"] = "TBD"
    saved.write_bytes(post(stack, "/tender", "save", draft).content)
    assert "Is this a reason?" in cli("contractors", "rank", saved).stderr


def test_a_good_file_that_is_not_ready_to_rank_opens_with_no_fault(stack):
    response = opened(stack, tender(3, 2) | {"members": [{"id": "Chair"}]})
    assert response.status_code == 200
    assert "There is no answer yet" in response.text
    assert 'role="alert"' not in response.text
    assert marked(response) == []


def test_the_faults_of_a_long_sheet_come_all_at_once(stack):
    rows = ["id,floors_above", *(f"p{number},{-1 if number in (3, 1100) else 5}" for number in range(1200))]
    draft = {"duration": {"model": "taipei-buildings"}}
    response = post(stack, "/duration", "ask", draft, files=[("a.csv", "\n".join(rows))])
    assert re.findall(r"a\.csv, row (\d+), column B", response.text) == ["5", "1102"]


def test_a_key_that_may_not_score_has_no_upload_read(gateway):
    secret, entry = new_key("recorder", ("record",))
    headers = {"authorization": f"Bearer {secret}"}
    response = post(gateway(api_keys=entry), "/tender", "open", files=[("a.xlsx", b"PK\x03\x04")], headers=headers)
    assert response.status_code == 403


def test_a_recording_that_times_out_says_that_it_may_have_been_stored(gateway, serve):
    slow = FastAPI()

    @slow.post("/v1/selector/outcomes")
    async def record():
        await asyncio.sleep(1)

    client = gateway(selector_url=str(serve(slow).base_url), deadline_seconds=0.3)
    response = post(client, "/design-build", "record", {"finished": {"id": "depot"}})
    assert response.status_code == 504
    assert "It may have been stored" in response.text


def in_two_stages():
    """One starter stands in as the planning stage of the other, so that nothing has to be trained."""
    folder = files("bidwright.duration") / "starters"
    late, early = (
        Bundle.unpack((folder / f"{name}.bwmodel").read_bytes())
        for name in ("taipei-buildings", "us-military-construction")
    )
    parts = {MAIN_GRAPH: late, PLANNING_GRAPH: early}
    inputs = {field["id"]: field for each in parts.values() for field in each.card["inputs"]}
    spec = {graph: each.spec[MAIN_GRAPH] for graph, each in parts.items()}
    stages = [
        {"stage": stage, "inputs": spec[graph]["inputs"], "evaluation": parts[graph].card["evaluation"]}
        for stage, graph in STAGE_GRAPHS.items()
    ]
    card = late.card | {"inputs": list(inputs.values()), "stages": stages}
    return Bundle("duration", card, spec, {graph: each.graphs[MAIN_GRAPH] for graph, each in parts.items()})


def test_a_model_in_two_stages_is_asked_at_the_stage_chosen(gateway, serve, settings, store):
    store.registry.add("staged", in_two_stages())
    service = serve(create_duration(settings))
    client, seen = gateway(duration_url=str(service.base_url)), set()
    for stage in ({}, {"stage": "planning"}):
        request = {"model": "staged", "projects": [{"inputs": {"basements": 2}}], **stage}
        (estimate,) = service.post("/v1/duration/estimate", json=request).json()["estimates"]
        seen.add(median := f"<dd>{figures.number(estimate['days'])} days</dd>")
        typed = post(client, "/duration", "ask", {"duration": request}).text
        uploaded = post(client, "/duration", "open", {"duration": request}, files=[("a.csv", "id,basements\nA,2")]).text
        for page in (typed, uploaded):
            assert median in page
            assert ('<option value="planning" selected>' in page) == bool(stage)
            assert ("Basement floors is not an input at this stage" in page) == bool(stage)
            assert "It has seen 0 to 9. Not used at the planning stage." in page
    assert len(seen) == 2
    assert "Planning stage, 7 inputs" in client.get("/duration/models/staged").text


def test_the_design_build_card_names_questions_by_their_labels(stack):
    card = stack.get("/design-build/model").text
    assert "How well the scope is defined" in card
    assert "scope_definition" not in card
    assert all(str(escape(each["source"][1:])) in card for each in stack.get("/v1/selector/model").json()["effects"])


def test_a_ratio_that_the_list_lacks_says_which_criterion_it_favours(stack):
    pairs = [{"a": "conformance", "b": "budget_variance", "ratio": 0.25}]
    page = post(stack, "/design-build", "", {"selector": {"priorities": {"comparisons": pairs}}})
    assert '<option value="0.25" selected>Budget variance, 4 times as much</option>' in page.text


@pytest.mark.parametrize("page", ["/design-build", "/appraisal"])
def test_saved_work_opens_to_the_same_answer(stack, page):
    def result(response):
        return re.search(r'<div class="sheet result".*<div id="inputs"', response.text, re.DOTALL)[0]

    first = post(stack, page, "example")
    saved = post(stack, page, "save", draft_in(first))
    assert result(post(stack, page, "open", files=[("saved.json", saved.content)])) == result(first)


@pytest.mark.parametrize("page", ["/design-build", "/duration"])
def test_the_blank_workbook_opens_to_its_example_and_says_so(stack, page):
    draft = {"duration": {"model": "taipei-buildings"}}
    response = post(stack, page, "open", draft, files=[("blank.xlsx", post(stack, page, "workbook", draft).content)])
    assert response.status_code == 200
    assert re.search(r'<p class="notice">[^<]*Example', response.text)


@pytest.mark.parametrize("file", [("a.json", b"{"), ("a.json", b"[]"), ("a.xlsx", b"PK\x03\x04"), ("a.pdf", b"%PDF")])
@pytest.mark.parametrize("page", VIEWS)
def test_a_file_that_cannot_be_read_leaves_the_form_as_it_was(stack, page, file):
    draft = {"duration": {"model": "taipei-buildings"}, "contractors": {"title": "Mine"}}
    response = post(stack, page, "open", draft, files=[file])
    assert 400 <= response.status_code < 500
    assert 'role="alert"' in response.text
    assert draft_in(response)["contractors"]["title"] == "Mine"


@pytest.mark.parametrize("body", [b"", b"draft=%FF", b"\xff", b"draft=e30&do=e30", b"a=1&" * 9000])
def test_a_post_that_is_not_our_form_is_refused_in_words(stack, body):
    response = stack.post("/tender", content=body, headers={"content-type": "application/x-www-form-urlencoded"})
    assert response.status_code == 400
    assert "The form could not be read" in response.text


@pytest.fixture(scope="module")
def full_draft(stack):
    return draft_in(post(stack, "/appraisal", "example"))


BUTTONS = [
    (page.path, verb)
    for page in PAGES
    if page.path in VIEWS
    for verb in ("", *page.actions)
    if verb not in ("record", "example")
]
ODD = st.sampled_from([None, True, -1, 0, 1.5, 1e300, "", "x", "summary", [], [None], [[]], {}, {"key": []}, [{}]])


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.data())
@pytest.mark.slow
def test_no_draft_and_no_button_makes_a_page_fail(stack, full_draft, data):
    node = draft = copy.deepcopy(full_draft)
    while True:
        step = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[step] and isinstance(node[step], dict | list) and data.draw(st.integers(0, 3))):
            break
        node = node[step]
    node[step] = data.draw(ODD)
    page, verb = data.draw(st.sampled_from(BUTTONS))
    path = data.draw(st.sampled_from([[], [0], ["bids"], ["member"], ["factors", "cost"], ["tally", "items"]]))
    assert post(stack, page, verb, draft, path=path, value=data.draw(ODD)).status_code < 500


def test_a_text_that_may_name_a_rival_holds_its_debrief_until_it_is_cleared_on_the_page(stack):
    content = json.loads((EXAMPLES / "school-roofs-made-up.json").read_bytes())
    content["consensus"]["reasons"]["Alder"]["team"] = "It has laid <b>cedar</b> shingles."
    refused = post(stack, "/tender", "document", draft_in(opened(stack, content)), value="debrief")
    assert "may name Cedar: “It has laid &lt;b&gt;cedar&lt;/b&gt; shingles.”" in refused.text
    button = re.search(r'value="([^"]+)" data-verb="clear-text"', refused.text)[1]
    cleared = stack.post("/tender", data={"draft": shrink(draft_in(refused)), "do": button})
    assert "It has laid &lt;b&gt;cedar" in post(stack, "/tender", "document", draft_in(cleared), value="debrief").text
    assert "Please correct" not in post(stack, "/tender", "document", draft_in(cleared), value="debrief").text
    [path] = draft_in(cleared)["contractors"]["names_checked"]
    again = post(stack, "/tender", "check-text", draft_in(cleared), value=path)
    assert "may name Cedar" in post(stack, "/tender", "document", draft_in(again), value="debrief").text
