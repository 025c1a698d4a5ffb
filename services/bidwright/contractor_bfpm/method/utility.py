"""What a commitment is worth (Sections 6.1 and 7.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.schemas.contractors import CRITERIA, Constants

FULL_MARKS = 1000


@dataclass(frozen=True)
class Utility:
    """Eq. 18, flat above `high` and following its tangent below `low`. The constants broadcast."""

    low: Floats
    high: Floats
    rho: Floats

    @classmethod
    def of(cls, constants: Constants) -> Self:
        curves = [constants.utility[criterion] for criterion in CRITERIA]
        return cls(*np.array([[curve.low, curve.high, curve.rho] for curve in curves]).T)

    def __getitem__(self, criterion: int) -> "Utility":
        return Utility(self.low[criterion], self.high[criterion], self.rho[criterion])

    def __call__(self, commitment: Floats) -> Floats:
        gain = np.minimum(commitment, self.high) - self.low
        return self._scale() * (np.expm1(-np.maximum(gain, 0) / self.rho) - np.minimum(gain, 0) / self.rho)

    def inverse(self, utility: Floats) -> Floats:
        """The least commitment that has this utility."""
        with np.errstate(divide="ignore"):  # a steep curve reaches full marks, in floating point, before `high`
            curved = np.log1p(np.maximum(np.maximum(utility, 0) / self._scale(), -1))
        return np.minimum(self.low - self.rho * (curved + np.minimum(utility, 0) / self._scale()), self.high)

    def _scale(self) -> Floats:
        return FULL_MARKS / np.expm1(-(self.high - self.low) / self.rho)


def reliance(utility: Floats, weight: Floats) -> Floats:
    """What multiplies a utility. A loss is enlarged by doubt, so that the less reliable bidder still does worse."""
    return np.where(utility < 0, 2 - weight, weight)


def prospect(utility: Floats, weight: Floats) -> Floats:
    return utility * reliance(utility, weight)
