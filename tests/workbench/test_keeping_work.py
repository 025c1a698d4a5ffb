"""Nothing that was entered is lost, whatever is pressed next."""

import json
import re

import pytest
from playwright.sync_api import expect

from bidwright.selector.app import create_app as create_selector
from bidwright.serving.credentials import new_key
from bidwright.tables.reader import read_file
from tests.support.processes import EXAMPLES
from tests.workbench.steps import (
    answer,
    button,
    download,
    example,
    field,
    fill,
    follow,
    leave_by,
    press,
    settle,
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


def opened(page, source):
    visit(page, "/tender")
    upload(page, source)


def test_an_unfinished_tender_outlives_its_tab_and_saves_as_it_is(page, tmp_path):
    visit(page, "/tender")
    for _ in range(3):
        press(page, "Add a bid")
    entries = {f"Bidder of bid {row}": name for row, name in enumerate(["Alder", "Birch", "Cedar", "Dale"], 1)}
    entries |= {"Project": "Depot", "Name of member 1": "Chair", "Price of bid 1": "900", "Price of bid 2": "9oo,000"}
    fill(page, entries)
    field(page, "Importance against the next: Qualified staff").select_option("H")  # and not the one before it
    entries["Importance against the next: Qualified staff"] = "H"
    field(page, "Title").press_sequentially("Half a wo")
    entries["Title"] = "Half a wo"

    tab = page.context.new_page()
    page.close()
    visit(tab, "/")
    leave_by(tab, "Continue: Depot")
    holds(tab, entries)
    assert download(tab, "Download a file for this member alone", tmp_path).name == "sheet-Chair.xlsx"
    saved = download(tab, "Save as a file", tmp_path)

    visit(tab, "/")
    tab.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Remove: Depot")
    expect(tab.locator("#projects")).to_be_hidden()
    upload(tab, saved)
    holds(tab, entries)
    expect(tab.get_by_role("alert")).to_have_count(0)


def test_a_saved_appraisal_keeps_every_part_and_opens_on_any_page(page, tmp_path):
    visit(page, "/design-build")
    unfold(page)
    fill(page, {"Your id for the project": "depot", "Satisfaction, 1 to 6": "5"})
    follow(page, "Appraisal")
    unfold(page)
    fill(page, {"Budget": "12"})
    without_bids = download(page, "Save as a file", tmp_path).rename(tmp_path / "without-bids.json")
    press(page, "Add a bid")
    fill(page, {"Bidder of bid 1": "Twin", "Bidder of bid 2": "Twin"})
    twins = download(page, "Save as a file", tmp_path)

    for saved, second_bidder in [(without_bids, None), (twins, "Twin")]:
        visit(page, "/duration?new")
        upload(page, saved)
        follow(page, "Tender")
        holds(page, {"Budget": "12"} | ({"Bidder of bid 2": second_bidder} if second_bidder else {}))
        follow(page, "Design-build")
        holds(page, {"Your id for the project": "depot", "Satisfaction, 1 to 6": "5"})


def test_each_page_adds_its_part_to_one_appraisal_and_there_is_a_way_back(page):
    for address in ("/design-build", "/duration", "/tender"):
        example(page, address)
        press(page, "Use in an appraisal")
        expect(page).to_have_url(re.compile("/appraisal$"))
    for part in ("design-build", "Promised by D", "The winner is A"):
        expect(answer(page)).to_contain_text(part)
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tender")
    expect(answer(page)).to_contain_text("The winner is A")


def test_back_and_reload_show_the_entries_and_send_no_form_again(page):
    loads = []
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request.method))
    example(page, "/tender")
    fill(page, {"Title": "Mine"})
    for name in ("Rank the bids", "Add a bid"):
        press(page, name)
        page.reload()
        holds(page, {"Title": "Mine"})
    follow(page, "Duration")
    page.go_back()
    holds(page, {"Title": "Mine", "Bidder of bid 6": ""})
    expect(answer(page)).to_contain_text("The winner is A")
    assert set(loads) == {"GET"}


