"""Reads a table of projects to estimate, under the template's headers or the agency's own."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from typing import Any

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.given import headers_named
from bidwright.duration.intake.headers import ROLE_NAMES, Headers, input_names
from bidwright.duration.intake.layout import as_headed, lend_habits, without_estimates
from bidwright.duration.intake.profiles import dates_of
from bidwright.duration.intake.progress import REPORT_ROLES, ROW_ROLES, RowProgress, read_progress
from bidwright.duration.sheets.estimates import OwnSheet
from bidwright.duration.wording import say
from bidwright.presentation.figures import row_list
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap, Role
from bidwright.schemas.duration import BAND_LABELS, MAX_EXPLAINED, PLANNED_FINISH, START_DATE, EstimateRequest
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.schemas.wording import Worded
from bidwright.tables import dates
from bidwright.tables.cells import is_gap, key, quoted
from bidwright.tables.column import Column, spellings
from bidwright.tables.fields import FieldValues, places_of_rows
from bidwright.tables.parsed import Log, Parsed, Places, Request, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, main_table

BATCH_ROWS = 1000
BANDS = range(1, len(BAND_LABELS) + 1)

_SHORT_TEXT = np.dtypes.StringDType(na_object=None)  # a quarter of the memory of Python's
_DEADLINE = re.compile(r"deadlines?(days|dates?)?\d*")
_PATHS: dict[Role, str] = {"id": "id", "period": f"inputs.{START_DATE}", "start": f"inputs.{START_DATE}"}
_PATHS |= {role: f"progress.{role}" for role in REPORT_ROLES}


@dataclass(eq=False)
class ProjectSheet:
    """The projects of a sheet. `kept` has the index in the table of each that goes into a request."""

    table: Table
    places: Places
    own: OwnSheet
    inputs: FieldValues = field(default_factory=lambda: FieldValues({}))
    extras: FieldValues = field(default_factory=lambda: FieldValues({}))
    kept: Sequence[int] = ()
    labels: FieldValues = field(default_factory=lambda: FieldValues({}))
    """The columns that only name or group the projects of a portfolio."""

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
        """The projects as requests of a size that is allowed. Faulty cells are all reported before the first."""
        size = MAX_EXPLAINED if request_fields.get("explain") else BATCH_ROWS
        while len(self.kept) % size == 1 and len(self.kept) > 1:  # a project alone has the batch's cautions as its own
            size -= 1
        for first in range(0, len(self.kept), size):
            yield self._request(EstimateRequest, self.kept[first : first + size], request_fields)

    def request(self, schema: type[Request], **request_fields: Any) -> Parsed[Request]:
        """All the projects in one request."""
        labels = {"labels": list(self.labels.of(self.kept))} if self.labels.columns else {}
        return self._request(schema, self.kept, request_fields | labels)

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
    by: str | None = None,
    matches: Mapping[str, str] | None = None,
) -> ProjectSheet:
    """Read the projects to estimate with a model that has these inputs and this map.

    With `only_open`, each project counts once, by its latest report, and not if it is finished or cancelled. Its
    title is then read too, and its label in the column `by`. `matches` names, by header, the input that a column gives.
    """
    column_map = column_map or ColumnMap.model_construct(columns=[])
    inputs = [each for each in fields if each.id != START_DATE]
    table = _find_table(without_estimates(sheets), inputs, column_map, list(matches or ()))
    column_map = as_headed(table, column_map)
    headers = Headers(table, column_map, _matched(table, fields, column_map, matches or {}))
    own = OwnSheet(next(sheet for sheet in sheets if sheet.name == table.sheet.name), table.header_row)
    found = ProjectSheet(table, places_of_rows(table, "projects"), own)
    wanted = [(each, column) for each in inputs for column in headers.columns_for(each)]
    wanted += [(FormField(id=PLANNED_FINISH, label="", kind="date"), each) for each in headers.having("planned_finish")]
    # The progress is read first, since it takes the most memory while it is read.
    starts, remarked = _add_progress(found, headers, as_of, only_open=only_open)
    for each, column in wanted:
        _add_input(found, each, column)
    found.inputs.columns[START_DATE] = starts
    _read_deadlines(found, headers)
    if only_open:
        _read_labels(found, by)
    # The map's other columns are known, and are no concern of an estimate.
    table.used.update(filter(headers.entry, table.unused))
    if band := table.find("band"):
        found.extras.columns["band"] = band.choices(spellings(BANDS, dict(zip(BAND_LABELS, BANDS, strict=True))))
        found.places.listed["projects[].band"] = band.place
    table.report_unused()

    for code, indexes in remarked.items():
        _remark(found, indexes, say(code))
    if plan := column_map.planned_finish:
        _drop_lapsed_plans(found, plan if plan in found.inputs.columns else PLANNED_FINISH)
    return found


def _odd_statuses(found: ProjectSheet, progress: RowProgress) -> dict[str, list[int]]:
    """By remark, the rows that are estimated as new in spite of their status, or taken to be running today."""
    remarked: dict[str, list[int]] = defaultdict(list)
    for at in found.kept if any(progress.statuses) else ():
        if not progress.progress[at] and progress.statuses[at] in ("finished", "cancelled", "running"):
            remarked[f"estimated_as_new.{progress.statuses[at]}"].append(at)
        elif progress.progress[at] and not progress.as_of and math.isnan(progress.rows.reported[at]):
            remarked["running_today"].append(at)
    return remarked


def _remark(found: ProjectSheet, indexes: Sequence[int], remark: Worded) -> None:
    """Write a remark beside each of these rows, and once into the notes."""
    rows = [found.table.rows[index] for index in indexes]
    for row in rows:
        found.own.remarks[row] = f"{earlier} {remark}" if (earlier := found.own.remarks.get(row)) else remark
    if rows:
        note = f"{found.table.sheet.place()}, {row_list(rows, most=3)}: {remark}"
        found.table.log.note(Worded.of(note, remark.code, remark.values))


def _drop_lapsed_plans(found: ProjectSheet, name: str) -> None:
    """Blank each planned finish that comes before its start. Exports keep such plans, and one must not stop all."""
    starts, today = found.inputs.columns[START_DATE], date.today().isoformat()
    plans = found.inputs.columns[name] = list(found.inputs.columns.get(name, [None] * len(starts)))
    lapsed = [at for at in found.kept if plans[at] and plans[at] < (starts[at] or today)]
    for at in lapsed:
        plans[at] = None
    _remark(found, lapsed, say("lapsed_plan"))


def _find_table(sheets: Sequence[Sheet], inputs: Sequence[FormField], column_map: ColumnMap, more: list[str]) -> Table:
    names = [name for each in inputs for name in input_names(each, column_map)]
    names += [*more, *(each.stand_in for each in column_map.columns if each.stand_in)]
    names += [*ROLE_NAMES["start"], *([] if inputs else ROLE_NAMES["id"])]
    names += [each.name for each in column_map.having("start", "period")]
    wanted = f"any input of the model ({', '.join([*(each.id for each in inputs[:30]), START_DATE])})"
    table = main_table(sheets, names, wanted, try_example=True)
    lend_habits(column_map, table.sheet)
    return table.with_twins(names + [each.name for each in column_map.columns])


def _matched(
    table: Table, fields: Sequence[FormField], column_map: ColumnMap, matches: Mapping[str, str]
) -> dict[str, str]:
    """The table's header for each input that a person has matched to one, by the input's id."""
    ids = {key(name): each.id for each in fields for name in input_names(each, column_map)}
    for name in matches.values():
        if key(name) not in ids:
            table.log.fault(name, say("unknown_input", hint=suggestion(name, ids.values())))
    headers = headers_named(table, matches, "match")
    table.log.raise_faults()
    return {ids[key(name)]: header for header, name in zip(headers, matches.values(), strict=True)}


def _add_input(found: ProjectSheet, wanted: FormField, column: Column) -> None:
    """Read an input from a column. If it already has one, this stands in where that is empty."""
    values, path = column.values(wanted), f"projects[].inputs.{wanted.id}"
    own, own_place = found.inputs.columns.get(wanted.id), found.places.listed.get(path)
    kept = found.inputs.columns[wanted.id] = _compact(values, wanted)
    found.places.listed[path] = column.place
    if own and own_place:
        # A budget of zero is one that is not set yet.
        is_empty = [old is None or old != old for old in own]
        merged = [new or None if empty else old for old, new, empty in zip(own, values, is_empty, strict=True)]
        found.inputs.columns[wanted.id] = _compact(merged, wanted)
        found.places.listed[path] = lambda at: column.place(at) if is_empty[at] else own_place(at)
        used = [at for at, value in enumerate(values) if value and is_empty[at]]
        _remark(found, used, say("stand_in_used", header=column.name, input=wanted.id))
    if wanted.kind in ("number", "date"):
        found.own.read.append((column, kept))
    vars(column).pop("distinct", None)  # in a long table, these cells are most of the memory


def _compact(values: list[Any], wanted: FormField) -> Sequence[Any]:
    """Numbers in a quarter of the memory that a list takes."""
    return array("d", [math.nan if each is None else each for each in values]) if wanted.kind == "number" else values


def _add_progress(
    found: ProjectSheet, headers: Headers, as_of: date | None, *, only_open: bool
) -> tuple[list[str | None], dict[str, list[int]]]:
    """Put each row's id and progress into the request, and choose the rows to keep. Gives the starts and remarks."""
    table, own, columns = found.table, found.own, {role: headers.having(role) for role in ROW_ROLES}
    progress = read_progress(headers, columns, as_of, needs_status=only_open)
    found.kept = _open_rows(table, progress) if only_open else range(len(table))
    own.rows = [table.rows[index] for index in found.kept] if only_open else table.rows
    own.remarks |= {row: say("row_not_estimated", what=what) for row, what in table.left_out.items()}
    days, which = np.unique(progress.rows.starts, return_inverse=True)
    written = [day and day.isoformat() for day in dates_of(days)]
    starts: list[str | None] = np.array(written, object)[which].tolist()
    own.read += [(column, starts) for column in columns["start"] if not columns["period"]]
    ids = progress.rows.ids
    found.extras.columns["id"] = np.array(ids, _SHORT_TEXT) if table.sheet.separator else ids
    if any(progress.progress):
        found.extras.columns["progress"] = progress.progress
    if columns["reported_on"]:
        found.extras.columns["reports"] = progress.pace_reports()
    for role, path in _PATHS.items():
        if columns[role]:
            found.places.listed[f"projects[].{path}"] = columns[role][0].place
    return starts, _odd_statuses(found, progress)


