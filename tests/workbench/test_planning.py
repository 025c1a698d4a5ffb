"""The planner's whole job, with no terminal. The test plays the trainer, so that it decides when a job runs."""

import json
import re
from contextlib import closing
from contextvars import copy_context

import httpx
import pytest
from playwright.sync_api import expect

from bidwright.duration import workflows
from bidwright.duration.app import create_app as create_duration
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.service import DurationService
from bidwright.selector.app import create_app as create_selector
from bidwright.serving.credentials import new_key
from bidwright.serving.settings import Settings
from bidwright.store.store import Store
from bidwright.tables.reader import read_file
from bidwright.trainer.job import run
from tests.duration.intake.support import INPUTS
from tests.support.processes import EXAMPLES
from tests.workbench.people import Browser
from tests.workbench.steps import (
    Project,
    answer,
    button,
    download,
    field,
    fill,
    fits_a_phone,
    follow,
    press,
    serious_violations,
    settle,
    start,
    unfold,
    upload,
    visit,
)

EXPORT, NEXT, FIRMS = (EXAMPLES / f"{name}-simulated.csv" for name in ("export", "next-export", "firms"))
PREVIEW = "See what it would change"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    settings = Settings(database_url=f"sqlite:///{tmp_path_factory.mktemp('fitted')}/empty.db")
    with closing(Store.open(settings.database)) as empty:
        tables = {"works": EXPORT, "firms": FIRMS}
        return {name: workflows.fit(empty, name, read_training_table(read_file(file))) for name, file in tables.items()}


@pytest.fixture
def api(fitted, store, serve, settings):
    """A duration service of this test's own, with the models "works" and "firms"."""
    for name, model in fitted.items():
        workflows.register(DurationService(store), name, model)
    return serve(create_duration(settings))


@pytest.fixture
def site(api, gateway):
    return str(gateway(duration_url=str(api.base_url)).base_url).rstrip("/")


@pytest.fixture
def train(store):
    """A training sets the author, which must not outlast it."""
    return lambda: copy_context().run(run, store, store.trainings.claim(), lambda step, share: None)


def edited(path, source, old, new):
    path.write_text(source.read_text("utf-8").replace(old, new), "utf-8")
    return path


def imports(api):
    return [each for each in api.get("/v1/duration/imports?model=works").json()["imports"] if "undone" not in each]


def record(api, name="SIM-00001"):
    return api.get(f"/v1/duration/outcomes/{name}?model=works").json()[-1]["project"]


def other_tab(page):
    tab = page.context.new_page()
    visit(tab, page.url)
    return tab


def is_sound(page):
    """It names no command, is accessible, and fits a phone."""
    unfold(page)
    assert not re.search(r"bidwright |pip install| --[a-z]", page.locator("main").inner_text())
    assert serious_violations(page) == []
    return fits_a_phone(page)


def test_a_planner_confirms_the_columns_and_trains(page, site, api, train, tmp_path):
    visit(page, f"{site}/train")
    expect(answer(page)).to_contain_text("No trainer is running")
    upload(page, FIRMS, "Read the columns")
    upload(page, EXPORT, "Train")
    expect(answer(page)).to_contain_text("This is another file, so nothing was trained")
    expect(answer(page)).to_contain_text("105 finished and 19 running")
    assert is_sound(page)
    field(page, "What Basements holds").select_option("hindsight")
    fill(page, {"Name of the model": "taipei-buildings"})
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("That name is taken")
    assert api.get("/v1/trainings").json()["trainings"] == []

    fill(page, {"Name of the model": "our-works"})
    press(page, "Train")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(answer(page)).not_to_contain_text("105 finished")
    train()
    expect(answer(page)).to_contain_text("Version 1 is live")
    inputs = {each["id"] for each in api.get("/v1/duration/models/our-works").json()["inputs"]}
    assert inputs & {"Building Use", "Basements"} == {"Building Use"}
    press(page, "Estimate a project")
    fill(page, {"Start date": "2027-03-01", "Deadline": "2026-01-01"})
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("before the start")


