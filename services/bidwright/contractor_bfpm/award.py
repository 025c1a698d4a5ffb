"""Turns the places that a method gave into an award: a winner, a tie or neither."""

from bidwright.contractor_bfpm.methods.interface import Method
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.contractors import METHOD_NAMES, Award, PlacedBid
from bidwright.schemas.contractors.award import Outcome
from bidwright.schemas.contractors.terms import TIE_OPTIONS
from bidwright.schemas.errors import InvalidInput


def award_by(method: Method) -> Award:
    """The award, with any lots that were drawn. That of a method which does not bind says so."""
    case, name, rows = method.case, METHOD_NAMES[method.name], _standings(method)
    first = [row.bidder for row in rows if row.rank == 1 and not row.barred]
    outcome: Outcome = "winner" if len(first) == 1 else method.on_tie if first else "no-eligible-bid"
    statement = say(f"outcome.{outcome}", first=listed(first) if first else "", method=name)
    winner, tied = (first[0], []) if len(first) == 1 else (None, first)
    if winner and method.settled_tie:
        statement = say("tie_settled", statement=statement, option=TIE_OPTIONS[case.tally_rules.tie_break])
    if not method.binds:
        statement = say("for_comparison", statement=statement, method=METHOD_NAMES[case.tender.award_method])
    award = Award(method=method.name, outcome=outcome, winner=winner, tied=tied, statement=statement, standings=rows)
    drawn = case.tender.lots_won_by
    return _after_lots(award, drawn) if drawn and method.binds else award


def _standings(method: Method) -> list[PlacedBid]:
    """Every evaluated bid with its place, best first."""
    rows = [
        PlacedBid(
            bidder=bid.bidder,
            rank=place,
            value=value,
            price=bid.price,
            months=bid.months if method.shows_time else None,
            days=bid.days if method.shows_time else None,
            barred=list(bars.values()),
        )
        for bid, value, place, bars in zip(method.case.bids, method.values, method.places, method.bars, strict=True)
    ]
    return sorted(rows, key=lambda row: row.rank)


def _after_lots(award: Award, drawn: str) -> Award:
    """The award once the result of drawing lots has been entered."""
    if award.outcome not in ("tie", "lots-required"):
        raise InvalidInput.at("lots_won_by", say("no_lots_due", statement=award.statement))
    if drawn not in award.tied:
        raise InvalidInput.at("lots_won_by", say("not_in_the_lots", tied=listed(award.tied)))
    losers = set(award.tied) - {drawn}
    rows = [row.model_copy(update={"rank": 2}) if row.bidder in losers else row for row in award.standings]
    return Award(
        method=award.method,
        outcome="winner",
        winner=drawn,
        tied=[],
        drew_lots=award.tied,
        statement=say("won_by_lots", tied=listed(award.tied), method=METHOD_NAMES[award.method], winner=drawn),
        standings=sorted(rows, key=lambda row: row.rank),
    )
