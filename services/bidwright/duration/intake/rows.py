"""Decides which rows are learned from, and records why each other one is not."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.kinds import SIZES, words
from bidwright.duration.intake.spans import Spans, row_list
from bidwright.duration.intake.table import Column, LeftOut, RowReason
from bidwright.schemas.duration import FIRST_DATE, LAST_DATE, MAX_DAYS
from bidwright.tables.log import Log

Mask = NDArray[np.bool_]
Content = tuple[Hashable, ...]


@dataclass
class Rows:
    """The outcome of every row of the sheet, and which rows are still in."""

    numbers: NDArray[np.int64]
    starts: NDArray[np.datetime64]
    days: NDArray[np.float64]
    running: Mask
    kept: Mask
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, rows: Mask, reason: RowReason, message: str) -> None:
        if (rows := rows & self.kept).any():
            self.left_out.append(LeftOut(self.numbers[rows].tolist(), reason, message))
            self.kept = self.kept & ~rows

    def ends(self) -> NDArray[np.datetime64]:
        """The day on which each finished or was last seen; NaT if it is left out or has no start."""
        days = np.where(self.kept, np.ceil(self.days), np.nan)
        return np.asarray(self.starts + days.astype("timedelta64[D]"))


def usable_rows(spans: Spans, numbers: Sequence[int], as_of: date | None, log: Log) -> Rows:
    """Leave out what is cancelled, unknown or impossible, and see the rest as it stood on `as_of`."""
    statuses = np.array(spans.statuses)
    starts, days = np.array(spans.starts, dtype="datetime64[D]"), np.array(spans.days, dtype=np.float64)
    rows = Rows(np.array(numbers), starts, days, statuses == "running", np.ones(len(days), dtype=np.bool_))
    rows.leave_out(statuses == "cancelled", "cancelled", "Cancelled.")
    rows.leave_out(rows.running & np.isnan(days), "no-outcome", "Running, with no start date.")
    rows.leave_out(np.isnan(days), "no-outcome", "No duration. If still under way, give the status 'running'.")
    if as_of:
        rows.leave_out(starts >= np.datetime64(as_of), "after-as-of", f"Not started before {as_of}.")
    rows.leave_out(days <= 0, "impossible", "The duration is zero or negative.")
    rows.leave_out(days > MAX_DAYS, "impossible", "The duration is over 100 years.")
    rows.leave_out(_is_far(starts), "impossible", f"The start is not from {FIRST_DATE.year} to {LAST_DATE.year}.")
    # A month's grace, for durations that were rounded up.
    latest = np.datetime64(min(max(date.today(), as_of or FIRST_DATE), LAST_DATE)) + 31
    is_to_come = (rows.ends() > latest) & ~rows.running
    rows.leave_out(is_to_come, "impossible", "The end is in the future. If under way, give the status 'running'.")
    if as_of and (later := rows.ends() > np.datetime64(as_of)).any():
        # Leaving them out would keep only the quick projects.
        rows.days = np.where(later, (np.datetime64(as_of) - starts).astype(np.float64), days)
        rows.running = rows.running | later
        log.note(
            f"Not finished by {as_of}, so counted as running on that day: {row_list(rows.numbers[later].tolist())}."
        )
    return rows


def leave_out_impossible_inputs(rows: Rows, columns: list[Column]) -> None:
    for column in columns:
        if column.field.kind == "date":
            rows.leave_out(_is_far(column.values), "impossible", f"'{column.field.id}' is centuries away.")
        elif column.field.kind == "number" and {"planned", *SIZES}.intersection(words(column.field.id)):
            negative = column.values < 0
            if negative.mean() <= 0.05:  # with more, the column is a difference of some kind
                rows.leave_out(negative, "impossible", f"'{column.field.id}' is negative.")


def leave_out_duplicates(rows: Rows, ids: Sequence[str | None], contents: Sequence[Content], log: Log) -> None:
    """Of rows that share an id the last counts, as a correction would. Twins under different ids may be real."""
    is_named = np.array([name is not None for name in ids])
    superseded = _repeats(ids[::-1], (rows.kept & is_named)[::-1])[::-1]
    rows.leave_out(superseded, "duplicate", "A later row has the same id.")
    twins = _repeats(contents, rows.kept)
    # In a coarse table, say of kind and whole months, different projects are bound to look alike.
    if (twins & ~is_named).any() and _is_detailed(contents):
        rows.leave_out(twins & ~is_named, "duplicate", "The same as an earlier row.")
    if (twins := twins & rows.kept).any():
        where = row_list(rows.numbers[twins].tolist())
        log.note(f"Kept, though they look the same as an earlier project: {where}. Delete any that is a duplicate.")


def _is_detailed(contents: Sequence[Content]) -> bool:
    """Whether some column has many values, and far more rows match than the columns' own repeats would explain."""
    columns, rows = [Counter(values) for values in zip(*contents, strict=True)], Counter(contents)

    def chance_of_match(counts: Counter[Any]) -> float:
        return sum(math.comb(count, 2) for count in counts.values()) / math.comb(len(contents), 2)

    is_varied = any(len(column) > 0.8 * len(rows) for column in columns)
    return is_varied and math.prod(map(chance_of_match, columns)) < 0.05 * chance_of_match(rows)


def _repeats(items: Sequence[Hashable], among: Mask) -> Mask:
    first: dict[Hashable, int] = {}
    return np.array([bool(among[row]) and first.setdefault(item, row) != row for row, item in enumerate(items)])


def _is_far(days: NDArray[np.datetime64]) -> Mask:
    return (days < np.datetime64(FIRST_DATE)) | (days > np.datetime64(LAST_DATE))
