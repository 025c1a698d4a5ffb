"""The calls of the contractor service. It keeps nothing."""

from collections.abc import Collection

from bidwright.contractor_bfpm.documents.clearance import document_faults
from bidwright.contractor_bfpm.documents.debrief import debrief
from bidwright.contractor_bfpm.documents.minutes import full_record, summary
from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.evaluation import evaluate, tally_result
from bidwright.contractor_bfpm.lots.awards import lots_result, shared_out
from bidwright.contractor_bfpm.methods.bfpm.trade_offs import RatingTradeOffs
from bidwright.contractor_bfpm.methods.tallies.method import Tally
from bidwright.contractor_bfpm.methods.tallies.trade_offs import PointTradeOffs
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.checks import checked
from bidwright.contractor_bfpm.tender.digests import canonical_rules, digest
from bidwright.contractor_bfpm.tender.faults import refuse, unknown_name
from bidwright.contractor_bfpm.tender.rule_checks import rule_faults
from bidwright.contractor_bfpm.tender.rules import resolve
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import TALLY_METHODS, AnyResult, RankRequest, Rules, TallyRequest, TallyResponse
from bidwright.schemas.contractors.documents import DocumentKind, DocumentsRequest, DocumentsResponse
from bidwright.schemas.contractors.lots import LotDocumentsRequest, LotsRequest, LotsResponse
from bidwright.schemas.contractors.published import PublishedRules, RulesRequest
from bidwright.schemas.errors import InvalidInput, within


def rank(request: RankRequest) -> AnyResult:
    """Name the winner of a tender under its award method."""
    return evaluate(checked(request), robustness=request.robustness)


def tally(request: TallyRequest) -> TallyResponse:
    """Count the points, prices and times of a tender, in exact arithmetic."""
    return tally_result(Tally(checked(request, only_tally=True)), robustness=request.robustness)


def documents(request: DocumentsRequest) -> DocumentsResponse:
    """The data for the confidential full record, the summary with members coded, and one bidder's debrief."""
    wanted = _wanted(request.tender, request.bidder, request.only)
    with within("tender"):
        return documents_of(checked(request.tender), request.bidder, wanted)


def write_up(tender: RankRequest, bidder: str | None = None, only: DocumentKind | None = None) -> DocumentsResponse:
    """Write the documents, as `documents` does, but with the paths of any faults starting at the tender."""
    wanted = _wanted(tender, bidder, only)
    return documents_of(checked(tender), bidder, wanted)


def lots(request: LotsRequest) -> LotsResponse:
    """Award the lots of one procurement, with a cap on how many one bidder may win."""
    return lots_result(request, shared_out(request))


def lot_documents(request: LotDocumentsRequest) -> DocumentsResponse:
    """The documents of one lot, which say why any bid was passed over for the cap."""
    cases, titles = shared_out(request), [str(lot.title) for lot in request.lots]
    if request.lot not in titles:
        raise InvalidInput.at("lot", unknown_name(request.lot, titles, "lot"))
    index = titles.index(request.lot)
    wanted = _wanted(request.lots[index], request.bidder, request.only)
    all_bidders = {bid.bidder for lot in request.lots for bid in lot.bids}
    with within(f"lots[{index}]"):
        return documents_of(cases[index], request.bidder, wanted, all_bidders)


def _wanted(tender: RankRequest, bidder: str | None, only: DocumentKind | None) -> set[str]:
    """The documents to write. A debrief needs one of the tender's bidders."""
    bidders = [bid.bidder for bid in tender.bids]
    if bidder is None and only == "debrief":
        raise InvalidInput.at("bidder", say("debrief_needs_bidder"))
    if bidder is not None and bidder not in bidders:
        raise InvalidInput.at("bidder", unknown_name(bidder, bidders, "bidder"))
    return {only} if only else {"record", "summary", "debrief"}


def documents_of(
    case: Case, bidder: str | None, wanted: Collection[str], other_bidders: Collection[str] = ()
) -> DocumentsResponse:
    """Write the documents, and refuse if any names another party or lacks what the law asks for.

    `other_bidders` bid for other lots. A debrief must not name them either.
    """
    drafts = drafts_of(case, bidder, wanted)
    refuse(document_faults(case, drafts, other_bidders))
    return drafts


def drafts_of(case: Case, bidder: str | None, wanted: Collection[str]) -> DocumentsResponse:
    """Write the documents without checking whether they may go out."""
    result = evaluate(case, robustness="record" in wanted)
    return DocumentsResponse(
        record=full_record(case, result) if "record" in wanted else None,
        summary=summary(case, result) if "summary" in wanted else None,
        debrief=debrief(case, result, bidder) if bidder and "debrief" in wanted else None,
    )


def publish(request: RulesRequest) -> PublishedRules:
    """The rules, their digest to publish before bids are opened, and what they trade for what. It needs no bids."""
    refuse(rule_faults(request))
    canonical = canonical_rules(request, resolve(request.parameters))
    trade_offs = PointTradeOffs if request.award_method in (*TALLY_METHODS, "lowest_bid") else RatingTradeOffs
    return PublishedRules(
        rules_digest=digest([canonical]),
        canonical=canonical,
        rules=Rules.model_validate_json(canonical),
        in_words=rules_in_words(request),
        consequences=trade_offs(request).consequences(),
    )
