"""The projects of a table, read as a column map says: what is trained on, and what is recorded."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.follow_up import Mask
from bidwright.duration.intake.layout import documented_role
from bidwright.duration.intake.outcomes import Outcomes
from bidwright.duration.intake.profiles import MANY_VALUES, ordinals
from bidwright.duration.intake.rows import cells_of
from bidwright.duration.wording import say
from bidwright.presentation.figures import row_list
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import UNUSED_ROLES, ColumnMap, MappedColumn
from bidwright.schemas.duration import FIRST_DATE, LAST_DATE, MAX_TEXT, START_DATE
from bidwright.schemas.records import EDIT_OF
from bidwright.tables.cells import key
from bidwright.tables.column import Column

MAX_TRAINED = 50_000

Value = float | str | None
_DAYS = (FIRST_DATE.toordinal(), LAST_DATE.toordinal())


@dataclass(frozen=True)
class ProjectTable:
    """A table's projects, each with its outcome and its inputs. Its length counts those that are kept."""

    column_map: ColumnMap
    outcomes: Outcomes
    inputs: list[tuple[FormField, list[Value]]]
    """Each input's value in each project's first report, as a request gives it."""

    @classmethod
    def read(cls, outcomes: Outcomes, column_map: ColumnMap, known: Mapping[str, FormField]) -> Self:
        """Read the inputs, and leave out projects that are impossible or repeated.

        `known` fields lend their label, unit and spellings to the inputs that have their id.
        """
        inputs = [_input(each, outcomes, known.get(each.input_id)) for each in column_map.columns if each.input_id]
        outcomes.rows.table.log.raise_faults()
        for field, values in inputs:
            why = say("impossible.date" if field.kind == "date" else "impossible.negative", input=field.id)
            outcomes.leave_out(cannot_be(field, values), why)
        _leave_out_duplicates(outcomes, [values for _, values in inputs])
        return cls(column_map, outcomes, inputs)

    def __len__(self) -> int:
        return int(self.outcomes.kept.sum())

    @property
    def as_of(self) -> date | None:
        return self.outcomes.as_of

    @property
    def place(self) -> str:
        return self.outcomes.rows.table.sheet.place()

    @property
    def notes(self) -> list[str]:
        return self.outcomes.rows.table.log.notes

    @property
    def fields(self) -> list[FormField]:
        return [field for field, _ in self.inputs]

    def edit_of(self) -> int | None:
        """For an edited copy of the records, the sequence number at which the copy was made."""
        table = self.outcomes.rows.table
        number = table.one_number(EDIT_OF)
        table.log.raise_faults()
        return number

    @property
    def is_typed(self) -> bool:
        """Whether it is a list of finished projects in the documented layout, and not a programme's export."""
        dating = self.column_map.having("start", "end", "period", "duration", "reported_on")
        is_documented = all(documented_role(each.name) == each.role != "reported_on" for each in dating)
        return is_documented and not self.outcomes.counts.running and not self.outcomes.counts.cancelled

    def with_unused_inputs(self, fields: Sequence[FormField], earlier: ColumnMap | None) -> "ProjectTable":
        """The table with more inputs: the columns that it leaves out, but that are among these `fields`."""
        columns, inputs = list(self.column_map.columns), list(self.inputs)
        left_out = {key(each.name): each.name for each in self.column_map.having(*UNUSED_ROLES)}
        entries = {each.input_id: each for each in (earlier.columns if earlier else ())}
        for field in fields:
            entry = entries.get(field.id) or MappedColumn(name=field.id, role="input", kind=field.kind)
            if field.id != START_DATE and (header := left_out.get(key(entry.name))):
                columns.append(entry.model_copy(update={"name": header, "input": field.id}))
                own, values = _input(columns[-1], self.outcomes, field)
                inputs.append((own, without_impossible(field, values)))
        return ProjectTable(self.column_map.model_copy(update={"columns": columns}), self.outcomes, inputs)


