"""The rows of a long text file, in about as much memory as the file. As tuples they take five times as much."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, TypeVar

from bidwright.tables.cells import Cell, Row

T = TypeVar("T")

BLOCK_ROWS = 1024


def in_blocks(items: Iterable[T]) -> Iterator[list[T]]:
    """The items, `BLOCK_ROWS` at a time."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, BLOCK_ROWS)), [])


class Block:
    """Some rows. Each column is joined into one string, unless the rows are very uneven or hold the joining NUL."""

    def __init__(self, rows: Sequence[Any]) -> None:
        self.lengths = array("i", map(len, rows))
        is_even = max(self.lengths) * len(rows) <= 4 * sum(self.lengths)
        self.columns = list(map("\0".join, zip_longest(*rows, fillvalue=""))) if is_even else []
        is_packed = self.columns and all(each.count("\0") < len(rows) for each in self.columns)
        self.loose = [] if is_packed else list(map(tuple, rows))

    def column(self, position: int) -> list[str]:
        if self.loose:
            return [row[position] if position < len(row) else "" for row in self.loose]
        return self.columns[position].split("\0") if position < len(self.columns) else [""] * len(self.lengths)

    def rows(self) -> list[Row]:
        padded = zip(*(each.split("\0") for each in self.columns), strict=True)
        return self.loose or [row[:length] for row, length in zip(padded, self.lengths, strict=True)]


class PackedRows(Sequence[Row]):
    """Rows of text. They are quick to read in order or by the column, and slow to read here and there."""

    def __init__(self, rows: Iterable[Sequence[Cell]]) -> None:
        self.blocks = list(map(Block, in_blocks(rows)))
        self.lengths = array("i", b"".join(block.lengths for block in self.blocks))
        self._open: tuple[int, list[Row]] = -1, []

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(block.rows() for block in self.blocks)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        block, at = divmod(range(len(self))[index], BLOCK_ROWS)
        if (opened := self._open)[0] != block:
            opened = self._open = block, self.blocks[block].rows()
        return opened[1][at]


@dataclass(frozen=True)
class PackedCells(Sequence[Cell]):
    """One column's cells in the rows with these numbers, which rise. They are unpacked anew each time."""

    rows: PackedRows
    position: int
    numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Cell]:
        return chain.from_iterable(self._blocks())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(PackedCells(self.rows, self.position, self.numbers[index]))
        row = self.rows[self.numbers[index] - 1]
        return row[self.position] if self.position < len(row) else ""

    def _blocks(self) -> Iterator[list[str]]:
        done = 0
        while done < len(self):
            block, at = divmod(self.numbers[done] - 1, BLOCK_ROWS)
            first, cells = self.numbers[done] - at, self.rows.blocks[block].column(self.position)
            wanted = self.numbers[done : bisect_left(self.numbers, first + BLOCK_ROWS)]
            yield cells if len(wanted) == len(cells) else [cells[number - first] for number in wanted]
            done += len(wanted)
