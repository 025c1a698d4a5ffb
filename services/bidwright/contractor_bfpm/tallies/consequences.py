"""What a tally's rules trade for what."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bidwright.contractor_bfpm.tallies.methods import Method, counted_by
from bidwright.contractor_bfpm.tender.worth import Yardstick
from bidwright.presentation.figures import amount, in_full, listed
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.contractors import Formula, RulesRequest, TallyRules
from bidwright.schemas.contractors.published import Consequences, Reweighting, Worth

USUAL_POINT_WORTH_PCT = 2
# Where the price is divided by the points, one point's worth depends on how many a bid has.
TYPICAL_SHARE_OF_POINTS = 0.8
_USUAL_POINTS = 100


@dataclass(frozen=True)
class Exchange:
    """The rate between points and money under one tender's rules."""

    request: RulesRequest
    rules: TallyRules
    method: Method
    yardstick: Yardstick

    @property
    def available(self) -> float:
        return sum(item.points for item in self.rules.items) or _USUAL_POINTS

    @property
    def exists(self) -> bool:
        return self.method.divides_by_score or bool(self.rules.value_per_point or self.rules.computed("price"))

    def worth(self, points: float, **what: Any) -> Worth:
        """How much more than the cheapest bid one with so many more points can ask, and draw level."""
        item = self.rules.computed("price")
        if item is None or item.formula is None:
            if not self.method.divides_by_score:
                return self.yardstick.worth(money=points * (self.rules.value_per_point or 0), **what)
            rest = self.available - points if what["of"] == "item" else TYPICAL_SHARE_OF_POINTS * self.available
            return self.yardstick.worth(part=points / rest * self.with_time() if rest > 0 else None, **what)
        lost, formula = points / item.points, item.formula
        if formula.rule == "lowest_over_own":
            return self.yardstick.worth(part=lost / (1 - lost) if lost < 1 else None, **what)
        if lost > 1 and not formula.negative:
            return self.yardstick.worth(**what)
        if formula.rule == "from_lowest":
            return self.yardstick.worth(part=lost, **what)
        return self.yardstick.worth(money=lost * _span(formula), **what)

    def time(self) -> Iterator[Worth]:
        request, item = self.request, self.rules.computed("time")
        if self.method.per_day(self.rules):
            yield self.yardstick.worth(of="time", label="A day saved", money=self.rules.value_per_day)
        elif item and item.formula and self.exists and request.time_unit:
            span = _span(item.formula) or request.planned_time
            if span:
                yield self.worth(item.points / span, of="time", label=f"A {request.time_unit[:-1]} saved")

    def with_time(self) -> float:
        """Points that divide the price also divide the value of the time."""
        request, price = self.request, self.yardstick.price
        days = request.planned_days or (request.planned_months or 0) * DAYS_PER_MONTH
        return 1 + self.method.per_day(self.rules) * days / price if price else 1


def consequences(request: RulesRequest) -> Consequences:
    rules = request.tally or TallyRules()
    exchange = Exchange(request, rules, counted_by(request.award_method), Yardstick.of(request))
    worth = list(exchange.time())
    if exchange.exists:
        items = [
            exchange.worth(each.points, of="item", subject=each.id, label=f"All the points on {each.name}")
            for each in rules.judged
        ]
        worth = [exchange.worth(1, of="point", label="One point"), *items, *worth]
    item = rules.computed("price")
    formula, aim = item.formula if item else None, request.step_worth_pct or USUAL_POINT_WORTH_PCT
    return Consequences(
        price=exchange.yardstick.price,
        worth=worth,
        price_counts_from=formula.full_at if formula else None,
        price_counts_to=formula.zero_at if formula else None,
        statements=[*_points(exchange, worth), *_price(exchange, formula), *_newcomer(exchange, worth)],
        reweighting=_reweighting(exchange, aim) if exchange.exists else None,
    )


def _span(formula: Formula) -> float:
    return (formula.zero_at or 0) - (formula.full_at or 0)