def test_questions_with_no_proposal_are_answered_on_the_page_and_a_column_is_confirmed(page):
    visit(page, "/train")
    upload(page, INPUTS / "finished-then-closed.csv", "Read the columns")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was trained")
    page.get_by_label(re.compile("^“Service suspended”")).select_option("finished")
    press(page, "Check again")
    expect(answer(page)).to_contain_text("46 finished and 8 running")

    upload(page, INPUTS / "revised-date-and-share-spent.csv", "Check again")
    expect(answer(page)).to_contain_text("may be forecasts")
    expect(field(page, "What % Used holds")).to_have_value("unconfirmed")
    field(page, "What % Used holds").select_option("input")
    field(page, "The file is true as of").fill("2018-06-30")
    press(page, "Check again")
    expect(answer(page)).to_contain_text("32 finished and 28 running")
    expect(answer(page)).not_to_contain_text("may be forecasts")
    expect(field(page, "Kind of % Used")).to_have_value("number")

    upload(page, EXPORT, "Check again")
    expect(field(page, "The file is true as of")).to_have_value("")


def test_a_column_that_is_made_a_status_gets_a_drop_down_for_each_word(page):
    visit(page, "/train")
    upload(page, EXPORT, "Read the columns")
    field(page, "What Stage holds").select_option("ignore")
    field(page, "What Building Use holds").select_option("status")
    press(page, "Check again")
    for word in page.get_by_label(re.compile("^“.* means$")).all():
        word.select_option("finished")
    page.get_by_label(re.compile("^“depot”")).select_option("cancelled")
    press(page, "Check again")
    expect(answer(page)).to_contain_text(f"{EXPORT.read_text('utf-8').count(',depot,')} cancelled")


def test_a_corrected_sheet_is_sent_again_under_its_name(page, site, api, train, tmp_path):
    visit(page, f"{site}/train")
    upload(page, FIRMS, "Read the columns")
    fill(page, {"Name of the model": "works"})
    press(page, "Train")
    expect(answer(page)).to_contain_text("Is this the right file for this model?")

    visit(page, f"{site}/models/works/versions")
    follow(page, "Send a corrected sheet, or change its columns")
    upload(page, edited(tmp_path / "fixed.csv", EXPORT, ",4806000,", ",4906000,"), "Read the columns")
    press(page, "Train")
    expect(field(page, "The file is true as of")).to_have_accessible_description(re.compile("On what day"))
    fill(page, {"The file is true as of": "2026-06-10"})
    press(page, "Train")
    expect(answer(page)).to_contain_text("1 would be updated")
    assert api.get("/v1/trainings").json()["trainings"] == []
    press(page, "Train a new version of works")
    train()
    expect(answer(page)).to_contain_text("Version 2 is ready, and version 1 is live")
    assert record(api)["inputs"]["Award Amount"] == 4906000


def test_an_export_is_recorded_only_as_it_was_previewed_and_can_be_undone(page, site, api):
    visit(page, f"{site}/models/works/imports")
    upload(page, NEXT, PREVIEW)
    expect(answer(page)).to_contain_text("5 added, 19 updated")
    expect(answer(page)).to_contain_text("taken to have been true on 29 September 2026")
    assert is_sound(page)
    fill(page, {"The file is true as of": "2026-09-30"})
    press(page, "Record it")
    expect(answer(page)).to_contain_text("Nothing was stored")
    assert len(imports(api)) == 1

    stale = other_tab(page)
    upload(stale, NEXT, PREVIEW)
    page.bring_to_front()
    expect(answer(page)).to_be_focused()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Record it":
            break
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("The export is recorded")
    press(stale, "Record it")
    expect(answer(stale)).to_contain_text("Nothing was stored")
    assert [each["as_of"] for each in imports(api)] == ["2026-06-10", "2026-09-30"]

    page.reload()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, f"Undo import {imports(api)[-1]['number']}")
    expect(answer(page)).to_contain_text("is undone")
    assert len(imports(api)) == 1


