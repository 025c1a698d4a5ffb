import asyncio
import copy
import json
import re
import tempfile
from importlib.resources import files

import pytest
from fastapi import FastAPI
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markupsafe import escape

from benchmarks.tenders import tender
from bidwright.duration.app import create_app as create_duration
from bidwright.duration.model.stored import MAIN_GRAPH, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.presentation import figures
from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from bidwright.store.bundle import Bundle
from bidwright.workbench.pages import PAGES
from tests.support.processes import ROOT
from tests.workbench.steps import Project, post
from tests.workbench.tenders import DOCUMENTS, NORTH, SAVED, by_rule, digests


def test_pages_are_private_and_stay_out_of_the_api_document(stack):
    headers = stack.get("/models").headers
    assert headers["cache-control"] == "no-store"
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert not {"/", "/sign-in", *(page.path for page in PAGES)} & set(stack.get("/openapi.json").json()["paths"])


def test_every_button_in_a_template_has_an_action():
    """An action's name is its verb, so renaming one could leave a button without it."""
    texts = [each.read_text(encoding="utf-8") for each in ROOT.glob("services/bidwright/workbench/**/*.html")]
    verbs = {verb for text in texts for verb in re.findall(r'button\("[^"]*", "([a-z-]+)"', text)}
    assert len(verbs) > 40
    assert verbs <= {verb for page in PAGES for verb in page.actions}


def test_it_can_be_turned_off(gateway):
    client = gateway(workbench=False)
    assert [client.get(path).status_code for path in ("/", "/models", "/sign-in", "/readyz")] == [404, 404, 404, 200]


def test_signing_in_leads_only_to_our_own_pages_and_is_secure_on_https(gateway):
    secret, entry = new_key("clerk", ("score",))
    sent = {"data": {"key": secret, "page": "//elsewhere.example"}, "headers": {"x-forwarded-proto": "https"}}
    response = gateway(api_keys=entry).post("/sign-in", **sent)
    assert response.headers["location"] == "/"
    assert "Secure" in response.headers["set-cookie"]


def test_an_unknown_model_is_told_with_no_name_of_a_field(stack):
    assert '<p id="problem">There is no model named' in stack.get("/models/nope/records").text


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


def test_the_design_build_card_names_questions_by_their_labels(stack):
    card = stack.get("/design-build/model").text
    assert "How well the scope is defined" in card
    assert "scope_definition" not in card
    assert all(str(escape(each["source"][1:])) in card for each in stack.get("/v1/selector/model").json()["effects"])


def test_a_service_that_is_down_costs_only_its_own_part(gateway):
    project = Project(gateway(selector_url=f"http://127.0.0.1:{free_ports(1)[0]}"), "example")
    assert "The selector service cannot be reached." in project.first_page.text
    assert "The winner is" in project.first_page.text
    assert "What you entered here is kept" in project.get("delivery").text


def test_a_large_upload_never_reaches_a_temporary_file(gateway, monkeypatch, tmp_path):
    client = gateway()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no such folder"))
    project = Project(client, "open", files=[("tender.json", json.dumps(tender(3, 3)) + " " * 3_000_000)])
    assert "The winner is" in project.first_page.text
    assert project.press(DOCUMENTS, "workbook").content.startswith(b"PK")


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
def test_what_the_first_release_saved_opens_as_a_project_or_into_one(stack, name, says):
    files = [(name, (SAVED / "0.1.0" / name).read_bytes())]
    assert says in Project(stack, "open", files=files).first_page.text
    assert says in Project(stack).press("file", "open", files=files).text


def test_a_project_that_a_release_saved_unfinished_opens_whole(stack):
    project = Project.of(stack, json.loads((SAVED / "0.2.0" / "project.json").read_bytes()))
    pages = project.first_page.text + project.get("duration").text
    for entry in ("Transit station (made up)", "9oo,000", "TBD", "199,000,000"):
        assert f'value="{entry}"' in pages
    assert "What if:" in project.get("delivery").text
    project.press("tender/bids", "remove", path=["bids"], value=project.keys("bids")[-1])
    assert "The winner is Alder" in project.get("appraisal").text


def test_the_commands_take_a_saved_project_and_verify_its_record(stack, cli, tmp_path):
    project, saved, record = Project(stack, "example"), tmp_path / "project.json", tmp_path / "record.json"
    saved.write_bytes(project.press("file", "save").content)
    assert json.loads(cli("contractors", "rank", saved, "--json").stdout)["input_digest"] in digests(project)
    for command in (["appraise"], ["selector", "assess"], ["duration", "estimate"]):
        assert "Transit station" in cli(*command, saved).stdout
    record.write_bytes(project.press(DOCUMENTS, "record-json").content)
    (workbook := tmp_path / "tender.xlsx").write_bytes(project.press(DOCUMENTS, "workbook").content)
    assert "Verified" in cli("contractors", "verify", record, workbook).stdout

    project.type(["contractors", "bids", project.keys("bids")[0], "excluded"], "TBD")
    saved.write_bytes(project.press("file", "save").content)
    assert "Is this a reason?" in cli("contractors", "rank", saved).stderr


@pytest.mark.parametrize(
    ("page", "verb", "value"),
    [
        ("delivery", "report", None),
        ("duration", "report", None),
        ("appraisal", "report", None),
        (DOCUMENTS, "document", "summary"),
    ],
)
def test_reports_carry_the_projects_name(stack, page, verb, value):
    project = Project(stack, "example")
    project.type(["name"], "Quay")
    project.type(["contractors", "title"], "")
    report = project.press(page, verb, value=value)
    assert "filename*=UTF-8''Quay%20-%20" in report.headers["content-disposition"]
    assert "<h1>Quay</h1>" in report.text


