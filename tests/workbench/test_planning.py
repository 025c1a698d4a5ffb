"""The planner's whole job, with no terminal. The test plays the trainer, so that it decides when a job runs."""

import re

import pytest
from playwright.sync_api import expect

from bidwright.duration.app import create_app as create_duration
from bidwright.trainer.job import run
from tests.duration.intake.support import INPUTS
from tests.support.processes import EXAMPLES, eventually
from tests.workbench.steps import (
    answer,
    download,
    draft_in,
    field,
    fill,
    fits_a_phone,
    follow,
    post,
    press,
    serious_violations,
    upload,
    visit,
)

_, *ROWS = (EXAMPLES / "projects-simulated.csv").read_text("utf-8").splitlines()

pytestmark = pytest.mark.slow


def export(path, rows):
    """Under an agency's own headers and words."""
    text = "\n".join(["Job,Use,Frame,Floors,Basements,Area,Cost,Stage,Begun,Ended", *rows])
    path.write_text(text.replace(",finished,", ",Closed,").replace(",running,", ",Active,"), "utf-8")
    return path


def test_a_planner_trains_estimates_updates_and_rolls_back(page, gateway, serve, settings, store, tmp_path):
    duration = serve(create_duration(settings))
    site = gateway(duration_url=str(duration.base_url)).base_url
    running = [row for row in ROWS if ",running," in row]

    def train():
        run(store, store.trainings.claim(), lambda step, share: None)

    visit(page, f"{site}/train")
    expect(answer(page)).to_contain_text("pip install")
    upload(page, export(tmp_path / "Our Works.csv", ROWS[:40] + running), "Read the columns")
    expect(answer(page)).to_contain_text(f"40 finished and {len(running)} running")
    expect(page.get_by_role("row", name="Frame")).to_contain_text("steel")
    assert serious_violations(page) == []
    field(page, "What Basements holds").select_option("hindsight")
    page.reload()
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("Choose Our Works.csv again")
    upload(page, tmp_path / "Our Works.csv", "Train")
    press(page, "Cancel")
    expect(answer(page)).to_contain_text("cancelled, and stored nothing")

    follow(page, "Try again")
    upload(page, tmp_path / "Our Works.csv", "Train")
    expect(page.get_by_role("progressbar")).to_be_visible()
    train()
    expect(answer(page)).to_contain_text("Version 1 is live")
    expect(answer(page)).to_contain_text("How far can it be trusted?")
    card = eventually(lambda: duration.get("/v1/duration/models/our-works").json().get("inputs"))
    assert {"Floors", "Basements"} & {each["id"] for each in card} == {"Floors"}

    press(page, "Estimate a project")
    fill(page, {"Floors": "9", "Start date": "2025-01-01", "Deadline": "2027-06-30"})
    page.get_by_text("If it is already under way").click()
    fill(page, {"Still running on": "2026-01-01"})
    press(page, "Estimate")
    expect(answer(page)).to_contain_text("30 June 2027")

    follow(page, "portfolio")
    expect(answer(page)).to_contain_text("The running projects on record")
    assert download(page, "Download the workbook", tmp_path).read_bytes().startswith(b"PK")
    upload(page, export(tmp_path / "few.csv", ROWS[:3] + running[:2]), "Forecast")
    assert "2 projects" in download(page, "Download the report", tmp_path).read_text("utf-8")

    follow(page, "Records")
    fill(page, {"Search by id or by any value": (name := running[0].partition(",")[0])})
    press(page, "Search")
    follow(page, name)
    fill(page, {"Finished on": "2026-12-01", "Frame": "bamboo"})
    press(page, "Save the correction")
    before, after = (each["project"] for each in duration.get(f"/v1/duration/outcomes/{name}?model=our-works").json())
    assert (after["inputs"], after["end_date"]) == (before["inputs"] | {"Frame": "bamboo"}, "2026-12-01")

    follow(page, "Versions and training")
    follow(page, "Upload a later export")
    upload(page, export(tmp_path / "later.csv", ROWS[:43]), "Read the columns")
    expect(field(page, "What Basements holds")).to_have_value("hindsight")
    press(page, "Record it and retrain")
    expect(answer(page)).to_contain_text("2 added")
    train()
    expect(answer(page)).to_contain_text("Version 2 is")
    expect(answer(page)).not_to_contain_text("bidwright ")
    follow(page, "Compare the versions")
    if store.registry.versions("our-works")[0].live:
        press(page, "Make it live: version 2")
    press(page, "Roll back to version 1")
    expect(page.get_by_role("row", name=re.compile("^Version 1"))).to_contain_text("Live")
    assert fits_a_phone(page)


