"""Reads a table of projects to estimate, under the template's headers or the agency's own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from bidwright.duration.intake.earlier_estimates import without_estimates
from bidwright.duration.intake.layout import lend_habits, project_ids
from bidwright.duration.model.standing import pace_day
from bidwright.duration.sheets.estimates import OwnSheet
from bidwright.duration.sheets.headers import ROLE_NAMES, Headers, input_names
from bidwright.duration.sheets.progress import Standing, read_standings
from bidwright.presentation.figures import row_list
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import BAND_LABELS, MAX_EXPLAINED, PLANNED_FINISH, START_DATE, EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.tables import dates
from bidwright.tables.cells import is_gap, key, quoted
from bidwright.tables.column import Column, spellings
from bidwright.tables.fields import FieldValues, places_of_rows
from bidwright.tables.parsed import Log, Parsed, Places, Request, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, main_table

BATCH_ROWS = 1000
BANDS = range(1, len(BAND_LABELS) + 1)

_DEADLINE = re.compile(r"deadlines?(days|dates?)?\d*")


@dataclass(eq=False)
class ProjectTable:
    """The projects of a sheet. `kept` has the index in the table of each that goes into a request."""

    table: Table
    places: Places
    inputs: FieldValues = field(default_factory=lambda: FieldValues({}))
    extras: FieldValues = field(default_factory=lambda: FieldValues({}))
    kept: Sequence[int] = ()
    own: OwnSheet = field(init=False)

    @property
    def notes(self) -> list[str]:
        return self.table.log.notes

    @property
    def summary(self) -> str:
        """How much of the file is estimated, in a sentence or two."""
        rows, name = len(self.table) + len(self.table.left_out), self.table.sheet.name
        where = f" of the sheet '{name}'" if name else ""
        if len(self.kept) < rows:
            counted = f"{len(self.kept):,} of the {rows:,} rows{where} are estimated; the notes say why not the rest."
        else:
            counted = f"All {rows:,} rows{where} are estimated." if rows > 1 else f"The one row{where} is estimated."
        others = ", ".join(f"'{each}'" for each in self.table.other_sheets)
        return f"{counted} Other sheets were not read: {others}." if others else counted

    def batches(self, **request_fields: Any) -> Iterator[Parsed[EstimateRequest]]:
        """Faulty cells anywhere in the table are reported before the first request."""
        size = MAX_EXPLAINED if request_fields.get("explain") else BATCH_ROWS
        for first in range(0, len(self.kept), size):
            yield self._request(EstimateRequest, self.kept[first : first + size], request_fields)

    def request(self, schema: type[Request], **request_fields: Any) -> Parsed[Request]:
        """All the projects in one request."""
        return self._request(schema, self.kept, request_fields)

    def _request(self, schema: type[Request], rows: Sequence[int], fields: dict[str, Any]) -> Parsed[Request]:
        projects = [
            own | {"inputs": given} for own, given in zip(self.extras.of(rows), self.inputs.of(rows), strict=True)
        ]
        log = self.table.log if rows[0] == self.kept[0] else Log()
        return build(schema, fields | {"projects": projects}, replace(self.places, items=rows), log)


def read_projects(
    sheets: Sequence[Sheet],
    fields: Sequence[FormField],
    column_map: ColumnMap | None = None,
    *,
    as_of: date | None = None,
    only_open: bool = False,
) -> ProjectTable:
    """With `only_open`, each project counts once, by its latest report, and not if it is finished or cancelled."""
    inputs = [each for each in fields if each.id != START_DATE]
    headers = Headers(table := _find_table(without_estimates(sheets), inputs, column_map), column_map)
    found = ProjectTable(table, places_of_rows(table, "projects"))
    found.own = OwnSheet(next(sheet for sheet in sheets if sheet.name == table.sheet.name), table.header_row)
    for each in inputs:
        _read_input(found, each, headers.find(*input_names(each, column_map)))
    _read_input(found, FormField(id=PLANNED_FINISH, label="", kind="date"), headers.first("planned_finish"))
    starts, period_ends = _read_starts(found, headers)
    standings = read_standings(headers, starts, period_ends, found.places, as_of, needs_status=only_open)
    found.extras.columns["progress"] = [each.progress for each in standings]
    ids = _read_ids(found, headers)
    if any(each.reported_on for each in standings):
        found.extras.columns["reports"] = _pace_reports(standings, list(zip(ids, starts, strict=True)))
    _read_deadlines(found, headers)
    headers.pass_over_the_rest()
    if band := table.find("band"):
        found.extras.columns["band"] = band.choices(spellings(BANDS, dict(zip(BAND_LABELS, BANDS, strict=True))))
        found.places.listed["projects[].band"] = band.place
    table.report_unused()

    found.kept = _open_rows(table, standings, ids) if only_open else range(len(table))
    found.own.rows = [table.rows[index] for index in found.kept]
    found.own.remarks = {row: f"Not estimated: this row was taken for {what}." for row, what in table.left_out.items()}
    for remark in dict.fromkeys(filter(None, (standings[index].remark for index in found.kept))):
        _remark(found, [index for index in found.kept if standings[index].remark == remark], remark)
    if column_map and (plan := column_map.planned_finish):
        _drop_lapsed_plans(found, plan if plan in found.inputs.columns else PLANNED_FINISH, starts)
    return found


def _remark(found: ProjectTable, indexes: Sequence[int], remark: str) -> None:
    """It goes beside each of these rows, and once into the notes."""
    rows = [found.table.rows[index] for index in indexes]
    for row in rows:
        found.own.remarks[row] = f"{found.own.remarks.get(row, '')} {remark}".lstrip()
    if rows:
        found.table.log.note(f"{found.table.sheet.place()}, {row_list(rows, most=3)}: {remark}")


def _drop_lapsed_plans(found: ProjectTable, name: str, starts: list[date | None]) -> None:
    """An export keeps the first plan of a project that began after that plan's end. One such row must not stop all."""
    plans = found.inputs.columns[name] = list(found.inputs.columns.get(name) or [None] * len(starts))
    lapsed = [at for at in found.kept if plans[at] and plans[at] < (starts[at] or date.today()).isoformat()]
    for at in lapsed:
        plans[at] = None
    _remark(
        found, lapsed, "Its planned finish comes before its start, or before today if it has none, and is not used."
    )


