import re
from datetime import date

import numpy as np
import pytest

from bidwright.duration.intake import read
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from tests.duration.intake.support import ROWS, counts, days_ahead, ends, intake, left_out, roles, simulated, without
from tests.tables.support import csv_sheets, the_fault


def test_running_projects_count_up_to_the_day_on_which_the_table_was_true():
    columns = simulated() | {"status": [" RUNNING ", "Cancelled", *[None] * (ROWS - 2)]}
    assert [each.about for each in intake(columns).proposal.questions] == ["as_of"]
    table = intake(columns, as_of=date(2025, 1, 1))
    assert (counts(table), table.proposal.questions) == ((ROWS - 2, 1, 1, 0), [])
    assert projects_of(table)[0].running_on == date(2025, 1, 1)


def test_an_earlier_day_sees_later_finishes_as_running():
    columns, day = simulated(), np.datetime64("2014-06-01")
    table, started = intake(columns, as_of=day.item()), columns["start_date"] <= day
    assert [bool(each.running_on) for each in projects_of(table)] == (ends(columns) > day)[started].tolist()
    assert {each.running_on for each in projects_of(table)} == {None, day.item()}
    assert set(left_out(table).values()) == {"after-as-of"}


def test_an_end_in_the_future_is_never_a_finish_and_the_day_is_never_after_today():
    columns = simulated()
    columns = without(columns, "duration_days") | {"end_date": ends(columns)}
    columns["start_date"][:3] = days_ahead(-300)
    columns["end_date"][:3] = days_ahead(np.array([1, 200, 20_000]))
    table = intake(columns | {"status": ["finished", *[None] * (ROWS - 1)]})
    assert (counts(table), left_out(table)) == ((ROWS - 3, 1, 0, 2), {2: "impossible", 4: "impossible"})
    assert projects_of(table)[0].expected_finish == days_ahead(200).item() and table.as_of <= date.today()
    assert "after today" in the_fault(intake, columns, as_of=days_ahead(1).item())


def test_among_expected_ends_one_that_has_since_passed_is_no_finish():
    columns = simulated()
    columns["start_date"] += days_ahead(-200) - columns["start_date"].max()
    table = intake({"Qa": columns["start_date"], "Qb": ends(columns)})
    assert (table.as_of, counts(table)[1]) == (days_ahead(-200).item(), (ends(columns) > days_ahead(-200)).sum())


def test_impossible_rows_are_reported_by_number():
    columns = simulated()
    columns["duration_days"][:5] = [0, -5, 1e9, 20_000, np.nan]
    columns["cost"][5] = -1
    assert left_out(intake(columns)) == dict.fromkeys([2, 3, 4, 5, 7], "impossible") | {6: "no-outcome"}


def test_a_repeated_row_is_dropped_unless_it_could_be_another_project_or_contract():
    doubled = {name: np.append(values, values[:1]) for name, values in simulated().items()}
    assert left_out(intake(without(doubled, "id"))) == {ROWS + 2: "duplicate"}
    doubled["duration_days"][-1] += 1
    assert left_out(intake(doubled)) == {2: "duplicate"}
    doubled["cost"][-1] += 1000
    assert len(intake(doubled)) == ROWS + 1
    assert len(intake({"use": simulated()["use"], "duration_months": 10 + np.arange(ROWS) % 5})) == ROWS


def test_too_few_and_too_many_projects_are_refused_with_the_limit(monkeypatch):
    assert "at least 30 finished projects, and the table has 29" in intake(simulated(rows=29)).proposal.refusals[0]
    assert intake(simulated(rows=30)).proposal.refusals == []
    monkeypatch.setattr(read, "MAX_TRAINED", 40)
    assert "40 projects at most" in the_fault(intake(simulated(rows=41)).require_trainable)


REPORTS = """id,reported_on,cost,start_date,status,percent_complete,end_date
A,2020-06-01,120,2020-01-01,running,60,2020-10-01
A,2020-03-01,100,2020-01-01,running,20,2020-09-01
B,2020-03-01,500,2020-02-01,running,5,2021-01-01
A,2020-12-01,120,2020-01-01,finished,100,2020-11-15
"""


@pytest.mark.parametrize("as_of", [None, date(2020, 7, 1)])
def test_reports_on_one_project_are_one_project_with_the_inputs_of_the_first(as_of):
    first, second = projects_of(read_training_table(csv_sheets(REPORTS), as_of=as_of, trust=["cost"]))
    reports = [(str(each.reported_on), each.percent_complete, str(each.expected_finish)) for each in first.all_reports]
    assert reports == [("2020-03-01", 20, "2020-09-01"), ("2020-06-01", 60, "2020-10-01")]
    assert (first.inputs, first.end_date) == ({"cost": 100}, None if as_of else date(2020, 11, 15))
    assert (second.running_on, second.percent_complete) == (date(2020, 3, 1), 5)


def test_a_report_that_names_only_its_month_closes_it():
    first, _ = projects_of(read_training_table(csv_sheets(re.sub(r"(?m)^(\w,\d+-\d+)-01", r"\1", REPORTS))))
    assert [str(each.reported_on) for each in first.all_reports] == ["2020-03-31", "2020-06-30"]


def test_reports_are_found_under_any_names_and_what_changes_between_them_is_not_used():
    columns = simulated(rows=40)
    turn = np.tile([1, 2, 3], 40)
    start, days = np.repeat(columns["start_date"], 3), np.repeat(columns["duration_days"], 3)
    table = intake(
        {
            "Qa": np.repeat(columns["id"], 3),
            "Qb": np.repeat(columns["cost"], 3),
            "Qc": np.repeat(columns["use"], 3),
            "Qd": start + 30 * turn,
            "Qe": start,
            "Qf": start + days.astype(int),  # filled in afterwards, so that a steady column shows nothing
            "Qg": 1000 * turn + np.arange(120),
        },
        as_of=date(2020, 1, 1),
    )
    assert list(roles(table).values()) == ["id", "unconfirmed", "choice", "reported_on", "start", "end", "unconfirmed"]
    assert counts(table) == (40, 0, 0, 0)


def test_a_gap_is_no_id_and_long_ids_are_cut_but_kept_apart():
    columns = simulated()
    columns["id"][:3] = "n/a", "x" * 300 + "a", "x" * 300 + "b"
    gap, first, second, plain = intake(columns).outcomes.rows.ids[:4]
    assert (gap, plain) == (None, "P3")
    assert first != second and len(first) == len(second) <= 200
