"""A tender as arrays, with each stage either stated or on the members' sheets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Flags, Floats, Indices, normalised
from bidwright.contractor_bfpm.method.preferences import criterion_weights
from bidwright.contractor_bfpm.method.prelec import Weighting
from bidwright.contractor_bfpm.method.utility import Utility
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.presentation.figures import listed
from bidwright.schemas.contractors import (
    CRITERIA,
    TERM_NAMES,
    VOTE_NAMES,
    AwardMethod,
    Bid,
    Criterion,
    Member,
    Rules,
    Tender,
)

DURATION, COST, QUALITY = range(3)

_TERM_CODES: dict[str | None, int] = {term: code for code, term in enumerate([None, *TERM_NAMES])}
_VOTE_CODES: dict[str | None, int] = {vote: code for code, vote in enumerate([None, *VOTE_NAMES])}
_NO_FACTOR_WEIGHTS = (
    "Ratings need factor weights, and the members left `importance` empty. "
    "Have them fill it in, or state `factor_weights` instead."
)
_BOTH = "Both stated here and on the members' sheets. Give one or the other."


class Sheets(NamedTuple):
    """Members' terms. Leading axes, where there are any, are variants of the committee."""

    importance: Codes  # [member, factor]: against the next factor, so blank for a criterion's last
    ratings: Codes  # [member, bid, factor]
    votes: Codes  # [member, cell that was voted on]

    def drawn(self, committees: Indices) -> "Sheets":
        """One variant for each row of member numbers."""
        return Sheets(*(sheet[committees] for sheet in self))


@dataclass(frozen=True)
class Panel:
    """NaN marks what is not stated."""

    case: Case
    members: list[Member]  # those who gave a term
    sheets: Sheets
    factors: list[str]
    spans: list[slice]  # each criterion's part of `factors`
    weights: Floats  # [criterion]
    factor_weights: Floats  # [factor]
    success: Floats  # [bid, criterion]
    commitment: Floats  # [bid, criterion]: stated, or from the bid
    voted: Flags  # [bid, criterion]
    reference: Floats  # [criterion]: the reference bidder's commitment
    utility: Utility
    weighting: Weighting
    trust: Callable[[Floats], Floats]  # the weight that a chance of delivery gets

    def valued_by(self, method: AwardMethod) -> "Panel":
        return replace(self, trust=self.weighting.trust(method))


def build_panel(case: Case) -> Panel:
    tender, groups = case.tender, case.tender.factors_in_use()
    factors = [factor.id for criterion in CRITERIA for factor in groups[criterion]]
    spans = [slice(*ends) for ends in pairwise([0, *accumulate(len(groups[criterion]) for criterion in CRITERIA)])]
    weights = weights_of(tender)
    refuse(_member_faults(case))

    importance = _codes([{"": _importance(tender, member)} for member in case.members], [""], factors, _TERM_CODES)
    ratings = _codes([member.ratings for member in case.members], case.bidders, factors, _TERM_CODES)
    votes = _codes([member.differences for member in case.members], case.bidders, CRITERIA, _VOTE_CODES)
    spoke = np.flatnonzero(importance.any(axis=(1, 2)) | ratings.any(axis=(1, 2)) | votes.any(axis=(1, 2)))
    voted = np.asarray(votes.any(axis=0))
    reference = next((bid for bid in tender.bids if bid.bidder == tender.reference_bidder), None)
    weighting = Weighting.of(case.constants)
    panel = Panel(
        case,
        members=[case.members[index] for index in spoke],
        sheets=Sheets(importance[spoke, 0], ratings[spoke], votes[spoke][:, voted]),
        factors=factors,
        spans=spans,
        weights=weights,
        factor_weights=np.concatenate([_stated_factor_weights(tender, criterion) for criterion in CRITERIA]),
        success=np.array([[bid.success.get(criterion, np.nan) for criterion in CRITERIA] for bid in case.bids]),
        commitment=np.array([_own_commitment(tender, bid) for bid in case.bids]),
        voted=voted,
        reference=np.array(_own_commitment(tender, reference) if reference else [np.nan] * 3),
        utility=Utility.of(case.constants),
        weighting=weighting,
        trust=weighting.posterior,
    )
    refuse([*_success_faults(panel), *_commitment_faults(panel, reference)])
    return panel


def _codes(
    sheets: Sequence[Mapping[str, Mapping[Any, str]]],
    rows: Sequence[str],
    columns: Sequence[str],
    codes: dict[str | None, int],
) -> Codes:
    """[member, row, column]. The maps keep the loop over cells in C: there can be a million."""
    blank = bytes(len(columns))
    lines = (
        bytes(map(codes.__getitem__, map(sheet[row].get, columns))) if row in sheet else blank
        for sheet in sheets
        for row in rows
    )
    return np.frombuffer(b"".join(lines), np.int8).reshape(len(sheets), len(rows), len(columns))


