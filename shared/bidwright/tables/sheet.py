"""A grid of cells as a file holds it, before anything is known of its meaning."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import chain, islice, repeat, zip_longest
from typing import TypeVar

from bidwright.tables import dates, numbers
from bidwright.tables.cells import Cell, Row, column_letters
from bidwright.tables.options import DateOrder, DecimalMark, ReadOptions
from bidwright.tables.packed import PackedCells, PackedRows

T = TypeVar("T")


@dataclass(eq=False)
class Sheet:
    """`rows[0]` is the spreadsheet's row 1. A text file is one sheet, with a separator and no name."""

    file: str
    name: str
    rows: Sequence[Row]
    options: ReadOptions = field(default_factory=ReadOptions)
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    serial_zero: date = dates.SERIAL_ZERO  # the day that a workbook counts its dates from
    earlier_order: DateOrder | None = None  # the order of dates in earlier files from the same source

    def place(self, row: int | None = None, position: int | None = None, heading: str = "") -> str:
        """Where something is, in words: projects.xlsx, sheet 'Bids', row 4, column C (price)."""
        parts = [self.file, f"sheet '{self.name}'" if self.name else "", f"row {row}" if row else ""]
        if position is not None:
            parts.append(f"column {column_letters(position)}" + (f" ({heading[:60]})" if heading else ""))
        return ", ".join(filter(None, parts))

    @cached_property
    def lengths(self) -> Sequence[int]:
        """How many cells each row has."""
        return self.rows.lengths if isinstance(self.rows, PackedRows) else list(map(len, self.rows))

    def columns(self, numbers: Sequence[int], width: int) -> Iterator[Sequence[Cell]]:
        """The first `width` columns of the rows with these numbers, which rise. A short row is filled out."""
        if isinstance(self.rows, PackedRows):
            return (PackedCells(self.rows, position, numbers) for position in range(width))
        filled = zip_longest(*(self.rows[number - 1] for number in numbers), fillvalue="")
        return islice(chain(filled, repeat(("",) * len(numbers))), width)

    @cached_property
    def decimal_mark(self) -> DecimalMark | None:
        """The mark that the whole sheet shows. With commas between its fields and no sign of one, it is the point."""
        marks = numbers.mark_shown(chain.from_iterable(self.rows))
        return "point" if not marks and self.separator == "," else only(marks)

    @cached_property
    def date_order(self) -> DateOrder | None:
        return only(dates.order_shown(chain.from_iterable(self.rows)))

    @property
    def stated_order(self) -> DateOrder | None:
        """The order that a person gave. 'Year first' holds for later files too, as no cell can show it."""
        return self.options.date_order or ("ymd" if self.earlier_order == "ymd" else None)


def only(found: Set[T]) -> T | None:
    """The set's one member, or None if it has none or several."""
    return next(iter(found)) if len(found) == 1 else None
