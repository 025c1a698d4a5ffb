"""One fitted graph of a model: its trial, its spread, and what it said of projects that it had not seen."""

from math import inf
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.stored import LEAST_GROUP
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD
from bidwright.duration.training.network import Network, parity_rows
from bidwright.duration.training.privacy import GROUP_SIZE
from bidwright.duration.training.spread import Spread, Widening
from bidwright.duration.training.trials import FOLDS, Prepared, Trial
from bidwright.learning.export import export


class FittedGraph:
    def __init__(self, data: Prepared, trial: Trial, without_plan: Self | None = None) -> None:
        """Fit the spread to a trial's held-out errors, and put the whole graph together.

        `without_plan` is the graph that answers instead for a project that has no plan.
        """
        self.data, self.trial, self.without_plan = data, trial, without_plan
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
        self.network, turn = network(unseen), torch.randperm(len(unseen)) % FOLDS
        held_out = self.network.distribution(features, location, added)
        for fold in range(FOLDS):
            held = unseen[turn == fold]
            held_out[held] = network(unseen[turn != fold]).distribution(features[held], location[held], added[held])
        self.held_out: Outputs = held_out.double().numpy()
        """For each project, the outputs as they are served, from a model that had not seen it."""
        if data.plan and without_plan:
            self.held_out = np.where(data.plan.given[:, None], self.held_out, without_plan.held_out)

    @property
    def horizon_from_start(self) -> float:
        """The most days that a new project's forecast may reach.

        Where projects stall, the model may give any time at all to a kind that never finishes, so it is cut off.
        """
        return self.network.horizon if self.network.spread.stalls and self.trial.served == "gaussian-process" else inf

    def without(self, hidden: Tensor) -> Outputs:
        """The outputs that are served for the `hidden` projects, with the location fitted again to all the others."""
        every, plan = torch.arange(len(self.held_out)), self.data.plan
        rows, gaps, beyond = self.data.layout(torch.tensor(self.data.sample.raw)[hidden])
        location = self.trial.refit(every[~torch.isin(every, hidden)])(rows)[:, :1]
        outputs = self.network.distribution(rows.features, location, self.network.widening(gaps, beyond))
        if plan and self.without_plan and not (given := plan.given[hidden.numpy()]).all():
            return np.where(given[:, None], outputs.double().numpy(), self.without_plan.without(hidden))
        return outputs.double().numpy()

    def export(self) -> bytes:
        """The graph in ONNX, checked against PyTorch."""
        rows = self.network.clear_of_steps(parity_rows(self.data.sample.encoder, self.data.sample.raw))
        return export(self.network, "inputs", rows, ["distribution"], constant=self.trial.served == "median")

    def spec(self) -> dict[str, Any]:
        """What a service needs, beside the graphs, to run them."""
        encoder, plan = self.data.sample.encoder, self.data.plan
        return {
            "inputs": list(encoder.places),
            "ranges": encoder.ranges,
            "words": {encoder.fields[place].id: each.stems for place, each in encoder.vocabularies.items()},
            "horizon": self.network.horizon,
            "cuts_new": self.horizon_from_start == self.network.horizon,
            "plan": plan and plan.id,
            LEAST_GROUP: GROUP_SIZE,
        }
