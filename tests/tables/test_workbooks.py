"""What only a workbook has: sheets, formats, formulas, merged cells, and packing."""

import pytest

from bidwright.schemas.errors import TooLarge
from bidwright.tables import outline, workbook
from tests.tables.projects import HEADER, PROJECTS, ROWS, projects
from tests.tables.support import ods, the_fault, xlsx, zipped


def test_two_sheets_with_a_table_need_a_choice():
    content = xlsx(Old=[HEADER, ROWS[0]], New=[HEADER, *ROWS])
    assert "--sheet" in the_fault(projects, content)
    assert projects(content, sheet="new") == PROJECTS
    assert "It has: Old, New" in the_fault(projects, content, sheet="Other")


def test_a_percentage_in_a_workbook_is_what_its_user_sees():
    content = xlsx(Data=[["cost"], [(0.07, "0%")], [(0.125, "0.0%")], [(30, '0"%"')]])
    assert [each["inputs"]["cost"] for each in projects(content)] == [7, 12.5, 30]


def test_a_formula_without_a_value_is_no_gap():
    def fill(page):
        page.write_row(0, 0, ["id", "cost"])
        page.write_formula(1, 1, "=2*3", None, "")
        page.write_formula(2, 1, "=2*3", None, 6)

    assert "row 2, column B (cost): '#UNCALCULATED" in the_fault(projects, xlsx(Data=fill))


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


def test_a_small_file_that_would_fill_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    monkeypatch.setattr(outline, "MAX_UNPACKED_BYTES", 10**6)
    for content in [
        xlsx(Data=lambda page: (page.write(0, 0, "cost"), page.write(9000, 9000, 1))),
        ods(ods_row(ods_cell("float", 1, repeat=9000), repeat=9000)),
        ods(ods_row(ods_cell("string", "x" * 2000), repeat=1000)),
        xlsx(Data=[["x" * 2000]] * 1000),
        zipped({"xl/workbook.xml": " " * (10**6 + 1)}),
        b"cost,area\n" + b",\n" * 10_000_001,
        b"cost,area\n" + b"1," * 20_000,
    ]:
        with pytest.raises(TooLarge):
            projects(content)
