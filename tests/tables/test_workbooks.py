"""What only a workbook has: sheets, formats, formulas, merged cells, and packing."""

import io

import pytest
import xlsxwriter

from bidwright.schemas.errors import TooLarge
from bidwright.tables.reader import read_sheets
from bidwright.tables.writer import OutputSheet, write_sheets
from tests.tables.projects import HEADER, PROJECTS, ROWS, projects
from tests.tables.support import ods, the_fault, xlsx


def test_two_sheets_with_a_table_need_a_choice():
    content = xlsx(Old=[HEADER, ROWS[0]], New=[HEADER, *ROWS])
    assert "--sheet" in the_fault(projects, content)
    assert projects(content, sheet="new") == PROJECTS
    assert "It has: Old, New" in the_fault(projects, content, sheet="Other")


def test_a_percentage_in_a_workbook_is_what_its_user_sees():
    content = xlsx(Data=[["cost"], [(0.07, "0%")], [(0.125, "0.0%")], [(30, '0"%"')]])
    assert [each["inputs"]["cost"] for each in projects(content)] == [7, 12.5, 30]


@pytest.mark.parametrize("stored", ["", 0])
def test_a_formula_that_was_never_calculated_is_no_number(stored):
    def fill(page):
        page.write_row(0, 0, ["id", "cost"])
        page.write_formula(1, 1, "=2*3", None, stored)
        page.write_formula(2, 1, "=2*3", None, 6)
        page.write(3, 1, 0)

    assert "row 2, column B (cost): This formula was never calculated" in the_fault(projects, xlsx(Data=fill))


def test_a_formula_that_a_spreadsheet_calculated_may_be_zero():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        book.calc_on_load = False
        book.add_worksheet().write_column(0, 0, ["cost", "=2-2"])
    assert projects(data.getvalue()) == [{"inputs": {"cost": 0}}]


@pytest.mark.parametrize("shown", ["[$€-2] #,##0", '#,##0.00\\ "€";[Red]-#,##0', '_-"£"* #,##0_-', "[$HUF] 0"])
def test_a_currency_that_only_the_format_shows_counts(shown):
    assert "another currency" in the_fault(projects, xlsx(Data=[["cost (USD)"], [(5, shown)]]))


def test_a_format_that_shows_the_right_currency_or_none_changes_nothing():
    formats = ['"$"#,##0', "[$$-409]#,##0.00", "[$USD] 0", "[$-409]0.0", '0 "m2"', "General"]
    content = xlsx(Data=[["cost (USD)"], *([(1.234, shown)] for shown in formats)])
    assert projects(content) == [{"inputs": {"cost": 1.234}}] * len(formats)


def test_a_bare_serial_counts_from_the_workbooks_own_first_day():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"date_1904": True}) as book:
        book.add_worksheet().write_column(0, 0, ["start_date", 43860])
    assert projects(data.getvalue()) == [{"inputs": {"start_date": "2024-01-31"}}]


def test_a_merged_cell_speaks_for_each_of_its_rows():
    def fill(page):
        page.write_row(0, 0, ["use", "cost"])
        page.merge_range("A2:A3", "office")
        page.write_column(1, 1, [1, 2])

    assert [each["inputs"]["use"] for each in projects(xlsx(Data=fill))] == ["office", "office"]


def ods_row(*cells, repeat=1):
    return f'<table:table-row table:number-rows-repeated="{repeat}">{"".join(cells)}</table:table-row>'


def ods_cell(kind, value, repeat=1):
    stored = "" if kind == "string" else f'office:{"date-value" if kind == "date" else "value"}="{value}"'
    return (
        f'<table:table-cell table:number-columns-repeated="{repeat}" office:value-type="{kind}" {stored}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )


def test_an_ods_workbook_is_read_with_its_types():
    header = ods_row(*(ods_cell("string", name) for name in ("cost", "area", "start_date")))
    row = ods_row(ods_cell("percentage", 0.12), ods_cell("float", 3), ods_cell("date", "2020-03-04"), repeat=2)
    padding = ods_row('<table:table-cell table:number-columns-repeated="16384"/>', repeat=1_048_000)
    assert (
        projects(ods(header + row + padding)) == [{"inputs": {"cost": 12, "area": 3, "start_date": "2020-03-04"}}] * 2
    )


def test_an_ods_workbook_shows_its_currency():
    euros = '<table:table-cell office:value-type="currency" office:currency="EUR" office:value="5"/>'
    assert "another currency" in the_fault(projects, ods(ods_row(ods_cell("string", "cost (USD)")) + ods_row(euros)))


@pytest.mark.parametrize("longest", ["x" * 32_767, "𠮷" * 16_383 + "x"], ids=["plain", "surrogates"])
def test_a_text_is_written_whole_or_refused_at_its_cell(longest):
    def written(text):
        return write_sheets([OutputSheet("Reasons", ["bidder", "reason"], [["A", text]])], ".xlsx")

    assert read_sheets("a.xlsx", written(longest))[0].rows[1][1] == longest
    with pytest.raises(TooLarge, match="B2 of the sheet 'Reasons'"):
        written(longest + "x")