def _importance(tender: Tender, member: Member) -> dict[str, str]:
    groups = tender.factors_in_use()
    return {
        factor.id: term
        for criterion, terms in member.importance.items()
        for factor, term in zip(groups[criterion], terms, strict=False)
    }


def weights_of(tender: Rules) -> Floats:
    if tender.fuzzy_weights:
        return criterion_weights(np.array([tender.fuzzy_weights[criterion] for criterion in CRITERIA]))
    assert tender.weights  # the rules were checked
    return normalised([tender.weights[criterion] for criterion in CRITERIA])


def _stated_factor_weights(tender: Tender, criterion: Criterion) -> Floats:
    factors, stated = tender.factors_in_use()[criterion], tender.factor_weights.get(criterion)
    if stated:
        return normalised([stated[factor.id] for factor in factors])
    return np.full(len(factors), 1.0 if len(factors) == 1 else np.nan)


def _own_commitment(tender: Tender, bid: Bid) -> list[float]:
    plan, time = (tender.planned_months, bid.months) if bid.months else (tender.planned_days, bid.days)
    unpriced = 0 if bid.price is None and tender.weights and not tender.weights["cost"] else np.nan
    offered = [
        1 - time / plan if time and plan else np.nan,
        1 - bid.price / tender.budget if bid.price and tender.budget else unpriced,
        0,
    ]
    stated = bid.commitment_pct
    return [stated[name] / 100 if name in stated else own for name, own in zip(CRITERIA, offered, strict=True)]


def _member_faults(case: Case) -> Iterator[Fault]:
    groups, reference = case.tender.factors_in_use(), case.tender.reference_bidder
    for member in case.members:
        for criterion, terms in member.importance.items():
            if terms and len(terms) != (needed := len(groups[criterion]) - 1):
                message = f"Needs {needed} terms, one for each factor against the next, but has {len(terms)}."
                yield f"{case.member_path(member)}.importance.{criterion}", message
        if reference and member.differences.get(reference):
            message = "The reference bidder cannot be compared with itself."
            yield f"{case.member_path(member)}.differences.{reference}", message


def _success_faults(panel: Panel) -> Iterator[Fault]:
    case, filled = panel.case, np.asarray(panel.sheets.ratings.any(axis=0))
    stated = ~np.isnan(panel.success)
    for column, (criterion, span) in enumerate(zip(CRITERIA, panel.spans, strict=True)):
        rated, complete = filled[:, span].any(axis=1), filled[:, span].all(axis=1)
        compared = panel.sheets.importance[:, span].any()
        if compared and criterion in case.tender.factor_weights:
            yield f"factor_weights.{criterion}", _BOTH
        if not compared and np.isnan(panel.factor_weights[span.start]) and (rated & ~stated[:, column]).any():
            yield f"factor_weights.{criterion}", _NO_FACTOR_WEIGHTS
        for row in np.flatnonzero(np.where(stated[:, column], rated, ~complete)):
            bid = case.bids[row]
            blank = [factor for factor, given in zip(panel.factors[span], filled[row, span], strict=True) if not given]
            unrated = f"No member rated {bid.bidder} on {listed(blank)}. Rate each factor, or state the chance here."
            yield f"{case.bid_path(bid)}.success.{criterion}", _BOTH if stated[row, column] else unrated


def _commitment_faults(panel: Panel, reference: Bid | None) -> Iterator[Fault]:
    case = panel.case
    if panel.voted.any() and reference is None:
        yield "reference_bidder", "Needed, because members voted on differences from it."
    for row, column in np.argwhere(panel.voted):
        if CRITERIA[column] in case.bids[row].commitment_pct:
            yield f"{case.bid_path(case.bids[row])}.commitment_pct.{CRITERIA[column]}", _BOTH

    if case.tender.max_price or case.tender.award_method == "lowest_bid":
        yield from (
            (f"{case.bid_path(bid)}.price", "Needed, since the rules compare prices.")
            for bid in case.bids
            if not bid.price
        )

    unknown = [(case.bids[row], column) for row, column in np.argwhere(np.isnan(panel.commitment) & ~panel.voted)]
    if reference and reference.excluded:
        unknown += [(reference, column) for column in np.flatnonzero(np.isnan(panel.reference) & panel.voted.any(0))]
    yield from dict.fromkeys(_unmeasured(case, bid, column) for bid, column in unknown)


def _unmeasured(case: Case, bid: Bid, column: int) -> Fault:
    """What is missing for a commitment to come from the bid."""
    if column == COST and bid.price is None:
        return f"{case.bid_path(bid)}.price", "Needed. In a contest at a fixed price, give cost a weight of 0."
    if column == COST:
        return "budget", "Needed to measure prices against, unless each cost commitment is stated or voted."
    unit = "days" if case.tender.planned_days or bid.days else "months"
    if case.tender.planned_time:
        return f"{case.bid_path(bid)}.{unit}", "Needed, unless the bid's duration commitment is stated or voted."
    return f"planned_{unit}", "Needed to measure times against, unless each duration commitment is stated or voted."
