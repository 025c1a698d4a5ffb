"""What the templates share: a sheet to fill in, a filled example beside it, and help."""

from collections.abc import Mapping, Sequence

from bidwright.schemas.base import FormField
from bidwright.tables.table import EXAMPLE_SHEET, HELP_SHEET
from bidwright.tables.writer import Heading, OutputSheet, Value


def heading(field: FormField, help: str = "") -> Heading:
    """A Field as a column, headed by its id."""
    kinds = {
        "number": f"A number{f', in {field.unit}' if field.unit else ''}.",
        "date": "A date.",
        "text": "Any words.",
    }
    label = field.label.rstrip(".") + ("" if field.label.endswith("?") else ".") if field.label != field.id else ""
    return Heading(field.id, " ".join(filter(None, [label, kinds.get(field.kind), help])), field.choices or ())


def table_template(
    name: str, headings: Sequence[Heading], examples: Sequence[Mapping[str, Value]], steps: Sequence[str]
) -> list[OutputSheet]:
    """The example has a sheet of its own, so that it is never left among real rows and learned from."""
    return [
        OutputSheet(name, headings, []),
        OutputSheet(EXAMPLE_SHEET, headings, [[row.get(each.name) for each in headings] for row in examples]),
        help_sheet(
            [("How to use it", step) for step in steps]
            + [(EXAMPLE_SHEET, f"The sheet '{EXAMPLE_SHEET}' is made up. It is never recorded or trained on.")]
            + [(each.name, each.help) for each in headings if each.help]
        ),
    ]


def help_sheet(lines: Sequence[tuple[str, str]]) -> OutputSheet:
    return OutputSheet(HELP_SHEET, ["Topic", "Explanation"], lines)
