"""Finds columns that give the answer away: by their name, alone, or paired with another.

A model that learned from one would look excellent and be useless, since a new project does not have it yet. The tests
on values ask for a nearly exact match, so that a merely good predictor, such as the planned time, stays.
"""

from collections.abc import Collection, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.catalogue import DESIGN_IDS
from bidwright.duration.intake.kinds import words
from bidwright.duration.intake.table import Column, describe

Floats = NDArray[np.float64]

_TOLERANCE, _SHARE = 0.025, 0.9  # a match puts this share of projects within this relative error
_FEWEST, _SAMPLE = 20, 300

_PLANNED = {"planned", "plan", "target", "contract", "contractual", "contracted", "estimated", "estimate", "est"}
_PLANNED |= {"scheduled", "original", "baseline", "expected", "initial", "forecast", "promised", "agreed", "due"}
_HISTORY = {"previous", "prior", "past", "historical", "history", "risk", "allowance"}
_EARLIER = {"design", "tender", "bid", "award", "permit", "planning", "procurement", "start"}
_ENDS = {"end", "ended", "finish", "finished", "completion", "completed", "complete", "handover", "closeout"}
_TIME = {"day", "days", "week", "weeks", "month", "months", "quarters", "year", "years", "time", "duration", "date"}
_TRACKED = _TIME | {"cost", "price", "budget", "schedule", "amount", "value", "sum", "account", "contract"}
_CHANGES = {"growth", "variance", "variation", "deviation", "final", "revised", "extension", "extensions", "increase"}
_HINDSIGHT = {"actual", "overrun", "overruns", "delay", "delays", "delayed", "slip", "slippage", "late", "elapsed"}
_HINDSIGHT |= {"outturn", "eot"}
_PHRASES = ("change order", "variation order", "liquidated damages", "實際", "实际", "竣工", "完工", "逾期")
_PLAIN_DURATION = _TIME | {"construction", "project", "total", "build", "in", "calendar", "working", "band", "log"}
_FORESEEN = _PLANNED | {"cost", "price", "budget", "area", "floors", "start"}


def find_leaks(
    columns: list[Column], starts: NDArray[np.datetime64], days: Floats, trusted: Collection[str] = ()
) -> dict[str, str]:
    """Why each leaking column is one, by its id. `days` is NaN for a project that has not finished."""
    leaks = {}
    for column in columns:
        if column.field.id not in trusted and (why := _by_name(column) or _alone(column, starts, days)):
            leaks[column.field.id] = why
    start = describe("start_date", starts)
    numeric = [(each, _as_numbers(each)) for each in (start, *columns) if each.field.kind != "choice"]
    for (one, x), (other, y) in combinations(numeric, 2):
        if not leaks.keys() & {one.field.id, other.field.id} and _match_together(x, y, days):
            for column, partner in _culprits(one, other):
                if column is not start and column.field.id not in trusted:
                    leaks[column.field.id] = f"Together with '{partner.field.id}' it gives the duration almost exactly."
    return leaks


def _by_name(column: Column) -> str | None:
    name = set(words(column.field.id))
    if column.field.id in DESIGN_IDS or name & _HISTORY:
        return None
    is_foreseen = name & (_PLANNED | _EARLIER)
    if name & _ENDS and (column.field.kind == "date" or name & _TIME) and not is_foreseen:
        return "Its name says that it tells when the project ended."
    if "duration" in name and name <= _PLAIN_DURATION:
        return "Its name says that it is the duration itself."
    is_outcome = name & _HINDSIGHT or (name & _CHANGES and name & (_TRACKED | _ENDS))
    has_phrase = any(phrase in " ".join(words(column.field.id)) for phrase in _PHRASES)
    is_hindsight = is_outcome or has_phrase or {"on", "time"} <= name
    if (
        is_hindsight
        and not name & _EARLIER
        and not any(word in column.field.id for word in ("預", "预", "計畫", "计划"))
    ):
        return "Its name says that it is known only in hindsight."
    return None


