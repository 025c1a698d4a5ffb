"""Each design's trial on projects that it did not see, beside the two baselines."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.intake.vocabulary import hints
from bidwright.duration.scores import Logs
from bidwright.duration.training import bands
from bidwright.duration.training.features import ROWS_AT_ONCE, Features, Rows
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.locations import Blend, Line, Shares
from bidwright.duration.training.process import Kernel, Process
from bidwright.duration.training.sample import Sample
from bidwright.learning.promotion import compare
from bidwright.schemas.duration_card import Architecture, Method

FOLDS = 5
ENOUGH_TO_JUDGE = 20
# The prior's deviation on a part's share of the answer, which is tried in tenths.
SHARE_PRIOR_SD = 0.25
USUAL_SHARES = Shares()
# Anything but the median is served only if luck would give its lead over the median less often than this.
LUCK = 0.05
# A table this large cannot overfit the kernel's few strengths, so they are fitted once and not in every fold.
SHARED_KERNEL_PROJECTS, SHARED_KERNEL_PROJECTS_AN_INPUT = 600, 30

Report = Callable[[str, float], None]
Fit = Callable[[Tensor], nn.Module]


@dataclass(frozen=True)
class Prepared:
    """A sample with its features. They are learned from the inputs alone, so every fold can share them."""

    sample: Sample
    layout: Features
    rows: Rows
    size: int | None
    """The feature that the time-cost law takes as the size."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        layout = Features(sample.encoder, sample.raw, sample.horizon)
        rows = layout(torch.tensor(sample.raw))[0]
        return cls(sample, layout, rows, _size(sample, layout, rows.features))

    @property
    def evidence(self) -> Evidence:
        return self.sample.evidence

    def blend(self, seen: Tensor, shares: Shares = USUAL_SHARES) -> Blend:
        rows, evidence = self.rows.take(seen), self.evidence.take(seen)
        if self._shared:
            kernel, basis = self._shared[0], self._shared[1][seen]
        else:
            kernel = Kernel(self.layout, rows, evidence)
            basis = kernel.basis(rows.features)
        return Blend(self.layout, Process(kernel, basis, rows, evidence), rows, evidence, shares)

    def baselines(self, seen: Tensor) -> dict[Method, nn.Module]:
        features, evidence = self.rows.features[seen], self.evidence.take(seen)
        fitted: dict[Method, nn.Module] = {"median": Line(features, evidence)}
        if self.size is not None:
            fitted["time-cost-law"] = Line(features, evidence, self.size)
        return fitted

    @cached_property
    def _shared(self) -> tuple[Kernel, Tensor] | None:
        enough = max(SHARED_KERNEL_PROJECTS, SHARED_KERNEL_PROJECTS_AN_INPUT * len(self.sample.encoder.fields))
        if (~self.evidence.running).sum() < enough:
            return None
        kernel = Kernel(self.layout, self.rows, self.evidence)
        return kernel, kernel.basis(self.rows.features)


@dataclass(frozen=True)
class Trial:
    served: Method
    locate: nn.Module
    method: str
    located: dict[Method, Tensor]
    """For every method, a column of locations. They are out of sample in the rows `unseen`."""
    unseen: Tensor
    judged: Tensor
    """Those of the unseen rows that are scored."""
    with_true_band: Tensor | None = None


def default_trial(data: Prepared, report: Report) -> Trial:
    """Cross-validate the blend and the baselines, and fit the one that earns it to every project."""
    every, (served, fit, located) = torch.arange(len(data.evidence)), _cross_validate(data, report)
    report("Training on every project", FOLDS / (FOLDS + 1))
    judged, whom = _fair_to_judge(data.evidence)
    grouped = len(np.unique(data.sample.groups)) < len(every)
    together = ", with projects that began on one day held out together" if grouped else ""
    return Trial(served, fit(every), f"{FOLDS}-fold cross-validation{together}. {whom}", located, every, judged)


def paper_trial(data: Prepared, report: Report) -> Trial:
    """The paper's method takes finished projects only, and is always what is served."""
    report("Training a network for each band", 0.1)
    lasted, every = data.evidence.lasted, torch.arange(len(data.evidence))
    training, validation, test = _paper_split(data, every)
    networks = bands.BandNetworks(data.rows.features, lasted, training, validation)
    outputs = torch.cat([networks(data.rows.take(part)) for part in torch.split(every, ROWS_AT_ONCE)])
    located = {name: line(data.rows) for name, line in data.baselines(training).items()}
    located["band-networks"] = outputs[:, :1]
    method = "The paper's split of the finished projects: 80% to train, 10% to stop training, and 10% scored here."
    true_band = outputs.gather(1, 1 + bands.bands_of(lasted)[:, None])
    return Trial("band-networks", networks, method, located, torch.cat([validation, test]), test, true_band)


TRIALS = {"default": default_trial, "paper": paper_trial}


