"""Checks that each bid is a bid, and that its figures are in the tender's units."""

import re
from collections.abc import Iterator
from statistics import median_high

from bidwright.contractor_bfpm.tender.case import Case
from bidwright.contractor_bfpm.tender.faults import Fault
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import in_full
from bidwright.schemas.contractors import Bid
from bidwright.schemas.names import LEGAL_FORMS

UNIT_MISTAKE = 10  # so many times the budget, the plan or the other prices, or so small a part of it

# A bid tab lists the owner's own figure, and sums of the bids, among the bids. The first words give such a row away
# wherever they stand. The others do so only alone, since "Budget Paving" is a bidder.
_ESTIMATE = re.compile(r"\b(estimate|probable|estimación|estimativa|kostenschätzung)\b|底[價价]|[預预]算")
_OWN_FIGURES = {"est", "estimated", "estimation", "budget", "presupuesto", "ige", "igce", "opcc", "pte"}
_SUMS = {"average", "avg", "mean", "median", "subtotal", "lowest"}
_BESIDE_THEM = {
    *("the", "s", "of", "all", "engineer", "engineers", "engr", "engrs", "eng", "owner", "owners", "client", "city"),
    *("official", "oficial", "tender", "bid", "bids", "cost", "price", "value", "amount", "project", "contract"),
    *("total", "approved"),
}


def bid_faults(case: Case) -> Iterator[Fault]:
    """Rows that are no bids, times in both months and days, and figures whose unit must be wrong."""
    # An excluded reference bidder's offer still anchors the votes.
    given = enumerate(case.tender.bids)
    bids = {f"bids[{index}]": bid for index, bid in given if not bid.excluded or bid is case.reference}
    for path, bid in bids.items():
        name = bid.bidder.casefold()
        words = set(re.findall(r"[^\W\d]+", name)) - _BESIDE_THEM
        is_estimate = _ESTIMATE.search(name) and not LEGAL_FORMS.search(name)
        if (is_estimate or (words and words <= _OWN_FIGURES | _SUMS)) and not bid.price_confirmed:
            yield f"{path}.bidder", say("not_a_bid.sum" if words & _SUMS else "not_a_bid", name=bid.bidder)
    yield from _time_faults(case, bids)
    yield from _price_faults(case, bids)


def _time_faults(case: Case, bids: dict[str, Bid]) -> Iterator[Fault]:
    tender = case.tender
    months = {"planned_months": tender.planned_months, "max_months": tender.max_months}
    months |= {f"{path}.months": bid.months for path, bid in bids.items()}
    days = {"planned_days": tender.planned_days, "max_days": tender.max_days}
    days |= {f"{path}.days": bid.days for path, bid in bids.items()}
    rare, usual = sorted(([path for path, time in unit.items() if time] for unit in (days, months)), key=len)
    for path in rare:
        yield path, say("months_and_days", unit="days" if usual[0] in days else "months")
    for path, bid in bids.items():
        if (tender.max_months or tender.max_days) and not (bid.time or bid.excluded or tender.prices_sealed):
            yield f"{path}.{'months' if tender.max_months else 'days'}", say("offer_needed.maximum_time")
    limits = _formula_limits(case, "time")
    yield from _out_of_scale(months | limits, "planned time", tender.planned_months)
    yield from _out_of_scale(days | limits, "planned time", tender.planned_days)


def _price_faults(case: Case, bids: dict[str, Bid]) -> Iterator[Fault]:
    tender = case.tender
    limits = {"max_price": tender.max_price, "estimate": tender.estimate} | _formula_limits(case, "price")
    yield from _out_of_scale(limits, "budget", tender.budget)
    prices = [bid.price for bid in bids.values() if bid.price]
    usual = tender.budget or (median_high(prices) if prices else None)
    unconfirmed = {f"{path}.price": bid.price for path, bid in bids.items() if not bid.price_confirmed}
    for path, fault in _out_of_scale(unconfirmed, "budget" if tender.budget else "median price", usual):
        yield path, say("unit_mistake.unconfirmed", fault=fault)


def _formula_limits(case: Case, kind: str) -> dict[str, float | None]:
    items = enumerate(case.published_items)
    formulas = {index: item.formula for index, item in items if item.formula and item.kind == kind}
    return {f"tally.items[{index}].formula.zero_at": formula.zero_at for index, formula in formulas.items()}


def _out_of_scale(figures: dict[str, float | None], name: str, base: float | None) -> Iterator[Fault]:
    for path, figure in figures.items():
        if base and figure and not base / UNIT_MISTAKE <= figure <= base * UNIT_MISTAKE:
            key = "unit_mistake.over" if figure > base else "unit_mistake.under"
            yield path, say(key, name=name, base=in_full(base))
