"""Finds columns that give the answer away: by their name, alone, or paired with another.

A model that learned from one would look excellent and be useless, since a new project does not have it yet. The tests
on values ask for a nearly exact match, so that a merely good predictor, such as the planned time, stays. So does a size
that the duration follows by a law, however closely.
"""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.calendars import year_of
from bidwright.duration.intake.fits import SHARE, Floats, miss, miss_together
from bidwright.duration.intake.kinds import SIZES, words
from bidwright.duration.intake.names import FORESEEN, RATES, TIME, hindsight_in_name, is_planned
from bidwright.duration.intake.table import Column, describe
from bidwright.tables.log import Log

_TOLERANCE = 0.025  # a match puts `SHARE` of the projects within this relative error
_SLIPS = 0.03  # the share of projects that may be in the wrong band
_FEWEST, _GLANCE, _SAMPLE = 20, 50, 300  # numbers of projects


def find_leaks(
    columns: list[Column], starts: NDArray[np.datetime64], days: Floats, trusted: Collection[str], log: Log
) -> dict[str, str]:
    """Why each leaking column is one, by its id. `days` is NaN for a project that has not finished."""
    start = describe("start_date", starts)
    leaks, partners = {}, [start]
    for column in columns:
        name, by_name, by_values = column.field.id, hindsight_in_name(column), _alone(column, days)
        by_values = by_values or _tells_the_end(column, starts, days)
        if name not in trusted and (why := by_name or by_values):
            if by_name or not _is_size(column, days):
                leaks[name] = why
                continue
            log.note(f"The duration follows '{name}' almost exactly. It is kept, since its name says it is a size.")
        elif name not in trusted and _waits_for_the_end(column, days):
            log.note(f"Finished projects have '{name}', and no running one does. Is it known only at the end?")
        # What gives the duration alone would give it beside anything.
        if column.field.kind != "choice" and not by_values:
            partners.append(column)
    for one, other in _matching_pairs(partners, days):
        if not leaks.keys() & {one.field.id, other.field.id} and not (_is_size(one, days) and _is_size(other, days)):
            for column, partner in _culprits(one, other):
                if column is not start and column.field.id not in trusted:
                    leaks[column.field.id] = f"Together with '{partner.field.id}' it gives the duration almost exactly."
    rest = [column for column in columns if column.field.id not in leaks]
    for column, plan in _grades_of_lateness(rest, starts, days):
        if column.field.id not in trusted:
            leaks[column.field.id] = f"It tells how the duration turned out against '{plan.field.id}'."
    return leaks


def _is_size(column: Column, days: Floats) -> bool:
    """Named as one, and not in proportion to the duration, as the cost of running a site would be."""
    name = set(words(column.field.id))
    if column.field.kind != "number" or not name & SIZES or name & (TIME | RATES):
        return False
    rates = (column.values / days)[~np.isnan(column.values + days)]
    return bool(np.mean(np.abs(rates - np.median(rates)) <= 2 * _TOLERANCE * np.median(rates)) < SHARE)


def _waits_for_the_end(column: Column, days: Floats) -> bool:
    running, known = np.isnan(days), column.known
    return bool(running.sum() >= 5 and not known[running].any() and known[~running].mean() >= SHARE)


def _alone(column: Column, days: Floats) -> str | None:
    values = _as_numbers(column)
    rows = np.flatnonzero(~np.isnan(values + days))
    if len(rows) < _FEWEST:
        return None
    x, y = values[rows], days[rows]
    if _sorts_by_duration(x, y):
        return "Its values sort the projects by duration without error."
    if _is_banded(x, y):
        return "Its values are bands of the duration."
    if column.field.kind == "number":
        in_logs = miss([np.log(x)], y, in_logs=True) if (x > 0).all() else np.inf
        if min(miss([x], y), in_logs) < _tolerance(y):
            return "Alone it gives the duration almost exactly."
    return None


def _tells_the_end(column: Column, starts: NDArray[np.datetime64], days: Floats) -> str | None:
    """A promised end that is always kept looks the same, so only its name can save it."""
    name, values, first = column.field.id, _as_numbers(column), _as_numbers(describe("start_date", starts))
    rows = _spread_out(values + first + days, _SAMPLE)
    if len(rows) < _FEWEST or is_planned(name):
        return None
    x, first, starts, days = values[rows], first[rows], starts[rows], days[rows]
    if column.field.kind == "date":
        is_late = x - first >= (1 - 2 * _TOLERANCE) * days
        return "It is a day at or after the end of the project." if is_late.mean() >= SHARE else None
    if np.mean(x == year_of(starts + days.astype("timedelta64[D]"))) >= SHARE > np.mean(x == year_of(starts)):
        return "It is the year in which the project ended."
    # A period of any calendar, such as FY2014 or 201403, roughly follows the starts too. A kind of work does not.
    by_start, by_end = _out_of_order(x, first), _out_of_order(x, first + days)
    if len(np.unique(x)) >= 4 and 0.01 < by_start < 0.3 and by_end < by_start / 10:
        return "It sorts the projects by when they ended."
    return None


def _out_of_order(x: Floats, y: Floats) -> float:
    """Of the pairs of projects that x tells apart, the share that y puts the other way round."""
    is_less = x[:, None] < x
    return float((is_less & (y[:, None] > y)).sum() / max(is_less.sum(), 1))


