"""Project tables for duration estimates and recorded outcomes, and the estimates as sheets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from bidwright.duration.intake.spans import (
    AN_OUTCOME,
    ID_NAMES,
    START_NAMES,
    outcome_fields,
    read_spans,
    row_list,
    span_names,
)
from bidwright.schemas.base import DAYS_PER_MONTH, FormField
from bidwright.schemas.duration import (
    BAND_LABELS,
    MAX_EXPLAINED,
    START_DATE,
    DurationOutcomes,
    Estimate,
    EstimateRequest,
    EstimateResponse,
)
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.cells import key
from bidwright.tables.column import spellings
from bidwright.tables.log import Log
from bidwright.tables.parsed import Parsed, Places, build
from bidwright.tables.projects import FieldValues, places_of_rows, read_fields
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import Table, field_names, main_table
from bidwright.tables.templates import heading, table_template
from bidwright.tables.writer import Heading, OutputSheet, Value

BATCH_ROWS = 1000

_BANDS = range(1, len(BAND_LABELS) + 1)
_START = FormField(id=START_DATE, label=START_DATE, kind="date")
_DEADLINE = re.compile(r"deadlines?days\d*")


def read_projects(
    sheets: Sequence[Sheet], fields: Sequence[FormField], **request_fields: Any
) -> Iterator[Parsed[EstimateRequest]]:
    """One request for each batch of rows. Faulty cells anywhere in the table are reported before the first."""
    inputs = [field for field in fields if field.id != START_DATE]
    names = [name for field in inputs for name in field_names(field)]
    wanted = f"any input of the model ({', '.join(field.id for field in [*inputs[:30], _START])})"
    table = main_table(sheets, [*names, *START_NAMES], wanted, try_example=True).with_twins(names)
    places = places_of_rows(table, "projects")
    values = read_fields(table, inputs, places, "projects[].inputs")
    if start := table.find(*START_NAMES):
        values.columns[START_DATE] = start.values(_START)
        places.listed[f"projects[].inputs.{START_DATE}"] = start.place
    extras = _extras(table, places)
    table.report_unused()
    size = MAX_EXPLAINED if request_fields.get("explain") else BATCH_ROWS
    for first in range(0, len(table), size):
        rows = range(first, min(first + size, len(table)))
        projects = [own | {"inputs": given} for own, given in zip(extras.of(rows), values.of(rows), strict=True)]
        content = request_fields | {"projects": projects}
        yield build(EstimateRequest, content, replace(places, first_item=first), table.log if not first else Log())


def _extras(table: Table, places: Places) -> FieldValues:
    """What a project has beside its inputs."""
    extras = FieldValues({})
    if ids := table.find(*ID_NAMES, "project", "project_name", "name"):
        extras.columns["id"], places.listed["projects[].id"] = ids.texts(), ids.place
    if band := table.find("band"):
        extras.columns["band"] = band.choices(spellings(_BANDS, dict(zip(BAND_LABELS, _BANDS, strict=True))))
        places.listed["projects[].band"] = band.place
    names = [column.name for column in table.unused if _DEADLINE.fullmatch(key(column.name))]
    if columns := [column for name in names or ["deadline_days"] if (column := table.find(name))]:
        rows = zip(*(column.numbers("days") for column in columns), strict=True)
        extras.columns["deadlines_days"] = [[days for days in row if days is not None] or None for row in rows]
        if len(columns) == 1:
            places.listed["projects[].deadlines_days[0]"] = columns[0].place
    return extras


def read_outcomes(
    sheets: Sequence[Sheet],
    fields: Sequence[FormField],
    *,
    model: str,
    as_of: date | None = None,
    target: str | None = None,
) -> Parsed[DurationOutcomes]:
    """A table laid out as for training, with an id for each project."""
    inputs = [field for field in fields if field.id != START_DATE]
    names = [name for field in inputs for name in field_names(field)]
    table = main_table(sheets, [*names, *span_names(target)], AN_OUTCOME, try_example=False).with_twins(names)
    ids, spans = table.require(*ID_NAMES), read_spans(table, as_of, target)
    kept = [row for row, status in enumerate(spans.statuses) if status != "cancelled"]
    if cancelled := [
        number for number, status in zip(table.rows, spans.statuses, strict=True) if status == "cancelled"
    ]:
        table.log.note(f"Cancelled projects are not recorded: {row_list(cancelled)}.")
    if not kept:
        raise InvalidInput.at(table.sheet.place(), "Every project is cancelled, so there is nothing to record.")
    ids, table = ids.take(kept), table.take(kept)
    places = places_of_rows(table, "projects")
    places.listed["projects[].id"] = ids.place
    if spans.start_column:
        places.listed[f"projects[].{START_DATE}"] = spans.start_column.take(kept).place
    values = read_fields(table, inputs, places, "projects[].inputs").of(range(len(kept)))
    table.report_unused()
    projects: list[dict[str, Any]] = []
    for row, name, given in zip(kept, ids.texts(), values, strict=True):
        start, days, running = spans.starts[row], spans.days[row], spans.statuses[row] == "running"
        if (start if running else days) is None:
            table.log.fault(table.place(len(projects)), "A start_date is needed." if running else f"Give {AN_OUTCOME}.")
        outcome = {} if days is None else outcome_fields(start, days, running)
        projects.append({"inputs": given, START_DATE: start} | ({"id": name} if name else {}) | outcome)
    return build(DurationOutcomes, {"model": model, "projects": projects}, places, table.log)


def projects_template(fields: Sequence[FormField]) -> list[OutputSheet]:
    """A table for the projects that a model is to estimate."""
    inputs = [field for field in fields if field.id != START_DATE]
    headings = [
        Heading("id", "Your own name for the project.", is_text=True),
        *map(heading, inputs),
        heading(_START, "If it is left empty, the project starts today."),
        Heading("deadline_days", "Optional: a length of time, to get the chance of finishing within it."),
        Heading(
            "band", f"Optional, only if it is known: {'; '.join(map('{}: {}'.format, _BANDS, BAND_LABELS))}.", _BANDS
        ),
    ]
    example = {"id": "made-up example"} | {field.id: _typical(field) for field in inputs} | {"deadline_days": 730}
    steps = [
        "Give each project a row, and leave empty what is not known: the interval widens to match.",
        "Then run: bidwright duration estimate FILE --model NAME --out estimates.xlsx",
    ]
    return table_template("Projects", headings, [example], steps)


def _typical(field: FormField) -> Value:
    if field.choices:
        return field.choices[0]
    if field.kind != "number" or field.min is None or field.max is None:
        return None
    # Sizes and costs are skewed, so the middle of their range would be a giant.
    middle = field.min + (field.max - field.min + 1) ** 0.5 - 1 if field.min < 1 else (field.min * field.max) ** 0.5
    return float(f"{round(middle) if field.max - field.min > 2 else middle:.2g}")


def estimate_sheets(responses: Iterable[EstimateResponse]) -> list[OutputSheet]:
    """One row for each project. Responses are taken one at a time, and only their rows are kept."""
    rows: list[list[Value]] = []
    drivers: list[list[Value]] = []
    for response in responses:
        source: list[Value] = [response.model.name, response.model.version]
        for estimate in response.estimates:
            name = estimate.id or len(rows) + 1
            rows.append(_estimate_row(name, estimate, response.coverage, source))
            drivers += [[name, each.label, each.value, each.days] for each in estimate.drivers or ()]
    header = ["id", "days", "low_days", "high_days", "coverage", "months", "start_date", "finish_date", "band"]
    header += [*(f"band_{band}_probability" for band in _BANDS), "findings", "model", "version"]
    deadlines = (max(map(len, rows), default=0) - len(header)) // 2
    for suffix in [f"_{number}" if number > 1 else "" for number in range(1, deadlines + 1)]:
        header += [f"deadline_days{suffix}", f"on_time_probability{suffix}"]
    for row in rows:
        row += [None] * (len(header) - len(row))
    explained = [OutputSheet("Drivers", ["id", "input", "value", "days_added"], drivers)] if drivers else []
    return [OutputSheet("Estimates", header, rows), *explained]


def _estimate_row(name: Value, estimate: Estimate, coverage: float, source: list[Value]) -> list[Value]:
    row: list[Value] = [
        name,
        estimate.days,
        estimate.low_days,
        estimate.high_days,
        coverage,
        round(estimate.days / DAYS_PER_MONTH, 1),
        estimate.start_date,
        estimate.finish_date,
        estimate.band,
        *estimate.band_probabilities,
        " ".join([finding.message for finding in estimate.findings]) or None,
        *source,
    ]
    for deadline in estimate.on_time:
        row += (deadline.days, deadline.probability)
    return row
