import json
import re

import pytest
from playwright.sync_api import expect

from bidwright.selector.app import create_app as create_selector
from bidwright.serving.keys import new_key
from bidwright.tables.reader import read_file
from tests.support.processes import EXAMPLES
from tests.workbench.steps import (
    button,
    download,
    example,
    field,
    fill,
    fits_a_phone,
    press,
    serious_violations,
    upload,
)

HOSTILE = "<script>document.title='run'</script>\"><img src=x>"


def answer(page):
    return page.locator("#answer")


def score(page):
    return float(re.search(r"Score ([\d.]+)", page.locator("#status").inner_text())[1])


@pytest.mark.parametrize("path", ["/design-build", "/duration", "/tender", "/appraisal"])
def test_each_example_gives_an_accessible_answer_that_fits_a_phone(page, path):
    example(page, path)
    expect(answer(page)).to_contain_text("What this rests on")
    if path != "/appraisal":  # whose forms are those of the other three
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert serious_violations(page) == []
    assert fits_a_phone(page)


@pytest.mark.parametrize(
    "path", ["/", "/design-build/model", "/duration/models/taipei-buildings", "/duration/models/x"]
)
def test_the_other_pages_are_accessible_and_fit_a_phone(page, path):
    page.goto(path)
    assert serious_violations(page) == []
    assert fits_a_phone(page)


def test_the_api_documents_work_with_no_network(page):
    page.goto("/docs")
    expect(page.get_by_text("/v1/appraisals").first).to_be_visible(timeout=30_000)


def test_a_changed_answer_shows_its_effect_at_once(page):
    example(page, "/design-build")
    before = score(page)
    field(page, "How well the scope is defined").select_option("1")
    expect(answer(page)).to_contain_text("How well the scope is defined: from 4 to 1")
    assert score(page) < before

    promised = float(re.search(r"Score ([\d.]+\d)", page.locator(".advice li").first.inner_text())[1])
    press(page, "Try it: How well the scope is defined")
    assert score(page) == promised
    expect(field(page, "How well the scope is defined")).to_have_value("5")


def test_priorities_can_be_given_as_weights_or_in_pairs(page):
    page.goto("/design-build")
    field(page, "What matters most").select_option("weights")
    fill(page, {"Schedule variance": "3", "Budget variance": "1"})
    press(page, "Assess")
    expect(answer(page).get_by_role("row", name="Schedule variance")).to_contain_text("weight 75%")

    field(page, "What matters most").select_option("comparisons")
    for pair in page.get_by_label(re.compile(r"^Overall satisfaction or")).all():
        pair.select_option(label="Overall satisfaction, 2 times as much")
    press(page, "Assess")
    expect(answer(page).get_by_role("row", name="Overall satisfaction")).to_contain_text("weight 33%")
    expect(answer(page)).to_contain_text("consistency ratio")


def test_an_outcome_is_recorded_with_the_answers(page, gateway, serve, settings):
    selector = serve(create_selector(settings))
    page.goto(f"{gateway(selector_url=str(selector.base_url)).base_url}/design-build")
    field(page, "Technical complexity").select_option("2")
    page.get_by_text("Record how the project turned out").click()
    fill(page, {"Your id for the project": "depot", "Completed on": "2025-06-30", "Satisfaction, 1 to 6": "9"})
    press(page, "Record the outcome")
    expect(field(page, "Satisfaction, 1 to 6")).to_have_attribute("aria-invalid", "true")

    fill(page, {"Satisfaction, 1 to 6": "5", "Schedule growth, %": "-2.5"})
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("“depot” is recorded")
    (record,) = selector.get("/v1/selector/outcomes").json()["records"]
    assert record["project"]["answers"] == {"complexity": 2}
    assert record["project"]["outcomes"] == {"overall_satisfaction": 5, "schedule_growth_pct": -2.5}


