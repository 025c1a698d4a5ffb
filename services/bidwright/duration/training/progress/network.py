"""The networks that read a progress report, fitted by censored likelihood."""

import math
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, silu

from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.model.distribution import bend, unbend
from bidwright.duration.model.progress import GIVEN, MONTH, OUTPUTS, days_until_due, terms
from bidwright.duration.model.standing import Standing
from bidwright.duration.training.privacy import GROUP_SIZE, two_digits
from bidwright.duration.training.progress.history import ReportHistory

HIDDEN, STEPS, BATCH, LEARNING_RATE = 16, 500, 512, 0.02
# The prior deviation of each weight. The reports on a project count as one observation, since they share its finish.
PRIOR_SD = 0.11
# The loss is the negative log likelihood, and this many times the error of the median.
MEDIAN_WEIGHT = 6
# Features are capped this many deviations from their mean, so that no trend is followed far past the data.
REACH = 1.5
MAX_SKEW, LEAST_SCALE, MAX_SCALE, MAX_LOG_ODDS = 0.6, 0.05, 1.5, 8.0
# A request may leave out the size or the earlier reports, so they are hidden from these shares of the reports.
HIDDEN_SHARES = 0.02, 0.25
LEFT_WEIGHT, LEAST_STAYING = 0.02, 0.5
# A project has stalled once it has lasted this many times its plan.
STALLED = 3


class Examples(NamedTuple):
    """Every report as each network sees it: (networks, reports, ...)."""

    terms: Tensor
    due: Tensor

    @classmethod
    def of(cls, history: ReportHistory) -> Self:
        hide = (torch.rand(len(history.day), 2) < torch.tensor(HIDDEN_SHARES)).tolist()
        rows, due = [], []
        for percent, expected, plan in GIVEN:
            seen = [
                Standing(
                    each.lasted,
                    each.done if percent else None,
                    each.expected if expected else None,
                    each.planned if plan else None,
                    None if no_size else each.size,
                    None if no_pace else each.pace,
                )
                for each, (no_size, no_pace) in zip(history.standings, hide, strict=True)
            ]
            rows.append(np.array(list(map(terms, seen, history.at_start)), np.float32))
            due.append(list(map(days_until_due, seen)))
        return cls(torch.tensor(np.array(rows)), torch.tensor(due).float())


class ProgressNetwork(nn.Module):
    """A linear model with one small hidden layer beside it, for each set of things that a report may give."""

    def __init__(self, seen: Tensor, project: Tensor, typical_slip: float, longest: float) -> None:
        """`project` is that of each report. No median slip exceeds the `longest` time for which one was followed."""
        super().__init__()
        features = _features(seen)
        mean = features.nanmean(1, keepdim=True)
        deviation = (features - mean).square().nanmean(1, keepdim=True).sqrt()
        # The mean of a feature that only a few projects vary in would give their values away, so it is not used.
        is_unusual = ((features - features.nanmedian(1, keepdim=True).values).abs() > 1e-5).float()
        by_project = torch.zeros(len(seen), int(project.max()) + 1, features.shape[2]).index_add(1, project, is_unusual)
        is_used = (by_project > 0).sum(1, keepdim=True) >= GROUP_SIZE
        self.mean, self.gain = torch.where(is_used, mean, 0), torch.where(is_used, 1 / deviation, 0)
        count, width = len(seen), features.shape[2]
        self.inner = nn.Parameter(torch.randn(count, width, HIDDEN) / math.sqrt(width))
        self.inner_bias = nn.Parameter(torch.randn(count, 1, HIDDEN) / 2)
        self.outer = nn.Parameter(torch.zeros(count, width + HIDDEN, OUTPUTS))
        # Location, log scale, skew, the log odds of being early and of being punctual, the log of the power, and the
        # log odds of stalling.
        self.bias = nn.Parameter(
            torch.tensor([math.log(typical_slip + MONTH), -0.7, 0, -1, -1, 1, -3]).repeat(count, 1, 1)
        )
        self.lowest = torch.tensor([0, math.log(LEAST_SCALE), -9, -MAX_LOG_ODDS, -MAX_LOG_ODDS, -1, -MAX_LOG_ODDS])
        self.highest = torch.tensor(
            [math.log(longest + MONTH), math.log(MAX_SCALE), 9, MAX_LOG_ODDS, MAX_LOG_ODDS, 5, MAX_LOG_ODDS]
        )

    def standardised(self, rows: Tensor) -> Tensor:
        features = (_features(rows) - self.mean) * self.gain
        return features.masked_fill(features.isnan(), 0).clamp(-REACH, REACH)

    def raw(self, features: Tensor) -> Tensor:
        both = torch.cat([features, silu(features @ self.inner + self.inner_bias)], 2)
        return (both @ self.outer + self.bias).clamp(self.lowest, self.highest)

    def forward(self, rows: Tensor) -> Tensor:
        """For each project and network, the seven numbers of a `ProgressDistribution`."""
        return _parameters(self.raw(self.standardised(rows[None]))).transpose(0, 1)


