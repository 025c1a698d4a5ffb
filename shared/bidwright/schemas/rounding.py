"""How figures are rounded for a reader, in statements, commands and pages alike."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
_MOST_PLACES = 12


def rounded(number: float, places: int) -> Decimal:
    """84.125 becomes 84.13, as a tally rounds it. Python's own formatting gives 84.12."""
    return Decimal(str(number)).quantize(Decimal(1).scaleb(-places), context=_HALF_UP)


def places_to_tell_apart(numbers: Iterable[float], least: int = 2) -> int:
    """The fewest decimals at which different numbers look different."""
    distinct = set(numbers)
    for places in range(least, _MOST_PLACES):
        if len({rounded(each, places) for each in distinct}) == len(distinct):
            return places
    return _MOST_PLACES
