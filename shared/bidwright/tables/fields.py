"""Tables with a column for each field of a request and a row for each item: writing a template, and reading one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from bidwright.schemas.base import FormField
from bidwright.tables.column import Column
from bidwright.tables.parsed import Places
from bidwright.tables.table import EXAMPLE_SHEET, HELP_SHEET, Table
from bidwright.tables.writer import Heading, OutputSheet, Value

Described = TypeVar("Described", bound=FormField)


def heading(field: FormField, help: str = "") -> Heading:
    """A Field as a column, headed by its id."""
    kinds = {
        "number": f"A number{f', in {field.unit}' if field.unit else ''}.",
        "date": "A date.",
        "text": "Any words.",
    }
    label = field.label.rstrip(".") + ("" if field.label.endswith("?") else ".") if field.label != field.id else ""
    return Heading(field.id, " ".join(filter(None, [label, kinds.get(field.kind), help])), field.choices or ())


def table_template(
    name: str, headings: Sequence[Heading], examples: Sequence[Mapping[str, Value]], steps: Sequence[str]
) -> list[OutputSheet]:
    """The sheets of a template: an empty table, a filled example, and help.

    The example has a sheet of its own, so that it is never left among real rows and learned from.
    """
    return [
        OutputSheet(name, headings, []),
        OutputSheet(EXAMPLE_SHEET, headings, [[row.get(each.name) for each in headings] for row in examples]),
        help_sheet(
            [("How to use it", step) for step in steps]
            + [(EXAMPLE_SHEET, f"The sheet '{EXAMPLE_SHEET}' is made up. It is never recorded or trained on.")]
            + [(each.name, each.help) for each in headings if each.help]
        ),
    ]


def help_sheet(lines: Sequence[tuple[str, str]]) -> OutputSheet:
    return OutputSheet(HELP_SHEET, ["Topic", "Explanation"], lines)


@dataclass
class FieldValues:
    """Columns of values under their keys in a request, with None for a gap. In an array of numbers it is NaN."""

    columns: dict[str, Any]

    def of(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """An object for each of these rows, without its gaps."""
        objects: list[dict[str, Any]] = [{} for _ in rows]
        for name, values in self.columns.items():
            for each, value in zip(objects, map(values.__getitem__, rows), strict=True):
                if value is not None and value == value:
                    each[name] = value
        return objects


def places_of_rows(table: Table, path: str) -> Places:
    """The places for a request whose list at `path` has an item for each row of the table."""
    return Places({path: table.sheet.place()}, {f"{path}[]": table.place})


def read_fields(
    table: Table,
    fields: Iterable[Described],
    places: Places,
    path: str,
    read: Callable[[Column, Described], list[Any]] = Column.values,
) -> FieldValues:
    """Read the column of each Field that has one, and enter it in `places` beneath `path`."""
    found = FieldValues({})
    for field in fields:
        if column := table.for_field(field):
            found.columns[field.id] = read(column, field)
            places.listed[f"{path}.{field.id}"] = column.place
    return found
