"""Finds every fault of a tender in one pass: those of its single fields, its rules, its bids and its sheets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import median_high
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, duplicates, field_errors, refuse, says_why, unknown_name
from bidwright.contractor_bfpm.tender.rule_checks import rule_faults
from bidwright.contractor_bfpm.tender.rules import UNIT_MISTAKE
from bidwright.contractor_bfpm.tender.sheet_checks import sheet_faults
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import in_full
from bidwright.schemas.contractors import Bid, RankRequest, TallyRequest, Tender
from bidwright.schemas.contractors.tender import AnyTender
from bidwright.schemas.errors import MAX_LISTED_ERRORS, InvalidInput, field_path, from_validation, validating
from bidwright.schemas.names import LEGAL_FORMS

# The rest of a tender means the same without one of these fields, or without one row of these tables.
_SEPARATE_FIELDS = {
    *("title", "currency", "budget", "estimate", "planned_months", "planned_days", "max_price", "max_months"),
    *("max_days", "price", "months", "days", "score", "debrief_address", "expert", "tie_break", "pass_mark"),
}
_SEPARATE_ROWS = {"weights", "success", "scores", "reasons", "resolutions"}

# A bid tab lists the owner's own figure, and sums of the bids, among the bids. The first words give such a row away
# wherever they stand. The others do so only alone, since "Budget Paving" is a bidder.
_ESTIMATE = re.compile(r"\b(estimate|probable|estimación|estimativa|kostenschätzung)\b|底[價价]|[預预]算")
_OWN_FIGURES = {"est", "estimated", "estimation", "budget", "presupuesto", "ige", "igce", "opcc", "pte"}
_SUMS = {"average", "avg", "mean", "median", "subtotal", "lowest"}
_BESIDE_THEM = {
    *("the", "s", "of", "all", "engineer", "engineers", "engr", "engrs", "eng", "owner", "owners", "client", "city"),
    *("official", "oficial", "tender", "bid", "bids", "cost", "price", "value", "amount", "project", "contract"),
    *("total", "approved"),
}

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
    yield from _bid_faults(case)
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


def _bid_faults(case: Case) -> Iterator[Fault]:
    """Rows that are no bids, times in both months and days, and figures whose unit must be wrong."""
    # An excluded reference bidder's offer still anchors the votes.
    given = enumerate(case.tender.bids)
    bids = {f"bids[{index}]": bid for index, bid in given if not bid.excluded or bid is case.reference}
    for path, bid in bids.items():
        name = bid.bidder.casefold()
        words = set(re.findall(r"[^\W\d]+", name)) - _BESIDE_THEM
        is_estimate = _ESTIMATE.search(name) and not LEGAL_FORMS.search(name)
        if (is_estimate or (words and words <= _OWN_FIGURES | _SUMS)) and not bid.price_confirmed:
            yield f"{path}.bidder", say("not_a_bid.sum" if words & _SUMS else "not_a_bid", name=bid.bidder)
    yield from _time_faults(case, bids)
    yield from _price_faults(case, bids)


def _time_faults(case: Case, bids: dict[str, Bid]) -> Iterator[Fault]:
    tender = case.tender
    months = {"planned_months": tender.planned_months, "max_months": tender.max_months}
    months |= {f"{path}.months": bid.months for path, bid in bids.items()}
    days = {"planned_days": tender.planned_days, "max_days": tender.max_days}
    days |= {f"{path}.days": bid.days for path, bid in bids.items()}
    rare, usual = sorted(([path for path, time in unit.items() if time] for unit in (days, months)), key=len)
    for path in rare:
        yield path, say("months_and_days", unit="days" if usual[0] in days else "months")
    for path, bid in bids.items():
        if (tender.max_months or tender.max_days) and not (bid.time or bid.excluded or tender.prices_sealed):
            yield f"{path}.{'months' if tender.max_months else 'days'}", say("offer_needed.maximum_time")
    limits = _formula_limits(case, "time")
    yield from _out_of_scale(months | limits, "planned time", tender.planned_months)
    yield from _out_of_scale(days | limits, "planned time", tender.planned_days)


def _price_faults(case: Case, bids: dict[str, Bid]) -> Iterator[Fault]:
    tender = case.tender
    limits = {"max_price": tender.max_price, "estimate": tender.estimate} | _formula_limits(case, "price")
    yield from _out_of_scale(limits, "budget", tender.budget)
    prices = [bid.price for bid in bids.values() if bid.price]
    usual = tender.budget or (median_high(prices) if prices else None)
    unconfirmed = {f"{path}.price": bid.price for path, bid in bids.items() if not bid.price_confirmed}
    for path, fault in _out_of_scale(unconfirmed, "budget" if tender.budget else "median price", usual):
        yield path, say("unit_mistake.unconfirmed", fault=fault)


def _formula_limits(case: Case, kind: str) -> dict[str, float | None]:
    items = enumerate(case.published_items)
    formulas = {index: item.formula for index, item in items if item.formula and item.kind == kind}
    return {f"tally.items[{index}].formula.zero_at": formula.zero_at for index, formula in formulas.items()}


def _out_of_scale(figures: dict[str, float | None], name: str, base: float | None) -> Iterator[Fault]:
    for path, figure in figures.items():
        if base and figure and not base / UNIT_MISTAKE <= figure <= base * UNIT_MISTAKE:
            key = "unit_mistake.over" if figure > base else "unit_mistake.under"
            yield path, say(key, name=name, base=in_full(base))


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
