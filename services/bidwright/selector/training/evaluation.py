"""The paper's Table 1 on the agency's records, with the prior and the default model beside the paper's three."""

import numpy as np
import torch

from bidwright.schemas.selector import CRITERIA, Evaluation, MethodErrors
from bidwright.selector.method.features import Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.method.scoring import possible, scores
from bidwright.selector.training.fitting import Fit, fit
from bidwright.selector.training.paper import PAPER_SPLIT, PaperNetwork, split, static_regression

MIN_PROJECTS = 10  # with fewer, under two would be left to test on


def evaluate(history: History) -> Evaluation | None:
    """Fit on the earliest projects, adapt with the next, and test on the latest."""
    if len(history) < MIN_PROJECTS:
        return None
    ordered = history.take(np.argsort(history.completed, kind="stable"))
    first, later, test = map(ordered.take, split(len(history), PAPER_SPLIT))
    prior = fit(History.of([]))
    papers = np.stack([_paper_estimates(prior, first, later, test, index) for index in range(len(CRITERIA))], axis=-1)
    estimates = {
        "prior": prior.networks.estimate(test.answers),
        **dict(zip(("static-regression", "networks", "adapted-networks"), possible(papers), strict=True)),
        "default": fit(first.joined(later)).networks.estimate(test.answers),
    }
    methods = [_errors(method, estimate, test.outcomes) for method, estimate in estimates.items()]
    return Evaluation(trained_on=len(first), adapted_with=len(later), tested_on=len(test), methods=methods)


def _paper_estimates(start: Fit, first: History, later: History, test: History, index: int) -> Array:
    prior = PRIORS[CRITERIA[index]]
    _, design, outcomes = start.data(first, index)
    network = PaperNetwork(prior)
    network.fit(design, outcomes)
    weights = [static_regression(design, outcomes, prior), network.as_weights()]
    network.adapt(*start.data(later, index)[1:])
    weights.append(network.as_weights())
    return (torch.stack(weights) @ start.networks.design(torch.tensor(test.answers), index).T).numpy()


def _errors(method: str, estimates: Array, outcomes: Array) -> MethodErrors:
    """The overall score is the plain mean, as in the paper, of the criteria that a project has."""
    overall = np.nanmean(scores(estimates) - scores(outcomes), axis=1)
    absolute = np.abs(estimates - outcomes).T
    criteria = {name: np.nanmean(row) for name, row in zip(CRITERIA, absolute, strict=True) if not np.isnan(row).all()}
    errors = {"mse": np.mean(overall**2), "mean": overall.mean(), "std": overall.std()}
    return MethodErrors.model_validate({"method": method, "criteria": criteria, **errors})
