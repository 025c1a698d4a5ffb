"""One fitted graph of a model: its trial, its spread, and what it said of projects that it had not seen."""

from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np
import torch
from torch import Tensor

from bidwright.duration.model.distribution import Outputs
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD
from bidwright.duration.training.network import Network
from bidwright.duration.training.spread import Spread, Widening
from bidwright.duration.training.trials import FOLDS, Prepared, Trial


@dataclass(frozen=True)
class FittedGraph:
    data: Prepared
    trial: Trial
    network: Network
    held_out: Outputs
    """For each project, the graph's outputs from a model that had not seen it."""

    @classmethod
    def of(cls, data: Prepared, trial: Trial) -> Self:
        """Fit the spread to a trial's held-out errors, and put the whole graph together."""
        raw, location, unseen = torch.tensor(data.sample.raw), trial.located[trial.served], trial.unseen
        if data.plan and trial.served == "plan":
            unseen = unseen[data.plan.given[unseen]]
        misses = (location[:, 0] - data.evidence.lasted).numpy()
        variance = max(np.mean(misses[trial.scored] ** 2), LEAST_SD**2)
        widening = Widening(data.layout, trial.locate, raw, SCALE_PER_SD**2 * float(variance))
        features, added = data.rows.features, widening(*data.layout(raw)[1:])

        def network(rows: Tensor) -> Network:
            seen, varies = data.evidence.take(rows), trial.served == "gaussian-process"
            spread = Spread(features[rows], data.layout.is_timeless, location[rows], added[rows], seen, varies=varies)
            return Network(data.layout, trial.locate, spread, widening, data.evidence)

        # The intervals that are scored have not seen their own projects' errors either.
        whole, turn = network(unseen), torch.randperm(len(unseen)) % FOLDS
        held_out = whole.distribution(features, location, added)
        for fold in range(FOLDS):
            held = unseen[turn == fold]
            held_out[held] = network(unseen[turn != fold]).distribution(features[held], location[held], added[held])
        return cls(data, trial, whole, held_out.double().numpy())

    @property
    def horizon_from_start(self) -> float:
        """The most days that a new project's forecast may reach.

        Where projects stall, the model may give any time at all to a kind that never finishes, so it is cut off.
        """
        return self.network.horizon if self.network.spread.stalls and self.trial.served == "gaussian-process" else inf

    def without(self, hidden: Tensor) -> Outputs:
        """The outputs for the `hidden` projects, with the location fitted again to all the others."""
        every = torch.arange(len(self.held_out))
        rows, gaps, beyond = self.data.layout(torch.tensor(self.data.sample.raw)[hidden])
        location = self.trial.refit(every[~torch.isin(every, hidden)])(rows)[:, :1]
        outputs = self.network.distribution(rows.features, location, self.network.widening(gaps, beyond))
        return outputs.double().numpy()
