"""A tender's ratings as arrays, and the calculation of its bids' values: for the committee, or for many variants."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Floats, Indices, normalised
from bidwright.contractor_bfpm.methods.bfpm import preferences
from bidwright.contractor_bfpm.methods.bfpm.curves import Utility, Weighting, prospect
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.schemas.contractors import CRITERIA, TERM_NAMES, VOTE_NAMES, AwardMethod, Criterion, Member, Rules
from bidwright.schemas.contractors.ranking import Source

DURATION, COST, QUALITY = range(3)

_TERM_CODES: dict[str | None, int] = {term: code for code, term in enumerate([None, *TERM_NAMES])}
_VOTE_CODES: dict[str | None, int] = {vote: code for code, vote in enumerate([None, *VOTE_NAMES])}


class Sheets(NamedTuple):
    """Members' terms. Leading axes, where there are any, are variants of the committee."""

    importance: Codes  # [member, factor]: against the next factor, so blank for a criterion's last
    ratings: Codes  # [member, bid, factor]
    votes: Codes  # [member, cell that was voted on]

    def drawn(self, committees: Indices) -> "Sheets":
        """One variant for each row of member numbers."""
        return Sheets(*(sheet[committees] for sheet in self))


class Opinion(NamedTuple):
    """Members' sheets, pooled. NaN where nobody answered."""

    factor_weights: Floats  # [factor]
    factor_success: Floats  # [bid, factor]
    centroids: Floats  # [cell that was voted on]

    def filled_from(self, other: "Opinion") -> "Opinion":
        """This opinion, with the other's figures where it has none."""
        return Opinion(*(np.where(np.isnan(own), theirs, own) for own, theirs in zip(self, other, strict=True)))


class Valuation(NamedTuple):
    """Each step from a bid's commitments to its value. Each is [bid, criterion], but for `value`."""

    commitment: Floats
    utility: Floats
    success: Floats
    posterior: Floats
    prospect: Floats
    value: Floats  # [bid]


