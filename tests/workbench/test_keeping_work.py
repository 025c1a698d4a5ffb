"""Nothing that was entered is lost, whatever is pressed next."""

import json
import re
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bidwright.selector.app import create_app as create_selector
from bidwright.serving.credentials import new_key
from bidwright.tables.reader import read_file
from tests.support.processes import EXAMPLES, eventually
from tests.workbench.steps import (
    answer,
    button,
    choose,
    download,
    example,
    field,
    fill,
    follow,
    leave_by,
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

POINTS = EXAMPLES / "footbridge-points-made-up.json"
SCOPE = "How well the scope is defined"


def holds(page, entries):
    for label, text in entries.items():
        expect(field(page, label)).to_have_value(text)


def winner(page):
    return page.locator("#status strong").inner_text().partition(",")[0].rstrip(".")


def score(page):
    return float(re.search(r"Score ([\d.]+)", page.locator("#status").inner_text())[1])


def unsent(page):
    return page.locator("#unsent")


def second_tab(page):
    other = page.context.new_page()
    visit(other, page.url)
    return other


def test_undoing_the_rule_leaves_the_tender_that_was_typed_after_it(page):
    start(page, "Tender")
    choose(page, "Start from a common rule", "lowest-over-own")
    press(page, "Use this rule")
    step(page, "Bids")
    fill(page, {"Bidder of bid 1": "Alder", "Price of bid 1": "900"})
    step(page, "Scores")
    fill(page, {"Name of member 1": "Chair"})
    fill(page, {"Alder: Design and method, of 24": "20"})
    follow(page, "History")
    page.get_by_role("button", name=re.compile("Undo change .*Changed the rule")).click()
    expect(answer(page)).to_contain_text("filled in since stays")

    follow(page, "Tender")
    holds(page, {"Award method": ""})
    step(page, "Scores")
    holds(page, {"Name of member 1": "Chair", "Alder: Design and method, of 24": "20"})
    step(page, "Bids")
    holds(page, {"Bidder of bid 1": "Alder", "Price of bid 1": "900"})


def test_two_tabs_keep_different_fields_and_on_one_field_the_second_is_told(page):
    example(page, "Tender")
    step(page, "Bids")
    other = second_tab(page)
    fill(other, {"Price of bid 1": "2,400,000", "Months of bid 2": "30"})
    fill(page, {"Price of bid 1": "2,900,000"})
    expect(unsent(page)).to_contain_text(
        "Not saved: Price of bid 1, “2,900,000”. Another tab has changed it to “2,400,000”"
    )
    holds(page, {"Price of bid 1": "2,900,000", "Months of bid 2": "30"})
    assert serious_violations(page) == []
    press(page, "Use mine")
    expect(page.locator("#saved")).to_have_text("Saved.")

    fill(other, {"Price of bid 1": "1"})
    press(other, "Keep theirs")
    holds(other, {"Price of bid 1": "2,900,000"})


def test_an_entry_that_is_not_saved_names_its_project_on_the_page_of_another(page):
    start(page, "Delivery")
    fill(page, {"Project": "Depot"})
    fill(second_tab(page), {"Planned time from award to completion, months": "18"})
    fill(page, {"Planned time from award to completion, months": "20"})
    page.on("dialog", lambda dialog: dialog.accept())
    start(page, "Delivery")
    expect(unsent(page)).to_contain_text("Not saved in “Depot”: Planned time")


def test_a_score_lands_on_the_sheet_that_its_tab_shows(page):
    visit(page, "/")
    upload(page, POINTS)
    step(page, "Scores")
    first, second, _ = (each["id"] for each in json.loads(POINTS.read_bytes())["members"][:3])
    follow(page, second)
    other = second_tab(page)
    follow(other, first)
    press(other, "Remove member 1")
    page.get_by_role("group", name="Points").locator("input").first.fill("1.5")
    fill(page, {})
    expect(other.get_by_role("group", name="Points")).to_have_count(0)
    follow(other, second)
    expect(other.get_by_role("group", name="Points").locator("input").first).to_have_value("1.5")


def test_back_shows_the_first_project_and_no_form_is_sent_again(page):
    loads = []
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request.method))
    start(page, "Tender")
    fill(page, {"Project": "First"})
    follow(page, "Projects")
    press(page, "Start a project: Tender")
    fill(page, {"Project": "Second"})
    page.reload()
    holds(page, {"Project": "Second"})
    page.go_back()
    expect(page.get_by_role("heading", name="Your projects")).to_be_visible()
    page.go_back()
    holds(page, {"Project": "First"})
    assert set(loads) == {"GET"}


def test_a_project_outlives_its_tab_and_the_browsers_storage(page):
    start(page, "Tender")
    fill(page, {"Project": "A week away"})
    field(page, "Title").press_sequentially("Half a wo")
    address = page.url
    page.goto("/models")
    page.evaluate("localStorage.clear(), sessionStorage.clear()")
    tab = page.context.new_page()
    eventually(lambda: visit(tab, address) or field(tab, "Title").input_value() == "Half a wo", 10)
    visit(tab, "/")
    expect(tab.get_by_role("link", name="A week away", exact=True)).to_be_visible()


