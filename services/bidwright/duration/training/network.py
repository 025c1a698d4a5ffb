"""The whole model as one graph."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.encoding import UNSEEN, Encoder
from bidwright.duration.training.features import Features, Matrix, hide_some
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD, Evidence
from bidwright.duration.training.spread import Spread, Widening
from bidwright.schemas.duration import MAX_DAYS

# No estimate lies further than this factor outside the durations that were seen.
REACH = 2.0
LEAST_SCALE, MAX_SCALE = SCALE_PER_SD * LEAST_SD, 1.5
PARITY_ROWS = 300
ROUNDING = 1e-5


class Network(nn.Module):
    def __init__(self, layout: Features, locate: nn.Module, spread: Spread, widening: Widening, seen: Evidence) -> None:
        """`locate` gives the location and, after it, anything else that the graph is to pass on."""
        super().__init__()
        self.layout, self.locate, self.spread, self.widening = layout, locate, spread, widening
        self.lowest = max(float(seen.lasted.min()) - math.log(REACH), math.log(0.5))
        self.highest = min(float(seen.lasted.max()) + math.log(REACH), math.log(MAX_DAYS))

    def forward(self, inputs: Tensor) -> Tensor:
        features, gaps, beyond = self.layout(inputs)
        located = self.locate(features)
        passed_on = [located[:, 1:]] if located.shape[1] > 1 else []
        location = (located[:, :1] if passed_on else located).clamp(self.lowest, self.highest)
        variance = self.spread(features, location) + LEAST_SCALE**2 + self.widening(gaps, beyond)
        return torch.cat([location, variance.sqrt().clamp(max=MAX_SCALE), *passed_on], 1)

    def clear_of_steps(self, rows: Matrix) -> Matrix:
        """Trees and gates have steps. A row that lies on one may fall either way by rounding, in any runtime."""
        features = self.layout(torch.tensor(rows))[0]
        jumps = (self.locate(features + ROUNDING) - self.locate(features - ROUNDING))[:, 0].abs()
        return rows.compress((jumps < 100 * ROUNDING).numpy(), axis=0)


def parity_rows(encoder: Encoder, raw: Matrix) -> Matrix:
    """Real projects, whole and with gaps, then every label of every choice, and values far out of range."""
    real = raw[torch.randperm(len(raw))[:PARITY_ROWS].numpy()]
    rows = [real, np.where(hide_some(*real.shape).numpy(), np.nan, real)]
    for place, field in enumerate(encoder.fields):
        values = [UNSEEN, *range(len(field.choices))] if field.choices else [-1e300, 0, 1e15, 1e300]
        varied = raw[np.arange(len(values)) % len(raw)]
        varied[:, place] = values
        rows.append(varied)
    return np.concatenate(rows)