def _find_table(sheets: Sequence[Sheet], inputs: Sequence[FormField], column_map: ColumnMap | None) -> Table:
    names = [name for each in inputs for name in input_names(each, column_map)]
    names += [*ROLE_NAMES["start"], *([] if inputs else ROLE_NAMES["id"])]
    names += [each.name for each in column_map.having("start", "period")] if column_map else []
    wanted = f"any input of the model ({', '.join([*(each.id for each in inputs[:30]), START_DATE])})"
    table = main_table(sheets, names, wanted, try_example=True)
    lend_habits(column_map, table.sheet)
    return table.with_twins(names + [each.name for each in (column_map.columns if column_map else ())])


def _read_input(found: ProjectTable, wanted: FormField, column: Column | None) -> None:
    if column:
        values = found.inputs.columns[wanted.id] = column.values(wanted)
        found.places.listed[f"projects[].inputs.{wanted.id}"] = column.place
        if wanted.kind in ("number", "date"):
            found.own.read.append((column, values))


def _read_starts(found: ProjectTable, headers: Headers) -> tuple[list[date | None], list[date | None] | None]:
    """With the ends, if one cell holds both."""
    if period := headers.first("period"):
        starts, ends = period.periods()
        found.inputs.columns[START_DATE] = [day and day.isoformat() for day in starts]
        found.places.listed[f"projects[].inputs.{START_DATE}"] = period.place
        return starts, ends
    _read_input(found, FormField(id=START_DATE, label="", kind="date"), headers.first("start"))
    written = found.inputs.columns.get(START_DATE, [None] * len(found.table))
    return [day and date.fromisoformat(day) for day in written], None


def _read_ids(found: ProjectTable, headers: Headers) -> list[str | None]:
    columns = headers.having("id")
    ids = project_ids(found.table, columns)
    if columns:
        found.extras.columns["id"], found.places.listed["projects[].id"] = ids, columns[0].place
    return ids


def _pace_reports(standings: list[Standing], projects: list[tuple[str | None, date | None]]) -> list[Any]:
    """For each row, the earlier row of the same id and start that shows its pace, as a request's `reports`."""
    reports: dict[object, dict[date, Any]] = defaultdict(dict)
    for project, each in zip(projects, standings, strict=True):
        if project[0] and each.reported_on and each.progress and each.progress["percent_complete"] is not None:
            reports[project][each.reported_on] = each.progress
    days = [
        pace_day(each.reported_on, reports[project]) if each.progress and each.reported_on else None
        for project, each in zip(projects, standings, strict=True)
    ]
    return [[reports[project][day]] if day else None for project, day in zip(projects, days, strict=True)]


def _read_deadlines(found: ProjectTable, headers: Headers) -> None:
    """A date is a deadline under any such header. A number is one only where the header says days."""
    names = [
        column.name
        for column in found.table.unused
        if (named := _DEADLINE.fullmatch(key(column.name))) and (named[1] or not headers.entry(column))
    ]
    read: dict[str, list[tuple[Column, list[Any]]]] = {"deadlines_days": [], "deadline_dates": []}
    for column in filter(None, map(found.table.find, names or ["deadline_days", "deadline_date"])):
        is_dated = {cell for cell in column.distinct if "date" in key(column.name) or dates.looks_like_one(cell)}
        days = replace(column, cells=["" if cell in is_dated else cell for cell in column.cells])
        if is_dated:
            dated = replace(column, cells=[cell if cell in is_dated else "" for cell in column.cells])
            read["deadline_dates"].append((column, dated.dates()))
        if "days" in key(column.name):
            read["deadlines_days"].append((column, days.numbers("days")))
        elif cell := next((cell for cell in days.distinct if not is_gap(cell)), None):
            why = "Write a whole date, such as 2030-12-31, or head the column 'deadline_days'."
            column.fault(column.cells.index(cell), f"{quoted(cell)} is not a date. {why}")
    for name, columns in read.items():
        if columns:
            rows = zip(*(values for _, values in columns), strict=True)
            found.extras.columns[name] = [[each for each in row if each is not None] or None for row in rows]
        if len(columns) == 1:
            found.places.listed[f"projects[].{name}[0]"] = columns[0][0].place


def _open_rows(table: Table, standings: list[Standing], ids: list[str | None]) -> list[int]:
    """Rows of one id that were reported on the same day are several contracts, and all count."""
    latest: dict[str | None, date] = {}
    for name, standing in zip(ids, standings, strict=True):
        if name and standing.reported_on:
            latest[name] = max(standing.reported_on, latest.get(name, date.min))
    kept = [
        index
        for index, (name, standing) in enumerate(zip(ids, standings, strict=True))
        if standing.is_open and standing.reported_on in (None, latest.get(name, standing.reported_on))
    ]
    if not kept:
        table.log.raise_faults()
        raise InvalidInput.at(table.sheet.place(), "Every project is finished or cancelled.")
    if left_out := len(table) - len(kept):
        table.log.note(f"{table.sheet.place()}: {left_out:,} rows are finished, cancelled or earlier reports.")
    return kept
