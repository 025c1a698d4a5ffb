"""A page words a fault by its code and values, and never by reading its sentence."""

import pytest

from bidwright.schemas.errors import FieldError
from bidwright.schemas.wording import say
from bidwright.workbench.forms.form import Fault
from bidwright.workbench.forms.messages import label_of


def test_a_sentence_for_programs_is_replaced_and_any_other_is_left_alone():
    limit = FieldError(field="price", message="Input should be greater than 0", code="greater_than", values={"gt": 0})
    assert Fault.of(limit).message == "This must be more than 0."
    typed = "There is no column 'start_date --sheet bids[0]'."
    assert Fault.of(FieldError.at("t.csv", typed)) == Fault("t.csv", typed)


def test_a_fault_that_an_option_would_remedy_goes_to_its_control():
    fault = Fault.of(FieldError.at("t.xlsx", say("several_tables", sheets="'A', 'B'")))
    assert (fault.field, fault.title) == ("reading.sheet", "t.xlsx")
    assert fault.message.endswith("Say which one to read. Set “Name of the sheet”.")
    fault = Fault.of(FieldError.at("as_of", "That is after today."))
    assert (fault.field, fault.title) == ("reading.as_of", "The file is true as of")


def test_an_uploaded_file_keeps_its_name_whatever_its_type():
    assert Fault.of(FieldError.at("photo.png", "This is no table."), ["photo.png"]).title == "photo.png"


@pytest.mark.parametrize(
    ("field", "label"),
    [
        ("contractors.bids[2].max_price", "Bid 3, max price"),
        ("duration.projects[0].inputs.site_m2", "Project 1, site m2"),
        ("duration", "Duration"),
        ("body", ""),
        ("our_works.csv", "our_works.csv"),
        ("t.csv, row 2, column B (start_date)", "t.csv, row 2, column B (start_date)"),
    ],
)
def test_a_label_comes_from_the_steps_of_a_path(field, label):
    assert label_of(field) == label
