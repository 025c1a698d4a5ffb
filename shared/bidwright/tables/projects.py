"""Tables with a row for each item of a request: read by column, handed over by row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeVar

from bidwright.schemas.base import FormField
from bidwright.tables.column import Column
from bidwright.tables.parsed import Places
from bidwright.tables.table import Table

Described = TypeVar("Described", bound=FormField)


@dataclass
class FieldValues:
    """Columns of values under their keys in a request, with None for a gap."""

    columns: dict[str, list[Any]]

    def of(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """An object for each of these rows, without its gaps."""
        columns = [list(map(values.__getitem__, rows)) for values in self.columns.values()]
        if not columns:
            return [{} for _ in rows]
        objects = list(map(dict, map(zip, repeat(self.columns), zip(*columns, strict=True))))
        for name, values in zip(self.columns, columns, strict=True):
            if None in values:
                for gap in [each for each, value in zip(objects, values, strict=True) if value is None]:
                    del gap[name]
        return objects


def places_of_rows(table: Table, path: str) -> Places:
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
