"""The score's 80% range, from the model's own uncertainty and from what the blanks may hide."""

import math
from statistics import NormalDist

import numpy as np

from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.scoring import scores

# The ends of an 80% range lie this many standard deviations out.
Z = NormalDist().inv_cdf(0.9)
_SIDES = Z * np.array([[-1.0], [1.0]])


def _plackett_burman(prime: int = 31) -> Array:
    """32 rows of signs, in which every column has mean zero and any two are uncorrelated (Paley's construction)."""
    squares = {n * n % prime for n in range(prime)}
    rows = [[1 if (row + column) % prime in squares else -1 for column in range(len(COLUMNS))] for row in range(prime)]
    return np.array([*rows, [-1] * len(COLUMNS)], dtype=float)


SIGNS = _plackett_burman()


def stand_ins(typical: Array, spread: Array) -> Array:
    """Ways to fill in the blanks, which together have the mean and the variance of real answers."""
    return typical + SIGNS * np.sqrt(spread)


def score_range(
    score: float, estimate: Array, variance: Array, by_criterion: Array, weights: Array, filled_in: list[float]
) -> tuple[float, float]:
    """`variance` is the model's uncertainty about each estimate, which is taken as independent between criteria.

    `filled_in` are the scores with the blanks filled by each stand-in. One blank moves several criteria at once, and
    these scores carry that. Each side has its own deviation, since bad answers cost more than good ones gain.
    """
    one_way, other_way = ((scores(estimate + _SIDES * np.sqrt(variance)) - by_criterion) * weights).tolist()
    below, above = [*map(min, one_way, other_way)], [*map(max, one_way, other_way)]
    if filled_in:
        # Half of the stand-ins are expected on each side.
        scale = Z / math.sqrt(len(filled_in) / 2)
        below.append(scale * math.hypot(*[score - each for each in filled_in if each < score]))
        above.append(scale * math.hypot(*[each - score for each in filled_in if each > score]))
    return max(score - math.hypot(*below), min(score, 1.0)), min(score + math.hypot(*above), max(score, 100.0))
