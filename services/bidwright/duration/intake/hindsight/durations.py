"""Tests of whether a column gives away the durations of the finished projects."""

import numpy as np

from bidwright.duration.intake import fits
from bidwright.duration.intake.calendars import year_of
from bidwright.duration.intake.fits import FEWEST
from bidwright.duration.intake.hindsight.evidence import Evidence
from bidwright.duration.intake.hindsight.headers import is_plan, is_size
from bidwright.duration.intake.profiles import FEW_VALUES, MOST, Floats, Profile, share

_EXACT = 0.01  # the relative error that rounding leaves
# Durations grow about as the cube root of a size, and in step with anything that is itself a length of time.
_SIZE_POWER, _IN_STEP = 0.65, 0.95
_COMPARED = 300  # projects, each with each
# The share of pairs that a calendar puts out of the order of their starts. A kind of work puts half.
_ROUGHLY_IN_ORDER = (0.01, 0.3)


def gives_duration(column: Profile, evidence: Evidence) -> str | None:
    days, values = evidence.finished(evidence.values(column))
    if len(days) < FEWEST or not (baseline := fits.error(days)):
        return None
    if fits.are_bands(values, days):
        return "Its values are bands of the duration."
    if column.form == "label" or (alone := fits.error(days, values)) > baseline / 2:
        return None
    power = fits.elasticity(days, values)
    if alone < _EXACT and _IN_STEP < power < 1 / _IN_STEP:
        return "It is in proportion to the duration, almost exactly."
    if is_plan(column) or is_size(column) or 0 < power < _SIZE_POWER:
        return None
    return f"It is neither a plan nor a size, and alone it cuts the error by {1 - alone / baseline:.0%}."


def dates_the_end(column: Profile, evidence: Evidence) -> str | None:
    """A period of any calendar, such as FY2014 or 201403, follows the starts roughly and the ends ten times better."""
    if column.form == "date" or column.distinct < 3 or is_plan(column):
        return None
    days, values, starts = (each[:_COMPARED] for each in evidence.finished(evidence.values(column), evidence.starts))
    if len(days) < FEWEST:
        return None
    by_start, by_end = fits.discord(values, starts), fits.discord(values, starts + days)
    is_its_period = _ROUGHLY_IN_ORDER[0] < by_start < _ROUGHLY_IN_ORDER[1] and by_end < by_start / 10
    is_its_year = share(values == year_of(starts + days)) > MOST > share(values == year_of(starts))
    return "It tells when the project ended." if is_its_period or is_its_year else None


def measures_against_another(column: Profile, evidence: Evidence) -> str | None:
    """Such as an overrun, a cost for each day, or 'on time: yes'."""
    is_graded = column.distinct <= FEW_VALUES
    if is_plan(column) or is_size(column) or (column.form == "label" and not is_graded):
        return None
    for partner in evidence.partners:
        days, values, other = evidence.finished(evidence.values(column), evidence.values(partner))
        if (
            partner is not column
            and len(days) >= FEWEST
            and (_grades if is_graded else _completes)(days, values, other)
        ):
            return f"It tells how the duration turned out against '{partner.name}'."
    return None


def marks_the_late(column: Profile, evidence: Evidence) -> str | None:
    """An extension of time, or a count of them, is zero unless the work outlasted its plan. No plan is often zero."""
    if column.form != "number" or column.distinct < 3:
        return None
    for partner in evidence.partners:
        days, values, plan = evidence.finished(np.nan_to_num(evidence.values(column)), evidence.values(partner))
        if len(days) >= FEWEST and _is_a_time(days, plan):
            lateness = days / np.where(plan > 0, plan, np.nan)
            chance, z_score = fits.precedence(lateness[values > 0], lateness[values == 0])
            if chance > MOST and z_score > fits.SIGNIFICANT:
                return f"It is zero unless the work ran late against '{partner.name}'."
    return None


def _is_a_time(days: Floats, values: Floats) -> bool:
    return abs(fits.elasticity(days, values) - 1) < 0.5


def _grades(days: Floats, values: Floats, plan: Floats) -> bool:
    rows = plan > 0
    return _is_a_time(days, plan) and fits.are_bands(values[rows], days[rows] / plan[rows])


def _completes(days: Floats, values: Floats, other: Floats) -> bool:
    """Two honest inputs may also halve each other's error. So it must be a change, or the lesser of an exact pair."""
    # An extension of time is zero for every project that was not late, and exact only for the others.
    is_change, moved = share(values > 0) < MOST, values != 0
    if moved.sum() < FEWEST:
        return False
    days, values, other = days[moved], values[moved], other[moved]
    together, own, others = fits.error(days, values, other), fits.error(days, values), fits.error(days, other)
    is_halved = others > 2 * _EXACT and together < min(own, others) / 2
    return is_halved and (is_change or (together < _EXACT and others < own))
