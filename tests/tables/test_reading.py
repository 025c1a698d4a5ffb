"""A file as people save it gives the result of the clean file, or a message that names the cause."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.cli.terminal import with_remedy
from bidwright.schemas.errors import BidwrightError
from bidwright.tables.parsed import Log
from bidwright.tables.table import table_at
from bidwright.tables.writer import CsvStyle, OutputSheet, write_sheets
from tests.tables.projects import HEADER, PROJECTS, ROWS, parse, projects
from tests.tables.support import csv_sheets, faults, reread, the_fault, xlsx, zipped

CLEAN = "id,use,cost,area,start_date\nA,école,1250000.5,1200,2020-03-04\nB,office,980000,85.25,2020-11-23\n"
CODES = "id,cost\nA,5\nB,NYS\nC,NYS\n"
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
    "signatures": CLEAN + "Total,,,1,\n\nPrepared by,A. Clerk,,,2021-01-05\nDate:,2021-01-06\n",
    "descriptions": CLEAN.replace("\nA", "\nOurs,What for,What it was to cost,,The day the work began\nA"),
    "second header": CLEAN.replace("\nA", "\n編號,用途,造價,面積,開工日期\nA"),
    "lines in a cell": CLEAN.replace(",", ";")
    .replace("date\n", "date;note\n")
    .replace("04\n", '04;"Slowed by:\n' + "rain, then frost\n" * 9 + '"\n'),
    "units": CLEAN.replace("\nA", "\n,,USD,m2,-\nA"),
    "ruled line": CLEAN.replace("\nA", "\n---,---,-,,====\nA"),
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
    ("name", "encoding"), [("文山區國民小學", "cp950"), ("Школа номер", "cp1251"), ("👩\u200d🔧", "utf-8")]
)
def test_any_script_is_read(name, encoding):
    assert projects(f"id,cost\n{name},5\n".encode(encoding))[0]["id"] == name


@pytest.mark.parametrize("name", ["A+AOk-B", "~{abcd~}"])
def test_plain_text_is_never_taken_for_an_escaped_encoding(name):
    assert projects(f"id,cost\n{name},5\n".encode())[0]["id"] == name


def test_a_byte_order_mark_is_no_part_of_the_header_under_a_stated_encoding():
    assert projects('\ufeff"id",cost\nA,5\n'.encode(), encoding="utf-8")[0]["id"] == "A"


def test_a_guessed_encoding_is_noted_and_can_be_overruled():
    content = "id,cost\nŁódź,5\n".encode("cp852")
    assert "--encoding" in with_remedy(parse(content).notes[0])
    assert projects(content, encoding="cp852")[0]["id"] == "Łódź"
    assert "not an encoding" in the_fault(projects, content, encoding="latin-99")
    assert "not text in utf-8" in the_fault(projects, content, encoding="utf-8")


def test_every_faulty_cell_is_named_at_once():
    content = xlsx(
        Data=[["Title"], [*HEADER, "deadline_days"], ["A", "office", "dear", 5, "soon"], ["B", "", 1, "big", "", -3]]
    )
    assert sorted(faults(projects, content)) == [
        "t.csv, sheet 'Data', row 3, column C (cost)",
        "t.csv, sheet 'Data', row 3, column E (start_date)",
        "t.csv, sheet 'Data', row 4, column D (area)",
        "t.csv, sheet 'Data', row 4, column F (deadline_days)",
    ]


def test_a_misspelt_column_is_a_fault_and_a_foreign_one_a_note():
    assert "Did you mean 'start_date'" in the_fault(projects, "cost,start_dat\n5,2020-01-01\n")
    assert parse("cost,Remarks\n5,checked\n").notes == ["t.csv: not used: Remarks."]


def test_a_row_that_has_slipped_is_refused():
    assert "row 2, column D" in the_fault(projects, "id,cost,area\nA,1,234,50\n")
    assert "quotation mark" in the_fault(projects, 'id,cost\n"A,1\nB,2\n')
    assert "given twice" in the_fault(projects, "cost,cost\n1,2\n")


def test_a_row_called_total_is_no_project_but_may_be_a_firm():
    def names(content):
        return [each["id"] for each in projects(content)]

    assert names("id,cost\nA,5\nB,6\nTotal,7\nChecked: K. Wu\n") == ["A", "B"]
    assert names("id,cost\nA,5\nB,6\nTotal rebuild,7\n") == ["A", "B", "Total rebuild"]
    assert len(projects("use,cost\nTotal,5\noffice,6\nTotal,7\n")) == 3
    assert len(table_at(csv_sheets("bidder,price,days\nA,5,9\nB,6,9\nTotal,7,\n")[0], 0, Log())) == 3


def test_a_project_is_not_taken_for_a_note_or_for_units():
    assert projects("id,cost\n# 3 pump,\nA,5\n#4,6\n")[0]["id"] == "# 3 pump"
    assert len(projects("id,cost,area\n,tbd,tbd\n1,5,6\n2,7,8\n")) == 3
    assert "'large' is not a number" in the_fault(projects, "id,cost,area\n,,large\n1,5,6\n2,7,8\n")


def test_a_code_is_reported_once_with_its_count():
    assert "row 3, column B (cost): 'NYS' is not a number" in (fault := the_fault(projects, CODES))
    assert "in 2 cells" in fault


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


FIGURES = st.none() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False, allow_infinity=False) | st.dates()
WORDS = st.none() | st.sampled_from(["null", "a],[b", 'say "no"', "1.5;2,5", "two\nlines"])


@given(
    st.lists(st.tuples(FIGURES, FIGURES, WORDS, FIGURES | WORDS, FIGURES), min_size=1, max_size=4),
    st.sampled_from([CsvStyle(), CsvStyle(";", ","), CsvStyle(";", ".")]),
)
def test_a_csv_file_holds_every_value_in_its_own_field(rows, style):
    written = write_sheets([OutputSheet("Out", list("abcde"), rows, style=style)], ".csv").decode("utf-8-sig")
    _, *read = csv.reader(io.StringIO(written, newline=""), delimiter=style.separator)
    for row, fields in zip(rows, read, strict=True):
        for value, field in zip(row, fields, strict=True):
            if isinstance(value, float):
                assert float(field.replace(style.decimal_mark, ".")) == value
                assert style.decimal_mark == "." or "." not in field
            else:
                assert field == ("" if value is None else str(value))
