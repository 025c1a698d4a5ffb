"""Finds every fault of a tender in one pass: those of its single fields, its rules, its bids and its sheets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from bidwright.contractor_bfpm.tender.bid_checks import bid_faults
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, duplicates, field_errors, refuse, says_why, unknown_name
from bidwright.contractor_bfpm.tender.rule_checks import rule_faults
from bidwright.contractor_bfpm.tender.sheet_checks import sheet_faults
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import RankRequest, TallyRequest, Tender
from bidwright.schemas.contractors.tender import AnyTender
from bidwright.schemas.errors import MAX_LISTED_ERRORS, InvalidInput, field_path, from_validation, validating

# The rest of a tender means the same without one of these fields, or without one row of these tables.
_SEPARATE_FIELDS = {
    *("title", "currency", "budget", "estimate", "planned_months", "planned_days", "max_price", "max_months"),
    *("max_days", "price", "months", "days", "score", "debrief_address", "expert", "tie_break", "pass_mark"),
}
_SEPARATE_ROWS = {"weights", "success", "scores", "reasons", "resolutions"}

Location = tuple[str | int, ...]


def checked(tender: Tender, *, only_tally: bool = False) -> Case:
    """The case to evaluate, or one error that lists all that is wrong with it."""
    case = Case(tender, only_tally=only_tally)
    refuse(tender_faults(case))
    return case


def tender_faults(case: Case) -> Iterator[Fault]:
    """Where fields that are each valid do not agree with each other."""
    tender = case.tender
    yield from rule_faults(tender)
    yield from bid_faults(case)
    yield from _sealed_faults(case) if tender.prices_sealed else ()
    yield from duplicates((f"bids[{index}].bidder", bid.bidder) for index, bid in enumerate(tender.bids))
    yield from duplicates((f"members[{index}].id", member.id) for index, member in enumerate(tender.members))
    yield from _removal_faults(tender)
    bidders = {bid.bidder for bid in tender.bids}
    for path, name in [("reference_bidder", tender.reference_bidder), ("lots_won_by", tender.lots_won_by)]:
        if name is not None and name not in bidders:
            yield path, unknown_name(name, bidders, "bidder")
    yield from _second_try_faults(tender)
    yield from sheet_faults(case)


def parsed(schema: type[AnyTender], given: bytes | Mapping[str, Any]) -> AnyTender:
    """Validate a request, as JSON or as a dict. If fields are invalid, the error also has the faults of the rest."""
    try:
        return schema.model_validate_json(given) if isinstance(given, bytes) else schema.model_validate(given)
    except ValidationError as error:
        refusal = from_validation(error)
        found = error.errors(include_input=False) if error.error_count() < MAX_LISTED_ERRORS else []
    parts = [_separate_part(each["loc"]) for each in found]
    if not (parts and all(parts) and issubclass(schema, RankRequest)):
        raise refusal
    content = from_json(given) if isinstance(given, bytes) else given
    for part in sorted(parts, key=len, reverse=True):
        content = _without(content, part)
    with validating():
        case = Case(schema.model_validate(content), only_tally=issubclass(schema, TallyRequest))
    # A complaint about what was left out would only be an echo.
    gaps = [field_path(part) for part in parts]
    others = (fault for fault in tender_faults(case) if not any(_overlap(fault[0], gap) for gap in gaps))
    raise InvalidInput.of([*refusal.errors, *field_errors(others)])


def is_separate(path: str) -> bool:
    """Whether the rest of a tender can still be checked when the field at this path is invalid."""
    return bool(_separate_part(tuple(re.split(r"[.\[]", path))))


def _separate_part(location: Location) -> Location:
    """The field or row that holds an invalid value, if the rest can be checked without it. Otherwise empty."""
    for depth, step in enumerate(location[:3], 1):
        if step in _SEPARATE_FIELDS or step in _SEPARATE_ROWS:
            return location[: depth + (step in _SEPARATE_ROWS)]
    return ()


def _without(content: Any, location: Sequence[str | int]) -> Any:
    """A copy of nested dicts and lists that lacks one entry."""
    (step, *rest), copy = location, content.copy()
    if rest:
        copy[step] = _without(content[step], rest)
    else:
        copy.pop(step, None)
    return copy


def _overlap(one: str, other: str) -> bool:
    """Whether two paths are the same, or one lies inside the other."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def _second_try_faults(tender: Tender) -> Iterator[Fault]:
    """A second try at a tie must mark the bids that tied, unless only two are left. No other evaluation may."""
    tied = [index for index, bid in enumerate(tender.bids) if bid.tied and not bid.excluded]
    if not tender.tie_evaluated_again:
        if tied:
            yield f"bids[{tied[0]}].tied", say("second_try.not_set")
    elif tender.shortlist:
        yield "tie_evaluated_again", say("shortlist_evaluated_again")
    elif len(tied) == 1 or (not tied and sum(not bid.excluded for bid in tender.bids) > 2):
        yield "tie_evaluated_again", say("second_try.not_marked")


def _removal_faults(tender: Tender) -> Iterator[Fault]:
    """Putting a bid or a member out needs a reason, and one bid must be left."""
    reasons = {f"bids[{index}].excluded": bid.excluded for index, bid in enumerate(tender.bids)}
    for index, member in enumerate(tender.members):
        reasons |= {f"members[{index}].withdrawn": member.withdrawn, f"members[{index}].absent": member.absent}
    for path, reason in reasons.items():
        if reason and not says_why(reason):
            yield path, say("removal_without_reason")
    if tender.bids and all(bid.excluded for bid in tender.bids):
        yield "bids", say("every_bid_excluded")


def _sealed_faults(case: Case) -> Iterator[Fault]:
    """While prices are sealed, the tender must hold no price and no judgement of one, and some judgement of quality."""
    tender = case.tender
    for index, bid in enumerate(tender.bids):
        if bid.price or "cost" in bid.commitment_pct:
            yield f"bids[{index}].{'price' if bid.price else 'commitment_pct.cost'}", say("price_not_sealed")
    for index, member in enumerate(tender.members):
        for bidder in (bidder for bidder, votes in member.differences.items() if "cost" in votes):
            yield f"members[{index}].differences.{bidder}.cost", say("price_not_sealed.judged")
    if tender.shortlist:
        yield "prices_sealed", say("sealed_shortlist")
    elif not (case.is_rated or case.has_points or case.tally_rules.items):
        yield "prices_sealed", say("no_quality_to_judge")
