"""A Gaussian process for the location. Its kernel has three parts, each with its own strength for every input:

    linear      one slope for each feature
    bends       a random walk along each number, so that its effect can curve
    nearness    exp(-distance), for what the inputs do together

The strengths maximise the marginal likelihood, under priors that matter when projects are few. The weights then
maximise the likelihood of `Evidence`, which is robust and knows of running and missing projects.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, picker, row_sums
from bidwright.duration.training.likelihood import Evidence, regress

KNOTS = 8
LANDMARKS, NEIGHBOURS, BLENDED = 768, 10, 4
STEPS, BATCH, RATE = 60, 900, 0.15
# Typical strengths, in standard deviations of the log duration, for a table of one input.
LINEAR, BENDS, CLOSENESS = 0.5, 0.2, 0.5
NEARNESS, NOISE = 0.5, 0.6
# The prior's deviation, on the log of one input's strength and of all inputs' together.
OWN_DOUBT, SHARED_DOUBT = 0.8, 0.5
LEAST_NOISE = 0.03
MAX_LOG_FACTOR = 4.0
# Errors are drawn in to this many times their mean.
EXTREME = 2.0
# Running projects hide the long tail, so the noise that is found among them is too small by about this factor.
HIDDEN_NOISE = 1.2


class Strengths(NamedTuple):
    linear: Tensor
    bends: Tensor
    closeness: Tensor
    nearness: Tensor
    noise: Tensor


class Process(nn.Module):
    def __init__(self, layout: Features, features: Tensor, evidence: Evidence) -> None:
        super().__init__()
        bent, self.knot_low, self.knot_high = _knots(layout, features)
        self.bent = picker(features, bent)
        bends = self._bends(features)
        bend_mean, bend_gain = bends.mean(0), (self.knot_high - self.knot_low).rsqrt()
        bends = (bends - bend_mean) * bend_gain
        sd, constant = evidence.sd, torch.ones(len(features), 1)
        strengths = _fit_strengths(layout, bent, features, bends, evidence)

        self.closeness = strengths.closeness
        self.landmarks = _landmarks(features * self.closeness)
        self.landmark_norms = self.landmarks.square().sum(1)
        between = _nearness(self.landmarks.double(), self.landmarks.double()) + 1e-3 * torch.eye(len(self.landmarks))
        whiten = torch.linalg.solve_triangular(
            torch.linalg.cholesky(between).T.float(), torch.eye(len(self.landmarks)), upper=True
        )
        whiten *= strengths.nearness
        near = self._near(features) @ whiten
        # What the landmarks cannot follow is noise too.
        unfollowed = (strengths.nearness**2 - near.square().sum(1).mean()).clamp(min=0)
        hidden = 1 if evidence.truncated else HIDDEN_NOISE
        self.noise = sd * hidden * float((strengths.noise**2 + unfollowed).sqrt())
        parts = [features * strengths.linear, bends * strengths.bends, near, constant]
        weights = sd * regress(sd * torch.cat(parts, 1), evidence, self.noise)

        slopes, steps, pulls, level = weights.split_with_sizes([part.shape[1] for part in parts])
        self.slopes, steps = slopes * strengths.linear, steps * strengths.bends * bend_gain
        self.weights = torch.cat([self.slopes, steps, whiten @ pulls])[:, None]
        self.level = evidence.centre + level - steps @ bend_mean

    def forward(self, features: Tensor) -> Tensor:
        return torch.addmm(
            self.level, torch.cat([features, self._bends(features), self._near(features)], 1), self.weights
        )

    def _bends(self, features: Tensor) -> Tensor:
        return (features @ self.bent).maximum(self.knot_low).minimum(self.knot_high)

    def _near(self, features: Tensor) -> Tensor:
        return _nearness(features * self.closeness, self.landmarks, self.landmark_norms)


def _nearness(rows: Tensor, others: Tensor, other_norms: Tensor | None = None) -> Tensor:
    norms = others.square().sum(1) if other_norms is None else other_norms
    squared = torch.addmm(norms + 1e-3, rows, -2 * others.T) + row_sums(rows * rows)
    return (-squared.clamp(min=1e-4).sqrt()).exp()


def _knots(layout: Features, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The feature and the two ends of each stretch between quantiles."""
    # One stretch that no feature reaches, so that a table of labels alone needs no graph of its own.
    stretches = [(0, 1e3, 1e3 + 1)]
    for place in (~layout.is_label).nonzero()[:, 0].tolist():
        if place != layout.trend:
            ends = sorted(set(features[:, place].quantile(torch.linspace(0, 1, KNOTS + 1)).round(decimals=2).tolist()))
            stretches += [(place, low, high) for low, high in pairwise(ends)]
    places, lows, highs = map(torch.tensor, zip(*stretches, strict=True))
    return places, lows, highs


