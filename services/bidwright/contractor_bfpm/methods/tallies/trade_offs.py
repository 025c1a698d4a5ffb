"""What a tally's rules trade for what: the rate between points, time and money."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.methods.interface import TradeOffs
from bidwright.contractor_bfpm.methods.tallies.findings import odd_total
from bidwright.contractor_bfpm.tender.rules import Traits
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, in_full, listed
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.contractors import Formula, RulesRequest, TallyRules
from bidwright.schemas.contractors.published import Reweighting, Worth
from bidwright.schemas.wording import Worded

# Where the price is divided by the points, one point's worth depends on how many a bid has.
TYPICAL_SHARE_OF_POINTS = 0.8
_USUAL_POINTS = 100


class PointTradeOffs(TradeOffs):
    """Worked for a bid that has more points than the cheapest one, which asks the typical price."""

    def __init__(self, rules: RulesRequest) -> None:
        super().__init__(rules, usual_worth_pct=2)
        self.tally = rules.tally or TallyRules()
        self.traits = Traits(rules.award_method, self.tally)
        self.available = sum(item.points for item in self.tally.items) or _USUAL_POINTS
        self.price_item = self.tally.computed("price")
        self.formula = self.price_item.formula if self.price_item else None
        self.points_have_a_price = self.traits.divides_by_score or bool(self.tally.value_per_point or self.formula)
        if self.formula:
            self.price_counts_from, self.price_counts_to = self.formula.full_at, self.formula.zero_at
        # Points that divide the price also divide the value of the time.
        days = rules.planned_days or (rules.planned_months or 0) * DAYS_PER_MONTH
        self.with_time = 1 + self.traits.per_day * days / self.price if self.price else 1

    def advantages(self) -> Iterator[Worth]:
        if self.points_have_a_price:
            yield self._worth_of_points(1, "point", say("advantage.point"))
            for item in self.tally.judged:
                yield self._worth_of_points(item.points, "item", say("advantage.item", item=item.name), item.id)
        timed, unit = self.tally.computed("time"), self.rules.time_unit
        if self.traits.per_day:
            yield self._worth(of="time", label=say("advantage.time", unit="day"), money=self.tally.value_per_day)
        elif timed and timed.formula and self.points_have_a_price and unit:
            span = _span(timed.formula) or self.rules.planned_time
            if span:
                yield self._worth_of_points(timed.points / span, "time", say("advantage.time", unit=unit[:-1]))

    def statements(self, advantages: list[Worth]) -> Iterator[Worded]:
        typical = amount(TYPICAL_SHARE_OF_POINTS * self.available)
        for each in advantages:
            if each.of != "item":
                key = "worth.typical_point" if each.of == "point" and self.traits.divides_by_score else "worth"
                yield say(key, advantage=each.label, worth=self._in_words(each), points=typical)
        by_item = {each.subject: self._in_words(each) for each in advantages if each.subject}
        yield from [*self._on_points(), *self._on_price(), *self._on_newcomers(by_item)]

    def new_weights(self) -> Reweighting | None:
        """The items' points, or the value of a point, at which a point has that worth."""
        part, item, price = self.worth_pct / 100, self.price_item, self.price
        if not self.points_have_a_price:
            return None
        if self.traits.divides_by_score:
            return self._reweighting("reweighting.no_weights", points=amount(self.with_time / part))
        if price and item is None:
            valued = self._reweighting("reweighting.value", value=amount(part * price))
            return valued.model_copy(update={"value_per_point": round(part * price, 2)})
        if item is None or item.formula is None or (item.formula.rule == "between" and not price):
            return self._reweighting("reweighting.no_budget")
        by_rule = {
            "lowest_over_own": 1 + 1 / part,
            "from_lowest": 1 / part,
            "between": _span(item.formula) / part / (price or 1),
        }
        needed, rest = by_rule[item.formula.rule], self.available - item.points
        if needed >= self.available or not rest:
            return self._reweighting("reweighting.sheet_too_small", item=item.name, points=amount(needed))
        others = (self.available - needed) / rest
        weights = {each.id: round(needed if each is item else each.points * others, 2) for each in self.tally.items}
        figures = listed([f"{each.name} {amount(weights[each.id])}" for each in self.tally.items], None)
        return self._reweighting("reweighting.items", weights, figures=figures)

    def _worth_of_points(self, points: float, of: str, label: str, subject: str | None = None) -> Worth:
        """How much more a bid can ask for so many more points, and still draw level."""
        money = part = None
        if self.price_item and self.formula:
            lost = points / self.price_item.points
            if self.formula.rule == "lowest_over_own":
                part = lost / (1 - lost) if lost < 1 else None
            elif self.formula.rule == "from_lowest":
                part = lost if lost <= 1 or self.formula.negative else None
            elif lost <= 1:
                money = lost * _span(self.formula)
        elif self.traits.divides_by_score:
            rest = self.available - points if of == "item" else TYPICAL_SHARE_OF_POINTS * self.available
            part = points / rest * self.with_time if rest > 0 else None
        else:
            money = points * (self.tally.value_per_point or 0)
        return self._worth(of=of, subject=subject, label=label, money=money, part=part)

    def _on_points(self) -> Iterator[Worded]:
        yield from odd_total(self.tally)
        if not self.points_have_a_price:
            if self.traits.uses_price:
                yield say("points_count.to_pass")
            elif any(item.kind == "price" for item in self.tally.items):
                yield say("points_count.typed_price")
        elif self.tally.committee_score == "sum" and not self.formula:
            yield say("points_count.summed")
        elif self.tally.scale_to_best:
            yield say("points_count.scaled")
        if self.rules.award_method == "rank_sum":
            yield say("points_count.as_ranks")

    def _on_price(self) -> Iterator[Worded]:
        formula = self.formula
        if formula is None:
            if self.traits.uses_price:
                yield say("price_counts.always")
            elif all(item.kind != "price" for item in self.tally.items):
                yield say("price_counts.not")
        elif formula.rule == "between":
            yield say("price_counts.between", least=in_full(formula.full_at), most=in_full(formula.zero_at))
        else:
            if formula.rule == "lowest_over_own":
                yield say("price_counts.by_ratio")
            else:
                yield say("price_counts.always" if formula.negative else "price_counts.to_twice")
            yield say("price_counts.against_rivals")
            yield say("price_counts.reveals_lowest")

    def _on_newcomers(self, worth: dict[str, Worded]) -> Iterator[Worded]:
        items = self.tally.judged
        if worth:
            losses = (say("newcomer.loss", worth=worth[item.id], item=item.name) for item in items)
            yield say("newcomer.by_item", losses="; ".join(losses))
        else:
            yield say("newcomer.as_judged" if self.rules.pass_mark or items else "newcomer.nothing")
        if barring := [item.name for item in items if item.minimum]:
            yield say("newcomer.barred", items=" or on ".join(barring))


def _span(formula: Formula) -> float:
    """The price or time over which a formula's points fall from all to none, if it states both ends."""
    return (formula.zero_at or 0) - (formula.full_at or 0)
