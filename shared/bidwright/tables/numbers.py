"""Numbers as people type them: with either decimal mark, thousands separators, and a currency sign or a unit."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from bidwright.tables.cells import Ambiguous, Cell, Percent, Unreadable, key, quoted, text
from bidwright.tables.options import DecimalMark

CURRENCY = re.compile(
    r"[a-z]{0,3}[$£¥€₩₪₫₱₴₹₺₽฿]|元|円|kr|zł|kč|rm|rs|rp|fr|aed|aud|brl|cad|chf|cny|czk|dkk|egp|eur|gbp|hkd|idr"
    r"|ils|inr|irr|jd|jod|jpy|krw|mxn|myr|nok|ntd|nzd|pln|qar|rmb|rub|sar|sek|sgd|thb|twd|usd|vnd|zar",
    re.IGNORECASE,
)
_CURRENCY_CODES = {"€": "eur", "£": "gbp", "₹": "inr", "us$": "usd", "nt$": "twd", "ntd": "twd", "rmb": "cny"}
_PARTS = re.compile(r"([-+]?)\s*([^\d\s.,+-]*)\s*([-+]?)([.,]?\d(?:[\d.,' ]*\d)?[.,]?)(e[-+]?\d+)?\s*(\D.*)?", re.I)
_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|(?!0)\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|(?!0)\d{1,3}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_SIGNS = str.maketrans("−–’٫٬", "--'.'")
_UNGROUPED = str.maketrans("", "", ".,' ")
_DOTTED_CURRENCY = re.compile(r"(?<![a-z])(kr|rs|rp|fr)\.", re.IGNORECASE)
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
    # Normalising would turn 10² into 102.
    written = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", text(cell))).translate(_SIGNS)
    written = _NO_CENTS.sub("00", _DOTTED_CURRENCY.sub(r"\1", written))
    if bracketed := re.fullmatch(r"([^\d(]*)\((.+)\)", written):
        written = f"-{bracketed[1]}{bracketed[2]}"
    elif re.fullmatch(r".*\d-", written):
        written = f"-{written[:-1]}"
    if parts := _PARTS.fullmatch(written):
        sign, before, late_sign, digits, exponent, after = parts.groups("")
        if CURRENCY.fullmatch(before) and CURRENCY.fullmatch(after):
            before, after = _one_currency(before, after)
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


def _one_currency(before: str, after: str) -> tuple[str, str]:
    """The sign of `$5 USD` or `NT$5元` that says more. Two that may disagree both stay, and are refused."""
    if before == "$" and key(after) in ("usd", "aud", "cad", "hkd", "mxn", "ntd", "nzd", "sgd", "twd"):
        return "", after
    if after == "元" and key(before) in ("nt$", "hk$", "$", "¥"):
        return before, ""
    return before, after


def currency_code(sign: str) -> str | None:
    """The currency that a sign or a word stands for, unless several use it, as with the dollar's."""
    code = _CURRENCY_CODES.get(sign, sign)
    return code if re.fullmatch("[a-z]{3}", code) and CURRENCY.fullmatch(code) else None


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
