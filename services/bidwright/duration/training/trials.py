"""The default model, which blends a Gaussian process with trees, and its cross-validation beside the baselines."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.training.baselines import AsPlanned, Line, PlanInput, find_size
from bidwright.duration.training.features import Features, Rows
from bidwright.duration.training.gaussian_process import Kernel, Process
from bidwright.duration.training.likelihood import Evidence
from bidwright.duration.training.pilot import with_pilot
from bidwright.duration.training.sample import Sample
from bidwright.duration.training.trees import Splits, grow_forest
from bidwright.learning.promotion import compare
from bidwright.schemas.duration_card import Method
from bidwright.schemas.trainings import Report

FOLDS, THREADS = 5, 2
# The prior's deviation on the trees' share of the answer, which is tried in tenths.
SHARE_PRIOR_SD = 0.25
# A method is served only if luck would give its lead over these baselines less often than so. The plan is known to
# tell projects apart, so a lead over it is seldom an accident of the search.
LUCK: dict[Method, float] = {"median": 0.05, "plan": 0.25}
# A table this large cannot overfit the kernel's few hyperparameters, so they are fitted once and not in every fold.
SHARED_KERNEL_PROJECTS, SHARED_KERNEL_PROJECTS_AN_INPUT = 600, 30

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


class Prepared:
    """A sample with its features and all else that the folds of a trial can share."""

    def __init__(self, sample: Sample, plan: PlanInput | None = None) -> None:
        self.sample, self.plan = sample, plan
        self.layout = Features(sample.encoder, sample.raw, sample.trusted_starts)
        self.rows: Rows = self.layout(torch.tensor(sample.raw))[0]
        self.evidence = with_pilot(self.layout, self.rows.features, Evidence.of(sample.follow_up))
        self.size = find_size(sample, self.layout, self.rows.features, self.evidence)
        """The feature that the time-cost law takes as the size."""
        self.kernel: tuple[Kernel, Tensor] | None = None
        """With its basis, where one kernel serves every fold."""
        enough = max(SHARED_KERNEL_PROJECTS, SHARED_KERNEL_PROJECTS_AN_INPUT * len(sample.encoder.fields))
        if (~self.evidence.running).sum() >= enough:
            kernel = Kernel(self.layout, self.rows, self.evidence, torch.default_generator)
            self.kernel = kernel, kernel.basis(self.rows.features)

    def blend(self, seen: Tensor, random: torch.Generator = torch.default_generator) -> Blend:
        """Fit the default model to the projects `seen`."""
        rows, evidence = self.rows.take(seen), self.evidence.take(seen)
        if self.kernel:
            kernel, basis = self.kernel[0], self.kernel[1][seen]
        else:
            kernel = Kernel(self.layout, rows, evidence, random)
            basis = kernel.basis(rows.features)
        return Blend(self.layout, Process(kernel, basis, rows, evidence), rows, evidence, random)

    def baselines(self, seen: Tensor) -> dict[Method, nn.Module]:
        """Fit each baseline to the projects `seen`."""
        features, evidence = self.rows.features[seen], self.evidence.take(seen)
        fitted: dict[Method, nn.Module] = {"median": Line(features, evidence)}
        if self.size is not None:
            fitted["time-cost-law"] = Line(features, evidence, self.size)
        if self.plan:
            fitted["plan"] = AsPlanned(self.layout, self.plan.place, self.plan.days_a_unit)
        return fitted

    def errors(self, located: Tensor) -> Floats:
        """The absolute log error of each project that is scored, times its weight."""
        seen, estimates = self.sample.follow_up, located[:, 0].double().numpy()
        errors: Floats = seen.weights(np.exp(estimates)) * np.abs(estimates - self.evidence.lasted.numpy())
        return errors[seen.scored]


@dataclass(frozen=True)
class Trial:
    """The outcome of a trial: the method that is served, and what every method said of unseen projects."""

    served: Method
    locate: nn.Module
    refit: Callable[[Tensor], nn.Module]
    """Fits the method that is served to any of the projects."""
    method: str
    located: dict[Method, Tensor]
    """For every method, a column of locations. They are out of sample in the rows `unseen`."""
    unseen: Tensor
    scored: Mask
    """Those of the unseen rows that the card's scores are of."""
    with_true_band: Tensor | None = None


