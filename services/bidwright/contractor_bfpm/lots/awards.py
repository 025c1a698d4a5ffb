"""Each lot's award under the cap, with the reason why any better bid was passed over."""

from collections.abc import Iterator, Sequence

from bidwright.contractor_bfpm.award import award_by_places
from bidwright.contractor_bfpm.evaluation import binding_method, evaluate
from bidwright.contractor_bfpm.lots.allocation import Offer, Share, best_combination, in_order
from bidwright.contractor_bfpm.lots.checks import lot_faults
from bidwright.contractor_bfpm.methods.tallies.arithmetic import exact
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.checks import tender_faults
from bidwright.contractor_bfpm.tender.faults import refuse
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted, listed
from bidwright.schemas.contractors import METHOD_NAMES, Award, LotsRequest, LotsResponse
from bidwright.schemas.contractors.award import Outcome, PassedOver
from bidwright.schemas.contractors.lots import Lot
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.terms import LOWEST_WINS
from bidwright.schemas.errors import InvalidInput, within


def shared_out(request: LotsRequest) -> list[Case]:
    """Check the lots, rank each by itself, and share them out under the cap. Each case gets its `lot_award`."""
    refuse(lot_faults(request))
    rules = request.rules
    cases = [Case(lot, lot_rules=rules) for lot in request.lots]
    refuse((f"lots[{index}].{path}", fault) for index, case in enumerate(cases) for path, fault in tender_faults(case))
    alone = []
    for index, case in enumerate(cases):
        with within(f"lots[{index}]"):
            alone.append(award_by_places(binding_method(case)))
    allocate = in_order if rules.allocation == "in-order" else best_combination
    cap = rules.max_lots_per_bidder or len(cases)
    shares = allocate([_offers(own) for own in alone], cap, [case.drawn for case in cases])
    winners = {str(lot.title): share.winner for lot, share in zip(request.lots, shares, strict=True)}
    for index, (case, own, share) in enumerate(zip(cases, alone, shares, strict=True)):
        with within(f"lots[{index}]"):
            _check_draw(case, own, share)
        case.lot_award = _award(own, share, rules, winners)
    return cases


def lots_result(request: LotsRequest, cases: Sequence[Case]) -> LotsResponse:
    """The answer for lots that have been shared out."""
    results = [evaluate(case, robustness=case.tender.robustness) for case in cases]
    prices = [won.price for result in results if (won := result.award.winning_bid)]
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
    """Refuse a draw with several winners, or whose winner tied neither for this lot nor for its first place."""
    if len(case.drawn) > 1:
        raise InvalidInput.at([*case.drawn.values()][1], say("draw_miscounted", left=1, marked=len(case.drawn)))
    for bidder, path in case.drawn.items():
        if bidder not in (*share.candidates, *alone.tied):
            raise InvalidInput.at(path, say("not_in_the_draw", bidder=bidder))


def _award(alone: Award, share: Share, rules: LotRules, winners: dict[str, str | None]) -> Award:
    """The lot's award under the cap. `alone` is its award without one, and `winners` has each lot's winner."""
    is_unchanged = alone.winner and share.candidates == [alone.winner] and not share.waits
    if is_unchanged or alone.outcome in ("no-eligible-bid", "evaluate-again"):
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
    """The bids that lost a draw for the lot, and those that ranked high enough for it but are at the cap."""
    offers, cap = _offers(alone), rules.max_lots_per_bidder or 0
    ranks: dict[str | None, int] = {offer.bidder: offer.rank for offer in offers}
    takers = [share.winner] if share.winner else share.candidates
    high_enough = max(ranks.get(name, len(alone.standings)) for name in takers)
    for bidder, rank, _ in offers:
        if bidder in share.candidates:
            if share.drawn not in (None, bidder):
                yield PassedOver(bidder=bidder, why=say("passed_over.draw", bidder=bidder, rank=rank))
        elif rank <= high_enough:
            won = [title for title, winner in winners.items() if winner == bidder]
            key = f"passed_over.{rules.allocation}" if len(won) == cap else "passed_over.open"
            why = say(key, bidder=bidder, rank=rank, most=counted(cap, "lot"), won=listed(won, None))
            yield PassedOver(bidder=bidder, why=why)
