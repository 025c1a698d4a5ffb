"""Sheets that every kind of result has."""

from collections.abc import Iterable, Mapping

from bidwright.schemas.base import Finding
from bidwright.tables.writer import OutputSheet, Value


def findings_sheet(findings: Iterable[Finding[str]]) -> OutputSheet:
    rows = [[finding.code, finding.subject, finding.message] for finding in findings]
    return OutputSheet("Findings", ["code", "subject", "message"], rows)


def facts_sheet(name: str, facts: Mapping[str, Value]) -> OutputSheet:
    return OutputSheet(name, ["item", "value"], [[item, value] for item, value in facts.items() if value is not None])


def records_sheet(name: str, records: Iterable[Mapping[str, Value]]) -> OutputSheet:
    """A column for each key that has a value in any record."""
    rows = list(records)
    every_key = dict.fromkeys(key for row in rows for key in row)
    header = [key for key in every_key if any(row.get(key) is not None for row in rows)]
    return OutputSheet(name, header, [[row.get(key) for key in header] for row in rows])
