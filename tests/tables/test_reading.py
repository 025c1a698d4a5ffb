"""A file as people save it gives the result of the clean file, or a message that names the cause."""

from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.schemas.base import FormField
from bidwright.schemas.errors import BidwrightError, TooLarge
from bidwright.tables import outline, workbook
from bidwright.tables.duration import read_projects
from bidwright.tables.writer import OutputSheet, write_sheets
from tests.tables.support import csv_sheets, faults, ods, reread, the_fault, xlsx, zipped

FIELDS = [
    FormField(id="use", label="Use of the building", kind="choice", choices=["école", "office"]),
    FormField(id="cost", label="cost", kind="number"),
    FormField(id="area", label="area", kind="number", unit="m2"),
]
CLEAN = "id,use,cost,area,start_date\nA,école,1250000.5,1200,2020-03-04\nB,office,980000,85.25,2020-11-23\n"
PROJECTS = [
    {"id": "A", "inputs": {"use": "école", "cost": 1250000.5, "area": 1200, "start_date": "2020-03-04"}},
    {"id": "B", "inputs": {"use": "office", "cost": 980000, "area": 85.25, "start_date": "2020-11-23"}},
]
HEADER = ["id", "use", "cost", "area", "start_date"]
ROWS = [["A", "école", 1250000.5, 1200, date(2020, 3, 4)], ["B", "office", 980000, 85.25, datetime(2020, 11, 23, 9)]]


def parse(content, **options):
    return next(read_projects(csv_sheets(content, **options), FIELDS, model="m"))


def projects(content, **options):
    return parse(content, **options).request.model_dump()["projects"]


def column(name, *cells, **options):
    content = f"id;{name}\n" + "".join(f"P;{cell}\n" for cell in cells)
    return [project["inputs"].get(name) for project in projects(content, **options)]


SAME = {
    "clean": CLEAN,
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")),
    "old mac": CLEAN.replace("\n", "\r"),
    "code page": CLEAN.encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": "ID;Use;Cost;Area;Start Date\nA;ÉCOLE;1.250.000,50 €;1.200;04.03.2020\n"
    "B;Office;980.000 €;85,25;23.11.2020",
    "american": 'id,use,cost (USD),area,startDate\nA,école,"$1,250,000.50","1,200",3/4/20\n'
    "B,office,$980000,85.25,11/23/20",
    "title": "Projects, 2020\n\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nB", "\n\n ,,,,\nB") + ",,,,\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "total and footnote": CLEAN + "Total,,2230000.5,1285.25,\nSource: our files\n",
    "units": CLEAN.replace("\nA", "\n,,USD,m2,\nA"),
    "group names": ",About,Size,,\n" + CLEAN,
    "header again": CLEAN.replace("\nB", "\nid,use,cost,area,start_date\nB"),
    "labels": CLEAN.replace("use,", "Use of the building,").replace("area", "Area (m²)").replace("1200", "1200 m²"),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "xlsx": xlsx(Notes=[["Sent on Monday"]], Data=[[], [None, *HEADER], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("form", SAME)
def test_an_ordinary_file_gives_the_result_of_the_clean_one(form):
    assert projects(SAME[form]) == PROJECTS


@pytest.mark.parametrize(
    ("typed", "value"),
    {
        "1 234,5": 1234.5,
        "1\u202f234": 1234,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "NT$ 1,234,567": 1234567,
        "EUR 12,5": 12.5,
        "€ 1.200,-": 1200,
        "1.200,- €": 1200,
        "Fr. 1'200.–": 1200,
        "1 200 kr.": 1200,
        "Rs. 1,200.50": 1200.5,
        "Rs.50": 50,
        "3 400 Kč": 3400,
        "$1,200.50 USD": 1200.5,
        "NT$1,200,000元": 1200000,
        "US $5": 5,
        "USD $5": 5,
        "5 US $": 5,
        "RMB¥500": 500,
        "TWD$500": 500,
        "新臺幣1,200,000元": 1200000,
        " $ -   ": 0,
        "NT$-": 0,
        "-   €": 0,
        "$ (40)": -40,
        "(40)": -40,
        "−40": -40,
        "40-": -40,
        "-$5": -5,
        "1.5E+3": 1500,
        "0,125": 0.125,
        ".5": 0.5,
        "１２": 12,
        "١٢٫٥": 12.5,
        "12 %": 12,
        "n/a": None,
        "#N/A": None,
        "Unknown": None,
    }.items(),
)
def test_numbers_are_read_as_typed(typed, value):
    assert column("cost", typed) == [value]


@pytest.mark.parametrize(
    "typed",
    ["1.2M", "about 3", "3-4", "1,23,4", "1_000", "inf", "1e999", "10²", "#DIV/0!", "12 34", "€5 USD", "$5 EUR"],
)
def test_what_is_not_quite_a_number_is_never_guessed(typed):
    assert "row 3, column B (cost)" in the_fault(column, "cost", "5", typed)


@pytest.mark.parametrize("typed", ["1.2 M€", "5 k€", "5k$", "M$5", "3 bn£", "5萬元", "max $5", "EUR $5"])
def test_a_multiple_is_never_taken_for_part_of_a_currency_sign(typed):
    assert "not a number" in the_fault(column, "cost", typed)


def test_a_sign_must_be_able_to_mean_the_currency_of_its_column():
    def costs(typed):
        return projects(f"id;cost (USD)\nA;{typed}\n")[0]["inputs"]["cost"]

    assert [costs(typed) for typed in ("$5", "US $5", "5 usd")] == [5, 5, 5]
    for typed in ("¥5", "5元", "HK$5", "CA $5", "₩5", "5 kr", "£5", "€ -"):
        assert "another currency" in the_fault(costs, typed)


@pytest.mark.parametrize("cells", [("$5", "€6"), ("12%", "0.15")])
def test_a_column_may_not_mix_units(cells):
    assert "not in one unit" in the_fault(column, "cost", *cells)


@given(st.integers(-(10**13), 10**13), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]))
def test_any_amount_survives_any_way_of_writing_it(cents, marks):
    typed = f"{cents / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert column("cost", typed) == [cents / 100]


