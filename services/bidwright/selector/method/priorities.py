"""The criteria's weights: equal, stated, or from pairwise comparison (the analytic hierarchy process)."""

import math
from collections.abc import Mapping

import numpy as np

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import (
    CRITERIA,
    CRITERION_LABELS,
    Consistency,
    Criterion,
    PairAtOdds,
    PairComparison,
    Priorities,
)
from bidwright.selector.method.features import Array
from bidwright.selector.wording import say

# Saaty's mean consistency index of random 5 x 5 matrices, and his limit for the ratio to it.
RANDOM_INDEX = 1.12
MAX_CONSISTENCY_RATIO = 0.1

_ROUNDING = 1e-6
_EQUAL = np.full(len(CRITERIA), 1 / len(CRITERIA))

Ratios = Mapping[tuple[int, int], float]


def weigh(priorities: Priorities | None) -> tuple[Array, Consistency | None]:
    """The criteria's weights, which sum to 1, and their consistency if they came from pairwise comparisons."""
    if priorities is None:
        return _EQUAL, None
    if priorities.weights is not None:
        return _normalise(priorities.weights), None
    ratios = _ratios(priorities.comparisons or [])
    weights, eigenvalue = principal_eigenvector(ratios, len(CRITERIA))
    index = max(eigenvalue - len(CRITERIA), 0.0) / (len(CRITERIA) - 1)
    at_odds = _most_at_odds(ratios, weights)
    return weights, Consistency(method="principal-eigenvector", ratio=index / RANDOM_INDEX, most_at_odds=at_odds)


def principal_eigenvector(ratios: Ratios, size: int) -> tuple[Array, float]:
    """Saaty's weights and their eigenvalue. By Harker's rule, a missing pair adds one to both diagonal entries."""
    matrix = np.zeros((size, size))
    for (a, b), ratio in ratios.items():
        matrix[a, b], matrix[b, a] = ratio, 1 / ratio
    np.fill_diagonal(matrix, (matrix == 0).sum(axis=1))
    values, vectors = np.linalg.eig(matrix)
    largest = values.real.argmax()
    vector = np.abs(vectors[:, largest])
    return vector / vector.sum(), float(values[largest].real)


def _normalise(stated: Mapping[Criterion, float]) -> Array:
    total = sum(stated.values())
    if total == 0:
        raise InvalidInput.at("priorities.weights", say("priorities_all_zero"))
    return np.array([stated.get(criterion, 0.0) / total for criterion in CRITERIA])


def _ratios(comparisons: list[PairComparison]) -> Ratios:
    """The comparisons by pair of criterion indices. They must link all the criteria, each pair once."""
    ratios: dict[tuple[int, int], float] = {}
    for index, comparison in enumerate(comparisons):
        a, b = CRITERIA.index(comparison.a), CRITERIA.index(comparison.b)
        if a == b or (a, b) in ratios or (b, a) in ratios:
            fault = say("criterion_compared_with_itself" if a == b else "criteria_already_compared")
            raise InvalidInput.at(f"priorities.comparisons[{index}]", fault)
        ratios[a, b] = comparison.ratio
    if apart := _unlinked(list(ratios)):
        names = ", ".join(CRITERION_LABELS[criterion].lower() for criterion in apart)
        raise InvalidInput.at("priorities.comparisons", say("criteria_not_linked", criteria=names))
    return ratios


def _most_at_odds(ratios: Ratios, weights: Array) -> PairAtOdds | None:
    """The comparison that is furthest from the ratio of its weights, with the ratio that the others imply."""
    gaps = {(a, b): abs(math.log(ratio * weights[b] / weights[a])) for (a, b), ratio in ratios.items()}
    ranked = (pair for pair in sorted(gaps, key=gaps.__getitem__, reverse=True) if gaps[pair] > _ROUNDING)
    # A comparison that is a criterion's only link has nothing to contradict it.
    worst = next((pair for pair in ranked if not _unlinked([other for other in ratios if other != pair])), None)
    if worst is None:
        return None
    a, b = worst
    others, _ = principal_eigenvector({pair: ratio for pair, ratio in ratios.items() if pair != worst}, len(weights))
    return PairAtOdds(a=CRITERIA[a], b=CRITERIA[b], ratio=ratios[a, b], implied_ratio=float(others[a] / others[b]))


def _unlinked(pairs: list[tuple[int, int]]) -> list[Criterion]:
    """The criteria that no chain of comparisons joins to the first pair."""
    linked = set(pairs[0] if pairs else ())
    for _ in range(len(CRITERIA) - 2):
        linked.update(*(pair for pair in pairs if not linked.isdisjoint(pair)))
    return [criterion for index, criterion in enumerate(CRITERIA) if index not in linked]
