"""Turns the places that a method gave into an award: a winner, a shortlist, a tie, or the quality result alone."""

from bidwright.contractor_bfpm.methods.interface import Method
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.contractors import METHOD_NAMES, Award, PlacedBid
from bidwright.schemas.contractors.award import Outcome
from bidwright.schemas.contractors.terms import TIE_OPTIONS
from bidwright.schemas.errors import InvalidInput


def award_by(method: Method) -> Award:
    """The award, after any draw or sharing out of lots. If the method does not bind, it is marked as a comparison."""
    case = method.case
    if case.lot_award and method.binds:
        return case.lot_award
    if case.tender.needs_other_lots and method.binds:
        raise InvalidInput.at("lot_rules.max_lots_per_bidder", say("lot_taken_alone"))
    award = award_by_places(method)
    if not method.binds:
        binding = METHOD_NAMES[case.tender.award_method]
        return award.model_copy(update={"statement": say("for_comparison", statement=award.statement, method=binding)})
    return _after_draw(case, award) if case.drawn else award


def award_by_places(method: Method) -> Award:
    """The award by the ranks alone, before any draw or cap on lots."""
    case, name, rows = method.case, METHOD_NAMES[method.name], _standings(method)
    room = case.tender.shortlist or 1
    ahead = {row.bidder: row.rank for row in rows if row.rank <= room and not row.barred}
    tied = [bidder for bidder, rank in ahead.items() if rank == max(ahead.values())] if len(ahead) > room else []
    sure = [bidder for bidder in ahead if bidder not in tied]
    outcome: Outcome
    shortlisted = None
    if not ahead:
        outcome, statement = "no-eligible-bid", say("outcome.no-eligible-bid")
    elif case.tender.prices_sealed:
        key = "sealed.ratings" if method.sheets == "ratings" else "sealed.points"
        outcome, tied, statement = "prices-sealed", [], say(key, first=listed(list(ahead), None))
    elif not case.tender.shortlist:
        outcome = method.on_tie if tied else "winner"
        statement = say(f"outcome.{outcome}", first=listed(list(ahead)), method=name)
    elif tied and case.tender.shortlist_tie == "draw":
        outcome, shortlisted = "lots-required", sure
        statement = say("shortlist.draw", tied=listed(tied, None), method=name, left=room - len(sure), room=room)
    else:
        outcome, shortlisted = "shortlist", list(ahead)
        key = "shortlist.tied" if tied else "shortlist.short" if len(ahead) < room else "shortlist"
        statement = say(key, names=listed(shortlisted, None), tied=listed(tied, None), method=name, room=room)
    if method.settled_tie and sure and not tied:
        key = "tie_settled.cut" if shortlisted else "tie_settled"
        statement = say(key, statement=statement, option=TIE_OPTIONS[case.tally_rules.tie_break])
    return Award(
        method=method.name,
        outcome=outcome,
        winner=sure[0] if outcome == "winner" else None,
        tied=tied,
        shortlisted=shortlisted,
        statement=statement,
        standings=rows,
    )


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


def _after_draw(case: Case, award: Award) -> Award:
    """The award once the result of a draw has been entered. Those who lost it come next after those who won it."""
    room, sure, drawn = case.tender.shortlist or 1, award.shortlisted or [], list(case.drawn)
    for bidder, path in case.drawn.items():
        if award.outcome not in ("tie", "lots-required"):
            raise InvalidInput.at(path, say("no_draw_due", statement=award.statement))
        if bidder not in award.tied:
            raise InvalidInput.at(path, say("not_in_the_draw.tied", tied=listed(award.tied)))
        if len(sure) + len(drawn) != room:
            raise InvalidInput.at(path, say("draw_miscounted", left=room - len(sure), marked=len(drawn)))
    losers = set(award.tied) - set(drawn)
    rows = [row.model_copy(update={"rank": room + 1}) if row.bidder in losers else row for row in award.standings]
    shortlisted = [*sure, *drawn] if case.tender.shortlist else None
    return Award(
        method=award.method,
        outcome="shortlist" if shortlisted else "winner",
        winner=None if shortlisted else drawn[0],
        tied=[],
        drew_lots=award.tied,
        shortlisted=shortlisted,
        statement=say(
            "shortlist.drawn" if shortlisted else "won_by_draw",
            names=listed(shortlisted or drawn, None),
            tied=listed(award.tied),
            method=METHOD_NAMES[award.method],
        ),
        standings=sorted(rows, key=lambda row: row.rank),
    )