def test_a_doubtful_export_waits_for_its_answers_and_lists_what_is_held(page, site, api, tmp_path):
    visit(page, f"{site}/models/works/imports")
    upload(page, edited(tmp_path / "other.csv", NEXT, "Job No,", "Ref,"), PREVIEW)
    expect(answer(page)).to_contain_text("Is this the right file?")
    upload(page, FIRMS, PREVIEW)
    expect(page.locator("main")).to_contain_text("Is this the right file for this model?")
    expect(button(page, "Record it")).to_have_count(0)

    reused = edited(tmp_path / "a.csv", NEXT, "01/14/2016,01/01/2017,01/28/2017", "01/14/2025,01/01/2026,01/28/2026")
    upload(page, edited(tmp_path / "b.csv", reused, "00002,housing,2,Closed", "00002,housing,2,Zed"), "Check again")
    page.get_by_label(re.compile("^“Zed”")).select_option("finished")
    press(page, PREVIEW)
    expect(answer(page)).to_contain_text("SIM-00001: This looks like another project")
    press(page, "Record it")
    assert (len(imports(api)), record(api)["start_date"]) == (2, "2016-01-14")


def test_the_board_paper_is_made_for_a_day_by_a_column_and_of_a_sheet(page, site, api, tmp_path):
    api.post("/v1/duration/records", data={"model": "works"}, files={"file": (NEXT.name, NEXT.read_bytes())})
    visit(page, f"{site}/models/works/portfolio")
    field(page, "The input to add up").select_option("Basements")
    fill(page, {"Changes since": "2026-06-10", "Totals by": "Building Use"})
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("since=2026-06-10"))
    expect(page.locator(".view")).to_contain_text("hospital")
    expect(page.locator(".view")).to_contain_text("Basements, of those that miss it")
    assert is_sound(page)
    assert "10 June 2026" in download(page, "Download the report", tmp_path).read_text("utf-8")
    assert download(page, "Download the workbook", tmp_path).name == "works-board-paper.xlsx"

    visit(page, f"{site}/models/works/portfolio?on=2026-06-10")
    expect(page.locator(".view")).to_contain_text("19 projects")
    fill(page, {"As it stood on": "2001-01-01"})
    press(page, "Show the paper")
    expect(field(page, "As it stood on")).to_have_accessible_description(re.compile("No running project"))
    fill(page, {"As it stood on": "", "Totals by": "Colour"})
    press(page, "Show the paper")
    expect(field(page, "Totals by")).to_have_attribute("aria-invalid", "true")

    fill(page, {"Totals by": ""})
    (few := tmp_path / "few.csv").write_text("id,start_date\nA,2040-01-01\nB,2040-02-01")
    upload(page, few, "Forecast")
    assert "2 projects" in download(page, "Download the report", tmp_path).read_text("utf-8")


def test_an_edit_left_unsaved_neither_looks_stored_nor_is_saved_with_the_next(page, site, api):
    before = record(api)
    visit(page, f"{site}/models/works/records")
    fill(page, {"Search by id or by any value": "sim-00001"})
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("1 project found")
    follow(page, "SIM-00001")
    for come_back in (page.go_back, lambda: follow(page, "SIM-00001")):
        fill(page, {"Building Use": "castle"})
        follow(page, "Records")
        come_back()
        expect(field(page, "Building Use")).to_have_value("housing")
    fill(page, {"Basements": "2"})
    press(page, "Save the correction")
    assert record(api) == before | {"inputs": before["inputs"] | {"Basements": 2}}
    expect(page.locator("#history")).to_contain_text("Basements: 1 to 2")
    assert imports(api)[-1]["kind"] == "edit"
    assert is_sound(page)


def test_edits_in_two_tabs_both_stand_and_on_one_field_the_second_is_told(page, site, api):
    visit(page, f"{site}/models/works/record?id=SIM-00001")
    second = other_tab(page)
    fill(page, {"Basements": "2", "Building Use": "depot"})
    press(page, "Save the correction")
    fill(second, {"Basements": "3", "Finished on": "2017-02-01"})
    press(second, "Save the correction")
    expect(field(second, "Basements")).to_have_accessible_description(re.compile("This became “2”"))
    assert record(api)["end_date"] == "2017-01-28"
    press(second, "Save the correction")
    now = record(api)
    assert (now["inputs"]["Basements"], now["inputs"]["Building Use"], now["end_date"]) == (3, "depot", "2017-02-01")

    press(second, "Withdraw")
    fill(page, {"Basements": "0"})
    press(page, "Save the correction")
    expect(page.get_by_role("alert")).to_contain_text("Your edit was not saved")
    press(page, "Reinstate")
    assert record(api) == now


