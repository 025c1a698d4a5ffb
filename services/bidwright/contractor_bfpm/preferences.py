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
    count = comparisons.shape[-1] + 1
    positions = np.zeros((*comparisons.shape[:-1], count))
    np.cumsum(_LOG_RATIO.take(comparisons), axis=-1, out=positions[..., 1:])  # Eq. 4
    positions /= np.maximum(np.ptp(positions, axis=-1, keepdims=True), 1)  # Eq. 6-7
    answered = comparisons[..., :1].all(axis=-1, keepdims=True).sum(axis=-2)
    position = mean_of(positions.sum(axis=-2), answered)  # Eq. 8-9
    columns = count * (1 + position) - position.sum(axis=-1, keepdims=True)  # Eq. 10
    rows = ((1 + position) / columns).sum(axis=-1, keepdims=True) - position * (1 / columns).sum(axis=-1, keepdims=True)
    weights: Floats = rows / count  # Eq. 11
    return weights


def factor_success(ratings: Codes) -> Floats:
    """Eq. 12-13, from [member, bid, factor] to [bid, factor]."""
    answered = (ratings > 0).sum(axis=-3, dtype=np.int8)
    preference = (1 + mean_of(_LOG_RATIO.take(ratings).sum(axis=-3), answered)) / 2
    return (0.5 / (1.5 - preference) + preference / (preference + 0.5)) / 2


# The chance that each term gives when everybody uses it.
TERM_SUCCESS = factor_success(np.arange(1, 10, dtype=np.int8).reshape(1, 1, 9))[0]
