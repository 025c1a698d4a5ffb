"""A table under headers that nobody listed: what `duration columns` is given."""

from datetime import date

import pytest

from bidwright.tables.reader import read_file, read_sheets
from bidwright.tables.table import any_table
from tests.tables.support import csv_sheets, xlsx


def columns(content):
    return {column.name: column for column in any_table(csv_sheets(content)).columns}


@pytest.mark.parametrize(
    ("name", "rows", "width", "first"),
    [
        ("chile-public-works.csv", 5217, 13, "EJE_DESCRIPCION"),
        ("new-york-roads.csv", 1812, 23, "Major PIN"),
        ("nyc-capital.csv", 2259, 16, "Date Reported As Of"),
        ("nyc-schools.csv", 13_638, 14, "Project Geographic District"),
        ("ohio-resurfacing.xlsx", 202, 11, "Bid Date"),
    ],
)
def test_a_real_export_comes_out_whole(data_folder, name, rows, width, first):
    table = any_table(read_file(data_folder.parent / "exports" / name))
    assert (len(table), len(table.columns), table.columns[0].name, table.log.faults) == (rows, width, first, {})


@pytest.mark.parametrize("above", ["", "Obras públicas\n\n", "Informe,2024\n,Fechas,\n"])
@pytest.mark.parametrize("below", ["", "What it was to cost,The day the work began,The day the work ended\n"])
def test_the_header_is_found_by_its_shape(above, below):
    found = columns(f"{above}monto,inicio,fin\n{below}5,2020-01-01,2021-01-01\n6,2020-02-01,2021-02-01\n")
    assert (list(found), found["monto"].numbers()) == (["monto", "inicio", "fin"], [5, 6])


def test_the_fullest_sheet_is_read_and_the_other_is_named():
    content = xlsx(About=[["column", "meaning"], ["a", "cost"]], Data=[["a", "b"], [1, 2], [3, 4]])
    table = any_table(read_sheets("t.xlsx", content))
    assert table.sheet.name == "Data"
    assert "sheet 'About' was not read" in table.log.notes[0]


def test_western_text_with_a_stray_byte_keeps_its_letters():
    rows = "Educación pública;Peñón\nHidráulica y pavimentación;Río Azul".encode("cp1252") + b"\x9d\n"
    assert set(columns(b"tipo;barrio\n" + rows * 20)["barrio"].labels()) == {"Peñón", "Río Azul"}


def test_na_and_none_are_labels_among_labels_and_gaps_among_numbers():
    found = columns("zone,cost\nNA,NA\nNone,None\nEU,5\neu,6\nEU,7\nn/a,8\n")
    assert found["zone"].labels() == ["NA", "None", "EU", "EU", "EU", None]
    assert found["cost"].numbers() == [None, None, 5, 6, 7, 8]


def test_codes_are_counted_and_can_be_read_as_blank():
    cost = columns("id,cost\na,5\nb,IEH\nc,IEH\nd,DOER\ne,n/a\n")["cost"]
    assert cost.odd_cells("number") == {"IEH": 2, "DOER": 1}
    assert (cost.blanked(["ieh", "DOER"]).numbers(), cost.log.faults) == ([5, None, None, None, None], {})


@pytest.mark.parametrize(
    "period",
    ["09/01/2015 - 25/08/2015", "2015-01-09/2015-08-25", "9 Jan 2015 to 25 Aug 2015", "104/01/09~104/08/25"],
)
def test_a_period_has_a_start_and_an_end(period):
    starts, ends = columns(f"id;period\na;{period}\nb;2016-01-31 -\n")["period"].periods()
    assert (starts, ends) == ([date(2015, 1, 9), date(2016, 1, 31)], [date(2015, 8, 25), None])
