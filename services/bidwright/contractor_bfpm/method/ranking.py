"""The BFPM ranking of a tender, with its working and the other methods beside it."""

import math
from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.method import votes
from bidwright.contractor_bfpm.method.findings import ranking_findings
from bidwright.contractor_bfpm.method.panel import Panel, build_panel
from bidwright.contractor_bfpm.method.robustness import assess_robustness
from bidwright.contractor_bfpm.method.utility import prospect
from bidwright.contractor_bfpm.method.valuation import Opinion, Valuation, overall, pool, value_bids
from bidwright.contractor_bfpm.tender.award import (
    TOLERANCE,
    Bars,
    after_lots,
    decide,
    limit_bars,
    ranks,
    standings,
    under,
)
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.findings import disputed, record_findings, tender_findings
from bidwright.schemas.contractors import CRITERIA, METHOD_NAMES, AwardMethod, Criterion, RankResponse, TallyResponse
from bidwright.schemas.contractors.award import MemberResult
from bidwright.schemas.contractors.ranking import ComparedPlace, CriterionResult, PrelecPair, RankedBid, Sustainability
from bidwright.schemas.contractors.terms import COMPARED_METHODS, LOWEST_WINS

_ON_POINT_SHEETS = {
    *("benchmark_from_bids", "consensus_outside_range", "difference_unresolved", "item_share", "member_rates_alike"),
    *("members_disagree", "missing_terms", "price_points_out_of_order", "rank_reversal", "reason_missing"),
}


def rank_case(case: Case, tally: TallyResponse | None, *, robustness: bool) -> RankResponse:
    panel = build_panel(case)
    opinion = pool(panel, panel.sheets)
    valued = value_bids(panel, opinion)
    prior = panel.weighting.prior(valued.success)
    values: dict[AwardMethod, Floats] = {"bfpm": valued.value}
    if all(bid.price for bid in case.bids):
        values["lowest_bid"] = np.array([bid.price for bid in case.bids])
    values |= {"mcdm": overall(panel, valued.utility), "mcpm": overall(panel, prospect(valued.utility, prior))}
    bars = _bars(case, values, tally)
    barred = np.array([bool(reasons) for reasons in bars])
    places = {name: ranks(-value if name in LOWEST_WINS else value, barred) for name, value in values.items()}
    figures = {name: value.tolist() for name, value in values.items()}

    method, advice = case.tender.award_method, None
    if tally and tally.binding:
        award, advice = tally.award, tally.robustness
    else:
        award = decide(method, standings(case.bids, figures[method], places[method], bars))
        award = after_lots(award, case.tender.lots_won_by)
    if robustness and (not case.tally_binds or case.as_first_released):
        advice = assess_robustness(panel, opinion, bars)
    bids = [
        RankedBid(
            bidder=bid.bidder,
            rank=places["bfpm"][row],
            value=figures["bfpm"][row],
            barred=list(bars[row].values()),
            criteria=criteria,
            compared={
                name: ComparedPlace(value=figures[name][row], rank=places[name][row])
                for name in COMPARED_METHODS
                if name in values
            },
        )
        for row, (bid, criteria) in enumerate(zip(case.bids, _working(panel, opinion, valued, prior), strict=True))
    ]
    bids.sort(key=lambda bid: bid.rank)

    findings = [*tender_findings(case, award), *ranking_findings(panel, bids, award)]
    if not case.tally_binds:
        findings += record_findings(case, disputed(findings))
    shown = [*values]
    if tally:
        findings += [found for found in tally.findings if found.code in _ON_POINT_SHEETS]
        shown += [tally.award.method, *tally.bids[0].compared]
    factor_weights = _factor_weights(panel, opinion)
    return RankResponse(
        **case.heading(),
        winner=award.winner,
        award=award,
        comparisons=[name for name in shown if name != method],
        parameters=case.constants,
        outer_curves={"low": PrelecPair(**vars(panel.weighting.low)), "high": PrelecPair(**vars(panel.weighting.high))},
        weights=dict(zip(CRITERIA, panel.weights.tolist(), strict=True)),
        factor_weights=factor_weights,
        sustainability=_sustainability(panel, factor_weights),
        bids=bids,
        members=_members(panel, opinion),
        findings=findings,
        tally=tally and tally.model_copy(update={"robustness": None}),
        robustness=advice,
    )


