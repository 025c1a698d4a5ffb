"""How the winner is found, as a bidder is told."""

from collections.abc import Iterator

from bidwright.contractor_bfpm.methods.bfpm.panel import weights_of
from bidwright.contractor_bfpm.tender.rules import Traits, passes_on_points
from bidwright.presentation.figures import counted, in_full, listed, share
from bidwright.schemas.contractors import CRITERIA, AwardMethod, Item, Rules, TallyRules
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.terms import SETTINGS, TIE_OPTIONS

_VALUED = "Each bid's offers on duration, cost and quality are valued"
_WHO_WINS: dict[AwardMethod, str] = {
    "bfpm": f"{_VALUED}, and weighted by the committee's confidence that it will deliver. The highest value wins.",
    "mcpm": f"{_VALUED}, and weighted by the committee's confidence that it will deliver. The highest value wins.",
    "mcdm": f"{_VALUED} as if all were kept. The highest value wins.",
    "lowest_bid": "The lowest price wins.",
    "total_score": "The highest total of points wins.",
    "price_per_point": "Each price is divided by the bid's points. The lowest result wins.",
    "rank_sum": "Each member's points put the bids in order, and each bid's places are added up. The lowest sum wins.",
    "adjusted_score": "The price, with the value of the time, is divided by the bid's points. The lowest result wins.",
    "adjusted_price": "The lowest adjusted price wins. The price that is paid is the one that was bid.",
}


def rules_in_words(rules: Rules, lots: LotRules | None = None) -> list[str]:
    tally, method, lots = rules.tally or TallyRules(), _WHO_WINS[rules.award_method], lots or rules.lot_rules
    return [
        *(_shortlist(rules, method) if rules.shortlist else [method]),
        *(_points(tally, rules) if passes_on_points(rules) else _weights(rules)),
        *_bars(rules, tally),
        *(_sharing(lots) if lots else ()),
    ]


def _shortlist(rules: Rules, method: str) -> Iterator[str]:
    yield method.split(" The price that is paid")[0].replace(" wins.", " ranks first.")
    tie = "all go on" if rules.shortlist_tie == "all_go_on" else "are parted by a draw"
    yield f"The shortlist has room for {counted(rules.shortlist or 0, 'bid')}. Bids that are level at the cut {tie}."


def _sharing(lots: LotRules) -> Iterator[str]:
    if not lots.max_lots_per_bidder:
        return
    yield f"This is one of several lots, and no bidder may win more than {counted(lots.max_lots_per_bidder, 'lot')}."
    if lots.allocation == "in-order":
        yield "The lots are awarded in their published order, each to the best bid whose bidder is under that cap."
    else:
        yield "As many lots as can be are awarded, in the combination whose results add up best under that cap."


def _weights(rules: Rules) -> list[str]:
    shares = [f"{name} {share(weight, 1)}" for name, weight in zip(CRITERIA, weights_of(rules).tolist(), strict=True)]
    counts = rules.award_method != "lowest_bid" or rules.pass_mark
    return [f"The weights in a bid's value are {listed(shares)}."] if counts else []


def _points(tally: TallyRules, rules: Rules) -> Iterator[str]:
    if tally.judged:
        items = [f"{item.name} out of {in_full(item.points)}" for item in tally.judged]
        yield f"The committee scores {listed(items, None)}."
    for scale in dict.fromkeys(item.scale for item in tally.judged if item.scale):
        marked, top = listed([item.name for item in tally.judged if item.scale == scale], None), in_full(scale)
        yield f"It marks {marked} from 0 to {top}. A bid gets the item's points times its mark, divided by {top}."
    if tally.scale_to_best:
        yield "The committee's points are scaled so that the best bid that may win has all of them."
    formulas = [_formula(item) for item in tally.items if item.formula]
    yield from formulas
    if formulas and tally.committee_score == "sum":
        yield "Where members' points are summed, a formula's points count once for each member."
    if Traits(rules.award_method, tally).per_day:
        yield f"For the comparison, each day of a bid's time adds {in_full(tally.value_per_day)} to its price."
    if tally.value_per_point:
        yield f"For the comparison, each point takes {in_full(tally.value_per_point)} off a bid's price."
    if tally.decimals is not None:
        yield f"Scores are rounded half up to {tally.decimals} decimal places."
    if not rules.shortlist:
        yield f"A tie for first place is settled by {SETTINGS['tie_break'][tally.tie_break]}."
    elif option := TIE_OPTIONS.get(tally.tie_break):
        yield f"At the cut, equal results are first parted by {option}."


def _formula(item: Item) -> str:
    assert item.formula
    formula, offer, most = item.formula, item.kind, in_full(item.points)
    lowest = f"the {'lowest' if offer == 'price' else 'shortest'} {offer} among the bids that may win"
    if formula.rule == "lowest_over_own":
        return f"On {item.name}, a bid gets {most} points times {lowest}, divided by its own."
    if formula.rule == "from_lowest":
        beyond = ", and below zero beyond" if formula.negative else " or more"
        return f"On {item.name}, {lowest} gets {most} points, falling in a straight line to none at twice that{beyond}."
    return (
        f"On {item.name}, a {offer} of {in_full(formula.full_at)} or less gets {most} points, falling in a straight "
        f"line to none at {in_full(formula.zero_at)} or more."
    )


def _bars(rules: Rules, tally: TallyRules) -> Iterator[str]:
    if rules.pass_mark:
        scale = "points from the committee" if passes_on_points(rules) else "in value"
        yield f"A bid with less than {in_full(rules.pass_mark)} {scale} cannot win."
    if minimums := [f"{in_full(item.minimum)} on {item.name}" for item in tally.items if item.minimum]:
        yield f"To win, a bid needs at least {listed(minimums, None)}."
    if (rules.pass_mark or minimums) and tally.committee_score == "sum":
        yield "Those marks apply to the mean of the members' points."
    if rules.max_price:
        yield f"A price over {in_full(rules.max_price)} cannot win."
    if longest := rules.max_months or rules.max_days:
        yield f"A time over {in_full(longest)} {rules.time_unit} cannot win."
