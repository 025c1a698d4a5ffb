"""A fitted model, told as a table that a person can read."""

from collections.abc import Iterator

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion, Driver, Effect, Evaluation, SelectorCard
from bidwright.selector.method.features import COLUMNS
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.training.fitting import CriterionFit, Fit, drivers

NO_PROJECTS = (
    "This model has learned from no project. The growth that a well-prepared project approaches, and the effect of "
    "scope, come from published studies; the size of every other effect is a design choice."
)


def describe(model: Fit, history: History, evaluation: Evaluation | None) -> SelectorCard:
    fits = dict(zip(CRITERIA, model.criteria, strict=True))
    counts = (~np.isnan(history.outcomes)).sum(axis=0)
    known = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in zip(CRITERIA, counts, strict=True))
    learned = (
        f"This model started from the prior and learned from {len(history)} recorded projects (outcomes: {known})."
    )
    return SelectorCard(
        basis="recorded-outcomes" if len(history) else "published-evidence",
        architecture=model.architecture,
        projects=len(history),
        summary=learned if len(history) else NO_PROJECTS,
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
