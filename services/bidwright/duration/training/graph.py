"""The whole model as one graph: put together from a trial, tried on unseen projects, and exported."""

from math import inf, log
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.intake.follow_up import TWO_YEARS
from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.encoding import UNSEEN, Encoder
from bidwright.duration.model.stored import LEAST_GROUP
from bidwright.duration.training.baselines import AsPlanned
from bidwright.duration.training.features import Features, Matrix, with_gaps
from bidwright.duration.training.imputer import hide_some
from bidwright.duration.training.likelihood import LEAST_SD, SCALE_PER_SD, Evidence
from bidwright.duration.training.privacy import GROUP_SIZE, rounded_range, two_digits
from bidwright.duration.training.spread import Spread, Widening
from bidwright.duration.training.trials import FOLDS, Prepared, Trial
from bidwright.learning.export import export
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
        reach = inf if isinstance(locate, AsPlanned) else REACH
        self.lowest = log(max(shortest / reach, LEAST_DAYS))
        self.highest = log(min(longest * reach, MAX_DAYS))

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


class FittedGraph:
    """One graph of a model, with its trial and what it said of projects that it had not seen."""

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
        """Predict the `hidden` projects as the graph would, with the central log duration refitted to the rest."""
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
