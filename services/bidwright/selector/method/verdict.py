"""The rule that turns a score into a verdict, and the published figures that it is held against."""

import math
from statistics import NormalDist

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion, PublishedGrowth, SelectorCode, Verdict
from bidwright.selector.method.features import Array
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.method.scoring import scores

_STUDIES = [
    {"study": "Molenaar & Franz 2018: 212 buildings", "statistic": "median"},
    {"study": "Konchar & Sanvido 1998, at second hand: 351 projects", "statistic": "median"},
    {"study": "Sullivan et al. 2017: 4,623 projects", "statistic": "mean"},
]
# For each study, growth in percent under design-bid-build and under design-build.
_GROWTH: dict[Criterion, list[tuple[float, float]]] = {
    "schedule_variance": [(2.5, 0.0), (4.4, 0.0), (18.4, 10.7)],
    "budget_variance": [(1.9, 0.9), (4.8, 2.2), (5.1, 2.8)],
}
PUBLISHED = {
    criterion: [
        PublishedGrowth.model_validate({**study, "design_bid_build": separate, "design_build": combined})
        for study, (separate, combined) in zip(_STUDIES, growth, strict=True)
    ]
    for criterion, growth in _GROWTH.items()
}

# Estimates are medians, so growth is from the first study, as are the prior's baselines. No figure was found for the
# ratings, so they are the prior's own, and favour neither method.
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


def decide(low: float, high: float, bar: float, gravest: SelectorCode | None) -> tuple[Verdict, str]:
    """`gravest` is the code of the first finding about the answers."""
    if gravest == "blocker":
        return "unsuitable", "A blocker rules design-build out, whatever the score."
    span = f"The score's likely range, {low:.1f} to {high:.1f},"
    typical = f"the {bar:.1f} of a typical design-bid-build project."
    if high < bar:
        return "unsuitable", f"{span} lies below {typical}"
    if low <= bar:
        return "cannot-tell", f"{span} includes {typical}"
    if gravest == "possible_blocker":
        return "cannot-tell", f"{span} lies above {typical} It will be suitable if every possible blocker is cleared."
    return "suitable", f"{span} lies above {typical}"
