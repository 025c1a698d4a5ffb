"""From values to an award: the published bars, ranks and ties."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.wording import amount, half_up, listed
from bidwright.schemas.contractors import METHOD_NAMES, Award, AwardMethod, Bid, Rules, Standing
from bidwright.schemas.contractors.award import Outcome, Reranking
from bidwright.schemas.rounding import places_to_tell_apart

TOLERANCE = 1e-6

# Why a bid cannot win. `value` is a pass mark on its BFPM value, and `score` one on anything else.
Bars = dict[Literal["price", "time", "value", "score"], str]

_TIE_SEQUELS: dict[Outcome, str] = {
    "tie": "so there is no winner",
    "evaluate-again": "and must be evaluated once more",
    "lots-required": "so lots are required",
}


def limit_bars(rules: Rules, bid: Bid) -> Bars:
    bars: Bars = {}
    if rules.max_price and bid.price > rules.max_price:
        bars["price"] = f"Its price of {amount(bid.price)} is over the maximum of {amount(rules.max_price)}."
    for unit, time, most in [("months", bid.months, rules.max_months), ("days", bid.days, rules.max_days)]:
        if time and most and time > most:
            bars["time"] = f"Its time of {amount(time)} {unit} is over the maximum of {amount(most)}."
    return bars


def under_pass_mark(what: str, figure: float, pass_mark: float) -> str:
    shown = half_up(figure, places_to_tell_apart([figure, pass_mark])).rstrip("0").removesuffix(".")
    return f"Its {what} of {shown} is under the pass mark of {amount(pass_mark)}."


def ranks(merit: Floats, barred: Flags) -> list[int]:
    """1 for the highest merit. Barred bids come after all others."""
    ahead = np.where(barred == barred[:, None], merit > merit[:, None] + TOLERANCE, barred[:, None])
    places: list[int] = (1 + ahead.sum(axis=1)).tolist()
    return places


def standings(
    bids: Sequence[Bid], values: Sequence[float | None], places: Sequence[int], bars: Sequence[Bars]
) -> list[Standing]:
    """Best first."""
    rows = [
        Standing(bidder=bid.bidder, rank=place, value=value, price=bid.price, barred=list(reasons.values()))
        for bid, value, place, reasons in zip(bids, values, places, bars, strict=True)
    ]
    return sorted(rows, key=lambda row: row.rank)


def decide(method: AwardMethod, rows: list[Standing], on_tie: Outcome = "tie") -> Award:
    first = [row.bidder for row in rows if row.rank == 1 and not row.barred]
    outcome: Outcome
    if len(first) == 1:
        outcome, statement = "winner", f"{first[0]} wins by {METHOD_NAMES[method]}."
    elif first:
        outcome, statement = on_tie, f"{listed(first)} tie by {METHOD_NAMES[method]}, {_TIE_SEQUELS[on_tie]}."
    else:
        outcome, statement = "no-eligible-bid", "The published rules bar every bid, so there is no winner."
    winner, tied = (first[0], []) if len(first) == 1 else (None, first)
    return Award(method=method, outcome=outcome, winner=winner, tied=tied, statement=statement, standings=rows)


def reranking(without: str, bidders: Sequence[str], places: Sequence[int], barred: Flags) -> Reranking:
    order = sorted((place, bidder) for place, bidder, out in zip(places, bidders, barred, strict=True) if not out)
    first = [bidder for place, bidder in order if place == 1]
    return Reranking(
        without=without,
        winner=first[0] if len(first) == 1 else None,
        ranking=[bidder for _, bidder in order],
        note=f"{listed(first)} tie." if len(first) > 1 else None,
    )
