"""Gives columns the roles that need no judging: those of a column map, of a person, and of the documented headers."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from typing import get_args

import numpy as np

from bidwright.duration.intake import layout
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.factors import factor_named
from bidwright.duration.intake.outcomes import read_outcomes
from bidwright.duration.intake.profiles import FORMS, Profile, present, share
from bidwright.duration.intake.rows import Rows
from bidwright.duration.intake.table import ProjectTable
from bidwright.duration.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import UNUSED_ROLES, ColumnMap, MappedColumn, Role
from bidwright.schemas.duration import START_DATE
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.schemas.records import EDIT_OF
from bidwright.tables.cells import key
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, field_names

_OUTCOME_ROLES: tuple[Role, ...] = ("start", "end", "period", "duration")
_SINGLE = [role for role in get_args(Role) if role not in ("id", "duration", "input", *UNUSED_ROLES)]
_CODES_LISTED = 15


def obey(table: Table, column_map: ColumnMap, wished: Sequence[MappedColumn]) -> Draft:
    """A draft that follows a given map, with the `wished` entries over it. It adds no column, status word or code."""
    _require(table, [each for each in column_map.columns if each.role not in UNUSED_ROLES])
    draft = Draft(table, [*column_map.columns, *wished])
    changed = {key(each.name) for each in wished}
    blanks = {key(each.name): each.blanks for each in column_map.columns if key(each.name) not in changed}
    for entry in draft.settled.values():
        entry.blanks = blanks.get(key(entry.name), entry.blanks)
        if entry.stand_in:
            entry.stand_in = next(iter(headers_named(table, [entry.stand_in], "stand_in")), None)
    _pass_over_new(draft)
    return draft


def read_later_table(
    sheets: Sequence[Sheet],
    column_map: ColumnMap | None,
    fields: Sequence[FormField],
    *,
    as_of: date | None = None,
    target: str | None = None,
) -> ProjectTable:
    """Read projects to record under a model with this map and these inputs. The documented layout serves any model."""
    inputs = [each for each in fields if each.id != START_DATE]
    table = layout.project_table(sheets, column_map, [name for each in inputs for name in field_names(each)])
    column_map = column_map and layout.as_headed(table, column_map)
    mapped = column_map.columns if column_map else []
    is_documented = layout.has_outcome(layout.documented_columns(table).values()) or bool(target)
    if column_map and (holds_outcome_of(table, column_map) or not is_documented) and not target:
        needed = column_map.having(*_OUTCOME_ROLES, "id", "status", "reported_on")
        # A typed sheet may leave out a documented column. An agency's own export has lost or renamed it.
        is_own = not all(layout.documented_role(each.name) for each in column_map.having(*_OUTCOME_ROLES))
        _require(table, [each for each in needed if is_own or not layout.documented_role(each.name)])
    else:
        mapped = [each for each in mapped if each.role == "id" or not layout.documented_role(each.name)]
        mapped = [each for each in mapped if each.role not in _OUTCOME_ROLES]
    # Records outlive versions, so they take the inputs of any.
    used = [each for each in mapped if each.role not in UNUSED_ROLES]
    by_field = [
        MappedColumn(name=column.name, role="input", kind=each.kind, input=each.id)
        for each in inputs
        if not any(entry.input_id == each.id and _is_in(table, entry) for entry in used)
        and (column := table.for_field(each))
    ]
    wished = wished_columns(table, target)
    draft = Draft(table, [*mapped, *by_field, *used, *wished, MappedColumn(name=EDIT_OF, role="ignore")])
    settle_documented(draft)
    _pass_over_new(draft)
    present = {each.input_id for each in draft.settled.values()}
    if absent := [each.name for each in used if each.input_id and each.input_id not in present]:
        table.log.note(say("inputs_absent", headers=listed(absent)))
    if not draft.one("id") and (column_map is None or column_map.having("id")):
        raise InvalidInput.at(table.sheet.place(), say("no_id_column"))
    if not draft.one(*_OUTCOME_ROLES):
        raise InvalidInput.at(table.sheet.place(), say("no_outcome_to_record"))
    check_roles(draft)
    note_codes(draft)
    rows = Rows.read(table, draft.column_map())
    table.log.raise_faults()
    outcomes = read_outcomes(rows, as_of)
    if outcomes.day_question:
        raise InvalidInput.at("as_of", outcomes.day_question)
    return ProjectTable.read(outcomes, draft.column_map(), {each.id: each for each in inputs})


def amended(kept: ColumnMap, given: ColumnMap) -> ColumnMap:
    """A model's map with a person's corrections. Status words and codes are added to those that it has."""
    columns = {key(each.name): each for each in kept.columns}
    corrections = {key(each.name): each for each in given.to_keep().columns}
    absent = {
        purpose: name for name, each in columns.items() if name not in corrections and (purpose := _purpose(each))
    }
    # A column that was renamed replaces the old one. A file that is all under other headers replaces none.
    is_usual_file = len(absent) < sum(bool(_purpose(each)) for each in kept.columns) / 2
    for name, new in corrections.items():
        if (own := columns.get(name)) and own.role == new.role:
            new.statuses = (own.statuses or {}) | (new.statuses or {}) or None
            new.blanks = list(dict.fromkeys([*(own.blanks or ()), *(new.blanks or ())])) or None
            new.formerly = own.formerly
        if (replaced := absent.get(_purpose(new))) and is_usual_file and (old := columns.pop(replaced, None)):
            new.formerly = [each for each in (old.name, *(old.formerly or ())) if key(each) != name]
        if is_usual_file or not replaced:
            columns[name] = new
    return kept.model_copy(update={"columns": list(columns.values())})


def _purpose(column: MappedColumn) -> str:
    """What a column is read for: its role or, for a plain input, the input's id. Empty if it is not read."""
    if column.role == "input":
        return f"input {column.input_id}"
    return "" if column.role in UNUSED_ROLES else column.role


