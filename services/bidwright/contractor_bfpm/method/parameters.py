"""The presets, and the limits within which a tender may depart from them."""

from collections.abc import Iterator
from typing import Any

from bidwright.contractor_bfpm.method.prelec import beta_fixing
from bidwright.contractor_bfpm.method.votes import INDIFFERENT
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.schemas.contractors import CRITERIA, Constants, Parameters

MAX_CURVATURE = 50  # (high - low) / rho. Past it a curve is a step.
_LEAST_GAP = 0.0099  # 0.01, less a little, since 0.21 - 0.2 is just under it in floats

_WEIGHTING = {"alpha": 0.62, "beta": 0.97, "joints": [0.2, 0.66], "fixed_points": [0.1, 0.83]}
_PRESETS: dict[str, dict[str, Any]] = {
    "tender": _WEIGHTING
    | {
        # Rounded so that the rules digest does not depend on a machine's last bit.
        "neutral_vote": round(INDIFFERENT, 10),
        "utility": {
            "duration": {"low": -0.5, "high": 0.25, "rho": 0.375},
            "cost": {"low": -0.2, "high": 0.3, "rho": 0.25},
            "quality": {"low": -0.3, "high": 0.3, "rho": 0.3},
        },
    },
    "paper": _WEIGHTING
    | {
        "neutral_vote": 5,
        "utility": {
            "duration": {"low": 0, "high": 1, "rho": 0.2},
            "cost": {"low": 0, "high": 1, "rho": 0.06},
            "quality": {"low": 0, "high": 1, "rho": 0.12},
        },
    },
}


def resolve(parameters: Parameters) -> Constants:
    """The preset with the tender's overrides."""
    preset, stated = _PRESETS[parameters.preset], parameters.model_dump()
    curves = {name: preset["utility"][name] | stated["utility"].get(name, {}) for name in CRITERIA}
    constants = Constants.model_validate(preset | stated | {"utility": curves})
    refuse(_faults(constants))
    return constants


def _faults(constants: Constants) -> Iterator[Fault]:
    for criterion, curve in constants.utility.items():
        path, span = f"parameters.utility.{criterion}", curve.high - curve.low
        if span < _LEAST_GAP:
            yield f"{path}.high", f"Must be at least 0.01 above low ({curve.low:g}), or utility would not rise."
        elif abs(curve.rho) * MAX_CURVATURE < span:
            yield f"{path}.rho", f"Must be at least {span / MAX_CURVATURE:g} away from 0, or the curve is a step."

    # Eq. 15c holds exactly when the prior's own fixed point lies between the joints, and the others outside them.
    (lower, upper), (first, last) = constants.joints, constants.fixed_points
    least, most = beta_fixing(upper, constants.alpha), beta_fixing(lower, constants.alpha)
    if upper - lower < _LEAST_GAP:
        yield "parameters.joints", "The second must be at least 0.01 above the first."
    elif min(lower - first, last - upper) < _LEAST_GAP:
        yield (
            "parameters.fixed_points",
            f"Must lie at least 0.01 outside the joints, {lower:g} and {upper:g} (Eq. 15c).",
        )
    elif not least < constants.beta < most:
        yield (
            "parameters.beta",
            f"With alpha {constants.alpha:g} and these joints it must be between {least:.4f} and {most:.4f} (Eq. 15c).",
        )
