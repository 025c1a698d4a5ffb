"""The cells and tables that the parts of a portfolio's view share."""

from collections.abc import Mapping, Sequence
from datetime import date

from bidwright.presentation.blocks import Cell, Noted, Table
from bidwright.presentation.figures import MISSING, Figure, number
from bidwright.schemas.portfolio import Total

LONGEST_TITLE = 60


def titled(name: str, title: str | None) -> str:
    """A project's id, with its title on one line and cut short if need be."""
    title = " ".join((title or name).split())
    return name if title == name else f"{name}: {title[:LONGEST_TITLE]}{'…' * (len(title) > LONGEST_TITLE)}"


def iso(day: date | None) -> Figure:
    """A date as a figure, so that a long title beside it cannot break it across lines."""
    return Figure(str(day))


def range_of(total: Total) -> str:
    return f"{number(total.low)} to {number(total.high)}"


def with_range(total: Total | None) -> Cell:
    return Noted(number(total.expected, 1), range_of(total)) if total else MISSING


def filled(heading: str, names: Sequence[Cell], columns: Mapping[str, Sequence[Cell]]) -> Table:
    """A table with a row for each name, and those of the columns that hold a figure."""
    kept = {header: cells for header, cells in columns.items() if any(cell is not MISSING for cell in cells)}
    return Table([heading, *kept], list(zip(names, *kept.values(), strict=True)))
