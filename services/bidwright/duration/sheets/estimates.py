"""Writes estimates as a workbook: to the right of the user's own columns, if the projects came from a sheet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count, pairwise
from operator import itemgetter
from typing import Any

from bidwright.duration.intake.layout import DRIVERS_SHEET, FINDINGS_SHEET, RESULT_PREFIX, result_positions
from bidwright.duration.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH, ModelRef
from bidwright.schemas.duration import Estimate, EstimateResponse
from bidwright.schemas.errors import TooLarge
from bidwright.tables.cells import Cell, key, text
from bidwright.tables.column import Column
from bidwright.tables.copies import copier, csv_style
from bidwright.tables.packed import BLOCK_ROWS
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import ColumnBlocks, OutputSheet, Value

_PAGE_CELLS, _ABOUT_OUR_COLUMNS = 1_000_000, 20
_LAST = ("findings", "model", "version")


@dataclass
class OwnSheet:
    """The sheet that the projects came from. Rows are numbered as a spreadsheet numbers them."""

    sheet: Sheet
    header_row: int
    rows: Sequence[int] = ()  # of each project, in the order of the estimates
    remarks: dict[int, str] = field(default_factory=dict)
    read: list[tuple[Column, Sequence[Any]]] = field(default_factory=list)  # columns, with their numbers or ISO dates
    rest: Callable[[range], tuple[dict[int, int], dict[str, list[Any]]]] | None = None
    """Where `rows` has only some projects, `LongTable.results` for all."""

    def refuse_if_too_large_for_a_page(self) -> None:
        """Refuse a sheet whose workbook a page could not build in memory, at about 170 bytes a cell."""
        width = max(self.sheet.lengths) + _ABOUT_OUR_COLUMNS
        if len(self.sheet.rows) * width > _PAGE_CELLS:
            raise TooLarge.at(self.sheet.place(), say("too_large_for_a_page", most=_PAGE_CELLS // width))

    @property
    def read_as(self) -> dict[int, dict[Cell, Value]]:
        """By each column's position, the number or the date that each of its cells was read as."""
        return {
            column.position: {
                cell: date.fromisoformat(value) if isinstance(value, str) else value
                for cell, value in zip(column.cells, values, strict=True)
                if value == value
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
    theirs = copier(own.sheet, suffix, {} if is_verbatim else own.read_as, leaving_out=earlier)
    *title, padded = zip(*theirs(range(1, own.header_row + 1)), strict=True)
    header = [
        cell if isinstance(cell, str) else text(cell) for at, cell in enumerate(their_header) if at not in earlier
    ]
    header = (header + [""] * len(padded))[: len(padded)]
    taken, ours = set(map(key, header)), []
    for name in names:
        ours.append(next(each for times in count() if key(each := RESULT_PREFIX * times + name) not in taken))

    def without_result(number: int) -> Sequence[Value]:
        return ours if own.sheet.rows[number - 1] == their_header else [None] * len(names)

    def added(numbers: range) -> Iterator[Sequence[Value]]:
        like, figures = own.rest(numbers) if own.rest else ({}, {})
        rows = [results.get(like.get(number, number)) or without_result(number) for number in numbers]
        own_figures = [at for at, number in enumerate(numbers) if like.get(number, number) == number]
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            column = figures.get(name) or list(cells)
            for at in own_figures if name in figures else ():
                column[at] = cells[at]
            for number in filter(own.remarks.get, numbers) if name == "findings" else ():
                column[number - numbers.start] = f"{own.remarks[number]} {cells[number - numbers.start] or ''}".strip()
            yield column

    # Cut where the sheet's own blocks end, so that each of those is unpacked once.
    cuts = [own.header_row, *range(BLOCK_ROWS, len(own.sheet.rows), BLOCK_ROWS), len(own.sheet.rows)]
    parts = (range(above + 1, last + 1) for above, last in pairwise(cuts))
    blocks = ColumnBlocks([*theirs(numbers), *added(numbers)] for numbers in parts)
    return OutputSheet("Estimates", header + ours, blocks, above=title, style=csv_style(own.sheet))


ResultRow = dict[str, str | float | date | None]
# A project that has probably stalled is given no time and no date.
_KEPT_IF_STALLED = {"start_date", "findings", "model", "version", "stall_probability"}


def result_rows(response: EstimateResponse) -> list[ResultRow]:
    """One row for each estimate. Only a project that is running, or has deadlines, has the columns for those."""
    return [result_row(estimate, response.coverage, response.model) for estimate in response.estimates]


def driver_rows(estimate: Estimate) -> list[ResultRow]:
    return [{"input": each.label, "value": each.value, "days_added": each.days} for each in estimate.drivers or ()]


def result_row(estimate: Estimate, coverage: float, model: ModelRef) -> ResultRow:
    """An estimate's columns. Its figures may also be arrays, for many new projects at once."""
    chances, findings = estimate.band_probabilities, estimate.findings
    row: ResultRow = {
        "days": estimate.days,
        "low_days": estimate.low_days,
        "high_days": estimate.high_days,
        "coverage": coverage,
        "months": (10 * estimate.days / DAYS_PER_MONTH + 0.5) // 1 / 10,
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
        "model": model.name,
        "version": model.version,
    }
    if estimate.stall_probability is not None:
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
