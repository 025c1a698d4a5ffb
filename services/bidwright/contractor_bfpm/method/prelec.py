"""How people weigh a chance (Section 5)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.schemas.contractors import AwardMethod, Constants


@dataclass(frozen=True)
class Prelec:
    """Eq. 2."""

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


def beta_fixing(chance: float, alpha: float) -> float:
    """Eq. 15d: the beta with which the curve crosses the diagonal at `chance`."""
    return math.pow(-math.log(chance), 1 - alpha)


@dataclass(frozen=True)
class Weighting:
    """The prior, and the composite curve that is the posterior."""

    prior: Prelec
    low: Prelec
    high: Prelec
    joints: list[float]

    @classmethod
    def of(cls, constants: Constants) -> Self:
        prior = Prelec(constants.alpha, constants.beta)
        low, high = map(prior.branch, constants.joints, constants.fixed_points)
        return cls(prior, low, high, constants.joints)

    def trust(self, method: AwardMethod) -> Callable[[Floats], Floats]:
        """The paper's other two methods differ from BFPM only in the weight that they give a chance."""
        others: dict[AwardMethod, Callable[[Floats], Floats]] = {"mcdm": np.ones_like, "mcpm": self.prior}
        return others.get(method, self.posterior)

    def posterior(self, chance: Floats) -> Floats:
        """Eq. 15b."""
        lower, upper = self.joints
        return np.select([chance > upper, chance > lower], [self.high(chance), self.prior(chance)], self.low(chance))
