"""Between a value of the draft and the text of its control."""

import math
import re
from typing import Literal

Kind = Literal["text", "prose", "number", "flag"]

_NUMBER = re.compile(r"[+-]?([1-9]\d{0,2}([, ]\d{3})+|\d*)(\.\d*)?(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_FLAGS = {"yes": True, "no": False}


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return format(value, "," if abs(value) >= 10_000 else "").removesuffix(".0")
    # A one-line control drops line breaks, and a value that was not touched must compare equal.
    return "" if value is None else re.sub(r"[\r\n]+", " ", str(value))


def entered(kind: Kind, text: str) -> object:
    """What cannot be read stays text, for the service to refuse under the field's name."""
    text = text.strip().replace("\r\n", "\n")
    if not text:
        return None
    if kind == "flag":
        return _FLAGS.get(text, text)
    return _number(text) if kind == "number" else text


def _number(text: str) -> int | float | str:
    try:
        number = float(re.sub("[, ]", "", text)) if _NUMBER.fullmatch(text) else math.nan
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
