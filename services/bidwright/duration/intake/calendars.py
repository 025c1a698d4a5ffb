"""Finds columns that say when a project took place, other than its start date.

The recent projects that have finished are the quick ones. Training allows for that along the start date alone, so any
other calendar would teach the model a speed-up that never happened.
"""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.table import Column, SetAside

_YEAR = re.compile(r"(?:FY|Q[1-4])?\W*(19[5-9]\d|20\d\d)(?:\.0|年度?|\W?Q[1-4]|[-/]\d\d|[-/]20\d\d)?", re.IGNORECASE)
_SHARE = 0.9
_NO_START = (
    "With no start_date, a date could give the end away or make recent projects look quick. "
    "If it is the day on which work began, rename it start_date."
)
_RESTATED = "It is about the year of the start, which the model has. It would make recent projects look quick."


def find_calendars(columns: list[Column], starts: NDArray[np.datetime64], trusted: Collection[str]) -> list[SetAside]:
    """Where there are starts a date is no calendar, since it is counted in days from them."""
    has_starts, found = not np.isnat(starts).all(), []
    for column in columns:
        if column.field.id in trusted:
            continue
        years = _years(column)
        if not has_starts and (column.field.kind == "date" or years is not None):
            found.append(SetAside(column.field.id, "calendar", _NO_START))
        elif years is not None and _is_year_of(years, starts):
            found.append(SetAside(column.field.id, "calendar", _RESTATED))
    return found


def year_of(days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    return np.where(np.isnat(days), np.nan, days.astype("datetime64[Y]").astype(np.int64) + 1970)


def _years(column: Column) -> NDArray[np.float64] | None:
    """The year that each value names, if all of them name one: 2014, FY2014, 2014/15 or 2014 Q3."""
    if column.field.kind == "date":
        return None
    values, years = column.plain(), {}
    for value in set(values) - {None}:
        if not (match := _YEAR.fullmatch(str(value))):
            return None
        years[value] = float(match[1])
    return np.array([years.get(value, np.nan) for value in values]) if years else None


def _is_year_of(years: NDArray[np.float64], starts: NDArray[np.datetime64]) -> bool:
    """A budget year or the year of the award may be one off."""
    apart = np.abs(years - year_of(starts))
    return bool((apart <= 1).sum() > _SHARE * (~np.isnan(apart)).sum())
