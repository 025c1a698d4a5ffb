"""The default model of the location, and the baselines that it has to beat."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.process import Process
from bidwright.duration.training.questions import Questions
from bidwright.duration.training.trees import grow_forest
from bidwright.schemas.duration import MAX_DAYS

# The trees start from this share of the process, and so have to find the rest in their own way.
HEAD_START = 0.55
# The trees' share of the answer, before any trial.
USUAL_TREE_SHARE = 0.35
# A priori a baseline's weights may be this many deviations of the log duration, which is to say anything.
VAGUE = 3.0


class Blend(nn.Module):
    """A Gaussian process, averaged with boosted trees that are grown from it."""

    def __init__(
        self, layout: Features, process: Process, rows: Rows, evidence: Evidence, random: torch.Generator
    ) -> None:
        super().__init__()
        self.process, self.tree_share, located, kernel = process, USUAL_TREE_SHARE, process(rows), process.kernel
        # The trend is kept whole, since trees cannot carry it on.
        self.kept = torch.zeros(rows.features.shape[1], 1)
        if layout.trend is not None:
            self.kept[layout.trend] = process.weights[layout.trend]
        self.centre = (located - rows.features @ self.kept).mean(0)
        self.questions, start = Questions(layout, rows, kernel.relevance), self._start(rows, located)[:, 0]
        self.trees = grow_forest(self.questions, self.questions(rows), evidence, start, kernel.noise, random)

    def with_tree_share(self, share: float) -> nn.Module:
        """With no share, the trees are dropped."""
        self.tree_share = share
        return self if share else self.process

    def forward(self, rows: Rows) -> Tensor:
        return mix(self.tree_share, *self.parts(rows))

    def parts(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """The locations by the process and by the trees."""
        located = self.process(rows)
        return located, self._start(rows, located) + self.trees(self.questions(rows))

    def _start(self, rows: Rows, located: Tensor) -> Tensor:
        return HEAD_START * located + (1 - HEAD_START) * torch.addmm(self.centre, rows.features, self.kept)


def mix(share: float, process: Tensor, trees: Tensor) -> Tensor:
    return (1 - share) * process + share * trees


class AsPlanned(nn.Module):
    """The agency's own plan, as it was written."""

    def __init__(self, layout: Features, place: int, days_a_unit: float) -> None:
        """`place` is that of the plan among the inputs."""
        super().__init__()
        self.column = slice(place, place + 1)
        self.gain, self.offset = float(layout.gain[place]), float(layout.offset[place])
        self.unit, self.origin = days_a_unit / float(layout.per_unit[place]), days_a_unit * float(layout.origin[place])

    def forward(self, rows: Rows) -> Tensor:
        """Undoes the scaling of the plan."""
        bent = (rows.uncapped[:, self.column] - self.offset) / self.gain
        return (self.origin + self.unit * bent.sinh()).clamp(1, MAX_DAYS).log()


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