def default_trial(data: Prepared, report: Report) -> Trial:
    """Cross-validate the blend and the baselines, and pick the method to serve by `choose`."""
    every, folds = torch.arange(len(data.evidence)), list(_folds(data))
    parts = torch.empty(2, len(every), 1)
    located: dict[Method, Tensor] = {}
    # Each fit has random numbers of its own, so that the model does not depend on which thread is quicker.
    randoms = [torch.Generator().manual_seed(seed) for seed in torch.randint(2**62, (FOLDS + 1,)).tolist()]
    with ThreadPoolExecutor(THREADS) as threads:
        blends = threads.map(data.blend, [*(seen for seen, _ in folds), every], randoms)
        for number, (seen, held) in enumerate(folds, start=1):
            report(f"Testing on unseen projects: fold {number} of {FOLDS}", (number - 1) / (FOLDS + 1))
            for name, line in data.baselines(seen).items():
                located.setdefault(name, torch.empty_like(parts[0]))[held] = line(data.rows.take(held))
            parts[:, held] = torch.stack(next(blends).parts(data.rows.take(held)))
        report("Training on every project", FOLDS / (FOLDS + 1))
        whole = next(blends)

    share = _tree_share(data, parts)
    located["gaussian-process"] = mix(share, *parts)
    if data.plan:
        # A project with no plan is answered by another model, so it must not count for or against the plan.
        located["plan"] = located["plan"].where(torch.tensor(data.plan.given)[:, None], located["gaussian-process"])
    served = choose({name: data.errors(each) for name, each in located.items()})

    def refit(seen: Tensor) -> nn.Module:
        return data.blend(seen).with_tree_share(share) if served == "gaussian-process" else data.baselines(seen)[served]

    locate = whole.with_tree_share(share) if served == "gaussian-process" else refit(every)
    return Trial(served, locate, refit, _describe(data), located, every, data.sample.follow_up.scored)


def choose(errors: dict[Method, Floats]) -> Method:
    """The method with the least error, among the median, the plan, and those that clearly beat the better of them."""

    def mean_error(name: Method) -> float:
        return float(errors[name].mean())

    to_beat = min((name for name in errors if name in LUCK), key=mean_error)
    earned = [name for name in errors if compare(errors[to_beat], errors[name], "").p_value < LUCK[to_beat]]
    return min([to_beat, *earned], key=mean_error)


def _folds(data: Prepared) -> Iterator[tuple[Tensor, Tensor]]:
    """Split the projects into folds, and give the training rows and the held-out rows of each.

    Groups with a finished project are dealt first, so that no fold is left to learn from running ones alone.
    """
    groups = torch.tensor(data.sample.groups)
    finished = groups.bincount((~data.evidence.running).float())
    order = (finished + torch.rand(len(finished))).argsort(descending=True)
    fold = (order.argsort() % FOLDS)[groups]
    for number in range(FOLDS):
        yield (fold != number).nonzero()[:, 0], (fold == number).nonzero()[:, 0]


def _describe(data: Prepared) -> str:
    """How the scores of a cross-validation were measured, for the card."""
    grouped = len(np.unique(data.sample.groups)) < len(data.evidence)
    together = ", with projects that began on one day held out together" if grouped else ""
    if not data.evidence.lacks_running:
        whom = (
            "Finished projects are scored, with Kaplan-Meier weights for those that are still running or were dropped."
        )
    elif data.sample.follow_up.scored.sum() < (~data.evidence.running).sum():
        whom = "Finished projects are scored if they began early enough to have been slow."
    else:
        whom = "Every finished project is scored."
    return f"{FOLDS}-fold cross-validation{together}. {whom}"


def _tree_share(data: Prepared, parts: Tensor) -> float:
    """Choose the trees' share of the blend: the most probable one, under Laplace errors.

    `parts` are the held-out locations of the process and of the trees.
    """

    def improbability(share: float) -> float:
        errors = data.errors(mix(share, *parts))
        prior = ((share - USUAL_TREE_SHARE) / SHARE_PRIOR_SD) ** 2 / 2
        return len(errors) * float(np.log(errors.mean() + 1e-9)) + prior

    return min((tenths / 10 for tenths in range(11)), key=improbability)
