"""Estimates go back into the user's own sheet, which is read under the agency's own headers and words."""

import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake.given import read_later_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.sheets.projects import read_projects
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.tables.cells import Money, Percent, text
from bidwright.tables.copies import copier, csv_style
from bidwright.tables.packed import BLOCK_ROWS, PackedRows
from bidwright.tables.reader import read_file
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import OutputSheet
from tests.tables.support import csv_sheets, reread, the_fault, xlsx

SUFFIXES = [".csv", ".xlsx"]
THEIRS = """Capital plan,,,,,,
Project,Officer,Cost (TWD),floors_above,band,deadline_days,model
007,=Lin,"180,000,000",12,,900,-5
# 3 pump,,,,,,
B,Wu,20000000,3,2,,x
Total,,"200,000,000",15,,,

Prepared by,A. Clerk,,,,,
"""


@pytest.fixture
def estimate(cli, tmp_path):
    def run(name, content, out, *options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = cli(
            "duration", "estimate", tmp_path / name, "--model=taipei-buildings", "--out", tmp_path / out, *options
        )
        assert result.exit_code == 0, result.stderr
        return read_file(tmp_path / out)[0], " ".join(result.stderr.split())

    return run


def test_their_rows_and_columns_come_back_in_order_with_ours_added(estimate):
    sheet, said = estimate("plan.csv", THEIRS, "out.csv")
    theirs = [row or ("",) * 7 for row in csv_sheets(THEIRS)[0].rows]
    assert [row[:7] for row in sheet.rows] == theirs
    first, pump, second, total, _, signed = (dict(zip(sheet.rows[1], row, strict=True)) for row in sheet.rows[2:])
    assert float(first["days"]) > float(second["days"])
    assert (pump["estimate_model"], second["estimate_band"], second["on_time_probability"]) == (
        "taipei-buildings",
        "2",
        "",
    )
    assert (total["days"], total["findings"]) == ("", "Not estimated: this row was taken for a total.")
    assert signed["days"] == ""
    assert "3 of the 5 rows are estimated" in said


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_result_can_be_given_again(estimate, suffix):
    options = ["--explain"]
    once, _ = estimate("plan.csv", THEIRS.replace("deadline_days", "deadline_days_2"), f"once{suffix}", *options)
    twice, said = estimate(f"once{suffix}", None, f"twice{suffix}", *options)
    assert twice.rows == once.rows
    assert "earlier estimates" in said


def test_an_earlier_band_does_not_pin_the_next_estimate(estimate, tmp_path):
    once, _ = estimate("a.csv", "floors_above,cost_twd\n2,3000000\n", "b.csv")
    changed = (tmp_path / "b.csv").read_text("utf-8-sig").replace("2,3000000", "30,3000000000")
    fresh, _ = estimate("c.csv", "floors_above,cost_twd\n30,3000000000\n", "d.csv")
    assert estimate("e.csv", changed, "f.csv")[0].rows == fresh.rows != once.rows
    backwards = "\n".join(",".join(f'"{cell}"' for cell in reversed(row)) for row in csv_sheets(changed)[0].rows)
    assert estimate("e.csv", backwards, "f.csv")[0].rows[1][2:] == fresh.rows[1][2:]


def test_a_file_with_semicolons_keeps_them_and_its_decimal_comma(estimate):
    sheet, _ = estimate("a.csv", "id;height_m;cost_twd\nA;12,5;30.000.000\n", "b.csv")
    row = dict(zip(*sheet.rows, strict=True))
    assert (sheet.separator, row["cost_twd"], row["coverage"]) == (";", "30.000.000", "0,8")
    assert estimate("a.csv", None, "b.xlsx")[0].rows[1][:3] == ("A", 12.5, 30_000_000)


def test_a_workbook_keeps_its_values_and_names_the_sheet_that_was_not_read(estimate):
    rows = [["id", "cost_twd", "floors_above", "site_m2", "share", "due"]]
    rows += [["007", (3e7, '"NT$"#,##0'), 4, 90, (0.125, "0.0%"), date(2030, 1, 2)]]
    sheet, said = estimate("a.xlsx", xlsx(North=rows, South=[["id", "cost_twd"], ["S", 5e7]]), "b.xlsx")
    assert sheet.rows[1][:6] == ("007", Money(3e7, "NT$"), 4, 90, Percent(12.5), date(2030, 1, 2))
    assert "The one row of the sheet 'North' is estimated. Other sheets were not read: 'South'." in said


@pytest.mark.parametrize("header", ["Height (ft)", "height_ft", "Cost (TWD million)", "Site area (ha)"])
def test_a_header_in_other_units_is_told_to_convert(cli, tmp_path, header):
    (tmp_path / "a.csv").write_text(f"floors_above,{header}\n3,40\n")
    refusal = cli("duration", "estimate", tmp_path / "a.csv", "--model=taipei-buildings")
    assert refusal.exit_code == 3
    assert "Convert the values" in " ".join(refusal.stderr.split())


def test_a_short_file_cannot_make_a_page_build_a_vast_workbook():
    table = read_projects(csv_sheets("Title" + ",x" * 2000 + "\nMONTO,OBRA\n" + "1,a\n" * 1000), FIELDS)
    assert "at most 494 rows" in the_fault(table.own.refuse_if_too_large_for_a_page)


FIELDS = [FormField(id="MONTO", label="MONTO", kind="number"), FormField(id="OBRA", label="OBRA", kind="text")]
MAP = ColumnMap(
    date_order="dmy",
    columns=[
        {"name": "PROYECTO", "role": "id"},
        {"name": "FASE", "role": "id"},
        {"name": "ETAPA", "role": "status", "statuses": {"EN EJECUCION": "running", "TERMINADO": "finished"}},
        {"name": "INICIO", "role": "start", "blanks": ["SIN"]},
        {"name": "TERMINO", "role": "end"},
        {"name": "MONTO", "role": "input", "kind": "number", "blanks": ["SIN"]},
        {"name": "OBRA", "role": "input", "kind": "text"},
        {"name": "band", "role": "hindsight"},
    ],
)
EXPORT = """PROYECTO,FASE,ETAPA,INICIO,TERMINO,MONTO,OBRA,band,NUEVA
1,a, en ejecucion ,01/02/2024,01/03/2026,SIN,Puente,4,x
1,b,TERMINADO,01/02/2020,01/03/2021,5,,2,x
2,,EN EJECUCION,SIN,,6,,,x
"""


def requested(content, column_map=None, **keywords):
    table = read_projects(csv_sheets(content), FIELDS, column_map, **keywords)
    parsed = next(table.batches(model="m"))
    return parsed.request.model_dump(mode="json")["projects"], parsed.notes


def test_an_export_is_read_by_the_models_map():
    projects, notes = requested(EXPORT, MAP, as_of=date(2025, 1, 1))
    progress = {"reported_on": "2025-01-01", "expected_finish": "2026-03-01"}
    assert projects == [
        {"id": "1 / a", "inputs": {"OBRA": "Puente", "start_date": "2024-02-01"}, "progress": progress},
        {"id": "1 / b", "inputs": {"MONTO": 5, "start_date": "2020-02-01"}},
        {"id": "2", "inputs": {"MONTO": 6}},
    ]
    assert notes[0] == "t.csv: not used: NUEVA."
    assert [note.split(",")[1] for note in notes[1:]] == [" row 3: It is finished", " row 4: It is running"]


def test_a_running_row_is_never_estimated_as_new_and_keeps_an_expected_finish_that_has_passed():
    projects, notes = requested(EXPORT, MAP)
    assert projects[0]["progress"]["reported_on"] == str(date.today()) and "today" in " ".join(notes)
    assert requested(EXPORT, MAP, as_of=date(2026, 6, 1))[0][0]["progress"]["expected_finish"] == "2026-03-01"


def test_the_map_may_find_the_status_among_the_ends():
    end = {"name": "fin", "role": "end", "statuses": {"ongoing": "running", "dropped": "cancelled", "": "running"}}
    column_map = ColumnMap(columns=[{"name": "inicio", "role": "start"}, end])
    content = "inicio,fin\n2024-01-01,Ongoing\n2024-01-02,dropped\n2024-01-03,\n2024-01-04,2024-09-09\n"
    projects, _ = requested(content, column_map, as_of=date(2025, 1, 1), only_open=True)
    assert [(each["inputs"]["start_date"], each["progress"]) for each in projects] == [
        ("2024-01-01", {"reported_on": "2025-01-01"}),
        ("2024-01-03", {"reported_on": "2025-01-01"}),
    ]


def test_an_estimate_and_a_record_read_a_share_and_a_word_among_the_ends_alike():
    roles = [
        {"name": "fin", "role": "end", "statuses": {"ongoing": "running"}},
        {"name": "done", "role": "percent_complete", "unit": "share"},
    ]
    column_map, day = ColumnMap(columns=roles), date(2025, 1, 1)
    content = "id,start_date,fin,status,done\nA,2024-01-01,ongoing,,0.07\nB,2024-01-01,ongoing,,\n"
    for sheet, percent in ((content, 7), (content.replace("0.07", "45%"), 45)):
        recorded = projects_of(read_later_table(csv_sheets(sheet), column_map, [], as_of=day))[0]
        estimated = requested(sheet, column_map, as_of=day)[0][0]
        assert (recorded.running_on, recorded.percent_complete) == (day, percent)
        assert estimated["progress"] == {"reported_on": str(day), "percent_complete": percent}


def test_a_new_code_is_named_and_read_as_blank_but_a_slip_is_refused():
    projects, notes = requested(EXPORT.replace("SIN,Puente", "RES,Puente"), MAP)
    assert "MONTO" not in projects[0]["inputs"]
    assert notes[0] == "t.csv, column F (MONTO): new codes were read as blank: 'RES'."
    assert "'3M' is not a number" in the_fault(requested, EXPORT.replace("SIN,Puente", "3M,Puente"), MAP)


def test_a_plan_that_lapsed_before_the_start_does_not_stop_an_export():
    column_map = ColumnMap(columns=[{"name": "inicio", "role": "start"}, {"name": "plazo", "role": "planned_finish"}])
    projects, notes = requested("inicio,plazo\n2024-01-01,2023-01-01\n2024-01-01,2025-01-01\n,2020-01-01\n", column_map)
    assert [each["inputs"].get("planned_finish") for each in projects] == [None, "2025-01-01", None]
    assert notes == [
        "t.csv, rows 2, 4: Its planned finish comes before its start, or before today if it has none, and is not used."
    ]


def test_a_new_status_word_is_named_and_not_guessed():
    content = EXPORT.replace("TERMINADO", "PARALIZADO")
    assert "no status 'PARALIZADO'" in requested(content, MAP)[1][0]
    assert "row 3, column C (ETAPA): The model knows no" in the_fault(requested, content, MAP, as_of=date(2025, 1, 1))


REPORTS = """id,MONTO,start_date,reported_on,percent_complete,planned_finish,end_date
A,5,2024-01-01,2024-06-01,20%,2025-01-01,
A,5,2024-01-01,2024-09-01,45%,2025-01-01,2025-03-01
B,6,2023-01-01,2023-06-01,50,,
B,6,2023-01-01,2024-09-01,100,,2024-02-01
C,7,,,,,
"""


def test_a_portfolio_has_the_latest_report_of_each_open_project():
    progress = {"reported_on": "2024-09-01", "percent_complete": 45, "expected_finish": "2025-03-01"}
    inputs = {"MONTO": 5, "planned_finish": "2025-01-01", "start_date": "2024-01-01"}
    assert requested(REPORTS, only_open=True)[0] == [
        {
            "id": "A",
            "inputs": inputs,
            "progress": progress,
            "reports": [{"reported_on": "2024-06-01", "percent_complete": 20}],
        },
        {"id": "C", "inputs": {"MONTO": 7}},
    ]


def test_a_fault_is_shown_at_its_own_row_when_rows_before_it_are_left_out():
    assert "row 3, column E" in the_fault(requested, REPORTS.replace("45%", "145%"), only_open=True)


def test_progress_that_may_be_a_share_is_refused():
    content = "start_date,reported_on,percent_complete\n2024-01-01,2024-06-01,0.45\n"
    assert "could be 0.45% or 45%" in the_fault(requested, content)


def test_a_deadline_is_a_date_or_says_that_it_is_days():
    (project,), _ = requested("MONTO,deadline,deadline_date_2,deadline_days\n5,2030-01-31,47600,2030\n")
    assert (project["deadline_dates"], project["deadlines_days"]) == (["2030-01-31", "2030-04-27"], [2030])
    assert "'2030' is not a date" in the_fault(requested, "MONTO,deadline\n5,2030\n")


CELLS = st.sampled_from(
    ["", "007", "1.10", "-5", "1,234", "12%", "=A1", "-", "2020-01-02", 'a "b"', "a;b,c", "x\ny", "大"]
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from(SUFFIXES))
def test_a_column_that_is_not_read_comes_back_as_it_was_typed(rows, separator, suffix):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("MONTO", "a", "b"), *(("7", *row) for row in rows)])
    (sheet,) = csv_sheets(content.getvalue())
    header, *copied = zip(*copier(sheet, suffix, {})(range(1, len(sheet.rows) + 1)), strict=True)
    (again,) = reread([OutputSheet("Copy", header, copied, style=csv_style(sheet))], suffix)
    assert [list(map(text, row)) for row in again.rows] == [list(map(text, row)) for row in sheet.rows]


@pytest.mark.parametrize("status", ["", "finished"])
def test_a_project_that_finished_after_the_tables_day_was_running_on_it(status):
    content = f"MONTO,start_date,end_date,status\n5,2024-01-01,2024-09-01,{status}\n"
    [project], _ = requested(content, as_of=date(2024, 6, 1), only_open=True)
    assert project["progress"] == {"reported_on": "2024-06-01"}


@given(st.lists(st.lists(st.sampled_from(["", "a", "\0", "工 b"]), max_size=9).map(tuple), min_size=1), st.data())
@settings(max_examples=15)
def test_packed_rows_are_the_same_rows_with_the_same_columns(rows, data):
    rows *= 1 + BLOCK_ROWS // len(rows)
    numbers = sorted({*range(1, len(rows) + 1)} - data.draw(st.sets(st.integers(1, len(rows)))))
    plain, packed = (Sheet("t.csv", "", each) for each in (rows, PackedRows(rows)))
    assert list(packed.rows) == packed.rows[:] == rows
    assert list(map(tuple, packed.columns(numbers, 10))) == list(plain.columns(numbers, 10))
