"""The default model of the location: a Gaussian process, averaged with boosted trees."""

import torch
from torch import Tensor, nn

from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.gaussian_process import Process
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.trees import Splits, grow_forest

# The trees start from this share of the process, and so have to find the rest in their own way.
HEAD_START = 0.55
# The trees' share of the answer, before any trial.
USUAL_TREE_SHARE = 0.35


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
        self.splits, start = Splits(layout, rows, kernel.relevance), self._start(rows, located)[:, 0]
        self.trees = grow_forest(self.splits, self.splits(rows), evidence, start, kernel.noise, random)

    def with_tree_share(self, share: float) -> nn.Module:
        """Set the trees' share of the answer. With no share, the process alone is returned."""
        self.tree_share = share
        return self if share else self.process

    def forward(self, rows: Rows) -> Tensor:
        return mix(self.tree_share, *self.parts(rows))

    def parts(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """The locations by the process and by the trees."""
        located = self.process(rows)
        return located, self._start(rows, located) + self.trees(self.splits(rows))

    def _start(self, rows: Rows, located: Tensor) -> Tensor:
        return HEAD_START * located + (1 - HEAD_START) * torch.addmm(self.centre, rows.features, self.kept)


def mix(share: float, process: Tensor, trees: Tensor) -> Tensor:
    return (1 - share) * process + share * trees
