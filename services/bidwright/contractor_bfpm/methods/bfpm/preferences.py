"""From members' terms and votes to weights, chances and commitments (Sections 4 and 6.2).

Leading axes are carried through.
"""

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Floats, mean_of, normalised

# Table 3 as logarithms to base 5, by code. A blank adds nothing to a sum.
_LOG_RATIO = np.log([1, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 5]) / np.log(5)


def criterion_weights(triangles: Floats) -> Floats:
    """The criterion weights (Eq. 19), from [criterion, criterion, (least, likeliest, most)]."""
    return normalised(triangles.sum(axis=1) @ np.array([0.25, 0.5, 0.25]))


def factor_weights(comparisons: Codes) -> Floats:
    """The weights of one criterion's factors (Eq. 4-11), from [member, term comparing a factor with the next].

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
    """The chance of delivery on each factor (Eq. 12-13), from [member, bid, factor] to [bid, factor]."""
    answered = (ratings > 0).sum(axis=-3, dtype=np.int8)
    total = np.zeros(answered.shape)
    for sheet in np.moveaxis(ratings, -3, 0):  # one at a time, so that it stays in the processor's cache
        total += _LOG_RATIO.take(sheet)
    preference = (1 + mean_of(total, answered)) / 2
    return (0.5 / (1.5 - preference) + preference / (preference + 0.5)) / 2


# The chance that each term gives when everybody uses it.
TERM_SUCCESS = factor_success(np.arange(1, 10, dtype=np.int8).reshape(1, 1, 9))[0]


# Table 10, from VL to VH.
_POINTS = np.array(
    [
        [0.00, 0.00, 0.00, 0.00, 0.00, 1.50, 2.00, 2.13, 2.50, 3.38, 3.50, 4.50],
        [1.50, 1.77, 2.30, 2.50, 3.50, 3.50, 4.30, 4.50, 4.80, 5.50, 5.70, 6.50],
        [3.50, 3.77, 4.30, 4.50, 5.50, 5.50, 6.30, 6.50, 6.80, 7.50, 7.70, 8.50],
        [5.50, 5.83, 6.50, 6.88, 7.50, 7.50, 8.50, 8.56, 8.75, 9.19, 9.25, 9.50],
        [6.50, 7.50, 8.50, 8.88, 9.50, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0],
    ]
)
# The paper only draws these heights. They are the ones that reproduce its Table 11.
_MEMBERSHIP = np.array([0, 0.2, 0.6, 0.75, 1, 1, 0.8, 0.75, 0.6, 0.25, 0.2, 0])
_DIFFERENCE_PER_POINT = 0.04  # each point of the scale is a difference of 4%


def centroid(votes: Codes) -> Floats:
    """The centre of the area of the pooled votes' polygon (Eq. 20), from [member, cell] to [cell]."""
    counts = np.stack([(votes == code).sum(axis=-2) for code in range(1, 6)], axis=-1)
    points = mean_of(counts @ _POINTS, counts.sum(axis=-1, keepdims=True))
    left, right, rise, fall = points[..., :-1], points[..., 1:], _MEMBERSHIP[:-1], _MEMBERSHIP[1:]
    area = (right - left) * (rise + fall) / 2
    moment = (right - left) * (left * (2 * rise + fall) + right * (rise + 2 * fall)) / 6
    centre: Floats = moment.sum(axis=-1) / area.sum(axis=-1)
    return centre


def difference(centre: Floats, neutral: float) -> Floats:
    """How much better than the reference an offer is, as a fraction."""
    return (centre - neutral) * _DIFFERENCE_PER_POINT


def commitment(reference: Floats, better_by: Floats, low: Floats) -> Floats:
    """A voted commitment: the reference's, moved by a share of its distance from the low end of the utility scale."""
    return reference + np.abs(reference - low) * better_by