def _landmarks(rows: Tensor) -> Tensor:
    """Points among the projects, each a random blend of several neighbours, so that the model holds no project."""
    anchors = rows[torch.randperm(len(rows)).repeat(3)[:LANDMARKS]]
    near = torch.cdist(anchors, rows).topk(min(NEIGHBOURS, len(rows)), largest=False).indices
    chosen = near.gather(1, torch.rand(near.shape).argsort(1)[:, :BLENDED])
    shares = torch.rand(*chosen.shape, 1) + 0.5
    return (rows[chosen] * shares).sum(1) / shares.sum(1) + 0.003 * torch.randn(anchors.shape)


def _fit_strengths(layout: Features, bent: Tensor, features: Tensor, bends: Tensor, evidence: Evidence) -> Strengths:
    """Variational inference: each input's strengths are drawn anew at every step from what is believed of them.

    So an input earns a strength only by helping across that doubt, which keeps a small table from being overfitted.
    """
    inputs = len(layout.gain)
    typical = torch.tensor([[LINEAR], [BENDS], [CLOSENESS]]) / math.sqrt(inputs)
    own, shared, overall = torch.zeros(3, inputs), torch.zeros(3, 1), torch.zeros(2)
    log_doubt = torch.full_like(own, -0.3)
    # The trend is a straight line only, and the start date's other feature gets the rest.
    curved = torch.arange(features.shape[1]) != (-1 if layout.trend is None else layout.trend)
    straight = curved.roll(1)

    def strengths(drawn: Tensor) -> Strengths:
        factors = (OWN_DOUBT * drawn + SHARED_DOUBT * shared).clamp(max=MAX_LOG_FACTOR).exp()
        linear, bending, closeness = (typical * factors)[:, layout.source]
        nearness, noise = torch.tensor([NEARNESS, NOISE]) * overall.exp()
        return Strengths(linear * straight, bending[bent], closeness * curved, nearness, noise + LEAST_NOISE)

    rows, targets = _plain_targets(features * strengths(own).linear, evidence)
    parameters = [each.requires_grad_() for each in (own, shared, overall, log_doubt)]
    optimiser = torch.optim.Adam(parameters, betas=(0.8, 0.95), fused=True)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - step / STEPS))
        batch, now = rows[torch.randperm(len(rows))[:BATCH]], strengths(own + log_doubt.exp() * torch.randn_like(own))
        explicit = torch.cat([features[batch] * now.linear, bends[batch] * now.bends], 1)
        placed = features[batch] * now.closeness
        kernel = torch.addmm(now.nearness**2 * _nearness(placed, placed) + 1, explicit, explicit.T)
        kernel.diagonal().add_(now.noise**2)
        squares = own.square().sum() + shared.square().sum() + overall.square().sum() + (2 * log_doubt).exp().sum()
        optimiser.zero_grad()
        torch.autograd.backward(kernel, _marginal_gradient(kernel.detach(), targets[batch]) * (len(rows) / len(batch)))
        torch.autograd.backward(squares / 2 - log_doubt.sum())
        optimiser.step()
    with torch.no_grad():
        return strengths(own)


def _plain_targets(basis: Tensor, evidence: Evidence) -> tuple[Tensor, Tensor]:
    """The marginal likelihood is Gaussian, and knows nothing of outliers or of projects that are not finished.

    So it gets the projects that, by a first linear fit, had time to finish, with their extremes drawn in.
    """
    sd = evidence.sd
    basis = sd * nn.functional.pad(basis, (0, 1), value=1.0)
    location = evidence.centre + basis @ regress(basis, evidence, sd * NOISE)
    misses = evidence.lasted - location
    miss = float(misses[~evidence.running].abs().mean())
    room = evidence.limit - location
    rows = (room >= min(miss, float(room.median()))).nonzero()[:, 0]
    misses = torch.where(evidence.running, misses.clamp(min=0) + miss, misses).clamp(-EXTREME * miss, EXTREME * miss)
    return rows, (location + misses - evidence.centre) / sd


def _marginal_gradient(kernel: Tensor, targets: Tensor) -> Tensor:
    """Of the negative log marginal likelihood, in the kernel matrix (Rasmussen and Williams 2006, eq. 5.9)."""
    # The jitter grows with the matrix, as float32's rounding does. A draw that rounding still spoils is passed over.
    root, failed = torch.linalg.cholesky_ex(kernel + 1e-6 * kernel.trace() * torch.eye(len(kernel)))
    if failed:
        return torch.zeros_like(kernel)
    inverse = torch.cholesky_inverse(root)
    pull = inverse @ targets
    return (inverse - pull.outer(pull)) / 2
