"""The calls of the contractor service. It keeps nothing."""

from collections.abc import Collection

from bidwright.contractor_bfpm.documents.debrief import debrief
from bidwright.contractor_bfpm.documents.minutes import full_record, summary
from bidwright.contractor_bfpm.documents.rules_in_words import rules_in_words
from bidwright.contractor_bfpm.method import consequences as of_ratings
from bidwright.contractor_bfpm.method.parameters import resolve
from bidwright.contractor_bfpm.method.ranking import rank_case
from bidwright.contractor_bfpm.tallies import consequences as of_points
from bidwright.contractor_bfpm.tallies.result import tally_case
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.digests import canonical_rules, digest
from bidwright.contractor_bfpm.tender.faults import refuse
from bidwright.contractor_bfpm.tender.rule_checks import rule_faults
from bidwright.schemas.contractors import (
    TALLY_METHODS,
    AnyResult,
    DocumentsRequest,
    DocumentsResponse,
    PublishedRules,
    RankRequest,
    Rules,
    RulesRequest,
    TallyRequest,
    TallyResponse,
)
from bidwright.schemas.contractors.documents import DocumentKind
from bidwright.schemas.errors import InvalidInput, suggestion


def rank(request: RankRequest) -> AnyResult:
    return evaluate(Case.of(request), robustness=request.robustness)


def tally(request: TallyRequest) -> TallyResponse:
    """Count the points, prices and times of a tender, in exact arithmetic."""
    return tally_case(Case.of(request), robustness=request.robustness)


def evaluate(case: Case, *, robustness: bool, only_tally: bool = False) -> AnyResult:
    if only_tally or not case.is_rated:
        return tally_case(case, robustness=robustness)
    tallied = case.tally_binds or case.has_points or case.tally_rules.has_minimums
    return rank_case(case, tally_case(case, robustness=robustness) if tallied else None, robustness=robustness)


def documents(request: DocumentsRequest) -> DocumentsResponse:
    """The data for the confidential full record, the summary with members coded, and one bidder's debrief."""
    try:
        return write_up(request.tender, request.bidder, request.only)
    except InvalidInput as error:
        for fault in error.errors:
            fault.field = fault.field if fault.field == "bidder" else f"tender.{fault.field}"
        raise InvalidInput.of(error.errors) from None


def write_up(tender: RankRequest, bidder: str | None = None, only: DocumentKind | None = None) -> DocumentsResponse:
    """`documents`, with the paths of any faults starting at the tender."""
    bidders = [bid.bidder for bid in tender.bids]
    if bidder is None and only == "debrief":
        raise InvalidInput.at("bidder", "A debrief needs a bidder.")
    if bidder is not None and bidder not in bidders:
        raise InvalidInput.at("bidder", "Unknown bidder." + suggestion(bidder, bidders))
    return documents_of(Case.of(tender), bidder, {only} if only else {"record", "summary", "debrief"})


def documents_of(case: Case, bidder: str | None, wanted: Collection[str]) -> DocumentsResponse:
    result = evaluate(case, robustness="record" in wanted)
    return DocumentsResponse(
        record=full_record(case, result) if "record" in wanted else None,
        summary=summary(case, result) if "summary" in wanted else None,
        debrief=debrief(case, result, bidder) if bidder and "debrief" in wanted else None,
    )


def publish(request: RulesRequest) -> PublishedRules:
    """The rules, their digest to publish before bids are opened, and what they trade for what. It needs no bids."""
    refuse(rule_faults(request))
    constants = resolve(request.parameters)
    canonical = canonical_rules(request, constants)
    by_points = request.award_method in (*TALLY_METHODS, "lowest_bid")
    return PublishedRules(
        rules_digest=digest([canonical]),
        canonical=canonical,
        rules=Rules.model_validate_json(canonical),
        in_words=rules_in_words(request),
        consequences=of_points.consequences(request) if by_points else of_ratings.consequences(request, constants),
    )
