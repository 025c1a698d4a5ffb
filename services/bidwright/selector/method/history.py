"""Recorded projects as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.names import as_stored
from bidwright.schemas.records import Record
from bidwright.schemas.selector import FinishedProject
from bidwright.selector.method.features import Array, encode_all
from bidwright.selector.method.scoring import outcome_table


@dataclass(frozen=True)
class History:
    answers: Array
    outcomes: Array
    completed: Array
    """In days."""
    started: Array
    """Worked back from the planned time and its growth; the completion day where the planned time is blank."""

    @classmethod
    def of(cls, projects: Sequence[FinishedProject]) -> Self:
        completed = np.array([project.completed_on.toordinal() for project in projects], dtype=float)
        answers = encode_all(project.answers for project in projects)
        outcomes = outcome_table(project.outcomes for project in projects)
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
        return self.take(~np.isnan(self.outcomes[:, criterion]))

    def with_outcomes(self) -> "History":
        return self.take(np.flatnonzero(~np.isnan(self.outcomes).all(axis=1)))


def finished_projects(records: Sequence[Record]) -> list[FinishedProject]:
    # Not strict: dates are stored as text.
    with as_stored():
        return [FinishedProject.model_validate(record.project, strict=False) for record in records]


def _days_taken(project: FinishedProject) -> float:
    planned = float(project.answers.get("planned_months") or 0) * DAYS_PER_MONTH
    return planned * (1 + (project.outcomes.schedule_growth_pct or 0) / 100)
