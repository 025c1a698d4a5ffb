"""Nothing is learned from a column or a row that is only guessed to be right."""

import json
import warnings
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake.given import read_later_table
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.sheets.column_map import map_sheets, read_map
from bidwright.duration.sheets.projects import read_projects
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.options import ReadOptions
from bidwright.tables.reader import read_file, read_sheets
from bidwright.tables.writer import write_sheets
from tests.duration.intake.support import (
    ANSWERS,
    INPUTS,
    answered,
    counts,
    ends,
    export,
    intake,
    roles,
    saved,
    sheets,
    simulated,
    without,
)
from tests.tables.support import csv_sheets, the_fault

DAY, ROWS = np.datetime64("2014-06-30"), 200
NO_DAY = np.datetime64("NaT", "D")
RANDOM = np.random.default_rng(5).random(ROWS)


def agency(day=DAY):
    """An agency's own export, with projects that are finished, running and not started."""
    columns = simulated(rows=ROWS)
    started, done = columns["start_date"] < day, ends(columns) <= day
    return {
        "Ref": columns["id"],
        "Award amount": columns["cost"],
        "Status": np.where(done, "Complete", np.where(started, "Active", "Planned")).astype(object),
        "Work began": np.where(started, columns["start_date"], NO_DAY),
        "Work ended": np.where(done, ends(columns), NO_DAY),
    }


def made_up(name, order=None, **said):
    return read_training_table(read_file(INPUTS / name, ReadOptions(order)), **said)


def inputs(table):
    return {field.id for field in table.fields}


def stops(table):
    return [each.code for each in table.proposal.refusals]


@pytest.mark.parametrize(
    ("name", "stop", "said", "expected", "learned"),
    [
        (
            "finished-then-closed.csv",
            "status_unclear",
            {"statuses": {"Service suspended": "finished"}},
            (46, 8),
            "Cost",
        ),
        ("revised-date-and-share-spent.csv", "as_of_needed", {"as_of": date(2018, 6, 30)}, (32, 28), "Original Value"),
        ("row-per-village.csv", "as_of_needed", {"as_of": date(2018, 11, 17)}, (40, 0), "Cost"),
        ("row-per-change-order.csv", None, {}, (40, 0), "Bid Amount"),
        ("flag-and-yearly-spend.csv", None, {}, (72, 8), "MONTO"),
        ("extension-under-a-code.csv", "as_of_needed", {"as_of": date(2025, 10, 27)}, (200, 0), "Cost,Contract days"),
        ("yearly-returns.csv", None, {}, (32, 18), ""),
        ("nearly-complete.csv", None, {}, (150, 50), "Cost"),
        ("projects-as-json.json", "as_of_needed", {"as_of": date(2018, 6, 30)}, (35, 0), "cost"),
    ],
)
def test_each_file_is_right_or_stops_until_it_is_answered(name, stop, said, expected, learned):
    assert stops(made_up(name)) == [stop] * bool(stop)
    table = made_up(name, **said)
    numbers = [field.id for field in table.fields if field.kind == "number"]
    assert (stops(table), counts(table)[:2], ",".join(numbers)) == ([], expected, learned)
    assert (
        inputs(table) - set(numbers) <= {"Kind", "kind", "TIPO", "Original Finish"}
        and not table.proposal.finished_since
    )


def test_dates_that_may_begin_with_the_year_are_asked_about_once():
    with pytest.raises(InvalidInput, match="may come first or last"):
        made_up("year-first-dates.csv")
    table = made_up("year-first-dates.csv", "ymd", as_of=date.today())
    assert counts(table) == (200, 0, 0, 0)
    [later] = projects_of(read_later_table(csv_sheets("Job,Start,End\nK,19/03/25,20/01/14\n"), table.column_map, []))
    assert (later.start_date, later.end_date) == (date(2019, 3, 25), date(2020, 1, 14))


def test_many_dates_that_cannot_be_read_are_never_taken_for_blanks():
    assert "too coarse" in made_up("half-years.csv").proposal.refusals[0]
    columns = agency()
    of_another_era = [
        f"{85 + row % 12}/03/04" if row % 5 == 0 else day for row, day in enumerate(columns["Work began"].tolist())
    ]
    table = intake(columns | {"Work began": of_another_era})
    assert stops(table) == ["unreadable_dates"]
    with pytest.raises(InvalidInput, match="Taiwan"):
        intake(columns | {"Work began": of_another_era}, column_map=table.column_map)


