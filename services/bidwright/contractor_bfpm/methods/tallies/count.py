"""The count: bars, formulas, values and places. Leading axes, where there are any, are variants of the tender."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.methods.interface import limit_bars
from bidwright.contractor_bfpm.methods.tallies.arithmetic import Arithmetic, Grid, Numbers
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.rules import Traits
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.contractors import AwardMethod, Item
from bidwright.schemas.contractors.terms import LOWEST_WINS

_NO_POINTS = 1e-6  # dividing a price by less could overflow


class Entries:
    """What is counted. Each array runs over the bids, and an offer that is missing stands as 1."""

    def __init__(self, case: Case, grid: Grid, arithmetic: Arithmetic) -> None:
        self.case, self.arithmetic = case, arithmetic
        self.grid = grid.in_floats() if arithmetic.slack else grid
        self.prices = arithmetic.array(bid.price or 1 for bid in case.bids)
        self.times = arithmetic.array(bid.time or 1 for bid in case.bids)  # in the tender's unit
        priced, timed = case.traits.counts_price, case.traits.counts_time
        self.lacking: Flags = np.array([(priced and not bid.price) or (timed and not bid.time) for bid in case.bids])
        self.over_limit: Flags = np.array([bool(limit_bars(case.tender, bid)) for bid in case.bids])


class Shortfall(NamedTuple):
    """The bids that are under the pass mark, or under an item's minimum."""

    item: Item | None
    limit: float
    points: Numbers
    under: Flags


