"""Estimates go back into the user's own sheet, to the right of their columns. That file can be given again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count, islice
from operator import itemgetter
from typing import Any

from bidwright.duration.views.rows import driver_rows, result_rows
from bidwright.schemas.duration import EstimateResponse
from bidwright.schemas.errors import TooLarge
from bidwright.tables.cells import Cell, Row, key, text
from bidwright.tables.column import Column
from bidwright.tables.copies import copy_rows, csv_style
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import HEADER_ROWS
from bidwright.tables.writer import OutputSheet, Value

_DRIVERS, _FINDINGS = "Drivers", "Findings"
_BESIDE_THEIRS = "estimate_"  # before one of our names that the sheet already uses
_PAGE_CELLS, _ABOUT_OUR_COLUMNS = 1_000_000, 20
_LAST = ("findings", "model", "version")
_RESULT = re.compile(
    r"(estimate)*((low|high|remaining|deadline|start|finish)?(days|date)\d*|coverage|months|band(\dprobability)?"
    r"|finishatplannedpace|(days|date)[\d.]+pctsure|ontimeprobability\d*|stallprobability|findings|model|version)"
)
_ONLY_OURS = re.compile(r"(estimate)*((low|high)days|band\dprobability|ontimeprobability\d*)")


@dataclass
class OwnSheet:
    """The sheet that the projects came from. Rows are numbered as a spreadsheet numbers them."""

    sheet: Sheet
    header_row: int
    rows: Sequence[int] = ()  # of each project, in the order of the estimates
    remarks: dict[int, str] = field(default_factory=dict)
    read: list[tuple[Column, list[Any]]] = field(default_factory=list)  # columns, with their numbers or ISO dates

    def refuse_if_too_large_for_a_page(self) -> None:
        """A page builds its workbook in the gateway's memory, at about 170 bytes a cell."""
        width = max(map(len, self.sheet.rows)) + _ABOUT_OUR_COLUMNS
        if len(self.sheet.rows) * width > _PAGE_CELLS:
            why = f"A page estimates at most {_PAGE_CELLS // width:,} rows of this width."
            raise TooLarge.at(self.sheet.place(), f"{why} Split the sheet, or run: bidwright duration estimate FILE")

    @property
    def read_as(self) -> dict[int, dict[Cell, Value]]:
        return {
            column.position: {
                cell: date.fromisoformat(value) if isinstance(value, str) else value
                for cell, value in zip(column.cells, values, strict=True)
            }
            for column, values in self.read
        }


def estimate_sheets(responses: Iterable[EstimateResponse], own: OwnSheet | None, suffix: str) -> list[OutputSheet]:
    """One row for each project. Responses are taken one at a time, and only their rows are kept."""
    positions: dict[str, int] = {} if own else {"id": 0}
    results: dict[int, Sequence[Value]] = {}
    drivers: list[list[Value]] = []
    findings: dict[str, None] = {}
    numbers = iter(own.rows) if own else count(1)
    for response in responses:
        findings |= dict.fromkeys(finding.message for finding in response.findings or ())
        for estimate, result, number in zip(response.estimates, result_rows(response), numbers, strict=False):
            name = estimate.id or (f"row {number}" if own else number)
            if own is None:
                result["id"] = name
            elif remark := own.remarks.get(number):
                result["findings"] = f"{remark} {result['findings'] or ''}".strip()
            if not result.keys() <= positions.keys():
                positions |= {each: at for at, each in enumerate(positions | result)}
            results[number] = list(map(result.get, positions))
            if estimate.drivers:
                drivers += [[name, *driver.values()] for driver in driver_rows(estimate)]
    names = sorted(positions, key=lambda name: name in _LAST)
    in_order = itemgetter(*map(positions.__getitem__, names))
    for number, row in results.items():
        results[number] = in_order([*row, *[None] * (len(names) - len(row))])
    return [
        _beside(own, names, results, suffix) if own else OutputSheet("Estimates", names, results.values()),
        *([OutputSheet(_DRIVERS, ["id", "input", "value", "days_added"], drivers)] if drivers else []),
        *([OutputSheet(_FINDINGS, ["finding"], [[each] for each in findings])] if findings else []),
    ]


def _beside(own: OwnSheet, names: list[str], results: dict[int, Sequence[Value]], suffix: str) -> OutputSheet:
    their_header = own.sheet.rows[own.header_row - 1]
    earlier = _result_positions(their_header)
    is_verbatim = own.sheet.separator and suffix.lower() == ".csv"
    theirs = copy_rows(own.sheet, suffix, {} if is_verbatim else own.read_as, leaving_out=earlier)
    *title, padded = islice(theirs, own.header_row)
    header = [
        cell if isinstance(cell, str) else text(cell) for at, cell in enumerate(their_header) if at not in earlier
    ]
    header = (header + [""] * len(padded))[: len(padded)]
    taken, ours = set(map(key, header)), []
    for name in names:
        ours.append(next(each for times in count() if key(each := _BESIDE_THEIRS * times + name) not in taken))

    def added(number: int) -> Sequence[Value]:
        if number in results:
            return results[number]
        if own.sheet.rows[number - 1] == their_header:
            return ours
        return [own.remarks.get(number) if name == "findings" else None for name in names]

    rows = ([*row, *added(number)] for number, row in enumerate(theirs, own.header_row + 1))
    return OutputSheet("Estimates", header + ours, rows, above=title, style=csv_style(own.sheet))


def without_estimates(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets with the columns of an earlier estimate emptied, so that no result is taken for an input."""
    emptied = []
    for sheet in sheets:
        if ours := next(filter(None, map(_result_positions, sheet.rows[:HEADER_ROWS])), None):
            rows = [tuple("" if at in ours else cell for at, cell in enumerate(row)) for row in sheet.rows]
            note = f"{sheet.place()}: the {len(ours)} columns of its earlier estimates were not read."
            emptied.append(replace(sheet, rows=rows, notes=[*sheet.notes, note]))
        elif sheet.name not in (_DRIVERS, _FINDINGS) or sheet is sheets[0]:
            emptied.append(sheet)
    return emptied


def _result_positions(header: Row) -> set[int]:
    """Ours run from `days` to `version`, even if columns were since moved, added or deleted."""
    names = [key(cell) if isinstance(cell, str) else "" for cell in header]
    sure = [at for at, name in enumerate(names) if _ONLY_OURS.fullmatch(name)]
    if len(sure) < 2:
        return set()
    # Beside `estimate_band`, `band` is the user's own.
    likely = {
        at for at, name in enumerate(names) if _RESULT.fullmatch(name) and key(_BESIDE_THEIRS) + name not in names
    }
    ends = []
    for at, step in ((sure[0], -1), (sure[-1], 1)):
        end = at
        while end + step in likely and names[end].replace(key(_BESIDE_THEIRS), "") not in ("days", "version"):
            end += step
        ends.append(end)
    # Taken for an input, our band would pin every estimate, wherever it stands.
    return {at for at in likely if ends[0] <= at <= ends[1] or names[at] == "band"}