class Panel:
    """A tender as arrays. Each stage is either on the members' sheets or stated, and NaN marks what is not stated."""

    def __init__(self, case: Case) -> None:
        self.case, tender, groups = case, case.tender, case.tender.factor_ids()
        self.factors = [factor for criterion in CRITERIA for factor in groups[criterion]]
        ends = accumulate(len(groups[criterion]) for criterion in CRITERIA)
        self.spans = [slice(*span) for span in pairwise([0, *ends])]  # each criterion's part of `factors`
        self.weights = weights_of(tender)
        self.factor_weights = np.concatenate([_stated_factor_weights(tender, criterion) for criterion in CRITERIA])
        self.success = np.array([[bid.success.get(criterion, np.nan) for criterion in CRITERIA] for bid in case.bids])
        self.commitment = np.array([case.commitments(bid) for bid in case.bids])
        self.reference = np.array(case.commitments(case.reference) if case.reference else [np.nan] * 3)
        self.utility, self.weighting = Utility.of(case.constants), Weighting(case.constants)

        importance = _codes([{"": _importance(groups, each)} for each in case.members], [""], self.factors, _TERM_CODES)
        ratings = _codes([member.ratings for member in case.members], case.bidders, self.factors, _TERM_CODES)
        votes = _codes([member.differences for member in case.members], case.bidders, CRITERIA, _VOTE_CODES)
        spoke = np.flatnonzero(importance.any(axis=(1, 2)) | ratings.any(axis=(1, 2)) | votes.any(axis=(1, 2)))
        self.members = [case.members[index] for index in spoke]  # those who gave a term
        self.voted = np.asarray(votes.any(axis=0))  # [bid, criterion]
        self.sheets = Sheets(importance[spoke, 0], ratings[spoke], votes[spoke][:, self.voted])
        self.opinion = self.pool(self.sheets)

    def pool(self, sheets: Sheets) -> Opinion:
        """Combine the members' sheets into one opinion (Eq. 4-13, 20)."""
        variants = sheets.votes.shape[:-2]
        weights = np.broadcast_to(self.factor_weights, (*variants, len(self.factors))).copy()
        for span in self.spans:
            if np.isnan(self.factor_weights[span.start]):
                weights[..., span] = preferences.factor_weights(sheets.importance[..., span.start : span.stop - 1])
        centroids = preferences.centroid(sheets.votes) if self.voted.any() else np.empty((*variants, 0))
        return Opinion(weights, preferences.factor_success(sheets.ratings), centroids)

    def value(self, opinion: Opinion, method: AwardMethod = "bfpm", stated_success: Floats | None = None) -> Valuation:
        """Value the bids by an opinion (Eq. 14, 15b, 18 and 21)."""
        stated = self.success if stated_success is None else stated_success
        weighted = opinion.factor_success * opinion.factor_weights[..., None, :]
        rated = np.add.reduceat(weighted, [span.start for span in self.spans], axis=-1)
        success = np.where(np.isnan(stated), rated, stated)
        commitment = self.commitments(opinion.centroids, self.reference)
        utility, posterior = self.utility(commitment), self.weighting.trust(method)(success)
        prospects = prospect(utility, posterior)
        return Valuation(commitment, utility, success, posterior, prospects, self.overall(prospects))

    def commitments(self, centroids: Floats, reference: Floats) -> Floats:
        """The bids' own commitments, with the voted cells filled in from the reference bidder's."""
        if not self.voted.any():
            return self.commitment
        rows, columns = np.nonzero(self.voted)
        better_by = preferences.difference(centroids, self.case.constants.neutral_vote)
        voted = preferences.commitment(reference[..., columns], better_by, self.utility.low[columns])
        commitment = np.broadcast_to(self.commitment, (*voted.shape[:-1], *self.voted.shape)).copy()
        commitment[..., rows, columns] = voted
        return commitment

    def overall(self, by_criterion: Floats) -> Floats:
        """The weighted sum over the criteria (Eq. 21)."""
        total: Floats = (by_criterion * self.weights).sum(axis=-1)
        return total

    def source(self, row: int, column: int) -> Source:
        """Where a bid's commitment on a criterion came from."""
        is_stated = CRITERIA[column] in self.case.bids[row].commitment_pct
        return "votes" if self.voted[row, column] else "stated" if is_stated else "bid"


def weights_of(rules: Rules) -> Floats:
    """The criterion weights, summing to 1."""
    if rules.fuzzy_weights:
        return preferences.criterion_weights(np.array([rules.fuzzy_weights[criterion] for criterion in CRITERIA]))
    assert rules.weights  # the rules were checked
    return normalised([rules.weights[criterion] for criterion in CRITERIA])


def moved(codes: Codes, steps: Codes | int, top: int) -> Codes:
    """Move terms by so many steps. They stay on their scale, and blanks stay blank."""
    result: Codes = np.clip(codes + steps, np.int8(1), np.int8(top)) * (codes > 0)
    return result


def _codes(
    sheets: Sequence[Mapping[str, Mapping[Any, str]]],
    rows: Sequence[str],
    columns: Sequence[str],
    codes: dict[str | None, int],
) -> Codes:
    """The terms' codes as [member, row, column]. The maps keep the loop over cells in C: there can be a million."""
    blank = bytes(len(columns))
    lines = (
        bytes(map(codes.__getitem__, map(sheet[row].get, columns))) if row in sheet else blank
        for sheet in sheets
        for row in rows
    )
    return np.frombuffer(b"".join(lines), np.int8).reshape(len(sheets), len(rows), len(columns))


def _importance(factors: dict[Criterion, list[str]], member: Member) -> dict[str, str]:
    """A member's terms of importance, by the factor that each compares with the next."""
    pairs = (zip(factors[criterion], terms, strict=False) for criterion, terms in member.importance.items())
    return dict(chain.from_iterable(pairs))


def _stated_factor_weights(rules: Rules, criterion: Criterion) -> Floats:
    factors, stated = rules.factor_ids()[criterion], rules.factor_weights.get(criterion)
    if stated:
        return normalised([stated[factor] for factor in factors])
    return np.full(len(factors), 1.0 if len(factors) == 1 else np.nan)
