"""What published studies say: the model's prior (in prior.csv), and growth under each delivery method."""

import csv
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion
from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.scoring import scores

# Where the effects stand among a criterion's weights: after the baseline, and before the levelling term.
EFFECTS = slice(1, -1)


@dataclass(frozen=True)
class Prior:
    """One criterion's normal prior: for the baseline, each column's effect, and the levelling term's weight."""

    means: Array
    uncertainties: Array
    sources: list[str]
    residual_sd: float
    """The standard deviation of outcomes among projects with the same answers."""
    long_tail: bool
    """Whether overruns reach much further than underruns."""


# Design choices, as is the shape of the tail. That it is long is inferred: published means lie far above the medians.
_RESIDUALS: dict[Criterion, tuple[float, bool]] = {
    "overall_satisfaction": (1.0, False),
    "administrative_burden": (1.0, False),
    "conformance": (1.0, False),
    "schedule_variance": (15.0, True),
    "budget_variance": (8.0, True),
}


def _read() -> dict[Criterion, Prior]:
    lines = files(__package__).joinpath("prior.csv").read_text(encoding="utf-8").splitlines()
    table = {(row["input"], row["criterion"]): row for row in csv.DictReader(lines)}
    priors = {}
    for criterion in CRITERIA:
        keys = ["baseline", *(column.key for column in COLUMNS), "levelling"]
        rows = [table.get((key, criterion), table["any other", criterion]) for key in keys]
        means, uncertainties = np.array([(row["effect"], row["uncertainty"]) for row in rows], dtype=float).T
        priors[criterion] = Prior(means, uncertainties, [row["source"] for row in rows], *_RESIDUALS[criterion])
    return priors


PRIORS = _read()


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

# The scores of a typical design-bid-build project. Estimates are medians, so growth is from the first study. No
# figure was found for the ratings, so they are the prior's own, and favour neither method.
DESIGN_BID_BUILD = scores(np.array([_GROWTH[it][0][0] if it in _GROWTH else PRIORS[it].means[0] for it in CRITERIA]))