def check_roles(draft: Draft) -> None:
    """Refuse a draft in which two columns have a role that takes one, or two inputs have one id."""
    for role in _SINGLE:
        if len(columns := draft.having(role)) > 1:
            names = listed([f"'{each.name}'" for each in columns])
            raise InvalidInput.at("columns", say("repeated_role", role=role, headers=names))
    ids = Counter(key(each.input_id) for each in draft.settled.values() if each.input_id)
    for entry in draft.column_map().columns:
        if entry.input_id and (ids[key(entry.input_id)] > 1 or entry.input_id == START_DATE):
            raise InvalidInput.at(entry.name, say("input_name_taken", name=entry.input_id))


def note_codes(draft: Draft) -> None:
    """Note the codes that are read as blank in each column that is used, with their counts."""
    for column, entry in draft.settled.items():
        blanks = set(entry.blanks or ()) if entry.role not in UNUSED_ROLES else set()
        if codes := [f"'{code[:40]}' ({count:,})" for code, count in column.codes.most_common() if code in blanks]:
            more = f" and {len(codes) - _CODES_LISTED:,} more" if len(codes) > _CODES_LISTED else ""
            named = ", ".join(codes[:_CODES_LISTED])
            draft.table.log.note(say("codes_read_as_blank", header=column.name, codes=named, more=more))


def holds_outcome_of(table: Table, column_map: ColumnMap) -> bool:
    """Whether the table has all the columns from which this map reads the outcome."""
    return all(_is_in(table, each) for each in column_map.having(*_OUTCOME_ROLES))


def _is_in(table: Table, entry: MappedColumn) -> bool:
    return any(column.is_called(entry.name) for column in table.columns)


def _require(table: Table, entries: Sequence[MappedColumn]) -> None:
    """Refuse a table that lacks the column of any of these entries."""
    for entry in entries:
        if not _is_in(table, entry):
            hint = suggestion(entry.name, [column.name for column in table.columns])
            why = say("no_such_header.mapped", role=entry.role, hint=hint)
            table.log.fault(f"{table.sheet.place()}, '{entry.name}'", why)
    table.log.raise_faults()


def _pass_over_new(draft: Draft) -> None:
    """Ignore the columns that the map does not have, with a note."""
    new = draft.open()
    for column in new:
        draft.settle(column, "ignore", "It is not in the column map.")
    if names := [f"'{each.name}'" for each in new if not each.cells.is_blank]:
        draft.table.log.note(say("columns_not_mapped", headers=", ".join(names[:30])))


