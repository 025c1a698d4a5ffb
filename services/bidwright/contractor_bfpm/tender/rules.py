"""What a tender's rules come to: what its award method counts, and the constants that its preset gives BFPM."""

import math
from typing import Any

from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS, AwardMethod, Constants, Parameters, Rules, TallyRules

FULL_MARKS = 1000  # the highest utility, and so the highest value
UNIT_MISTAKE = 10  # so many times the budget, the plan or the other prices, or so small a part of it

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


class Traits:
    """How a method combines a bid's price, time and points under a tally's rules, and so which of them count."""

    def __init__(self, method: AwardMethod, rules: TallyRules) -> None:
        self.uses_days = method in ("adjusted_score", "adjusted_price")  # adds the value of the days to the price
        self.credits_points = method == "adjusted_price"  # takes the value of the points off the price
        self.divides_by_score = method in ("price_per_point", "adjusted_score")
        self.uses_price = method == "lowest_bid" or self.credits_points or self.divides_by_score
        self.per_day = (rules.value_per_day or 0) * self.uses_days  # the money that each day adds to a price
        self.counts_price = self.uses_price or rules.computed("price") is not None
        self.counts_time = bool(self.per_day) or rules.computed("time") is not None
        self.counts_points = not self.uses_price or self.divides_by_score or bool(rules.value_per_point)


def passes_on_points(rules: Rules) -> bool:
    """Whether the pass mark is on the members' points, and not on a value."""
    return rules.award_method in TALLY_METHODS or (rules.award_method == "lowest_bid" and not rules.has_weights)


def measures_against_rivals(rules: TallyRules) -> bool:
    """Whether one bid's points can depend on another bid."""
    return rules.scale_to_best or any(item.formula and item.formula.rule != "between" for item in rules.items)


def without_offers(rules: TallyRules) -> TallyRules:
    """The rules of a quality result: the plain points on the items that members can score without seeing a price."""
    items = [item for item in rules.judged if item.kind != "price"]
    return TallyRules(
        items=items, committee_score=rules.committee_score, decimals=rules.decimals, equal_ranks=rules.equal_ranks
    )


def resolve(parameters: Parameters) -> Constants:
    """Every constant: the preset's, with the tender's overrides."""
    preset, stated = _PRESETS[parameters.preset], parameters.model_dump()
    curves = {name: preset["utility"][name] | stated["utility"].get(name, {}) for name in CRITERIA}
    return Constants.model_validate(_WEIGHTING | preset | stated | {"utility": curves})


def beta_fixing(chance: float, alpha: float) -> float:
    """Eq. 15d: the beta with which Prelec's curve crosses the diagonal at `chance`."""
    return math.pow(-math.log(chance), 1 - alpha)
