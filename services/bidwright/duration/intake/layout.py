"""The documented layout: headers that have a role by their name alone, and finding the table under any headers."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.earlier_estimates import without_estimates
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.column_map import MAX_MAPPED, ColumnMap, Role, Status
from bidwright.schemas.duration import START_DATE
from bidwright.schemas.errors import InvalidInput, TooLarge
from bidwright.tables.cells import key
from bidwright.tables.column import Column
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, any_table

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
DAYS_IN = {
    "days": 1.0,
    "weeks": 7.0,
    "months": DAYS_PER_MONTH,
    "quarters": 3 * DAYS_PER_MONTH,
    "years": 12 * DAYS_PER_MONTH,
}

_ROLES = {key(name): role for role, names in NAMES.items() for name in names}


def documented_role(header: str) -> Role | None:
    return _ROLES.get(key(header))


def documented_columns(table: Table) -> dict[Column, Role]:
    """For each role, the column under the first of its names. Each row may use another of several durations."""
    present = {key(column.name): column for column in table.columns}
    found: dict[Column, Role] = {}
    for role, names in NAMES.items():
        columns = [present[key(name)] for name in names if key(name) in present]
        found |= dict.fromkeys(columns if role == "duration" else columns[:1], role)
    return found


def has_outcome(roles: Collection[Role]) -> bool:
    return "duration" in roles or "period" in roles or ("start" in roles and "end" in roles)


def time_unit(column: Column) -> str | None:
    """The unit that the header of a duration names."""
    units = vocabulary.time_units(f"{column.name} {column.unit_below}")
    if len(units) > 1:
        raise InvalidInput.at(column.place(), f"The name speaks of {' and '.join(units)}. Leave only its unit in it.")
    return next(iter(units), None)


def project_table(sheets: Sequence[Sheet], column_map: ColumnMap | None, names: Collection[str] = ()) -> Table:
    """The table, in which a header's second use is read as `header (2)`. `names` help to find the header."""
    mapped = [each.name for each in column_map.columns] if column_map else []
    table = any_table(without_estimates(sheets), [*names, *mapped, *_ROLES])
    lend_habits(column_map, table.sheet)
    if len(table) > MAX_ROWS or len(table.columns) > MAX_MAPPED:
        raise TooLarge.at(
            table.sheet.place(), f"A table may have {MAX_ROWS:,} rows and {MAX_MAPPED:,} columns at most."
        )
    uses: Counter[str] = Counter()
    columns = []
    for column in table.columns:
        uses[key(column.name)] += 1
        use = uses[key(column.name)]
        if use > 1 and documented_role(column.name):
            column.fault(None, f"'{column.name}' is given twice. Keep one.")
        if len(column.name) > LONGEST_NAME:
            column.fault(None, f"A header may have at most {LONGEST_NAME} characters.")
        columns.append(column if use == 1 else replace(column, name=f"{column.name} ({use})"))
    table.log.raise_faults()
    return replace(table, columns=columns)


def lend_habits(column_map: ColumnMap | None, sheet: Sheet) -> None:
    """A sheet that does not show how it writes dates and numbers is read as the map's own table was."""
    if column_map:
        sheet.date_order = sheet.date_order or column_map.date_order
        sheet.decimal_mark = sheet.decimal_mark or column_map.decimal
