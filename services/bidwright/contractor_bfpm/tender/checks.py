"""What a schema cannot check: that the parts of a tender agree with each other."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from bidwright.contractor_bfpm.method.utility import FULL_MARKS
from bidwright.contractor_bfpm.wording import Fault, amount
from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS, Member, Rules, TallyRules, Tender
from bidwright.schemas.errors import field_path, suggestion
from bidwright.schemas.names import as_read
from bidwright.schemas.words import NO_REASON, YES

Key = TypeVar("Key", bound=str)

UNIT_MISTAKE = 10  # so many times the budget or plan, or so small a part of it


def rule_faults(rules: Rules) -> Iterator[Fault]:
    yield from _weight_faults(rules)
    yield from _factor_faults(rules)
    yield from _tally_faults(rules, rules.tally or TallyRules())
    if rules.award_method not in TALLY_METHODS and (rules.pass_mark or 0) > FULL_MARKS:
        yield "pass_mark", f"No bid can reach it: values end at {FULL_MARKS}."


def tender_faults(tender: Tender) -> Iterator[Fault]:
    yield from rule_faults(tender)
    yield from _unit_faults(tender)
    yield from _duplicates((f"bids[{index}].bidder", bid.bidder) for index, bid in enumerate(tender.bids))
    yield from _duplicates((f"members[{index}].id", member.id) for index, member in enumerate(tender.members))
    yield from _reason_faults(tender)
    if tender.bids and all(bid.excluded for bid in tender.bids):
        yield "bids", "Every bid is excluded, so there is nothing to evaluate."
    bidders = {bid.bidder for bid in tender.bids}
    if tender.reference_bidder is not None and tender.reference_bidder not in bidders:
        yield "reference_bidder", "Unknown bidder." + suggestion(tender.reference_bidder, sorted(bidders))
    factors = {factor.id for group in tender.factors_in_use().values() for factor in group}
    items = {item.id for item in tender.tally.items} if tender.tally else set()
    for index, member in enumerate(tender.members):
        yield from _sheet_faults(f"members[{index}]", member, bidders, factors, items)


def _reason_faults(tender: Tender) -> Iterator[Fault]:
    reasons = {f"bids[{index}].excluded": bid.excluded for index, bid in enumerate(tender.bids)}
    reasons |= {f"members[{index}].withdrawn": member.withdrawn for index, member in enumerate(tender.members)}
    for path, reason in reasons.items():
        if reason and re.sub(r"\W", "", reason).casefold() in {"", "na", *YES, *NO_REASON}:
            yield path, "Give the reason in words, for the record. If there is none, leave this empty."


def _weight_faults(rules: Rules) -> Iterator[Fault]:
    stated, fuzzy = rules.weights, rules.fuzzy_weights
    if stated is not None and fuzzy is not None:
        yield "weights", "Give either weights or fuzzy_weights, not both."
    if stated is None and fuzzy is None and rules.award_method not in TALLY_METHODS:
        yield "weights", f"Give weights or fuzzy_weights, or name a tally as award_method ({', '.join(TALLY_METHODS)})."
    if stated is not None:
        yield from _stated_weight_faults("weights", stated, CRITERIA)
    if fuzzy is None:
        return
    for row, criterion in enumerate(CRITERIA):
        if criterion not in fuzzy:
            yield f"fuzzy_weights.{criterion}", "Every criterion needs a row."
        for column, triangle in enumerate(fuzzy.get(criterion, ())):
            if triangle != sorted(triangle):
                yield f"fuzzy_weights.{criterion}[{column}]", "Must be in the order least, likeliest, most."
            elif row == column and triangle != [1, 1, 1]:
                yield f"fuzzy_weights.{criterion}[{column}]", "Compares a criterion with itself, so must be [1, 1, 1]."


def _stated_weight_faults(path: str, weights: Mapping[Key, float], names: Collection[str]) -> Iterator[Fault]:
    yield from ((f"{path}.{name}", "Needs a weight, even if it is 0.") for name in names if name not in weights)
    if not sum(weights.values()):
        yield path, "The weights sum to zero."


def _factor_faults(rules: Rules) -> Iterator[Fault]:
    factors = rules.factors_in_use()
    # The paper's factors come first, so that a clash is reported at one of the tender's own.
    order = sorted(CRITERIA, key=lambda criterion: criterion in rules.factors)
    yield from _duplicates(
        (f"factors.{criterion}[{index}].id", factor.id)
        for criterion in order
        for index, factor in enumerate(factors[criterion])
    )
    for criterion, weights in rules.factor_weights.items():
        ids = [factor.id for factor in factors[criterion]]
        yield from _unknown(f"factor_weights.{criterion}", weights, ids, "factor")
        yield from _stated_weight_faults(f"factor_weights.{criterion}", weights, ids)


def _tally_faults(rules: Rules, tally: TallyRules) -> Iterator[Fault]:
    yield from _duplicates((f"tally.items[{index}].id", item.id) for index, item in enumerate(tally.items))
    method = rules.award_method
    for index, item in enumerate(tally.items):
        if item.kind == "price" and method == "price_per_point":
            yield f"tally.items[{index}].kind", "Under price_per_point the price must not also be scored."
    if tally.tie_break == "first_places" and method != "rank_sum":
        yield "tally.tie_break", "first_places is an option of the award_method rank_sum only."
    if method == "adjusted_score" and tally.value_per_day is None:
        yield "tally.value_per_day", "adjusted_score needs it. Give 0 if time does not count."
    available = sum(item.points for item in tally.items)
    if method in TALLY_METHODS and tally.items and (rules.pass_mark or 0) > round(available, 6):
        yield "pass_mark", f"No bid can reach it: it applies to the members' mean, of {amount(available)} points."


def _unit_faults(tender: Tender) -> Iterator[Fault]:
    bids = [(f"bids[{index}]", bid) for index, bid in enumerate(tender.bids) if not bid.excluded]
    untimed = [path for path, bid in bids if not bid.time]
    # An excluded reference bidder's offer still anchors the votes.
    bids += [
        (f"bids[{index}]", bid)
        for index, bid in enumerate(tender.bids)
        if bid.excluded and bid.bidder == tender.reference_bidder
    ]
    months = {"planned_months": tender.planned_months, "max_months": tender.max_months}
    months |= {f"{path}.months": bid.months for path, bid in bids}
    days = {"planned_days": tender.planned_days, "max_days": tender.max_days}
    days |= {f"{path}.days": bid.days for path, bid in bids}
    rare, usual = sorted(([path for path, time in unit.items() if time] for unit in (days, months)), key=len)
    for path in rare:
        yield path, f"A tender uses months or days throughout, and {usual[0]} is in the other unit."
    if tender.max_months or tender.max_days:
        unit = "months" if tender.max_months else "days"
        yield from ((f"{path}.{unit}", "Needed, because the tender sets a maximum time.") for path in untimed)

    prices = {"max_price": tender.max_price, "estimate": tender.estimate}
    prices |= {f"{path}.price": bid.price for path, bid in bids}
    for name, base, figures in [
        ("budget", tender.budget, prices),
        ("planned time", tender.planned_months, months),
        ("planned time", tender.planned_days, days),
    ]:
        for path, figure in figures.items():
            if base and figure and not base / UNIT_MISTAKE <= figure <= base * UNIT_MISTAKE:
                size = "Over ten times" if figure > base else "Under a tenth of"
                yield path, f"{size} the {name} of {amount(base)}. Are both in the same unit?"


def _sheet_faults(path: str, member: Member, bidders: set[str], factors: set[str], items: set[str]) -> Iterator[Fault]:
    yield from _unknown(f"{path}.differences", member.differences, bidders, "bidder")
    sheets: list[tuple[str, Mapping[str, Mapping[str, object]], set[str], str]] = [
        ("ratings", member.ratings, factors, "factor"),
        ("scores", member.scores, items, "item: it is not in tally.items"),
    ]
    for name, sheet, columns, kind in sheets:
        yield from _unknown(f"{path}.{name}", sheet, bidders, "bidder")
        for bidder, row in sheet.items():
            if not columns.issuperset(row):
                yield from _unknown(field_path([f"{path}.{name}", bidder]), row, columns, kind)


def _unknown(path: str, names: Iterable[str], known: Collection[str], kind: str) -> Iterator[Fault]:
    for name in names:
        if name not in known:
            yield path + "." + field_path([name]), f"Unknown {kind}." + suggestion(name, sorted(known))


def _duplicates(names: Iterable[tuple[str, str]]) -> Iterator[Fault]:
    seen: dict[str, str] = {}
    for path, name in names:
        spelling = as_read(name)
        if not spelling:
            yield path, "The name is blank."
        elif spelling in seen:
            yield path, f"Duplicate name: '{seen[spelling]}' is already in use."
        seen.setdefault(spelling, name)