def test_an_ambiguous_number_names_the_option_that_settles_it():
    assert "--decimal" in the_fault(column, "cost", "1.234", "2.500")
    assert column("cost", "1.234", decimal="comma") == [1234]
    assert column("cost", "1.234", decimal="point") == [1.234]
    assert column("cost", "1.234", "7,5") == [1234, 7.5]
    assert "--decimal" in the_fault(column, "cost", "7.5", decimal="comma")


@pytest.mark.parametrize(
    "typed",
    [
        "2024/1/31",
        "31 Jan 2024",
        "January 31, 2024",
        "31-Jan-24",
        "2024年1月31日",
        "20240131",
        "45322",
        "1/31/2024 0:00",
        "Wed 1/31/24",
        "2024/1/31 下午 03:00",
        "113/01/31",
        "113.1.31",
        "1130131",
        "113年1月31日",
        "民國113年1月31日",
        "中華民國 113 年 1 月 31 日",
    ],
)
def test_dates_are_read_as_typed(typed):
    assert column("start_date", typed) == ["2024-01-31"]


def test_a_short_year_is_of_taiwans_calendar_only_where_that_is_shown():
    assert column("start_date", "民國99年3月4日") == column("start_date", "099/03/04") == ["2010-03-04"]
    for typed in ("99/03/04", "99年3月4日", "990304"):
        assert "in 1999 or, by Taiwan's calendar, in 2010" in the_fault(column, "start_date", typed)
        assert column("start_date", typed, "112/03/04") == ["2010-03-04", "2023-03-04"]
    assert "99 for 1999" in the_fault(projects, xlsx(Data=[["start_date"], [date(1999, 3, 4)], ["112/03/04"]]))


def test_a_two_digit_year_has_one_century_however_the_month_is_written():
    typed = ("15-Mar-69", "15/03/69", "15-Mar-68", "15/03/68", "15 March 2070")
    assert [day[:4] for day in column("start_date", *typed)] == ["1969", "1969", "2068", "2068", "2070"]


@pytest.mark.parametrize(
    "typed",
    ["2024", "March 2024", "4 March", "31/02/2024", "soon", "5 Mar 202", "0202-03-05", "202/03/05", "112/13/01"],
)
def test_part_of_a_date_is_never_completed(typed):
    assert "not a date" in the_fault(column, "start_date", typed)


