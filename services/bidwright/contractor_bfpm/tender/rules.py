"""What a tender's rules come to: what its award method counts, and the constants that its preset gives BFPM."""

import math
from typing import Any, NamedTuple

from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS, AwardMethod, Constants, Parameters, Rules, TallyRules

FULL_MARKS = 1000  # the highest utility, and so the highest value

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


class Traits(NamedTuple):
    """How a method combines a bid's price, time and points. With none of these, the points alone decide."""

    uses_price: bool = False
    uses_days: bool = False  # adds the value of the days to the price
    credits_points: bool = False  # takes the value of the points off the price
    divides_by_score: bool = False

    def per_day(self, rules: TallyRules) -> float:
        """The money that each day adds to a price."""
        return (rules.value_per_day or 0) * self.uses_days

    def counts_price(self, rules: TallyRules) -> bool:
        return self.uses_price or rules.computed("price") is not None

    def counts_time(self, rules: TallyRules) -> bool:
        return bool(self.per_day(rules)) or rules.computed("time") is not None

    def counts_points(self, rules: TallyRules) -> bool:
        return not self.uses_price or self.divides_by_score or bool(rules.value_per_point)


_TRAITS: dict[AwardMethod, Traits] = {
    "lowest_bid": Traits(uses_price=True),
    "price_per_point": Traits(uses_price=True, divides_by_score=True),
    "adjusted_score": Traits(uses_price=True, uses_days=True, divides_by_score=True),
    "adjusted_price": Traits(uses_price=True, uses_days=True, credits_points=True),
}


def traits_of(method: AwardMethod) -> Traits:
    """A total score, a rank sum and the methods that go by ratings have none."""
    return _TRAITS.get(method, Traits())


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
