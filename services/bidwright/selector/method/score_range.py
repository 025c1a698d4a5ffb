"""The score's 80% range, from the model's own uncertainty and from what the blanks may hide."""

import math
from statistics import NormalDist

import numpy as np

from bidwright.selector.method.features import COLUMNS, Array
from bidwright.selector.method.scoring import INTERCEPT, SLOPE
from bidwright.selector.model import Model

# The ends of an 80% range lie this many standard deviations out.
Z = NormalDist().inv_cdf(0.9)
# Levelling never makes growth surer than this standard deviation, in percent. It is a design choice: the two published
# medians for design-build's cost growth differ by about as much.
LEVELLED_SD = 1.0


def _plackett_burman(prime: int = 31) -> Array:
    """32 rows of signs, in which every column has mean zero and any two are uncorrelated (Paley's construction)."""
    squares = {n * n % prime for n in range(prime)}
    rows = [[1 if (row + column) % prime in squares else -1 for column in range(len(COLUMNS))] for row in range(prime)]
    return np.array([*rows, [-1] * len(COLUMNS)], dtype=float)


class ScoreRange:
    """Computes the 80% range of a project's overall score, for one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        # Ways to fill in the blanks. For a rating, √2 deviations out are 1 and 5: the ends of its own 80% range.
        self._stand_ins = model.typical + np.sqrt(2 * model.spread) * _plackett_burman()
        # The part of each estimate's variance that a blank column's unknown answer adds. The stand-ins replace it.
        self._hidden = (model.effects**2 * model.spread).T
        self._criteria = np.column_stack([SLOPE, INTERCEPT, model.levelling.clip(0, 1), model.prior_baselines]).tolist()

    def with_stand_ins(self, rows: Array) -> Array:
        """The rows, followed by copies of the first with its blanks filled in with high and low stand-in answers."""
        return np.concatenate([rows, np.where(np.isnan(rows[0]), self._stand_ins, rows[0])])

    def of(
        self, score: float, row: Array, estimate: Array, variance: Array, weights: list[float], filled_in: list[float]
    ) -> tuple[float, float]:
        """The low and high ends of the range around `score`.

        `filled_in` are the scores of the stand-in rows, which show what a blank does to several criteria at once.

        The model's own errors are taken as independent between criteria. Each side has its own sum of squares, since an
        estimate may lie near the end of its rating scale, and bad answers cost more than good ones gain.
        """
        below = above = 0.0
        if filled_in:
            blank = np.isnan(row)
            row, variance = np.where(blank, self._model.typical, row), variance - blank.dot(self._hidden)
            each_side = len(filled_in) / 2
            below = math.hypot(*[score - each for each in filled_in if each < score]) ** 2 / each_side
            above = math.hypot(*[each - score for each in filled_in if each > score]) ** 2 / each_side
        sums = self._model.prior_effects.dot(row).tolist()
        for (slope, intercept, levelling, b), value, unsure, z, weight in zip(
            self._criteria, estimate.tolist(), variance.tolist(), sums, weights, strict=True
        ):
            centre, worse = value * slope + intercept, Z * math.sqrt(unsure)
            better = worse
            if levelling:
                # Growth is unsure along its curve (see CriterionNetworks.levelling): in full where that is steep, and
                # little where it has levelled off near zero.
                step, here = worse / (1 + levelling), math.hypot(z, b)
                least = min(worse, Z * LEVELLED_SD)
                worse = max(step + levelling * (math.hypot(z + step, b) - here), least)
                better = max(step - levelling * (math.hypot(z - step, b) - here), least)
            own = _clip_score(centre)
            below += (weight * (own - _clip_score(centre - worse * abs(slope)))) ** 2
            above += (weight * (_clip_score(centre + better * abs(slope)) - own)) ** 2
        return min(_clip_score(score - math.sqrt(below)), score), max(_clip_score(score + math.sqrt(above)), score)


def _clip_score(score: float) -> float:
    return 1.0 if score < 1 else 100.0 if score > 100 else score