def test_records_are_listed_with_their_titles(page, request, store, tmp_path):
    header, *rows = EXPORT.read_text("utf-8").splitlines()
    titled = [f"{header},Title", *(f"{row},New roof for the hall at site {place}" for place, row in enumerate(rows))]
    (file := tmp_path / "titled.csv").write_text("\n".join(titled), "utf-8")
    model = workflows.fit(store, "titled", read_training_table(read_file(file)))
    workflows.register(DurationService(store), "titled", model)
    visit(page, request.getfixturevalue("site") + "/models/titled/records")  # started once the model is stored
    expect(page.get_by_role("rowheader", name="SIM-00002")).to_contain_text("New roof for the hall at site 1")


def test_a_running_project_is_given_its_finish(page, site, api):
    visit(page, f"{site}/models/works/record?id=SIM-00096")
    fill(page, {"Finished on": "2026-08-01"})
    press(page, "Save the correction")
    assert record(api, "SIM-00096")["end_date"] == "2026-08-01"
    expect(field(page, "Still running on")).to_have_value("")
    expect(page.locator("#history")).to_contain_text("finished on: 2026-08-01")
    assert "_" not in page.locator("#history").inner_text()


def test_a_known_id_does_not_take_the_open_projects_answers(page, gateway, serve, settings):
    selector = serve(create_selector(settings))
    depot = {
        "id": "depot/1",
        "completed_on": "2025-06-30",
        "answers": {"complexity": 2},
        "outcomes": {"conformance": 5},
    }
    selector.post("/v1/selector/outcomes", json={"projects": [depot]})
    start(page, "Delivery", gateway(selector_url=str(selector.base_url)).base_url)
    field(page, "Technical complexity").select_option("5")
    unfold(page)
    fill(page, {"Your id for the project": "depot/1", "Completed on": "2026-01-31", "Satisfaction, 1 to 6": "3"})
    press(page, "Record the outcome")
    expect(page.get_by_role("alert")).to_contain_text("is already recorded")
    answer(page).get_by_role("link", name="Open its record").click()
    settle(page)
    expect(field(page, "Technical complexity")).to_have_value("2")
    fill(page, {"Schedule growth, %": "4"})
    press(page, "Save the correction")
    (stored,) = selector.get("/v1/selector/outcomes").json()["records"]
    assert stored["project"] == depot | {"outcomes": {"conformance": 5, "schedule_growth_pct": 4}}


def test_names_are_merged_and_a_firm_gets_a_report_of_its_own(page, site, api, tmp_path):
    def firms():
        return {each["name"] for each in api.get("/v1/duration/contractors?model=firms").json()["contractors"]}

    visit(page, f"{site}/models/works/contractors")
    expect(page.locator("main")).to_contain_text("There are no track records yet")
    visit(page, f"{site}/models/firms/contractors")
    unfold(page)
    fill(page, {"The name": "C"})
    field(page, "Is the same firm as").select_option("D")
    press(page, "Merge")
    assert firms() & {"C", "D"} == {"D"}
    assert is_sound(page)
    press(page, "Separate C")
    assert firms() >= {"C", "D"}

    page.get_by_label("A firm's own report").select_option("D")
    press(page, "Open its report")
    report = download(page, "Download the report", tmp_path)
    assert report.name == "d-track-record.html"
    assert [job for job in ("J0", "J1") if f">{job}<" in report.read_text("utf-8")] == ["J0"]


def test_an_appraisal_shows_track_records(page, site, tmp_path):
    tender = json.loads((EXAMPLES / "transit-station.json").read_bytes())
    request = {"contractors": tender, "duration": {"model": "firms", "projects": [{"inputs": {"planned_days": 900}}]}}
    (tmp_path / "station.json").write_text(json.dumps(request), "utf-8")
    visit(page, f"{site}/")
    upload(page, tmp_path / "station.json")
    expect(answer(page)).to_contain_text("The bidders' track records")


