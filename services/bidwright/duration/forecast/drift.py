"""How a model has done on the projects that were recorded after it was trained."""

from collections.abc import Sequence
from functools import partial
from math import expm1, log
from typing import NamedTuple

import numpy as np

from bidwright.duration.forecast.scores import log_scores, news_since, score
from bidwright.duration.intake.follow_up import FollowUp
from bidwright.duration.ledger.outcomes import hindcast
from bidwright.duration.model.distribution import Outputs, log_quantile, survival
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import CardFinding, ModelCard

LEAST_PROJECTS = 10
FALSE_ALARMS = 0.01


class Rival(NamedTuple):
    """A changed copy of the model: its location moved by so many scales, its scale multiplied, or more stalls."""

    finding: str
    shift: float = 0.0
    widening: float = 1.0
    stalling: float = 0.0

    def of(self, outputs: Outputs) -> Outputs:
        location, scale, skew, stall = outputs.T[:4]
        stall = stall + self.stalling * (1 - stall)
        return np.column_stack([location + self.shift * scale, self.widening * scale, skew, stall])


# The nearest wins once about 60% of the outcomes fall on one side of the estimate, or 30% outside the 80% interval.
RIVALS = [
    *(Rival("drift.quicker", shift=each) for each in (-3.2, -1.6, -0.8)),
    *(Rival("drift.slower", shift=each) for each in (0.8, 1.6, 3.2)),
    *(Rival("drift.wider", widening=each) for each in (1.6, 3.0)),
    Rival("drift.stalls", stalling=0.25),
]


def with_later_results(model: DurationModel, projects: Sequence[DurationOutcome]) -> ModelCard:
    """The card, with the model's results on `projects`, whose latest state it has not learned from."""
    if not projects:
        return model.card
    outputs, seen = hindcast(model, projects), news_since(projects, model.card.as_of, model.card.finished_since)
    done, horizon = ~seen.running, model.predictor().horizon_from_start
    low, median, high = (log_quantile(outputs[done], chance, horizon) for chance in (0.1, 0.5, 0.9))
    since = score(np.log(seen.lasted[done]), median, (low, high)) if done.any() else None
    findings = _drift(outputs, seen) + model.card.findings
    return model.card.model_copy(update={"since_training": since, "findings": findings})


def _drift(outputs: Outputs, seen: FollowUp) -> list[CardFinding]:
    """A finding, if a changed copy of the model has a far better log score.

    This is a likelihood ratio test, so its chance of a false alarm holds however often the card is read.
    """
    own = log_scores(partial(survival, outputs), seen)
    judged = int((~np.isnan(own)).sum())

    gains = {each: np.nansum(own - log_scores(partial(survival, each.of(outputs)), seen)) for each in RIVALS}
    best = max(RIVALS, key=gains.__getitem__)
    if judged < LEAST_PROJECTS or gains[best] < log(len(RIVALS) / FALSE_ALARMS):
        return []
    stretch = abs(expm1(best.shift * np.median(outputs[:, 1])))
    return [CardFinding.of(say(best.finding, stretch=stretch, projects=judged))]
