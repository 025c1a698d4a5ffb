"""The five criterion networks, as they are fitted and then exported."""

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.selector.method.features import Array
from bidwright.selector.method.prior import EFFECTS, PRIORS
from bidwright.selector.method.scoring import clip_outcomes


class CriterionNetworks(nn.Module):
    """The five networks as one module, initialised to the prior. Row k of each tensor is criterion k's alone.

    A row of `weights` is the baseline, an effect for each column, and the weight of the levelling term. The second
    output is the variance of each estimate, which fitting fills in.
    """

    def __init__(self, typical: Tensor) -> None:
        super().__init__()
        prior = torch.tensor(np.array([each.means for each in PRIORS.values()]))
        self.weights = nn.Parameter(prior.clone(), requires_grad=False)
        self.departures = nn.ModuleList()  # for the paper's architecture, a network for each criterion
        self.typical = nn.Buffer(typical)
        self.prior_baselines = nn.Buffer(prior[:, 0].clone())
        self.prior_effects = nn.Buffer(prior[:, EFFECTS] * prior[:, -1:])
        self.baseline_variances = nn.Buffer(torch.zeros_like(self.prior_baselines))
        self.effect_variances = nn.Buffer(torch.zeros_like(self.prior_effects))
        self.blank_variances = nn.Buffer(torch.zeros_like(self.prior_effects))

    def forward(self, answers: Tensor) -> tuple[Tensor, Tensor]:
        filled = torch.where(answers.isnan(), self.typical, answers)
        levelling = self.levelling(filled)
        linear = nn.functional.linear(filled, self.weights[:, EFFECTS], self.weights[:, 0])
        estimates = linear.addmm(levelling, self.weights[:, -1].diag())
        if len(self.departures):
            inputs = (torch.cat([filled, term], 1) for term in levelling.split(1, 1))  # type: ignore[no-untyped-call]
            estimates = estimates + torch.cat([net(x) for net, x in zip(self.departures, inputs, strict=True)], 1)
        return estimates, self.variances(answers)

    def variances(self, answers: Tensor) -> Tensor:
        """The variance of each estimate. It grows with the distance from typical answers, and with each blank."""
        blank = answers.isnan()
        distance = torch.where(blank, self.typical, answers) - self.typical
        variances = nn.functional.linear(distance * distance, self.effect_variances, self.baseline_variances)
        return variances.addmm(blank.double(), self.blank_variances.T)

    def levelling(self, filled: Tensor) -> Tensor:
        """The term that bends the prior's growth, by row and criterion. It is zero for the ratings.

        With baseline b, and z the sum of the prior's effects, b + z becomes z + √(z² + b²). That approaches zero as
        the answers improve, and rises twice as fast as z as they worsen. Records teach its weight like any other.
        """
        z, b = nn.functional.linear(filled, self.prior_effects), self.prior_baselines
        return (z * z + b * b).sqrt() - b

    def design(self, answers: Tensor, criterion: int) -> Tensor:
        """The design matrix that a row of `weights` multiplies. A blank counts as the typical answer."""
        filled = torch.where(answers.isnan(), self.typical, answers)
        return torch.column_stack([filled.new_ones(len(filled)), filled, self.levelling(filled)[:, criterion]])

    @torch.no_grad()
    def estimate(self, answers: Array) -> Array:
        """The median outcomes for these encoded answers, by row and criterion."""
        return clip_outcomes(self(torch.tensor(answers))[0].numpy())