def test_members_are_shown_track_records_before_they_score_or_the_record_says_that_it_was_late(site):
    tender = json.loads((EXAMPLES / "footbridge-points-made-up.json").read_bytes())
    unscored = {name: tender[name] for name in ("award_method", "tally")}
    unscored |= {"bids": [{"bidder": "Alder"}, {"bidder": "Birch", "months": 9}], "members": [{"id": "Mia"}]}

    def shown(tender):
        project = Project.of(
            client, {"contractors": tender, "duration": {"model": "firms", "projects": [{"inputs": {}}]}}
        )
        project.press("tender/scores", "show-records")
        return [bid.get("track_record") for bid in project.saved.rows("contractors", "bids")]

    with httpx.Client(base_url=site) as client:
        untimed, timed = shown(unscored)
        assert ("on record" in untimed, "promised" in untimed, "promised 9 months" in timed) == (True, False, True)
        assert ("Scoring had begun" in timed, "Scoring had begun" in shown(tender)[0]) == (False, True)


def test_versions_are_compared_on_the_same_records_and_one_is_live(page, site, api, store, train):
    api.post("/v1/duration/records", data={"model": "works"}, files={"file": (NEXT.name, NEXT.read_bytes())})
    visit(page, f"{site}/models/works/versions")
    press(page, "Retrain on its records")
    press(page, "Cancel")
    expect(answer(page)).to_contain_text("cancelled, and made no new version")
    follow(page, "Try again")
    press(page, "Retrain on its records")
    train()
    expect(page.get_by_role("group", name="Comparison")).to_contain_text("On the same")
    training = page.url
    follow(page, "Compare the versions")
    expect(page.get_by_role("group", name="Versions")).to_contain_text(re.compile(r"\d against .*, on the same"))
    was_live = next(each.version for each in store.registry.versions("works") if each.live)
    press(page, f"Make it live: version {3 - was_live}")
    expect(page.get_by_role("cell", name="Live", exact=True)).to_have_count(1)
    assert is_sound(page)
    stale = other_tab(page)
    visit(page, training)
    said = re.findall(r"ersion (\d) (?:is|is now|stays) live", page.locator("main").inner_text())
    assert set(said) == {str(3 - was_live)}

    follow(page, "Compare the versions")
    press(page, f"Roll back to version {was_live}")
    press(stale, f"Roll back to version {was_live}")
    expect(stale.get_by_role("alert")).to_contain_text("nothing was rolled back")
    expect(stale.get_by_role("heading", name=f"Version {was_live} answers everyone")).to_be_visible()


def test_a_key_is_offered_no_page_that_it_may_not_open(api, gateway):
    key, entry = new_key("reader", ("score",))
    browser = Browser(gateway(duration_url=str(api.base_url), api_keys=entry))
    browser.post("/sign-in", data={"key": key})
    pages = [browser.get(each).text for each in ("/", "/models", "/duration/models/works")]
    links = set(re.findall(r'href="(/(?:models|train)[^"]*)"', "".join(pages)))
    assert links == {"/models", "/models/works/portfolio", "/models/works/versions"}
    assert "may not read this model" in browser.get("/models/works/portfolio").text


def test_a_model_is_renamed_and_is_deleted_only_when_its_name_is_typed(page, site, api):
    visit(page, f"{site}/models/works/versions")
    fill(page, {"New name": "firms"})
    page.keyboard.press("Enter")
    expect(field(page, "New name")).to_have_attribute("aria-invalid", "true")
    fill(page, {"New name": "roads", "To delete it, type its name": "works"})
    press(page, "Rename")
    expect(page).to_have_url(f"{site}/models/roads/versions")
    press(page, "Delete for good")
    assert api.get("/v1/duration/outcomes?model=roads").json()["total"] == 124
    fill(page, {"To delete it, type its name": "roads"})
    press(page, "Delete for good")
    expect(page).to_have_url(f"{site}/models")
    assert api.get("/v1/duration/models/roads").status_code == 404
    assert is_sound(page)