@pytest.mark.parametrize(
    ("header", "role"),
    [
        ("Floor area (m2)", "number"),
        ("Number of spans", "number"),
        ("Engineer's estimate", "number"),
        ("Days allowed", "number"),
        ("Presupuesto inicial", "number"),
        ("Auftragssumme", "number"),
        ("決標金額", "number"),
        ("Cost", "unconfirmed"),  # beside the amount at award
        ("Amount certified", "unconfirmed"),
        ("Length laid", "unconfirmed"),
        ("Abrechnungssumme", "unconfirmed"),
        ("Slip roads", "unconfirmed"),
        ("X7", "unconfirmed"),
        ("ID Proyecto", "ignore"),
    ],
)
def test_a_number_is_an_input_by_its_header_only_if_that_names_a_plan_or_a_size_and_no_more(header, role):
    columns = agency()
    values = np.where(columns["Status"] == "Planned", np.nan, (60 * RANDOM).round() + 1)
    assert roles(intake(columns | {header: values}))[header] == role


@pytest.mark.parametrize(
    ("values", "nothing", "kind"), [((50 * RANDOM).round(1), 0, "number"), (RANDOM > 0.6, False, "choice")]
)
def test_a_number_or_a_flag_is_an_input_if_projects_have_it_before_they_start(values, nothing, kind):
    columns = agency()
    assert roles(intake(columns | {"Qx": values}))["Qx"] == kind
    later = columns | {"Qx": np.where(columns["Status"] == "Planned", nothing, values)}
    assert (roles(intake(later))["Qx"], roles(intake(later, trust=["Qx"]))["Qx"]) == ("unconfirmed", kind)


def test_a_number_is_an_input_if_it_stays_the_same_between_reports():
    reports = [agency(DAY + days) | {"Report date": np.full(ROWS, DAY + days)} for days in (400, 500, 600)]
    columns = {name: np.concatenate([each[name] for each in reports]) for name in reports[0]}
    steady = np.tile(RANDOM, 3)
    found = roles(intake(columns | {"Qx": steady, "Qy": steady + (np.arange(3 * ROWS) > 2.8 * ROWS)}))
    assert (found["Qx"], found["Qy"]) == ("number", "unconfirmed")


def test_a_label_stays_unless_it_follows_the_status_or_grades_the_duration():
    columns = agency()
    days = (columns["Work ended"] - columns["Work began"]).astype(float)
    columns["Qx"] = np.where(RANDOM > 0.5, "north", "south")
    columns["Qy"] = np.where(columns["Status"] == "Active", np.where(RANDOM > 0.5, "walls", "roof"), "keys")
    columns["Qz"] = np.where(days > np.median(days[days > 0]), "long", "short")
    assert inputs(intake(columns)) == {"Award amount", "Qx"}


def test_only_the_unconfirmed_columns_that_are_worth_it_are_asked_about_best_first():
    columns = without(agency(DAY + 3000), "Award amount")
    size = np.log(simulated(rows=ROWS)["cost"])
    table = intake(columns | {"Qx": RANDOM, "Qy": size + 5 * RANDOM[::-1], "Qz": size})
    asked = [each for each in table.proposal.questions if each.about == "role"]
    assert [(each.column, each.proposed) for each in asked] == [("Qz", "unconfirmed"), ("Qy", "unconfirmed")]
    assert table.proposal.columns[-1].examples[0] in asked[0].text and (inputs(table), stops(table)) == (set(), [])


@pytest.mark.slow
def test_yes_stops_at_an_unknown_word_and_the_card_lists_what_is_still_unconfirmed(cli, tmp_path):
    train = ["duration", "train", saved(export(), tmp_path / "june.csv"), "--name", "ours", "--yes", "--json"]
    stopped = cli(*train)
    assert stopped.exit_code == 3 and "--status blip=MEANING --status blop=MEANING --yes" in stopped.stderr
    card = json.loads(cli(*train, *ANSWERS[:2]).stdout)
    assert ["'Qc'" in each["message"] for each in card["findings"] if each["code"] == "unconfirmed_columns"] == [True]


@pytest.mark.parametrize(("rows", "stop"), [(4, []), (20, ["status_unclear"])])
def test_an_unknown_word_gets_no_meaning_in_a_first_export_or_a_later_one(rows, stop):
    columns = agency()
    earlier = intake(columns).column_map
    columns["Status"][np.flatnonzero(columns["Status"] == "Complete")[:rows]] = "Zed"
    for table in (intake(columns), intake(columns, earlier=earlier)):
        column_map = read_map("map", write_sheets(map_sheets(table.proposal), ".xlsx"))
        assert "Zed" not in column_map.having("status")[0].statuses
        assert (stops(table), stops(intake(columns, column_map=column_map))) == (stop, stop)
        assert counts(table)[:3] == ((columns["Status"] == "Complete").sum(), (columns["Status"] == "Active").sum(), 0)
    assert "no status 'Zod'" in the_fault(intake, columns, statuses={"Zod": "finished"})


