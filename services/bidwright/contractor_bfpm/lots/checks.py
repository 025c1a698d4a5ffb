"""Checks that tenders can be shared out as the lots of one procurement."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.tender.faults import Fault, duplicates
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import METHOD_NAMES, LotsRequest, Tender
from bidwright.schemas.contractors.terms import MAX_BIDS_ON_LOTS
from bidwright.schemas.names import as_read, bare_words


def lot_faults(request: LotsRequest) -> Iterator[Fault]:
    """The faults of the lots taken together. Each is checked as a tender afterwards."""
    lots = {f"lots[{index}]": lot for index, lot in enumerate(request.lots)}
    if sum(len(lot.bids) for lot in request.lots) > MAX_BIDS_ON_LOTS:
        yield "lots", say("too_many_bids_on_lots", most=MAX_BIDS_ON_LOTS)
        return
    yield from duplicates((f"{path}.title", lot.title) for path, lot in lots.items() if lot.title)
    currency = next((lot.currency for lot in request.lots if lot.currency), "")
    is_published = any(lot.lot_rules for lot in request.lots)
    for path, lot in lots.items():
        if is_published and lot.lot_rules != request.rules:
            cap, allocation = request.max_lots_per_bidder or "none", request.allocation
            yield f"{path}.lot_rules.max_lots_per_bidder", say("lots_differ.rules", cap=cap, allocation=allocation)
        if not lot.title:
            yield f"{path}.title", say("lot_needs_title")
        if lot.currency and as_read(lot.currency) != as_read(currency):
            yield f"{path}.currency", say("lots_differ.currency", currency=currency)
        if lot.prices_sealed or lot.shortlist:
            yield f"{path}.{'shortlist' if lot.shortlist else 'prices_sealed'}", say("lot_has_no_winner_yet")
        if request.allocation == "best-combination":
            yield from _sum_faults(path, lot, request.lots[0])
        if request.max_lots_per_bidder and lot.tie_evaluated_again:
            yield f"{path}.tie_evaluated_again", say("lot_evaluated_again")
        if request.max_lots_per_bidder and lot.tally and lot.tally.tie_break == "evaluate_again":
            yield f"{path}.tally.tie_break", say("lot_evaluated_again")
    if request.max_lots_per_bidder:
        yield from _respelled_bidders(request)


def _sum_faults(path: str, lot: Tender, first: Tender) -> Iterator[Fault]:
    """Why a lot's values cannot be added to the first lot's: they are ranks, or come from another award method."""
    if lot.award_method == "rank_sum":
        yield f"{path}.award_method", say("ranks_have_no_sum")
    elif lot.award_method != first.award_method:
        yield f"{path}.award_method", say("lots_differ.method", method=METHOD_NAMES[first.award_method])


def _respelled_bidders(request: LotsRequest) -> Iterator[Fault]:
    """A firm that is spelled in two ways would escape the cap. Two names on the same lot are two firms."""
    on_lots = [{bid.bidder for bid in lot.bids} for lot in request.lots]
    spellings: dict[str, str] = {}
    for index, lot in enumerate(request.lots):
        for row, bid in enumerate(lot.bids):
            bare = "".join(bare_words(bid.bidder)) or bid.bidder
            first = spellings.setdefault(bare, bid.bidder)
            if first != bid.bidder and not any({first, bid.bidder} <= names for names in on_lots):
                yield f"lots[{index}].bids[{row}].bidder", say("bidder_respelled", name=first)
