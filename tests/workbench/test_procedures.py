"""The tender page keeps what a procedure adds to a tender, and takes members' files safely."""

import json

import pytest

from bidwright.schemas.contractors import Tender
from tests.contractors.tenders import changed, scored
from tests.workbench.steps import draft_in, post

NORTH = scored({"A": [(50, 30)], "B": [(45, 30)]}) | {"title": "North"}


def opened(stack, tender):
    return draft_in(post(stack, "/tender", "open", files=[("tender.json", json.dumps(tender).encode())]))


def held(stack, draft):
    return Tender.model_validate_json(post(stack, "/tender", "request", draft).content)


def test_the_page_drops_no_field_of_a_procedure(stack):
    tender = NORTH | {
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
        tender = changed(tender, path, value)
    draft = opened(stack, tender)
    assert held(stack, draft) == Tender(**tender)
    draft["contractors"]["tally"]["items"][1]["id"] = "staff"
    assert held(stack, draft).members[0].items == ["staff"]


@pytest.mark.parametrize(("title", "is_taken"), [("North", True), ("South", False)])
def test_a_file_with_only_reasons_leaves_the_scores_and_only_its_own_tender_takes_it(stack, title, is_taken):
    reasons = changed(changed(NORTH, "members/0/scores", None), "members/0/reasons/A/team", "A strong manager.")
    file = post(stack, "/tender", "members-file", opened(stack, reasons | {"title": title}), value="M1").content
    page = post(stack, "/tender", "open", opened(stack, NORTH), files=[("M1.xlsx", file)])
    [member] = held(stack, draft_in(page)).members
    assert (member.scores, bool(member.reasons)) == (NORTH["members"][0]["scores"], is_taken)
    assert ("made for the tender" in page.text) != is_taken
