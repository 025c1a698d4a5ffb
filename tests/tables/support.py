"""Small files, made in memory."""

import io
import zipfile

import pytest
import xlsxwriter

from bidwright.cli.terminal import with_remedy
from bidwright.schemas.errors import BidwrightError
from bidwright.tables.options import ReadOptions
from bidwright.tables.reader import read_sheets
from bidwright.tables.writer import write_sheets


def csv_sheets(content, name="t.csv", **options):
    return read_sheets(name, content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def reread(sheets, suffix=".xlsx", name="t", **options):
    return read_sheets(name + suffix, write_sheets(sheets, suffix), ReadOptions(**options))


def xlsx(**pages):
    """A sheet for each list of rows. A cell given as (value, format) gets that number format."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in pages.items():
            page = book.add_worksheet(name)
            if callable(rows):
                rows(page)
                continue
            for number, row in enumerate(rows):
                for position, cell in enumerate(row):
                    value, style = cell if isinstance(cell, tuple) else (cell, None)
                    page.write(number, position, value, style and book.add_format({"num_format": style}))
    return data.getvalue()


def ods(rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = f'<office:spreadsheet><table:table table:name="Data">{rows_xml}</table:table></office:spreadsheet>'
    body = f"<office:body>{table}</office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def faults(read, *arguments, **keywords):
    """Each place that a failing call names, with its message as the terminal shows it."""
    with pytest.raises(BidwrightError) as caught:
        read(*arguments, **keywords)
    return {error.field: with_remedy(error.worded) for error in caught.value.errors}


def the_fault(read, *arguments, **keywords):
    ((place, message),) = faults(read, *arguments, **keywords).items()
    return f"{place}: {message}"