def test_typing_goes_on_across_a_save(page):
    start(page, "Tender")
    field(page, "Title").press_sequentially("North ")
    expect(page.locator("#saved")).to_have_text("Saved.")
    settle(page)
    page.keyboard.type("quay")
    step(page, "Rules")
    holds(page, {"Title": "North quay"})


def test_typing_that_could_not_be_saved_is_marked_and_sent_when_it_can_be(page):
    page.on("dialog", lambda dialog: dialog.accept())
    start(page, "Tender")
    page.route("**/fields", lambda route: route.abort())
    fill(page, {"Title": "Offline", "Budget": "12"})
    expect(unsent(page)).to_contain_text("Not saved: Title, “Offline”")
    expect(page.locator(".unsent")).to_have_count(2)
    press(page, "Show what these rules mean")
    expect(page.locator("#message")).to_contain_text("an entry is not saved")
    page.reload()
    holds(page, {"Title": "Offline", "Budget": "12"})

    page.unroute("**/fields")
    expect(page.locator("#saved")).to_have_text("Saved.", timeout=15_000)
    holds(second_tab(page), {"Title": "Offline", "Budget": "12"})


def test_typing_outlives_the_sign_in_and_the_next_person_sees_nothing(page, gateway):
    keys = {name: new_key(name, ("score",)) for name in ("clerk", "next")}
    site = gateway(api_keys=",".join(entry for _, entry in keys.values())).base_url

    def sign_in(tab, name):
        tab.goto(f"{site}/")
        fill(tab, {"Key": keys[name][0]})
        leave_by(tab, "Sign in")

    sign_in(page, "clerk")
    start(page, "Tender", site)
    page.context.clear_cookies()
    fill(page, {"Budget": "777"})
    expect(field(page, "Budget")).to_be_hidden()
    sign_in(page.context.new_page(), "clerk")
    expect(page.locator("#saved")).to_have_text("Saved.", timeout=15_000)
    holds(second_tab(page), {"Budget": "777"})

    address = page.url
    leave_by(page, "Sign out clerk")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    sign_in(page, "next")
    assert page.goto(address).status == 404


def test_a_rule_asks_before_it_replaces_a_pass_mark_and_an_example_is_a_project_of_its_own(page):
    start(page, "Tender")
    address = page.url
    fill(page, {"Pass mark": "61"})
    choose(page, "Start from a common rule", "lowest-acceptable")
    press(page, "Use this rule")
    expect(page.get_by_role("alert").first).to_contain_text("Pass mark: “61”")
    press(page, "Keep them")
    press(page, "Open an example of it")
    expect(page.locator("#status")).to_contain_text("The winner is")
    visit(page, address)
    holds(page, {"Pass mark": "61", "Award method": ""})


def test_a_project_that_the_last_release_left_in_the_browser_is_imported_with_its_latest_typing(page):
    def letters(data):
        return urlsafe_b64encode(data).decode().rstrip("=")

    saved = Path(__file__).with_name("saved") / "0.2.0" / "project.json"
    typed = {letters(b'["number",["contractors","bids","Birch","price"]]'): "123,456"}
    entry = {"name": "Old station", "draft": letters(zlib.compress(saved.read_bytes())), "typed": typed}
    visit(page, "/")
    page.evaluate("entry => localStorage['bidwright:0123456789ab'] = entry", json.dumps(entry))
    visit(page, "/")
    press(page, "Import: Old station")
    holds(page, {"Price of bid 2": "123,456", "Price of bid 4": "9oo,000"})
    visit(page, "/")
    expect(page.locator("#earlier")).to_be_hidden()


def test_a_project_is_saved_as_a_file_deleted_and_opened_again(page, tmp_path):
    start(page, "Tender")
    fill(page, {"Project": "To delete", "Budget": "9oo"})
    follow(page, "File")
    saved = download(page, "Save as a file", tmp_path)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete this project for good")
    expect(page.get_by_role("link", name="To delete")).to_have_count(0)
    upload(page, saved)
    follow(page, "Tender")
    holds(page, {"Project": "To delete", "Budget": "9oo"})


def test_each_model_keeps_its_own_inputs_and_so_does_leaving_the_duration_out(page):
    example(page, "Duration")
    press(page, "Use us-military-construction")
    expect(answer(page)).to_contain_text("What you entered for “taipei-buildings” is set aside")
    for name in ("Use taipei-buildings", "Leave the duration out", "Use taipei-buildings"):
        press(page, name)
    holds(page, {"Floors above ground": "14"})


def test_a_file_and_a_removal_can_be_undone_even_after_a_reload(page):
    example(page, "Tender")
    step(page, "Bids")
    press(page, "Remove bid 1")
    step(page, "Rules")
    upload(page, POINTS)
    page.reload()
    press(page, f"Undo: Opened {POINTS.name}")
    assert winner(page) == "The winner is E"
    press(page, "Undo: Removed A")
    assert winner(page) == "The winner is A"
    press(page, "Redo: Removed A")
    assert winner(page) == "The winner is E"


