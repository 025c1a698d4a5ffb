"""Findings on point sheets and on the rules that count them."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.methods.tallies.arithmetic import Grid, exact
from bidwright.contractor_bfpm.methods.tallies.count import Count
from bidwright.contractor_bfpm.tender.case import Case, ItemPanel
from bidwright.contractor_bfpm.tender.rules import measures_against_rivals
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, in_full, listed
from bidwright.schemas.contractors import METHOD_NAMES, TallyRules, TenderFinding
from bidwright.schemas.wording import Worded

# Percent of the points, from Taiwan's Regulations for Evaluation of the Most Advantageous Tender, Art. 10, 16 and 17.
_LAWFUL_SHARES = {"price": (20, 50), "presentation": (0, 20)}

# No rule puts a number on a marked difference. These are shares of the points available.
MARKED_GAP = Fraction(1, 5)
MARKED_GAP_IF_DECISIVE = Fraction(1, 10)
HIGH_ON_ITEM = Fraction(4, 5)

USUAL_SCALES = (5, 10)  # marks that never pass one of these are suspect on an item of twice as many points

finding = TenderFinding.of


class Opinion(NamedTuple):
    """One member's view of one bid."""

    total: int  # in the grid's units
    member: str
    is_first: bool
    is_last: bool


def point_findings(count: Count, own: Grid, *, by_item: bool) -> Iterator[TenderFinding]:
    """The findings that only points can give. `own` has the members' own sheets."""
    case = count.entries.case
    published = case.tender.tally or case.tally_rules  # with the price, even while it is sealed
    if not case.tally_binds:
        yield finding(say("comparison_only", method=METHOD_NAMES[case.tender.award_method]))
    if case.tender.jurisdiction == "taiwan":
        yield from _taiwans_rules(published)
    yield from map(finding, odd_total(published))
    yield from _marks_on_a_scale(case)
    if case.scorers:
        yield from _members(case, own)
    if case.scorers and case.has_agreed_scores:
        yield from _consensus(case, own, count.entries.grid)
    if by_item:
        yield from _typed_price_points(case, count)
    yield from _level_formulas(case, count)


def odd_total(rules: TallyRules) -> Iterator[Worded]:
    """Points that add up to nearly 100 or 1,000, or to a large number that is no multiple of five."""
    total = round(math.fsum(item.points for item in rules.items), 6)
    if any(0 < abs(total - usual) <= usual / 10 for usual in (100, 1000)) or (total > 30 and total % 5):
        yield say("odd_total", total=in_full(total))


def _marks_on_a_scale(case: Case) -> Iterator[TenderFinding]:
    """Warn of items whose points are so low that they look like marks out of 5 or 10, or else of such sheets."""
    items = [item for item in case.tally_rules.judged if not item.scale]
    sheets = {member.id: member.scores for member in case.scorers} | {say("the_consensus"): case.consensus.scores}
    rows = {name: [sheet.get(bidder, {}) for bidder in case.bidders] for name, sheet in sheets.items()}
    highest = {name: [max([row.get(item.id, 0) for row in own]) for item in items] for name, own in rows.items()}
    suspects = [
        (item, scale)
        for item, marks in zip(items, zip(*highest.values(), strict=True), strict=True)
        if (scale := _likely_scale(max(marks), item.points))
    ]
    for item, scale in suspects:
        yield finding(say("marks_look_like_scale", item=item.name, points=in_full(item.points), scale=scale), item.id)
    if suspects or not items:
        return
    for name, marks in highest.items():
        most = max((item.points for item, mark in zip(items, marks, strict=True) if mark), default=0)
        if scale := _likely_scale(max(marks), most):
            yield finding(say("marks_look_like_scale.sheet", member=name, points=in_full(most), scale=scale), name)


def _likely_scale(highest_mark: float, points: float) -> int | None:
    return next((scale for scale in USUAL_SCALES if 0 < highest_mark <= scale <= points / 2), None)


def _taiwans_rules(rules: TallyRules) -> Iterator[TenderFinding]:
    available = sum(exact(item.points) for item in rules.items)
    for kind, (least, most) in _LAWFUL_SHARES.items():
        points = sum(exact(item.points) for item in rules.items if item.kind == kind)
        if points and not least <= (share := 100 * points / available) <= most:
            yield finding(say("item_share", kind=kind, share=float(share), least=least, most=most), kind)
    if measures_against_rivals(rules):
        yield finding(say("benchmark_from_bids"))


def _members(case: Case, own: Grid) -> Iterator[TenderFinding]:
    """Members who gave no points or the same to all, lone scorers, and the bidders on whom members differ markedly."""
    names, items = [member.id for member in case.scorers], case.tally_rules.judged
    for member in case.members:
        if member.id not in names:
            yield finding(say("missing_terms.points", member=member.id), member.id)
    for member, sheet in zip(case.scorers, own.units, strict=True):
        columns = [column for column, item in enumerate(items) if member.is_to_score(item.id)]
        if len(case.bids) > 1 and len(set(sheet[:, columns].sum(axis=-1).tolist())) == 1:
            key = "member_rates_alike.items" if member.items else "member_rates_alike.points"
            yield finding(say(key, member=member.id, items=listed([items[each].name for each in columns])), member.id)
    for panel in case.panels:
        if len(panel.members) == 1 < len(names):
            name, scored = names[panel.members[0]], listed([items[column].name for column in panel.items])
            yield finding(say("single_scorer", member=name, items=scored), name)

    splits = zip(*(_splits_in(panel, case, own) for panel in case.panels), strict=True)
    for row, (bidder, by_panel) in enumerate(zip(case.bidders, splits, strict=True)):
        if pattern := next(filter(None, by_panel), None) or _split_on_item(case, own, row):
            yield finding(say("members_disagree.points", bidder=bidder, split=pattern), bidder)


