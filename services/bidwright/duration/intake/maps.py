"""Fits a column map to a table: the one that it was made for, or next month's."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import get_args

from bidwright.duration.intake import given, layout
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.outcomes import read_outcomes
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

_SINGLE = [role for role in get_args(Role) if role not in ("id", "duration", "input", *UNUSED_ROLES)]
_CODES_LISTED = 15


def obey(table: Table, column_map: ColumnMap, wished: Sequence[MappedColumn]) -> Draft:
    """A draft that follows a given map, with the `wished` entries over it. It adds no column, status word or code."""
    _require(table, [each for each in column_map.columns if each.role not in UNUSED_ROLES])
    draft = given.start_draft(table, [*column_map.columns, *wished])
    exact = {key(each.name): each for each in column_map.columns if key(each.name) not in {key(c.name) for c in wished}}
    for column, entry in draft.settled.items():
        if key(column.name) in exact:
            entry.blanks = exact[key(column.name)].blanks
        if entry.stand_in:
            entry.stand_in = next(iter(given.headers_named(table, [entry.stand_in], "stand_in")), None)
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
    mapped = column_map.columns if column_map else []
    is_documented = layout.has_outcome(layout.documented_columns(table).values()) or bool(target)
    if column_map and (given.holds_outcome_of(table, column_map) or not is_documented) and not target:
        needed = column_map.having(*given.OUTCOME_ROLES, "id", "status", "reported_on")
        # A typed sheet may leave out a documented column. An agency's own export has lost or renamed it.
        is_own = not all(layout.documented_role(each.name) for each in column_map.having(*given.OUTCOME_ROLES))
        _require(table, [each for each in needed if is_own or not layout.documented_role(each.name)])
    else:
        mapped = [each for each in mapped if each.role == "id" or not layout.documented_role(each.name)]
        mapped = [each for each in mapped if each.role not in given.OUTCOME_ROLES]
    # Records outlive versions, so they take the inputs of any.
    used = [each for each in mapped if each.role not in UNUSED_ROLES]
    by_field = [
        MappedColumn(name=column.name, role="input", kind=each.kind, input=each.id)
        for each in inputs
        if not any(entry.input_id == each.id and _is_in(table, entry) for entry in used)
        and (column := table.for_field(each))
    ]
    wished = given.wished_columns(table, given.Wishes(target=target))
    draft = given.start_draft(table, [*mapped, *by_field, *used, *wished, MappedColumn(name=EDIT_OF, role="ignore")])
    given.settle_documented(draft)
    _pass_over_new(draft)
    present = {each.input_id for each in draft.columns()}
    if absent := [each.name for each in used if each.input_id and each.input_id not in present]:
        table.log.note(say("inputs_absent", headers=listed(absent)))
    if not draft.one("id") and (column_map is None or column_map.having("id")):
        raise InvalidInput.at(table.sheet.place(), say("no_id_column"))
    if not draft.one(*given.OUTCOME_ROLES):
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
        if (replaced := absent.get(_purpose(new))) and is_usual_file:
            columns.pop(replaced, None)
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
    ids = Counter(key(each.input_id) for each in draft.columns() if each.input_id)
    for entry in draft.columns():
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
