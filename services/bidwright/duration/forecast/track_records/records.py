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

from bidwright.duration.forecast.track_records.backtest import backtest
from bidwright.duration.forecast.track_records.names import Firms
from bidwright.duration.forecast.track_records.paces import INFORMATION, LEAST_FINISHED, Fit, Jobs
from bidwright.duration.forecast.track_records.traits import Floats, Traits
from bidwright.duration.model.encoding import Encoder, Value, label_text
from bidwright.duration.wording import say
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.track_records import Contractor, FirmRecord, JobReason, RecordedJob

# The standard deviations that an 80% interval reaches on each side.
REACH = NormalDist().inv_cdf(0.9)
# A job that began today counts as this long, since zero has no logarithm.
LEAST_DAYS = 0.5
MOST_REASONS, LEAST_REASON = 4, 0.02


class TooFewJobs(InvalidInput):
    """The records are too few to compare firms."""


class Reading(NamedTuple):
    """What track records borrow from a duration model: how it encodes inputs, and which of them matter."""

    encoder: Encoder
    contractor: str
    """The input that names the firm."""
    chief_inputs: Sequence[str] = ()
    """The inputs that matter most, in order."""
    finished_since: date | None = None


class TrackRecords:
    """The records of all firms, with their backtest. A firm is asked for by any of its names."""

    def __init__(self, reading: Reading, projects: Sequence[DurationOutcome], merged: dict[str, str]) -> None:
        """`merged` gives, for each name that a person has merged, the name that it was merged into."""
        self._encoder = encoder = reading.encoder
        since = _ordinal(reading.finished_since)
        # As in training, the few that ended before the export's cut-off cannot stand for their time.
        self._projects = projects = [each for each in projects if not _ordinal(each.start_date) + each.days < since]
        written = [_name(each.inputs.get(reading.contractor)) for each in projects]
        self.firms = Firms(Counter(written), merged)
        numbers = {name: self.firms.find(name) for name in set(written)}
        firm = np.array([numbers[name] for name in written], np.intp)
        running = np.array([each.running_on is not None for each in projects], bool)
        if (~running).sum() < LEAST_FINISHED or len(self.firms.names[1:]) < 2:
            raise TooFewJobs.at("model", say("too_few_for_records", least=LEAST_FINISHED))

        rows = np.asfortranarray([self._row(each.inputs, each.start_date) for each in projects])
        ranked = dict.fromkeys([*reading.chief_inputs, *encoder.places])
        self._traits = Traits(encoder, rows, firm, [name for name in ranked if name != reading.contractor])
        start, days = rows[:, -1], np.array([max(each.days, LEAST_DAYS) for each in projects])
        least_days = np.nan_to_num(since - start).clip(0, days)
        self._jobs = jobs = Jobs(self._traits.columns, firm, start, days, running, least_days)
        self.backtest, fit = backtest(jobs, Fit.first_guess(jobs, self._traits.families, len(self.firms.names)))
        self._fit = fit.refitted(jobs)
        [self._paces] = self._fit.latest_paces(jobs, [(self.backtest and self.backtest.half_life_years) or inf])
        self.persists = self.backtest is not None and self.backtest.persists

    def record(self, name: str) -> FirmRecord:
        """One firm's record. A name that is not on record is a newcomer's."""
        pace, variance = self._pace(name)
        low, ratio, high = (round(exp(pace + side * REACH * sqrt(variance)), 3) for side in (-1, 0, 1))
        return FirmRecord(projects=len(self._own(name)), ratio=ratio, low=low, high=high)

    def contractor(self, name: str) -> Contractor:
        running = int(self._jobs.running[self._own(name)].sum())
        return Contractor(name=self.firms.names[self.firms.find(name)], running=running, **vars(self.record(name)))

    def contractors(self) -> list[Contractor]:
        """The quickest first if records persist, and otherwise by name."""
        by_name = map(self.contractor, self.firms.names[1:])
        return sorted(by_name, key=lambda each: each.ratio) if self.persists else list(by_name)

    def jobs_of(self, name: str) -> list[RecordedJob]:
        """A firm's jobs, oldest first, each with what the other firms' jobs lead one to expect of it."""
        others = self._jobs.where(self._jobs.firm != self.firms.find(name))
        effects = (self._fit.refitted(others) if others.can_be_fitted else self._fit).effects
        own = sorted(self._own(name), key=lambda at: self._projects[at].start_date or date.min)
        return [self._job(at, effects) for at in own]

    def in_hands_of(self, name: str, inputs: dict[str, Value], start: date, output: list[float]) -> list[float]:
        """Turn a model's output for a job whose firm it was not told into the output for this firm.

        That forecast already holds the pace of the firms that usually do such work, and the differences between firms.
        Both are taken out before the firm's own are put in, so that nothing counts twice.
        """
        [traits], (pace, variance) = self._traits.of(np.array([self._row(inputs, start)])), self._pace(name)
        shift = float(pace - traits @ self._usual_pace)
        noise = (pi * self._fit.scale) ** 2 / 3
        narrowing = sqrt((noise + variance) / (noise + self._paces.spread**2))
        location, scale, skew, stall, *by_band = output
        return [location + shift, scale * narrowing, skew, stall, *(each + shift for each in by_band)]

    @cached_property
    def _usual_pace(self) -> Floats:
        """The coefficients of a ridge regression from a job's traits to the pace of the firm that did it."""
        traits, fit = self._jobs.traits, self._fit
        ridge = np.diag(fit.priors * fit.scale**2 / INFORMATION)
        return np.linalg.solve(traits.T @ traits + ridge, fit.paces[self._jobs.firm] @ traits).astype(np.float64)

    def _pace(self, name: str) -> tuple[float, float]:
        """The mean and variance. A newcomer may be as quick or as slow as any firm."""
        firm = self.firms.find(name)
        return (self._paces.means[firm], self._paces.variances[firm]) if firm else (0, self._paces.spread**2)

    def _own(self, name: str) -> list[int]:
        """The indices of a firm's jobs."""
        return np.flatnonzero(self._jobs.firm == firm).tolist() if (firm := self.firms.find(name)) else []

    def _row(self, inputs: dict[str, Value], start: date | None) -> list[float]:
        return [*self._encoder.recorded_row(inputs, start), _ordinal(start)]

    def _job(self, at: int, effects: Floats) -> RecordedJob:
        project, terms = self._projects[at], self._jobs.traits[at] * effects
        largest = sorted(self._traits.by_input(terms).items(), key=lambda each: -abs(each[1]))[:MOST_REASONS]
        return RecordedJob(
            id=project.id,
            start_date=project.start_date,
            days=float(project.days),
            running=project.running_on is not None,
            expected_days=round(exp(terms.sum()), 1),
            typical_days=round(exp(effects[0]), 1),
            reasons=[self._reason(at, place, term) for place, term in largest if abs(term) >= LEAST_REASON],
        )

    def _reason(self, at: int, place: int, term: float) -> JobReason:
        """A reason for the firm to read. Free text may speak of other firms, and a label may be one: both stay out."""
        if place == self._encoder.width:
            return JobReason(label="Start date", value=None, factor=round(exp(term), 2))
        field = self._encoder.fields[place]
        value = None if field.kind == "text" else self._projects[at].inputs.get(field.id)
        is_other_firm = isinstance(value, str) and self.firms.find(value) not in (0, self._jobs.firm[at])
        return JobReason(label=field.label, value=None if is_other_firm else value, factor=round(exp(term), 2))


def _ordinal(day: date | None) -> float:
    return day.toordinal() if day else nan


def _name(value: Value) -> str:
    return "" if value is None else label_text(value)