def _grades_of_lateness(
    columns: list[Column], starts: NDArray[np.datetime64], days: Floats
) -> Iterator[tuple[Column, Column]]:
    """Columns such as 'on time: yes or no', each with the planned time or date that it is judged against."""
    first, plans = _as_numbers(describe("start_date", starts)), []
    for column in (each for each in columns if each.field.kind != "choice"):
        lengths = _as_numbers(column) - (first if column.field.kind == "date" else 0)
        ratios = days / np.where(lengths > 0, lengths, np.nan)
        known = ~np.isnan(ratios)
        if known.sum() >= _FEWEST and np.log(ratios[known]).std() < 0.9 * np.log(days[known]).std():
            plans.append((column, ratios))
    for column in columns:
        x = _as_numbers(column)
        for plan, ratios in plans:
            rows = _spread_out(x + ratios, _SAMPLE)
            if column is not plan and len(rows) >= _FEWEST and _is_banded(x[rows], ratios[rows]):
                yield column, plan


def _sorts_by_duration(x: Floats, days: Floats) -> bool:
    """Whether x has many values, each for its own stretch of durations, as a rounded copy would."""
    x = x[np.lexsort((x, days))]
    levels, steps = len(np.unique(x)), np.diff(x)
    if levels > len(x) / 2:  # distinct values make runs of one in any order
        return bool((steps >= 0).all() or (steps <= 0).all()) and days.min() < days.max()
    return bool(levels >= 8 and np.count_nonzero(steps) < levels and days.min() < days.max())


def _is_banded(x: Floats, days: Floats) -> bool:
    """Bands cut through the thick of the durations. Kinds of work that differ widely meet where those are sparse."""
    order = np.argsort(days)
    logs, (levels, codes) = np.log(days[order]), np.unique(x[order], return_inverse=True)
    if not 2 <= len(levels) <= 12:
        return False
    ranks = np.argsort(np.argsort([np.median(logs[codes == code]) for code in range(len(levels))]))[codes]
    # Each cut is put where it misplaces the fewest projects.
    cuts = sorted(1 + int(np.argmax(np.cumsum(np.where(ranks < rank, 1, -1)))) for rank in range(1, len(levels)))
    slips = np.mean(np.searchsorted(cuts, np.arange(len(x)), side="right") != ranks)
    if slips > (_SLIPS if len(levels) > 2 else _SLIPS / 4):
        return False
    # The stretch that some projects cover about each cut, and that as many cover amid the band on either side.
    at_cuts, amid_bands = 0.0, 0.0
    for low, cut, high in zip([0, *cuts[:-1]], cuts, [*cuts[1:], len(x)], strict=True):
        if (reach := min(cut - low, high - cut) // 3) >= 2:
            at_cut, *amid = (np.ptp(logs[at - reach : at + reach]) for at in (cut, (low + cut) // 2, (cut + high) // 2))
            at_cuts, amid_bands = at_cuts + at_cut, amid_bands + max(amid)
    return bool(at_cuts < (1 if slips else 1.25) * amid_bands)


def _matching_pairs(columns: list[Column], days: Floats) -> Iterator[tuple[Column, Column]]:
    """A glance at a few projects rules out nearly all pairs, many at a time. The rest get the full test."""
    values = np.array([_above_its_floor(_as_numbers(column)) for column in columns])
    for first, x in enumerate(values[:-1]):
        rows = _spread_out(x + days, _GLANCE)
        if len(rows) < _FEWEST:
            continue
        others = values[first + 1 :, rows]
        is_unclear = (~np.isnan(others)).sum(axis=1) < _FEWEST
        is_near = miss_together(x[rows], others, days[rows], share=0.7) < 2 * _TOLERANCE
        for second in first + 1 + np.flatnonzero(is_unclear | is_near):
            if _match_together(x, values[second], days):
                yield columns[first], columns[second]


def _above_its_floor(values: Floats) -> Floats:
    """An extension of time is zero for every project that was not late, and exact only for the others."""
    return values if (values < 0).any() else np.where(values == 0, np.nan, values)


def _match_together(x: Floats, y: Floats, days: Floats) -> bool:
    """Each must add something, or a strong predictor and luck would convict its partner."""
    rows = _spread_out(x + y + days, _SAMPLE)
    if len(rows) < _FEWEST:
        return False
    x, y, days = x[rows], y[rows], days[rows]
    together = miss_together(x, y, days)
    return bool(together < _tolerance(days) and together < min(miss([x], days), miss([y], days)) / 2)


def _spread_out(values: Floats, most: int) -> NDArray[np.intp]:
    """Rows with a value, from all parts of the table."""
    rows = np.flatnonzero(~np.isnan(values))
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(np.intp)]


def _tolerance(days: Floats) -> float:
    """Where nearly all projects take the same time, anything would fit."""
    return min(_TOLERANCE, float(np.quantile(np.abs(np.log(days / np.median(days))), SHARE, method="lower")) / 10)


def _culprits(one: Column, other: Column) -> Iterator[tuple[Column, Column]]:
    """The more suspect of a pair, with its partner; both, if nothing tells them apart."""

    def suspicion(column: Column) -> tuple[int, float]:
        name, values = set(words(column.field.id)), _as_numbers(column)
        lateness = float(np.nanmean(values)) if one.field.kind == other.field.kind == "date" else 0
        return bool(name & RATES) + bool(np.nanmin(values) <= 0) - bool(name & FORESEEN), lateness

    for column, partner in ((one, other), (other, one)):
        if partner.field.id == "start_date" or suspicion(column) >= suspicion(partner):
            yield column, partner


def _as_numbers(column: Column) -> Floats:
    values: Any = column.values
    if column.field.kind == "choice":
        codes = {label: float(code) for code, label in enumerate(column.field.choices or ())}
        return np.array([codes.get(label) for label in values], dtype=np.float64)
    return np.where(np.isnan(values), np.nan, values.astype(np.float64))
