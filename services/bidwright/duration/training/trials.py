"""Each design's trial on projects that it did not see, beside the two baselines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.training import bands
from bidwright.duration.training.features import Features
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.locations import Blend, Line
from bidwright.duration.training.sample import Sample
from bidwright.schemas.duration_card import Method

FOLDS = 5
ENOUGH_TO_JUDGE = 20
USUAL_TRUST, TRUST_DOUBT = 0.3, 0.25
COST = re.compile(r"cost|price|budget|amount|value|contract.?sum", re.IGNORECASE)

Report = Callable[[str, float], None]


@dataclass(frozen=True)
class Prepared:
    """A sample with its features. They are learned from the inputs alone, so every fold can share them."""

    sample: Sample
    layout: Features
    features: Tensor
    size: int | None
    """The feature that the time-cost law takes as the size."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        layout = Features(sample.encoder.fields, sample.raw, sample.horizon)
        features = layout(torch.tensor(sample.raw))[0]
        return cls(sample, layout, features, _size(sample, layout, features))

    @property
    def evidence(self) -> Evidence:
        return self.sample.evidence

    def blend(self, rows: Tensor) -> Blend:
        return Blend(self.layout, self.features[rows], self.evidence.take(rows))

    def baselines(self, rows: Tensor) -> dict[Method, nn.Module]:
        features, evidence = self.features[rows], self.evidence.take(rows)
        fitted: dict[Method, nn.Module] = {"median": Line(features, evidence)}
        if self.size is not None:
            fitted["time-cost-law"] = Line(features, evidence, self.size)
        return fitted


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
    """Cross-validate the blend and the baselines, and fit the best of them to every project."""
    every = torch.arange(len(data.features))
    parts = torch.empty(len(every), 3)
    located: dict[Method, Tensor] = {}
    for number, (seen, held) in enumerate(_folds(data.sample), start=1):
        report(f"Testing on unseen projects: fold {number} of {FOLDS}", (number - 1) / (FOLDS + 1))
        parts[held] = data.blend(seen).parts(data.features[held])
        for name, line in data.baselines(seen).items():
            located.setdefault(name, torch.empty(len(every), 1))[held] = line(data.features[held])

    judged, whom = _fair_to_judge(data.evidence)
    actual = data.evidence.lasted[judged, None]
    trust = _trust(parts[judged], actual)
    located["gaussian-process"] = Blend.mix(parts, trust)
    served = min(located, key=lambda name: float((located[name][judged] - actual).abs().mean()))

    report("Training on every project", FOLDS / (FOLDS + 1))
    locate = data.blend(every).trusting(trust) if served == "gaussian-process" else data.baselines(every)[served]
    grouped = len(np.unique(data.sample.groups)) < len(every)
    together = ", with projects that began on one day held out together" if grouped else ""
    method = f"{FOLDS}-fold cross-validation{together}. {whom}"
    return Trial(served, locate, method, located, every, judged)


def paper_trial(data: Prepared, report: Report) -> Trial:
    """The paper's method takes finished projects only, and is always what is served."""
    report("Training a network for each band", 0.1)
    lasted, finished = data.evidence.lasted, (~data.evidence.running).nonzero()[:, 0]
    training, validation, test = (finished[rows] for rows in bands.split(lasted[finished]))
    networks = bands.BandNetworks(data.features, lasted, training, validation)
    outputs = torch.cat([networks(part) for part in torch.split(data.features, 4096)])
    located = {name: line(data.features) for name, line in data.baselines(training).items()}
    located["band-networks"] = outputs[:, :1]
    method = "The paper's split of the finished projects: 80% to train, 10% to stop training, and 10% scored here."
    true_band = outputs.gather(1, 1 + bands.bands_of(lasted)[:, None])
    return Trial("band-networks", networks, method, located, torch.cat([validation, test]), test, true_band)


TRIALS = {"default": default_trial, "paper": paper_trial}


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


def _trust(parts: Tensor, actual: Tensor) -> float:
    """The trees' most probable share, under Laplace errors."""

    def improbability(trust: float) -> float:
        error = (Blend.mix(parts, trust) - actual).abs().mean()
        return len(actual) * float(error.log()) + ((trust - USUAL_TRUST) / TRUST_DOUBT) ** 2 / 2

    return min((step / 10 for step in range(11)), key=improbability)


def _size(sample: Sample, layout: Features, features: Tensor) -> int | None:
    """The positive number that best follows the duration, a cost if there is one."""
    finished = ~sample.evidence.running
    ranked = []
    for place in (~layout.is_label).nonzero()[:, 0].tolist():
        field = sample.encoder.fields[int(layout.source[place])]
        if field.min is not None and field.min >= 0:
            together = torch.stack([features[finished, place], sample.evidence.lasted[finished]]).corrcoef()[0, 1]
            ranked.append((bool(COST.search(field.id)), abs(np.nan_to_num(float(together))), place))
    return max(ranked)[2] if ranked else None
