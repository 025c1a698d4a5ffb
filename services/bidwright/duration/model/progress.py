"""Forecasts from a progress report.

A project finishes before the agency's own date, on it, or after it. Agencies hit their own date to the day far more
often than a smooth curve allows, and seldom beat it, so each of the three has its own chance and its own shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import isnan, log, nan
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.distribution import PARTS, Distribution
from bidwright.duration.model.standing import Standing
from bidwright.duration.wording import say
from bidwright.schemas.errors import ModelFault
from bidwright.serving.sessions import Session

PROGRESS_GRAPH = "progress"
# Days are added to this before their logarithm is taken, so that a miss of a week at the very end counts as small.
MONTH = 30
# The graph has a network for each of these: whether it is given the share done, the expected finish and the plan.
GIVEN = [given for given in product((True, False), repeat=3) if any(given[:2])]
TERMS_WITHOUT_PACE, OUTPUTS = 18, 7
LEAST_DONE, NEARLY_DONE = 0.05, 0.95
# The share of the work that is left is read as that share of this many days, so that its last percents stand apart.
WHOLE_WORK_DAYS = 6000
# Likewise for the share that is done in a year.
YEAR_OF_WORK_DAYS = 600


def terms(standing: Standing, at_start: float) -> list[float]:
    """A row for the graph, with NaN for what is not known. `at_start` is the model's median for a new project."""
    lasted, done, expected, planned, size, pace = standing
    yearly = nan if pace is None or done is None else pace
    left = nan if done is None else 1 - done
    plan, own = planned or at_start, standing.own
    due = days_until_due(standing)
    at_planned_pace, at_expected_pace = left * plan, left * (lasted + due)
    return [
        lasted,
        plan,
        due,
        nan if own is None else max(lasted - own, 0),
        nan if expected is None else expected - plan,
        left * WHOLE_WORK_DAYS,
        at_planned_pace,
        at_expected_pace,
        at_planned_pace - due,
        at_expected_pace - due,
        lasted * left / max(1 - left, LEAST_DONE) - due,
        lasted - (1 - left) * plan,
        log(size) if size and size > 0 else nan,
        planned is None,
        expected is not None and expected == planned,
        due == 0,
        done == 0,
        done is not None and done >= NEARLY_DONE,
        isnan(yearly),
        yearly * YEAR_OF_WORK_DAYS,
        365 * left / max(yearly, LEAST_DONE),
        100 * (done or 0),
    ]


def days_until_due(standing: Standing) -> int:
    """From the report to the agency's own date; zero if there is none, or it has passed."""
    return max(round(standing.own or 0) - standing.lasted, 0)


class ProgressDistribution(Distribution):
    """The distribution of a running project's duration, from its report.

    Before the date that is due it is a power law. After that date it is a `Distribution` of the slip.
    """

    __slots__ = ("due", "early", "lasted", "power", "punctual")
    early: float
    punctual: float

    def __init__(self, standing: Standing, output: Sequence[float], horizon: float) -> None:
        """A finish more than `horizon` days after the date that is due counts as a stall."""
        location, scale, skew, early, punctual, self.power, stall = output
        self.lasted, self.due = standing.lasted, standing.lasted + days_until_due(standing)
        super().__init__(location, scale, skew, self.due, self.due + horizon, self.due - MONTH)
        early, by_due = (early, early + punctual) if self.due > self.lasted else (0, 0)
        in_sight = by_due + (1 - by_due) * self.share_in_sight()
        self.stall = 1 - (1 - stall) * in_sight
        self.early, self.punctual = early / in_sight, by_due / in_sight
        """The chances of finishing before the date that is due, and by it, for a project that is seen through."""

    def days_at(self, chance: float) -> float:
        if chance > self.punctual:
            return super().days_at((chance - self.punctual) / (1 - self.punctual))
        share: float = (chance / self.early) ** (1 / self.power) if chance < self.early else 1.0
        return round(self.lasted + share * (self.due - self.lasted), 1)

    def _parts_within(self, days: float) -> int:
        if days >= self.due:
            return round(PARTS * self.punctual + (1 - self.punctual) * super()._parts_within(days))
        if days <= self.lasted:
            return 0
        share: float = ((days - self.lasted) / (self.due - self.lasted)) ** self.power
        return round(PARTS * self.early * share)


@dataclass(frozen=True)
class ProgressPredictor:
    """The graph that forecasts a running project from its report."""

    session: Session
    knows_percent: bool
    knows_expected: bool
    terms: int
    """How many of the terms the graph takes. That of bundle format 2 takes no pace, and gives no chance of stalling."""
    horizon: float

    @classmethod
    def open(cls, graph: bytes, spec: dict[str, Any], horizon: float) -> Self:
        terms = spec.get("terms", TERMS_WITHOUT_PACE)
        predictor = cls(Session(graph), spec["knows_percent"], spec["knows_expected"], terms, horizon)
        [probe] = predictor.run([Standing(100, 0.5, 200, 200, None)], [200])
        if not (probe.scale > 0 and probe.power > 0 and abs(probe.skew) < 1 and 0 <= probe.early <= probe.punctual < 1):
            raise ModelFault(say("broken_graph.progress"))
        return predictor

    def usable(self, standing: Standing) -> Standing | None:
        """The standing without what the model has not learned from; None if nothing is then left of the report."""
        if not (self.knows_percent and self.knows_expected):
            standing = standing._replace(expected=None) if self.knows_percent else standing._replace(done=None)
        return None if standing.done is None and standing.expected is None else standing

    def run(self, standings: Sequence[Standing], at_start: Sequence[float]) -> list[ProgressDistribution]:
        rows = np.array(list(map(terms, standings, at_start)), np.float32)
        outputs = self.session.run({"terms": np.ascontiguousarray(rows[:, : self.terms])})[0]
        return distributions(standings, outputs, self.horizon)


def distributions(
    standings: Sequence[Standing], outputs: NDArray[np.float32], horizon: float
) -> list[ProgressDistribution]:
    """Build each project's distribution, from the outputs of the network that matches what its report gave."""
    given = [(each.done is not None, each.expected is not None, each.planned is not None) for each in standings]
    own = np.zeros((len(standings), OUTPUTS))
    own[:, : outputs.shape[2]] = outputs[np.arange(len(standings)), list(map(GIVEN.index, given))]
    return [ProgressDistribution(each, output, horizon) for each, output in zip(standings, own.tolist(), strict=True)]
