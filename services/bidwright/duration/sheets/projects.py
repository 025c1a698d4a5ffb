"""The template for projects to estimate."""

from collections.abc import Sequence

from bidwright.schemas.base import FormField
from bidwright.schemas.duration import BAND_LABELS, PLANNED_FINISH, START_DATE
from bidwright.tables.templates import heading, table_template
from bidwright.tables.writer import Heading, OutputSheet, Value

_BANDS = range(1, len(BAND_LABELS) + 1)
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