def test_a_column_that_is_made_a_status_gets_a_drop_down_for_each_word(page, tmp_path):
    visit(page, "/train")
    upload(page, export(tmp_path / "works.csv", ROWS[:40]), "Read the columns")
    field(page, "What Stage holds").select_option("ignore")
    field(page, "What Frame holds").select_option("status")
    press(page, "Check again")
    for word in page.get_by_label(re.compile("^“.* means$")).all():
        word.select_option("finished")
    page.get_by_label(re.compile("^“steel”")).select_option("cancelled")
    press(page, "Check again")
    expect(answer(page)).to_contain_text(f"{sum(',steel,' in row for row in ROWS[:40])} cancelled")


def test_a_name_that_is_taken_trains_nothing(stack, tmp_path):
    files = [("works.csv", export(tmp_path / "works.csv", ROWS[:40]).read_bytes())]
    draft = draft_in(post(stack, "/train", "columns", files=files)) | {"name": "taipei-buildings"}
    assert "That name is taken" in post(stack, "/train", "train", draft, files=files).text


def test_the_portfolio_adds_up_the_input_that_is_chosen(stack):
    files = [("a.csv", "id,floors_above,start_date,planned_finish\nA,731,2040-01-01,2040-01-02")]
    page = post(stack, "/models/taipei-buildings/portfolio", "open", {"value_input": "floors_above"}, files=files)
    assert '<option value="floors_above" selected>' in page.text
    assert "731" in page.text.partition("miss their planned finish")[2].partition('id="inputs"')[0]


def test_what_was_noticed_in_an_export_names_no_option_of_a_command(stack):
    rows = "".join(f"Café {number},Grüße à Noël,{number + 10}\n" for number in range(9))
    page = post(stack, "/train", "columns", files=[("a.csv", f"Job,Town,Floors\n{rows}".encode("cp1252"))]).text
    assert "say its encoding" in page
    assert not re.search(r" --[a-z]", page.partition("<main")[2].partition("</main>")[0])


def test_a_status_word_with_no_meaning_is_asked_for_with_no_command(stack, tmp_path):
    files = [("works.csv", export(tmp_path / "works.csv", ROWS[:40]).read_bytes())]
    draft = draft_in(post(stack, "/train", "columns", files=files))
    next(each for each in draft["columns"] if each["name"] == "Stage")["statuses"] = {"Done": "finished"}
    refused = post(stack, "/train", "train", draft, files=files)
    assert refused.status_code == 422 and "--status" not in refused.text
    assert re.search("What does .{1,6}Closed.{1,6} mean", refused.text)


def test_questions_with_no_proposal_are_answered_on_the_page_and_a_column_is_confirmed(page):
    visit(page, "/train")
    upload(page, INPUTS / "finished-then-closed.csv", "Read the columns")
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


def test_a_deadline_before_the_start_is_called_so(stack):
    project = {"inputs": {"start_date": "2027-03-01"}, "deadline_dates": ["2026-01-01"]}
    page = post(stack, "/duration", "ask", {"duration": {"model": "taipei-buildings", "projects": [project]}})
    assert "before the start" in page.text
