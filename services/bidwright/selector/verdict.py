"""The rule that turns a score into a verdict, and the published figures that it is held against."""

import math
from statistics import NormalDist

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion, PublishedGrowth, Verdict
from bidwright.selector.features import Array
from bidwright.selector.prior import PRIORS
from bidwright.selector.scoring import scores

_STUDIES = [
    # Study and statistic; then schedule and cost growth in percent, each as (design-bid-build, design-build).
    ("Sullivan et al. 2017: 4,623 projects", "mean", (18.4, 10.7), (5.1, 2.8)),
    ("Molenaar & Franz 2018: 212 buildings", "median", (2.5, 0.0), (1.9, 0.9)),
    ("Konchar & Sanvido 1998: 351 projects", "median", (4.4, 0.0), (4.8, 2.2)),
]
PUBLISHED: dict[Criterion, list[PublishedGrowth]] = {
    criterion: [
        PublishedGrowth.model_validate(dict(zip(PublishedGrowth.model_fields, (study, kind, *growth[i]), strict=True)))
        for study, kind, *growth in _STUDIES
    ]
    for i, criterion in enumerate(CRITERIA[-2:])
}

# Growth is from the study that gave the prior its baselines. No figure was found for the ratings, so they are the
# prior's own, and favour neither method.
DESIGN_BID_BUILD = scores(
    np.array([PUBLISHED[it][0].design_bid_build if it in PUBLISHED else PRIORS[it].effects[0] for it in CRITERIA])
)

_SIDES = NormalDist().inv_cdf(0.9) * np.array([[-1.0], [1.0]])


def score_range(
    score: float, estimate: Array, doubt: Array, by_criterion: Array, weights: Array
) -> tuple[float, float]:
    """The score's 80% range, with the five criteria's errors taken as independent."""
    moves = (scores(estimate + _SIDES * np.sqrt(doubt)) - by_criterion) * weights
    one_way, other_way = moves.tolist()
    return score - math.hypot(*map(min, one_way, other_way)), score + math.hypot(*map(max, one_way, other_way))


def decide(low: float, high: float, bar: float, blocked: bool) -> tuple[Verdict, str]:
    if blocked:
        return "unsuitable", "A blocker rules design-build out, whatever the score."
    span = f"The score's likely range, {low:.1f} to {high:.1f},"
    typical = f"the {bar:.1f} of a typical design-bid-build project."
    # Both can sit at the end of the scale, where only rounding would part them.
    if low > bar + 1e-9:
        return "suitable", f"{span} lies above {typical}"
    if high < bar - 1e-9:
        return "unsuitable", f"{span} lies below {typical}"
    return "cannot-tell", f"{span} takes in {typical}"
