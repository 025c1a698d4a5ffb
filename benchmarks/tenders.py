"""Simulated tenders of any size, the same on every run."""

import random
from typing import Any

from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, TERM_NAMES

TERMS = list(TERM_NAMES)


def tender(bids: int, members: int, factors_per_criterion: int | None = None, *, seed: int = 0) -> dict[str, Any]:
    """A rank request with every cell filled. Without `factors_per_criterion` it has the paper's 16 factors."""
    draw = random.Random(seed)
    request: dict[str, Any] = {
        "title": "A simulated tender",
        "budget": 100_000_000,
        "planned_months": 36,
        "weights": {"duration": 0.4, "cost": 0.3, "quality": 0.3},
        "bids": [
            {
                "bidder": f"Bidder {number}",
                "price": 1000 * draw.randint(80_000, 104_000),
                "months": draw.randint(28, 38),
            }
            for number in range(1, bids + 1)
        ],
    }
    factors = {name: [factor.id for factor in DEFAULT_FACTORS[name]] for name in CRITERIA}
    if factors_per_criterion:
        numbers = range(1, factors_per_criterion + 1)
        factors = {name: [f"{name[0].upper()}F{number}" for number in numbers] for name in CRITERIA}
        request["factors"] = {name: [{"id": each, "label": each} for each in ids] for name, ids in factors.items()}

    # Members see the same merit in a bidder, give or take two steps.
    merits = {bid["bidder"]: draw.randint(2, 6) for bid in request["bids"]}
    columns = [factor for ids in factors.values() for factor in ids]
    request["members"] = [
        {
            "id": f"Member {number}",
            "expert": number % 2 == 1,
            "importance": {name: draw.choices(TERMS[2:7], k=len(ids) - 1) for name, ids in factors.items()},
            "ratings": {
                bidder: dict(zip(columns, draw.choices(TERMS[merit - 2 : merit + 3], k=len(columns)), strict=True))
                for bidder, merit in merits.items()
            },
        }
        for number in range(1, members + 1)
    ]
    return request


def point_tender(bids: int, members: int, items: int = 5, *, seed: int = 0) -> dict[str, Any]:
    """A tally request with every cell filled."""
    draw = random.Random(seed)
    offers, ids = tender(bids, 0, seed=seed)["bids"], [f"item-{number}" for number in range(1, items + 1)]
    return {
        "title": "A simulated tender",
        "award_method": "rank_sum",
        "tally": {"items": [{"id": item, "points": 20} for item in ids]},
        "bids": offers,
        "members": [
            {
                "id": f"Member {number}",
                "scores": {bid["bidder"]: {item: draw.randint(130, 190) / 10 for item in ids} for bid in offers},
            }
            for number in range(1, members + 1)
        ],
    }


def formula_tender(bids: int, members: int, *, seed: int = 0) -> dict[str, Any]:
    """Price by lowest over own, with a minimum, and a reason for every score."""
    request = point_tender(bids, members, seed=seed) | {"award_method": "total_score"}
    items = request["tally"]["items"]
    reasons = {bid["bidder"]: {item["id"]: "A simulated reason." for item in items} for bid in request["bids"]}
    items[0]["minimum"] = 14
    items.append({"id": "price", "points": 150, "kind": "price", "formula": {"rule": "lowest_over_own"}})
    members_with_reasons = [member | {"reasons": reasons} for member in request["members"]]
    return request | {"members": members_with_reasons, "consensus": {"reasons": reasons}}


def lots(count: int, bids: int, members: int, allocation: str, *, seed: int = 0) -> dict[str, Any]:
    """A procurement in which every bidder bids on every lot, and may win two."""
    tenders = [formula_tender(bids, members, seed=seed * count + n) | {"title": f"Lot {n + 1}"} for n in range(count)]
    return {"lots": tenders, "max_lots_per_bidder": 2, "allocation": allocation}


# Ten bids and nine members through HTTP: the route, the tender, and the most milliseconds without and with firmness.
TARGETS = {
    "Tally by rank sum": ("/v1/contractors/tally", point_tender, (3, 100)),
    "Tally with a price formula and reasons": ("/v1/contractors/tally", formula_tender, (3, 100)),
    "BFPM": ("/v1/contractors/rank", tender, (3, 100)),
}
