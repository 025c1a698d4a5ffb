"""Works out whether a column holds numbers, dates or choices, or is no input at all."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from bidwright.duration.intake.table import Column, SetAside, describe
from bidwright.schemas.base import FormField
from bidwright.tables import dates, numbers
from bidwright.tables.cells import UNKNOWN, Cell, Percent, Unreadable, is_gap, key, text
from bidwright.tables.column import Column as Cells

SIZES = {"cost", "price", "budget", "area", "height", "floors", "storeys", "length", "volume", "size", "capacity"}
SIZES |= {"m2", "m3", "sqm", "sqft", "km", "miles", "造價", "造价", "面積", "面积", "التكلفة", "المساحة"}

_SAMPLE = 500
_LONGEST_LABEL = 200
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode"}
_SERIAL_WORDS = _CODE_WORDS | {"no", "nr", "num", "number", "ref", "reference", "serial", "key", "index", "uuid"}
_PROSE_WORDS = {"name", "title", "description", "note", "notes", "remark", "remarks", "comment", "comments", "address"}


def words(name: str) -> list[str]:
    """`plannedDays`, `planned_days` and `Planned days` have the same words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def infer(cells: Cells, known: FormField | None, *, rows: int) -> Column | SetAside:
    """Type a column by its values. `known` is the catalogue's Field for it, which lends its id, label and unit."""
    if cells.is_blank:
        return SetAside(cells.name, "empty", "It has no values.")
    gaps = {"", *(cell for cell in cells.distinct if isinstance(cell, str) and len(cell) < 8 and is_gap(cell))}
    filled = [cell for cell in cells.cells if cell not in gaps]
    sample = filled[:: max(1, len(filled) // _SAMPLE)]
    unit = _unit(sample) or (known and known.unit) or None
    is_dates = _holds_dates(cells, sample)
    is_numbers = not is_dates and _holds_numbers(cells, sample, unit)
    if is_dates:
        column = describe(cells.name, np.array(cells.dates(), dtype="datetime64[D]"))
    elif is_numbers:
        column = describe(cells.name, np.array(cells.numbers(unit), dtype=np.float64))
    else:
        column = describe(cells.name, np.array(_labels(cells), dtype=object))
    names = {"id": known.id, "label": known.label} if known else {}
    column = Column(column.field.model_copy(update=names | {"unit": unit if is_numbers else None}), column.values)
    return _why_no_input(cells.name, column, rows) or column


def _holds_dates(cells: Cells, sample: list[Cell]) -> bool:
    if "date" in words(cells.name):  # then a spreadsheet's serial numbers count too
        return 2 * sum(map(_is_date, sample)) > len(sample)
    return 2 * sum(map(dates.looks_like_one, sample)) > len(sample)


def _is_date(cell: Cell) -> bool:
    with suppress(Unreadable):
        return bool(dates.readings(cell))
    return False


def _holds_numbers(cells: Cells, sample: list[Cell], unit: str | None) -> bool:
    """Numbers with a few typing errors are numbers, and the errors are reported. Codes such as 007 or 3A are not."""
    if _last_word(cells.name) in _CODE_WORDS or any(re.fullmatch(r"0\d+", text(cell)) for cell in sample):
        return False
    units = cells.units | {key(unit or "")}
    numeric = []
    for cell in sample:
        with suppress(Unreadable):
            numbers.amount(cell, units)
            numeric.append(cell)
    others = sum(key(cell) != UNKNOWN for cell in sample) - len(numeric)
    return others < len(numeric) and (len(set(numeric)) > 12 or others <= max(2, 0.05 * len(sample)))


def _unit(sample: list[Cell]) -> str | None:
    """The one unit that is written after every number."""
    found = [re.fullmatch(r"[-−+\d.,' ]*\d ?([^\d\s.,/:-]\S{0,7})", text(cell)) for cell in sample]
    units = {each[1] if each else None for each in found}
    return "%" if any(isinstance(cell, Percent) for cell in sample) else units.pop() if len(units) == 1 else None


def _labels(cells: Cells) -> list[str | None]:
    """Spellings of one label, such as `Steel` and `steel`, all become its commonest."""
    commonest: dict[str, str] = {}
    for cell, _ in Counter(cells.cells).most_common():
        if not is_gap(cell):
            commonest.setdefault(key(cell), cell)  # type: ignore[arg-type]
    return cells.choices(
        {name: text(cell) for name, cell in commonest.items() if not name.startswith("#")}, is_open=True
    )


def _why_no_input(name: str, column: Column, rows: int) -> SetAside | None:
    values = column.values[column.known]
    labels = [str(label) for label in column.field.choices or ()]
    distinct = len(labels) or len(np.unique(values))
    if distinct == 1 and (len(values) == rows or not labels):
        return SetAside(name, "constant", "It has only one value.")
    if labels:
        is_varied = distinct > (0.2 if _last_word(name) in _PROSE_WORDS else 0.5) * len(values) and distinct > 20
        is_long = max(map(len, labels)) > _LONGEST_LABEL
        if is_long or is_varied or distinct == len(values) >= 10:
            if is_long or 2 * sum(" " in label for label in labels) > distinct:
                return SetAside(name, "free-text", f"It is free text, with {distinct:,} different entries.")
            return SetAside(name, "identifier", f"It has {distinct:,} different entries that are not numbers or dates.")
    elif column.field.kind == "number" and distinct >= max(10, 0.9 * len(values)) and (values % 1 == 0).all():
        counts_rows = np.mean(np.abs(np.diff(values)) == 1) > 0.8 or np.ptp(values) + 1 == distinct == len(values)
        if counts_rows or _last_word(name) in _SERIAL_WORDS:
            return SetAside(name, "identifier", "It numbers the projects.")
    return None


def _last_word(name: str) -> str:
    return "".join(words(name)[-1:])
