"""Rows that people put among their data: totals, footnotes, and units under the header."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest

from bidwright.tables import numbers
from bidwright.tables.cells import Cell, Row, Unreadable, text
from bidwright.tables.options import DecimalMark

_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum|summe|gesamt|totale|итого|المجموع|[合總总小][計计])\W*", re.I)
_FOOTNOTE = re.compile(r"\s*([#*] |```|(sources?|notes?) ?:)", re.IGNORECASE)
_UNIT = re.compile(r"\D{1,12}[23]?\)?")


def not_data(body: dict[int, Row]) -> dict[int, str]:
    """What each such row is, by its number."""
    starts = {number: first for number, row in body.items() if isinstance(first := first_filled(row), str)}
    notes = [number for number, first in starts.items() if _FOOTNOTE.match(first)]
    found = {number: "a note" for number in notes if sum(cell != "" for cell in body[number]) == 1}
    if labelled := [number for number, first in starts.items() if _TOTAL.fullmatch(first)]:
        found |= dict.fromkeys(_totals(body, labelled), "a total")
    if len(body) > 1 and _gives_units(*islice(body.values(), 2)):
        found[next(iter(body))] = "units"
    return found


def first_filled(row: Row) -> Cell:
    for cell in row:
        if not isinstance(cell, str) or cell.strip(" \t\xa0\x00\x1a"):
            return cell
    return ""


def _totals(body: dict[int, Row], labelled: list[int]) -> Iterator[int]:
    """The labelled rows whose numbers are mostly sums of those above. The word alone could be a bidder's name."""
    positions = [at for at, cell in enumerate(body[labelled[-1]]) if _readings(cell)][:4]
    candidates, rows_above = set(labelled), 0
    overall: Counter[tuple[int, str]] = Counter()
    since_last: Counter[tuple[int, str]] = Counter()
    for number, row in body.items():
        values = {(at, mark): value for at in positions if at < len(row) for mark, value in _readings(row[at]).items()}
        if number in candidates and rows_above > 1:
            summed = {
                place[0]
                for place, value in values.items()
                for sums in (overall, since_last)
                if math.isclose(value, sums[place], rel_tol=1e-3)
            }
            if summed and 2 * len(summed) >= len(positions):
                since_last.clear()
                yield number
                continue
        rows_above += 1
        overall.update(values)
        since_last.update(values)


def _gives_units(row: Row, following: Row) -> bool:
    """Whether a row has only short words, each above a number, and nothing above a name."""
    filled = [(cell, below) for cell, below in zip_longest(row, following, fillvalue="") if text(cell)]
    has_blank = len(filled) < sum(text(cell) != "" for cell in following)
    return has_blank and all(
        _UNIT.fullmatch(text(cell)) and not _readings(cell) and _readings(below) for cell, below in filled
    )


def _readings(cell: Cell) -> dict[DecimalMark, float]:
    with suppress(Unreadable):
        return numbers.amount(cell).readings
    return {}
