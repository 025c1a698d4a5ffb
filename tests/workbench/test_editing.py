import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tenders import tender
from bidwright.schemas.contractors import Tender
from bidwright.workbench.forms.document import Document
from bidwright.workbench.forms.form import entered, shown
from bidwright.workbench.projects.shape import flattened, nested
from bidwright.workbench.tender import request as rows
from bidwright.workbench.tender.request import BIDS, SECTION
from bidwright.workbench.visit import as_json


def document_of(content):
    document = Document({SECTION: as_json(Tender.model_validate(content))})
    rows.give_keys(document, Document({}))
    return document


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
    document = document_of(content)
    document.put(SECTION, "bids", 0, "bidder", value="Bidder 2")
    rows.request_of(document)  # Sent once while both have the same name.
    document.put(SECTION, "bids", 1, "bidder", value="Bidder 1")
    request = rows.request_of(document)
    assert request["members"][0]["ratings"] == {"Bidder 2": first, "Bidder 1": second}
    assert request["reference_bidder"] == "Bidder 2"


def test_a_removed_bid_takes_only_its_own_ratings():
    content = tender(3, 2)
    document = document_of(content)
    rows.remove(document, BIDS, 1)
    for before, after in zip(content["members"], rows.request_of(document)["members"], strict=True):
        assert after["ratings"] == {name: before["ratings"][name] for name in ("Bidder 1", "Bidder 3")}


@pytest.mark.parametrize(("index", "left"), [(0, ["F", "H"]), (1, [None, "H"]), (2, ["L", None]), (3, ["L", "F"])])
def test_factors_that_become_neighbours_inherit_no_comparison(index, left):
    content = tender(1, 1)
    content["members"][0]["importance"]["cost"] = ["L", "F", "H"]
    document = document_of(content)
    rows.remove(document, ("factors", "cost"), index)
    (member,) = rows.request_of(document)["members"]
    assert member["importance"]["cost"] == left
    assert f"CF{index + 1}" not in member["ratings"]["Bidder 1"]


def test_a_row_left_blank_is_not_sent():
    document = document_of(tender(2, 1))
    rows.add(document, BIDS)
    assert len(rows.request_of(document)["bids"]) == 2


@given(st.lists(st.text(min_size=1), min_size=2, max_size=2, unique=True))
def test_a_project_is_the_same_after_it_is_stored_whatever_its_names(names):
    document = document_of(tender(3, 2))
    document.put("duration", "projects", 0, "inputs", value=dict.fromkeys(names, 1))
    document.put("duration", "confidence", 2, value=0.8)
    assert nested(flattened(document, {})).content == document.content
