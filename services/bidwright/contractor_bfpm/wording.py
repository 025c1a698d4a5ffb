"""How faults, amounts and lists of names are put into words."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from bidwright.schemas.errors import MAX_LISTED_ERRORS, FieldError, InvalidInput
from bidwright.schemas.rounding import rounded

Fault = tuple[str, str]  # the path to a field, and what is wrong with it

_NAMES_SHOWN = 8


def refuse(faults: Iterable[Fault]) -> None:
    """Raise if there are any. The search stops at as many as can be listed."""
    errors = [FieldError(field=path, message=message) for path, message in islice(faults, MAX_LISTED_ERRORS)]
    if errors:
        raise InvalidInput.of(errors)


def amount(number: float) -> str:
    """1234567.5 is written 1,234,567.5."""
    return f"{number:,.6f}".rstrip("0").removesuffix(".")


def half_up(number: float, places: int = 2) -> str:
    return f"{rounded(number, places):,f}"


def percent_down(share: float) -> str:
    """Rounded down, so that a share just under a line is not shown as on it."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds names in a sentence, the longest first, and not inside a word of the Latin alphabet.

    Case is ignored, but for names so short that they could be words such as "a" or "it".
    """
    ordered = sorted(names, key=len, reverse=True)
    choices = "|".join(f"(?{'i' if len(name) > 2 else ''}:{re.escape(name)})" for name in ordered)
    return re.compile(f"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9])")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(names: Sequence[str]) -> str:
    """A, B and C."""
    if len(names) > _NAMES_SHOWN + 1:
        names = [*names[:_NAMES_SHOWN], f"{len(names) - _NAMES_SHOWN} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
