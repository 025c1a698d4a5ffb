"""Each lot's award under the cap, with the reason why any better bid was passed over."""

from collections.abc import Iterator, Sequence

from bidwright.contractor_bfpm.award import award_by_places
from bidwright.contractor_bfpm.evaluation import binding_method, evaluate
from bidwright.contractor_bfpm.lots.allocation import Offer, Share, best_combination, in_order
from bidwright.contractor_bfpm.lots.checks import lot_faults
from bidwright.contractor_bfpm.methods.tallies.arithmetic import exact
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.checks import tender_faults
from bidwright.contractor_bfpm.tender.faults import refuse, within
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted, listed
from bidwright.schemas.contractors import METHOD_NAMES, Award, LotsRequest, LotsResponse
from bidwright.schemas.contractors.award import Outcome, PassedOver
from bidwright.schemas.contractors.lots import Lot
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.terms import LOWEST_WINS
from bidwright.schemas.errors import InvalidInput


def shared_out(request: LotsRequest) -> list[Case]:
    """The checked case of each lot, with its award."""
    refuse(lot_faults(request))
    rules = request.rules
    cases = [Case(lot, lot_rules=rules) for lot in request.lots]
    refuse((f"lots[{index}].{path}", fault) for index, case in enumerate(cases) for path, fault in tender_faults(case))
    alone = []
    for index, case in enumerate(cases):
        with within(f"lots[{index}]"):
            alone.append(award_by_places(binding_method(case)))
    allocate = in_order if rules.allocation == "in-order" else best_combination
    shares = allocate(
        [_offers(own) for own in alone], rules.max_lots_per_bidder or len(cases), [c.drawn for c in cases]
    )
    winners = {str(lot.title): share.winner for lot, share in zip(request.lots, shares, strict=True)}
    for index, (case, own, share) in enumerate(zip(cases, alone, shares, strict=True)):
        with within(f"lots[{index}]"):
            _check_draw(case, own, share)
        case.lot_award = _award(own, share, rules, winners)
    return cases


def lots_result(request: LotsRequest, cases: Sequence[Case]) -> LotsResponse:
    """The answer for lots that have been shared out."""
    results = [evaluate(case, robustness=case.tender.robustness) for case in cases]
    prices = [row.price for result in results for row in result.award.standings if row.bidder == result.winner]
    cap = request.max_lots_per_bidder
    return LotsResponse(
        max_lots_per_bidder=cap,
        allocation=request.allocation,
        statement=say(
            f"lots_awarded.{request.allocation}" if cap else "lots_awarded",
            count=len(prices),
            lots=counted(len(cases), "lot"),
            most=counted(cap or 0, "lot"),
        ),
        lots=[
            Lot(title=str(each.title), winner=each.winner, passed_over=each.award.passed_over or [], result=each)
            for each in results
        ],
        currency=next((lot.currency for lot in request.lots if lot.currency), None),
        total_price=None if None in prices else float(sum(exact(price or 0) for price in prices)),
    )


def _offers(award: Award) -> list[Offer]:
    """The bids that may win, best first. Those that share a rank have the same merit."""
    sign, eligible = -1 if award.method in LOWEST_WINS else 1, [row for row in award.standings if not row.barred]
    merits = {row.rank: sign * (row.value or 0) for row in eligible}
    return [Offer(row.bidder, row.rank, merits[row.rank]) for row in eligible]


def _check_draw(case: Case, alone: Award, share: Share) -> None:
    """A draw is entered only for a bid that could have won one: among the lots, or on its own lot."""
    if len(case.drawn) > 1:
        raise InvalidInput.at([*case.drawn.values()][1], say("draw_miscounted", left=1, marked=len(case.drawn)))
    for bidder, path in case.drawn.items():
        if bidder not in (*share.candidates, *alone.tied):
            raise InvalidInput.at(path, say("not_in_the_draw", bidder=bidder))


def _award(alone: Award, share: Share, rules: LotRules, winners: dict[str, str | None]) -> Award:
    """The lot's award, from the one that it would have had as a tender by itself."""
    if alone.outcome in ("no-eligible-bid", "evaluate-again") or (
        alone.winner and share.candidates == [alone.winner] and not share.waits
    ):
        return alone
    names = [name for name in share.candidates if name]
    is_own_tie = share.candidates == alone.tied and not share.waits  # the cap plays no part in it
    outcome: Outcome
    if share.waits:
        outcome, key = "awaits-other-lot", "lot.waits"
    elif share.winner:
        outcome, key = "winner", "lot.won_by_draw" if share.drawn else "lot.won_under_cap"
    elif names:
        outcome, key = "tie", "lot.tie" if is_own_tie or rules.allocation == "in-order" else "lot.tie_of_combinations"
    else:
        outcome, key = "unallocated", "lot.unallocated"
    passed_over = [] if share.waits or is_own_tie else list(_passed_over(alone, share, rules, winners))
    tied = listed([name or say("lot.nobody") for name in share.candidates], None)
    return Award(
        method=alone.method,
        outcome=outcome,
        winner=share.winner,
        tied=names if outcome == "tie" else [],
        drew_lots=names if share.drawn and is_own_tie else None,
        passed_over=passed_over or None,
        statement=say(key, winner=share.winner, tied=tied, method=METHOD_NAMES[alone.method]),
        standings=alone.standings,
    )


def _passed_over(alone: Award, share: Share, rules: LotRules, winners: dict[str, str | None]) -> Iterator[PassedOver]:
    """The bids that lost a draw for the lot, and those that rank as high as one that can get it but cannot."""
    offers, cap = _offers(alone), rules.max_lots_per_bidder or 0
    ranks: dict[str | None, int] = {offer.bidder: offer.rank for offer in offers}
    lowest = max(
        ranks.get(name, len(alone.standings)) for name in ([share.winner] if share.winner else share.candidates)
    )
    for bidder, rank, _ in offers:
        if bidder in share.candidates:
            if share.drawn not in (None, bidder):
                yield PassedOver(bidder=bidder, why=say("passed_over.draw", bidder=bidder, rank=rank))
        elif rank <= lowest:
            won = [title for title, winner in winners.items() if winner == bidder]
            key = f"passed_over.{rules.allocation}" if len(won) == cap else "passed_over.open"
            yield PassedOver(
                bidder=bidder, why=say(key, bidder=bidder, rank=rank, most=counted(cap, "lot"), won=listed(won, None))
            )
