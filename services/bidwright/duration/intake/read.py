"""From sheets to a training table."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from bidwright.duration.catalogue import ENOUGH_FACTORS, FACTORS
from bidwright.duration.intake.calendars import find_calendars
from bidwright.duration.intake.kinds import infer
from bidwright.duration.intake.leaks import find_leaks
from bidwright.duration.intake.rows import Rows, leave_out_duplicates, leave_out_impossible_inputs, usable_rows
from bidwright.duration.intake.spans import AN_OUTCOME, ID_NAMES, START_NAMES, read_spans, row_list, span_names
from bidwright.duration.intake.table import MIN_FINISHED, Column, SetAside, Summary, TrainingTable, describe
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import MAX_INPUTS
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.tables.cells import key
from bidwright.tables.column import Column as Cells
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, field_names, header_key, main_table

_CATALOGUE = {header_key(name): factor.field for factor in FACTORS for name in field_names(factor.field)}
_LONGEST_NAME = 200


def read_training_table(
    sheets: Sequence[Sheet],
    *,
    target: str | None = None,
    ignore: Collection[str] = (),
    as_of: date | None = None,
    kept: Collection[str] | None = None,
    trust: Collection[str] = (),
) -> TrainingTable:
    """`kept` is a screening's list of factors, and `trust` names columns that only look like leaks."""
    wanted = f"'{target}'" if target else f"{AN_OUTCOME}. Rename a column, or name it with --target"
    table = main_table(sheets, span_names(target), wanted, try_example=False)
    log = table.log
    table = table.with_twins([factor.field.label for factor in FACTORS])
    fields = _catalogue_fields(table)
    ignored, trusted = _named(table, ignore, "--ignore"), _named(table, trust, "--trust")
    hides_start = any(column.is_called(*START_NAMES) for column in ignored)
    table.used.update(column for column in ignored if not column.is_called(*START_NAMES))
    set_aside = [SetAside(column.name, "ignored", "You asked to ignore it.") for column in ignored]

    spans = read_spans(table, as_of, target)
    restated = [column for column in spans.outcome_columns if not column.is_blank][1:]
    set_aside += [SetAside(column.name, "leak", "It states the outcome again.") for column in restated]
    ids = _ids(table, set_aside)
    rows = usable_rows(spans, table.rows, as_of, log)
    inputs, contents = _inputs(table, rows, fields, kept, set_aside)
    log.raise_faults()

    leave_out_impossible_inputs(rows, inputs)
    leave_out_duplicates(rows, ids, contents, log)
    _require_enough(rows, table)
    inputs = [_among(column, rows) for column in inputs]
    starts, days, running = rows.starts[rows.kept], rows.days[rows.kept], rows.running[rows.kept]
    trusted_ids = [fields[column].id if column in fields else column.name for column in trusted]
    leaks = find_leaks(inputs, starts, np.where(running, np.nan, days), trusted_ids, log)
    set_aside += [SetAside(name, "leak", why) for name, why in leaks.items()]
    if hides_start and running.any():
        raise InvalidInput.at("--ignore", "The start date is needed, since some projects are still running.")
    if hides_start:
        starts = np.full_like(starts, "NaT")
    inputs = [column for column in inputs if column.field.id not in leaks]
    calendars = find_calendars(inputs, starts, trusted_ids)
    set_aside += calendars
    ends = rows.ends()
    last_day = None if hides_start or np.isnat(ends).all() else ends[~np.isnat(ends)].max().item()
    return TrainingTable(
        ids=[ids[row] or f"row {table.rows[row]}" for row in np.flatnonzero(rows.kept).tolist()],
        columns=[column for column in inputs if all(column.field.id != each.column for each in calendars)],
        start_dates=starts,
        days=days,
        running=running,
        as_of=as_of or last_day,
        summary=Summary(spans.description, set_aside, rows.left_out, log.notes),
    )


def _catalogue_fields(table: Table) -> dict[Cells, FormField]:
    """The factor that each column is, if the table is one of the catalogue's factors."""
    found = {column: _CATALOGUE[name] for column in table.columns if (name := header_key(column.name)) in _CATALOGUE}
    return found if len(found) >= ENOUGH_FACTORS else {}


