"""The whole model as one graph."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.intake.follow_up import TWO_YEARS
from bidwright.duration.model.encoding import UNSEEN, Encoder
from bidwright.duration.training.baselines import AsPlanned
from bidwright.duration.training.features import Features, Matrix, with_gaps
from bidwright.duration.training.imputer import hide_some
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD, Evidence
from bidwright.duration.training.privacy import rounded_range, two_digits
from bidwright.duration.training.spread import Spread, Widening
from bidwright.schemas.duration import MAX_DAYS

# No estimate lies further than this factor outside the durations that were seen, unless it is the plan itself.
REACH, LEAST_DAYS = 2.0, 0.5
# A duration that is this many times the 99th percentile is no guide to how long projects take.
SLIP_OF_THE_PEN = 1.5
LEAST_SCALE, MAX_SCALE = SCALE_PER_SD * LEAST_SD, 1.5
PARITY_ROWS = 300
# More than two runtimes differ by in a feature. A smooth model moves by less than `STEEP` times as much.
ROUNDING, STEEP = 1e-5, 100


class Network(nn.Module):
    """Joins the features, the location and the spread into the graph that is exported."""

    def __init__(self, layout: Features, locate: nn.Module, spread: Spread, widening: Widening, seen: Evidence) -> None:
        """`locate` gives the location and, after it, anything else that the graph is to pass on."""
        super().__init__()
        self.layout, self.locate, self.spread, self.widening = layout, locate, spread, widening
        durations = seen.lasted[~seen.running].exp()
        shortest, longest = rounded_range(float(durations.min()), float(durations.max()))
        self.horizon = max(min(longest, two_digits(SLIP_OF_THE_PEN * float(durations.quantile(0.99)))), TWO_YEARS)
        """The most days that a forecast looks past a report: as many as the longest project took, or two years."""
        reach = math.inf if isinstance(locate, AsPlanned) else REACH
        self.lowest = math.log(max(shortest / reach, LEAST_DAYS))
        self.highest = math.log(min(longest * reach, MAX_DAYS))

    def forward(self, inputs: Tensor) -> Tensor:
        rows, gaps, beyond = self.layout(inputs)
        located = self.locate(rows)
        added = self.widening(gaps, beyond)
        if located.shape[1] == 1:
            return self.distribution(rows.features, located, added)
        return torch.cat([self.distribution(rows.features, located[:, :1], added), located[:, 1:]], 1)

    def distribution(self, features: Tensor, location: Tensor, added: Tensor) -> Tensor:
        """The location, scale, skew and chance of stalling. `added` is the variance from what a project lacks."""
        location = location.clamp(self.lowest, self.highest)
        variance, stall = self.spread(features, location)
        scale = (variance + LEAST_SCALE**2 + added).sqrt().clamp(max=MAX_SCALE)
        return torch.cat([location, scale, self.spread.skew.expand_as(scale), stall], 1)

    def clear_of_steps(self, rows: Matrix) -> Matrix:
        """Drop the rows that lie on a step of a tree or a gate, where rounding may tip two runtimes different ways."""
        read = self.layout(torch.tensor(rows))[0]
        above, below = (self.locate(read._replace(features=read.features + way * ROUNDING)) for way in (1, -1))
        return rows.compress(((above - below)[:, 0].abs() < STEEP * ROUNDING).numpy(), axis=0)


def parity_rows(encoder: Encoder, raw: Matrix) -> Matrix:
    """Rows on which ONNX is checked against PyTorch.

    They are real projects, whole and with gaps, every label of every choice, and values far out of range.
    """
    real = raw[torch.randperm(len(raw))[:PARITY_ROWS].numpy()]
    rows = [real, with_gaps(torch.tensor(real), hide_some(len(real), len(encoder.fields))).numpy()]
    for place, field in enumerate(encoder.fields):
        if field.kind == "text":
            continue
        values = [UNSEEN, *range(len(field.choices))] if field.choices else [-1e300, 0, 1e15, 1e300]
        varied = raw[np.arange(len(values)) % len(raw)]
        varied[:, place] = values
        rows.append(varied)
    return np.concatenate(rows)
