"""From votes on how two offers differ to a commitment (Section 6.2)."""

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Floats, mean_of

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
    """Eq. 20 and the centre of the polygon's area, from [member, cell] to [cell]."""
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
    """The difference is a share of the reference's distance from the low end of the utility scale."""
    return reference + np.abs(reference - low) * better_by


INDIFFERENT = float(centroid(np.array([[3]], dtype=np.int8))[0])  # of the third vote, I
