"""One criterion's effects, from the prior and the records: robust Bayesian linear regression.

Three things are learned beside the effects: how far the prior as a whole is to be trusted, how far this agency's
effects stray from it one by one, and how widely outcomes scatter.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bidwright.selector.method.features import Array
from bidwright.selector.method.prior import Prior

# The share of each prior effect by which all of them may be too strong, or too weak, together.
SHARED_DOUBT = 0.35
# How many observations the prior's scatter, and its uncertainties, are worth.
SCATTER_WORTH = 6.0
STRAY_WORTH = 4.0
# Errors follow Student's t, with few degrees of freedom where some outcome lies WILD scatters out, or well might.
LONG_TAIL_FREEDOM = 4.0
SHORT_TAIL_FREEDOM = 30.0
WILD = 4.0
MIN_TO_SEE_TAIL = 30
# The size to expect of a shift in the baseline, in scatters.
SHIFT_SIZE = 2.0
MAX_ROUNDS = 60


@dataclass(frozen=True)
class Posterior:
    effects: Array
    covariance: Array
    scatter: float
    left_out: Array
    """For each record, outcome minus estimate had it been left out."""
    eras: Array
    """For each record, how far its own baseline lies above the present one."""


def regress(design: Array, outcomes: Array, prior: Prior, recency: Array, earlier: NDArray[np.bool]) -> Posterior:
    """Iteratively reweighted least squares, with MacKay's updates for the two variances.

    `design` starts with a column of ones. Records marked in `earlier` have a baseline of their own.
    """
    shared = SHARED_DOUBT * np.r_[0.0, prior.effects[1:]]
    # effects = prior + basis @ steps. The steps are independent a priori: one each, one shared, one for the shift.
    basis = np.c_[np.diag(np.sqrt(prior.uncertainties**2 - shared**2)), shared]
    rows = np.c_[design @ basis, earlier * SHIFT_SIZE * prior.scatter]
    basis = np.c_[basis, np.zeros(len(basis))]
    surprise = outcomes - design @ prior.effects
    # An effect that the records say nothing about keeps the uncertainty that it had.
    strays = np.r_[False, (design[:, 1:] != design[:1, 1:]).any(axis=0), False, False]

    noise, steps, variances = prior.scatter**2, np.zeros(basis.shape[1]), np.ones(basis.shape[1])
    squares = surprise**2
    for _ in range(MAX_ROUNDS):
        wild = (prior.long_tail and len(outcomes) < MIN_TO_SEE_TAIL) or (squares > WILD**2 * noise).any()
        freedom = LONG_TAIL_FREEDOM if wild else SHORT_TAIL_FREEDOM
        weights = recency * (freedom + 1) / (freedom + squares / noise)
        precision = weights / noise
        covariance = np.linalg.inv(np.diag(1 / variances) + (rows.T * precision) @ rows)
        before, steps = steps, covariance @ (rows.T @ (precision * surprise))
        residuals = surprise - rows @ steps
        doubt = ((rows @ covariance) * rows).sum(axis=1)
        squares = residuals**2 + doubt
        noise = (SCATTER_WORTH * prior.scatter**2 + weights @ squares) / (SCATTER_WORTH + recency.sum())
        determined = (1 - covariance.diagonal() / variances)[strays].sum()
        variances[strays] = (STRAY_WORTH + steps[strays] @ steps[strays]) / (STRAY_WORTH + determined)
        if np.abs(steps - before).max() < 1e-3:
            break
    left_out = residuals / (1 - precision * doubt)
    eras = rows[:, -1] * steps[-1]
    return Posterior(prior.effects + basis @ steps, basis @ covariance @ basis.T, float(np.sqrt(noise)), left_out, eras)
