"""What an award method must provide, so that the award, its firmness and its findings are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.methods.resampling import Resamples
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, in_full, listed, places_to_tell_apart, share
from bidwright.schemas.contractors import Award, AwardMethod, Bid, Rules, RulesRequest, TenderFinding
from bidwright.schemas.contractors.award import MemberResult, Outcome, RatingStep, Reranking, WeightChange
from bidwright.schemas.contractors.published import Consequences, Reweighting, Worth
from bidwright.schemas.wording import Worded

# Why a bid cannot win, by what is at fault: its "price", its "time", its "value", or anything on its point sheets.
Bars = dict[str, Worded]


class PriceSearch(NamedTuple):
    """Where to look for the price at which each bid would have won. Each array runs over the bids."""

    trial: Callable[[Floats], tuple[Flags, Flags]]  # if it alone asked this: would it win, and would it be barred?
    asked: Floats
    lowest: Floats
    precise_as: Floats  # the search goes to six digits of this price
    price_counts: Flags
    rungs: int = 2  # prices to try before the bisection. More are needed where a lower one is not always better


class Method(ABC):
    """One award method, applied to one checked tender. Each sequence runs over the bids of the case."""

    case: Case
    name: AwardMethod
    sheets: Literal["ratings", "points"]
    binds: bool
    values: Sequence[float | None]
    places: Sequence[int]
    bars: list[Bars]
    on_tie: Outcome = "tie"
    settled_tie = False  # whether the published option broke a tie for first place, or at a shortlist's cut
    shows_time = False  # whether the standings give each bid's time
    depends_on_rivals = False  # whether a bid's value can depend on who else bid

    @abstractmethod
    def members(self) -> list[MemberResult]:
        """How each member's sheet alone would value the bids."""

    @abstractmethod
    def findings(self, award: Award) -> Iterable[TenderFinding]:
        """What only this kind of sheet can show."""

    @abstractmethod
    def resamples(self) -> Resamples:
        """Who comes first under committees drawn with replacement."""

    @abstractmethod
    def without_each_member(self) -> Iterable[Reranking]: ...

    @abstractmethod
    def without_each_bidder(self) -> Iterable[Reranking]: ...

    @abstractmethod
    def price_search(self) -> PriceSearch: ...

    def members_choices(self) -> list[str]:
        """Where agreed scores bind: the bidders who come first on any member's own sheet, or on all together."""
        return []

    def weight_change(self, winner: int) -> WeightChange | None:
        """The least change of criterion weights that unseats this bid, if the method has weights."""
        return None

    def rating_steps(self) -> Iterable[RatingStep]:
        """What a step in the ratings is worth to each bid, if ratings give the value."""
        return ()


class TradeOffs(ABC):
    """What a method's rules trade for what, for a bid that asks the typical price. It needs no bids."""

    price_counts_from: float | None = None
    price_counts_to: float | None = None

    def __init__(self, rules: RulesRequest, usual_worth_pct: float) -> None:
        lowest = min((bid.price for bid in rules.bids if bid.price and not bid.excluded), default=None)
        self.rules, self.price = rules, rules.estimate or rules.budget or rules.max_price or lowest
        self.worth_pct = rules.step_worth_pct or usual_worth_pct  # that a step or a point is to have

    def consequences(self) -> Consequences:
        """The worth of each advantage to a bid at the typical price, and the weights that would change it."""
        worth = list(self.advantages())
        return Consequences(
            price=self.price,
            worth=worth,
            price_counts_from=self.price_counts_from,
            price_counts_to=self.price_counts_to,
            statements=list(self.statements(worth)),
            reweighting=self.new_weights(),
        )

    @abstractmethod
    def advantages(self) -> Iterable[Worth]:
        """How much more a bid can ask for each advantage, and still draw level."""

    @abstractmethod
    def statements(self, advantages: list[Worth]) -> Iterable[Worded]:
        """What the main advantages are worth, and what else follows from the rules."""

    @abstractmethod
    def new_weights(self) -> Reweighting | None:
        """The rules that give a step or a point the worth that was asked for. None if the method trades neither."""

    def _worth(self, *, money: float | None = None, part: float | None = None, **advantage: Any) -> Worth:
        """Value an advantage in `money` and as a `part` of the price, given either. With neither, no sum equals it."""
        if self.price and part is not None:
            money = part * self.price
        elif self.price and money is not None:
            part = money / self.price
        return Worth(**advantage, money=money, share=part)

    def _in_words(self, worth: Worth) -> Worded:
        """A worth as people read it. Money has three digits, since it holds only for a typical bid."""
        if worth.money is None:
            return say("so_much.beyond_price" if worth.share is None else "so_much.share", share=share(worth.share, 1))
        money = f"{amount(float(f'{worth.money:.3g}'), 6)} {self.rules.currency or ''}".rstrip()
        return say("so_much.money" if worth.share is None else "so_much.both", money=money, share=share(worth.share, 1))

    def _reweighting(self, key: str, weights: dict[str, float] | None = None, **values: str) -> Reweighting:
        statement = say(key, aim=in_full(self.worth_pct), **values)
        return Reweighting(worth_pct=self.worth_pct, weights=weights, statement=statement)


def reranking(
    case: Case, without: str, places: Sequence[float] = (), barred: Sequence[bool] = (), note: str | None = None
) -> Reranking:
    """Who wins with one member or bidder left out, given the bids' new `places`. With none, there is no winner."""
    order = sorted((place, case.bidders[row]) for row, place in enumerate(places) if not barred[row])
    first = [bidder for place, bidder in order if place == 1]
    tie = say("recount_tied", first=listed(first)) if len(first) > 1 else None
    winner, notes = first[0] if len(first) == 1 else None, " ".join(filter(None, [tie, note]))
    return Reranking(without=without, winner=winner, ranking=[bidder for _, bidder in order], note=notes or None)


def limit_bars(rules: Rules, bid: Bid) -> Bars:
    """The reasons why a bid cannot win, if it is over the maximum price or time."""
    bars: Bars = {}
    if rules.max_price and bid.price and bid.price > rules.max_price:
        bars["price"] = say("barred.price", price=in_full(bid.price), most=in_full(rules.max_price))
    for unit, time, most in [("months", bid.months, rules.max_months), ("days", bid.days, rules.max_days)]:
        if time and most and time > most:
            bars["time"] = say("barred.time", time=in_full(time), unit=unit, most=in_full(most))
    return bars


def mark_bar(what: str, figure: float, limit: float, item: str | None = None) -> Worded:
    """Say that a bid cannot win, because it is under the pass mark or under an item's minimum."""
    shown = amount(figure, places_to_tell_apart([figure, limit]))
    key = "barred.minimum" if item else "barred.pass_mark"
    return say(key, what=what, figure=shown, item=item, limit=in_full(limit))
