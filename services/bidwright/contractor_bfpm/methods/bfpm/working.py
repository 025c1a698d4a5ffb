"""The intermediate values of a BFPM ranking, as the answer shows them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bidwright.contractor_bfpm.methods.bfpm.method import Ranking
from bidwright.contractor_bfpm.methods.bfpm.panel import Panel
from bidwright.contractor_bfpm.methods.bfpm.preferences import difference
from bidwright.schemas.contractors import CRITERIA, Criterion
from bidwright.schemas.contractors.ranking import ComparedPlace, CriterionResult, PrelecPair, RankedBid, Sustainability
from bidwright.schemas.contractors.terms import COMPARED_METHODS


def working(ranking: Ranking) -> dict[str, Any]:
    """The fields of a `RankResponse` that show how each value came about."""
    panel, weights = ranking.panel, ranking.panel.opinion.factor_weights.tolist()
    factor_weights = {
        criterion: dict(zip(panel.factors[span], weights[span], strict=True))
        for criterion, span in zip(CRITERIA, panel.spans, strict=True)
        if not math.isnan(weights[span.start])
    }
    low, high = (PrelecPair(**vars(curve)) for curve in (panel.weighting.low, panel.weighting.high))
    return {
        "parameters": panel.case.constants,
        "outer_curves": {"low": low, "high": high},
        "weights": dict(zip(CRITERIA, panel.weights.tolist(), strict=True)),
        "factor_weights": factor_weights,
        "sustainability": _sustainability(panel, factor_weights),
        "bids": sorted(_ranked_bids(ranking), key=lambda bid: bid.rank),
    }


def _ranked_bids(ranking: Ranking) -> Iterator[RankedBid]:
    values, places = {name: each.tolist() for name, each in ranking.values_by.items()}, ranking.places_by
    compared = [name for name in COMPARED_METHODS if name in values]
    for row, criteria in enumerate(_criteria(ranking)):
        yield RankedBid(
            bidder=ranking.case.bidders[row],
            rank=places["bfpm"][row],
            value=values["bfpm"][row],
            barred=list(ranking.bars[row].values()),
            criteria=criteria,
            compared={name: ComparedPlace(value=values[name][row], rank=places[name][row]) for name in compared},
        )


def _criteria(ranking: Ranking) -> Iterator[dict[Criterion, CriterionResult]]:
    """For each bid, every step on each criterion."""
    panel, valued = ranking.panel, ranking.valued
    centroids = np.full(panel.voted.shape, np.nan)
    centroids[panel.voted] = panel.opinion.centroids
    differences = 100 * difference(centroids, panel.case.constants.neutral_vote)
    stages = [valued.commitment, centroids, differences, valued.utility, valued.success, ranking.prior]
    cells = np.stack([*stages, valued.posterior, valued.prospect], axis=-1).tolist()
    for row, (bid, chances) in enumerate(zip(panel.case.bids, panel.opinion.factor_success.tolist(), strict=True)):
        results = {}
        for column, (criterion, span) in enumerate(zip(CRITERIA, panel.spans, strict=True)):
            commitment, centroid, difference_pct, utility, success, prior, posterior, prospect = cells[row][column]
            source, rated = panel.source(row, column), criterion not in bid.success
            results[criterion] = CriterionResult(
                commitment_pct=bid.commitment_pct.get(criterion, 100 * commitment),
                source=source,
                centroid=centroid if source == "votes" else None,
                difference_pct=difference_pct if source == "votes" else None,
                utility=utility,
                factor_success=dict(zip(panel.factors[span], chances[span], strict=True)) if rated else None,
                success=success,
                prior=prior,
                posterior=posterior,
                prospect=prospect,
            )
        yield results


def _sustainability(panel: Panel, factor_weights: dict[Criterion, dict[str, float]]) -> Sustainability:
    """The share of the weight that the factors marked as sustainability carry."""
    groups = panel.case.tender.factors_in_use()
    marked = {name: [factor.id for factor in groups[name] if factor.sustainability] for name in CRITERIA}
    shares = {name: math.fsum(weights[factor] for factor in marked[name]) for name, weights in factor_weights.items()}
    known = all(name in shares for name in CRITERIA if marked[name])
    return Sustainability(
        factors=[factor for name in CRITERIA for factor in marked[name]],
        by_criterion=shares,
        share=float(panel.weights @ [shares.get(name, 0) for name in CRITERIA]) if known else None,
    )