def test_two_tabs_on_one_project_lose_nothing_of_each_other(page):
    example(page, "/tender")
    other = page.context.new_page()
    visit(other, "/tender")
    press(other, "Remove bid 1")
    fill(page, {"Title": "From the first tab"})
    press(page, "Rank the bids")
    holds(page, {"Title": "From the first tab", "Bidder of bid 1": "B"})


def test_typing_goes_on_while_an_answer_is_slow_and_survives_one_that_never_comes(page):
    example(page, "/tender")
    held = []
    page.route("**/tender", lambda route: held.append(route))
    button(page, "Remove bid 1").click()
    expect(page.locator("#message")).to_contain_text("Waiting")
    fill(page, {"Price of bid 3": "123"})
    held.pop().continue_()
    settle(page)
    holds(page, {"Bidder of bid 2": "C", "Price of bid 2": "123"})

    page.unroute("**/tender")
    page.route("**/tender", lambda route: route.abort())
    press(page, "Rank the bids")
    expect(page.locator("#message")).to_contain_text("Your entries are kept")
    page.unroute("**/tender")
    page.reload()
    holds(page, {"Price of bid 2": "123"})


def test_a_browser_with_no_room_says_so_and_still_saves(page, tmp_path):
    visit(page, "/tender")
    page.evaluate("for (let size = 2 ** 22; size; size >>= 1) try { localStorage[size] = 'x'.repeat(size) } catch {}")
    fill(page, {"Title": "No room"})
    expect(page.get_by_text("no room to keep")).to_be_visible()
    assert "No room" in download(page, "Save as a file", tmp_path).read_text("utf-8")


def test_entries_outlive_the_sign_in_and_signing_out_clears_them(page, gateway, tmp_path):
    secret, entry = new_key("clerk", ("score",))
    site = gateway(api_keys=entry).base_url

    def sign_in():
        fill(page, {"Key": secret})
        leave_by(page, "Sign in")

    page.goto(f"{site}/tender")
    sign_in()
    fill(page, {"Project": "Depot", "Price of bid 1": "777"})
    page.context.clear_cookies()
    button(page, "Save as a file").click()
    sign_in()
    holds(page, {"Project": "Depot", "Price of bid 1": "777"})

    leave_by(page, "Sign out clerk")
    assert "777" in download(page, "Save as a file: Depot", tmp_path).read_text("utf-8")
    leave_by(page, "Remove them and sign out")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert page.goto(f"{site}/tender").status == 401


def test_each_model_keeps_its_own_inputs_and_so_does_leaving_the_duration_out(page):
    example(page, "/duration")
    press(page, "Use us-military-construction")
    press(page, "Use taipei-buildings")
    follow(page, "Appraisal")
    unfold(page)
    press(page, "Leave the duration out")
    press(page, "Use taipei-buildings")
    holds(page, {"Floors above ground": "14"})


def test_an_example_a_file_and_a_removal_can_be_undone_even_after_a_reload(page):
    visit(page, "/tender")
    fill(page, {"Title": "Mine"})
    press(page, "Load an example")
    press(page, "Remove bid 1")
    upload(page, POINTS)
    page.reload()
    press(page, f"Undo opening {POINTS.name}")
    assert winner(page) == "The winner is E"
    press(page, "Undo removing A")
    assert winner(page) == "The winner is A"
    press(page, "Undo loading the example")
    holds(page, {"Title": "Mine"})
    press(page, "Redo loading the example")
    assert winner(page) == "The winner is A"


def test_an_older_workbook_does_not_bring_back_an_excluded_bid(page, tmp_path):
    example(page, "/tender")
    older = download(page, "Download the workbook", tmp_path)
    fill(page, {"Why bid 1 is excluded": "No bid bond"})
    upload(page, older)
    expect(answer(page)).to_contain_text("A stays excluded")
    assert winner(page) == "The winner is E"


