"""The whole calculation, for the committee or for many variants of it at once."""

from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats
from bidwright.contractor_bfpm.method import preferences, votes
from bidwright.contractor_bfpm.method.panel import Panel, Sheets
from bidwright.contractor_bfpm.method.utility import prospect


class Opinion(NamedTuple):
    """Members' sheets, pooled. NaN where nobody answered."""

    factor_weights: Floats  # [factor]
    factor_success: Floats  # [bid, factor]
    centroids: Floats  # [cell that was voted on]

    def filled_from(self, other: "Opinion") -> "Opinion":
        return Opinion(*(np.where(np.isnan(own), theirs, own) for own, theirs in zip(self, other, strict=True)))


class Valuation(NamedTuple):
    """Each is [bid, criterion], but for `value`."""

    commitment: Floats
    utility: Floats
    success: Floats
    posterior: Floats
    prospect: Floats
    value: Floats  # [bid]


def pool(panel: Panel, sheets: Sheets) -> Opinion:
    variants = sheets.votes.shape[:-2]
    weights = np.broadcast_to(panel.factor_weights, (*variants, len(panel.factors))).copy()
    for span in panel.spans:
        if np.isnan(panel.factor_weights[span.start]):
            weights[..., span] = preferences.factor_weights(sheets.importance[..., span.start : span.stop - 1])
    centroids = votes.centroid(sheets.votes) if panel.voted.any() else np.empty((*variants, 0))
    return Opinion(weights, preferences.factor_success(sheets.ratings), centroids)


def value_bids(panel: Panel, opinion: Opinion, stated_success: Floats | None = None) -> Valuation:
    """Eq. 14, 15b, 18 and 21."""
    stated = panel.success if stated_success is None else stated_success
    weighted = opinion.factor_success * opinion.factor_weights[..., None, :]
    rated = np.add.reduceat(weighted, [span.start for span in panel.spans], axis=-1)
    success = np.where(np.isnan(stated), rated, stated)
    commitment = commitments(panel, opinion.centroids, panel.commitment, panel.reference)
    utility, posterior = panel.utility(commitment), panel.trust(success)
    prospects = prospect(utility, posterior)
    return Valuation(commitment, utility, success, posterior, prospects, overall(panel, prospects))


def commitments(panel: Panel, centroids: Floats, own: Floats, reference: Floats) -> Floats:
    """The bids' own commitments, with the voted cells filled in from the reference's."""
    if not panel.voted.any():
        return own
    rows, columns = np.nonzero(panel.voted)
    better_by = votes.difference(centroids, panel.case.constants.neutral_vote)
    voted = votes.commitment(reference[..., columns], better_by, panel.utility.low[columns])
    commitment = np.broadcast_to(own, (*voted.shape[:-1], *panel.voted.shape)).copy()
    commitment[..., rows, columns] = voted
    return commitment


def overall(panel: Panel, by_criterion: Floats) -> Floats:
    """Eq. 21."""
    total: Floats = (by_criterion * panel.weights).sum(axis=-1)
    return total
