"""Builds a fitted model's card: its effects, its drivers, and its errors on held-out projects."""

from collections.abc import Iterator

import numpy as np
import torch

from bidwright.schemas.selector import CRITERIA, Criterion, Driver, Effect, Evaluation, MethodErrors, SelectorCard
from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.method.scoring import clip_outcomes, scores
from bidwright.selector.training.fitting import CriterionFit, Fit, drivers, fit
from bidwright.selector.training.paper import PAPER_SPLIT, PaperNetwork, split, static_regression
from bidwright.selector.wording import say

MIN_PROJECTS = 10  # with fewer, under two would be left to test on


def describe(model: Fit, history: History, evaluation: Evaluation | None) -> SelectorCard:
    """The card of a model that was fitted to `history`."""
    fits = dict(zip(CRITERIA, model.criteria, strict=True))
    counts = (~np.isnan(history.outcomes)).sum(axis=0)
    known = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in zip(CRITERIA, counts, strict=True))
    summary = say("learned_from_records", projects=len(history), known=known)
    return SelectorCard(
        basis="recorded-outcomes" if len(history) else "published-evidence",
        architecture=model.architecture,
        projects=len(history),
        summary=summary if len(history) else say("no_recorded_outcomes"),
        effects=[effect for criterion, fitted in fits.items() for effect in _effects(criterion, fitted)],
        levelling=[
            _effect(criterion, fitted, -1, None, "levelling")
            for criterion, fitted in fits.items()
            if PRIORS[criterion].means[-1]
        ],
        drivers=[
            Driver(
                criterion=CRITERIA[index],
                question=COLUMNS[column].question,
                change=COLUMNS[column].change,
                effect=float(model.criteria[index].weights[1 + column]),
            )
            for index, column in drivers(history, model)
        ],
        recency={criterion: told for criterion, fitted in fits.items() if (told := fitted.forgetting.describe())},
        evaluation=evaluation,
    )


def _effects(criterion: Criterion, fitted: CriterionFit) -> Iterator[Effect]:
    yield _effect(criterion, fitted, 0, None, "baseline, for typical answers")
    for place, column in enumerate(COLUMNS, 1):
        yield _effect(criterion, fitted, place, column.question, column.change)


def _effect(criterion: Criterion, fitted: CriterionFit, place: int, question: str | None, change: str) -> Effect:
    prior = PRIORS[criterion]
    return Effect(
        criterion=criterion,
        question=question,
        change=change,
        effect=round(float(fitted.weights[place]), 4),
        uncertainty=round(float(fitted.variances[place].sqrt()), 4),
        prior_effect=prior.means[place],
        prior_uncertainty=prior.uncertainties[place],
        source=prior.sources[place],
    )


def evaluate(history: History) -> Evaluation | None:
    """Test the prior, the paper's three models and the default model, as in the paper's Table 1.

    Each is fitted on the earliest projects, adapted with the next, and tested on the latest. Returns None if there are
    too few.
    """
    if len(history) < MIN_PROJECTS:
        return None
    ordered = history.take(np.argsort(history.completed, kind="stable"))
    first, later, test = map(ordered.take, split(len(history), PAPER_SPLIT))
    prior = fit(History.of([]))
    papers = np.stack([_paper_estimates(prior, first, later, test, index) for index in range(len(CRITERIA))], axis=-1)
    estimates = {
        "prior": prior.networks.estimate(test.answers),
        **dict(zip(("static-regression", "networks", "adapted-networks"), clip_outcomes(papers), strict=True)),
        "default": fit(first.joined(later)).networks.estimate(test.answers),
    }
    methods = [_errors(method, estimate, test.outcomes) for method, estimate in estimates.items()]
    return Evaluation(trained_on=len(first), adapted_with=len(later), tested_on=len(test), methods=methods)


def _paper_estimates(start: Fit, first: History, later: History, test: History, index: int) -> Array:
    """One criterion's test estimates from the static regression, the network and the adapted network."""
    prior = PRIORS[CRITERIA[index]]
    _, design, outcomes = start.data(first, index)
    network = PaperNetwork(prior)
    network.fit(design, outcomes)
    weights = [static_regression(design, outcomes, prior), network.as_weights()]
    network.adapt(*start.data(later, index)[1:])
    weights.append(network.as_weights())
    return (torch.stack(weights) @ start.networks.design(torch.tensor(test.answers), index).T).numpy()


def _errors(method: str, estimates: Array, outcomes: Array) -> MethodErrors:
    """One method's errors, on the overall score and by criterion.

    The overall score is the plain mean, as in the paper, of the criteria that a project has.
    """
    overall = np.nanmean(scores(estimates) - scores(outcomes), axis=1)
    absolute = np.abs(estimates - outcomes).T
    criteria = {name: np.nanmean(row) for name, row in zip(CRITERIA, absolute, strict=True) if not np.isnan(row).all()}
    errors = {"mse": np.mean(overall**2), "mean": overall.mean(), "std": overall.std()}
    return MethodErrors.model_validate({"method": method, "criteria": criteria, **errors})
