"""One criterion's weights, from the prior and the records: robust Bayesian linear regression.

Three things are learned beside the weights: how far the prior as a whole is to be trusted, how far this agency's
effects depart from it one by one, and the variance of the residuals.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from bidwright.selector.method.prior import EFFECTS, Prior

# The share of each prior effect by which all of them may be too strong, or too weak, together.
COMMON_UNCERTAINTY = 0.35
# How many observations the prior's residual variance, and its uncertainties, are worth.
RESIDUAL_PRIOR_COUNT = 6.0
DEPARTURE_PRIOR_COUNT = 2.0
# Residuals follow Student's t, with few degrees of freedom where an outcome lies OUTLIER_SDS out, or well might.
LONG_TAIL_FREEDOM = 4.0
SHORT_TAIL_FREEDOM = 30.0
OUTLIER_SDS = 4.0
MIN_TO_SEE_TAIL = 30
# The size to expect of a shift in the baseline, in residual standard deviations.
SHIFT_SDS = 2.0
# The iteration stops once no weight moves by this share of its prior standard deviation.
TOLERANCE = 1e-3
MAX_ROUNDS = 60


@dataclass(frozen=True)
class Posterior:
    """The fitted distribution of one criterion's weights, and its residuals."""

    means: Tensor
    covariance: Tensor
    residual_sd: float
    loo_residuals: Tensor
    """For each record, its leave-one-out residual."""
    offsets: Tensor | float = 0.0
    """For each record, how far its own baseline lies above the present one."""


def regress(design: Tensor, outcomes: Tensor, prior: Prior, recency: Tensor, earlier: Tensor) -> Posterior:
    """Fit the posterior by iteratively reweighted least squares, with MacKay's updates for the two variances.

    `design` starts with a column of ones. Records marked in `earlier` have a baseline of their own.
    """
    means = torch.tensor(prior.means)
    common = COMMON_UNCERTAINTY * means
    common[0] = 0
    # weights = means + basis @ latent. The latent variables start as independent standard normals: one for each
    # weight, one common to all the effects, and one for the shift.
    own = (torch.tensor(prior.uncertainties) ** 2 - common**2).sqrt()
    basis = torch.column_stack([own.diag(), common, torch.zeros_like(common)])
    rows = design @ basis
    rows[:, -1] = earlier * SHIFT_SDS * prior.residual_sd
    targets = outcomes - design @ means
    # An effect that the records say nothing about keeps the uncertainty that it had.
    informed = torch.zeros(basis.shape[1], dtype=torch.bool)
    informed[: len(means)][EFFECTS] = (design != design[:1]).any(0)[EFFECTS]

    latent, latent_variances = rows.new_zeros(len(informed)), rows.new_ones(len(informed))
    noise, squares, count = prior.residual_sd**2, targets**2, float(recency.sum())
    for _ in range(MAX_ROUNDS):
        outliers = (prior.long_tail and len(outcomes) < MIN_TO_SEE_TAIL) or (squares > OUTLIER_SDS**2 * noise).any()
        freedom = LONG_TAIL_FREEDOM if outliers else SHORT_TAIL_FREEDOM
        robust = recency * (freedom + 1) / (freedom + squares / noise)
        precision = robust / noise
        weighted = rows.T * precision
        covariance = torch.linalg.inv(latent_variances.reciprocal().diag() + weighted @ rows)
        before, latent = latent, covariance @ (weighted @ targets)
        residuals = targets - rows @ latent
        fitted_variances = ((rows @ covariance) * rows).sum(1)
        squares = residuals**2 + fitted_variances
        noise = (RESIDUAL_PRIOR_COUNT * prior.residual_sd**2 + float(robust @ squares)) / (RESIDUAL_PRIOR_COUNT + count)
        determined = (1 - covariance.diagonal() / latent_variances)[informed].sum()
        departures = latent[informed].square().sum()
        latent_variances[informed] = (DEPARTURE_PRIOR_COUNT + departures) / (DEPARTURE_PRIOR_COUNT + determined)
        if (latent - before).abs().max() < TOLERANCE:
            break
    loo_residuals = residuals / (1 - precision * fitted_variances)
    offsets = rows[:, -1] * latent[-1]
    return Posterior(means + basis @ latent, basis @ covariance @ basis.T, math.sqrt(noise), loo_residuals, offsets)
