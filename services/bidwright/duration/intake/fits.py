"""The statistics by which columns are judged."""

import numpy as np

from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.profiles import FEW_VALUES, MOST, share

FEWEST = 20  # projects to judge by
SIGNIFICANT = 3  # standard errors, since every column of a table is tested
_OFTEN = 0.15  # of the projects
# The share of projects that may be in the wrong one of several bands. Two bands fit by chance more easily.
_MISPLACED, _MISPLACED_OF_TWO = 0.03, 0.0075


def precedence(one: Floats, other: Floats) -> tuple[float, float]:
    """The chance that a value of `one` exceeds a value of `other`, and its z-score (Mann and Whitney)."""
    one, other = one[~np.isnan(one)], np.sort(other[~np.isnan(other)])
    if not (one.size and other.size):
        return 0.5, 0.0
    below = np.searchsorted(other, one, "left") + np.searchsorted(other, one, "right")
    chance = float(below.mean() / (2 * other.size))
    return chance, (chance - 0.5) / float(np.sqrt((one.size + other.size + 1) / (12 * one.size * other.size)))


def error(days: Floats, *columns: Floats) -> float:
    """The typical relative error of the best simple fit to the durations: a power law, or a sum with a product."""
    if not columns:
        return float(np.median(np.abs(np.log(days / np.median(days)))))
    terms = [*columns, np.prod(columns, axis=0)] if len(columns) > 1 else list(columns)
    errors = [_residual(_design(terms) / days[:, None], np.ones_like(days))]
    if all((each > 0).mean() > MOST for each in columns):
        rows = np.all([each > 0 for each in columns], axis=0)
        errors.append(_residual(_design([np.log(each[rows]) for each in columns]), np.log(days[rows])))
    return min(errors)


def elasticity(days: Floats, values: Floats) -> float:
    """The power of the values that the durations follow: about a third for a cost, and one for a length of time."""
    rows = values > 0
    if rows.mean() < MOST or np.ptp(values[rows]) == 0:
        return np.nan
    # A slip at either extreme would tilt the whole line.
    low, high = np.quantile(values[rows], [0.03, 0.97])
    if low < high:
        rows &= (low <= values) & (values <= high)
    return float(np.polyfit(np.log(values[rows]), np.log(days[rows]), 1)[0])


def is_put_off(changes: Floats) -> bool:
    """Whether a date or an amount often stays as it was, and otherwise mostly rises."""
    changes = changes[~np.isnan(changes)]
    return share(changes == 0) > _OFTEN and share(changes > 0) > max(_OFTEN, 2 * share(changes < 0))


def discord(one: Floats, other: Floats) -> float:
    """The share of pairs of projects that `other` ranks the other way round, among the pairs that `one` tells apart."""
    is_less = one[:, None] < one
    return float((is_less & (other[:, None] > other)).sum() / max(is_less.sum(), 1))


def are_bands(labels: Floats, measure: Floats) -> bool:
    """Whether the labels are just ranges of `measure`, such as 'short' and 'long'.

    Real kinds of work may also follow a measure, but few projects lie at the border between two kinds. Many lie at the
    border between two ranges.
    """
    order = np.argsort(measure)
    logs, (levels, codes) = np.log(measure[order]), np.unique(labels[order], return_inverse=True)
    if not 2 <= len(levels) <= FEW_VALUES:
        return False
    ranks = np.argsort(np.argsort([np.median(logs[codes == code]) for code in range(len(levels))]))[codes]
    # Each cut is put where it misplaces the fewest projects.
    cuts = sorted(1 + int(np.argmax(np.cumsum(np.where(ranks < rank, 1, -1)))) for rank in range(1, len(levels)))
    misplaced = np.mean(np.searchsorted(cuts, np.arange(len(logs)), side="right") != ranks)
    if misplaced > (_MISPLACED if len(levels) > 2 else _MISPLACED_OF_TWO):
        return False
    # The stretch that some projects cover about each cut, and that as many cover amid the band on either side.
    at_cuts, amid_bands = 0.0, 0.0
    for low, cut, high in zip([0, *cuts[:-1]], cuts, [*cuts[1:], len(logs)], strict=True):
        if (reach := min(cut - low, high - cut) // 3) >= 2:
            at_cut, *amid = (np.ptp(logs[at - reach : at + reach]) for at in (cut, (low + cut) // 2, (cut + high) // 2))
            at_cuts, amid_bands = at_cuts + at_cut, amid_bands + max(amid)
    return bool(at_cuts < (1 if misplaced else 1.25) * amid_bands)


def _design(terms: list[Floats]) -> Floats:
    """The design matrix: a column of ones, and each term scaled to at most 1."""
    scaled = [term / (np.abs(term).max() or 1) for term in terms]
    return np.column_stack([np.ones_like(terms[0]), *scaled])


def _residual(design: Floats, target: Floats) -> float:
    """The median absolute residual of a least-squares fit, which is repeated without the worst tenth."""
    used = np.ones(len(target), dtype=np.bool_)
    for _ in range(3):
        residuals = np.abs(design @ np.linalg.lstsq(design[used], target[used])[0] - target)
        used = residuals <= np.sort(residuals)[int(MOST * len(target))]
    return float(np.median(residuals))
