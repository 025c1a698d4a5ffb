"""How numbers, dates and lists of names are written for a reader."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Self

from bidwright.schemas.base import DAYS_PER_MONTH

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
_LEAST_PLACES, _MOST_PLACES = 2, 12

_NAMES_LISTED = 8
# Control characters steer a terminal, and direction overrides make a line read as something that it is not.
_STEERING = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Figure(str):
    """The text of a number or a date. It remembers its value, so that a workbook can calculate with it."""

    value: float | date | None

    def __new__(cls, text: str, value: float | date | None = None) -> Self:
        figure = super().__new__(cls, text)
        figure.value = value
        return figure


MISSING = Figure("–")


def rounded(number: float, places: int) -> Decimal:
    """Round half up: 84.125 becomes 84.13, as a tally rounds it. Python's own formatting gives 84.12."""
    return Decimal(str(number)).quantize(Decimal(1).scaleb(-places), context=_HALF_UP)


def number(value: float | None, places: int = 0, *, signed: bool = False) -> Figure:
    """A number with so many decimals and with thousands separators: 1,234.50."""
    if value is None:
        return MISSING
    shown = rounded(value, places) or Decimal(0)
    return Figure(format(shown, f"{'+' if signed and shown else ''},.{places}f").replace("-", "−"), value)


def amount(value: float | None, places: int = 2) -> Figure:
    """A number with at most so many decimals, and no trailing zeros: 1,234.5."""
    return Figure(number(value, places).rstrip("0").removesuffix(".") if places else number(value), value)


def in_full(value: float | None) -> Figure:
    """A number with up to six decimals, for one that was typed or that would be untrue if it were rounded."""
    return amount(value, 6)


def percent(value: float | None, places: int = 0, *, signed: bool = False) -> Figure:
    """A percentage: 12.5 is written 12.5%."""
    return MISSING if value is None else Figure(f"{number(round(value, 10), places, signed=signed)}%", value / 100)


def share(value: float | None, places: int = 0) -> Figure:
    """A fraction as a percentage: 0.125 is written 12.5%."""
    return MISSING if value is None else Figure(f"{number(round(100 * value, 10), places)}%", value)


def share_down(value: float) -> Figure:
    """A fraction as a percentage, rounded down to a tenth, so that one just under a line is not shown as on it."""
    tenths = math.floor(round(1000 * value, 6))
    return Figure(f"{tenths / 10:g}%", tenths / 1000)


def chance(probability: float) -> Figure:
    """A probability as a whole percentage, but never 0% or 100%, since a model is never certain."""
    if 0.01 <= probability <= 0.99:
        return share(probability)
    return Figure("under 1%" if probability < 0.01 else "over 99%")


def months(days: float) -> Figure:
    return number(days / DAYS_PER_MONTH, 1)


def day(value: date | None) -> Figure:
    return MISSING if value is None else Figure(f"{value.day} {value:%B %Y}", value)


def ago(then: date) -> str:
    """How long before today, roughly."""
    days = (date.today() - then).days
    unit, length = ("year", 365.25) if days > 730 else ("month", DAYS_PER_MONTH) if days > 60 else ("day", 1)
    return f"{counted(int(days / length), unit)} ago"


def places_to_tell_apart(numbers: Iterable[float]) -> int:
    """The fewest decimals at which different numbers look different."""
    distinct = set(numbers)
    for places in range(_LEAST_PLACES, _MOST_PLACES):
        if len({rounded(each, places) for each in distinct}) == len(distinct):
            return places
    return _MOST_PLACES


def told_apart(*numbers: float) -> list[Figure]:
    """Numbers with the decimals that it takes to tell them apart, and with none if all are whole."""
    places = places_to_tell_apart(numbers) if any(each % 1 for each in numbers) else 0
    return [number(each, places) for each in numbers]


def places_apart(values: Iterable[float | None]) -> int:
    """The fewest decimals at which values that differ by more than a millionth are seen to differ."""
    return places_to_tell_apart(round(value, 6) for value in values if value is not None)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int | None = _NAMES_LISTED) -> str:
    """Names as "A, B and C". A long list ends with how many others there are."""
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def row_list(rows: Sequence[int], count: int | None = None, most: int = 10) -> str:
    """Row numbers as "rows 2, 5 and 8 more". `count` is how many there are, if `rows` are only the first."""
    count = count or len(rows)
    more = f" and {count - most:,} more" if count > most else ""
    return f"row{'s' if count > 1 else ''} {', '.join(map(str, rows[:most]))}{more}"


def sentence(text: str) -> str:
    """Capitalise the first letter and leave the rest, which spares abbreviations."""
    return text[:1].upper() + text[1:]


def words(code: object) -> str:
    """A code such as `best-value` or `start_date`, with spaces between its words."""
    return str(code).replace("_", " ").replace("-", " ")


def in_unit(name: str, unit: str | None) -> str:
    return f"{name}, {unit}" if unit else name


def plain(text: object) -> str:
    """The text with a space for each control character and direction override."""
    return _STEERING.sub(" ", str(text))
