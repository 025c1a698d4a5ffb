"""The awards by points, prices and times, behind the interface of an award method."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.methods.interface import Bars, Method, PriceSearch, limit_bars, mark_bar, reranking
from bidwright.contractor_bfpm.methods.resampling import Resamples, batches, other_committees
from bidwright.contractor_bfpm.methods.tallies.arithmetic import EXACT, Grid, Numbers, fast_for
from bidwright.contractor_bfpm.methods.tallies.count import Count, Entries
from bidwright.contractor_bfpm.methods.tallies.findings import point_findings
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import refuse
from bidwright.contractor_bfpm.tender.rules import UNIT_MISTAKE, measures_against_rivals
from bidwright.contractor_bfpm.tender.sheet_checks import missing_offers
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import Award, TenderFinding
from bidwright.schemas.contractors.award import MemberResult, Reranking
from bidwright.schemas.contractors.ranking import TalliedBid, TallyPlace
from bidwright.schemas.contractors.terms import TallyMethod

_PLACES_SHOWN = range(2, 13)


class Tally(Method):
    """The exact count of a tender. Its variants, for the advice on firmness, are counted in floats."""

    sheets = "points"

    def __init__(self, case: Case) -> None:
        self.case, self.name, self.binds = case, case.tally_method, case.tally_binds
        tender, rules = case.tender, case.tally_rules
        self.own = Grid.of_sheets(case, [member.scores for member in case.scorers])
        if case.has_specialists:
            self.own = self.own.filled(case.panels)
        if case.has_agreed_scores:
            self.binding = Grid.of_sheets(case, [case.consensus.scores])
        elif case.scorers:
            self.binding = self.own
        else:
            self.binding = Grid.of([bid.score or 0 for bid in case.bids], 1, len(case.bids), 1)
        # A stated score is also the points on an item, where members score only one.
        self.by_item = case.has_item_points or (len(rules.judged) == 1 and (rules.has_minimums or len(rules.items) > 1))

        self.count = count = Count(Entries(case, self.binding, EXACT))
        failed = [each.under for each in count.shortfalls if not (each.item and each.item.formula)]
        passed = (bid for row, bid in enumerate(case.bids) if not any(each[row] for each in failed))
        refuse(missing_offers(case, passed))
        self.values, self.places, self.bars = _floats(count.value), count.places.astype(int).tolist(), self._bars()
        again = rules.tie_break == "evaluate_again" and not tender.tie_evaluated_again
        self.on_tie = "evaluate-again" if again and not tender.is_last_round else "lots-required"
        self.settled_tie = bool((count.level_places != count.places).any())
        self.shows_time = case.traits.counts_time
        self.depends_on_rivals = self.name == "rank_sum" or measures_against_rivals(rules)

    def members(self) -> list[MemberResult]:
        if self.binding is self.own:
            totals, ranks = self.count.member_totals, self.count.member_ranks
        else:
            totals = self.count.totals(self.own)
            ranks = EXACT.ranks(totals.units, self.case.tally_rules.equal_ranks)
        named, points = self.case.by_bidder, totals.in_floats().units.tolist()
        sheets = zip(self.case.scorers, points, ranks.tolist(), strict=True)
        return [MemberResult(id=member.id, values=named(own), ranks=named(places)) for member, own, places in sheets]

    def findings(self, award: Award) -> Iterable[TenderFinding]:
        return point_findings(self.count, self.own, by_item=self.by_item)

    def resamples(self) -> Resamples:
        """Each item is scored by members drawn from among its own scorers."""
        (members, bids, items), sizes = self.own.units.shape, [len(panel.members) for panel in self.case.panels]
        if max(sizes, default=0) < 2:
            return Resamples(np.empty((0, bids), dtype=bool))
        seats, ways = other_committees(self.case, sizes)
        firsts = [
            self._first_under(self._seats(np.hsplit(seats[batch], np.cumsum(sizes)[:-1])))
            for batch in batches(len(seats), bids * (members + items))
        ]
        return Resamples(np.concatenate(firsts), ways)

    def members_choices(self) -> list[str]:
        if not (self.case.has_agreed_scores and (members := len(self.own))):
            return []
        alone_and_together = np.vstack([members * np.eye(members, dtype=np.intp), np.ones(members, np.intp)])
        seats = alone_and_together[-1:] if self.case.has_specialists else alone_and_together
        return [self.case.bidders[row] for row in np.flatnonzero(self._first_under(seats).any(axis=0))]

    def _first_under(self, seats: Numbers) -> Flags:
        """[committee, bid]: who comes first on the members' own sheets."""
        return np.broadcast_to(Count(self._own_entries, seats).first, (len(seats), len(self.case.bids)))

    def without_each_member(self) -> Iterator[Reranking]:
        members = [member.id for member in self.case.scorers]
        if len(members) < 2:
            return
        others, panels = 1 - np.eye(len(members), dtype=np.intp), self.case.panels
        alone = {members[panel.members[0]] for panel in panels if len(panel.members) == 1}
        count = Count(self._own_entries, self._seats([others[:, panel.members] for panel in panels]))
        for each in _rerankings(members, count, say("by_own_sheets") if self.case.has_agreed_scores else None):
            yield reranking(self.case, each.without, note=say("only_rater")) if each.without in alone else each

    def without_each_bidder(self) -> Iterator[Reranking]:
        return _rerankings(self.case.bidders, Count(self._entries, removed=np.eye(len(self.case.bids), dtype=bool)))

    def price_search(self) -> PriceSearch:
        entries, variants, own = self._entries, copy(self._entries), np.eye(len(self.case.bids), dtype=bool)
        variants.over_limit = np.where(own, ["time" in bars for bars in self.bars], entries.over_limit)

        def trial(prices: Floats) -> tuple[Flags, Flags]:
            """In variant i, only bid i asks its new price."""
            variants.prices = np.where(own, prices, entries.prices)
            count = Count(variants)
            return count.first.diagonal() & (count.first.sum(axis=1) == 1), count.barred.diagonal()

        lowest = np.full(len(own), (self.case.tender.budget or entries.prices.min()) / UNIT_MISTAKE)
        price_counts = np.full(len(own), self.case.traits.counts_price)
        return PriceSearch(trial, entries.prices, lowest, entries.prices, price_counts)

    def tallied_bids(self, award: Award) -> Iterator[TalliedBid]:
        """Each bid's points, and its place under the other tallies, in the order of the award."""
        case, count, rules = self.case, self.count, self.case.tally_rules
        values = {name: count.value_by(name) for name in _comparable(case) if name != self.name}
        others = {name: _places(value, count.places_by(name, value)) for name, value in values.items()}
        factor = count.to_mean * count.summed * (1 if count.scale is None else count.scale[0])
        points = {item.id: count.units[:, column] for column, item in enumerate(rules.judged) if self.by_item}
        items = {name: _floats(units * factor.numerator / factor.denominator) for name, units in points.items()}
        items |= {name: _floats(computed * count.summed) for name, computed in count.computed.items()}
        is_completed = bool(count.computed) or rules.scale_to_best
        own_totals_bind = self.binding is self.own and not case.has_specialists
        firsts = count.member_firsts.sum(axis=0).tolist() if own_totals_bind else None
        decimals, lacking = _decimals(count.value), count.entries.lacking
        for placed in award.standings:
            row = case.bidders.index(placed.bidder)
            shown = [item for item in rules.items if item.id in items and not (item.formula and lacking[row])]
            yield TalliedBid(
                **vars(placed),
                decimal=decimals[row],
                score=float(count.scores[row]) if case.has_points or count.computed else None,
                judged=float(count.judged[row] * count.summed) if case.has_points and is_completed else None,
                items={item.id: items[item.id][row] or 0 for item in shown},
                first_places=firsts[row] if firsts else None,
                compared={name: places[row] for name, places in others.items()},
            )

    @cached_property
    def _entries(self) -> Entries:
        """The points that decide the award, with the offers, as floats for the quick recounts."""
        return Entries(self.case, self.binding, fast_for([bid.price or 1 for bid in self.case.bids]))

    @cached_property
    def _own_entries(self) -> Entries:
        """As `_entries`, but with the members' own points in place of any agreed ones."""
        return Entries(self.case, self.own, self._entries.arithmetic)

    def _seats(self, by_panel: Sequence[Numbers]) -> Numbers:
        """Join the panels' seats, each [variant, member], for `Count`. They are scaled so that items weigh alike."""
        if not self.case.has_specialists:
            return by_panel[0]
        members, _, items = self.own.units.shape
        seats = np.zeros((len(by_panel[0]), members, items))
        for panel, taken in zip(self.case.panels, by_panel, strict=True):
            shares = taken / np.maximum(taken.sum(axis=1, keepdims=True), 1)
            rows, columns = np.ix_(panel.members, panel.items)
            seats[:, rows, columns] = members * shares[..., None]
        return seats

    def _bars(self) -> list[Bars]:
        """Why each bid cannot win: its offers, its points, or the lack of any points to divide by."""
        case, count = self.case, self.count
        bars = [limit_bars(case.tender, bid) for bid in case.bids]
        score = "agreed score" if case.has_agreed_scores else "mean score" if case.scorers else "score"
        for item, limit, points, failed in count.shortfalls:
            computed = bool(item and item.formula)
            for row in np.flatnonzero(failed & ~(count.entries.lacking & computed)):
                bar = mark_bar("score" if computed else score, float(points[row]), limit, item.name if item else None)
                bars[row][f"item {item.id}" if item else "score"] = bar
        for row in np.flatnonzero(count.pointless & case.traits.divides_by_score):
            bars[row].setdefault("score", say("barred.no_points"))
        return bars


