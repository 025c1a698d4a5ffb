"""How wrong an estimate may be: learned from projects that the model had not seen, and widened for what it lacks."""

import math

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, row_sums, with_gaps
from bidwright.duration.training.imputer import hide_some
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD, Evidence, minimise

# Prior deviations: of a feature's weight in the log variance, of the location's, and of the skew.
FEATURE_PRIOR_SD, LOCATION_PRIOR_SD, SKEW_PRIOR_SD = 0.08, 0.4, 0.15
MAX_SKEW = 0.6
# The prior on the log odds of stalling: its mean and deviation, and a feature's weight as a share of that deviation.
USUAL_STALL_LOG_ODDS, STALL_LOG_ODDS_SD, STALL_PRIOR_SD = -2.5, 1.5, 0.25
# No table shows that stalls never happen. With the least chance, a project far older than any seen counts as stalled.
LEAST_STALL, MAX_STALL = 0.001, 0.95
# How far an agency's durations wander in a year, as the variance of their logarithm. See docs/duration-method.md.
YEARLY_DRIFT = 0.01
# The mean of |z| for a standard logistic z.
MEAN_SIZE = math.log(4)
# Projects on which the effect of each input is measured, and the patterns of gaps that are tried on each.
PROBES, PATTERNS = 256, 8
PAIR_UPDATES = 200
# Even an input that moves nothing adds these shares of the usual variance: when it is outside its range, and (between
# all inputs) when it is missing.
LEAST_OUTSIDE, LEAST_MISSING = 0.15, 0.2
# In standard deviations, and for the start in years. Further out, the interval widens no more.
MAX_BEYOND, MAX_YEARS = 6.0, 30
# The logistic scale whose 80% interval is that of a normal deviation of one.
WIDTH_PER_SD = 1.2816 / 2.1972


class Spread(nn.Module):
    """The squared scale for a project whose inputs are all given and in range, the skew, and its chance of stalling."""

    def __init__(
        self, features: Tensor, timeless: Tensor, location: Tensor, added: Tensor, evidence: Evidence, *, varies: bool
    ) -> None:
        """Fit it to the held-out `location`.

        `added` is what `Widening` already adds to each project's squared scale.
        """
        super().__init__()
        self.stalls = bool(evidence.stall.any())
        middle = torch.cat([features, location], 1).mean(0)
        prior_sds = torch.tensor([FEATURE_PRIOR_SD] * features.shape[1] + [LOCATION_PRIOR_SD / evidence.sd]) * varies
        residual = (evidence.lasted - location[:, 0])[~evidence.running].abs().mean().clamp(min=LEAST_SD)
        parameters = [torch.zeros(size) for size in (len(prior_sds), 1, (), features.shape[1], 1)]
        weights, level, skew, stall_weights, self.stall_level = parameters
        least = (SCALE_PER_SD * LEAST_SD) ** 2

        def settle() -> None:
            self.weights = (weights * prior_sds)[:, None]
            self.level = level + 2 * (residual / MEAN_SIZE).log() - middle @ self.weights
            self.skew = bounded_skew(skew)
            self.stall_weights = (stall_weights * timeless * STALL_PRIOR_SD)[:, None]

        def loss() -> Tensor:
            settle()
            variance, stall = self(features, location)
            scale = (variance + added + least).sqrt()
            misfit = evidence.negative_log_likelihood(location[:, 0], scale[:, 0], self.skew, stall[:, 0])
            return misfit.double().sum() + torch.stack([each.square().sum() for each in parameters]).sum() / 2

        minimise(parameters, loss)
        settle()

    def forward(self, features: Tensor, location: Tensor) -> tuple[Tensor, Tensor]:
        variance = torch.addmm(self.level, torch.cat([features, location], 1), self.weights).exp()
        if not self.stalls:
            return variance, 0 * location + LEAST_STALL
        return variance, stall_chance(torch.addmm(self.stall_level, features, self.stall_weights))


def bounded_skew(parameter: Tensor) -> Tensor:
    """The skew, from a parameter that is standard normal a priori."""
    return MAX_SKEW * (parameter * SKEW_PRIOR_SD / MAX_SKEW).tanh()


def stall_chance(parameter: Tensor) -> Tensor:
    """The chance of stalling, from a parameter that is standard normal a priori."""
    return LEAST_STALL + MAX_STALL * (USUAL_STALL_LOG_ODDS + STALL_LOG_ODDS_SD * parameter).sigmoid()


class Widening(nn.Module):
    """What is added to a project's squared scale for missing inputs, and for values outside the range that was seen."""

    def __init__(self, layout: Features, locate: nn.Module, raw: Tensor, usual: float) -> None:
        """`usual` is a typical project's squared scale."""
        super().__init__()

        def location(inputs: Tensor) -> Tensor:
            located: Tensor = locate(layout(inputs)[0])
            return located[:, 0]

        rows, others = raw[torch.randint(len(raw), (2, PROBES))]
        base, owners = location(rows), layout.owners
        swaps = torch.stack([location(rows.where(owners != one, others)) - base for one in range(len(layout.gain))])
        self.effects = (swaps.square().mean(1) / 2).sqrt()
        outside = (WIDTH_PER_SD * self.effects) ** 2 + LEAST_OUTSIDE * usual

        hidden = hide_some(PATTERNS * PROBES, len(layout.gain))
        shifts = location(with_gaps(rows.repeat(PATTERNS, 1), hidden)) - base.repeat(PATTERNS)
        self.pairs = torch.cat([torch.zeros_like(outside), outside]).diag()
        self.pairs[: len(outside), : len(outside)] = _pair_variances(hidden.float(), WIDTH_PER_SD * shifts, usual)
        self.singles = torch.cat([torch.full_like(outside, LEAST_MISSING * usual / len(outside)), outside])
        self.most = torch.full_like(self.singles, MAX_BEYOND)
        if layout.start is not None:
            # Durations wander as a random walk does, so the variance grows in step with the years beyond the data.
            place, years = len(outside) + layout.start, layout.years_a_unit
            self.pairs[place, place], self.singles[place] = 0, WIDTH_PER_SD**2 * YEARLY_DRIFT * years
            self.most[place] = MAX_YEARS / years

    def forward(self, gaps: Tensor, beyond: Tensor) -> Tensor:
        lacks = torch.cat([gaps, beyond], 1).minimum(self.most)
        return row_sums(torch.addmm(self.singles, lacks, self.pairs) * lacks)


def _pair_variances(hidden: Tensor, shifts: Tensor, usual: float) -> Tensor:
    """Fit a matrix Q ≥ 0 such that hiding the inputs h moves the location with variance hᵀQh.

    Pairs matter: of two inputs that say the same, either can go at no cost, but not both. The updates are
    multiplicative, so that Q stays positive on its way to the maximum of the Gaussian likelihood.
    """
    pairs = torch.full((hidden.shape[1],) * 2, usual / hidden.shape[1] ** 2)
    for _ in range(PAIR_UPDATES):
        variance = usual + ((hidden @ pairs) * hidden).sum(1, keepdim=True)
        seen = (usual + shifts.square()[:, None]) / variance.square()
        pairs *= (hidden.T @ (hidden * seen) / (hidden.T @ (hidden / variance))).square()
        # Denormal numbers are slow.
        pairs.clamp_(min=1e-12)
    return pairs