def test_a_duration_is_estimated_by_keyboard_alone(page, stack):
    def tab_to(control):
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("each => each === document.activeElement"):
                return
        pytest.fail("The keyboard never got there.")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto("/")
    tab_to(page.get_by_role("link", name="Duration", exact=True))
    enter()
    tab_to(button(page, "Use taipei-buildings"))
    enter()
    expect(field(page, "Name of the project")).to_be_focused()
    tab_to(field(page, "Floors above ground"))
    page.keyboard.type("7")
    enter()

    expect(answer(page)).to_be_focused()
    request = {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 7}}]}
    (estimate,) = stack.post("/v1/duration/estimate", json=request).json()["estimates"]
    expect(answer(page)).to_contain_text(f"{int(estimate['days'] + 0.5):,} days")


def test_a_sheet_of_projects_comes_back_as_a_sheet_of_estimates(page, tmp_path):
    page.goto("/duration")
    press(page, "Use taipei-buildings")
    sheet = tmp_path / "projects.csv"
    sheet.write_text("id;floors_above;colour;start_date\nhall;2;red;03/04/2020\ntower;20;blue;05/06/2020\n", "utf-8")
    upload(page, sheet, "Estimate every row")
    expect(page.get_by_role("alert")).to_contain_text("--date-order")

    page.get_by_text("If the file can be read in two ways").click()
    field(page, "Order of dates").select_option("dmy")
    upload(page, sheet, "Estimate every row")
    expect(page.locator(".notice", has_text="colour")).to_be_visible()
    saved = download(page, page.get_by_role("link", name="Download the estimates"), tmp_path)
    _, hall, tower = read_file(saved)[0].rows
    assert (hall[:3], tower[0]) == (("hall", 2, "red"), "tower")
    assert hall[4] < tower[4]
    assert "2020-04-03" in str(hall[3])
    expect(field(page, "Order of dates")).to_have_value("")


