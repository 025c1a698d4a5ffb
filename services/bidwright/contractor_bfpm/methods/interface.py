"""What an award method must provide, so that the award, its firmness and its findings are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from bidwright.contractor_bfpm.arrays import Flags, Floats
from bidwright.contractor_bfpm.methods.resampling import Resamples
from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import amount, in_full, places_to_tell_apart
from bidwright.schemas.contractors import Award, AwardMethod, Bid, Rules, TenderFinding
from bidwright.schemas.contractors.award import MemberResult, Outcome, RatingStep, WeightChange
from bidwright.schemas.wording import Worded

# Why a bid cannot win, by what is at fault: its "price", its "time", its "value", or anything on its point sheets.
Bars = dict[str, Worded]


class Recount(NamedTuple):
    """The bids' places with one member or bidder left out. Both lists are empty if none can be worked out."""

    without: str
    places: Sequence[float]
    barred: Sequence[bool]
    note: Worded | None = None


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
    def without_each_member(self) -> Iterable[Recount]: ...

    @abstractmethod
    def without_each_bidder(self) -> Iterable[Recount]: ...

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


class Advantage(NamedTuple):
    """How much more a bid can ask for one advantage, in money or as a part of the price. Neither: no price would do."""

    of: Literal["step", "newcomer", "point", "item", "time"]
    label: Worded
    subject: str | None = None
    money: float | None = None
    part: float | None = None


class NewWeights(NamedTuple):
    """The rules under which a step or a point has the worth that was asked for, or the reason why there are none."""

    statement: Worded
    weights: dict[str, float] | None = None
    value_per_point: float | None = None


class TradeOffs(ABC):
    """What a method's rules trade for what, before there is any bid."""

    usual_worth_pct: float  # of a step or a point, where the request names none
    price_counts_from: float | None = None
    price_counts_to: float | None = None

    @abstractmethod
    def advantages(self) -> Iterable[Advantage]: ...

    @abstractmethod
    def worth(self, advantage: Advantage, worth: str) -> Worded:
        """The statement that an advantage is worth so much."""

    @abstractmethod
    def remarks(self, worth: dict[str, str]) -> Iterable[Worded]:
        """What else follows from the rules, given the worth of each item or criterion."""

    @abstractmethod
    def new_weights(self, worth_pct: float) -> NewWeights | None:
        """None where the method trades nothing against the price."""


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