def test_a_later_table_whose_ends_may_be_forecasts_needs_its_day_too():
    column_map = made_up(name := "revised-date-and-share-spent.csv").column_map
    assert "may be forecasts" in the_fault(read_later_table, read_file(INPUTS / name), column_map, [])


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["Ref", "Qa"]))
def test_a_project_counts_once_however_many_rows_it_has(seed, header):
    columns, random = agency(), np.random.default_rng(seed)
    rows = np.repeat(np.arange(ROWS), random.integers(1, 5, ROWS))
    repeated = {header if name == "Ref" else name: values[rows] for name, values in columns.items()}
    table = intake(
        {"Line ID": 7000 + np.arange(len(rows))} | repeated | {"Place": random.choice(list("abc"), len(rows))}
    )
    assert projects_of(table) == projects_of(intake(columns))


def test_a_placeholder_is_no_date_in_a_later_table_either():
    later = export()
    later["Qf"] = np.where(np.isnat(later["Qf"]), np.datetime64("9999-12-31"), later["Qf"])
    table = answered(export())
    assert projects_of(read_later_table(sheets(later), table.column_map, table.fields)) == projects_of(table)


def test_before_the_award_another_amount_stands_in():
    columns = agency()
    is_planned = columns["Status"] == "Planned"
    amounts = columns["Award amount"]
    columns |= {"Award amount": np.where(is_planned, np.nan, amounts), "Budget": np.where(is_planned, amounts, np.nan)}
    table = intake(columns)

    def estimated(columns, **more):
        found = read_projects(sheets(columns), table.fields, table.column_map, **more)
        return [each.get("Award amount") for each in found.inputs.of(found.kept)], " ".join(found.table.log.notes)

    values, notes = estimated(columns)
    assert values == amounts.tolist() and "'Budget' stands in for 'Award amount'" in notes
    assert estimated({"Award amount": [None, 3, None], "Budget": [0, 4, 5]})[0] == [None, 3, 5]
    assert estimated({"Guess": [5, 7]}, matches={"guess": "award amount"})[0] == [5, 7]
    assert "Did you mean 'Award amount'" in the_fault(estimated, columns, matches={"Budget": "Award amont"})


@pytest.mark.parametrize("content", ['[{"a": 1}, 2]', '[{"a": {"b": 1}}]', '[{"a": 1}'])
def test_json_that_is_no_flat_list_is_refused_as_that(content):
    assert "list of objects" in the_fault(read_sheets, "past.json", content.encode())


ODD_VALUES = [0, -1, 1e300, 5e-324, None, 7]


@pytest.mark.slow
@settings(max_examples=40)
@given(st.data())
def test_no_table_raises_a_warning(data):
    rows = data.draw(st.sampled_from([1, 2, 25, ROWS]))
    columns = {name: values[:rows].tolist() for name, values in agency().items()}
    for name in ("Cost", "Percent complete", "Planned days", "Qx"):
        columns[name] = (data.draw(st.lists(st.sampled_from(ODD_VALUES), min_size=1, max_size=3)) * rows)[:rows]
    for name in ("Due date", data.draw(st.sampled_from(["Work began", "Work ended", "Report date", "Qy"]))):
        columns[name] = data.draw(st.sampled_from([[None] * rows, [date(2014, 1, 1)] * rows, columns["Work began"]]))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            assert sum(counts(intake(without(columns, data.draw(st.sampled_from(["Status", "Ref"])))))) <= rows
        except InvalidInput as refusal:
            assert refusal.errors


def test_years_of_another_calendar_are_refused_as_that():
    columns = simulated()
    thai = {name: days + 543 * 365 for name, days in [("Start", columns["start_date"]), ("End", ends(columns))]}
    assert stops(intake(thai)) == ["another_calendar"]


def test_an_end_that_nothing_singles_out_is_asked_for():
    columns = simulated()
    dated = {"Qa": columns["start_date"], "Qb": ends(columns), "Qc": ends(columns) + np.arange(80)}
    assert "end_unclear" in stops(intake(dated))
    table = intake(dated, target="Qb", as_of=date.today())
    assert (stops(table), [each.days for each in projects_of(table)]) == ([], columns["duration_days"].tolist())