def _read_labels(found: ProjectSheet, by: str | None) -> None:
    """Read the column `by` and those that may hold titles, where they are no inputs."""
    for column in found.table.unused:
        if (by and key(column.name) == key(by)) or vocabulary.is_title(column.name):
            found.table.used.add(column)
            found.labels.columns[column.name] = column.texts()


def _read_deadlines(found: ProjectSheet, headers: Headers) -> None:
    """Read the columns of deadlines. A date counts under any such header, and a number only where it says days."""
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
            column.fault(column.cells.index(cell), say("deadline_not_a_date", cell=quoted(cell)))
    for name, columns in read.items():
        if columns:
            rows = zip(*(values for _, values in columns), strict=True)
            given = cache(lambda row: [each for each in row if each is not None] or None)
            found.extras.columns[name] = list(map(given, rows))
        if len(columns) == 1:
            found.places.listed[f"projects[].{name}[0]"] = columns[0][0].place


def _open_rows(table: Table, progress: RowProgress) -> list[int]:
    kept = progress.open_rows()
    if not kept:
        table.log.raise_faults()
        raise InvalidInput.at(table.sheet.place(), say("no_open_project"))
    if left_out := len(table) - len(kept):
        table.log.note(say("rows_not_open", place=table.sheet.place(), count=left_out))
    return kept
