import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.tenders import tender
from bidwright.serving.credentials import new_key
from tests.support.processes import EXAMPLES
from tests.workbench.steps import (
    answer,
    button,
    download,
    example,
    field,
    fill,
    fits_a_phone,
    leave_by,
    press,
    serious_violations,
    settle,
    unfold,
    upload,
    visit,
)

pytestmark = pytest.mark.slow

HOSTILE = "<script>document.title='run'</script>\"><img src=x>"


@pytest.mark.parametrize("path", ["/design-build", "/duration", "/tender", "/appraisal"])
def test_each_example_gives_an_accessible_answer_that_fits_a_phone(page, path):
    example(page, path)
    expect(answer(page)).to_contain_text("What this rests on")
    if path != "/appraisal":  # whose forms are those of the other three
        unfold(page)
    assert serious_violations(page) == []
    assert fits_a_phone(page)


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


def test_a_duration_is_estimated_by_keyboard_alone(page, stack):
    def tab_to(control):
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("each => each === document.activeElement"):
                return
        pytest.fail("The keyboard never got there.")

    def enter():
        page.keyboard.press("Enter")
        settle(page)

    visit(page, "/duration")
    tab_to(button(page, "Use taipei-buildings"))
    enter()
    expect(field(page, "Start date")).to_be_focused()
    tab_to(field(page, "Floors above ground"))
    page.keyboard.type("7")
    enter()

    expect(answer(page)).to_be_focused()
    request = {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 7}}]}
    (estimate,) = stack.post("/v1/duration/estimate", json=request).json()["estimates"]
    expect(answer(page)).to_contain_text(f"{int(estimate['days'] + 0.5):,} days")


def test_a_tender_is_set_up_rated_and_written_up_in_the_page(page, tmp_path):
    visit(page, "/tender")
    fill(page, {"Title": HOSTILE, "Budget": "10,000,000", "Planned time, months": "24"})
    fill(page, dict.fromkeys(("Weight of duration", "Weight of cost", "Weight of quality"), "1"))
    fill(page, {"Bidder of bid 1": HOSTILE, "Price of bid 1": "9 600 000", "Months of bid 1": "22"})
    press(page, "Add a bid")
    expect(field(page, "Bidder of bid 2")).to_be_focused()
    fill(page, {"Bidder of bid 2": "J. Smith [Ltd]", "Price of bid 2": "9600000", "Months of bid 2": "22"})
    fill(page, {"Name of member 1": "Chair"})
    page.keyboard.press("Tab")
    settle(page)
    rate = """(cells, term) => cells.forEach(cell => {
        cell.value = term;
        cell.dispatchEvent(new Event("input", {bubbles: true}));
    })"""
    page.locator(".ratings select").evaluate_all(rate, "F")
    page.locator(".ratings").get_by_label(f"{HOSTILE}: ").evaluate_all(rate, "VH")
    press(page, "Rank the bids")

    expect(answer(page).get_by_role("heading", level=2).first).to_have_text(f"The winner is {HOSTILE}")
    assert page.locator("main script, main img").count() == 0
    documents = [download(page, f"Download the {name}", tmp_path) for name in ("record", "summary", "debrief")]
    field(page, "Price of bid 1").fill("9,700,000")
    page.keyboard.press("Tab")
    expect(page.locator("#status")).to_have_text("The form has changed since this answer.")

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


def test_a_gap_among_importance_terms_is_told_in_plain_words(page):
    example(page, "/tender")
    gap = field(page, "Importance against the next: Qualified staff")
    gap.select_option("")
    press(page, "Rank the bids")
    expect(gap).to_have_accessible_description("This is needed.")


def test_every_fault_of_a_sheet_is_named_as_on_the_page_and_leads_to_its_cell(page):
    visit(page, "/tender")
    upload(page, EXAMPLES / "footbridge-points-made-up.json")
    members = page.get_by_role("group", name="Members' sheets").get_by_role("button")
    for member, entries in [(1, {0: "6o", 1: "", 4: "x"}), (3, {2: "9999"})]:
        members.nth(member).click()
        settle(page)
        for cell, text in entries.items():
            page.get_by_role("group", name="Points").locator("input").nth(cell).fill(text)
    press(page, "Rank the bids")

    faults = page.get_by_role("alert").get_by_role("listitem")
    expect(faults).to_have_count(4)
    assert all(re.match(r"The sheet of [^\[\]]+: ", text) for text in faults.all_inner_texts())
    expect(page.locator("[aria-invalid]")).to_have_count(3)
    faults.get_by_role("button").click()
    settle(page)
    expect(page.locator(":focus")).to_have_value("9999")
    expect(page.locator(":focus")).to_have_attribute("aria-invalid", "true")


