"""What a reader is told of a tender, in the terminal, on a page and in a workbook alike."""

import re
from itertools import count
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import pytest
from pydantic import BaseModel

from benchmarks.tenders import point_tender, tender
from bidwright.contractor_bfpm import rank, tally, views
from bidwright.contractor_bfpm.service import write_up
from bidwright.schemas.contractors import RankRequest, Tender
from bidwright.workbench import reports
from tests.contractors.tenders import example
from tests.support.views import agreed_text, terminal_text


def test_a_close_call_is_said_first():
    text = agreed_text(views.ranking(rank(example("transit-station") | {"robustness": True})))
    assert text.index("but it is close") < text.index("The binding result")


def test_firmness_is_said_of_the_method_that_binds():
    result = rank(example("library-made-up") | {"award_method": "lowest_bid", "robustness": True})
    lead = agreed_text(views.ranking(result)).partition("The binding result")[0]
    assert "The winner is Cedar, but it is close" in lead


def test_a_tally_shows_the_published_figures():
    result = tally(example("i-35w"))
    text = agreed_text(views.tally(result))
    assert "The winner is Flatiron-Manson" in text
    assert "233,763,000 437 3,511,129.3" in text


def test_a_committees_score_is_the_same_figure_in_every_document():
    bids = [{"bidder": "A", "price": 96, "score": 82}, {"bidder": "B", "price": 91, "score": 79.25}]
    documents = write_up(RankRequest.model_validate({"award_method": "total_score", "bids": bids}), "B")
    for page in (
        views.record(documents.record),
        views.summary(documents.summary),
        views.debrief(documents.debrief),
    ):
        assert " 91 79.25 " in agreed_text(page)


def test_each_document_tells_only_its_own_readers():
    documents = write_up(RankRequest.model_validate(example("library-made-up")), "Birch")
    record, summary = reports.record(documents.record), reports.summary(documents.summary)
    debrief = reports.debrief(documents.debrief)
    for secret in ("M4", "resamples", "Worked for a bidder"):
        assert secret in record
        assert secret not in summary
        assert secret not in debrief
    assert "Member 01" in summary
    assert not re.search("Cedar|Damson|Elm|Member 0", debrief)
    assert "Alder" in debrief


def same_twice():
    content = example("transit-station")
    return content | {"bids": [content["bids"][0] | {"bidder": name} for name in ("values", "a.b")]}


def ruinous():
    content = tender(3, 3)
    content["bids"][0] |= {"price": 400_000_000, "months": 200}
    return content


@pytest.mark.parametrize(
    "content",
    [
        tender(1, 1),
        tender(30, 10, 1),
        tender(3, 3) | {"pass_mark": 1000},
        same_twice(),
        ruinous(),
        point_tender(8, 9, 3),
        example("transit-station-votes"),
        example("footbridge-points-made-up") | {"pass_mark": 100},
    ],
)
def test_unusual_tenders_are_written_up_in_full(content):
    request = RankRequest.model_validate(content)
    documents = write_up(request, request.bids[0].bidder)
    record = agreed_text(views.record(documents.record))
    assert documents.record.award.statement in record
    assert all(bid.bidder in record for bid in request.bids)
    assert documents.record.award.statement in agreed_text(views.summary(documents.summary))
    assert documents.debrief.statement.removesuffix(".") in agreed_text(views.debrief(documents.debrief))


def filled(kind, marks, serials):
    """A value of this type with every field given, each number and name its own. They are gathered in `marks`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Annotated, Union, UnionType):
        return filled(arguments[0], marks, serials)
    if origin is Literal:
        return arguments[-1]
    if origin is list:
        return [filled(arguments[0], marks, serials)]
    if origin is dict:
        return {filled(arguments[0], marks, serials): filled(arguments[1], marks, serials)}
    if issubclass(kind, BaseModel):
        fields = {name: filled(field.annotation, marks, serials) for name, field in kind.model_fields.items()}
        return kind.model_construct(**fields)
    if kind is bool:
        return True
    value = f"mark{next(serials)}" if kind is str else kind(next(serials))
    marks.append(value if kind is str else f"{value:,.0f}")
    return value


def test_no_field_of_a_tender_is_missing_from_the_record():
    marks = []
    every_field = filled(Tender, marks, count(70_001))
    record = write_up(RankRequest(**example("i-35w"))).record.model_copy(update={"tender": every_field})
    text = agreed_text(views.record(record))
    assert len(marks) > 40
    assert [mark for mark in marks if mark not in text] == []


def test_the_terminals_record_holds_the_rules_and_the_members_sheets():
    text = terminal_text(views.record(write_up(RankRequest(**example("library-made-up"))).record))
    assert all(words in text for words in ("The rules", "Budget", "The sheets of M1", "DF2 Qualified staff"))
