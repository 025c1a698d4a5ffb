"""Finds the table of projects in a file, and knows the documented headers, which have a role by their name alone."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

from bidwright.duration.intake import vocabulary
from bidwright.duration.wording import say
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.column_map import MAX_MAPPED, ColumnMap, MappedColumn, Role, Status
from bidwright.schemas.duration import START_DATE
from bidwright.schemas.errors import InvalidInput, TooLarge
from bidwright.tables.cells import Row, key
from bidwright.tables.column import Column
from bidwright.tables.packed import PackedRows
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import HEADER_ROWS, Table, any_table

MAX_ROWS = 500_000
LONGEST_NAME = 200
SHARE = "share"  # the unit of a percent_complete that runs from 0 to 1

STATUSES: tuple[Status, ...] = get_args(Status)
NAMES: dict[Role, tuple[str, ...]] = {
    "id": ("id", "project_id", "project_no", "project_number", "project_code"),
    "start": (START_DATE, "start", "started_on", "actual_start", "actual_start_date"),
    "end": ("end_date", "finish_date", "actual_end_date", "actual_finish_date", "end", "completion_date"),
    "period": ("period",),
    "duration": ("duration_days", "duration_months", "duration"),
    "status": ("status",),
    "reported_on": ("reported_on", "running_on"),
    "percent_complete": ("percent_complete",),
    "expected_finish": ("expected_finish",),
    "planned_finish": ("planned_finish",),
}
OUTCOME_HEADERS = (START_DATE, "end_date", "duration_days", "duration_months")
DAYS_IN = {
    "days": 1.0,
    "weeks": 7.0,
    "months": DAYS_PER_MONTH,
    "quarters": 3 * DAYS_PER_MONTH,
    "years": 12 * DAYS_PER_MONTH,
}

_ROLES = {key(name): role for role, names in NAMES.items() for name in names}

# What an earlier estimate wrote into a file that is now given again.
DRIVERS_SHEET, FINDINGS_SHEET = "Drivers", "Findings"
RESULT_PREFIX = "estimate_"  # before a result's name, if the sheet already has a column of that name
_RESULT = re.compile(
    r"(estimate)*((low|high|remaining|deadline|start|finish)?(days|date)\d*|coverage|months|band(\dprobability)?"
    r"|finishatplannedpace|(days|date)[\d.]+pctsure|ontimeprobability\d*|stallprobability|findings|model|version)"
)
_ONLY_OURS = re.compile(r"(estimate)*((low|high)days|band\dprobability|ontimeprobability\d*)")


def documented_role(header: str) -> Role | None:
    return _ROLES.get(key(header))


def documented_columns(table: Table) -> dict[Column, Role]:
    """The columns under documented headers, each with its role.

    A role has one column, except that durations may stand in several, in different units.
    """
    present = {key(column.name): column for column in table.columns}
    found: dict[Column, Role] = {}
    for role, names in NAMES.items():
        columns = [present[key(name)] for name in names if key(name) in present]
        found |= dict.fromkeys(columns if role == "duration" else columns[:1], role)
    return found


def has_outcome(roles: Collection[Role]) -> bool:
    """Whether columns in these roles tell how long a project took."""
    return "duration" in roles or "period" in roles or ("start" in roles and "end" in roles)


def time_unit(column: Column) -> str | None:
    """The unit that the header of a duration names."""
    units = vocabulary.time_units(f"{column.name} {column.unit_below}")
    if len(units) > 1:
        raise InvalidInput.at(column.place(), say("several_time_units", units=" and ".join(units)))
    return next(iter(units), None)


def project_table(sheets: Sequence[Sheet], column_map: ColumnMap | None, names: Collection[str] = ()) -> Table:
    """Find the table of projects, with the help of the map's headers and of `names`.

    A header's second use is read as `header (2)`.
    """
    mapped = [each.name for each in column_map.columns] if column_map else []
    table = any_table(without_estimates(sheets), [*names, *mapped, *_ROLES])
    lend_habits(column_map, table.sheet)
    if len(table) > MAX_ROWS or len(table.columns) > MAX_MAPPED:
        raise TooLarge.at(table.sheet.place(), say("table_too_large", rows=MAX_ROWS, columns=MAX_MAPPED))
    uses: Counter[str] = Counter()
    columns = []
    for column in table.columns:
        uses[key(column.name)] += 1
        use = uses[key(column.name)]
        if use > 1 and documented_role(column.name):
            column.fault(None, say("repeated_role_header", header=column.name))
        if len(column.name) > LONGEST_NAME:
            column.fault(None, say("long_header", most=LONGEST_NAME))
        columns.append(column if use == 1 else replace(column, name=f"{column.name} ({use})"))
    table.log.raise_faults()
    return replace(table, columns=columns)


def as_headed(table: Table, column_map: ColumnMap) -> ColumnMap:
    """The map with each renamed column under the header that this table still has for it."""
    present, mapped = ({key(each.name) for each in some} for some in (table.columns, column_map.columns))

    def headed(entry: MappedColumn) -> MappedColumn:
        former = next((name for name in entry.formerly or () if key(name) in present - mapped), None)
        if former is None or key(entry.name) in present:
            return entry
        return entry.model_copy(update={"name": former, "input": entry.input_id})

    return column_map.model_copy(update={"columns": list(map(headed, column_map.columns))})


def lend_habits(column_map: ColumnMap | None, sheet: Sheet) -> None:
    """Give a sheet the map's order of dates and decimal mark, where it does not show its own."""
    if column_map:
        sheet.earlier_order = column_map.date_order
        if column_map.decimal:
            sheet.decimal_mark = sheet.decimal_mark or column_map.decimal


def without_estimates(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets with the columns of an earlier estimate emptied, so that no result is taken for an input."""
    emptied = []
    for sheet in sheets:
        if ours := next(filter(None, map(result_positions, sheet.rows[:HEADER_ROWS])), None):
            rest = (tuple("" if at in ours else cell for at, cell in enumerate(row)) for row in sheet.rows)
            rows = PackedRows(rest) if isinstance(sheet.rows, PackedRows) else list(rest)
            note = say("earlier_estimates", place=sheet.place(), count=len(ours))
            emptied.append(replace(sheet, rows=rows, notes=[*sheet.notes, note]))
        elif sheet.name not in (DRIVERS_SHEET, FINDINGS_SHEET) or sheet is sheets[0]:
            emptied.append(sheet)
    return emptied


def result_positions(header: Row) -> set[int]:
    """Which columns of a header hold results. They run from `days` to `version`, even if some were since moved."""
    names = [key(cell) if isinstance(cell, str) else "" for cell in header]
    sure = [at for at, name in enumerate(names) if _ONLY_OURS.fullmatch(name)]
    if len(sure) < 2:
        return set()
    # Beside `estimate_band`, `band` is the user's own.
    likely = {at for at, name in enumerate(names) if _RESULT.fullmatch(name) and key(RESULT_PREFIX) + name not in names}
    ends = []
    for at, step in ((sure[0], -1), (sure[-1], 1)):
        end = at
        while end + step in likely and names[end].replace(key(RESULT_PREFIX), "") not in ("days", "version"):
            end += step
        ends.append(end)
    # Taken for an input, our band would pin every estimate, wherever it stands.
    return {at for at in likely if ends[0] <= at <= ends[1] or names[at] == "band"}
