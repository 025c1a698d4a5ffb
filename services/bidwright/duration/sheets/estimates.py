"""Writes estimates as a workbook: to the right of the user's own columns, if the projects came from a sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count, islice
from operator import itemgetter
from typing import Any

from bidwright.duration.intake.layout import DRIVERS_SHEET, FINDINGS_SHEET, RESULT_PREFIX, result_positions
from bidwright.duration.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import Estimate, EstimateResponse
from bidwright.schemas.errors import TooLarge
from bidwright.tables.cells import Cell, key, text
from bidwright.tables.column import Column
from bidwright.tables.copies import copy_rows, csv_style
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import OutputSheet, Value

_PAGE_CELLS, _ABOUT_OUR_COLUMNS = 1_000_000, 20
_LAST = ("findings", "model", "version")


@dataclass
class OwnSheet:
    """The sheet that the projects came from. Rows are numbered as a spreadsheet numbers them."""

    sheet: Sheet
    header_row: int
    rows: Sequence[int] = ()  # of each project, in the order of the estimates
    remarks: dict[int, str] = field(default_factory=dict)
    read: list[tuple[Column, list[Any]]] = field(default_factory=list)  # columns, with their numbers or ISO dates

    def refuse_if_too_large_for_a_page(self) -> None:
        """Refuse a sheet whose workbook a page could not build in memory, at about 170 bytes a cell."""
        width = max(map(len, self.sheet.rows)) + _ABOUT_OUR_COLUMNS
        if len(self.sheet.rows) * width > _PAGE_CELLS:
            raise TooLarge.at(self.sheet.place(), say("too_large_for_a_page", most=_PAGE_CELLS // width))

    @property
    def read_as(self) -> dict[int, dict[Cell, Value]]:
        """By each column's position, the number or the date that each of its cells was read as."""
        return {
            column.position: {
                cell: date.fromisoformat(value) if isinstance(value, str) else value
                for cell, value in zip(column.cells, values, strict=True)
            }
            for column, values in self.read
        }


def estimate_sheets(responses: Iterable[EstimateResponse], own: OwnSheet | None, suffix: str) -> list[OutputSheet]:
    """The workbook of estimates, with a row for each project. Of each response, only its rows are kept in memory."""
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
        *([OutputSheet(DRIVERS_SHEET, ["id", "input", "value", "days_added"], drivers)] if drivers else []),
        *([OutputSheet(FINDINGS_SHEET, ["finding"], [[each] for each in findings])] if findings else []),
    ]


def _beside(own: OwnSheet, names: list[str], results: dict[int, Sequence[Value]], suffix: str) -> OutputSheet:
    """The user's own sheet, without any earlier estimates, and with these results to its right."""
    their_header = own.sheet.rows[own.header_row - 1]
    earlier = result_positions(their_header)
    is_verbatim = own.sheet.separator and suffix.lower() == ".csv"
    theirs = copy_rows(own.sheet, suffix, {} if is_verbatim else own.read_as, leaving_out=earlier)
    *title, padded = islice(theirs, own.header_row)
    header = [
        cell if isinstance(cell, str) else text(cell) for at, cell in enumerate(their_header) if at not in earlier
    ]
    header = (header + [""] * len(padded))[: len(padded)]
    taken, ours = set(map(key, header)), []
    for name in names:
        ours.append(next(each for times in count() if key(each := RESULT_PREFIX * times + name) not in taken))

    def added(number: int) -> Sequence[Value]:
        if number in results:
            return results[number]
        if own.sheet.rows[number - 1] == their_header:
            return ours
        return [own.remarks.get(number) if name == "findings" else None for name in names]

    rows = ([*row, *added(number)] for number, row in enumerate(theirs, own.header_row + 1))
    return OutputSheet("Estimates", header + ours, rows, above=title, style=csv_style(own.sheet))


ResultRow = dict[str, str | float | date | None]
# A project that has probably stalled is given no time and no date.
_KEPT_IF_STALLED = {"start_date", "findings", "model", "version", "stall_probability"}


def result_rows(response: EstimateResponse) -> list[ResultRow]:
    """One row for each estimate. Only a project that is running, or has deadlines, has the columns for those."""
    return [_row(estimate, response) for estimate in response.estimates]


def driver_rows(estimate: Estimate) -> list[ResultRow]:
    return [{"input": each.label, "value": each.value, "days_added": each.days} for each in estimate.drivers or ()]


def _row(estimate: Estimate, response: EstimateResponse) -> ResultRow:
    chances, findings = estimate.band_probabilities, estimate.findings
    row: ResultRow = {
        "days": estimate.days,
        "low_days": estimate.low_days,
        "high_days": estimate.high_days,
        "coverage": response.coverage,
        "months": round(estimate.days / DAYS_PER_MONTH, 1),
        "start_date": estimate.start_date,
        "finish_date": estimate.finish_date,
        "low_date": estimate.low_date,
        "high_date": estimate.high_date,
        "band": estimate.band,
        "band_1_probability": chances[0],
        "band_2_probability": chances[1],
        "band_3_probability": chances[2],
        "band_4_probability": chances[3],
        "band_5_probability": chances[4],
        "findings": " ".join([finding.message for finding in findings]) if findings else None,
        "model": response.model.name,
        "version": response.model.version,
    }
    if estimate.stall_probability:
        row["stall_probability"] = estimate.stall_probability
    if estimate.reported_on:
        row["remaining_days"] = estimate.remaining_days
    if estimate.planned_pace:
        row["finish_at_planned_pace"] = estimate.planned_pace.finish_date
    for each in estimate.by_confidence or ():
        sure = f"{100 * each.probability:g}_pct_sure"
        row |= {f"days_{sure}": each.days, f"date_{sure}": each.date}
    if estimate.is_stalled:
        row |= dict.fromkeys(row.keys() - _KEPT_IF_STALLED)
    for number, each in enumerate(estimate.on_time, 1):
        suffix = f"_{number}" if number > 1 else ""
        row[f"deadline_days{suffix}"], row[f"deadline_date{suffix}"] = each.days, each.date
        row[f"on_time_probability{suffix}"] = each.probability
    return row
