"""The calls of the contractor service. It keeps nothing."""

from bidwright.contractor_bfpm.documents.papers import debrief, full_record, summary
from bidwright.contractor_bfpm.method.parameters import resolve
from bidwright.contractor_bfpm.method.ranking import rank_case
from bidwright.contractor_bfpm.tallies.count import tally_case
from bidwright.contractor_bfpm.tallies.points import has_points
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.checks import rule_faults
from bidwright.contractor_bfpm.tender.digests import canonical_rules, digest
from bidwright.contractor_bfpm.wording import refuse
from bidwright.schemas.contractors import (
    TALLY_METHODS,
    DocumentsRequest,
    DocumentsResponse,
    PublishedRules,
    RankRequest,
    RankResponse,
    Rules,
    TallyRequest,
    TallyResponse,
)
from bidwright.schemas.contractors.documents import DocumentKind
from bidwright.schemas.errors import InvalidInput, suggestion


def rank(request: RankRequest) -> RankResponse:
    """Rank the bids by the Bayesian fuzzy prospect model, and name the winner under the tender's `award_method`."""
    return _ranking(Case.of(request), robustness=request.robustness)


def tally(request: TallyRequest) -> TallyResponse:
    """Count members' point sheets by total score, price per point, rank sum or adjusted score."""
    return tally_case(Case.of(request), robustness=request.robustness)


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
    wanted = {only} if only else {"record", "summary", "debrief"}
    bidders = [bid.bidder for bid in tender.bids]
    if bidder is None and only == "debrief":
        raise InvalidInput.at("bidder", "A debrief needs a bidder.")
    if bidder is not None and bidder not in bidders:
        raise InvalidInput.at("bidder", "Unknown bidder." + suggestion(bidder, bidders))
    case, firmness = Case.of(tender), "record" in wanted
    ranked = tender.weights or tender.fuzzy_weights
    result = _ranking(case, robustness=firmness) if ranked else tally_case(case, robustness=firmness)
    return DocumentsResponse(
        record=full_record(case, result) if "record" in wanted else None,
        summary=summary(case, result) if "summary" in wanted else None,
        debrief=debrief(case, result, bidder) if bidder and "debrief" in wanted else None,
    )


def publish(rules: Rules) -> PublishedRules:
    """The rules and their digest. It needs no bids, and ignores any that the tender has."""
    refuse(rule_faults(rules))
    canonical = canonical_rules(rules, resolve(rules.parameters))
    return PublishedRules(
        rules_digest=digest([canonical]), canonical=canonical, rules=Rules.model_validate_json(canonical)
    )


def _ranking(case: Case, *, robustness: bool) -> RankResponse:
    tallied = case.tender.award_method in TALLY_METHODS or has_points(case)
    return rank_case(case, tally_case(case, robustness=robustness) if tallied else None, robustness=robustness)