def fit(examples: Examples, history: ReportHistory) -> ProgressNetwork:
    """Fit the networks to the reports of this history."""
    weights = torch.tensor(_weights(history))
    remaining, finished = torch.tensor(history.remaining).float(), torch.tensor(history.finished)
    watched = torch.tensor(history.watched).float()
    known = weights > 0
    slips = (remaining - examples.due[0])[known & finished].clamp(min=0)
    typical_slip, longest = two_digits(float(slips.mean())), two_digits(float(remaining.max()))
    network = ProgressNetwork(examples.terms[:, known], torch.tensor(history.project)[known], typical_slip, longest)
    features, projects = network.standardised(examples.terms), history.projects(known.numpy())
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS, pct_start=0.1)
    for rows in torch.multinomial(weights, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        fitted, due = _parameters(network.raw(features[:, rows])), examples.due[:, rows]
        stall = fitted[:, :, -1]
        seen_through = torch.log1p(-stall) + _log_likelihood(fitted, due, remaining[rows], finished[rows])
        likelihood = torch.where(finished[rows], seen_through, torch.logaddexp(seen_through, stall.log()))
        # The median is cut off where observation is (Powell 1984), and a project that has stalled says nothing of it.
        miss = (_median(fitted, due).minimum(watched[rows]) + MONTH).log() - (remaining[rows] + MONTH).log()
        miss = miss * (seen_through - likelihood).detach().exp()
        prior = (network.outer.square().sum() + network.inner.square().sum()) / (2 * PRIOR_SD**2)
        optimiser.zero_grad()
        torch.autograd.backward(prior / projects + (MEDIAN_WEIGHT * miss.abs() - likelihood).mean(1).sum())
        optimiser.step()
        schedule.step()
    return network.requires_grad_(False).eval()


def _weights(history: ReportHistory) -> Floats:
    """How much each report counts in the fit.

    A project that dropped out of the reports unfinished counts for little, since its end can never be seen. One that is
    still running counts by the share that are expected to stay. One that has finished, or has lasted three times its
    plan and so has stalled, counts in full.
    """
    left, finished = history.has_left, history.projects(history.finished)
    staying = max(finished / (finished + history.projects(left)), LEAST_STAYING)
    plans = zip(history.standings, history.at_start, strict=True)
    stalled = np.array([each.lasted > STALLED * (each.planned or at_start) for each, at_start in plans])
    weights = np.select([history.finished | stalled, left], [1, LEFT_WEIGHT], staying)
    return np.where(history.remaining > 0, weights, 0)


def _features(rows: Tensor) -> Tensor:
    """Compress days to a scale that is like ln(days + MONTH), and keeps the sign."""
    return (rows / (2 * MONTH)).asinh()


def _parameters(raw: Tensor) -> Tensor:
    location, scale, skew, odds, power, stall = torch.split(raw, [1, 1, 1, 2, 1, 1], 2)
    odds = odds.exp()
    return torch.cat(
        [location, scale.exp(), MAX_SKEW * skew.tanh(), odds / (1 + odds.sum(2, True)), power.exp(), stall.sigmoid()], 2
    )


def _median(fitted: Tensor, due: Tensor) -> Tensor:
    """The median of the days that remain, as `ProgressDistribution` gives it, but with a gradient."""
    location, scale, skew, early, punctual, power, _ = fitted.unbind(2)
    by_due = torch.where(due > 0, early + punctual, 0)
    below = unbend((math.log(MONTH) - location) / scale, skew).sigmoid()
    z = (below + (1 - below) * ((0.5 - by_due) / (1 - by_due)).clamp(min=0)).logit(1e-6)
    slip = ((location + scale * bend(z, skew)).exp() - MONTH).clamp(min=0)
    median: Tensor = due * (0.5 / early).clamp(max=1) ** (1 / power) + slip
    return median


def _log_likelihood(fitted: Tensor, due: Tensor, remaining: Tensor, finished: Tensor) -> Tensor:
    """The log likelihood of a finish after so many days or, for an unfinished project, of its lasting longer."""
    location, scale, skew, early, punctual, power, _ = fitted.unbind(2)

    def standard(slip: Tensor) -> Tensor:
        z: Tensor = unbend(((slip.clamp(min=0) + MONTH).log() - location) / scale, skew)
        return z

    z = standard(remaining - due)
    density = logsigmoid(z) - (scale * (1 + skew * z / (1 + z * z).sqrt())).log()
    late = logsigmoid(-z) + torch.where(finished, density, 0) - logsigmoid(-standard(torch.zeros(())))
    late = late + torch.where(due > 0, torch.log1p(-early - punctual), 0)
    sooner = early.log() + power * ((remaining + 0.5) / (due + 1)).clamp(max=1).log()
    before = torch.where(finished, sooner + power.log(), torch.log1p(-sooner.exp()))
    return torch.where(remaining < due, before, torch.where(finished & (remaining == due), punctual.log(), late))
