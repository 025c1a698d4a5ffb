"""The default model of the location, and the two baselines that it has to beat."""

from typing import Self

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.process import Process
from bidwright.duration.training.trees import Trees

# The trees start from this share of the process, and so have to find the rest in their own way.
HEAD_START = 0.5
# A priori a baseline's weights may be this many deviations of the log duration, which is to say anything.
VAGUE = 3.0


class Blend(nn.Module):
    """A process, and trees grown from it. `trust` is the trees' share of the answer, set from unseen projects."""

    def __init__(self, layout: Features, process: Process, rows: Rows, evidence: Evidence) -> None:
        super().__init__()
        self.process, located = process, process(rows)
        # The trend is kept whole: trees cannot carry it on.
        self.kept = torch.zeros(rows.features.shape[1], 1)
        if layout.trend is not None:
            self.kept[layout.trend] = process.weights[layout.trend]
        self.centre = (located - rows.features @ self.kept).mean(0)
        self.trees = Trees(layout, rows, evidence, self._start(rows, located)[:, 0], process.kernel.noise)
        self.trust = 0.0

    def forward(self, rows: Rows) -> Tensor:
        return self.mix(self.parts(rows), self.trust)

    def trusting(self, trust: float) -> Self:
        self.trust = trust
        return self

    def parts(self, rows: Rows) -> Tensor:
        """The locations by the process, and by the trees."""
        located = self.process(rows)
        return torch.cat([located, self._start(rows, located) + self.trees(rows)], 1)

    @staticmethod
    def mix(parts: Tensor, trust: float) -> Tensor:
        return parts @ torch.tensor([[1 - trust], [trust]], dtype=parts.dtype)

    def _start(self, rows: Rows, located: Tensor) -> Tensor:
        return HEAD_START * located + (1 - HEAD_START) * torch.addmm(self.centre, rows.features, self.kept)


class Line(nn.Module):
    """The median or, given the feature of a size, Bromilow's time-cost law: ln days = K + B · ln size."""

    def __init__(self, features: Tensor, evidence: Evidence, size: int | None = None) -> None:
        super().__init__()
        used = [] if size is None else [size]
        reach = VAGUE * evidence.sd
        # A narrow logistic makes this a regression on the median.
        weights = reach * regress(
            reach * nn.functional.pad(features[:, used], (1, 0), value=1.0), evidence, evidence.sd / 2
        )
        self.level, self.slopes = evidence.centre + weights[:1], torch.zeros(features.shape[1], 1)
        self.slopes[used, 0] = weights[1:]

    def forward(self, rows: Rows) -> Tensor:
        return torch.addmm(self.level, rows.features, self.slopes)
