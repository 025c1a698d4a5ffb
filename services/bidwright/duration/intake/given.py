"""Settles the roles that need no judging: those that a person gave, and those of the documented headers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bidwright.duration.intake import layout
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.factors import factor_named
from bidwright.duration.intake.profiles import FORMS, Profile, profile, share
from bidwright.duration.intake.timeline import unit_against_dates
from bidwright.duration.wording import say
from bidwright.schemas.column_map import ColumnMap, MappedColumn, Role, Status
from bidwright.schemas.errors import suggestion
from bidwright.tables.cells import key
from bidwright.tables.table import Table

OUTCOME_ROLES: tuple[Role, ...] = ("start", "end", "period", "duration")


@dataclass(frozen=True)
class Wishes:
    """What a person has said of some columns, short of a whole map."""

    answers: Sequence[MappedColumn] = ()
    target: str | None = None
    ignore: Collection[str] = ()
    trust: Collection[str] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)
    """What some status words mean. The empty word stands for an empty end."""
    kept: Collection[str] | None = None
    """The factors that a screening kept."""


def start_draft(table: Table, given: Sequence[MappedColumn]) -> Draft:
    """A draft in which the `given` columns are settled, if the table has them, under its spelling of their headers."""
    by_key = {key(each.name): each for each in given}
    entries = {column: by_key[key(column.name)] for column in table.columns if key(column.name) in by_key}
    profiles = [profile(column, entries.get(column)) for column in table.columns]
    draft = Draft(table, profiles, {column.name for column in entries})
    for column in profiles:
        if entry := entries.get(column.cells):
            details = entry.model_dump(include={"kind", "unit", "statuses", "input", "stand_in"})
            if entry.name != column.name:  # An input keeps its id, however its header is spelled this time.
                details["input"] = entry.input_id
            details["unit"] = entry.unit or (layout.time_unit(column.cells) if entry.role == "duration" else None)
            blanks = [*(entry.blanks or ()), *(column.codes if entry.role not in ("id", "status") else ())]
            why = entry.why or "The column map says so."
            draft.settle(column, entry.role, why, **details, blanks=list(dict.fromkeys(blanks)) or None)
    return draft


def wished_columns(table: Table, wishes: Wishes) -> list[MappedColumn]:
    """The wishes as entries of a map. Where two name one column, the later counts."""
    trusted, ignored = headers_named(table, wishes.trust, "trust"), headers_named(table, wishes.ignore, "ignore")
    wished = [MappedColumn(name=name, role="input", why="You said that it is known at the start.") for name in trusted]
    wished += [MappedColumn(name=name, role="ignore", why="You asked to ignore it.") for name in ignored]
    for name in headers_named(table, [wishes.target] if wishes.target else [], "target"):
        others = [each.name for each, role in layout.documented_columns(table).items() if role in ("end", "duration")]
        wished += [MappedColumn(name=each, role="hindsight", why="It states the outcome again.") for each in others]
        is_date = profile(next(each for each in table.columns if each.name == name)).form == "date"
        wished.append(MappedColumn(name=name, role="end" if is_date else "duration", why="You named it."))
    table.log.raise_faults()
    return [*wished, *wishes.answers]


def headers_named(table: Table, names: Collection[str], wish: str) -> list[str]:
    """The table's headers for these names. A name that it lacks is a fault in that `wish`."""
    present = {identity(column.name): column.name for column in table.columns}
    if unknown := [name for name in names if identity(name) not in present]:
        table.log.fault(wish, say("no_such_header", header=unknown[0], hint=suggestion(unknown[0], present.values())))
    return [present[identity(name)] for name in names if identity(name) in present]


def identity(header: str) -> str:
    """A key by which to compare headers. The id and the label of one of the paper's factors give the same key."""
    return key(factor.id if (factor := factor_named(header)) else header)


def holds_outcome_of(table: Table, column_map: ColumnMap) -> bool:
    """Whether the table has all the columns from which this map reads the outcome."""
    present = {key(column.name) for column in table.columns}
    return all(key(each.name) in present for each in column_map.having(*OUTCOME_ROLES))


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
    named = [each for each in draft.having(*OUTCOME_ROLES) if each.name in layout.OUTCOME_HEADERS]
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
        unit = unit_against_dates(column, start, end) if start and end and not is_given else "days"
        if unit is None:
            del draft.settled[column]
            continue
        draft.settled[column].unit = unit
        if not end or is_given:
            draft.table.log.note(say("days_assumed", header=column.name))
