"""What each award method ranks by."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bidwright.contractor_bfpm.tallies.arithmetic import Numbers
from bidwright.schemas.contractors import AwardMethod, TallyRules


class Terms(NamedTuple):
    """Each array runs over the bids."""

    price: Numbers
    days: Numbers
    score: Numbers
    rank_sum: Callable[[], Numbers]
    per_day: Any
    per_point: Any


class Method(NamedTuple):
    """The checks, the consequences and the debriefs ask these traits, and not the method's name."""

    value: Callable[[Terms], Numbers]
    uses_price: bool = True
    uses_days: bool = False  # where a day has a value
    divides_by_score: bool = False
    credits_points: bool = False  # where a point has a value

    def per_day(self, rules: TallyRules) -> float:
        return (rules.value_per_day or 0) * self.uses_days

    def counts_price(self, rules: TallyRules) -> bool:
        return self.uses_price or rules.computed("price") is not None

    def counts_time(self, rules: TallyRules) -> bool:
        return bool(self.per_day(rules)) or rules.computed("time") is not None

    def counts_points(self, rules: TallyRules) -> bool:
        return not self.uses_price or self.divides_by_score or bool(rules.value_per_point)


METHODS: dict[AwardMethod, Method] = {
    "total_score": Method(lambda bid: bid.score, uses_price=False),
    "price_per_point": Method(lambda bid: bid.price / bid.score, divides_by_score=True),
    "rank_sum": Method(lambda bid: bid.rank_sum(), uses_price=False),
    "adjusted_score": Method(
        lambda bid: (bid.price + bid.per_day * bid.days) / bid.score, uses_days=True, divides_by_score=True
    ),
    "adjusted_price": Method(
        lambda bid: bid.price + bid.per_day * bid.days - bid.per_point * bid.score, uses_days=True, credits_points=True
    ),
    "lowest_bid": Method(lambda bid: bid.price),
}


def counted_by(method: AwardMethod) -> Method:
    """The methods that go by ratings have none of the traits, like a total score."""
    return METHODS.get(method, METHODS["total_score"])
