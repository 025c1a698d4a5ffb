"""The default model: for each criterion the effects, the doubt about them, and the width of its intervals."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from bidwright.schemas.selector import CRITERIA
from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS, Prior
from bidwright.selector.method.scoring import possible
from bidwright.selector.training.recency import Memory, follow_drift

# How many records the prior's idea of a typical answer, of an interval's shape and of symmetry are each worth.
TYPICAL_WORTH = 5
SHAPE_WORTH = 10
SYMMETRY_WORTH = 100
LONG_TAIL_SKEW = 0.25

# A 1% chance of any false driver, over every column and criterion.
DRIVER_Z = NormalDist().inv_cdf(1 - 0.01 / (2 * len(COLUMNS) * len(CRITERIA)))


@dataclass(frozen=True)
class CriterionFit:
    """Vectors hold the baseline, which is the estimate for typical answers, and then one entry a column."""

    effects: Array
    variances: Array
    blank_variances: Array
    """For each column, what leaving it unanswered adds to the doubt."""
    noise: float
    reach: tuple[float, float]
    """The interval's ends, in standard deviations of noise and doubt together."""
    memory: Memory


@dataclass(frozen=True)
class Fit:
    typical: Array
    spread: Array
    """The variance of each column about its typical value."""
    criteria: list[CriterionFit]

    def estimate(self, answers: Array) -> Array:
        return possible(design(answers, self.typical) @ np.array([each.effects for each in self.criteria]).T)


def fit(history: History) -> Fit:
    """With no records this is the prior."""
    answered = TYPICAL_WORTH + (~np.isnan(history.answers)).sum(axis=0)
    typical = np.nansum(history.answers, axis=0) / answered
    general = np.array([column.variance for column in COLUMNS])
    spread = (TYPICAL_WORTH * general + np.nansum((history.answers - typical) ** 2, axis=0)) / answered
    return Fit(typical, spread, [_fit_criterion(history, index, typical, spread) for index in range(len(CRITERIA))])


def design(answers: Array, typical: Array) -> Array:
    """A one, then each answer's distance from the typical one. A blank counts as typical."""
    return np.insert(np.nan_to_num(answers - typical), 0, 1.0, axis=1)


def drivers(history: History, model: Fit) -> list[tuple[int, int]]:
    """The (criterion, column) pairs whose effect the records establish when the prior expects none anywhere."""
    found = []
    for index, fitted in enumerate(model.criteria):
        known, prior = history.knowing(index), PRIORS[CRITERIA[index]]
        sceptic = replace(prior, effects=np.r_[fitted.effects[0], np.zeros(len(COLUMNS))])
        alone = fitted.memory.regress(known, design(known.answers, model.typical), known.outcomes[:, index], sceptic)
        clear = np.abs(alone.effects) > DRIVER_Z * np.sqrt(alone.covariance.diagonal())
        found += [(index, int(column)) for column in np.flatnonzero(clear[1:])]
    return found


def _fit_criterion(history: History, index: int, typical: Array, spread: Array) -> CriterionFit:
    known, prior = history.knowing(index), PRIORS[CRITERIA[index]]
    rows = design(known.answers, typical)
    # The prior's baseline is for middling answers, so the regression is about those, and is moved afterwards.
    memory, posterior = follow_drift(known, rows + np.r_[0.0, typical], known.outcomes[:, index], prior)
    recency = memory.weights(known)
    centre = np.r_[1.0, typical]
    skew = _quantiles(posterior.left_out, recency, [0.5])[0] * recency.sum() / (recency.sum() + SYMMETRY_WORTH)
    effects = np.r_[centre @ posterior.effects + skew, posterior.effects[1:]]
    variances = np.r_[centre @ posterior.covariance @ centre, posterior.covariance.diagonal()[1:]]

    # A blank may hide any answer, so it carries the doubt of the furthest one: answering never widens an interval.
    furthest = ((np.array([column.ends for column in COLUMNS]).T - typical) ** 2).max(axis=0)
    hidden = effects[1:] ** 2 * spread
    blank_variances = hidden + variances[1:] * furthest
    blanks = np.isnan(known.answers)
    # What the records' own blanks hid is in their scatter, and must not be counted twice.
    counted = float((blanks @ hidden).sum()) / (len(known) + SHAPE_WORTH)
    noise = max(posterior.scatter**2 - counted, posterior.scatter**2 / 4)
    deviations = np.sqrt(noise + rows**2 @ variances + blanks @ blank_variances)
    reach = _reach((posterior.left_out - skew) / deviations, recency, prior)
    return CriterionFit(effects, variances, blank_variances, noise, reach, memory)


def _reach(errors: Array, recency: Array, prior: Prior) -> tuple[float, float]:
    """The tenth and ninetieth percentiles of the records' standardised errors, pooled with the prior's shape."""
    shape = np.array([NormalDist().inv_cdf(share) for share in np.arange(1, 1000) / 1000])
    if prior.long_tail:
        shape = np.expm1(LONG_TAIL_SKEW * shape) / LONG_TAIL_SKEW
    weights = np.r_[recency, np.full(len(shape), SHAPE_WORTH / len(shape))]
    low, high = _quantiles(np.r_[errors, shape], weights, [0.1, 0.9])
    return min(low, 0.0), max(high, 0.0)


def _quantiles(values: Array, weights: Array, shares: list[float]) -> list[float]:
    if not len(values):
        return [0.0] * len(shares)
    return list(np.quantile(values, shares, weights=weights, method="inverted_cdf").tolist())