def _points(exchange: Exchange, worth: list[Worth]) -> Iterator[str]:
    rules = exchange.rules
    for each in worth:
        if each.of != "item":
            typical = f", for a bid with {amount(TYPICAL_SHARE_OF_POINTS * exchange.available)} points"
            aside = typical if each.of == "point" and exchange.method.divides_by_score else ""
            yield f"{each.label} is worth {exchange.yardstick.in_words(each)}{aside}."
    if not exchange.exists:
        if exchange.method.uses_price:
            yield "Points and ratings are worth no money: at most, they decide which bids may win."
        elif any(item.kind == "price" for item in rules.items):
            yield "Members type the price points, so a point has no fixed worth in money. A formula would give it one."
    elif rules.committee_score == "sum" and not rules.computed("price"):
        yield "Members' points are summed, so that is a point of the sum, from any one member."
    elif rules.scale_to_best:
        yield "Scaling to the best bid makes each of the committee's points worth more, unless that bid has them all."
    if exchange.request.award_method == "rank_sum":
        yield "A point counts only where it changes a member's order of the bids."


def _price(exchange: Exchange, formula: Formula | None) -> Iterator[str]:
    if formula is None:
        if exchange.method.uses_price:
            yield "The price never stops counting."
        elif all(item.kind != "price" for item in exchange.rules.items):
            yield "The price does not count at all, as in a contest at a fixed price."
    elif formula.rule == "between":
        yield f"The price stops counting below {in_full(formula.full_at)} and above {in_full(formula.zero_at)}."
    else:
        if formula.rule == "lowest_over_own":
            yield "The price never stops counting, though twice the lowest still gets half its points."
        else:
            yield f"The price {'never stops counting' if formula.negative else 'stops counting at twice the lowest'}."
        yield "Price points depend on the lowest bid, so a bid that loses can change which of the others wins."


def _newcomer(exchange: Exchange, worth: list[Worth]) -> Iterator[str]:
    items = {item.id: item for item in exchange.rules.judged}
    losses = [f"{exchange.yardstick.in_words(each)}, on {items[each.subject].name}" for each in worth if each.subject]
    if losses:
        yield f"A newcomer with no points on one item, such as its track record, gives up {'; '.join(losses)}."
    elif exchange.request.pass_mark or items:
        yield "A newcomer gives up whatever the committee withholds for the lack of a track record."
    else:
        yield "A newcomer gives up nothing."
    if barring := [item.name for item in items.values() if item.minimum]:
        yield f"With no points on {' or on '.join(barring)}, it cannot win at any price."


def _reweighting(exchange: Exchange, worth_pct: float) -> Reweighting:
    aim, part = f"a point worth {in_full(worth_pct)}% of the price", worth_pct / 100
    item, price = exchange.rules.computed("price"), exchange.yardstick.price
    if exchange.method.divides_by_score:
        typical = amount(exchange.with_time() / part)
        statement = f"This method has no weights. To make {aim}, a typical bid would need {typical} points."
        return Reweighting(worth_pct=worth_pct, statement=statement)
    if price and (item is None or item.formula is None):
        statement = f"To make {aim}, value it at {amount(part * price)}."
        return Reweighting(worth_pct=worth_pct, value_per_point=round(part * price, 2), statement=statement)
    if item is None or item.formula is None or (item.formula.rule == "between" and not price):
        return Reweighting(worth_pct=worth_pct, statement=f"State a budget to see what would make {aim}.")
    by_rule = {
        "lowest_over_own": 1 + 1 / part,
        "from_lowest": 1 / part,
        "between": _span(item.formula) / part / (price or 1),
    }
    needed, rest = by_rule[item.formula.rule], exchange.available - item.points
    if needed >= exchange.available or not rest:
        statement = f"To make {aim}, {item.name} would need {amount(needed)} points, and the sheet would have to grow."
        return Reweighting(worth_pct=worth_pct, statement=statement)
    others = (exchange.available - needed) / rest
    weights = {each.id: round(needed if each is item else each.points * others, 2) for each in exchange.rules.items}
    figures = listed([f"{each.name} {amount(weights[each.id])}" for each in exchange.rules.items], None)
    return Reweighting(worth_pct=worth_pct, weights=weights, statement=f"To make {aim}, give {figures} points.")
