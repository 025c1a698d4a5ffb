"""The default model of the location, and the two baselines that it has to beat."""

from typing import Self

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.process import Process
from bidwright.duration.training.trees import Trees

# The trees start from this share of the process, and so have to find the rest in their own way.
HEAD_START = 0.5
# A priori a baseline's weights may be this many deviations of the log duration, which is to say anything.
VAGUE = 3.0


class Blend(nn.Module):
    """A process, and trees grown from it. `trust` is the trees' share of the answer, set from unseen projects."""

    def __init__(self, layout: Features, features: Tensor, evidence: Evidence) -> None:
        super().__init__()
        self.process = Process(layout, features, evidence)
        # The trend is kept whole: trees cannot carry it on.
        self.kept = torch.zeros(features.shape[1], 1)
        if layout.trend is not None:
            self.kept[layout.trend] = self.process.slopes[layout.trend]
        self.centre = (self.process(features) - features @ self.kept).mean(0)
        start = self.process(features).lerp(self._bare(features), 1 - HEAD_START)
        self.trees = Trees(layout, features, evidence, start[:, 0], self.process.noise)
        self.trust = 0.0

    def forward(self, features: Tensor) -> Tensor:
        return self.mix(self.parts(features), self.trust)

    def trusting(self, trust: float) -> Self:
        self.trust = trust
        return self

    def parts(self, features: Tensor) -> Tensor:
        return torch.cat([self.process(features), self._bare(features), self.trees(features)], 1)

    @staticmethod
    def mix(parts: Tensor, trust: float) -> Tensor:
        undone = trust * (1 - HEAD_START)
        return parts @ torch.tensor([[1 - undone], [undone], [trust]])

    def _bare(self, features: Tensor) -> Tensor:
        return torch.addmm(self.centre, features, self.kept)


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

    def forward(self, features: Tensor) -> Tensor:
        return torch.addmm(self.level, features, self.slopes)
