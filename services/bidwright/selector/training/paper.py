"""The paper's models: a static regression, and networks that are trained and then adapted.

Each learns how outcomes depart from the prior, which stands in for the paper's unpublished 104 projects.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.learning.levenberg_marquardt import levenberg_marquardt
from bidwright.selector.method.prior import Prior
from bidwright.selector.training.regression import RESIDUAL_PRIOR_COUNT, Posterior

# The paper trains on 104 projects, adapts with the next 18 and tests on the last 29.
PAPER_SPLIT = (104, 18, 29)
HIDDEN = (3, 2)
# The paper gives no learning rate. Each step corrects this share of the error on its project.
ADAPTATION_RATE = 0.15
# In residual standard deviations, so that one outlier does not undo the training.
MAX_ADAPTATION_ERROR = 3.0
# How far out the prior's rows lie: so far, and so lightly weighted, that they bear on the slopes alone.
FAR = 100.0


def split(count: int, parts: tuple[int, ...]) -> list[slice]:
    """Slices that divide `count` rows, in order, in the proportions of `parts`."""
    ends = np.round(np.cumsum([0, *parts]) / sum(parts) * count).astype(int).tolist()
    return list(map(slice, ends, ends[1:]))


class PaperNetwork(nn.Module):
    """The 3-2-1 network with linear units of Figure 5. It takes a design matrix without its column of ones."""

    def __init__(self, prior: Prior, design: Tensor, outcomes: Tensor) -> None:
        """Train the network by Levenberg-Marquardt."""
        super().__init__()
        self.prior = prior
        inputs = len(prior.means) - 1
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.layers = nn.Sequential(nn.Linear(inputs, HIDDEN[0]), nn.Linear(*HIDDEN), nn.Linear(HIDDEN[1], 1))
        # The layers work in residual standard deviations. The last input, the levelling term, is in outcome units too.
        self.input_units = nn.Buffer(torch.tensor([1.0] * (inputs - 1) + [prior.residual_sd]))
        self.double()

        # The prior enters as pseudo-observations of no departure: one at the centre, and two for each input.
        sides = FAR * torch.eye(inputs, dtype=design.dtype)
        rows = torch.cat([design[:, 1:], torch.zeros_like(sides[:1]), sides, -sides]) / self.input_units
        counts = _prior_counts(prior)
        weights = torch.cat([torch.ones_like(outcomes), counts[:1], counts[1:].repeat(2) / (2 * FAR**2)])
        targets = nn.functional.pad(self._targets(design, outcomes), (0, len(rows) - len(design)))
        levenberg_marquardt(self.layers, rows, targets, weights=weights)

    def forward(self, inputs: Tensor) -> Tensor:
        departure: Tensor = self.layers(inputs / self.input_units)
        return departure * self.prior.residual_sd

    def adapt(self, design: Tensor, outcomes: Tensor) -> None:
        """Take one gradient step for each project in turn, like the paper's `trains`, normalised not to overshoot."""
        parameters = list(self.parameters())
        for row, target in zip(design[:, 1:] / self.input_units, self._targets(design, outcomes), strict=True):
            estimate = self.layers(row)[0]
            gradients = torch.autograd.grad(estimate, parameters)
            with torch.no_grad():
                error = (target - estimate).clamp(-MAX_ADAPTATION_ERROR, MAX_ADAPTATION_ERROR)
                step = ADAPTATION_RATE * error / sum(each.square().sum() for each in gradients)
                for parameter, gradient in zip(parameters, gradients, strict=True):
                    parameter.add_(step * gradient)

    @torch.no_grad()
    def as_weights(self) -> Tensor:
        """The network as linear weights, with the prior's added. Its units are linear, so the two are equivalent."""
        at_zero, *at_ones = self(torch.eye(len(self.prior.means), dtype=torch.float64)[:, 1:])[:, 0]
        return torch.tensor(self.prior.means) + torch.stack([at_zero, *(each - at_zero for each in at_ones)])

    def _targets(self, design: Tensor, outcomes: Tensor) -> Tensor:
        """How far each outcome departs from the prior's estimate, in residual standard deviations."""
        return (outcomes - design @ torch.tensor(self.prior.means)) / self.prior.residual_sd


def static_regression(design: Tensor, outcomes: Tensor, prior: Prior) -> Tensor:
    """The weights by least squares, with each of the prior's weights as a pseudo-observation."""
    means = torch.tensor(prior.means)
    return means + _inverse_gram(design, prior) @ design.T @ (outcomes - design @ means)


def posterior_of(network: PaperNetwork, design: Tensor, outcomes: Tensor) -> Posterior:
    """A least-squares posterior around the network's weights, for intervals. The paper itself gives none."""
    prior, weights = network.prior, network.as_weights()
    inverse = _inverse_gram(design, prior)
    residuals = outcomes - design @ weights
    loo_residuals = residuals / (1 - ((design @ inverse) * design).sum(1))
    squares = RESIDUAL_PRIOR_COUNT * prior.residual_sd**2 + float(residuals @ loo_residuals)
    noise = squares / (RESIDUAL_PRIOR_COUNT + len(outcomes))
    return Posterior(weights, noise * inverse, math.sqrt(noise), loo_residuals)


def _inverse_gram(design: Tensor, prior: Prior) -> Tensor:
    return (design.T @ design + _prior_counts(prior).diag()).inverse()


def _prior_counts(prior: Prior) -> Tensor:
    """How many observations each of the prior's weights is worth."""
    return torch.tensor(prior.residual_sd / prior.uncertainties) ** 2