def _identity(name: str) -> str:
    """A factor is the same under its id and under its label."""
    return _CATALOGUE[header_key(name)].id if header_key(name) in _CATALOGUE else key(name)


def _named(table: Table, names: Collection[str], option: str) -> list[Cells]:
    present = {_identity(column.name) for column in table.columns}
    for name in names:
        if _identity(name) not in present:
            hint = suggestion(name, [column.name for column in table.columns])
            table.log.fault(f"{option} {name}", f"The table has no such column.{hint}")
    wanted = set(map(_identity, names))
    return [column for column in table.columns if _identity(column.name) in wanted]


def _ids(table: Table, set_aside: list[SetAside]) -> list[str | None]:
    column = table.find(*ID_NAMES)
    if column is None:
        return [None] * len(table)
    set_aside.append(SetAside(column.name, "identifier", "It names the projects."))
    ids = column.texts()
    for row in [row for row, name in enumerate(ids) if name and len(name) > _LONGEST_NAME]:
        column.fault(row, f"An id may have at most {_LONGEST_NAME} characters.")
    if len(set(ids) - {None}) < 0.4 * (len(ids) - ids.count(None)):
        table.log.note(f"Most values of '{column.name}' repeat, so projects are named by their rows instead.")
        return [None] * len(table)
    return ids


def _inputs(
    table: Table,
    rows: Rows,
    fields: dict[Cells, FormField],
    kept: Collection[str] | None,
    set_aside: list[SetAside],
) -> tuple[list[Column], list[tuple[object, ...]]]:
    """The columns that can be inputs, and each row's content, by which duplicates are known."""
    candidates = table.unused
    contents = list(zip(rows.starts.tolist(), rows.days.tolist(), *(each.cells for each in candidates), strict=True))
    if kept is not None:
        candidates = _screened(table, kept, set_aside)
    inputs: dict[str, Column] = {}
    for cells in candidates:
        # What a row that is left out holds is of no interest, and must not stop the rest.
        blanked = replace(
            cells, cells=[cell if is_in else "" for cell, is_in in zip(cells.cells, rows.kept, strict=True)]
        )
        column = infer(blanked, fields.get(cells), rows=int(rows.kept.sum()))
        if isinstance(column, SetAside):
            set_aside.append(column)
        elif len(cells.name) > _LONGEST_NAME:
            cells.fault(None, f"A header may have at most {_LONGEST_NAME} characters.")
        elif inputs.setdefault(key(column.field.id), column) is not column:
            cells.fault(None, f"'{cells.name}' is given twice. Rename one.")
    if len(inputs) >= MAX_INPUTS:
        table.log.fault(
            table.sheet.place(), f"It has {len(inputs)} inputs, and a model takes {MAX_INPUTS - 1} at most."
        )
    return list(inputs.values()), contents


def _screened(table: Table, kept: Collection[str], set_aside: list[SetAside]) -> list[Cells]:
    wanted = {_identity(name): name for name in kept}
    columns = [column for column in table.unused if _identity(column.name) in wanted]
    if not columns:
        raise InvalidInput.at("--factors", "None of the kept factors is a column of the table.")
    dropped = [column for column in table.unused if column not in columns]
    set_aside += [SetAside(column.name, "screened-out", "It is not among the kept factors.") for column in dropped]
    present = {_identity(column.name) for column in table.columns}
    if absent := [name for identity, name in wanted.items() if identity not in present]:
        table.log.note(f"Kept factors that the table does not have: {', '.join(absent)}.")
    return columns


def _among(column: Column, rows: Rows) -> Column:
    """The column in the rows that are kept, with the range or the choices that it has there."""
    described = describe(column.field.id, column.values[rows.kept])
    field = described.field.model_copy(update={"label": column.field.label, "unit": column.field.unit})
    return Column(field, described.values)


def _require_enough(rows: Rows, table: Table) -> None:
    finished = int((rows.kept & ~rows.running).sum())
    if finished < MIN_FINISHED:
        left_out = "".join(f" Left out, {row_list(each.rows, 5)}: {each.message}" for each in rows.left_out)
        message = f"Training needs at least {MIN_FINISHED} finished projects, and the table has {finished}."
        raise InvalidInput.at(table.sheet.place(), message + left_out)
