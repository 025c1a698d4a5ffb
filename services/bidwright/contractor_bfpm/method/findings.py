"""Findings on members' terms and on the BFPM ranking."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats, mean_of
from bidwright.contractor_bfpm.method.panel import COST, DURATION, Panel
from bidwright.contractor_bfpm.tender.findings import finding
from bidwright.presentation.figures import counted, listed
from bidwright.schemas.contractors import CRITERIA, Award, RankedBid, TenderFinding
from bidwright.schemas.contractors.award import FindingCode
from bidwright.schemas.contractors.terms import METHOD_NAMES, ComparedMethod

# No rule puts a number on a marked difference. These are steps between the highest member and the lowest.
MARKED_ON_CRITERION = 4  # H against L, averaged over the criterion's factors
MARKED_ON_FACTOR = 7  # HVH against VL
MARKED_ON_VOTE = 3  # VH against L

ROUNDING_SLACK = 1.05  # 0.33 passes for a third
DETOUR_LIMIT = 2.76  # where three comparisons reach Saaty's consistency ratio of 0.1
LEAST_SEPARATION = 1  # of 1000

_VIEWS: dict[ComparedMethod, str] = {
    "lowest_bid": "The lowest bid, which looks at price alone,",
    "mcdm": "MCDM, which takes every promise as kept,",
    "mcpm": "MCPM, which gives a high chance of delivery less credit,",
}


def ranking_findings(panel: Panel, bids: list[RankedBid], award: Award) -> Iterator[TenderFinding]:
    if panel.members:
        yield from _disagreement(panel)
        yield from _members(panel)
    yield from _fuzzy_comparisons(panel)
    yield from _unused_offers(panel, bids)
    yield from _separation(panel, bids)
    yield from _other_methods(panel, bids, award)


def _disagreement(panel: Panel) -> Iterator[TenderFinding]:
    ratings, starts = panel.sheets.ratings, [span.start for span in panel.spans]
    given = np.add.reduceat(ratings > 0, starts, axis=-1, dtype=np.intp)
    by_criterion = mean_of(np.add.reduceat(ratings, starts, axis=-1, dtype=np.float64), given)
    votes = np.zeros_like(by_criterion)
    votes[:, panel.voted] = panel.sheets.votes
    scales: list[tuple[Floats, int, list[str]]] = [
        (by_criterion, MARKED_ON_CRITERION, list(CRITERIA)),
        (np.where(ratings > 0, ratings, np.nan), MARKED_ON_FACTOR, panel.factors),
        (np.where(votes > 0, votes, np.nan), MARKED_ON_VOTE, [f"its {name} offer" for name in CRITERIA]),
    ]
    reported: set[int] = set()
    for steps, marked, subjects in scales:
        gaps = np.fmax.reduce(steps) - np.fmin.reduce(steps)
        for row in sorted(set(np.nonzero(gaps >= marked - 1e-9)[0].tolist()) - reported):
            reported.add(row)
            column, bidder = _highest(gaps[row]), panel.case.bids[row].bidder
            high, low = (panel.members[_highest(sign * steps[:, row, column])].id for sign in (1, -1))
            message = f"Members differ markedly on {bidder}: on {subjects[column]}, {high} is"
            yield finding("members_disagree", f"{message} {gaps[row, column]:.2g} steps above {low}.", bidder)


def _highest(figures: Floats) -> int:
    return int((figures == np.fmax.reduce(figures)).argmax())


def _members(panel: Panel) -> Iterator[TenderFinding]:
    """Blanks, and sheets that do not tell the bidders apart."""
    ratings = panel.sheets.ratings
    given = np.hstack([sheet.reshape(len(panel.members), -1) > 0 for sheet in panel.sheets])
    answered = dict(zip((member.id for member in panel.members), given.sum(axis=1).tolist(), strict=True))
    cells = int(given.any(axis=0).sum())
    for member in panel.case.members:
        if blanks := cells - answered.get(member.id, 0):
            message = f"{member.id} left {counted(blanks, 'cell')} of {cells:,} blank, and is left out of those means."
            yield finding("missing_terms", message, member.id)

    uniform = ((ratings == ratings.max(axis=1, keepdims=True)) | (ratings == 0)).all(axis=(1, 2))
    for index in np.flatnonzero(uniform):
        if (ratings[index] > 0).sum(axis=0).max() > 1:
            name = panel.members[index].id
            yield finding("member_rates_alike", f"{name} gave every bidder the same ratings.", name)


def _fuzzy_comparisons(panel: Panel) -> Iterator[TenderFinding]:
    if not (rows := panel.case.tender.fuzzy_weights):
        return
    ratios = []
    for (i, one), (j, other) in combinations(enumerate(CRITERIA), 2):
        (least, likeliest, most), (back_least, back_likeliest, back_most) = rows[one][j], rows[other][i]
        ratios.append(math.sqrt(likeliest / back_likeliest))
        if least * back_least > ROUNDING_SLACK or most * back_most < 1 / ROUNDING_SLACK:
            message = (
                f"The {one} row has {one} matter {least:g} to {most:g} times as much as {other}, but the {other} row "
                f"implies {1 / back_most:.3g} to {1 / back_least:.3g} times. The weights use both as given."
            )
            yield finding("contradictory_comparisons", message, "fuzzy_weights")
    first, direct, second = ratios
    legs = (first, second, 1 / direct)
    circular = min(legs) > ROUNDING_SLACK or max(legs) < 1 / ROUNDING_SLACK
    if circular or not 1 / DETOUR_LIMIT < math.prod(legs) < DETOUR_LIMIT:
        message = (
            f"Compared directly, duration matters {direct:.3g} times as much as quality, but by way of cost "
            f"{first * second:.3g} times."
        )
        yield finding("contradictory_comparisons", message, "fuzzy_weights")


def _unused_offers(panel: Panel, bids: list[RankedBid]) -> Iterator[TenderFinding]:
    made = {
        COST: {bid.bidder for bid in panel.case.bids if bid.price},
        DURATION: {bid.bidder for bid in panel.case.bids if bid.time},
    }
    offers: list[tuple[FindingCode, str, int]] = [
        ("price_not_used", "price", COST),
        ("time_not_used", "time", DURATION),
    ]
    for code, offer, column in offers:
        criterion, cap = CRITERIA[column], 100 * float(panel.utility.high[column])
        causes = {"stated": f"the {criterion} commitment was stated", "votes": f"the {criterion} commitment was voted"}
        unused: dict[str, list[str]] = {}
        for bid in bids:
            result = bid.criteria[criterion]
            cause = causes.get(result.source) if panel.weights[column] else f"{criterion} has no weight"
            if cause and bid.bidder in made[column]:
                unused.setdefault(cause, []).append(bid.bidder)
            elif not cause and result.commitment_pct > cap + 1e-9:
                base = "budget" if column == COST else "plan"
                message = f"{bid.bidder}'s {offer} is {result.commitment_pct:.1f}% under the {base}."
                yield finding(code, f"{message} The part beyond {cap:g}% did not enter its value.", bid.bidder)
        for cause, names in unused.items():
            message = f"The {offer} did not enter the value of {listed(sorted(names))}, because {cause}."
            yield finding(code, message, names[0] if len(names) == 1 else None)


def _separation(panel: Panel, bids: list[RankedBid]) -> Iterator[TenderFinding]:
    for criterion, weight in zip(CRITERIA, panel.weights.tolist(), strict=True):
        prospects = [bid.criteria[criterion].prospect for bid in bids]
        if weight and len(bids) > 1 and max(prospects) - min(prospects) < LEAST_SEPARATION:
            message = f"{criterion.capitalize()} has {weight:.0%} of the weight, but all bids are within a point on it."
            yield finding("criterion_did_not_separate", message, criterion)


def _other_methods(panel: Panel, bids: list[RankedBid], award: Award) -> Iterator[TenderFinding]:
    leader = bids[0]
    for method, view in _VIEWS.items():
        theirs = [bid for bid in bids if method in bid.compared and bid.compared[method].rank == 1 and not bid.barred]
        if theirs and all(bid.rank > 1 for bid in theirs):
            message = f"{view} favours {listed([bid.bidder for bid in theirs])}. {_lead(panel, leader, theirs[0])}"
            yield finding("methods_disagree", message, method)
    winner = next((bid for bid in bids if bid.bidder == award.winner), leader)
    if winner.rank > 1 and award.method not in _VIEWS:
        message = f"The {METHOD_NAMES[award.method]}, from the point sheets, favours {winner.bidder}."
        yield finding("methods_disagree", f"{message} {_lead(panel, leader, winner)}", award.method)


def _lead(panel: Panel, leader: RankedBid, rival: RankedBid) -> str:
    """Where BFPM's first choice gains most on a rival."""
    gains = [leader.criteria[name].prospect - rival.criteria[name].prospect for name in CRITERIA] * panel.weights
    criterion = CRITERIA[int(gains.argmax())]
    ours, theirs = leader.criteria[criterion], rival.criteria[criterion]
    return (
        f"BFPM puts {leader.bidder} {leader.value - rival.value:.1f} points ahead of {rival.bidder}, chiefly on "
        f"{criterion}: a commitment of {ours.commitment_pct:.1f}% with a {ours.success:.0%} chance of delivery, "
        f"against {theirs.commitment_pct:.1f}% with {theirs.success:.0%}."
    )
