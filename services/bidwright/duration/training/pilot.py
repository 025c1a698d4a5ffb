"""A first, linear model of the durations. It tells the full model which projects stall, and how noisy they are."""

from dataclasses import replace

import torch
from torch import Tensor

from bidwright.duration.intake.follow_up import TWO_YEARS
from bidwright.duration.training.features import Features
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD, Evidence, minimise
from bidwright.duration.training.spread import STALL_PRIOR_SD, bounded_skew, stall_chance

# The prior deviation of the location's weights together, in standard deviations of the log duration.
WEIGHTS_PRIOR_SD = 0.5
# Stalls are modelled only if they make the table this much likelier, in log likelihood, and are this common.
DECISIVE, LEAST_STALLING = 10.0, 0.03
# Where most projects are still running, the finished ones look far more alike than projects are. So the full model's
# noise is at least this share of the pilot's.
NOISE_SHARE = 0.9
STEPS = 150


def with_pilot(layout: Features, features: Tensor, evidence: Evidence) -> Evidence:
    """The evidence with each project's chance of stalling, if the table shows stalls, and a floor for the noise."""
    if evidence.lacks_running:
        return evidence
    basis = features * WEIGHTS_PRIOR_SD * evidence.sd / len(layout.gain) ** 0.5
    plain, plain_loss = _fit(basis, None, evidence)
    if evidence.lasted.max().exp() > TWO_YEARS:
        stalling, loss = _fit(basis, features * layout.is_timeless * STALL_PRIOR_SD, evidence)
        if plain_loss - loss > DECISIVE and stalling.stall.mean() > LEAST_STALLING:
            return stalling
    return plain


def _fit(basis: Tensor, stall_basis: Tensor | None, evidence: Evidence) -> tuple[Evidence, float]:
    """Fit a linear model of the log duration and, given `stall_basis`, of the chance of stalling.

    Returns a pair: the training outcomes, now with this model's estimates of stalls and noise, and its loss.
    """
    parameters = [torch.zeros(size) for size in (basis.shape[1], basis.shape[1], (), (), (), ())]
    weights, stall_weights, level, log_scale, skew, stall_level = parameters
    centre, sd = evidence.centre, evidence.sd

    def distribution() -> tuple[Tensor, Tensor, Tensor, Tensor]:
        location = centre + sd * level + basis @ weights
        scale = SCALE_PER_SD * (LEAST_SD + 0.7 * sd * log_scale.exp())
        stall = evidence.stall if stall_basis is None else stall_chance(stall_level + stall_basis @ stall_weights)
        return location, scale, bounded_skew(skew), stall

    def loss() -> Tensor:
        prior = torch.stack([each.square().sum() for each in parameters]).sum() / 2
        return evidence.negative_log_likelihood(*distribution()).double().sum() + prior

    minimise(parameters, loss, STEPS)
    _, scale, _, stall = distribution()
    return replace(evidence, stall=stall, least_noise=NOISE_SHARE * (float(scale) / SCALE_PER_SD)), float(loss())
