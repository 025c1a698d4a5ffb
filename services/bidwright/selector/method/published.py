"""What studies found under each method, and the score of a typical design-bid-build project."""

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion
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
        {**study, "design_bid_build": separate, "design_build": combined}
        for study, (separate, combined) in zip(_STUDIES, growth, strict=True)
    ]
    for criterion, growth in _GROWTH.items()
}

# Estimates are medians, so growth is from the first study. No figure was found for the
# ratings, so they are the prior's own, and favour neither method.
DESIGN_BID_BUILD = scores(np.array([_GROWTH[it][0][0] if it in _GROWTH else PRIORS[it].means[0] for it in CRITERIA]))