def test_on_a_phone_a_row_keeps_its_label_in_view_and_numbers_open_the_number_pad(page, tmp_path):
    (tmp_path / "wide.json").write_text(json.dumps(tender(10, 1)), "utf-8")
    assert fits_a_phone(page)
    visit(page, "/tender")
    upload(page, tmp_path / "wide.json")
    field(page, "Bidder 10: Qualified staff").scroll_into_view_if_needed()
    expect(
        page.get_by_role("group", name="Ratings").get_by_role("rowheader", name="Qualified staff")
    ).to_be_in_viewport(ratio=0.9)
    expect(field(page, "Price of bid 1")).to_have_attribute("inputmode", "decimal")


def test_a_project_goes_from_page_to_page_and_into_a_file_with_no_javascript(browser, stack):
    with browser.new_context(base_url=str(stack.base_url), java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/")
        leave_by(page, "Load an example: Tender")
        leave_by(page, "Remove bid 1")
        leave_by(page, "Undo removing A")
        leave_by(page, "Duration")
        leave_by(page, "Use taipei-buildings")
        leave_by(page, "Estimate")
        leave_by(page, "Use in an appraisal")
        expect(answer(page).get_by_role("row", name="Promised by A")).to_be_visible()
        with page.expect_download() as started:
            button(page, "Save as a file").click()
        assert len(json.loads(Path(started.value.path()).read_bytes())["contractors"]["bids"]) == 5


def test_with_no_javascript_the_entries_outlive_the_sign_in(browser, gateway):
    secret, entry = new_key("clerk", ("score",))
    with browser.new_context(base_url=str(gateway(api_keys=entry).base_url), java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/tender")
        fill(page, {"Key": secret})
        leave_by(page, "Sign in")
        fill(page, {"Title": "Mine"})
        context.clear_cookies()
        leave_by(page, "Add a bid")
        with context.expect_page() as other:
            page.get_by_role("link", name="Sign in, in a new tab").click()
        fill(other.value, {"Key": secret})
        leave_by(other.value, "Sign in")
        page.reload()
        expect(field(page, "Title")).to_have_value("Mine")


def test_with_keys_set_the_workbench_asks_for_one_behind_a_path_prefix(page, gateway):
    secret, entry = new_key("clerk", ("score",))
    site = f"{gateway(api_keys=entry, root_path='/procurement').base_url}/procurement"
    assert page.goto(f"{site}/tender").status == 401
    fill(page, {"Key": "bw_wrong"})
    leave_by(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not a key")
    assert serious_violations(page) == []

    fill(page, {"Key": secret})
    leave_by(page, "Sign in")
    press(page, "Load an example")
    expect(answer(page)).to_contain_text("The winner is")
    assert page.url == f"{site}/tender"
    assert secret not in page.content()
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Strict", "/procurement")
    links = page.locator("a, form").evaluate_all("all => all.map(each => each.href || each.action)")
    assert all(link.startswith(f"{site}/") for link in links)

    leave_by(page, "Sign out clerk")
    leave_by(page, "Remove them and sign out")
    assert page.goto(f"{site}/tender").status == 401


def test_a_rule_is_chosen_by_name_shows_only_its_fields_and_its_consequences_before_any_bid(page):
    def use(rule):
        field(page, "Start from a common rule").select_option(rule)
        press(page, "Use this rule")

    visit(page, "/tender")
    use("lowest-bid")
    for label in ("Weight of cost", "Months of bid 1", "Name of member 1", "Value of a day"):
        expect(field(page, label)).to_have_count(0)
    use("a-plus-b")
    expect(field(page, "Value of a day")).to_have_value("")
    expect(field(page, "Days of bid 1")).to_be_visible()
    use("lowest-over-own")
    fill(page, {"Budget": "1,000,000", "Name of item 1": "Our own item"})
    use("world-bank")
    press(page, "Show what these rules mean")
    expect(page.locator("#rules")).to_contain_text(re.compile(r"Our own item.*One point is worth.*[0-9a-f]{64}"))


def test_the_consensus_binds_its_reasons_reach_the_debrief_and_lots_settle_a_tie(page, tmp_path):
    visit(page, "/tender")
    field(page, "Start from a common rule").select_option("fixed-price")
    press(page, "Load an example")
    press(page, "The consensus")
    points = page.get_by_role("group", name="Points").locator("input")
    for cell, text in zip(points.all(), ["50", "50", "10", "30", "30", "10"], strict=True):
        cell.fill(text)
    fill(page, {"Cedar: reason on Design and method": "No plan\nfor the path."})
    press(page, "Rank the bids")
    unfold(page)
    field(page, "The drawing of lots was won by").select_option(label="Birch")
    press(page, "Rank the bids")
    expect(page.locator("#status")).to_contain_text("Birch")
    field(page, "Debrief for").select_option(label="Cedar")
    assert re.search(r"No plan\s+for the path", download(page, "Download the debrief", tmp_path).read_text("utf-8"))