def _bars(case: Case, values: dict[AwardMethod, Floats], tally: TallyResponse | None) -> list[Bars]:
    bars = [limit_bars(case.tender, bid) for bid in case.bids]
    on_points = {row.bidder: row.barred for row in tally.bids} if tally else {}
    for bid, own in zip(case.bids, bars, strict=True):
        own |= {reason: reason for reason in on_points.get(bid.bidder, ()) if reason not in own.values()}
    method, mark = case.tender.award_method, case.tender.pass_mark
    if mark is not None and not case.tally_binds:
        scale: AwardMethod = "bfpm" if method == "lowest_bid" else method
        for row in np.flatnonzero(values[scale] < mark - TOLERANCE):
            bars[row]["value"] = under(f"{METHOD_NAMES[scale]} value", float(values[scale][row]), mark)
    return bars


def _working(
    panel: Panel, opinion: Opinion, valued: Valuation, prior: Floats
) -> Iterator[dict[Criterion, CriterionResult]]:
    """Every intermediate value, bid by bid."""
    centroids = np.full(panel.voted.shape, np.nan)
    centroids[panel.voted] = opinion.centroids
    differences = 100 * votes.difference(centroids, panel.case.constants.neutral_vote)
    stages = [valued.commitment, centroids, differences, valued.utility, valued.success, prior, valued.posterior]
    cells = np.stack([*stages, valued.prospect], axis=-1).tolist()
    for bid, row, chances in zip(panel.case.bids, cells, opinion.factor_success.tolist(), strict=True):
        results = {}
        for criterion, span, cell in zip(CRITERIA, panel.spans, row, strict=True):
            commitment, centroid, difference, utility, success, weighed, posterior, worth = cell
            voted, rated = not math.isnan(centroid), criterion not in bid.success
            results[criterion] = CriterionResult(
                commitment_pct=bid.commitment_pct.get(criterion, 100 * commitment),
                source="votes" if voted else "stated" if criterion in bid.commitment_pct else "bid",
                centroid=centroid if voted else None,
                difference_pct=difference if voted else None,
                utility=utility,
                factor_success=dict(zip(panel.factors[span], chances[span], strict=True)) if rated else None,
                success=success,
                prior=weighed,
                posterior=posterior,
                prospect=worth,
            )
        yield results


def _factor_weights(panel: Panel, opinion: Opinion) -> dict[Criterion, dict[str, float]]:
    weights = opinion.factor_weights.tolist()
    return {
        criterion: dict(zip(panel.factors[span], weights[span], strict=True))
        for criterion, span in zip(CRITERIA, panel.spans, strict=True)
        if not math.isnan(weights[span.start])
    }


def _sustainability(panel: Panel, factor_weights: dict[Criterion, dict[str, float]]) -> Sustainability:
    groups = panel.case.tender.factors_in_use()
    marked = {name: [factor.id for factor in groups[name] if factor.sustainability] for name in CRITERIA}
    shares = {name: math.fsum(weights[factor] for factor in marked[name]) for name, weights in factor_weights.items()}
    known = all(name in shares for name in CRITERIA if marked[name])
    return Sustainability(
        factors=[factor for name in CRITERIA for factor in marked[name]],
        by_criterion=shares,
        share=float(panel.weights @ [shares.get(name, 0) for name in CRITERIA]) if known else None,
    )


def _members(panel: Panel, opinion: Opinion) -> list[MemberResult]:
    alone = panel.sheets.drawn(np.arange(len(panel.members))[:, None])
    values, bidders = value_bids(panel, pool(panel, alone).filled_from(opinion)).value.tolist(), panel.case.bidders
    return [
        MemberResult(id=member.id, values=dict(zip(bidders, own, strict=True)))
        for member, own in zip(panel.members, values, strict=True)
    ]
