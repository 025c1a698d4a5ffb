"""What is believed before any project is recorded. The effects and their sources are in prior.csv."""

import csv
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from bidwright.schemas.selector import CRITERIA, Criterion
from bidwright.selector.method.features import COLUMNS, Array

# Where the effects stand among a criterion's weights: after the baseline, and before the levelling term.
EFFECTS = slice(1, -1)


@dataclass(frozen=True)
class Prior:
    """For one criterion: the baseline, an effect for each column, and the weight of the levelling term."""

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
