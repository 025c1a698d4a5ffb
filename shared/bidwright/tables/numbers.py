"""Numbers as people type them: with either decimal mark, thousands separators, and a currency sign or a unit."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from bidwright.schemas.wording import say
from bidwright.tables.cells import Ambiguous, Cell, Money, Percent, Unreadable, key, quoted, text
from bidwright.tables.options import DecimalMark
from bidwright.tables.packed import in_blocks
from bidwright.tables.units import currencies

_PARTS = re.compile(
    r"([-+]?) *(?:([A-Z]{3}) ?(?=[$£¥€]))?"  # a sign, and a code that says which dollar follows
    r"([^\d\s.,+-]+(?: ?\$|\.)?)? *([-+]?)"  # a currency, and a sign after it
    r"([.,]?\d(?:[\d.,' ]*\d)?[.,]?)([eE][-+]?\d+)? *(\D.*)?"  # the digits, an exponent, and a currency or a unit
)
_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|(?!0)\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|(?!0)\d{1,3}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_SIGNS = str.maketrans("−–—’٫٬", "---'.'")
_UNGROUPED = str.maketrans("", "", ".,' ")
_PLAIN = re.compile(r"[0-9.eE+\-]*")
_PLAIN_POINT = re.compile(r"-?[0-9]*\.[0-9]+")
_LONGEST = 60  # characters: a longer cell is prose, and is not worth taking apart


class Amount(NamedTuple):
    """What a cell is worth under each decimal mark that could have been meant, and the sign or unit beside it."""

    readings: dict[DecimalMark, float]
    unit: str = ""


def amount(cell: Cell, units: Collection[str] = ()) -> Amount:
    """Read a cell as a number and its unit, or raise Unreadable.

    A word after the digits must be one of `units`, so that 1.2M is never read as 1.2.
    """
    if isinstance(cell, float):
        return Amount({"point": cell, "comma": cell})
    if isinstance(cell, Percent | Money):
        return Amount({"point": cell.number, "comma": cell.number}, key(cell.sign))
    if not isinstance(cell, str):
        raise Unreadable(say("cell_not_a_number.date", cell=quoted(cell)))
    if len(typed := text(cell)) <= _LONGEST and (parts := _PARTS.fullmatch(_respelled(typed))):
        sign, code, before, late_sign, digits, exponent, after = parts.groups("")
        if code or before or not (after in ("", "%") or key(after) in units):
            unit = _one_currency(code, before, after)
        else:
            unit = after
        readings = {
            mark: float(f"{sign}{late_sign}0{found[1].translate(_UNGROUPED)}.{found[2] or 0}{exponent}")
            for mark, spelling in _SPELLINGS.items()
            if not (sign and late_sign) and (found := spelling.fullmatch(digits))
        }
        if unit is not None and readings and all(map(math.isfinite, readings.values())):
            return Amount(readings, key(unit))
    raise Unreadable(say("cell_not_a_number.text", cell=quoted(cell)))


def _one_currency(*signs: str) -> str | None:
    """The most specific of an amount's currency signs, such as USD in `$5 USD`. None if they disagree."""
    given = {sign: currencies(sign) for sign in signs if sign}
    return min(given, key=lambda sign: len(given[sign])) if frozenset.intersection(*given.values()) else None


def _respelled(typed: str) -> str:
    """Rewrite accounting notations such as `(1,200)`, and other scripts' marks, as a sign, a currency and digits."""
    # Normalising would turn 10² into 102.
    written = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", typed)).translate(_SIGNS)
    written = re.sub(r"(?<=\d[.,])--?(?=\D*$)", "00", written)  # 1.200,- is a round sum
    if zero := re.fullmatch(r"([^\d\s-]+) *-|- *([^\d\s-]+)", written):  # Excel's accounting format for zero
        return f"{zero[1] or zero[2]} 0"
    if bracketed := re.fullmatch(r"([^\d(]*)\((.+)\)", written):
        return f"-{bracketed[1]}{bracketed[2]}"
    return f"-{written[:-1]}" if re.fullmatch(r".*\d-", written) else written


def readings(cell: Cell, units: Collection[str] = ()) -> dict[DecimalMark, float]:
    """The cell's value under each decimal mark that fits it. Empty if the cell is no number."""
    with suppress(Unreadable):
        return amount(cell, units).readings
    return {}


def mark_shown(cells: Iterable[Cell], units: Collection[str] = ()) -> set[DecimalMark]:
    """The decimal marks for which there is a cell that can be read in no other way."""
    marks, read = set[DecimalMark](), lru_cache(2**14)(lambda cell: readings(cell, units))
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            is_news = "point" not in marks or not _PLAIN_POINT.fullmatch(cell)
            if is_news and len(found := read(cell)) == 1:
                marks.update(found)
    return marks


def settle(cell: Cell, found: Amount, stated: DecimalMark | None, usual: Callable[[], DecimalMark | None]) -> float:
    """The one value of a cell: by the mark that the user stated, or else by the one that its neighbours use."""
    if stated and stated not in found.readings:
        raise Unreadable(say("other_decimal_mark", cell=quoted(cell), mark=stated))
    if len(values := set(found.readings.values())) == 1:
        return values.pop()
    if mark := stated or usual():
        return found.readings[mark]
    point, comma = found.readings["point"], found.readings["comma"]
    raise Ambiguous(say("decimal_mark_unclear", cell=quoted(cell), point=point, comma=comma))


def plain_numbers(cells: Iterable[Any], has_points: Callable[[], bool]) -> list[float | None] | None:
    """Read all cells at once, if each is empty, a stored number or digits with at most a point. Otherwise None."""
    values: list[float | None] = []
    is_pointed = False
    for block in in_blocks(cells):
        try:
            typed, read = "".join(block), list[float | None](map(float, block))
        except (TypeError, ValueError):  # not all of them are typed, or there are gaps
            typed = "".join([cell for cell in block if type(cell) is str])
            try:
                read = [None if cell == "" else float(cell) for cell in block]
            except (TypeError, ValueError):
                return None
        is_pointed |= "." in typed
        if not (_PLAIN.fullmatch(typed) and math.isfinite(sum(filter(None, read)))):
            return None
        values += read
    return values if not is_pointed or has_points() else None
