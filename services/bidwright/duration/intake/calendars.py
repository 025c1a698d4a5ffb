"""Finds columns that say when a project took place, other than its start date.

The recent projects that have finished are the quick ones. Training allows for that along the start date alone, so any
other calendar would teach the model a speed-up that never happened.
"""

import re
from datetime import date

import numpy as np

from bidwright.duration.intake.profiles import MOST, Floats, Profile, share

_YEAR = re.compile(r"\D{0,10}(19[5-9]\d|20\d\d)(?:\.0|年度?|\W?Q[1-4]|[-/]\d\d|[-/]20\d\d)?", re.IGNORECASE)
_DAYS_A_YEAR = 365.2425


def why_a_calendar(column: Profile, rows: np.ndarray, starts: Floats) -> str | None:
    """Where there are starts a date is no calendar, since it is counted in days from them."""
    years = years_named(column)
    if np.isnan(starts).all():
        is_calendar = column.form == "date" or years is not None
        return (
            "With no start, a date could give the end away or make recent projects look quick." if is_calendar else None
        )
    if years is None:
        return None
    apart = np.abs(years[rows] - year_of(starts))
    # A budget year or the year of the award may be one off. A season and its year is a date in words.
    if column.is_worded or share(apart[~np.isnan(apart)] <= 1) > MOST:
        return "It dates the project, as the start does. It would make recent projects look quick."
    return None


def year_of(days: Floats) -> Floats:
    return np.floor(2000 + (days + 0.5 - date(2000, 1, 1).toordinal()) / _DAYS_A_YEAR)


def years_named(column: Profile) -> Floats | None:
    """The year that each value names, if nearly all name one: 2014, FY2014, 2014/15 or Spring 2014."""
    if column.form not in ("number", "label") or not 0 < column.distinct <= 500:
        return None
    years = {label: float(found[1]) for label in column.label_counts if (found := _YEAR.fullmatch(label))}
    if len(years) <= MOST * (len(column.label_counts) - (len(years) > 2)):  # one label may stand for no year
        return None
    return np.array([years.get(label or "") for label in column.labels], dtype=np.float64)
