"""Recognises the results that an earlier estimate wrote into a sheet, so that the sheet can be read again."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bidwright.tables.cells import Row, key
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import HEADER_ROWS

DRIVERS_SHEET, FINDINGS_SHEET = "Drivers", "Findings"
RESULT_PREFIX = "estimate_"  # before a result's name, if the sheet already has a column of that name
_RESULT = re.compile(
    r"(estimate)*((low|high|remaining|deadline|start|finish)?(days|date)\d*|coverage|months|band(\dprobability)?"
    r"|finishatplannedpace|(days|date)[\d.]+pctsure|ontimeprobability\d*|stallprobability|findings|model|version)"
)
_ONLY_OURS = re.compile(r"(estimate)*((low|high)days|band\dprobability|ontimeprobability\d*)")


def without_estimates(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets with the columns of an earlier estimate emptied, so that no result is taken for an input."""
    emptied = []
    for sheet in sheets:
        if ours := next(filter(None, map(result_positions, sheet.rows[:HEADER_ROWS])), None):
            rows = [tuple("" if at in ours else cell for at, cell in enumerate(row)) for row in sheet.rows]
            note = f"{sheet.place()}: the {len(ours)} columns of its earlier estimates were not read."
            emptied.append(replace(sheet, rows=rows, notes=[*sheet.notes, note]))
        elif sheet.name not in (DRIVERS_SHEET, FINDINGS_SHEET) or sheet is sheets[0]:
            emptied.append(sheet)
    return emptied


def result_positions(header: Row) -> set[int]:
    """Which columns of a header hold results. They run from `days` to `version`, even if some were since moved."""
    names = [key(cell) if isinstance(cell, str) else "" for cell in header]
    sure = [at for at, name in enumerate(names) if _ONLY_OURS.fullmatch(name)]
    if len(sure) < 2:
        return set()
    # Beside `estimate_band`, `band` is the user's own.
    likely = {at for at, name in enumerate(names) if _RESULT.fullmatch(name) and key(RESULT_PREFIX) + name not in names}
    ends = []
    for at, step in ((sure[0], -1), (sure[-1], 1)):
        end = at
        while end + step in likely and names[end].replace(key(RESULT_PREFIX), "") not in ("days", "version"):
            end += step
        ends.append(end)
    # Taken for an input, our band would pin every estimate, wherever it stands.
    return {at for at in likely if ends[0] <= at <= ends[1] or names[at] == "band"}
