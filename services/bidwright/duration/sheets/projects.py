"""Project tables to record, and the template for projects to estimate."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from bidwright.duration.intake.spans import (
    AN_OUTCOME,
    ID_NAMES,
    outcome_fields,
    read_spans,
    row_list,
    span_names,
)
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import (
    BAND_LABELS,
    PLANNED_FINISH,
    START_DATE,
    DurationOutcomes,
)
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.parsed import Parsed, build
from bidwright.tables.projects import places_of_rows, read_fields
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import field_names, main_table
from bidwright.tables.templates import heading, table_template
from bidwright.tables.writer import Heading, OutputSheet, Value

_BANDS = range(1, len(BAND_LABELS) + 1)
_START = FormField(id=START_DATE, label=START_DATE, kind="date")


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
        Heading("deadline_date", "Optional: a date, to get the chance of finishing by it."),
        Heading(PLANNED_FINISH, "Optional: the finish that was promised at the start."),
        Heading("reported_on", "Only for a project that is under way: the day of its latest report."),
        Heading("percent_complete", "With reported_on: how much of the work was done by then, from 0 to 100."),
        Heading("expected_finish", "With reported_on: the finish that you expected on that day."),
        Heading(
            "band", f"Optional, only if it is known: {'; '.join(map('{}: {}'.format, _BANDS, BAND_LABELS))}.", _BANDS
        ),
    ]
    headings = list({each.name: each for each in reversed(headings)}.values())[::-1]  # an input may have such a name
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
