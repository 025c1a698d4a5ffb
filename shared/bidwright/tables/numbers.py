"""Numbers as people type them: with either decimal mark, thousands separators, and a currency sign or a unit."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from bidwright.tables.cells import Ambiguous, Cell, Percent, Unreadable, key, quoted, text
from bidwright.tables.currencies import CURRENCY, as_one_sign, meanings
from bidwright.tables.options import DecimalMark

_PARTS = re.compile(r"([-+]?)\s*([^\d\s.,+-]*)\s*([-+]?)([.,]?\d(?:[\d.,' ]*\d)?[.,]?)(e[-+]?\d+)?\s*(\D.*)?", re.I)
_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|(?!0)\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|(?!0)\d{1,3}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_SIGNS = str.maketrans("−–’٫٬", "--'.'")
_UNGROUPED = str.maketrans("", "", ".,' ")
_DOTTED_CURRENCY = re.compile(r"(?<![a-z])(kr|rs|rp|fr)\.", re.IGNORECASE)
_ACCOUNTING_ZERO = re.compile(rf"({CURRENCY.pattern}) *[-—]|[-—] *({CURRENCY.pattern})", re.IGNORECASE)
_NO_CENTS = re.compile(r"(?<=\d[.,])--?(?=\D*$)")  # 1.200,- is a round sum
_PLAIN = re.compile(r"[0-9.eE+\-]*")


class Amount(NamedTuple):
    """What a cell is worth under each decimal mark that could have been meant, and the sign or unit beside it."""

    readings: dict[DecimalMark, float]
    unit: str = ""


def amount(cell: Cell, units: Collection[str] = ()) -> Amount:
    """Take a cell apart. A word after the digits must be one of `units`, so that 1.2M is never read as 1.2."""
    if isinstance(cell, float):
        return Amount({"point": cell, "comma": cell})
    if isinstance(cell, Percent):
        return Amount({"point": cell.points, "comma": cell.points}, "%")
    if not isinstance(cell, str):
        raise Unreadable(f"{quoted(cell)} is a date, where a number belongs. Check the cell's format.")
    if parts := _PARTS.fullmatch(_respelled(text(cell))):
        sign, before, late_sign, digits, exponent, after = parts.groups("")
        if before and meanings(before) & meanings(after):  # $5 USD, NT$5元: the sign that says more is kept
            before, after = min(before, after, key=lambda each: len(meanings(each))), ""
        is_unit = after in ("", "%") or CURRENCY.fullmatch(after) or key(after) in units
        if is_unit and not (sign and late_sign) and (not before or (not after and CURRENCY.fullmatch(before))):
            readings = {
                mark: float(f"{sign}{late_sign}0{found[1].translate(_UNGROUPED)}.{found[2] or 0}{exponent}")
                for mark, spelling in _SPELLINGS.items()
                if (found := spelling.fullmatch(digits))
            }
            if readings and all(map(math.isfinite, readings.values())):
                return Amount(readings, key(before or after))
    raise Unreadable(f"{quoted(cell)} is not a number. Correct it, or leave the cell empty.")


def _respelled(typed: str) -> str:
    """The ways of accountants and of other scripts, as a sign, a currency and digits."""
    # Normalising would turn 10² into 102.
    written = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", typed)).translate(_SIGNS)
    written = _NO_CENTS.sub("00", _DOTTED_CURRENCY.sub(r"\1", as_one_sign(written)))
    if zero := _ACCOUNTING_ZERO.fullmatch(written):
        return f"{zero[1] or zero[2]}0"
    if bracketed := re.fullmatch(r"([^\d(]*)\((.+)\)", written):
        return f"-{bracketed[1]}{bracketed[2]}"
    return f"-{written[:-1]}" if re.fullmatch(r".*\d-", written) else written


def mark_shown(cells: Iterable[Cell], units: Collection[str] = ()) -> set[DecimalMark]:
    """The decimal marks for which there is a cell that can be read in no other way."""
    marks: set[DecimalMark] = set()
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            try:
                readings = amount(cell, units).readings
            except Unreadable:
                continue
            if len(readings) == 1:
                marks.update(readings)
    return marks


def settle(cell: Cell, found: Amount, stated: DecimalMark | None, usual: Callable[[], DecimalMark | None]) -> float:
    """The one value of a cell: by the mark that the user stated, or else by the one that its neighbours use."""
    if stated:
        if stated not in found.readings:
            raise Unreadable(f"{quoted(cell)} is not a number with a decimal {stated}. Check --decimal.")
        return found.readings[stated]
    values = set(found.readings.values())
    if len(values) == 1:
        return values.pop()
    if mark := usual():
        return found.readings[mark]
    raise Ambiguous(
        f"{quoted(cell)} could be {found.readings['point']:g} or {found.readings['comma']:g}, since the sheet does "
        "not show which decimal mark it uses. Give --decimal point or --decimal comma."
    )


def plain_numbers(cells: Collection[Cell], has_points: Callable[[], bool]) -> list[float] | None:
    """The fast path: the values, if all are stored numbers or all are digits with at most a decimal point."""
    kinds = set(map(type, cells))
    if kinds == {float}:
        return list(cells)  # type: ignore[arg-type]
    if kinds != {str} or not _PLAIN.fullmatch(joined := "".join(cells)):  # type: ignore[arg-type]
        return None
    try:
        values = list(map(float, cells))  # type: ignore[arg-type]
    except ValueError:
        return None
    return values if math.isfinite(sum(values)) and ("." not in joined or has_points()) else None