def _rerankings(names: list[str], count: Count, note: str | None = None) -> Iterator[Reranking]:
    """The result without each member or bidder in `names`. `count` holds one tally for each, with that one left out."""
    shape = len(names), len(count.entries.prices)
    places, barred = (np.broadcast_to(each, shape).tolist() for each in (count.places, count.barred))
    return (reranking(count.entries.case, name, places[row], barred[row], note) for row, name in enumerate(names))


def _comparable(case: Case) -> Iterator[TallyMethod]:
    """Every tally that the sheets allow."""
    rules = case.tally_rules
    if not case.has_points:
        return
    priced = all(bid.price for bid in case.bids) and not rules.computed("price")
    yield "total_score"
    if priced and all(item.kind != "price" for item in rules.items):
        yield "price_per_point"
    if case.scorers and not (case.has_agreed_scores or case.has_specialists):
        yield "rank_sum"
    if priced and rules.value_per_day is not None and (not rules.value_per_day or all(bid.time for bid in case.bids)):
        yield "adjusted_score"


def _places(values: Numbers, ranks: Floats) -> list[TallyPlace]:
    return [TallyPlace(value=value, rank=int(rank)) for value, rank in zip(_floats(values), ranks, strict=True)]


def _decimals(values: Numbers) -> list[str | None]:
    """The values written to two places, or to as many more as it takes for different values to look different."""
    ratios = [None if value == -math.inf else Fraction(value).as_integer_ratio() for value in values.tolist()]
    distinct = {ratio for ratio in ratios if ratio}
    for places in _PLACES_SHOWN:
        digits = {(top, bottom): (2 * top * 10**places + bottom) // (2 * bottom) for top, bottom in distinct}
        if len(set(digits.values())) == len(distinct):
            break
    return [f"{Decimal(f'{digits[ratio]}e-{places}'):f}" if ratio else None for ratio in ratios]


def _floats(values: Numbers) -> list[float | None]:
    """The values as JSON holds them, with None for a bid that has none."""
    return [None if value == -math.inf else value for value in values.astype(np.float64).tolist()]
