"""Draws a view as sheets: its data, then its statements on one sheet, then a sheet for each table and chart."""

from collections.abc import Iterator
from datetime import date

from bidwright.presentation.blocks import Decision, Facts, Note, Points, Section, Table, View, in_order, noted
from bidwright.presentation.figures import Figure, plain
from bidwright.tables.writer import Formatted, OutputSheet, Value


def sheets(view: View) -> list[OutputSheet]:
    parts = list(_parts(view))
    statements = [[plain(topic), _value(part)] for topic, part in parts if isinstance(part, str)]
    tables = [_sheet(topic, part) for topic, part in parts if isinstance(part, Table)]
    summary = OutputSheet("Summary", ["Topic", "Statement"], statements)
    # A CSV file holds only the first sheet, which should be rows and not prose.
    return [*view.data, summary, *tables] if view.data else [*tables[:1], summary, *tables[1:]]


def _parts(view: View) -> Iterator[tuple[str, str | Table]]:
    """The view's statements and tables, each with its topic."""
    for topic, block in in_order([view.title, view.readers, *view.blocks], view.kind):
        match block:
            case str() | Table():
                yield topic, block
            case Note(text) | Decision(headline=text) | Section(lead=text) if text:
                yield topic, text
            case Points():
                for place, item in enumerate(block.items, 1):
                    yield topic, f"{place}. {item}" if block.numbered else item
            case Facts():
                yield from block.values.items()


def _sheet(name: str, table: Table) -> OutputSheet:
    """A table as a sheet. Small print gets a column of its own, so that the figure above it stays a number."""
    columns: list[list[Value | Formatted]] = []
    header = []
    for place, heading in enumerate(table.header):
        cells = [noted(row[place]) for row in table.rows]
        header.append(plain(heading))
        columns.append([_value(cell.text) for cell in cells])
        if any(cell.note for cell in cells):
            header.append(plain(f"{heading}: note" if heading else "Note"))
            columns.append([_value(cell.note) for cell in cells])
    return OutputSheet(plain(name), header, zip(*columns, strict=True))


def _value(text: str) -> Value | Formatted:
    """A text as a cell. A figure keeps its exact value, and is formatted to look as it does on the page."""
    if not isinstance(text, Figure) or text.value is None:
        return plain(text) or None
    if isinstance(text.value, date):
        return text.value
    places = len(text.removesuffix("%").partition(".")[2])
    return Formatted(text.value, f"#,##0{'.' * bool(places)}{'0' * places}{'%' * text.endswith('%')}")
