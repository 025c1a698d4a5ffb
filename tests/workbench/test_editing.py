import json
import zlib
from base64 import urlsafe_b64encode

import pytest
from bidwright.workbench.decisions.tender_draft import BIDS, SECTION
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tenders import tender
from bidwright.schemas.contractors import Tender
from bidwright.workbench.decisions import tender_draft
from bidwright.workbench.forms.draft import Draft, expand, shrink
from bidwright.workbench.forms.form import entered, shown


def draft_of(content):
    draft = Draft({})
    tender_draft.load(draft, Tender.model_validate(content))
    return draft


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_reads_back_as_it_was_shown(number):
    assert entered("number", shown(number)) == number


@pytest.mark.parametrize(("text", "number"), [("1,250,000.5", 1250000.5), (" 1 250 ", 1250), (".5", 0.5), ("-3", -3)])
def test_numbers_may_be_grouped(text, number):
    assert entered("number", text) == number


@pytest.mark.parametrize("text", ["1,5", "0,125", "1.250,5", "1.250.000", "12,50,000", "nan", "1e999", "1_0", "-", "."])
def test_what_is_not_surely_a_number_stays_text_to_be_refused(text):
    assert entered("number", text) == text


def test_ratings_follow_bidders_whose_names_are_swapped():
    content = tender(2, 1) | {"reference_bidder": "Bidder 1"}
    first, second = content["members"][0]["ratings"].values()
    draft = draft_of(content)
    draft.put(SECTION, "bids", "Bidder 1", "bidder", value="Bidder 2")
    tender_draft.request_of(draft)  # Sent once while both have the same name.
    draft.put(SECTION, "bids", 1, "bidder", value="Bidder 1")
    request = tender_draft.request_of(draft)
    assert request["members"][0]["ratings"] == {"Bidder 2": first, "Bidder 1": second}
    assert request["reference_bidder"] == "Bidder 2"


def test_a_removed_bid_takes_only_its_own_ratings():
    content = tender(3, 2)
    draft = draft_of(content)
    tender_draft.remove(draft, BIDS, 1)
    for before, after in zip(content["members"], tender_draft.request_of(draft)["members"], strict=True):
        assert after["ratings"] == {name: before["ratings"][name] for name in ("Bidder 1", "Bidder 3")}


@pytest.mark.parametrize(("index", "left"), [(0, ["F", "H"]), (1, [None, "H"]), (2, ["L", None]), (3, ["L", "F"])])
def test_factors_that_become_neighbours_inherit_no_comparison(index, left):
    content = tender(1, 1)
    content["members"][0]["importance"]["cost"] = ["L", "F", "H"]
    draft = draft_of(content)
    tender_draft.remove(draft, ("factors", "cost"), index)
    (member,) = tender_draft.request_of(draft)["members"]
    assert member["importance"]["cost"] == left
    assert f"CF{index + 1}" not in member["ratings"]["Bidder 1"]


def test_a_row_left_blank_is_not_sent():
    draft = draft_of(tender(2, 1))
    tender_draft.add(draft, BIDS)
    assert len(tender_draft.request_of(draft)["bids"]) == 2


def test_what_is_typed_into_a_row_that_has_gone_lands_in_no_other():
    draft = draft_of(tender(3, 1))
    tender_draft.remove(draft, BIDS, 0)
    before = tender_draft.request_of(draft)
    draft.put(SECTION, "bids", "Bidder 1", "price", value=1)
    assert tender_draft.request_of(draft) == before


def test_any_draft_comes_back_but_a_small_text_cannot_unpack_to_a_large_one():
    content = {"name": "x" * 5_000_000}
    assert expand(shrink(content)) == content
    with pytest.raises(ValueError, match="EOF"):
        expand(urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode())
