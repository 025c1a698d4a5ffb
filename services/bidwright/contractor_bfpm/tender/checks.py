"""What a schema cannot check of a tender: that its bids and sheets agree with its rules and with each other."""

from collections.abc import Iterator, Mapping

from bidwright.contractor_bfpm.tender.faults import Fault, duplicates, unknown
from bidwright.contractor_bfpm.tender.reasons import says_why
from bidwright.contractor_bfpm.tender.rule_checks import rule_faults
from bidwright.presentation.figures import in_full
from bidwright.schemas.contractors import CRITERIA, TallyRules, Tender
from bidwright.schemas.contractors.terms import OVERALL
from bidwright.schemas.errors import field_path, suggestion

UNIT_MISTAKE = 10  # so many times the budget or plan, or so small a part of it

Sheet = Mapping[str, Mapping[str, object]]


def tender_faults(tender: Tender) -> Iterator[Fault]:
    yield from rule_faults(tender)
    yield from _unit_faults(tender)
    yield from duplicates((f"bids[{index}].bidder", bid.bidder) for index, bid in enumerate(tender.bids))
    yield from duplicates((f"members[{index}].id", member.id) for index, member in enumerate(tender.members))
    yield from _removal_faults(tender)
    if tender.bids and all(bid.excluded for bid in tender.bids):
        yield "bids", "Every bid is excluded, so there is nothing to evaluate."
    bidders = {bid.bidder for bid in tender.bids}
    for path, name in [("reference_bidder", tender.reference_bidder), ("lots_won_by", tender.lots_won_by)]:
        if name is not None and name not in bidders:
            yield path, "Unknown bidder." + suggestion(name, sorted(bidders))
    yield from _sheet_faults(tender, bidders)


def second_try_faults(tender: Tender) -> Iterator[Fault]:
    """With two bids left, they are the ones that tied."""
    tied = [index for index, bid in enumerate(tender.bids) if bid.tied and not bid.excluded]
    if not tender.tie_evaluated_again:
        if tied:
            yield f"bids[{tied[0]}].tied", "It is for the second try at a tie. Set tie_evaluated_again, or clear this."
    elif len(tied) == 1 or (not tied and sum(not bid.excluded for bid in tender.bids) > 2):
        yield "tie_evaluated_again", "Only the bids that tied compete in a second try. Mark each of them as tied."


def _removal_faults(tender: Tender) -> Iterator[Fault]:
    reasons = {f"bids[{index}].excluded": bid.excluded for index, bid in enumerate(tender.bids)}
    for index, member in enumerate(tender.members):
        reasons |= {f"members[{index}].withdrawn": member.withdrawn, f"members[{index}].absent": member.absent}
    for path, reason in reasons.items():
        if reason and not says_why(reason):
            yield path, "Give the reason in words, for the record. If there is none, leave this empty."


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
    times: dict[str, float | None] = {}
    for index, item in enumerate(tender.tally.items if tender.tally else ()):
        if item.formula:
            (prices if item.kind == "price" else times)[f"tally.items[{index}].formula.zero_at"] = item.formula.zero_at
    for name, base, figures in [
        ("budget", tender.budget, prices),
        ("planned time", tender.planned_months, months | times),
        ("planned time", tender.planned_days, days | times),
    ]:
        for path, figure in figures.items():
            if base and figure and not base / UNIT_MISTAKE <= figure <= base * UNIT_MISTAKE:
                size = "Over ten times" if figure > base else "Under a tenth of"
                yield path, f"{size} the {name} of {in_full(base)}. Are both in the same unit?"


def _sheet_faults(tender: Tender, bidders: set[str]) -> Iterator[Fault]:
    tally = tender.tally or TallyRules()
    factors = {factor.id for group in tender.factors_in_use().values() for factor in group}
    judged, items = {item.id for item in tally.judged}, {item.id for item in tally.items}
    subjects = {OVERALL, *items, *([*CRITERIA, *factors] if tender.has_weights else ())}

    def faults(path: str, sheet: Sheet, columns: set[str], kind: str) -> Iterator[Fault]:
        yield from unknown(path, sheet, bidders, "bidder")
        for bidder, row in sheet.items():
            if not columns.issuperset(row):
                place, computed = field_path([path, bidder]), items - judged if columns is judged else set()
                for name in sorted(computed.intersection(row)):
                    yield f"{place}.{name}", "These points are computed by the item's formula. Leave this empty."
                yield from unknown(place, (name for name in row if name not in computed), columns, kind)

    authors = {f"members[{index}]": member for index, member in enumerate(tender.members)}
    for path, member in authors.items():
        yield from unknown(f"{path}.differences", member.differences, bidders, "bidder")
        yield from faults(f"{path}.ratings", member.ratings, factors, "factor")
    for path, author in [*authors.items(), ("consensus", tender.consensus)]:
        if author:
            yield from faults(f"{path}.scores", author.scores, judged, "item: it is not in tally.items")
            yield from faults(f"{path}.reasons", author.reasons, subjects, "item or criterion")
    if tender.consensus:
        yield from unknown("consensus.resolutions", tender.consensus.resolutions, bidders, "bidder")
