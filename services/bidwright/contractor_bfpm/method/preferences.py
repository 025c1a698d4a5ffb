"""From members' terms to weights and chances (Sections 4 and 6.2). Leading axes are carried through."""

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Floats, mean_of, normalised

# Table 3 as logarithms to base 5, by code. A blank adds nothing to a sum.
_LOG_RATIO = np.log([1, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 5]) / np.log(5)


def criterion_weights(triangles: Floats) -> Floats:
    """Eq. 19, from [criterion, criterion, (least, likeliest, most)]."""
    return normalised(triangles.sum(axis=1) @ np.array([0.25, 0.5, 0.25]))


def factor_weights(comparisons: Codes) -> Floats:
    """Eq. 4-11, from [member, term comparing a factor with the next].

    In logarithms every entry of a member's matrix is a difference of two positions on a line, so the matrices need
    not be built: E[i, j] = (1 + position[j] - position[i]) / 2, with positions averaged over members.
    """
    # Factors first, then members: NumPy is slow along a short last axis.
    terms = np.ascontiguousarray(comparisons.T)
    count = len(terms) + 1
    positions = np.zeros((count, *terms.shape[1:]))
    for step, term in enumerate(terms):
        positions[step + 1] = positions[step] + _LOG_RATIO.take(term)  # Eq. 4
    positions /= np.maximum(np.ptp(positions, axis=0), 1)  # Eq. 6-7
    position = mean_of(positions.sum(axis=1), terms[:1].all(axis=0).sum(axis=0))  # Eq. 8-9
    columns = count * (1 + position) - position.sum(axis=0)  # Eq. 10
    weights: Floats = (((1 + position) / columns).sum(axis=0) - position * (1 / columns).sum(axis=0)) / count  # Eq. 11
    return weights.T


def factor_success(ratings: Codes) -> Floats:
    """Eq. 12-13, from [member, bid, factor] to [bid, factor]."""
    answered = (ratings > 0).sum(axis=-3, dtype=np.int8)
    total = np.zeros(answered.shape)
    for sheet in np.moveaxis(ratings, -3, 0):  # one at a time, so that it stays in the processor's cache
        total += _LOG_RATIO.take(sheet)
    preference = (1 + mean_of(total, answered)) / 2
    return (0.5 / (1.5 - preference) + preference / (preference + 0.5)) / 2


# The chance that each term gives when everybody uses it.
TERM_SUCCESS = factor_success(np.arange(1, 10, dtype=np.int8).reshape(1, 1, 9))[0]