def method_to_serve(data: Prepared, architecture: Architecture, report: Report) -> Fit:
    """Fits what the trial would serve, to any of the projects."""
    if architecture == "paper":
        return lambda seen: bands.BandNetworks(data.rows.features, data.evidence.lasted, *_paper_split(data, seen)[:2])
    return _cross_validate(data, report)[1]


def _cross_validate(data: Prepared, report: Report) -> tuple[Method, Fit, dict[Method, Tensor]]:
    parts = torch.empty(3, len(data.evidence), 1)
    located: dict[Method, Tensor] = {}
    for number, (seen, held) in enumerate(_folds(data.sample), start=1):
        report(f"Testing on unseen projects: fold {number} of {FOLDS}", (number - 1) / (FOLDS + 1))
        parts[:, held] = torch.stack(data.blend(seen).parts(data.rows.take(held)))
        for name, line in data.baselines(seen).items():
            located.setdefault(name, torch.empty_like(parts[0]))[held] = line(data.rows.take(held))

    judged = _fair_to_judge(data.evidence)[0]
    actual = data.evidence.lasted[judged, None]
    shares = _shares(parts, data.evidence, judged)
    located["gaussian-process"] = shares.mix(*parts)
    served = choose({name: (each[judged] - actual).abs()[:, 0].double().numpy() for name, each in located.items()})

    def fit(seen: Tensor) -> nn.Module:
        return data.blend(seen, shares) if served == "gaussian-process" else data.baselines(seen)[served]

    return served, fit, located


def choose(errors: dict[Method, Logs]) -> Method:
    """The method with the least error, among the median and those that clearly beat it."""
    earned = [name for name in errors if name == "median" or compare(errors["median"], errors[name], "").p_value < LUCK]
    return min(earned, key=lambda name: float(errors[name].mean()))


def _paper_split(data: Prepared, seen: Tensor) -> list[Tensor]:
    finished = seen[~data.evidence.running[seen]]
    return [finished[part] for part in bands.split(data.evidence.lasted[finished])]


def _folds(sample: Sample) -> Iterator[tuple[Tensor, Tensor]]:
    """Groups with a finished project are dealt first, so that no fold is left to learn from running ones alone."""
    groups = torch.tensor(sample.groups)
    finished = groups.bincount((~sample.evidence.running).float())
    order = (finished + torch.rand(len(finished))).argsort(descending=True)
    fold = (order.argsort() % FOLDS)[groups]
    for number in range(FOLDS):
        yield (fold != number).nonzero()[:, 0], (fold == number).nonzero()[:, 0]


def _fair_to_judge(evidence: Evidence) -> tuple[Tensor, str]:
    """The recent projects that have finished are the quick ones, and would reward a model for guessing low."""
    finished = ~evidence.running
    settled = finished & (evidence.limit >= evidence.lasted[finished].quantile(0.9))
    if settled.sum() < ENOUGH_TO_JUDGE or settled.equal(finished):
        return finished.nonzero()[:, 0], "Every finished project is scored."
    return settled.nonzero()[:, 0], "Finished projects are scored if they began early enough to have been slow."


def _shares(parts: Tensor, evidence: Evidence, judged: Tensor) -> Shares:
    """The most probable, under Laplace errors. `parts` holds each part's locations, out of sample.

    Finished projects alone would favour a part that guesses low. So where the running ones are given, all count, and
    each estimate is cut off where observation is (Powell 1984).
    """
    rows = judged if evidence.truncated else torch.arange(len(evidence))
    parts, actual = parts[:, rows, 0], evidence.lasted[rows]
    cut_off = evidence.limit[rows] + (math.inf if evidence.truncated else 0)

    def improbability(shares: Shares) -> float:
        error = (shares.mix(*parts).minimum(cut_off) - actual).abs().mean()
        return len(actual) * float(error.log()) + (math.dist(shares, USUAL_SHARES) / SHARE_PRIOR_SD) ** 2 / 2

    # The folds may have been too small for networks where the whole table is not. What was not tried is not served.
    most = 0 if parts[2].equal(parts[0]) else 10
    tried = (Shares(trees / 10, networks / 10) for networks in range(most + 1) for trees in range(11 - networks))
    return min(tried, key=improbability)


def _size(sample: Sample, layout: Features, features: Tensor) -> int | None:
    """The cost that best follows the duration or, if there is none, the size. The law says nothing of other numbers."""
    finished = ~sample.evidence.running
    ranked = []
    for place in layout.is_number.nonzero()[:, 0].tolist():
        field = sample.encoder.fields[int(layout.source[place])]
        named = hints(f"{field.id} {field.unit or ''}")
        if named & {"money", "size"} and "rate" not in named and field.min is not None and field.min >= 0:
            together = torch.stack([features[finished, place], sample.evidence.lasted[finished]]).corrcoef()[0, 1]
            ranked.append(("money" in named, abs(np.nan_to_num(float(together))), place))
    return max(ranked)[2] if ranked else None
