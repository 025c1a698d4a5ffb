"""Which part of each project's life a table shows, and what the table leaves out.

A running project is censored: it lasts at least as long as it has so far. A table may also be truncated. If it drops
finished work after a while, an old project is in it only because it lasted long enough (delayed entry). If it leaves
out running work, a recent project is in it only because it was quick.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from math import inf, nan
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.duration import DurationOutcome

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# A gap in the finishes counts once it is this much likelier, in log likelihood, than a history with no gap. Many
# days are tried for a cut-off, so that needs more evidence than thinning, which is tested once.
CUT_OFF_EVIDENCE, THINNING_EVIDENCE = 7.0, 3.0
# Strays are finishes from before the cut-off. They may be this share of all finishes, and of those that are missing.
STRAY_SHARE = 0.1
# In a history that thins out, half of the finishes lie within this share of its span. With none lost, about a half.
THINNED_SPAN = 0.4
# How long a thinning history may keep a finished project on average, in spans of that history, longest first.
RETENTIONS = np.geomspace(8, 0.1, 24)
# A period is short, beside the durations, if more than this share of its finishes began before it.
SHORT_PERIOD_SHARE = 0.3
ENOUGH_TO_JUDGE = 20
# In fewer days than these, the seasons cannot be told from projects that stall or from a history that thins out.
TWO_YEARS = 730
# No project counts in a score for more than this many.
MOST_WEIGHT = 10


@dataclass(frozen=True)
class FollowUp:
    """How long each project was observed. Each array has one entry for each project, in days from its start."""

    start: Floats
    """As an ordinal, or NaN if it is not known."""
    lasted: Floats
    running: Mask
    entry: Floats
    """Had the project finished sooner than this, it would not be in the table."""
    limit: Floats
    """The longest that it could have been seen to last."""
    lacks_running: bool
    """The table has under half the running projects that its start dates lead one to expect."""

    @classmethod
    def of(cls, projects: Sequence[DurationOutcome], as_of: date | None = None) -> Self:
        """The projects as a whole history, which runs to their last day or to `as_of` if that is later."""
        start = np.array([each.start_date.toordinal() if each.start_date else nan for each in projects], np.float64)
        lasted, running = [each.days for each in projects], [each.running_on is not None for each in projects]
        return cls.from_arrays(start, np.array(lasted, np.float64), np.array(running, np.bool_), as_of)

    @classmethod
    def from_arrays(cls, start: Floats, lasted: Floats, running: Mask, as_of: date | None) -> Self:
        last_day = np.fmax.reduce(start + lasted, initial=as_of.toordinal() if as_of else nan)
        age = np.nan_to_num(last_day - start, nan=inf)
        limit, durations = np.where(running, lasted, np.maximum(age, lasted)), np.sort(lasted[~running])
        expected = (1 - np.searchsorted(durations, limit, side="right") / max(len(durations), 1)).sum()
        return cls(start, lasted, running, np.zeros(len(start)), limit, bool(running.sum() <= expected / 2))

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Mask | NDArray[np.intp]) -> Self:
        start, lasted, entry, limit = (each[rows] for each in (self.start, self.lasted, self.entry, self.limit))
        return type(self)(start, lasted, self.running[rows], entry, limit, self.lacks_running)

    @property
    def last_seen(self) -> Floats:
        """The day of each finish or, for a running project, of its last report."""
        return self.start + self.lasted

    def ended_before(self, day: date) -> Mask:
        return ~self.running & (self.last_seen < day.toordinal())

    def since(self, day: date) -> Self:
        """The follow-up in a table that keeps a finished project only if it ended on or after `day`."""
        if self.lacks_running and np.mean(self.start < day.toordinal()) > SHORT_PERIOD_SHARE:
            # The quick projects that are missing from the early starts make up for the slow ones that are missing
            # from the late starts, so the finishes of a short period are a fair sample as they are.
            return replace(self, limit=np.where(self.running, self.limit, inf))
        return self._entering(day.toordinal() - 1)

    def cut_off(self) -> date | None:
        """The day before which finished projects were dropped, if there are far too few finishes before some day."""
        dated = self.take(~np.isnan(self.start))
        ends = np.sort(dated.last_seen[~dated.running])
        days, strays = np.unique(ends[: int(STRAY_SHARE * len(ends)) + 1], return_index=True)
        if len(ends) < ENOUGH_TO_JUDGE:
            return None
        tried = np.unique(np.geomspace(1, len(days), 64).astype(int) - 1)
        days, strays = days[tried], strays[tried]
        expected = np.array([dated._finishes_expected_before(day) for day in days])
        evidence = _shortfall(strays, expected, len(ends)) * (strays <= 2 * STRAY_SHARE * expected)
        day = days[evidence.argmax()]
        # A new programme may see no finish in its first months, or until the end of its first season.
        began, usual = np.quantile(dated.start, 0.02), np.median(dated.lasted[~dated.running])
        had_time = day - began > min(usual, 365) and ends[-1] - began > 365
        return date.fromordinal(int(day)) if had_time and evidence.max() > CUT_OFF_EVIDENCE else None

    def thinned(self) -> Self | None:
        """The follow-up corrected for a table that loses its finished projects little by little. None for any other.

        Such a table keeps each finished project for an unknown time. That time is simulated, which gives each project a
        cut-off of its own. The mean time is shortened until the old projects look no slower than the new ones.
        """
        ends = self.last_seen[~self.running & ~np.isnan(self.start)]
        if len(ends) < ENOUGH_TO_JUDGE or self.lacks_running:
            return None
        first, middle, last = np.quantile(ends, [0.05, 0.5, 1])
        earlier = int((ends < middle).sum())
        is_short = _shortfall(earlier, self._finishes_expected_before(middle), len(ends)) > THINNING_EVIDENCE
        if not is_short or last - first < TWO_YEARS or last - middle > THINNED_SPAN * (last - first):
            return None
        kept_for = np.random.default_rng(0).exponential(last - first, len(self))
        for retention in RETENTIONS:
            thinned = self._entering(np.minimum(self.last_seen, middle) - retention * kept_for)
            if thinned._finishes_expected_before(middle) <= earlier:
                break
        return thinned

    @property
    def scored(self) -> Mask:
        """The projects on which an estimate can fairly be scored."""
        finished = ~self.running
        if not self.lacks_running:
            return finished
        # Nothing tells of the slow projects among the recent starts, so those starts are left out.
        settled: Mask = finished & (self.limit >= np.quantile(self.lasted[finished], 0.9))
        return settled if settled.sum() >= ENOUGH_TO_JUDGE else finished

    def weights(self, estimates: Floats) -> Floats:
        """How much each project counts in a score of these estimates, so that it is the score of all projects.

        The weights are the steps of the Kaplan-Meier curve of actual over estimated days. So a project that outlasted
        its estimate also stands for those still running, and one that beat it for those that were dropped.
        """
        if self.lacks_running:
            return self.scored.astype(np.float64)
        relative = replace(self, lasted=self.lasted / estimates, entry=self.entry / estimates)
        ratios, hazards, counts = relative._hazards()
        steps = hazards * np.cumprod(np.r_[1, 1 - hazards[:-1]]) / counts
        finished, weights = ~self.running, np.zeros(len(self))
        weights[finished] = steps[np.searchsorted(ratios, relative.lasted[finished])]
        weights = weights.clip(max=MOST_WEIGHT * weights[finished].mean())
        weights /= weights[finished].mean()
        return weights

    def _entering(self, after: Floats | int) -> Self:
        """The same follow-up, with each project in the table only because it was still running after that day."""
        return replace(self, entry=np.fmax(self.entry, after - self.start).clip(max=self.lasted))

    def _hazards(self) -> tuple[Floats, Floats, Floats]:
        """Each duration that was seen; the share of the projects at risk that finished then; and their number."""
        durations, counts = np.unique(self.lasted[~self.running], return_counts=True)
        entered, left = (np.searchsorted(np.sort(each), durations) for each in (self.entry, self.lasted))
        # The one more keeps a lone project from ending the curve for all that enter later.
        return durations, counts / (np.maximum(entered - left, counts) + 1), counts.astype(np.float64)

    def _finishes_expected_before(self, day: float) -> float:
        """How many of the finishes would lie before `day`, if the calendar made no difference."""
        durations, hazards, _ = self._hazards()

        def exposure(until: Floats) -> float:
            ends = np.searchsorted(durations, [self.entry, until.clip(self.entry, self.lasted)], side="right")
            return float(np.diff(np.r_[0, hazards.cumsum()][ends], axis=0).sum())

        return exposure(np.nan_to_num(day - 1 - self.start)) / exposure(self.lasted) * int((~self.running).sum())


def _shortfall(seen: NDArray[np.intp] | int, expected: Floats | float, total: int) -> Floats:
    """The binomial log likelihood ratio for `seen` of `total` where more were `expected`, and otherwise zero."""
    expected = np.clip(expected, 1e-9, total - 1e-9)
    rest = total - seen
    ratio = seen * np.log(np.maximum(seen, 1) / expected) + rest * np.log(rest / (total - expected))
    return np.where(seen < expected, ratio, 0.0)