def wished_columns(
    table: Table, target: str | None, trust: Collection[str] = (), ignore: Collection[str] = ()
) -> list[MappedColumn]:
    """What a person has said of some columns, as entries of a map. The `target` holds the end or the duration."""
    trusted, ignored = headers_named(table, trust, "trust"), headers_named(table, ignore, "ignore")
    wished = [MappedColumn(name=name, role="input", why="You said that it is known at the start.") for name in trusted]
    wished += [MappedColumn(name=name, role="ignore", why="You asked to ignore it.") for name in ignored]
    for name in headers_named(table, [target] if target else [], "target"):
        others = [each.name for each, role in layout.documented_columns(table).items() if role in ("end", "duration")]
        wished += [MappedColumn(name=each, role="hindsight", why="It states the outcome again.") for each in others]
        is_date = Profile(next(each for each in table.columns if each.name == name)).form == "date"
        wished.append(MappedColumn(name=name, role="end" if is_date else "duration", why="You named it."))
    table.log.raise_faults()
    return wished


def headers_named(table: Table, names: Collection[str], wish: str) -> list[str]:
    """The table's headers for these names. A name that it lacks is a fault in that `wish`."""
    headers = {identity(column.name): column.name for column in table.columns}
    if unknown := [name for name in names if identity(name) not in headers]:
        table.log.fault(wish, say("no_such_header", header=unknown[0], hint=suggestion(unknown[0], headers.values())))
    return [headers[identity(name)] for name in names if identity(name) in headers]


def identity(header: str) -> str:
    """A key by which to compare headers. The id and the label of one of the paper's factors give the same key."""
    return key(factor.id if (factor := factor_named(header)) else header)


def settle_documented(draft: Draft) -> None:
    """Give each column under a documented header that header's role, if its values can fill it."""
    roles = layout.documented_columns(draft.table)
    for column in draft.open():
        role = roles.get(column.cells)
        if role is None or (role != "duration" and draft.one(role)) or _is_only_an_alias(draft, column):
            continue
        form = FORMS.get(role)
        if form not in (None, "label", column.form):
            if column.cells.is_called("start", "end", "period", "duration") and not column.cells.is_blank:
                continue  # such as the mileposts of a road
            column = draft.reread(column, role)
        is_share = role == "percent_complete" and column.distinct > 2 and column.full_mark == 1 and not column.unit
        unit = layout.time_unit(column.cells) if role == "duration" else layout.SHARE if is_share else None
        draft.settle(column, role, "Its header names this role.", unit=unit)
    _settle_bare_duration(draft)
    # An agency's own export may well have a "Start Date" and an "End Date".
    named = [each for each in draft.having(*_OUTCOME_ROLES) if each.name in layout.OUTCOME_HEADERS]
    draft.is_documented = layout.has_outcome([draft.settled[each].role for each in named])


def _is_only_an_alias(draft: Draft, column: Profile) -> bool:
    """Whether a column under a documented name for the end holds some other date.

    Agencies also call the finish in the contract its completion date, or its end date beside an actual one.
    """
    if column.name in ("end", "end_date") or layout.documented_role(column.name) != "end" or column.says("actual"):
        return False
    rivals = [each for each in draft.open("date") if each.says("actual", "current") and each.says("end")]
    # What only follows the end, as a handover does, is filled in with it and never comes before it.
    if any(share((each.values < column.values) | (column.known & ~each.known)) > 0.05 for each in rivals):
        return True
    has_start = any(each.cells.is_called(*layout.NAMES["start"]) for each in draft.profiles)
    return column.cells.is_called("completion_date") and (bool(rivals) or not has_start)


def _settle_bare_duration(draft: Draft) -> None:
    """Give a duration whose header has no unit the one that agrees with the dates. If none does, unsettle it."""
    start, end = draft.one("start"), draft.one("end")
    for column in [each for each in draft.having("duration") if not draft.settled[each].unit]:
        is_given = not column.cells.is_called("duration")
        unit = _unit_against_dates(column, start, end) if start and end and not is_given else "days"
        if unit is None:
            del draft.settled[column]
            continue
        draft.settled[column].unit = unit
        if not end or is_given:
            draft.table.log.note(say("days_assumed", header=column.name))


def _unit_against_dates(duration: Profile, start: Profile, end: Profile) -> str | None:
    """The unit in which a duration agrees with the dates beside it."""
    ratios = present((end.values - start.values) / np.where(duration.values > 0, duration.values, np.nan))
    return next((unit for unit, days in layout.DAYS_IN.items() if share(np.abs(ratios / days - 1) < 0.1) > 0.9), None)
