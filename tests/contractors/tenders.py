"""Tenders for tests."""

import json

import pytest

from bidwright.contractor_bfpm import rank
from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS
from bidwright.schemas.errors import InvalidInput
from tests.support.processes import ROOT

EXAMPLES = ROOT / "examples"
ADDRESS = "2 Mill Lane, Leeds\nbids@example.org\nPPON 0123"
EQUAL_FACTORS = {name: {factor.id: 1 for factor in factors} for name, factors in DEFAULT_FACTORS.items()}


def example(name, **changes):
    return json.loads((EXAMPLES / f"{name}.json").read_text(encoding="utf-8")) | changes


def row(*terms):
    """One term for every factor, or one for each criterion's."""
    terms = terms * 3 if len(terms) == 1 else terms
    return {factor.id: term for name, term in zip(CRITERIA, terms, strict=True) for factor in DEFAULT_FACTORS[name]}


def rated(bids, members=1, **changes):
    """From {bidder: (price, months, term...)}, rated alike by every member."""
    return {
        "budget": 100,
        "planned_months": 24,
        "weights": {"duration": 0.4, "cost": 0.3, "quality": 0.3},
        "factor_weights": EQUAL_FACTORS,
        "bids": [{"bidder": name, "price": price, "months": months} for name, (price, months, *_) in bids.items()],
        "members": [
            {"id": f"M{number}", "ratings": {name: row(*terms) for name, (_, _, *terms) in bids.items()}}
            for number in range(1, members + 1)
        ],
    } | changes


def scored(totals, method="total_score", prices=None, **rules):
    """From {bidder: [each member's (design, team) points]}. Design has 60 points and team 40."""
    return {
        "award_method": method,
        "tally": {"items": [{"id": "design", "points": 60}, {"id": "team", "points": 40}]} | rules,
        "bids": [{"bidder": name, "price": (prices or {}).get(name, 1000)} for name in totals],
        "members": [
            {
                "id": f"M{number}",
                "scores": {name: {"design": one, "team": two} for name, (one, two) in zip(totals, sheet, strict=True)},
            }
            for number, sheet in enumerate(zip(*totals.values(), strict=True), 1)
        ],
    }


def priced(bids, items, price_points=0, formula=None, **rules):
    """From {bidder: (price, the agreed points on each of `items`)}. The price's formula is lowest over own."""
    lines = [{"id": f"q{number}", "points": points} for number, points in enumerate(items, 1)]
    scores = {
        name: {line["id"]: each for line, each in zip(lines, row, strict=True)} for name, (_, row) in bids.items()
    }
    if price_points:
        formula = formula or {"rule": "lowest_over_own"}
        lines.append({"id": "price", "points": price_points, "kind": "price", "formula": formula})
    return {
        "award_method": "total_score",
        "tally": {"items": lines} | rules,
        "bids": [{"bidder": name, "price": price} for name, (price, _) in bids.items()],
        "consensus": {"scores": scores},
    }


def values(result):
    return {bid.bidder: bid.value for bid in result.bids}


def ranks(result):
    return {bid.bidder: bid.rank for bid in result.bids}


def found(result, code):
    return [finding for finding in result.findings if finding.code == code]


def subjects(result, code):
    return [finding.subject for finding in found(result, code)]


def faults(tender, call=rank):
    with pytest.raises(InvalidInput) as refusal:
        call(tender)
    return {error.field: error.message for error in refusal.value.errors}


def changed(tender, path, value):
    """A copy with the value at a path such as "bids/0/price" set, or removed if it is None."""
    copy = place = json.loads(json.dumps(tender))
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        place = place[step] if isinstance(place, list) else place.setdefault(step, {})
    if value is None:
        del place[last]
    else:
        place[last] = value
    return copy
