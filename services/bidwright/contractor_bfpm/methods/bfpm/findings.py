"""Findings on members' terms and on the BFPM ranking."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bidwright.contractor_bfpm.arrays import Floats, mean_of
from bidwright.contractor_bfpm.methods.bfpm.panel import COST, DURATION, Panel, Valuation
from bidwright.contractor_bfpm.methods.interface import Bars
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import counted, listed
from bidwright.schemas.contractors import CRITERIA, Award, AwardMethod, TenderFinding
from bidwright.schemas.contractors.terms import COMPARED_METHODS, METHOD_NAMES

# No rule puts a number on a marked difference. These are steps between the highest member and the lowest.
MARKED_ON_CRITERION = 4  # H against L, averaged over the criterion's factors
MARKED_ON_FACTOR = 7  # HVH against VL
MARKED_ON_VOTE = 3  # VH against L

ROUNDING_SLACK = 1.05  # 0.33 passes for a third
DETOUR_LIMIT = 2.76  # where three comparisons reach Saaty's consistency ratio of 0.1
LEAST_SEPARATION = 1  # of 1000

finding = TenderFinding.of


def rating_findings(
    panel: Panel, valued: Valuation, places: dict[AwardMethod, list[int]], bars: list[Bars], award: Award
) -> Iterator[TenderFinding]:
    """The findings that only ratings can give. `valued` is BFPM's, and `places` has each method's."""
    if panel.members:
        yield from _disagreement(panel)
        yield from _members(panel)
    yield from _fuzzy_comparisons(panel)
    best_first = sorted(range(len(bars)), key=places["bfpm"].__getitem__)
    yield from _unused_offers(panel, valued, best_first)
    for criterion, weight, spread in zip(CRITERIA, panel.weights, np.ptp(valued.prospect, axis=0), strict=True):
        is_sealed = criterion == "cost" and panel.case.tender.prices_sealed
        if weight and not is_sealed and len(bars) > 1 and spread < LEAST_SEPARATION:
            yield finding(say("criterion_did_not_separate", criterion=criterion.capitalize(), weight=weight), criterion)

    for method in COMPARED_METHODS:
        theirs = [row for row in best_first if method in places and places[method][row] == 1 and not bars[row]]
        if theirs and all(places["bfpm"][row] > 1 for row in theirs):
            bidders, lead = [panel.case.bidders[row] for row in theirs], _lead(panel, valued, best_first[0], theirs[0])
            yield finding(say(f"methods_disagree.{method}", bidders=listed(bidders), lead=lead), method)
    winner = panel.case.bidders.index(award.winner) if award.winner else best_first[0]
    if places["bfpm"][winner] > 1 and award.method not in COMPARED_METHODS:
        name, lead = METHOD_NAMES[award.method], _lead(panel, valued, best_first[0], winner)
        yield finding(say("methods_disagree.tally", method=name, bidder=award.winner, lead=lead), award.method)


def _disagreement(panel: Panel) -> Iterator[TenderFinding]:
    """The bidders on whom members differ markedly: on a criterion, on one factor or in a vote."""
    ratings, starts = panel.sheets.ratings, [span.start for span in panel.spans]
    given = np.add.reduceat(ratings > 0, starts, axis=-1, dtype=np.intp)
    by_criterion = mean_of(np.add.reduceat(ratings, starts, axis=-1, dtype=np.float64), given)
    votes = np.zeros_like(by_criterion)
    votes[:, panel.voted] = panel.sheets.votes
    scales: list[tuple[Floats, int, list[str]]] = [
        (by_criterion, MARKED_ON_CRITERION, list(CRITERIA)),
        (np.where(ratings > 0, ratings, np.nan), MARKED_ON_FACTOR, panel.factors),
        (np.where(votes > 0, votes, np.nan), MARKED_ON_VOTE, [say("voted_offer", criterion=name) for name in CRITERIA]),
    ]
    reported: set[int] = set()
    for steps, marked, subjects in scales:
        gaps = np.fmax.reduce(steps) - np.fmin.reduce(steps)
        for row in sorted(set(np.nonzero(gaps >= marked - 1e-9)[0].tolist()) - reported):
            reported.add(row)
            column, bidder = _highest(gaps[row]), panel.case.bids[row].bidder
            high, low = (panel.members[_highest(sign * steps[:, row, column])].id for sign in (1, -1))
            split = {"subject": subjects[column], "high": high, "low": low, "gap": gaps[row, column]}
            yield finding(say("members_disagree.terms", bidder=bidder, **split), bidder)


def _highest(figures: Floats) -> int:
    """The index of the first highest figure, passing over NaN."""
    return int((figures == np.fmax.reduce(figures)).argmax())


def _members(panel: Panel) -> Iterator[TenderFinding]:
    """Blanks, and sheets that do not tell the bidders apart."""
    ratings = panel.sheets.ratings
    given = np.hstack([sheet.reshape(len(panel.members), -1) > 0 for sheet in panel.sheets])
    answered = dict(zip((member.id for member in panel.members), given.sum(axis=1).tolist(), strict=True))
    cells = int(given.any(axis=0).sum())
    rated = ratings.sum(axis=-1) > 0  # [member, bid]
    skipped = ~rated & rated.any(axis=0) & rated.any(axis=1, keepdims=True)
    skipped_by = dict(zip((member.id for member in panel.members), skipped, strict=True))
    for member in panel.case.members:
        if blanks := cells - answered.get(member.id, 0):
            unrated = [panel.case.bidders[row] for row in np.flatnonzero(skipped_by.get(member.id, []))]
            key, gaps = "missing_terms.bidder" if unrated else "missing_terms", counted(blanks, "cell")
            yield finding(say(key, member=member.id, blanks=gaps, cells=cells, bidders=listed(unrated)), member.id)

    uniform = ((ratings == ratings.max(axis=1, keepdims=True)) | (ratings == 0)).all(axis=(1, 2))
    for index in np.flatnonzero(uniform):
        if (ratings[index] > 0).sum(axis=0).max() > 1:
            name = panel.members[index].id
            yield finding(say("member_rates_alike.ratings", member=name), name)


def _fuzzy_comparisons(panel: Panel) -> Iterator[TenderFinding]:
    """Comparisons of the criteria that contradict each other: in pairs, or by way of the third."""
    if not (rows := panel.case.tender.fuzzy_weights):
        return
    ratios = []
    for (i, one), (j, other) in combinations(enumerate(CRITERIA), 2):
        (least, likeliest, most), (back_least, back_likeliest, back_most) = rows[one][j], rows[other][i]
        ratios.append(math.sqrt(likeliest / back_likeliest))
        if least * back_least > ROUNDING_SLACK or most * back_most < 1 / ROUNDING_SLACK:
            ranges = {"stated": (least, most), "implied": (1 / back_most, 1 / back_least)}
            yield finding(say("contradictory_comparisons.pair", one=one, other=other, **ranges), "fuzzy_weights")
    first, direct, second = ratios
    legs = (first, second, 1 / direct)
    circular = min(legs) > ROUNDING_SLACK or max(legs) < 1 / ROUNDING_SLACK
    if circular or not 1 / DETOUR_LIMIT < math.prod(legs) < DETOUR_LIMIT:
        yield finding(say("contradictory_comparisons.circle", direct=direct, detour=first * second), "fuzzy_weights")


def _unused_offers(panel: Panel, valued: Valuation, rows: list[int]) -> Iterator[TenderFinding]:
    """The prices and times that did not enter a value, or only in part."""
    for code, column in [("price_not_used.", COST), ("time_not_used.", DURATION)]:
        cap = 100 * float(panel.utility.high[column])
        unused: dict[str, list[str]] = {}
        for row in rows:
            bid, under = panel.case.bids[row], 100 * float(valued.commitment[row, column])
            cause = panel.source(row, column) if panel.weights[column] else "no_weight"
            if cause != "bid" and (bid.price if column == COST else bid.time):
                unused.setdefault(cause, []).append(bid.bidder)
            elif cause == "bid" and under > cap + 1e-9:
                yield finding(say(code + "capped", bidder=bid.bidder, under=under, cap=cap), bid.bidder)
        for case, names in unused.items():
            yield finding(say(code + case, bidders=listed(sorted(names))), names[0] if len(names) == 1 else None)


def _lead(panel: Panel, valued: Valuation, leader: int, rival: int) -> str:
    """Say where BFPM's first choice gains most on a rival."""
    column = int(((valued.prospect[leader] - valued.prospect[rival]) * panel.weights).argmax())
    bids, criterion = [panel.case.bids[row] for row in (leader, rival)], CRITERIA[column]
    offered = 100 * valued.commitment[[leader, rival], column]
    return say(
        "bfpm_lead",
        bidders=[bid.bidder for bid in bids],
        lead=valued.value[leader] - valued.value[rival],
        criterion=criterion,
        commitments=[bid.commitment_pct.get(criterion, own) for bid, own in zip(bids, offered, strict=True)],
        chances=valued.success[[leader, rival], column],
    )
