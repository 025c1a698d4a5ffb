"""Simulated tables in shapes that agencies publish. Each is read rightly, or stops until it is answered."""

from datetime import date

import numpy as np
import pytest

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.given import read_later_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.views.training_data import proposal_view
from tests.duration.intake.support import counts, ends, having, intake, sheets, simulated, without
from tests.tables.support import the_fault

DAY = np.datetime64("2015-06-30")
JOBS = simulated(rows=200, noise=0.3)
JOBS["duration_days"] -= ends(JOBS) == DAY  # one that ends on the very day cannot be told from a running one
STARTS, ENDS, DAYS, PLANNED = JOBS["start_date"], ends(JOBS), JOBS["duration_days"], JOBS["planned_days"]
DONE, RANDOM = ENDS <= DAY, np.random.default_rng(2).lognormal(0, 0.2, 200)
BEGUN = {"Contract No": JOBS["id"], "Award amount": JOBS["cost"], "Start Date": STARTS}
ON_THE_DAY = (DONE.sum(), (~DONE).sum(), 0, 0)


def stops(table):
    return [each.code for each in table.proposal.refusals]


@pytest.mark.parametrize(
    "outcome",
    [
        {"End Date": ENDS},
        {"End Date": np.minimum(ENDS, DAY)},
        {"Duration (days)": (np.minimum(ENDS, DAY) - STARTS).astype(int)},
    ],
    ids=["forecasts that have since passed", "the day of the export", "the days so far"],
)
def test_running_projects_that_look_finished_stop_the_reading_until_the_day_is_given(outcome):
    table = intake(BEGUN | outcome)
    assert stops(table) == ["as_of_needed"] and "depends on the table's day" in str(proposal_view(table.proposal))
    assert "On what day" in the_fault(read_later_table, sheets(BEGUN | outcome), table.column_map, [])
    table = intake(BEGUN | outcome, as_of=DAY.item())
    assert (stops(table), counts(table)) == ([], ON_THE_DAY)
    assert {each.running_on for each in projects_of(table)} == {None, DAY.item()}
    assert counts(intake(BEGUN | outcome, as_of=date.today())) == (200, 0, 0, 0)


def test_ends_need_no_day_if_their_header_says_that_they_happened():
    table = intake(BEGUN | {"Date completed": ENDS})
    assert (stops(table), counts(table)) == ([], (200, 0, 0, 0))


@pytest.mark.parametrize(
    "dates", [{"Contract end date": ENDS}, {"Last inspection": ENDS}, {"Planned finish": ENDS, "Qx": ENDS + 9}]
)
def test_a_date_whose_header_names_something_else_is_never_proposed_as_the_end(dates):
    columns = BEGUN | dates | {"Status": np.where(DONE, "Closed", "Active")}
    assert stops(intake(columns)) == ["end_unclear"]
    assert stops(intake(columns, target=list(dates)[-1])) == []


@pytest.mark.parametrize("step", [1, -1])
def test_the_amendments_of_a_contract_are_one_project_that_ends_with_the_last(step):
    rows, cut = np.repeat(np.arange(200), 3), np.tile([60, 30, 0][::step], 200)
    amended = {name: values[rows] for name, values in BEGUN.items()} | {"Actual end": ENDS[rows] - cut}
    table = intake(amended | {"Award amount": amended["Award amount"] - 100 * cut})
    assert [each.days for each in projects_of(table)] == DAYS.tolist() and not table.fields


@pytest.mark.parametrize(
    "word", ["Partially completed", "50% complete", "Nicht abgeschlossen", "Non terminé", "部分完工"]
)
def test_a_word_for_a_finish_beside_an_unknown_one_is_no_finish(word):
    columns = BEGUN | {"End Date": ENDS, "Status": np.where(DONE, "Completed", word)}
    assert stops(intake(columns)) == ["status_unclear"]


@pytest.mark.parametrize("word", ["Substantially Complete", "Closed out", "Obra terminada", "Fertiggestellt", "已完工"])
def test_a_plain_finish_needs_no_question(word):
    assert vocabulary.meaning(word) == "finished"


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Qx", np.where(DAYS * RANDOM > 1.2 * PLANNED, "Behind", "On time")),
        ("Contractor rating", np.where(DAYS * RANDOM > 1.2 * PLANNED, "C", "A")),
        ("Qx", [f"Q{(day.month + 2) // 3} {day.year}" for day in ENDS.tolist()]),
        ("Contract days", np.maximum(PLANNED, DAYS + 3)),
    ],
)
def test_verdicts_the_quarter_of_the_end_and_a_term_with_its_extensions_are_no_inputs(header, values):
    table = intake(BEGUN | {"Actual end": ENDS, header: values})
    assert [field.id for field in table.fields] == ["Award amount"]


def test_a_number_that_tells_too_much_is_not_trusted_for_standing_beside_start_date_and_end_date():
    columns = without(JOBS, "duration_days") | {"end_date": ENDS, "visits": (DAYS * RANDOM / 14).round()}
    table = intake(columns | {"bids": (10 * RANDOM[::-1]).round()})
    assert (having(table, "unconfirmed"), having(table, "number")) == ({"visits"}, {"cost", "planned_days", "bids"})


@pytest.mark.parametrize("last_day", ["03-31", "06-30", "09-30"])
def test_a_financial_year_closes_when_its_starts_show(last_day):
    years = range(2010, 2016)
    closes = [np.datetime64(f"{year}-{last_day}") for year in years]
    listed = [np.flatnonzero((close > STARTS) & (close - 366 < ENDS)) for close in closes]
    rows, sizes = np.concatenate(listed), list(map(len, listed))
    returns = {name: values[rows] for name, values in BEGUN.items()} | {
        "Year": np.repeat([f"{year - 1}/{year % 100}" for year in years], sizes),
        "End Date": ENDS[rows] + 20 * (ENDS[rows] > np.repeat(closes, sizes)),
    }
    is_done = closes[-1] >= ENDS
    assert counts(intake(returns))[:2] == (is_done.sum(), (~is_done & (closes[-1] > STARTS)).sum())


def test_contact_details_are_neither_an_id_nor_an_input():
    phones = [f"555-{number:04d}" for number in range(1000, 1200)]
    table = intake(without(BEGUN, "Contract No") | {"Manager phone": phones, "Actual End Date": ENDS})
    assert "Manager phone" in having(table, "ignore")