class Count:
    """Counts the entries. `removed` says which bids were never made.

    `seats` says how many times each sheet counts: [variant, sheet], or [variant, sheet, item] with specialists. Every
    item then has as many seats in all.
    """

    def __init__(self, entries: Entries, seats: Numbers | None = None, removed: Flags | None = None) -> None:
        self.entries, self.rules, self.removed = entries, entries.case.tally_rules, removed
        self.method = entries.case.tally_method
        self.arithmetic, self.number, grid = entries.arithmetic, entries.arithmetic.number, entries.grid
        self.seats = np.ones(len(grid), np.intp) if seats is None else seats
        by_item = self.seats.ndim == 3
        members = round(self.seats.sum(axis=-2 if by_item else -1).max())
        # Points are worked as the members' mean. Where they are summed, they are multiplied at the end.
        self.summed = members if self.rules.committee_score == "sum" else 1
        self.to_mean = self.number(1) / (grid.per_point * members)
        self.units: Numbers = (  # [bid, item]
            np.einsum("vmi,mbi->vbi", self.seats, grid.units) if by_item else np.tensordot(self.seats, grid.units, 1)
        )
        self.judged: Numbers = self.units.sum(axis=-1) * self.to_mean

        self.barred: Flags = entries.over_limit | entries.lacking | (False if removed is None else removed)
        self.shortfalls: list[Shortfall] = []
        if entries.case.tally_binds:
            self._bar(None, entries.case.pass_mark, self.judged)
        for column, item in enumerate(self.rules.judged):
            if item.minimum:
                self._bar(item, item.minimum, self.units[..., column] * self.to_mean)
        formulas = [item for item in self.rules.items if item.formula]
        for item in formulas:
            if item.minimum:
                self._bar(item, item.minimum, self._computed(item))

        self.computed = {item.id: self._computed(item) for item in formulas}
        self.scale = self._scale() if self.rules.scale_to_best else None
        self.scores = self.arithmetic.half_up(self._completed(self.judged) * self.summed, self.rules.decimals)
        self.pointless = self.scores < _NO_POINTS
        if entries.case.traits.divides_by_score:
            self.barred = self.barred | self.pointless

    @cached_property
    def value(self) -> Numbers:
        return self.value_by(self.method)

    def value_by(self, method: AwardMethod) -> Numbers:
        """What a method ranks the bids by. Minus infinity for a bid that has no such value."""
        entries, traits = self.entries, Traits(method, self.rules)
        if method == "rank_sum":
            return self._over_seats(self.member_ranks)
        value = entries.prices if traits.uses_price else self.scores
        if traits.uses_days:
            days_each = DAYS_PER_MONTH if any(bid.months for bid in entries.case.bids) else 1
            value = value + self.number(self.rules.value_per_day or 0) * (entries.times * self.number(days_each))
        if traits.credits_points:
            value = value - self.number(self.rules.value_per_point or 0) * self.scores
        if traits.divides_by_score:
            value = value / np.where(self.pointless, 1, self.scores)
        undefined = (entries.lacking & traits.uses_price) | (self.pointless & traits.divides_by_score)
        return np.where(undefined, -np.inf, value) if undefined.any() else value

    def places_by(self, method: AwardMethod, value: Numbers) -> Floats:
        """The places by these values, before any tie option. Barred bids come after all others."""
        merit = np.where(value == -np.inf, value, -value) if method in LOWEST_WINS else value
        return self.arithmetic.ranks(-(self.arithmetic.ranks(merit) + self.barred * merit.shape[-1]))

    @cached_property
    def level_places(self) -> Floats:
        return self.places_by(self.method, self.value)

    @cached_property
    def places(self) -> Floats:
        """The places, after the published option for a tie for first place, or at the cut of a shortlist."""
        option, places, tender = self.rules.tie_break, self.level_places, self.entries.case.tender
        if option not in ("heaviest_item", "first_places") or tender.is_last_round:
            return places
        room = tender.shortlist or 1
        ahead = (places <= room) & ~self.barred
        last = np.where(ahead, places, 0).max(axis=-1, keepdims=True)
        tied = ahead & (places == last) & (ahead.sum(axis=-1, keepdims=True) > room)
        if not tied.any():
            return places
        merit = self._heaviest() if option == "heaviest_item" else self._over_seats(self.member_firsts)
        return self.arithmetic.ranks(-(places + tied * (self.arithmetic.ranks(merit) - 1) / places.shape[-1]))

    @property
    def first(self) -> Flags:
        first: Flags = (self.places == 1) & ~self.barred
        return first

    def totals(self, grid: Grid) -> Grid:
        """[sheet, bid]: each sheet's points, scaled and with the computed ones, as they count."""
        totals, common = grid.units.sum(axis=-1), 1
        if self.scale is not None or self.computed:
            factor = self.arithmetic.array([1]) if self.scale is None else self.scale
            (scale, *computed), common = self.arithmetic.as_whole(factor, *self.computed.values())
            totals = sum((points[..., None, :] * grid.per_point for points in computed), totals * scale[..., None, :])
        if self.removed is not None:
            totals = np.where(self.removed[..., None, :], -np.inf, totals)
        return Grid(totals, common * grid.per_point)

    @cached_property
    def member_totals(self) -> Grid:
        return self.totals(self.entries.grid)

    @cached_property
    def member_ranks(self) -> Floats:
        return self.arithmetic.ranks(self.member_totals.units, self.rules.equal_ranks)

    @property
    def member_firsts(self) -> Flags:
        firsts: Flags = self.member_ranks == self.member_ranks.min(axis=-1, keepdims=True)
        return firsts

    def _over_seats(self, by_member: Numbers) -> Numbers:
        """Sum a figure over the members, each as often as it has a seat."""
        total: Numbers = np.einsum("...m,...mb->...b", self.seats, by_member.astype(np.float64))
        return total

    def _bar(self, item: Item | None, limit: float | None, mean: Numbers) -> None:
        """Bar the bids whose mean points are under the pass mark, or under an item's minimum."""
        if limit is not None:
            points = self.arithmetic.half_up(mean * self.summed, self.rules.decimals) / self.summed
            under = self.arithmetic.below(points, self.number(limit))
            self.shortfalls.append(Shortfall(item, limit, points, under))
            self.barred = self.barred | under

    def _measured(self) -> Flags:
        """The bids that set the lowest offer and the best score. If none may win, all are measured."""
        measured: Flags = ~self.barred | (self.barred.all(axis=-1, keepdims=True) & ~self.entries.lacking)
        return measured

    def _computed(self, item: Item) -> Numbers:
        """The points that an item's formula gives each bid. An offer below the lowest earns no more than all."""
        formula, offers = item.formula, self.entries.prices if item.kind == "price" else self.entries.times
        assert formula
        if formula.rule == "between":
            full, zero = self.number(formula.full_at or 0), self.number(formula.zero_at or 0)
            share = (zero - offers) / (zero - full)
        else:
            lowest = np.where(self._measured(), offers, offers.max()).min(axis=-1, keepdims=True)
            share = lowest / offers if formula.rule == "lowest_over_own" else 2 - offers / lowest
        share = np.minimum(share if formula.negative else np.maximum(share, 0), 1)
        points: Numbers = np.where(self.entries.lacking, self.number(0), self.number(item.points) * share)
        return points

    def _scale(self) -> Numbers:
        """The factor that gives the best bid all the members' points."""
        available = sum(self.number(item.points) for item in self.rules.judged)
        best = np.where(self._measured(), self.judged, 0).max(axis=-1, keepdims=True)
        scale: Numbers = available / np.where(best > _NO_POINTS, best, available)
        return scale

    def _completed(self, judged: Numbers, items: list[str] | None = None) -> Numbers:
        """The members' points, scaled, plus the computed points of these items or of all."""
        scaled = judged if self.scale is None else judged * self.scale
        return sum((points for name, points in self.computed.items() if items is None or name in items), scaled)

    def _heaviest(self) -> Numbers:
        """The points on the item that has most; on all of them, if several share the most."""
        most = max(item.points for item in self.rules.items)
        heavy = [item.id for item in self.rules.items if item.points == most]
        columns = [column for column, item in enumerate(self.rules.judged) if item.id in heavy]
        return self._completed(self.units[..., columns].sum(axis=-1) * self.to_mean, heavy)
