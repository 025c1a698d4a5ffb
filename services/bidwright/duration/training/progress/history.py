"""Past progress reports, each with what became of its project. Days of the calendar are ordinals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from math import exp
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.intake.follow_up import Mask
from bidwright.duration.ledger.outcomes import hindcast
from bidwright.duration.model.distribution import Distribution, Outputs
from bidwright.duration.model.standing import Standing
from bidwright.duration.model.stored import DurationModel
from bidwright.schemas.duration import DurationOutcome

# An unfinished project has left the reports once it has missed this many in a row, and for this many days at least.
MISSED_REPORTS, SILENT_DAYS = 3, 120

Whole = NDArray[np.int64]


@dataclass(frozen=True)
class ReportHistory:
    """Every progress report, as arrays that are ordered by project and then by day."""

    project: Whole
    day: Whole
    last_seen: Whole
    """The project's finish or, with none, the last day on which it was known to be running."""
    finished: Mask
    standings: list[Standing]
    time_alone: list[Distribution]
    """The forecast from the model for new projects, given only that the project had lasted so long."""
    at_start: list[float]
    """The median days that the same model gives the project as a new one."""
    horizon: float

    @classmethod
    def of(
        cls, model: DurationModel, projects: Sequence[DurationOutcome], held_out: Outputs | None = None
    ) -> Self | None:
        """Collect the reports that were made while their project was running. None if there are none."""
        reported = {
            place: _with_plan(model, each, each.start_date)
            for place, each in enumerate(projects)
            if each.start_date and each.all_reports
        }
        if not reported:
            return None
        with_plans = [project for project, _, _ in reported.values()]
        outputs = (hindcast(model, with_plans) if held_out is None else held_out[list(reported)]).tolist()
        rows, standings, time_alone = [], [], []
        for place, (project, start, planned) in enumerate(reported.values()):
            finished, days = project.running_on is None, round(project.days)
            reports, size = project.all_reports, project.inputs.get(model.size_input)
            for count, report in enumerate(reports):
                standing = Standing.of(report, reports[:count], start, planned, size)
                if 0 <= standing.lasted <= days - finished:
                    rows.append((place, start + standing.lasted, start + days, finished))
                    standings.append(standing)
                    time_alone.append(model.predictor().distribution(outputs[place], None, standing.lasted))
        if not rows:
            return None
        places, day, last_seen, ended = np.array(rows, np.int64).T
        at_start, horizon = [exp(each.location) for each in time_alone], model.predictor().horizon
        return cls(places, day, last_seen, ended.astype(np.bool_), standings, time_alone, at_start, horizon)

    @property
    def remaining(self) -> Whole:
        """The days that followed each report: all of them, or at least so many."""
        return self.last_seen - self.day

    @property
    def watched(self) -> Whole:
        """For each report, the days for which its project could have been followed before the data ends."""
        return np.where(self.finished, self.last_seen.max(), self.last_seen) - self.day

    @property
    def usual_gap(self) -> float:
        """The days from one report on a project to the next."""
        gaps = np.diff(self.day)[np.diff(self.project) == 0]
        return float(np.median(gaps)) if len(gaps) else 0

    @property
    def has_left(self) -> Mask:
        """Projects that are no longer reported on, though they were never seen to finish."""
        silence = max(MISSED_REPORTS * self.usual_gap, SILENT_DAYS)
        left: Mask = ~self.finished & (self.remaining >= 0) & (self.last_seen < self.last_seen.max() - silence)
        return left

    def projects(self, among: Mask) -> int:
        """How many projects the reports `among` belong to."""
        return len(np.unique(self.project[among]))

    def latest(self, day: int) -> Whole:
        """The place of each project's last report by that day."""
        made = np.flatnonzero(self.day <= day)
        return made.compress(np.append(np.diff(self.project[made]) != 0, True))

    def known_on(self, day: int) -> Self:
        """The history with only the outcomes that were known on that day. Later reports get negative remaining days."""
        latest, seen = self.latest(day), np.zeros(self.project.max() + 1, np.int64)
        seen[self.project[latest]] = self.day[latest]
        finished = self.finished & (self.last_seen <= day)
        return replace(self, finished=finished, last_seen=np.where(finished, self.last_seen, seen[self.project]))


def _with_plan(
    model: DurationModel, project: DurationOutcome, start: date
) -> tuple[DurationOutcome, int, float | None]:
    """The project as the model takes it, its start, and its planned days. A plan that cannot be is a gap."""
    planned = None
    with suppress(ValueError):
        planned = model.plan.days(project.inputs, start.toordinal())
    inputs = project.inputs | model.plan.as_input(project.inputs, planned)
    return project.model_copy(update={"inputs": inputs}), start.toordinal(), planned
