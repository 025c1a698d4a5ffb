"""Workbooks in the documented layout: the blank ones that a person fills in, and an export of the records."""

from collections.abc import Iterator, Sequence
from datetime import date

from bidwright.duration.intake.factors import FACTORS, Factor
from bidwright.duration.intake.layout import STATUSES
from bidwright.duration.sheets.projects import BANDS
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import BAND_LABELS, PLANNED_FINISH, START_DATE, DurationOutcome
from bidwright.schemas.records import EDIT_OF
from bidwright.schemas.screening import RATING_WORDS
from bidwright.tables.fields import heading, table_template
from bidwright.tables.writer import Heading, OutputSheet, Value

_START = FormField(id=START_DATE, label=START_DATE, kind="date")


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
            "band", f"Optional, only if it is known: {'; '.join(map('{}: {}'.format, BANDS, BAND_LABELS))}.", BANDS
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
    """An example value for an input."""
    if field.choices:
        return field.choices[0]
    if field.kind != "number" or field.min is None or field.max is None:
        return None
    # Sizes and costs are skewed, so the middle of their range would be a giant.
    middle = field.min + (field.max - field.min + 1) ** 0.5 - 1 if field.min < 1 else (field.min * field.max) ** 0.5
    return float(f"{round(middle) if field.max - field.min > 2 else middle:.2g}")


def training_template() -> list[OutputSheet]:
    """The table of past projects that `duration train` learns from."""
    headings = [
        Heading("id", "Your own name for the project.", is_text=True),
        Heading("status", "Empty means finished. A running project counts as 'at least this long'.", STATUSES),
        Heading("start_date", "The day on which work started."),
        Heading("end_date", "The day on which it finished. A column duration_days or duration_months also serves."),
        *(heading(factor.field, _about(factor)) for factor in FACTORS),
    ]
    inputs = {factor.field.id: factor.example for factor in FACTORS}
    examples: list[dict[str, Value]] = [
        {"id": "made-up 1", "status": "finished", "start_date": date(2022, 3, 1), "end_date": date(2023, 8, 15)},
        {"id": "made-up 2", "status": "running", "start_date": date(2025, 9, 1)},
    ]
    steps = [
        "Give each past project a row: at least 30 finished ones, and those still running too.",
        "Enter only what was known before the project started. Leave empty what you do not have.",
        "Add or delete columns as you like. The drop-down lists are suggestions: your own labels work too.",
        "Factors 28 and 32 have the same name in the paper. Both are kept; use the second for a second system.",
        "Then run: bidwright duration train FILE --name NAME, with --as-of DATE if any project is running.",
    ]
    return table_template("Projects", headings, [example | inputs for example in examples], steps)


def survey_template() -> list[OutputSheet]:
    """The questionnaire that `duration screen` reads."""
    scale = ", ".join(f"{rating} {word}" for rating, word in RATING_WORDS.items())
    factors = [Heading(factor.field.label, f"Its effect on duration: {scale}.", [*RATING_WORDS]) for factor in FACTORS]
    examples: list[dict[str, Value]] = [
        {"respondent": f"made-up {person}"}
        | {each.field.label: 2 + each.planning + (person + each.number) % 3 - (person == 1) for each in FACTORS}
        for person in (1, 2, 3)
    ]
    steps = [
        "Give each respondent a row. Each rates how much every factor affects a project's duration.",
        "Then run: bidwright duration screen FILE --population N, where N people could have answered.",
    ]
    return table_template("Answers", [Heading("respondent", "A name or a code."), *factors], examples, steps)


def _about(factor: Factor) -> str:
    return f"Factor {factor.number}, for {'both stages' if factor.planning else 'the initial design stage only'}."


def records_sheet(projects: Sequence[DurationOutcome], edit_of: int | None = None) -> OutputSheet:
    """Recorded projects as a table that can be recorded again. Each earlier progress report has a row of its own."""
    inputs = list(dict.fromkeys(name for project in projects for name in project.inputs))
    progress = ["percent_complete", "expected_finish"] if any(each.all_reports for each in projects) else []

    def rows() -> Iterator[list[Value]]:
        for each in projects:
            given = [*(each.inputs.get(name) for name in inputs), edit_of]
            for report in each.reports or ():
                seen = [getattr(report, name) for name in progress]
                yield [each.id, "running", each.start_date, None, report.reported_on, None, *seen, *given]
            outcome = [each.start_date, each.end_date, each.running_on, each.duration_days]
            status = "running" if each.running_on else "finished"
            yield [each.id, status, *outcome, *(getattr(each, name) for name in progress), *given]

    header = ["id", "status", "start_date", "end_date", "running_on", "duration_days", *progress, *inputs, EDIT_OF]
    return OutputSheet("Projects", header, rows())