def _splits_in(panel: ItemPanel, case: Case, own: Grid) -> Iterator[Worded | None]:
    """For each bid, any marked difference between the totals that one panel's members gave it on the panel's items."""
    items, is_whole = [case.tally_rules.judged[column] for column in panel.items], len(case.panels) == 1
    names = [case.scorers[row].id for row in panel.members]
    totals = own.units[panel.members][..., panel.items].sum(axis=-1).tolist()
    ends = [(min(sheet), max(sheet)) for sheet in totals]
    available = own.per_point * sum(exact(item.points) for item in items)
    # Totals are whole numbers, so these can be too, which compare far faster than fractions.
    gaps = math.ceil(MARKED_GAP * available), math.ceil(MARKED_GAP_IF_DECISIVE * available)
    mark = math.ceil(own.per_point * exact(case.pass_mark or 0)) if case.tally_binds and is_whole else 0
    for row in range(len(case.bids)):
        opinions = sorted(
            Opinion(sheet[row], name, low < sheet[row] == high, low == sheet[row] < high)
            for name, sheet, (low, high) in zip(names, totals, ends, strict=True)
        )
        split = _split_on_total(opinions, own.per_point, *gaps, mark)
        if split and not is_whole:
            split = say("split.panel", items=listed([item.name for item in items]), split=split)
        yield split


def _split_on_total(opinions: list[Opinion], per_point: int, marked: int, decisive: int, mark: int) -> Worded | None:
    """Two members whose totals differ by `marked`, or by `decisive` where that changes a pass or a place."""

    def pair(key: str, high: Opinion, low: Opinion) -> Worded:
        above, below = in_full(high.total / per_point), in_full(low.total / per_point)
        return say(key, high=high.member, low=low.member, above=above, below=below)

    low, high = opinions[0], opinions[-1]
    if high.total - low.total < decisive:
        return None
    if high.total - low.total >= marked:
        return pair("split.total", high, low)
    if low.total < mark <= high.total:
        return pair("split.pass", high, low)
    best, worst = [each for each in opinions if each.is_first], [each for each in opinions if each.is_last]
    if best and worst and best[-1].total - worst[0].total >= decisive:
        return pair("split.place", best[-1], worst[0])
    return None


def _split_on_item(case: Case, own: Grid, row: int) -> Worded | None:
    """An item on which one member gave a bid nearly all the points, and another none."""
    for item, given in zip(case.tally_rules.judged, own.units[:, row].T.tolist(), strict=True):
        if not min(given) and max(given) >= HIGH_ON_ITEM * exact(item.points) * own.per_point:
            high, low = (case.scorers[given.index(points)].id for points in (max(given), 0))
            return say("split.item", item=item.name, high=high, low=low, points=in_full(max(given) / own.per_point))
    return None


def _consensus(case: Case, own: Grid, consensus: Grid) -> Iterator[TenderFinding]:
    """Agreed points that lie outside what the members gave. A slip there has no other sheet to even it out."""
    given, agreed = own.in_floats().units, consensus.in_floats().units[0]
    lowest, highest = given.min(axis=0), given.max(axis=0)
    for row, column in np.argwhere((agreed < lowest) | (agreed > highest)):
        bidder, item = case.bidders[row], case.tally_rules.judged[column].name
        points, least, most = (in_full(float(each[row, column])) for each in (agreed, lowest, highest))
        message = say("consensus_outside_range", bidder=bidder, item=item, points=points, least=least, most=most)
        yield finding(message, bidder)


def _typed_price_points(case: Case, count: Count) -> Iterator[TenderFinding]:
    """Price points, typed by the members, that favour a dearer bid."""
    for column, item in enumerate(case.tally_rules.judged):
        if item.kind == "price":
            points = (count.units[:, column] * count.to_mean).tolist()
            rows = sorted((bid.price, points[row], bid.bidder) for row, bid in enumerate(case.bids) if bid.price)
            if dearer := [
                say("dearer_ahead", bidder=bidder, rival=rival, more=amount(float(more)), fewer=amount(float(fewer)))
                for (less, fewer, rival), (price, more, bidder) in pairwise(rows)
                if price > less and more > fewer
            ]:
                yield finding(say("price_points_out_of_order", item=item.name, pairs=listed(dearer)), item.id)


def _level_formulas(case: Case, count: Count) -> Iterator[TenderFinding]:
    """Formulas that give different offers the same points."""
    for item in case.tally_rules.items:
        if item.formula:
            offers = {bid.price if item.kind == "price" else bid.time for bid in case.bids}
            points = count.computed[item.id][~count.entries.lacking].tolist()
            if len(offers - {None}) > 1 and len(points) > 1 and min(points) == max(points):
                message = say("criterion_did_not_separate.formula", points=amount(float(points[0])), item=item.name)
                yield finding(message, item.id)
