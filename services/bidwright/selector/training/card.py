"""A fitted model, told as a table that a person can read."""

from collections.abc import Iterator

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion, Driver, Effect, Evaluation, SelectorCard
from bidwright.selector.method.features import COLUMNS
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.training.fitting import CriterionFit, Fit, drivers

NO_PROJECTS = (
    "This model has learned from no project. Its baselines for growth and the effect of scope come from published "
    "studies; the size of every other effect is a design choice."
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
        projects=len(history),
        summary=learned if len(history) else NO_PROJECTS,
        effects=[effect for criterion, fitted in fits.items() for effect in _effects(criterion, fitted)],
        drivers=[
            Driver(
                criterion=CRITERIA[index],
                question=COLUMNS[column].question,
                change=COLUMNS[column].change,
                effect=model.criteria[index].effects[1 + column],
            )
            for index, column in drivers(history, model)
        ],
        recency={criterion: told for criterion, fitted in fits.items() if (told := fitted.memory.describe())},
        evaluation=evaluation,
    )


def _effects(criterion: Criterion, fitted: CriterionFit) -> Iterator[Effect]:
    prior = PRIORS[criterion]
    subjects = [(None, "baseline, for typical answers"), *((column.question, column.change) for column in COLUMNS)]
    for row, (question, change) in enumerate(subjects):
        yield Effect(
            criterion=criterion,
            question=question,
            change=change,
            effect=round(fitted.effects[row], 4),
            uncertainty=round(np.sqrt(fitted.variances[row]), 4),
            prior_effect=prior.effects[row],
            prior_uncertainty=prior.uncertainties[row],
            source=prior.sources[row],
        )
