"""What each award method counts. The checks, the count and the documents ask these traits, not the method's name."""

from typing import NamedTuple

from bidwright.schemas.contractors import TALLY_METHODS, AwardMethod, Rules, TallyRules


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
