import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.tenders import tender
from tests.support.processes import EXAMPLES
from tests.workbench.steps import (
    answer,
    button,
    choose,
    download,
    example,
    field,
    fill,
    fits_a_phone,
    follow,
    press,
    serious_violations,
    settle,
    start,
    step,
    unfold,
    upload,
    visit,
)

pytestmark = pytest.mark.slow

HOSTILE = "<script>document.title='run'</script>\"><img src=x>"


@pytest.mark.parametrize(
    "path",
    [
        "delivery",
        "duration",
        "appraisal",
        "history",
        "file",
        *(f"tender/{each}" for each in ("rules", "bids", "scores", "result", "documents")),
    ],
)
def test_each_page_of_the_example_is_accessible_fits_a_phone_and_names_no_command(page, path):
    example(page, "Appraisal")
    visit(page, page.url.replace("appraisal", path))
    expect(page.locator("#unfinished, .notice.bad")).to_have_count(0)
    unfold(page)
    assert serious_violations(page) == []
    assert fits_a_phone(page)
    assert not re.search(r"bidwright [a-z]| --[a-z]|`", page.locator("main").inner_text())


@pytest.mark.parametrize(
    "path",
    ["/", "/design-build/model", "/duration/models/taipei-buildings", "/models/selector/record", "/models", "/tendre"],
)
def test_the_other_pages_are_accessible_and_fit_a_phone(page, path):
    page.goto(path)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    assert serious_violations(page) == []
    assert fits_a_phone(page)


def test_the_api_documents_work_with_no_network(page):
    page.goto("/docs")
    expect(page.get_by_text("/v1/appraisals").first).to_be_visible(timeout=30_000)


def test_priorities_can_be_given_as_weights_or_in_pairs(page):
    start(page, "Delivery")
    choose(page, "Technical complexity", "2")
    field(page, "What matters most").select_option("weights")
    fill(page, {"Schedule variance": "3", "Budget variance": "1"})
    expect(answer(page).get_by_role("row", name="Schedule variance")).to_contain_text("weight 75%")

    field(page, "What matters most").select_option("comparisons")
    for pair in page.get_by_label(re.compile(r"^Overall satisfaction or")).all():
        pair.select_option(label="Overall satisfaction, 2 times as much")
    expect(answer(page).get_by_role("row", name="Overall satisfaction")).to_contain_text("weight 33%")
    expect(answer(page)).to_contain_text("consistency ratio")


def test_a_duration_is_estimated_by_keyboard_alone(page, stack):
    def tab_to(control):
        for _ in range(stack.get("/").text.count("<a ") + 40):
            page.keyboard.press("Tab")
            if control.evaluate("each => each === document.activeElement"):
                return
        pytest.fail("The keyboard never got there.")

    def enter():
        page.keyboard.press("Enter")
        settle(page)

    visit(page, "/")
    tab_to(button(page, "Start a project: Duration"))
    enter()
    expect(field(page, "Project")).to_be_focused()
    tab_to(button(page, "Use taipei-buildings"))
    enter()
    expect(field(page, "Start date")).to_be_focused()
    tab_to(field(page, "Floors above ground"))
    page.keyboard.type("7")
    enter()

    expect(field(page, "Floors above ground")).to_be_focused()
    expect(field(page, "Floors above ground")).to_be_in_viewport()
    request = {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 7}}]}
    (estimate,) = stack.post("/v1/duration/estimate", json=request).json()["estimates"]
    expect(answer(page)).to_contain_text(f"{int(estimate['days'] + 0.5):,} days")


