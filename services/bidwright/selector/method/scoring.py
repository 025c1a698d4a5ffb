"""The paper's scales and its 1-100 score.

An outcome is held as a rating from 1 to 6, or as growth in percent. Arrays end in an axis of the five criteria.
"""

import numpy as np

from bidwright.selector.method.features import Array

# The paper's scale for growth runs four steps either way, and ends at 10%.
PERCENT_PER_STEP = 2.5

BEST = np.array([6.0, 1.0, 6.0, -10.0, -10.0])
WORST = np.array([1.0, 6.0, 1.0, 10.0, 10.0])
FLOOR = np.array([1.0, 1.0, 1.0, -100.0, -100.0])
CEILING = np.array([6.0, 6.0, 6.0, np.inf, np.inf])
# Ratings and growth are mostly given in whole points, and many projects finish at exactly 0%.
RESOLUTION = 0.5

SLOPE: Array = 99 / (BEST - WORST)
INTERCEPT: Array = 1 - SLOPE * WORST


def scores(outcomes: Array) -> Array:
    """Each scale mapped linearly onto 1-100, with 100 at its best end (the paper's Figure 6)."""
    return np.minimum(np.maximum(outcomes * SLOPE + INTERCEPT, 1.0), 100.0)


def on_scale(growth: float) -> float:
    """Growth in percent on the paper's scale, which stops at four steps either way."""
    steps = growth / PERCENT_PER_STEP
    return -4.0 if steps < -4 else 4.0 if steps > 4 else steps


def clip_outcomes(outcomes: Array) -> Array:
    """Clip outcomes to what is possible: ratings from 1 to 6, and growth of -100% or more."""
    # `clip` takes several times as long on a few numbers.
    held: Array = np.minimum(np.maximum(outcomes, FLOOR), CEILING)
    return held