def test_the_faults_of_a_long_sheet_come_all_at_once(stack):
    rows = ["id,floors_above", *(f"p{number},{-1 if number in (3, 1100) else 5}" for number in range(1200))]
    project = Project(stack, path=["taipei-buildings"])
    response = project.press("duration", "estimate-sheet", files=[("a.csv", "\n".join(rows))])
    assert re.findall(r"a\.csv, row (\d+), column B", response.text) == ["5", "1102"]


def test_a_key_that_may_not_score_has_no_upload_read(gateway):
    secret, entry = new_key("recorder", ("record",))
    headers = {"authorization": f"Bearer {secret}"}
    response = post(gateway(api_keys=entry), "/", "open", files=[("a.xlsx", b"PK\x03\x04")], headers=headers)
    assert response.status_code == 403


def test_a_recording_that_times_out_says_that_it_may_have_been_stored(gateway, serve):
    slow = FastAPI()

    @slow.post("/v1/selector/outcomes")
    async def record():
        await asyncio.sleep(1)

    project = Project(gateway(selector_url=str(serve(slow).base_url), deadline_seconds=0.3))
    project.type(["finished", "id"], "depot")
    response = project.press("delivery", "record")
    assert response.status_code == 504
    assert "It may have been stored" in response.text


def test_a_model_in_two_stages_is_asked_at_the_stage_chosen(gateway, serve, settings, store):
    store.registry.add("staged", in_two_stages())
    service = serve(create_duration(settings))
    client, seen = gateway(duration_url=str(service.base_url)), set()
    for stage in ({}, {"stage": "planning"}):
        request = {"model": "staged", "projects": [{"inputs": {"basements": 2}}], **stage}
        (estimate,) = service.post("/v1/duration/estimate", json=request).json()["estimates"]
        seen.add(median := f"<dd>{figures.number(estimate['days'])} days</dd>")
        project = Project.of(client, request)
        uploaded = project.press("duration", "estimate-sheet", files=[("a.csv", "id,basements\nA,2")])
        for page in (project.first_page.text, uploaded.text):
            assert median in page
            assert ('<option value="planning" selected>' in page) == bool(stage)
            assert ("Basement floors is not an input at this stage" in page) == bool(stage)
            assert "It has seen 0 to 9. Not used at the planning stage." in page
    assert len(seen) == 2
    assert "Planning stage, 7 inputs" in client.get("/duration/models/staged").text


def test_a_ratio_that_the_list_lacks_says_which_criterion_it_favours(stack):
    pairs = [{"a": "conformance", "b": "budget_variance", "ratio": 0.25}]
    page = Project.of(stack, {"answers": {}, "priorities": {"comparisons": pairs}}).first_page
    assert '<option value="0.25" selected>Budget variance, 4 times as much</option>' in page.text


@pytest.mark.parametrize(("page", "verb"), [("delivery", "open"), ("duration", "estimate-sheet")])
def test_the_blank_workbook_opens_to_its_example_and_says_so(stack, page, verb):
    project = Project(stack, path=["taipei-buildings"])
    response = project.press(page, verb, files=[("blank.xlsx", project.press(page, "workbook").content)])
    assert response.status_code == 200
    assert re.search(r'<p class="notice">[^<]*Example', response.text)


@pytest.mark.parametrize(
    "file", [("a.json", b"{"), ("a.json", b"[]"), ("a.xlsx", b"PK\x03\x04"), ("a.csv", b"a,b\n1,2")]
)
@pytest.mark.parametrize("page", ["delivery", "tender/rules", "file"])
def test_a_file_that_cannot_be_read_leaves_the_project_as_it_was(stack, page, file):
    project = Project.of(stack, NORTH)
    before, response = project.saved.content, project.press(page, "open", files=[file])
    assert 400 <= response.status_code < 500
    assert 'role="alert"' in response.text
    assert project.saved.content == before


@pytest.mark.parametrize("body", [b"do=%FF", b"\xff", b"do=e30", b"json:a=%7B", b"a=1&" * 9000], ids=len)
def test_a_post_that_is_not_our_form_is_refused_in_words(stack, body):
    response = stack.post("/", content=body, headers={"content-type": "application/x-www-form-urlencoded"})
    assert response.status_code == 400
    assert "The form could not be read" in response.text


@pytest.fixture(scope="module")
def full_project(stack):
    project = Project(stack, "example")
    project.press("file", "open", files=[("a.json", json.dumps(by_rule("lowest-over-own")))])
    return project.saved.content


BUTTONS = [
    (page.path.partition("{project}/")[2], verb)
    for page in PAGES
    if "{project}/" in page.path and not page.json
    for verb in ("", *page.actions)
    if verb not in ("record", "example", "open")
]
ODD = st.sampled_from([None, True, -1, 0, 1.5, 1e300, "", "x", "summary", [], [None], [[]], {}, {"key": []}, [{}]])


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.data())
@pytest.mark.slow
def test_no_saved_file_and_no_button_makes_a_page_fail(stack, full_project, data):
    node = saved = copy.deepcopy(full_project)
    while True:
        step = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[step] and isinstance(node[step], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[step]
    node[step] = data.draw(ODD)
    opened = post(stack, "/", "open", files=[("a.json", json.dumps(saved))])
    assert opened.status_code < 500
    if address := re.search(r'action="(/projects/\w+)', opened.text):
        page, verb = data.draw(st.sampled_from(BUTTONS))
        path = data.draw(st.sampled_from([[], [0], ["bids"], ["members"], ["factors", "cost"], ["tally", "items"]]))
        assert post(stack, f"{address[1]}/{page}", verb, path=path, value=data.draw(ODD)).status_code < 500
