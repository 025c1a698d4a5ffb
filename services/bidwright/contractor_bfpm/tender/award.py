"""From values to an award: the published bars, ranks and ties."""

from collections.abc import Iterable, Sequence

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.presentation.figures import amount, in_full, listed, places_to_tell_apart
from bidwright.schemas.contractors import METHOD_NAMES, Award, AwardMethod, Bid, Rules, Standing
from bidwright.schemas.contractors.award import Outcome
from bidwright.schemas.contractors.firmness import Reranking
from bidwright.schemas.errors import InvalidInput

TOLERANCE = 1e-6

# Why a bid cannot win, by what is at fault: its "price", its "time", its "value", or anything on its point sheets.
Bars = dict[str, str]

_TIE_SEQUELS: dict[Outcome, str] = {
    "tie": "so there is no winner",
    "evaluate-again": "and must be evaluated once more",
    "lots-required": "so lots are required",
}


def limit_bars(rules: Rules, bid: Bid) -> Bars:
    bars: Bars = {}
    if rules.max_price and bid.price and bid.price > rules.max_price:
        bars["price"] = f"Its price of {in_full(bid.price)} is over the maximum of {in_full(rules.max_price)}."
    for unit, time, most in [("months", bid.months, rules.max_months), ("days", bid.days, rules.max_days)]:
        if time and most and time > most:
            bars["time"] = f"Its time of {in_full(time)} {unit} is over the maximum of {in_full(most)}."
    return bars


def under(what: str, figure: float, limit: float, item: str | None = None) -> str:
    """Why a bid is barred by the pass mark, or by an item's minimum."""
    shown = amount(figure, places_to_tell_apart([figure, limit]))
    bar = f"on {item} is under the minimum" if item else "is under the pass mark"
    return f"Its {what} of {shown} {bar} of {in_full(limit)}."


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


def after_lots(award: Award, drawn: str | None) -> Award:
    """The award once the result of drawing lots has been entered."""
    if drawn is None:
        return award
    if award.outcome not in ("tie", "lots-required"):
        raise InvalidInput.at("lots_won_by", f"No lots are due. {award.statement}")
    if drawn not in award.tied:
        raise InvalidInput.at("lots_won_by", f"The lots are between {listed(award.tied)}.")
    losers = set(award.tied) - {drawn}
    rows = [row.model_copy(update={"rank": 2}) if row.bidder in losers else row for row in award.standings]
    return Award(
        method=award.method,
        outcome="winner",
        winner=drawn,
        tied=[],
        drew_lots=award.tied,
        statement=f"{listed(award.tied)} tied by {METHOD_NAMES[award.method]}, and {drawn} won the drawing of lots.",
        standings=sorted(rows, key=lambda row: row.rank),
    )


def reranking(without: str, bidders: Sequence[str], places: Sequence[float], barred: Iterable[bool]) -> Reranking:
    order = sorted((place, bidder) for place, bidder, out in zip(places, bidders, barred, strict=True) if not out)
    first = [bidder for place, bidder in order if place == 1]
    return Reranking(
        without=without,
        winner=first[0] if len(first) == 1 else None,
        ranking=[bidder for _, bidder in order],
        note=f"{listed(first)} tie." if len(first) > 1 else None,
    )
