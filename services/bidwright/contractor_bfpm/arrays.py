"""The types of array that the award methods use, with a mean and a normalisation."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Codes = NDArray[np.int8]  # a term's place on its scale, from 1; 0 is a blank


def mean_of(total: Floats, count: NDArray[np.integer]) -> Floats:
    """The totals over their counts, and NaN where nobody answered."""
    return total / np.where(count > 0, count, np.nan)


def normalised(weights: Floats | list[float]) -> Floats:
    """The weights scaled to sum to 1."""
    return np.divide(weights, math.fsum(weights), dtype=np.float64)
