"""Rows that people put among their data: totals, notes and signatures, and what explains the header."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median

from bidwright.tables import dates, numbers
from bidwright.tables.cells import Cell, Row, is_gap, text
from bidwright.tables.units import is_unit, words

UNITS = "units"

_SUM = r"\s*((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|итого|المجموع|[合總总小][計计]|average)"
_TOTAL = re.compile(rf"{_SUM}\b|.*\btotal\W*$", re.IGNORECASE)
_BARE_TOTAL = re.compile(rf"{_SUM}( gener?al| geral| général| projects)?\W*(\d+( \w+)?\W*)?", re.IGNORECASE)
_NOTE = re.compile(r"\s*(# +[^\d\s]|\* |```|(sources?|notes?|notas?|fuente|fonte|quelle) ?:|[資资]料[來来]源)", re.I)
_RULE = re.compile(r"[-–—=_ ]+")
_SUSPECT = re.compile(rf"[\s\0\x1a]*$|{_NOTE.pattern}|{_RULE.pattern}$|{_TOTAL.pattern}", re.IGNORECASE)
_SIGNATURE = re.compile(
    r"\s*((prepared|checked|reviewed|approved|compiled|printed|generated|exported|signed)(:| by\b| on\b)"
    r"|(date|signature|sources?|notes?) ?:|page \d+ of"
    r"|(elaborado|revisado|preparado) por|erstellt von|[製制]表)",
    re.IGNORECASE,
)
# How many rows may explain the header, how many show what a column holds, and how many may close the table.
_HEAD_ROWS, _SAMPLE_ROWS, _FOOT_ROWS = 4, 30, 8


def may_be_clutter(first: Cell) -> bool:
    """Whether a row with this first cell needs a closer look. Most rows need none, wherever they stand."""
    return isinstance(first, str) and bool(_SUSPECT.match(first))


def not_data(rows: Sequence[Row], body: Sequence[int], suspects: Iterable[int], *, lists_firms: bool) -> dict[int, str]:
    """Find the rows of the `body` that are no data, and say what each is, such as "a total", by its number.

    `suspects` are those that `may_be_clutter`. A firm may be called Total, so with `lists_firms` the word is no proof.
    """

    def row(number: int) -> Row:
        return rows[number - 1]

    def start(number: int) -> str:
        return first if isinstance(first := first_filled(row(number)), str) else ""

    starts = {number: first for number in suspects if may_be_clutter(first := start(number))}
    sample = list(map(row, body[: _HEAD_ROWS + _SAMPLE_ROWS]))
    found = {number: "a note" for number, first in starts.items() if _NOTE.match(first) and _filled(row(number)) == 1}
    ruled = (number for number, first in starts.items() if _RULE.fullmatch(first) and _filled(row(number)) > 1)
    found |= {number: "a ruled line" for number in ruled if _RULE.fullmatch("".join(map(text, row(number))))}
    if labelled := [number for number, first in starts.items() if _TOTAL.match(first)]:
        found |= dict.fromkeys(_totals(rows, body, labelled), "a total")
    full = median(map(_filled, sample or [()]))
    for number in islice(reversed(body), min(_FOOT_ROWS, max(0, len(body) - 1))):
        first = start(number)
        is_total = not lists_firms and _BARE_TOTAL.fullmatch(first)
        if is_total or _SIGNATURE.match(first):
            # Words that also begin another full row are a label of the first column.
            alike = (each for each in body if start(each) == first and each != number and each not in found)
            if not any(_filled(row(each)) >= full for each in alike):
                found[number] = "a total" if is_total else "a note"
    for at, number in enumerate(islice(body, _HEAD_ROWS)):
        if number not in found:
            if not (what := _explains(row(number), sample[at + 1 :])):
                break
            found[number] = what
    return found


def is_value(cell: Cell) -> bool:
    """Whether a cell is a number or a date."""
    return bool(numbers.readings(cell)) or dates.is_one(cell)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def first_filled(row: Row) -> Cell:
    for cell in row:
        if not isinstance(cell, str) or cell.strip(" \t\xa0\x00\x1a"):
            return cell
    return ""


def _totals(rows: Sequence[Row], body: Sequence[int], labelled: list[int]) -> Iterator[int]:
    """The labelled rows whose numbers are mostly sums of those above."""
    positions = [at for at, cell in enumerate(rows[labelled[-1] - 1]) if numbers.readings(cell)][:4]  # a few show it
    candidates, rows_above = set(labelled), 0
    overall: Counter[tuple[int, str]] = Counter()
    since_last: Counter[tuple[int, str]] = Counter()
    for number in body:
        row = rows[number - 1]
        cells = [(at, row[at]) for at in positions if at < len(row)]
        values = {(at, mark): value for at, cell in cells for mark, value in numbers.readings(cell).items()}
        if number in candidates and rows_above > 1:
            summed = {
                place[0]
                for place, value in values.items()
                for sums in (overall, since_last)
                if math.isclose(value, sums[place], rel_tol=1e-3)  # its parts may be rounded
            }
            if summed and 2 * len(summed) >= len(positions):
                since_last.clear()
                yield number
                continue
        rows_above += 1
        overall.update(values)
        since_last.update(values)


def _explains(row: Row, below: Sequence[Row]) -> str | None:
    """Whether a row under the header gives units or describes the columns, and which. None if it is data.

    Such a row has words where the rows below have numbers and dates, and shares no label with them.
    """
    said = {at: text(cell) for at, cell in enumerate(row) if text(cell) and not is_gap(cell)}
    if any(is_value(row[at]) for at in said):
        return None
    columns = {at: [each[at] for each in below if at < len(each) and not is_gap(each[at])] for at in said}
    over_values = [said[at] for at, cells in columns.items() if 2 * sum(map(is_value, cells)) > len(cells)]
    if not over_values or any(row[at] in cells[_HEAD_ROWS:] for at, cells in columns.items()):
        return None
    if len(said) <= len(over_values) + 1 and all(map(_names_a_unit, over_values)):
        return UNITS
    sentences = {each for each in over_values if len(each.split()) > 3}
    is_second_header = len(set(over_values)) > 2 and not any(map(str.isdigit, "".join(said.values())))
    return "a description of the columns" if len(sentences) > 1 or is_second_header else None


def _names_a_unit(written: str) -> bool:
    """Whether the text is a unit or a format, such as `m2`, `TWD million`, `(count)` or `dd/mm/yyyy`."""
    is_marked = re.fullmatch(r"[(\[]\D{1,20}[)\]]|[dmy]{2,4}([-/.][dmy]{1,4}){2}|no\.?|count|date", written, re.I)
    return bool(is_marked) or all(is_unit(word) or word == "in" for word in words(written))
