"""Builds a fitted model's card: its effects, its drivers, and its errors on held-out projects."""

import numpy as np
import torch

from bidwright.schemas.selector import CRITERIA, Criterion, Effect, Evaluation, MethodErrors, SelectorCard
from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.method.scoring import clip_outcomes, scores
from bidwright.selector.training.fitting import CriterionFit, Fit
from bidwright.selector.training.paper import PAPER_SPLIT, PaperNetwork, split, static_regression
from bidwright.selector.wording import say

MIN_PROJECTS = 10  # with fewer, under two would be left to test on


def describe(model: Fit, evaluation: Evaluation | None) -> SelectorCard:
    """The card of a fitted model."""
    history, fits = model.history, dict(zip(CRITERIA, model.criteria, strict=True))
    effects = {criterion: _effects(criterion, fitted) for criterion, fitted in fits.items()}
    counts = (~np.isnan(history.outcomes)).sum(axis=0)
    known = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in zip(CRITERIA, counts, strict=True))
    summary = say("learned_from_records", projects=len(history), known=known)
    return SelectorCard(
        basis="recorded-outcomes" if len(history) else "published-evidence",
        architecture=model.architecture,
        projects=len(history),
        summary=summary if len(history) else say("no_recorded_outcomes"),
        effects=[effect for criterion in CRITERIA for effect in effects[criterion][:-1]],
        levelling=[effects[criterion][-1] for criterion in CRITERIA if PRIORS[criterion].means[-1]],
        drivers=model.drivers(),
        recency={criterion: told for criterion, fitted in fits.items() if (told := fitted.forgetting.describe())},
        evaluation=evaluation,
    )


def _effects(criterion: Criterion, fitted: CriterionFit) -> list[Effect]:
    """One criterion's baseline, the effect of each column, and the weight of the levelling term."""
    prior, columns = PRIORS[criterion], [(column.question, column.change) for column in COLUMNS]
    meanings = [(None, "baseline, for typical answers"), *columns, (None, "levelling")]
    return [
        Effect(
            criterion=criterion,
            question=question,
            change=change,
            effect=round(float(fitted.weights[place]), 4),
            uncertainty=round(float(fitted.variances[place].sqrt()), 4),
            prior_effect=prior.means[place],
            prior_uncertainty=prior.uncertainties[place],
            source=prior.sources[place],
        )
        for place, (question, change) in enumerate(meanings)
    ]


def evaluate(history: History) -> Evaluation | None:
    """Test the prior, the paper's three models and the default model, as in the paper's Table 1.

    Each is fitted on the earliest projects, adapted with the next, and tested on the latest. Returns None if there are
    too few.
    """
    if len(history) < MIN_PROJECTS:
        return None
    ordered = history.take(np.argsort(history.completed, kind="stable"))
    first, later, test = map(ordered.take, split(len(history), PAPER_SPLIT))
    prior = Fit(History.of([]))
    papers = np.stack([_paper_estimates(prior, first, later, test, index) for index in range(len(CRITERIA))], axis=-1)
    estimates = {
        "prior": prior.networks.estimate(test.answers),
        **dict(zip(("static-regression", "networks", "adapted-networks"), clip_outcomes(papers), strict=True)),
        "default": Fit(first.joined(later)).networks.estimate(test.answers),
    }
    methods = [_errors(method, estimate, test.outcomes) for method, estimate in estimates.items()]
    return Evaluation(trained_on=len(first), adapted_with=len(later), tested_on=len(test), methods=methods)


def _paper_estimates(start: Fit, first: History, later: History, test: History, index: int) -> Array:
    """One criterion's test estimates from the static regression, the network and the adapted network."""
    prior = PRIORS[CRITERIA[index]]
    _, design, outcomes = start.data(first, index)
    network = PaperNetwork(prior, design, outcomes)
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
