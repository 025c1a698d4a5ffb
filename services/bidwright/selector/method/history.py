"""The agency's recorded projects as arrays, and how a new project compares with them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.names import as_stored
from bidwright.schemas.records import Record
from bidwright.schemas.selector import CRITERIA, FinishedProject, Outcomes
from bidwright.selector.method.features import Array, encode_all
from bidwright.selector.method.scoring import SLOPE, scores

NONE_YET = {"projects": 0, "message": "The agency has recorded no outcomes yet to compare it with.", "criteria": {}}

_OUTCOMES = attrgetter(*Outcomes.model_fields)
_BETTER = np.sign(SLOPE)
_TIE = 1e-9  # scores that differ by less differ by rounding alone


@dataclass(frozen=True)
class History:
    """Finished projects, one to a row: their encoded answers, outcomes and dates. NaN marks what is not known."""

    answers: Array
    outcomes: Array
    completed: Array
    """The day of completion, as an ordinal."""
    started: Array
    """Worked back from the planned time and its growth; the completion day where the planned time is blank."""

    @classmethod
    def of(cls, projects: Sequence[FinishedProject]) -> Self:
        completed = np.array([project.completed_on.toordinal() for project in projects], dtype=float)
        answers = encode_all(project.answers for project in projects)
        outcomes = np.array([_OUTCOMES(project.outcomes) for project in projects], float).reshape(-1, len(CRITERIA))
        return cls(answers, outcomes, completed, completed - np.array(list(map(_days_taken, projects))))

    @classmethod
    def from_records(cls, records: Sequence[Record]) -> Self:
        return cls.of(finished_projects(records))

    def __len__(self) -> int:
        return len(self.completed)

    def take(self, rows: NDArray[Any] | slice) -> "History":
        return History(self.answers[rows], self.outcomes[rows], self.completed[rows], self.started[rows])

    def joined(self, later: "History") -> "History":
        return History(*map(np.concatenate, zip(vars(self).values(), vars(later).values(), strict=True)))

    def knowing(self, criterion: int) -> "History":
        """The projects that have an outcome for this criterion."""
        return self.take(~np.isnan(self.outcomes[:, criterion]))

    def with_outcomes(self) -> "History":
        """The projects that have at least one outcome."""
        return self.take(np.flatnonzero(~np.isnan(self.outcomes).all(axis=1)))


def finished_projects(records: Sequence[Record]) -> list[FinishedProject]:
    # Not strict: dates are stored as text.
    with as_stored():
        return [FinishedProject.model_validate(record.project, strict=False) for record in records]


def _days_taken(project: FinishedProject) -> float:
    planned = float(project.answers.get("planned_months") or 0) * DAYS_PER_MONTH
    return planned * (1 + (project.outcomes.schedule_growth_pct or 0) / 100)


@dataclass(frozen=True, eq=False)
class RecordCache:
    """The records held in memory, as they stood at the sequence number `through`."""

    through: int = 0
    history: History = field(default_factory=lambda: History.of([]))
    sequences: dict[str, int] = field(default_factory=dict)
    """By id, in the order of the history's rows."""

    def after(self, changes: Sequence[Record]) -> "RecordCache":
        """A new cache with these changes applied. A correction or a withdrawal drops the earlier row of its id."""
        changed, standing = {each.id for each in changes}, [each for each in changes if each.project]
        kept = self.history.take(np.array([each not in changed for each in self.sequences], bool))
        sequences = {key: sequence for key, sequence in self.sequences.items() if key not in changed}
        sequences |= {each.id: each.sequence for each in standing}
        return RecordCache(changes[-1].sequence, kept.joined(History.from_records(standing)), sequences)

    def since(self, sequence: int) -> History:
        """The projects that were recorded or corrected after this sequence number."""
        return self.history.take(np.fromiter(self.sequences.values(), int) > sequence)


class Peers:
    """Ranks a project's estimates among the real outcomes of the recorded projects."""

    def __init__(self, outcomes: Array) -> None:
        known = ~np.isnan(outcomes)
        self._count = len(outcomes)
        self._ranked = [sorted(column[~np.isnan(column)].tolist()) for column in (outcomes * _BETTER).T]
        self._known = known.astype(float)
        self._scores = np.nan_to_num(scores(outcomes))

    def place(self, bounds: Array, by_criterion: Array, weights: Array) -> dict[str, Any]:
        """The project's percentiles, by criterion and overall, as a `Benchmark` dict. `bounds[0]` is its estimate."""
        if not self._count:
            return NONE_YET
        criteria = {
            criterion: _place(bisect_left(ranked, value), bisect_right(ranked, value), len(ranked))
            for criterion, ranked, value in zip(CRITERIA, self._ranked, (bounds[0] * _BETTER).tolist(), strict=True)
            if ranked
        }
        answer = {"projects": self._count, "criteria": criteria}
        comparable = int(np.count_nonzero(self._known @ weights))
        if not comparable:
            return {**answer, "message": "No recorded project has an outcome for the criteria that carry weight."}
        # Each recorded project is compared on the criteria that it has.
        leads = self._known @ (by_criterion * weights) - self._scores @ weights
        beaten, behind = int(np.count_nonzero(leads > _TIE)), int(np.count_nonzero(leads < -_TIE))
        message = f"This project's estimates beat the outcomes of {beaten} of {comparable} recorded projects."
        return {**answer, "message": message, "overall": _place(beaten, comparable - behind, comparable)}


def _place(beaten: int, beaten_or_tied: int, projects: int) -> dict[str, float]:
    return {"percentile": 50 * (beaten + beaten_or_tied) / projects, "projects": projects}
