"""What a cell can hold, and how its text is compared."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from bidwright.schemas.names import visible


@dataclass(frozen=True)
class Percent:
    """A workbook's number that is shown with a percent sign: it stores 0.12 where its user typed 12%."""

    number: float
    sign = "%"


@dataclass(frozen=True)
class Money:
    """A workbook's number whose format shows a currency."""

    number: float
    sign: str


Cell = str | float | date | Percent | Money
Row = tuple[Cell, ...]

UNCALCULATED = "#UNCALCULATED"
UNKNOWN = "unknown"  # a gap among numbers or dates, but a label like any other among choices
_GAPS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "n.a", "na", "#n/a", "nan", "null", "tbd", "tbc"})
_GAPS |= {"notknown", "don'tknow", "don’tknow"}
# How people write yes and no, in lower case and without spaces.
YES, NO = ("yes", "true", "y", "1", "是"), ("no", "false", "n", "0", "否")
# What they put under "excluded", "absent" or "withdrawn" to say that there is no reason.
NO_REASON = {
    *NO,
    "none",
    "nil",
    "notexcluded",
    "notwithdrawn",
    "notabsent",
    "present",
    "attended",
    "出席",
    "無",
    "无",
    "沒有",
    "nein",
    "non",
}

_DIGIT = re.compile(r"\d")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_ODD_SPACES = re.compile(r"[\x00-\x1f\x7f-\x9f\xa0\u2028\u2029\u202f]+")
_JOINERS = re.compile(r"[\s_()\[\]]+|(?<=[^\W\d])-(?=[^\W\d])|[.:*]+$")


def text(cell: Cell) -> str:
    """A cell as a person reads it, on one line and with nothing that a terminal would obey."""
    if isinstance(cell, str):
        if cell.isascii() and cell.isprintable():
            return cell.strip()
        return unicodedata.normalize("NFC", visible(_ODD_SPACES.sub(" ", _COLOUR_CODES.sub("", cell)))).strip()
    if isinstance(cell, Percent | Money):
        return f"{cell.number:.15g}%" if cell.sign == "%" else f"{cell.number:.15g} {text(cell.sign)}"
    return cell.isoformat() if isinstance(cell, date) else f"{cell:.15g}"


def key(cell: Cell) -> str:
    """A cell's text, normalised for comparing names: `Start Date`, `start_date` and `START-DATE` share a key."""
    return _JOINERS.sub("", unicodedata.normalize("NFKC", text(cell)).casefold())


def is_gap(cell: Cell) -> bool:
    """Whether a cell is empty, or says that there is no value."""
    return isinstance(cell, str) and not _DIGIT.search(cell) and key(cell) in _GAPS  # a key is slow to make


def quoted(cell: Cell) -> str:
    """A cell as a message shows it."""
    shown = text(cell)
    return f"'{shown if len(shown) <= 60 else shown[:57] + '...'}'"


def column_letters(position: int) -> str:
    """A column's letters in a spreadsheet: position 0 is A, and 26 is AA."""
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


class Unreadable(ValueError):
    """A cell does not hold the kind of value wanted. Its argument is the fault, from `say`."""


class Ambiguous(Unreadable):
    """A cell can be read in two ways, and nothing says which is meant."""
