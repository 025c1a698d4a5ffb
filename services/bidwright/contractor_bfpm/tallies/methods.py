"""What each award method ranks by."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bidwright.contractor_bfpm.tallies.arithmetic import Numbers
from bidwright.schemas.contractors import TallyRules
from bidwright.schemas.contractors.terms import CountedMethod


class Terms(NamedTuple):
    """Each array runs over the bids."""

    price: Numbers
    days: Numbers
    score: Numbers
    rank_sum: Callable[[], Numbers]
    per_day: Any
    per_point: Any


class Method(NamedTuple):
    value: Callable[[Terms], Numbers]
    uses_price: bool = True
    uses_days: bool = False  # where a day has a value
    divides_by_score: bool = False


METHODS: dict[CountedMethod, Method] = {
    "total_score": Method(lambda bid: bid.score, uses_price=False),
    "price_per_point": Method(lambda bid: bid.price / bid.score, divides_by_score=True),
    "rank_sum": Method(lambda bid: bid.rank_sum(), uses_price=False),
    "adjusted_score": Method(
        lambda bid: (bid.price + bid.per_day * bid.days) / bid.score, uses_days=True, divides_by_score=True
    ),
    "adjusted_price": Method(
        lambda bid: bid.price + bid.per_day * bid.days - bid.per_point * bid.score, uses_days=True
    ),
    "lowest_bid": Method(lambda bid: bid.price),
}


def counts_price(method: CountedMethod, rules: TallyRules) -> bool:
    return METHODS[method].uses_price or rules.computed("price") is not None


def counts_time(method: CountedMethod, rules: TallyRules) -> bool:
    return (METHODS[method].uses_days and bool(rules.value_per_day)) or rules.computed("time") is not None


def counts_points(method: CountedMethod, rules: TallyRules) -> bool:
    return bool(rules.value_per_point) if method == "adjusted_price" else method != "lowest_bid"