def test_an_older_workbook_does_not_bring_back_an_excluded_bid(page, tmp_path):
    example(page, "Tender")
    step(page, "Scores")
    unfold(page)
    older = download(page, "Download the workbook", tmp_path)
    step(page, "Bids")
    fill(page, {"Why bid 1 is excluded": "No bid bond"})
    step(page, "Scores")
    upload(page, older)
    expect(answer(page)).to_contain_text("A stays excluded")
    assert winner(page) == "The winner is E"


@pytest.fixture
def own_selector(page, gateway, serve, settings):
    """A selector with an empty database, and the tab on the first page."""
    selector = serve(create_selector(settings))
    visit(page, str(gateway(selector_url=str(selector.base_url)).base_url))
    return selector


def recorded(selector):
    return [record["project"] for record in selector.get("/v1/selector/outcomes").json()["records"]]


def test_a_what_if_is_marked_and_undone_and_neither_it_nor_an_example_is_recorded_as_fact(page, own_selector, tmp_path):
    press(page, "Open an example: Delivery")
    before = score(page)
    field(page, SCOPE).select_option("1")
    expect(answer(page)).to_contain_text(f"{SCOPE}: from 4 to 1")
    real = score(page)
    press(page, f"Try it: {SCOPE}")
    assert real < before < score(page)
    expect(page.locator(".what-if")).to_contain_text("The real answer is still “1:")
    holds(page, {SCOPE: "1"})
    assert "ssumed" in download(page, "Download the report", tmp_path).read_text("utf-8")

    unfold(page)
    fill(page, {"Your id for the project": "depot", "Completed on": "2025-06-30", "Satisfaction, 1 to 6": "5"})
    press(page, "Record the outcome")
    expect(page.get_by_role("alert")).to_contain_text("made-up example")
    assert recorded(own_selector) == []
    field(page, "Are the answers real?").select_option("yes")
    press(page, "Record the outcome")
    assert recorded(own_selector)[0]["answers"]["scope_definition"] == 1
    press(page, f"Undo the what-if: {SCOPE}")
    assert score(page) == real


def test_an_outcome_is_checked_and_recorded(page, own_selector):
    press(page, "Start a project: Delivery")
    field(page, "Technical complexity").select_option("2")
    unfold(page)
    fill(page, {"Your id for the project": "depot/1", "Completed on": "2025-06-30", "Satisfaction, 1 to 6": "9"})
    press(page, "Record the outcome")
    expect(field(page, "Satisfaction, 1 to 6")).to_have_accessible_description(re.compile("The most .* is 6"))
    fill(page, {"Satisfaction, 1 to 6": "5", "Schedule growth, %": "-2.5"})
    field(page, "Schedule growth, %").press("Enter")
    expect(answer(page)).to_contain_text("“depot/1” is recorded")


def test_a_sheet_stays_chosen_until_it_can_be_estimated(page, tmp_path):
    start(page, "Duration")
    press(page, "Use taipei-buildings")
    sheet = tmp_path / "projects.csv"
    sheet.write_text("id;floors_above;colour;start_date\nhall;2;red;03/04/2020\ntower;20;blue;05/06/2020\n", "utf-8")
    page.locator("input[type=file]").set_input_files(sheet)
    press(page, "Estimate the sheet")
    expect(page.get_by_role("alert")).to_contain_text("Set “Order of dates”")
    expect(page.get_by_role("alert")).not_to_contain_text("--")

    page.get_by_role("alert").get_by_role("link").first.click()
    expect(field(page, "Order of dates")).to_be_focused()
    field(page, "Order of dates").select_option("dmy")
    press(page, "Estimate the sheet")
    header, hall, tower = read_file(download(page, "Download the estimates", tmp_path))[0].rows
    assert (hall[0], tower[0]) == ("hall", "tower")
    assert hall[header.index("days")] < tower[header.index("days")]


def test_one_click_after_typing_downloads_what_was_typed(page):
    example(page, "Delivery")
    field(page, "Project").fill("Typed last")
    with page.expect_download() as started:
        button(page, "Download the report").click(delay=300)
    assert "<h1>Typed last</h1>" in started.value.path().read_text("utf-8")


def test_twins_and_tbd_are_refused_as_typed_but_no_puts_nobody_out(page):
    example(page, "Tender")
    step(page, "Bids")
    fill(page, {"Bidder of bid 2": "a", "Why bid 1 is excluded": "TBD"})
    expect(field(page, "Bidder of bid 2")).to_have_accessible_description(re.compile("already in the list"))
    expect(field(page, "Why bid 1 is excluded")).to_have_accessible_description(re.compile("Is this a reason"))
    fill(page, {"Bidder of bid 2": "B", "Why bid 1 is excluded": "No"})
    step(page, "Result")
    assert winner(page) == "The winner is A"