def _alone(column: Column, starts: NDArray[np.datetime64], days: Floats) -> str | None:
    values = _as_numbers(column)
    rows = np.flatnonzero(~np.isnan(values + days))
    if len(rows) < _FEWEST:
        return None
    x, y = values[rows], days[rows]
    if _is_cut_from(x, y):
        return "Its values sort the projects by duration without error."
    if column.field.kind == "number":
        if _fits([x], y) or ((x > 0).all() and _fits([np.log(x)], y, in_logs=True)):
            return "Alone it gives the duration almost exactly."
        first, last = (_years(starts[rows] + after) for after in (0, y.astype("timedelta64[D]")))
        if np.mean(x == last) >= _SHARE > np.mean(x == first):
            return "It is the year in which the project ended."
    return None


def _is_cut_from(x: Floats, days: Floats) -> bool:
    """Whether x is the duration rounded or put in bands. Kinds of work that differ widely leave gaps; bands touch."""
    order = np.lexsort((x, days))
    x, logs = x[order], np.log(days[order])
    levels, steps = len(np.unique(x)), np.flatnonzero(np.diff(x))
    if levels < 2 or len(steps) > levels - 1:
        return False
    if levels > len(x) / 2:  # distinct values make runs of one in any order
        return bool((np.diff(x) >= 0).all() or (np.diff(x) <= 0).all()) and logs[0] < logs[-1]
    widths = logs[np.append(steps, len(x) - 1)] - logs[np.insert(steps + 1, 0, 0)]
    smallest = np.diff([-1, *steps, len(x) - 1]).min()
    return levels >= 8 or bool(smallest >= 4 and np.median(np.diff(logs)[steps]) < 0.1 * np.median(widths))


def _match_together(x: Floats, y: Floats, days: Floats) -> bool:
    """Sums, differences and products are found by the first fit, and ratios by the others."""
    rows = np.flatnonzero(~np.isnan(x + y + days))
    if len(rows) < _FEWEST:
        return False
    rows = rows[:: max(1, len(rows) // _SAMPLE)]
    x, y, days = x[rows], y[rows], days[rows]
    if min(np.ptp(x), np.ptp(y)) == 0:
        return False
    with np.errstate(all="ignore"):
        centred = (x - x.mean()) * (y - y.mean())
        return _fits([x, y, centred], days) or any(_fits([ratio], days) for ratio in (x / y, y / x))


def _fits(terms: list[Floats], days: Floats, *, in_logs: bool = False) -> bool:
    """Whether a least-squares fit, repeated without its worst rows, reproduces nearly every duration."""
    with np.errstate(all="ignore"):
        design = np.column_stack([np.ones_like(days), *((term - term.mean()) / term.std() for term in terms)])
    if not np.isfinite(design).all():
        return False
    # Either way a residual is a relative error.
    design, target = (design, np.log(days)) if in_logs else (design / days[:, None], np.ones_like(days))
    rows = np.arange(len(days))
    for _ in range(3):
        errors = np.abs(design @ np.linalg.lstsq(design[rows], target[rows])[0] - target)
        rows = np.argsort(errors)[: int(_SHARE * len(days))]
    # Where nearly all projects take the same time, anything would fit.
    spread = np.sort(np.abs(np.log(days / np.median(days))))[len(rows) - 1]
    return bool(errors[rows[-1]] < min(_TOLERANCE, spread / 10))


def _culprits(one: Column, other: Column) -> Iterator[tuple[Column, Column]]:
    """The more suspect of a pair, with its partner; both, if nothing tells them apart."""

    def suspicion(column: Column) -> tuple[int, float]:
        name, values = set(words(column.field.id)), _as_numbers(column)
        is_rate = bool(name & {"per", "rate", "ratio", "pct", "percent", "daily", "monthly"})
        lateness = float(np.nanmean(values)) if one.field.kind == other.field.kind == "date" else 0
        return is_rate + bool(np.nanmin(values) <= 0) - bool(name & _FORESEEN), lateness

    for column, partner in ((one, other), (other, one)):
        if partner.field.id == "start_date" or suspicion(column) >= suspicion(partner):
            yield column, partner


def _as_numbers(column: Column) -> Floats:
    values: Any = column.values
    if column.field.kind == "choice":
        codes = {label: float(code) for code, label in enumerate(column.field.choices or ())}
        return np.array([codes.get(label) for label in values], dtype=np.float64)
    return np.where(np.isnan(values), np.nan, values.astype(np.float64))


def _years(days: NDArray[np.datetime64]) -> NDArray[np.int64]:
    return days.astype("datetime64[Y]").astype(np.int64) + 1970
