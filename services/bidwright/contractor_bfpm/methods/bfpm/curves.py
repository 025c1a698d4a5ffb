"""BFPM's two curves: how people weigh a chance (Section 5), and what a commitment is worth (6.1 and 7.2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.tender.rules import FULL_MARKS
from bidwright.schemas.contractors import CRITERIA, AwardMethod, Constants


@dataclass(frozen=True)
class Prelec:
    """Prelec's curve (Eq. 2), which gives the weight of a chance."""

    alpha: float
    beta: float

    def __call__(self, chance: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):  # both give the right limit, a weight of 0
            return np.exp(-self.beta * np.abs(np.log(chance)) ** self.alpha)

    def branch(self, joint: float, fixed_point: float) -> "Prelec":
        """Eq. 15a and 15d solved: the curve that meets this one at `joint` and leaves `fixed_point` as it is."""
        at_joint, at_fixed = -math.log(joint), -math.log(fixed_point)
        alpha = math.log(self.beta * at_joint**self.alpha / at_fixed) / math.log(at_joint / at_fixed)
        return Prelec(alpha, at_fixed ** (1 - alpha))


class Weighting:
    """The prior, and the composite curve that is the posterior."""

    def __init__(self, constants: Constants) -> None:
        self.prior, self.joints = Prelec(constants.alpha, constants.beta), constants.joints
        self.low, self.high = map(self.prior.branch, constants.joints, constants.fixed_points)

    def trust(self, method: AwardMethod) -> Callable[[Floats], Floats]:
        """The curve by which a method weighs a chance. MCDM and MCPM differ from BFPM only in this."""
        others: dict[AwardMethod, Callable[[Floats], Floats]] = {"mcdm": np.ones_like, "mcpm": self.prior}
        return others.get(method, self.posterior)

    def posterior(self, chance: Floats) -> Floats:
        """The weight that informed people give a chance (Eq. 15b)."""
        lower, upper = self.joints
        return np.select([chance > upper, chance > lower], [self.high(chance), self.prior(chance)], self.low(chance))


@dataclass(frozen=True)
class Utility:
    """The utility of a commitment (Eq. 18): flat above `high`, and on its tangent below `low`. It broadcasts."""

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
    """A utility weighed by the chance that it is delivered."""
    return utility * reliance(utility, weight)