def test_an_ambiguous_date_names_the_option_that_settles_it():
    assert "--date-order" in the_fault(column, "start_date", "03/04/2020", "05/06/2020")
    assert column("start_date", "03/04/2020", date_order="mdy") == ["2020-03-04"]
    assert column("start_date", "03/04/2020", "13/04/2020") == ["2020-04-03", "2020-04-13"]
    assert "--date-order" in the_fault(column, "start_date", "03/04/2020", "13/04/2020", "04/13/2020")


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    cells = [date(2020, 3, 4), date(2020, 5, 6), date(2020, 1, 9), "13/04/2020", "25/04/2020", "30/01/2021"]
    assert "swapped" in the_fault(projects, xlsx(Data=[["start_date"], *([cell] for cell in cells)]))


@pytest.mark.parametrize(
    ("name", "encoding"), [("文山區國民小學", "cp950"), ("Школа номер", "cp1251"), ("👩\u200d🔧", "utf-8")]
)
def test_any_script_is_read(name, encoding):
    assert projects(f"id,cost\n{name},5\n".encode(encoding))[0]["id"] == name


def test_a_byte_order_mark_is_no_part_of_the_header_under_a_stated_encoding():
    assert projects('\ufeff"id",cost\nA,5\n'.encode(), encoding="utf-8")[0]["id"] == "A"


def test_a_guessed_encoding_is_noted_and_can_be_overruled():
    content = "id,cost\nŁódź,5\n".encode("cp852")
    assert "--encoding" in parse(content).notes[0]
    assert projects(content, encoding="cp852")[0]["id"] == "Łódź"
    assert "not an encoding" in the_fault(projects, content, encoding="latin-99")
    assert "not text in utf-8" in the_fault(projects, content, encoding="utf-8")


def test_every_faulty_cell_is_named_at_once():
    content = xlsx(
        Data=[["Title"], [*HEADER, "deadline_days"], ["A", "office", "dear", 5, "soon"], ["B", "", 1, "big", "", -3]]
    )
    assert list(faults(projects, content)) == [
        "t.csv, sheet 'Data', row 3, column C (cost)",
        "t.csv, sheet 'Data', row 4, column D (area)",
        "t.csv, sheet 'Data', row 3, column E (start_date)",
        "t.csv, sheet 'Data', row 4, column F (deadline_days)",
    ]


def test_a_misspelt_column_is_a_fault_and_a_foreign_one_a_note():
    assert "Did you mean 'start_date'" in the_fault(projects, "cost,start_dat\n5,2020-01-01\n")
    assert parse("cost,Remarks\n5,checked\n").notes == ["t.csv: not used: Remarks."]


def test_a_row_that_has_slipped_is_refused():
    assert "row 2, column D" in the_fault(projects, "id,cost,area\nA,1,234,50\n")
    assert "quotation mark" in the_fault(projects, 'id,cost\n"A,1\nB,2\n')
    assert "given twice" in the_fault(projects, "cost,cost\n1,2\n")


def test_a_project_called_total_is_no_total():
    assert [each["id"] for each in projects("id,cost\nA,5\nB,6\nTotal,7\n")] == ["A", "B", "Total"]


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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"id,cost\n", "Nothing is filled in"),
        (b"%PDF-1.7", "not a spreadsheet"),
        (b"<html><table>", "not a spreadsheet"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (xlsx(Data=[HEADER])[:900], "damaged"),
        (zipped({"word/document.xml": "<a/>"}), "not an .xlsx"),
        (b"a,b\n1,2\n", "No header names any input"),
    ],
    ids=range(8),
)
def test_a_file_that_holds_no_table_says_why(content, cause):
    assert cause in the_fault(projects, content)


@given(
    st.binary(max_size=60) | st.text(',;\t"\n\r\0 1.e-/%(a€', max_size=60).map(lambda rest: "cost,start_date\n" + rest)
)
def test_no_content_crashes_the_reader(content):
    try:
        assert projects(content)
    except BidwrightError as error:
        assert error.errors


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "{=1}", "https://example.org"])
def test_written_text_stays_text(text):
    sheets = [OutputSheet("Out", ["name", "number"], [[text, -2.5]])]
    assert reread(sheets)[0].rows[1] == (text, -2.5)
    assert reread(sheets, ".csv")[0].rows[1] == (text, "-2.5")
    assert write_sheets(sheets, ".csv").splitlines()[1][:1] not in (b"=", b"+", b"-", b"@")


def test_any_name_can_title_a_sheet():
    names = ["a/b:c", "A_B_C", "x" * 40, "x" * 41, "'", "History"]
    assert len({sheet.name.lower() for sheet in reread([OutputSheet(name, ["a"], []) for name in names])}) == 6
