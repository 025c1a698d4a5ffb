"""Members' certainty equivalents: a row for each answer."""

from collections.abc import Sequence

from bidwright.contractor_bfpm.sheets.leaves import leaves, read_records
from bidwright.schemas.contractors import CalibrationRequest
from bidwright.schemas.contractors.calibration import CertaintyEquivalent
from bidwright.tables.fields import table_template
from bidwright.tables.parsed import Parsed, Places, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import main_table
from bidwright.tables.writer import Heading, OutputSheet

_COLUMNS = leaves(CertaintyEquivalent)


def read_calibration(sheets: Sequence[Sheet]) -> Parsed[CalibrationRequest]:
    names = [leaf.name for leaf in _COLUMNS]
    table = main_table(sheets, names, f"the columns {', '.join(names)}", try_example=True)
    places = Places()
    answers = read_records(table, _COLUMNS, places, "answers")
    return build(CalibrationRequest, {"answers": answers}, places, table.log)


def calibration_sheets(example: CalibrationRequest) -> list[OutputSheet]:
    steps = [
        "Put a gamble to each member: best_pct with the given probability, and otherwise worst_pct.",
        "Enter under certain_pct the sure outcome that the member finds just as good. Vary the gambles.",
        "Then run: bidwright contractors calibrate FILE",
    ]
    headings = [Heading(leaf.name, leaf.help, leaf.choices) for leaf in _COLUMNS]
    return table_template("Answers", headings, [answer.model_dump() for answer in example.answers], steps)
