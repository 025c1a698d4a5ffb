"""The default model of the location, and the two baselines that it has to beat."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.likelihood import Evidence, regress
from bidwright.duration.training.perceptrons import LEAST_PROJECTS, Perceptrons
from bidwright.duration.training.process import Process
from bidwright.duration.training.questions import Questions
from bidwright.duration.training.trees import grow_forest

# The trees and the networks start from this share of the process, and so have to find the rest in their own way.
HEAD_START = 0.4
# A priori a baseline's weights may be this many deviations of the log duration, which is to say anything.
VAGUE = 3.0


class Shares(NamedTuple):
    """Of the answer. The process has the rest. The defaults are what is expected before any trial."""

    trees: float = 0.3
    networks: float = 0.3

    def mix(self, process: Tensor, trees: Tensor, networks: Tensor) -> Tensor:
        return (1 - self.trees - self.networks) * process + self.trees * trees + self.networks * networks


class Blend(nn.Module):
    """A process, and trees and networks grown from it. A part with no share is not grown."""

    def __init__(self, layout: Features, process: Process, rows: Rows, evidence: Evidence, shares: Shares) -> None:
        super().__init__()
        self.process, self.shares, located, kernel = process, shares, process(rows), process.kernel
        # The trend is kept whole: neither trees nor networks can carry it on.
        self.kept = torch.zeros(rows.features.shape[1], 1)
        if layout.trend is not None:
            self.kept[layout.trend] = process.weights[layout.trend]
        self.centre = (located - rows.features @ self.kept).mean(0)
        self.questions, start = Questions(layout, rows, kernel.relevance), self._start(rows, located)[:, 0]
        columns = self.questions(rows)
        self.trees = grow_forest(self.questions, columns, evidence, start, kernel.noise) if shares.trees else None
        self.networks = None
        if shares.networks and len(columns) >= LEAST_PROJECTS:
            importance = self.questions.importance
            self.gains = torch.cat([importance, importance[: len(kernel.bent)] @ kernel.bent]).sqrt()
            self.networks = Perceptrons(self._signals(rows, columns), evidence, start, kernel.noise)

    def forward(self, rows: Rows) -> Tensor:
        return self.shares.mix(*self.parts(rows))

    def parts(self, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        """The locations by the process, the trees and the networks. The process stands in for a part not grown."""
        located, columns = self.process(rows), self.questions(rows)
        start = self._start(rows, located)
        return (
            located,
            located if self.trees is None else start + self.trees(columns),
            located if self.networks is None else start + self.networks(self._signals(rows, columns)),
        )

    def _start(self, rows: Rows, located: Tensor) -> Tensor:
        return HEAD_START * located + (1 - HEAD_START) * torch.addmm(self.centre, rows.features, self.kept)

    def _signals(self, rows: Rows, columns: Tensor) -> Tensor:
        """The networks get the trees' columns, and how far each number is along each of its stretches."""
        return torch.cat([columns, self.process.kernel.along(rows.features)], 1) * self.gains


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