@pytest.fixture
def own_selector(page, gateway, serve, settings):
    """A selector with an empty database, and the tab on its design-build page."""
    selector = serve(create_selector(settings))
    visit(page, f"{gateway(selector_url=str(selector.base_url)).base_url}/design-build")
    return selector


def recorded(selector):
    return [record["project"] for record in selector.get("/v1/selector/outcomes").json()["records"]]


def test_a_what_if_is_marked_and_undone_and_neither_it_nor_an_example_is_recorded_as_fact(page, own_selector, tmp_path):
    press(page, "Load an example")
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
    field(page, "Technical complexity").select_option("2")
    unfold(page)
    fill(page, {"Your id for the project": "depot/1", "Completed on": "2025-06-30", "Satisfaction, 1 to 6": "9"})
    press(page, "Record the outcome")
    expect(field(page, "Satisfaction, 1 to 6")).to_have_accessible_description(re.compile("The most .* is 6"))
    fill(page, {"Satisfaction, 1 to 6": "5", "Schedule growth, %": "-2.5"})
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("“depot/1” is recorded")


def test_the_main_button_estimates_a_chosen_sheet(page, tmp_path):
    visit(page, "/duration")
    press(page, "Use taipei-buildings")
    sheet = tmp_path / "projects.csv"
    sheet.write_text("id;floors_above;colour;start_date\nhall;2;red;03/04/2020\ntower;20;blue;05/06/2020\n", "utf-8")
    page.locator("input[type=file]").set_input_files(sheet)
    press(page, "Estimate")
    expect(page.get_by_role("alert")).to_contain_text("Set “Order of dates”")
    expect(page.get_by_role("alert")).not_to_contain_text("--")

    page.get_by_role("alert").get_by_role("link").first.click()
    expect(field(page, "Order of dates")).to_be_focused()
    field(page, "Order of dates").select_option("dmy")
    press(page, "Estimate")
    header, hall, tower = read_file(download(page, "Download the estimates", tmp_path))[0].rows
    assert (hall[0], tower[0]) == ("hall", "tower")
    assert hall[header.index("days")] < tower[header.index("days")]


@pytest.mark.parametrize("address", ["/tender", "/design-build"])
def test_one_click_after_typing_downloads_what_the_page_then_shows(page, tmp_path, address):
    example(page, address)
    before = winner(page)
    label, text, name = {
        "/tender": ("Why bid 1 is excluded", "Came late", "Download the summary"),
        "/design-build": ("Budget for design and construction, USD", "900000", "Download the report"),
    }[address]
    field(page, label).fill(text)
    with page.expect_download() as started:
        button(page, name).click(delay=300)
    settle(page)
    assert winner(page) != before
    assert winner(page) in started.value.path().read_text("utf-8")


def test_two_members_named_alike_are_refused_as_typed(page):
    opened(page, POINTS)
    first = json.loads(POINTS.read_bytes())["members"][0]["id"]
    fill(page, {"Name of member 2": first.lower()})
    page.keyboard.press("Tab")
    expect(field(page, "Name of member 2")).to_have_accessible_description(re.compile("already in the list"))
    press(page, first.lower())
    press(page, "Download a file for this member alone")
    expect(page.get_by_role("alert")).to_contain_text("Name of member 2")


def test_tbd_is_kept_and_refused_but_no_puts_nobody_out(page):
    example(page, "/tender")
    fill(page, {"Why bid 1 is excluded": "TBD"})
    press(page, "Rank the bids")
    holds(page, {"Why bid 1 is excluded": "TBD"})
    expect(page.get_by_role("alert")).to_contain_text("Why bid 1 is excluded")
    expect(answer(page)).not_to_contain_text("The winner")

    fill(page, {"Why bid 1 is excluded": "No", "Why member 1 is withdrawn": "-"})
    press(page, "Rank the bids")
    assert winner(page) == "The winner is A"
