"""A small file cannot use much memory or time."""

import io
import subprocess
import sys
import zipfile

import pytest

from bidwright.schemas.errors import TooLarge
from bidwright.tables.limits import Limits
from bidwright.tables.reader import read_uploads
from tests.tables.support import ods, xlsx, zipped
from tests.tables.test_workbooks import ods_cell, ods_row

SHEET = "xl/worksheets/sheet1.xml"
READ_UNDER_A_CAP = """
import pathlib, resource, sys
from bidwright.schemas.errors import BidwrightError
from bidwright.tables.reader import read_uploads
from bidwright.tables.table import any_table

resource.setrlimit(resource.RLIMIT_DATA, (250 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
for file in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        any_table(read_uploads([(file.name, file.read_bytes())]))
    except BidwrightError as error:
        print(file.name, error.errors[0].field, error.errors[0].message, sep="|")
"""


def altered(part, before, addition, rows=(("cost", "area"), (1, 2))):
    with zipfile.ZipFile(io.BytesIO(xlsx(Data=rows))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return zipped(parts | {part: parts[part].replace(before, addition + before)})


@pytest.mark.slow
def test_files_that_would_fill_the_memory_are_refused_under_a_cap(tmp_path):
    tall = [["cost"], *([1] for _ in range(2000))]
    files = {
        "far cell": (altered(SHEET, "</sheetData>", '<row><c r="XFD1220"><v>1</v></c></row>'), "column XFD"),
        "stray cell": (altered(SHEET, "</sheetData>", '<row><c r="ZZ1220"><v>1</v></c></row>'), "far from all"),
        "merges": (altered(SHEET, "</worksheet>", '<mergeCell ref="A2:A2000"/>' * 2000, tall), "merged cells"),
        "styles": (altered("xl/styles.xml", "</cellXfs>", "<xf/>" * 13_000_000), "too many styles"),
        "nesting": (altered(SHEET, "</worksheet>", "<a>" * 5_000_000), "damaged"),
        "one long text": (xlsx(Data=[["x" * 32_000]] * 4000), "100 MB"),
        "repeated cells": (ods(ods_row(ods_cell("float", 1, repeat=9000), repeat=9000)), "2,000,000 cells"),
        "repeated text": (ods(ods_row(ods_cell("string", "x" * 2000), repeat=100_000)), "100 MB"),
        "bare separators": (b"cost,area\n" + b"," * 10_000_000, "2,000,000 cells"),
        "short rows": (b"cost,area\n" + b"1\n" * 1_000_000, "2,000,000 cells"),
        "one long row": (b"cost,area\n" + b"1,2\n" * 10_000 + b"1," * 10_000, "far more than"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    run = subprocess.run(
        [sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr
    refusals = dict(line.split("|", 1) for line in run.stdout.splitlines())
    assert [name for name, (_, cause) in files.items() if cause not in refusals.get(name, "")] == [], refusals


@pytest.mark.parametrize("content", [xlsx(Data=[[1] * 10] * 60), b"1,1,1,1,1,1,1,1,1,1\n" * 60], ids=["xlsx", "csv"])
@pytest.mark.parametrize("limits", [Limits(1000, 10**6), Limits(10**6, 30_000)])
def test_the_files_of_one_request_share_its_limits(content, limits):
    assert read_uploads([("a", content)], limits=limits)
    with pytest.raises(TooLarge):
        read_uploads([("a", content)] * 30, limits=limits)
