"""Records as a sheet."""

from collections.abc import Iterable, Mapping

from bidwright.tables.writer import OutputSheet, Value


def records_sheet(name: str, records: Iterable[Mapping[str, Value]]) -> OutputSheet:
    """A column for each key that has a value in any record."""
    rows = list(records)
    every_key = dict.fromkeys(key for row in rows for key in row)
    header = [key for key in every_key if any(row.get(key) is not None for row in rows)]
    return OutputSheet(name, header, [[row.get(key) for key in header] for row in rows])
