"""Every firm's track record, worked out from the recorded projects.

The stored duration model is not asked what a job should have taken. It may know the firm, and it has learned from the
very jobs that are to be judged, so it would excuse them. It lends only its way of reading the inputs.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from math import exp, inf, nan, pi, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bidwright.duration.forecast.track_records.backtest import CONVINCING, LEAST_FINISHED, backtest, can_fit
from bidwright.duration.forecast.track_records.names import Firms
from bidwright.duration.forecast.track_records.paces import INFORMATION, Fit, Jobs
from bidwright.duration.forecast.track_records.traits import Floats, Traits
from bidwright.duration.model.encoding import Encoder, Value, label_text
from bidwright.duration.wording import say
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.track_records import Backtest, Contractor, FirmRecord, JobReason, RecordedJob

REACH = NormalDist().inv_cdf(0.9)
# A job that has run for less than a day has not been seen at all.
LEAST_DAYS = 0.5
MOST_REASONS, LEAST_REASON = 4, 0.02


class TooFewJobs(InvalidInput):
    """The records are too few to compare firms."""


class Reading(NamedTuple):
    """How a model reads the records."""

    encoder: Encoder
    contractor: str
    """The input that names the firm."""
    chief_inputs: Sequence[str] = ()
    """The inputs that matter most, in order."""
    finished_since: date | None = None


class TrackRecords:
    """The records of all firms, with their backtest. Firm 0 stands for the jobs that name none."""

    def __init__(self, reading: Reading, projects: Sequence[DurationOutcome], merged: dict[str, str]) -> None:
        """`merged` gives, for each name that a person has merged, the name that it was merged into."""
        self._encoder = encoder = reading.encoder
        since = reading.finished_since.toordinal() if reading.finished_since else 0
        # As in training, the few that ended before the export's cut-off cannot stand for their time.
        self._projects = projects = [each for each in projects if not _start(each) + each.days < since]
        written = [_text(each.inputs.get(reading.contractor)) for each in projects]
        self.firms = Firms(Counter(written), merged)
        firm = np.array([self.firms.numbers[name] for name in written], np.intp)
        rows = self._rows([(each.inputs, each.start_date) for each in projects])
        days = np.array([max(each.days, LEAST_DAYS) for each in projects])
        running = np.array([each.running_on is not None for each in projects], bool)
        least_days = np.nan_to_num(since - rows[:, -1]).clip(0, days)
        jobs = Jobs(rows[:, :0], firm, rows[:, -1], days, running, least_days)
        if not can_fit(jobs) or len(self.firms.names) <= 2:
            raise TooFewJobs.at("model", say("too_few_for_records", least=LEAST_FINISHED))

        inputs = dict.fromkeys([*reading.chief_inputs, *encoder.places])
        ranked = [name for name in inputs if name in encoder.places and name != reading.contractor]
        self._traits = Traits(encoder, rows, firm, ranked)
        self._jobs = jobs = jobs._replace(traits=self._traits.columns)
        trial, latest = backtest(jobs, self._traits.families, len(self.firms.names))
        self._fit = Fit.of(jobs, self._traits.families, len(self.firms.names), latest)
        [self._paces] = self._fit.today(jobs, [trial.half_life if trial else inf])
        self._counts = [np.bincount(each, minlength=len(self.firms.names)).tolist() for each in (firm, firm[running])]
        self.backtest = trial and Backtest(
            correlation=round(trial.correlation, 3),
            projects=trial.projects,
            persists=trial.standard_errors >= CONVINCING,
            half_life_years=trial.half_life if trial.half_life < inf else None,
        )

    @property
    def persists(self) -> bool:
        return self.backtest is not None and self.backtest.persists

    def record(self, firm: int | None) -> FirmRecord:
        """One firm's record. None is a newcomer, which may be as quick or as slow as any firm."""
        pace, variance = self._pace(firm)
        low, ratio, high = (round(exp(pace + side * REACH * sqrt(variance)), 3) for side in (-1, 0, 1))
        return FirmRecord(projects=self._counts[0][firm] if firm else 0, ratio=ratio, low=low, high=high)

    def contractor(self, firm: int) -> Contractor:
        return Contractor(name=self.firms.names[firm], running=self._counts[1][firm], **vars(self.record(firm)))

    def contractors(self) -> list[Contractor]:
        """The quickest first if records persist, and otherwise by name."""
        by_name = map(self.contractor, range(1, len(self.firms.names)))
        return sorted(by_name, key=lambda each: each.ratio) if self.persists else list(by_name)

    def jobs_of(self, firm: int) -> list[RecordedJob]:
        """A firm's jobs, oldest first, each with what the other firms' jobs lead one to expect of it."""
        own = self._jobs.firm == firm
        others = self._jobs.where(~own)
        fit = Fit.of(others, self._traits.families, len(self.firms.names), self._fit) if can_fit(others) else self._fit
        places = sorted(np.flatnonzero(own), key=lambda at: (self._projects[at].start_date or date.min, at))
        return [self._job(self._projects[at], self._jobs.traits[at], fit) for at in places]

    def in_hands_of(self, firm: int | None, inputs: dict[str, Value], start: date, output: list[float]) -> list[float]:
        """Turn a model's output for a job whose firm it was not told into the output for this firm.

        That forecast already holds the pace of the firms that usually do such work, and the differences between firms.
        Both are taken out before the firm's own are put in, so that nothing counts twice.
        """
        [traits], (pace, variance) = self._traits.of(self._rows([(inputs, start)])), self._pace(firm)
        shift = float(pace - self._fit.paces[self._jobs.firm].mean() - traits @ self._usual_paces)
        noise = (pi * self._fit.scale) ** 2 / 3
        narrowing = sqrt((noise + variance) / (noise + self._paces.spread**2))
        location, scale, skew, stall, *by_band = output
        return [location + shift, scale * narrowing, skew, stall, *(each + shift for each in by_band)]

    @cached_property
    def _usual_paces(self) -> Floats:
        """How the pace of the firms that do a job goes with its traits, by a regression with the fit's own priors."""
        traits, fit = self._jobs.traits, self._fit
        ridge = np.diag(fit.scale**2 / INFORMATION / fit.family_variances[self._traits.families])
        return np.linalg.solve(traits.T @ traits + ridge, self._fit.paces[self._jobs.firm] @ traits).astype(np.float64)

    def _pace(self, firm: int | None) -> tuple[float, float]:
        return (self._paces.means[firm], self._paces.variances[firm]) if firm else (0, self._paces.spread**2)

    def _rows(self, jobs: Sequence[tuple[dict[str, Value], date | None]]) -> Floats:
        rows = [[*self._encoder.recorded_row(inputs, day), day.toordinal() if day else nan] for inputs, day in jobs]
        return np.asfortranarray(np.array(rows, np.float64).reshape(len(jobs), self._encoder.width + 1))

    def _job(self, project: DurationOutcome, traits: Floats, fit: Fit) -> RecordedJob:
        effects = sorted(self._traits.by_input(traits * fit.effects[1:]).items(), key=lambda each: -abs(each[1]))
        values = {place: project.inputs.get(name) for name, place in self._encoder.places.items()}
        values[self._encoder.width] = str(project.start_date) if project.start_date else None
        return RecordedJob(
            id=project.id,
            start_date=project.start_date,
            days=float(project.days),
            running=project.running_on is not None,
            expected_days=round(exp(fit.expected(traits)), 1),
            typical_days=round(exp(fit.effects[0]), 1),
            reasons=[
                JobReason(label=self._traits.labels[place], value=values[place], factor=round(exp(effect), 2))
                for place, effect in effects[:MOST_REASONS]
                if abs(effect) >= LEAST_REASON
            ],
        )


def _start(project: DurationOutcome) -> float:
    return project.start_date.toordinal() if project.start_date else nan


def _text(value: Value) -> str:
    return "" if value is None else label_text(value)