def test_a_tender_is_set_up_rated_and_written_up_in_the_page(page, tmp_path):
    page.goto("/tender")
    fill(page, {"Title": HOSTILE, "Budget": "10,000,000", "Planned time, months": "24"})
    fill(page, dict.fromkeys(("Weight of duration", "Weight of cost", "Weight of quality"), "1"))
    fill(page, {"Bidder of bid 1": HOSTILE, "Price of bid 1": "9 600 000", "Months of bid 1": "22"})
    press(page, "Add a bid")
    expect(field(page, "Bidder of bid 2")).to_be_focused()
    fill(page, {"Bidder of bid 2": "J. Smith [Ltd]", "Price of bid 2": "9600000", "Months of bid 2": "22"})
    fill(page, {"Name of member 1": "Chair"})
    press(page, "Member 1")
    rate = "(cells, term) => cells.forEach(cell => cell.value = term)"
    page.locator(".ratings select").evaluate_all(rate, "F")
    page.get_by_label(f"{HOSTILE}: ").evaluate_all(rate, "VH")
    press(page, "Rank the bids")

    expect(answer(page).get_by_role("heading", level=2)).to_have_text(f"The winner is {HOSTILE}")
    assert page.locator("main script, main img").count() == 0
    documents = [
        download(page, button(page, f"Download the {name}"), tmp_path) for name in ("record", "summary", "debrief")
    ]
    field(page, "Price of bid 1").fill("9,700,000")
    page.keyboard.press("Tab")
    expect(page.locator("#status")).to_have_text("The form has changed since this answer.")

    page.on("dialog", lambda dialog: dialog.accept())
    for document in documents:
        page.goto(document.as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
        assert page.locator("script, img").count() == 0
        assert serious_violations(page) == []
        assert fits_a_phone(page)


def test_a_refused_form_keeps_what_was_typed_and_marks_the_field(page):
    example(page, "/tender")
    fill(page, {"Price of bid 3": "1,5 million", "Title": "Still here"})
    press(page, "Rank the bids")

    expect(field(page, "Price of bid 3")).to_have_value("1,5 million")
    expect(field(page, "Title")).to_have_value("Still here")
    expect(page.locator("[aria-invalid]")).to_have_accessible_name("Price of bid 3")
    expect(field(page, "Price of bid 3")).to_have_accessible_description(re.compile("Write a number"))
    assert serious_violations(page) == []
    page.get_by_role("alert").get_by_role("link").click()
    expect(field(page, "Price of bid 3")).to_be_focused()


@pytest.mark.parametrize("name", ["library-made-up", "transit-station-votes", "footbridge-points-made-up", "i-35w"])
def test_a_tender_keeps_its_digest_through_the_page_a_workbook_and_a_saved_file(page, stack, tmp_path, name):
    source = EXAMPLES / f"{name}.json"
    documents = stack.post("/v1/contractors/documents", json={"tender": json.loads(source.read_bytes())}).json()
    page.goto("/tender")
    upload(page, source)
    for way in ("Download the workbook", "Save as a file"):
        upload(page, download(page, button(page, way), tmp_path))
        expect(answer(page)).to_contain_text(documents["summary"]["input_digest"])


@pytest.mark.parametrize("name", ["Load an example", "Open"])
def test_unsaved_work_is_not_replaced_unasked(page, name):
    page.goto("/tender")
    fill(page, {"Title": "Mine"})
    press(page, "Add a bid")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.locator("input[type=file]").set_input_files(EXAMPLES / "i-35w.json")
    button(page, name).click()
    expect(field(page, "Title")).to_have_value("Mine")
    assert asked == ["confirm"]


def test_no_is_not_a_reason_to_put_a_bid_or_a_member_out(page):
    example(page, "/tender")
    before = answer(page).inner_text()
    fill(page, {"Why bid 1 is excluded": "No", "Why member 1 is withdrawn": "-"})
    press(page, "Rank the bids")
    assert answer(page).inner_text() == before

    fill(page, {"Why bid 1 is excluded": "No bid bond"})
    press(page, "Rank the bids")
    expect(answer(page).get_by_role("heading", level=2)).to_contain_text("The winner is E")


def test_a_gap_among_importance_terms_is_told_in_plain_words(page):
    example(page, "/tender")
    gap = field(page, "Importance against the next: Qualified staff")
    gap.select_option("")
    press(page, "Rank the bids")
    expect(gap).to_have_accessible_description("This is needed.")


def test_a_bid_is_removed_once_that_is_confirmed(page):
    example(page, "/tender")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove bid 1")
    press(page, "Rank the bids")
    expect(answer(page).get_by_role("heading", level=2)).to_contain_text("The winner is E")


def test_a_tender_carries_over_into_an_appraisal_with_no_javascript(browser, stack):
    with browser.new_context(base_url=str(stack.base_url), java_script_enabled=False) as context:
        page = context.new_page()
        example(page, "/tender")
        press(page, "Use in an appraisal")
        page.get_by_text("Duration: the model and the project").click()
        press(page, "Use taipei-buildings")
        press(page, "Appraise")
        expect(answer(page).get_by_role("row", name="Promised by D")).to_contain_text("34.0 months")


def test_with_keys_set_the_workbench_asks_for_one_behind_a_path_prefix(page, gateway):
    secret, entry = new_key("clerk", ("score",))
    site = f"{gateway(api_keys=entry, root_path='/procurement').base_url}/procurement"
    assert page.goto(f"{site}/tender").status == 401
    fill(page, {"Key": "bw_wrong"})
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not a key")
    assert serious_violations(page) == []

    fill(page, {"Key": secret})
    press(page, "Sign in")
    press(page, "Load an example")
    expect(answer(page)).to_contain_text("The winner is")
    assert page.url == f"{site}/tender"
    assert secret not in page.content()
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Strict", "/procurement")
    links = page.locator("a, form").evaluate_all("all => all.map(each => each.href || each.action)")
    assert all(link.startswith(f"{site}/") for link in links)

    press(page, "Sign out clerk")
    assert page.goto(f"{site}/tender").status == 401
