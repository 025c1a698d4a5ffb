"""BFPM's constants, which the digest of any rules covers: the presets, and how far a tender may depart from them."""

import math
from collections.abc import Iterator
from typing import Any

from bidwright.contractor_bfpm.tender.faults import Fault
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import CRITERIA, Constants, Parameters

FULL_MARKS = 1000  # the highest utility, and so the highest value
MAX_CURVATURE = 50  # (high - low) / rho. Past it a curve is a step.
_LEAST_GAP = 0.0099  # 0.01, less a little, since 0.21 - 0.2 is just under it in floats

_WEIGHTING = {"alpha": 0.62, "beta": 0.97, "joints": [0.2, 0.66], "fixed_points": [0.1, 0.83]}
_PRESETS: dict[str, dict[str, Any]] = {
    "tender": {
        "neutral_vote": 5.6824821147,  # the centroid of the vote "indifferent", to ten places
        "utility": {
            "duration": {"low": -0.5, "high": 0.25, "rho": 0.375},
            "cost": {"low": -0.2, "high": 0.3, "rho": 0.25},
            "quality": {"low": -0.3, "high": 0.3, "rho": 0.3},
        },
    },
    "paper": {
        "neutral_vote": 5,
        "utility": {
            "duration": {"low": 0, "high": 1, "rho": 0.2},
            "cost": {"low": 0, "high": 1, "rho": 0.06},
            "quality": {"low": 0, "high": 1, "rho": 0.12},
        },
    },
}


def resolve(parameters: Parameters) -> Constants:
    """Every constant: the preset's, with the tender's overrides."""
    preset, stated = _PRESETS[parameters.preset], parameters.model_dump()
    curves = {name: preset["utility"][name] | stated["utility"].get(name, {}) for name in CRITERIA}
    return Constants.model_validate(_WEIGHTING | preset | stated | {"utility": curves})


def beta_fixing(chance: float, alpha: float) -> float:
    """Eq. 15d: the beta with which Prelec's curve crosses the diagonal at `chance`."""
    return math.pow(-math.log(chance), 1 - alpha)


def parameter_faults(parameters: Parameters) -> Iterator[Fault]:
    """The overrides that would not give valid curves."""
    if parameters.model_fields_set <= {"preset"}:
        return
    constants = resolve(parameters)
    for criterion, curve in constants.utility.items():
        path, span = f"parameters.utility.{criterion}", curve.high - curve.low
        if span < _LEAST_GAP:
            yield f"{path}.high", say("utility_does_not_rise", low=curve.low)
        elif abs(curve.rho) * MAX_CURVATURE < span:
            yield f"{path}.rho", say("utility_is_a_step", least=span / MAX_CURVATURE)

    # Eq. 15c holds exactly when the prior's own fixed point lies between the joints, and the others outside them.
    (lower, upper), (first, last) = constants.joints, constants.fixed_points
    least, most = beta_fixing(upper, constants.alpha), beta_fixing(lower, constants.alpha)
    if upper - lower < _LEAST_GAP:
        yield "parameters.joints", say("joints_out_of_order")
    elif min(lower - first, last - upper) < _LEAST_GAP:
        yield "parameters.fixed_points", say("fixed_points_inside_joints", lower=lower, upper=upper)
    elif not least < constants.beta < most:
        yield "parameters.beta", say("beta_out_of_range", alpha=constants.alpha, least=least, most=most)