def test_a_tender_is_set_up_rated_and_written_up_step_by_step(page, tmp_path):
    start(page, "Tender")
    fill(page, {"Project": "Depot", "Title": HOSTILE, "Budget": "10,000,000", "Planned time, months": "24"})
    fill(page, dict.fromkeys(("Weight of duration", "Weight of cost", "Weight of quality"), "1"))
    follow(page, "Next: Bids")
    fill(page, {"Bidder of bid 1": HOSTILE, "Price of bid 1": "9 600 000", "Months of bid 1": "22"})
    press(page, "Add a bid")
    expect(field(page, "Bidder of bid 2")).to_be_focused()
    fill(page, {"Bidder of bid 2": "J. Smith [Ltd]", "Price of bid 2": "9600000", "Months of bid 2": "22"})
    follow(page, "Next: Scores")
    fill(page, {"Name of member 1": "Chair"})
    rate = """(cells, term) => cells.forEach(cell => {
        cell.value = term;
        cell.dispatchEvent(new Event("input", {bubbles: true}));
    })"""
    page.locator(".ratings select").evaluate_all(rate, "F")
    page.locator(".ratings").get_by_label(f"{HOSTILE}: ").evaluate_all(rate, "VH")
    follow(page, "Next: Result")
    expect(answer(page).get_by_role("heading", level=2).first).to_have_text(f"The winner is {HOSTILE}")

    follow(page, "Next: Documents")
    follow(page, "J. Smith [Ltd]")
    expect(page.locator("#preview")).to_contain_text(HOSTILE)
    assert page.locator("main script, main img").count() == 0
    names = ("Download the record", "Download the summary", "Download this debrief")
    for document in [download(page, name, tmp_path) for name in names]:
        assert document.name.startswith("Depot - ")
        page.goto(document.as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
        assert page.locator("script, img").count() == 0
        assert serious_violations(page) == []
        assert fits_a_phone(page)


def test_a_figure_that_cannot_be_read_is_kept_and_marked_and_holds_the_result_back(page):
    example(page, "Tender")
    step(page, "Bids")
    fill(page, {"Price of bid 3": "1,5 million"})
    expect(field(page, "Price of bid 3")).to_have_accessible_description(re.compile("Write a number"))
    assert serious_violations(page) == []
    step(page, "Result")
    expect(answer(page)).not_to_contain_text("The winner")
    follow(page, "Bids, C, price")
    expect(field(page, "Price of bid 3")).to_be_focused()
    expect(field(page, "Price of bid 3")).to_have_value("1,5 million")


def test_on_a_phone_a_row_keeps_its_label_in_view_and_numbers_open_the_number_pad(page, tmp_path):
    (tmp_path / "wide.json").write_text(json.dumps(tender(10, 1)), "utf-8")
    assert fits_a_phone(page)
    visit(page, "/")
    upload(page, tmp_path / "wide.json")
    step(page, "Bids")
    expect(field(page, "Price of bid 1")).to_have_attribute("inputmode", "decimal")
    step(page, "Scores")
    field(page, "Bidder 10: Qualified staff").scroll_into_view_if_needed()
    label = page.get_by_role("group", name="Ratings").get_by_role("rowheader", name="Qualified staff")
    expect(label).to_be_in_viewport(ratio=0.9)


def test_a_rule_is_chosen_by_name_shows_only_its_fields_and_its_consequences_before_any_bid(page):
    start(page, "Tender")
    choose(page, "Start from a common rule", "lowest-over-own")
    press(page, "Use this rule")
    expect(field(page, "Weight of cost")).to_have_count(0)
    fill(page, {"Budget": "1,000,000", "Name of item 1": "Our own item"})
    choose(page, "Start from a common rule", "world-bank")
    press(page, "Use this rule")
    press(page, "Show what these rules mean")
    expect(page.locator("#rules")).to_contain_text(re.compile(r"Our own item.*One point is worth.*[0-9a-f]{64}"))
    fill(page, {"Budget": "$5"})
    expect(page.locator("#rules")).to_have_count(0)
    fill(page, {"Budget": "2,000,000"})
    expect(page.locator("#rules")).to_contain_text("2,000,000")


def test_the_consensus_binds_its_reasons_reach_the_debrief_and_a_draw_settles_a_tie(page):
    start(page, "Tender")
    choose(page, "Start from a common rule", "fixed-price")
    press(page, "Open an example of it")
    step(page, "Scores")
    follow(page, "The consensus")
    points = page.get_by_role("group", name="Points").locator("input")
    for cell, text in zip(points.all(), ["50", "50", "10", "30", "30", "10"], strict=True):
        cell.fill(text)
    fill(page, {"Cedar: reason on Design and method": "No plan\nfor the path."})
    step(page, "Result")
    choose(page, "Did Birch win the draw?", "yes")
    expect(page.locator("#status")).to_contain_text("The winner is Birch")
    step(page, "Documents")
    follow(page, "Cedar")
    expect(page.locator("#preview")).to_contain_text("No plan for the path")


def test_a_specialist_sealed_prices_and_a_shortlist_are_set_on_the_pages(page):
    visit(page, "/")
    upload(page, EXAMPLES / "school-roofs-made-up.json")
    step(page, "Scores")
    unfold(page)
    field(page, "Scores only this item").select_option(index=1)
    others = page.get_by_role("group", name="Points").locator("tr:nth-child(n+3) input")
    for name in others.evaluate_all("cells => cells.map(cell => cell.ariaLabel)"):
        field(page, name).fill("")
    step(page, "Rules")
    fill(page, {"Shortlist": "2"})
    step(page, "Result")
    expect(page.locator("#status")).to_contain_text(re.compile("shortlist|go on", re.IGNORECASE))
    step(page, "Rules")
    fill(page, {"Shortlist": ""})
    step(page, "Bids")
    choose(page, "The prices are still sealed", "yes")
    for cell in page.get_by_label("Price of bid").all():
        cell.fill("")
    step(page, "Result")
    expect(page.locator("#status")).to_contain_text(re.compile("sealed|quality", re.IGNORECASE))
