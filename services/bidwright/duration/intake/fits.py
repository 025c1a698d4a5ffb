"""The statistics by which columns are judged."""

import numpy as np

from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.profiles import FEW_VALUES, MANY_VALUES, MOST, share

FEWEST = 20  # projects to judge by
SIGNIFICANT = 3  # standard errors, since every column of a table is tested
_OFTEN = 0.15  # of the projects
_RIDGE = 0.3


def precedence(one: Floats, other: Floats) -> tuple[float, float]:
    """The chance that a value of `one` exceeds a value of `other`, and its z-score (Mann and Whitney)."""
    one, other = one[~np.isnan(one)], np.sort(other[~np.isnan(other)])
    if not (one.size and other.size):
        return 0.5, 0.0
    below = np.searchsorted(other, one, "left") + np.searchsorted(other, one, "right")
    chance = float(below.mean() / (2 * other.size))
    return chance, (chance - 0.5) / float(np.sqrt((one.size + other.size + 1) / (12 * one.size * other.size)))


def are_ranges(values: Floats, measure: Floats) -> bool:
    """Whether the values only restate `measure`: in the same order, or as ranges of it, such as 'short' and 'long'."""
    known = ~np.isnan(values + measure)
    order = np.lexsort((values[known], measure[known]))
    values, measure, levels = values[known][order], measure[known][order], len(np.unique(values[known]))
    if len(values) < FEWEST or levels < 2 or len(np.unique(measure)) < max(levels, FEW_VALUES):
        return False
    steps = np.diff(values)
    if levels > FEW_VALUES:
        return min(share(steps < 0), share(steps > 0)) < 0.02 and (steps != 0).sum() < 1.1 * levels
    # Two kinds of work may also differ so much that their durations never overlap, but then a gap lies between them.
    is_gapless = np.diff(measure)[steps != 0].max() < np.ptp(measure) / 5
    is_shared = 1 - np.unique(values, return_counts=True)[1].max() / len(values) > _OFTEN
    return bool((steps != 0).sum() < levels + 0.02 * len(values) and is_gapless and is_shared)


def label_terms(labels: Floats) -> Floats:
    """The terms of a regression for a column of labels: whether a project has each of the commonest."""
    names, counts = np.unique(labels[~np.isnan(labels)], return_counts=True)
    return np.equal.outer(labels, names[np.argsort(-counts)[:MANY_VALUES]]).astype(np.float64)


def number_terms(values: Floats) -> Floats:
    """The terms of a regression for a column of numbers: its logarithm, its rank, and whether it is given."""
    known = np.isfinite(values)
    given = np.sort(values[known]) if known.any() else np.zeros(1)
    filled = np.where(known, values, np.median(given)).clip(*np.quantile(given, [0.01, 0.99]))
    logs = np.log(filled) if filled.min() > 0 else np.arcsinh(filled / (np.abs(filled).mean() or 1))
    terms = np.column_stack([logs, np.searchsorted(given, filled), known])
    return np.asarray((terms - terms.mean(axis=0)) / terms.std(axis=0).clip(min=1e-9), dtype=np.float64)


class QuickFit:
    """A ridge regression of log durations on some terms, to which others can be added one set at a time."""

    def __init__(self, days: Floats, terms: list[Floats]) -> None:
        self._design = np.column_stack([np.ones(len(days)), *terms])
        self._solver = _solver(self._design)
        logs = np.log(days / np.median(days))
        self._misses = logs - self._design @ (self._solver @ logs)
        self._leverage = (self._design * self._solver.T).sum(axis=1)
        self.error = _error(self._misses, self._leverage)

    def error_with(self, terms: Floats) -> float:
        """The error with these terms too. Only the part of them that the others do not explain is fitted."""
        new = terms - self._design @ (self._solver @ terms)
        solver = _solver(new)
        return _error(self._misses - new @ (solver @ self._misses), self._leverage + (new * solver.T).sum(axis=1))


def _solver(design: Floats) -> Floats:
    return np.linalg.solve(design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T).astype(np.float64)


def _error(misses: Floats, leverage: Floats) -> float:
    """The mean miss on a project that is left out of the fit, without the worst tenth."""
    unseen = np.sort(np.abs(misses) / (1 - leverage).clip(min=0.01))
    return max(float(unseen[: int(MOST * len(unseen))].mean()), 1e-6)
