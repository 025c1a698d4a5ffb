"""How closely one column, or a pair, can be made to give the durations."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SHARE = 0.9  # of the projects: the rest may be slips of the pen


def miss_together(x: Floats, y: Floats, days: Floats, share: float = SHARE) -> Floats:
    """Sums, differences and products are found by the first fit, and ratios by the others."""
    with np.errstate(all="ignore"):
        fits = [[x, y, _standardised(x) * _standardised(y)], [x / y], [y / x]]
    least: Floats = np.min([miss(terms, days, share) for terms in fits], axis=0)
    return least


def miss(terms: list[Floats], days: Floats, share: float = SHARE, *, in_logs: bool = False) -> Floats:
    """The relative error that `share` of the projects stay within, by least squares repeated without the worst.

    The last axis of a term is its projects, with NaN for a gap. Each place on an earlier axis is a separate fit.
    """
    design = np.stack(np.broadcast_arrays(np.ones_like(days), *map(_standardised, terms)), axis=-1)
    gaps = np.isnan(np.broadcast_arrays(*terms)).any(axis=0)
    used = usable = ~np.isnan(design).any(axis=-1)
    last = (share * (~gaps).sum(axis=-1, keepdims=True)).astype(np.intp) - 1
    design[~usable] = 0
    # Either way a residual is a relative error.
    design, target = (design, np.log(days)) if in_logs else (design / days[:, None], np.ones_like(days))
    for _ in range(3):
        weighted = (design * used[..., None]).swapaxes(-1, -2)
        weights = np.linalg.pinv(weighted @ design, hermitian=True) @ (weighted @ target[:, None])
        errors = np.where(usable, np.abs((design @ weights)[..., 0] - target), np.inf)
        bound = np.take_along_axis(np.sort(errors), last, axis=-1)
        used = errors <= bound
    return bound[..., 0]


def _standardised(term: Floats) -> Floats:
    """NaN where it is not finite, and throughout if it does not vary."""
    known = np.isfinite(term)
    with np.errstate(all="ignore"):
        count = known.sum(axis=-1, keepdims=True)
        centred = term - term.sum(axis=-1, keepdims=True, where=known) / count
        scaled = centred / np.sqrt((centred**2).sum(axis=-1, keepdims=True, where=known) / count)
    return np.where(np.isfinite(scaled), scaled, np.nan)