def cannot_be(field: FormField, values: Sequence[Any]) -> Mask:
    """Which of an input's values are impossible: a date centuries away, or a negative size, sum or term."""
    if field.kind == "date":
        days = ordinals(day and date.fromisoformat(day) for day in values)
        return (days < _DAYS[0]) | (days > _DAYS[1])
    if field.kind == "number" and vocabulary.hints(field.id) & {"planned", "size", "money"}:
        negative = np.array(values, dtype=np.float64) < 0
        if negative.sum() <= max(1, 0.05 * len(values)):  # with more, the column is a difference of some kind
            return negative
    return np.zeros(len(values), dtype=bool)


def without_impossible(field: FormField, values: Sequence[Value]) -> list[Value]:
    return [None if is_wrong else each for each, is_wrong in zip(values, cannot_be(field, values), strict=True)]


def _input(mapped: MappedColumn, outcomes: Outcomes, known: FormField | None) -> tuple[FormField, list[Value]]:
    """An input's field, and its value in each project's first report."""
    name, kind = mapped.input_id or mapped.name, "date" if mapped.role == "planned_finish" else mapped.kind or "choice"
    field = FormField(id=name, label=known.label if known else name, kind=kind)
    if kind == "number":
        field.unit = mapped.unit or (known.unit if known else None)
    # What a row that is left out holds is of no interest, and must not stop the rest.
    kept = np.flatnonzero(outcomes.kept).tolist()
    read = input_values(cells_of(outcomes.rows.table, mapped).take(outcomes.first[kept].tolist()), field, known)
    if kind == "choice":
        field.choices = sorted({str(label) for label in read if label is not None})
    by_project = dict(zip(kept, read, strict=True))
    return field, list(map(by_project.get, range(len(outcomes.kept))))


def input_values(cells: Column, field: FormField, known: FormField | None) -> list[Any]:
    """Read cells as the values of an input. A label takes the spelling that the `known` field has for it."""
    if field.kind in ("number", "date"):
        return cells.values(field)
    labels = cells.values(field) if field.kind == "text" else cells.labels()
    if known and known.choices and field.kind == "choice":
        labels = [label and str(spelt or label) for label, spelt in zip(labels, cells.values(known), strict=True)]
    return [label and label[:MAX_TEXT] for label in labels]


def _leave_out_duplicates(outcomes: Outcomes, inputs: list[list[Value]]) -> None:
    """Leave out a row that a later one corrects (the same id, start and inputs), and exact copies that have no id."""
    names, starts = [outcomes.rows.ids[row] for row in outcomes.last.tolist()], np.nan_to_num(outcomes.starts).tolist()
    is_named = np.array([name is not None for name in names])
    contracts = list(zip(names, starts, *inputs, strict=True))
    superseded = _repeats(contracts[::-1], (outcomes.kept & is_named)[::-1])[::-1]
    outcomes.leave_out(superseded, say("duplicate.corrected"))
    cells = [[column.cells[row] for row in outcomes.last.tolist()] for column in outcomes.rows.table.columns]
    contents = list(zip(*cells, strict=True))
    twins = _repeats(contents, outcomes.kept & ~is_named)
    # In a coarse table, say of kind and whole months, different projects are bound to look alike.
    if twins.any() and any(len(set(values)) > 0.8 * len(set(contents)) > MANY_VALUES for values in cells):
        outcomes.leave_out(twins, say("duplicate"))
    elif twins.any():
        outcomes.rows.table.log.note(say("look_alike", rows=row_list(outcomes.numbers(twins))))


def _repeats(items: Sequence[Hashable], among: Mask) -> Mask:
    """Which items equal an earlier one, counting only those `among` the mask."""
    first: dict[Hashable, int] = {}
    return np.array([bool(among[row]) and first.setdefault(item, row) != row for row, item in enumerate(items)])
