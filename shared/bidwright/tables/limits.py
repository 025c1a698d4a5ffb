"""Limits on the size of what is read. A small file can unpack to a great deal, so it is measured first."""

from dataclasses import dataclass

from bidwright.schemas.errors import TooLarge
from bidwright.schemas.wording import say

MAX_FILE_BYTES = 200 * 2**20
MAX_COLUMNS = 16_384
MAX_SHEETS = 200
FREE_CELLS = 500_000  # a sheet may always span so many, however few of them it fills
ROW_CELLS = 8  # a row takes as much memory as this many cells, however few it has
_ELEMENTS_PER_CELL = 4  # a cell, its value, and either its formula or its text


@dataclass(frozen=True)
class Limits:
    cells: int
    unpacked_bytes: int


FILE_LIMITS = Limits(cells=20_000_000, unpacked_bytes=400 * 2**20)
UPLOAD_LIMITS = Limits(cells=2_000_000, unpacked_bytes=100 * 2**20)
SIDE_FILE_LIMITS = Limits(cells=200_000, unpacked_bytes=10 * 2**20)  # for a file of settings beside a table


class Budget:
    """What is left of the limits, for all the files that are read together."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.cells, self.elements, self.sheets = limits.cells, _ELEMENTS_PER_CELL * limits.cells, MAX_SHEETS
        self.unpacked = self.text = limits.unpacked_bytes

    def spend(
        self, place: str, *, cells: int = 0, elements: int = 0, sheets: int = 0, unpacked: int = 0, text: int = 0
    ) -> None:
        """Take these amounts from the budget, and raise TooLarge at `place` if any of it runs out.

        `text` is counted apart from `unpacked`: it is stored once, and copied for every cell that repeats it.
        """
        self.cells -= cells
        self.elements -= elements
        self.sheets -= sheets
        self.unpacked -= unpacked
        self.text -= text
        if min(self.cells, self.elements) < 0:
            raise TooLarge.at(place, say("file_too_large.cells", most=self.limits.cells))
        if min(self.unpacked, self.text) < 0:
            raise TooLarge.at(place, say("file_too_large.unpacked", most=self.limits.unpacked_bytes >> 20))
        if self.sheets < 0:
            raise TooLarge.at(place, say("file_too_large.sheets", most=MAX_SHEETS))
