"""Of amounts that lie close together, only the first was known at the start. Their differences are changes."""

from itertools import combinations

import numpy as np

from bidwright.duration.intake import fits
from bidwright.duration.intake.fits import FEWEST
from bidwright.duration.intake.hindsight.evidence import Evidence
from bidwright.duration.intake.hindsight.headers import by_header, doubt_by_header, is_plan
from bidwright.duration.intake.profiles import FEW_VALUES, MOST, Floats, Profile, share

_LEAST_AMOUNT = 1000
_MOST_AMOUNTS = 20  # each is compared with each
_CLOSE = 0.5  # the median of |ln(one / other)|
_ROUNDING = 2  # units of money
_OFTEN = 0.03


def find_revisions(evidence: Evidence) -> dict[Profile, str]:
    amounts = {each: values for each in evidence.columns if _is_amount(each, values := evidence.values(each))}
    reasons = {
        each: "It is often zero, and otherwise up or down, as a change is."
        for each in evidence.columns
        if _is_a_change(each, evidence.values(each))
    }
    in_order = sorted(list(amounts)[:_MOST_AMOUNTS], key=_order_of_origin)
    close = [(first, later) for first, later in combinations(in_order, 2) if _are_close(amounts[first], amounts[later])]
    for first, later in close:
        difference = np.abs(amounts[first] - amounts[later])
        for column in in_order:
            misses = np.abs(np.abs(amounts[column]) - difference)
            misses = misses[~np.isnan(misses)]
            if column not in (first, later) and len(misses) >= FEWEST and share(misses <= _ROUNDING) > MOST:
                reasons[column] = f"It is the difference between '{later.name}' and '{first.name}'."
    for first, later in reversed(close):
        # Two plans may lie close, as an estimate and an award do. But a revision often leaves the figure as it was.
        is_another_plan = is_plan(later) and not later.hints <= first.hints
        if not is_another_plan or fits.is_put_off(amounts[later] - amounts[first]):
            reasons[later] = f"It looks like a later figure for '{first.name}'."
    return reasons


def _is_amount(column: Profile, values: Floats) -> bool:
    """A change is zero in most rows, so a quarter of them is enough."""
    is_measured = column.form == "number" and not column.says("size") and column.distinct > FEW_VALUES
    return is_measured and share(np.abs(values) > _LEAST_AMOUNT) > 1 / 4


def _is_a_change(column: Profile, values: Floats) -> bool:
    signs = values < 0, values == 0, values > 0
    return column.form == "number" and column.distinct > FEWEST and min(map(share, signs)) > _OFTEN


def _are_close(one: Floats, other: Floats) -> bool:
    """Far closer to each other than either is to its own median."""
    both = (one > 0) & (other > 0)
    if both.sum() < FEWEST:
        return False
    return bool(np.median(np.abs(np.log(one[both] / other[both]))) < min(_CLOSE, fits.error(one[both]) / 2))


def _order_of_origin(column: Profile) -> tuple[bool, bool, int]:
    """Where the headers do not say, an export gives the original figure before its revisions."""
    return bool(by_header(column) or doubt_by_header(column)), not is_plan(column), column.cells.position
