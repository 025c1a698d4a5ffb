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
# The mean of |z| for a standard logistic z.
MEAN_SIZE = math.log(4)
# Projects on which the effect of each input is measured, and the patterns of gaps that are tried on each.
PROBES, PATTERNS = 256, 8
PAIR_UPDATES = 200
# Even an input that moves nothing adds these shares of the usual variance: when it is outside its range, and (between
# all inputs) when it is missing.
LEAST_OUTSIDE, LEAST_MISSING = 0.15, 0.2
# In standard deviations. Further out, the interval widens no more.
MAX_BEYOND = 6.0
# The logistic scale whose 80% interval is that of a normal deviation of one.
WIDTH_PER_SD = 1.2816 / 2.1972


class Spread(nn.Module):
    """The squared scale for a project whose inputs are all given and in range."""

    def __init__(self, features: Tensor, location: Tensor, added: Tensor, evidence: Evidence, *, varies: bool) -> None:
        """`location` is out of sample. `added` is the variance that is already allowed for each project's gaps."""
        super().__init__()
        signals = torch.cat([features, location], 1)
        middle = signals.mean(0)
        prior_sds = torch.tensor([FEATURE_PRIOR_SD] * features.shape[1] + [LOCATION_PRIOR_SD / evidence.sd]) * varies
        residual = (evidence.lasted - location[:, 0])[~evidence.running].abs().mean().clamp(min=LEAST_SD)
        weights, level, skew = torch.zeros(len(prior_sds)), torch.zeros(1), torch.zeros(())
        least = (SCALE_PER_SD * LEAST_SD) ** 2

        def settle() -> None:
            self.weights = (weights * prior_sds)[:, None]
            self.level = level + 2 * (residual / MEAN_SIZE).log() - middle @ self.weights
            self.skew = MAX_SKEW * (skew * SKEW_PRIOR_SD / MAX_SKEW).tanh()

        def loss() -> Tensor:
            settle()
            scale = (self(features, location) + added + least).sqrt()[:, 0]
            prior = weights.square().sum() + level.square().sum() + skew.square()
            return evidence.negative_log_likelihood(location[:, 0], scale, self.skew).double().sum() + prior / 2

        minimise([weights, level, skew], loss)
        settle()

    def forward(self, features: Tensor, location: Tensor) -> Tensor:
        return torch.addmm(self.level, torch.cat([features, location], 1), self.weights).exp()


class Widening(nn.Module):
    """The squared scale that is added for missing inputs, and for values outside the range that was seen."""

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

    def forward(self, gaps: Tensor, beyond: Tensor) -> Tensor:
        lacks = torch.cat([gaps, beyond.clamp(max=MAX_BEYOND)], 1)
        return row_sums(torch.addmm(self.singles, lacks, self.pairs) * lacks)


def _pair_variances(hidden: Tensor, shifts: Tensor, usual: float) -> Tensor:
    """Q ≥ 0 such that hiding the inputs h moves the location with variance hᵀQh.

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
