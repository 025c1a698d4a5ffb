"""What the tests for hindsight look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bidwright.duration.intake import fits
from bidwright.duration.intake.fits import FEWEST
from bidwright.duration.intake.outcomes import Indexes, Outcomes
from bidwright.duration.intake.profiles import MOST, Floats, Profile, share

_SAMPLE = 1000
_PARTNERS = 4


@dataclass
class Evidence:
    """The projects that are learned from, each by its first report."""

    outcomes: Outcomes
    columns: list[Profile]
    """Those that may be inputs."""

    @cached_property
    def rows(self) -> Indexes:
        return self.outcomes.first[self.outcomes.kept]

    @cached_property
    def starts(self) -> Floats:
        return self.outcomes.starts[self.outcomes.kept]

    @cached_property
    def days(self) -> Floats:
        """NaN for a running project."""
        return np.where(self.outcomes.running, np.nan, self.outcomes.days)[self.outcomes.kept]

    def values(self, column: Profile) -> Floats:
        """A date is counted in days from the start, as the model would count it."""
        return column.values[self.rows] - (self.starts if column.form == "date" else 0)

    def finished(self, *values: Floats) -> list[Floats]:
        """The durations and these values, in a sample of the finished projects that have them all."""
        rows = np.flatnonzero(~np.isnan(self.days + sum(values)))
        rows = rows[:: 1 + len(rows) // _SAMPLE]
        return [each[rows] for each in (self.days, *values)]

    @cached_property
    def partners(self) -> list[Profile]:
        """The plans and sizes that say most about the duration, against which another column may measure it."""
        ratios = {}
        for column in self.columns:
            days, values = self.finished(self.values(column))
            if column.form != "label" and len(days) >= FEWEST and share(values > 0) > MOST:
                ratios[column] = fits.error(days, values) / (fits.error(days) or 1)
        return sorted(ratios, key=ratios.__getitem__)[:_PARTNERS]
