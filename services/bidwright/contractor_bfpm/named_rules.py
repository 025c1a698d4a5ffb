"""The common award rules by name, each as a small made-up tender to type over. Templates and forms start from these."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from bidwright.schemas.contractors import CRITERIA, DEFAULT_FACTORS, TERM_NAMES, Bid, Member, RankRequest, Tender, Term

_OFFERS = {
    "Alder": {"price": 960_000, "days": 300},
    "Birch": {"price": 925_000, "days": 330},
    "Cedar": {"price": 810_000, "days": 360},
}
# By bidder and item: the share of the points that the bid earns, and why.
_MARKS = {
    ("Alder", "method"): (0.9, "A full method, with the river works planned around the flood season."),
    ("Alder", "team"): (0.85, "The site manager has built three such bridges."),
    ("Birch", "method"): (0.8, "A sound method, but the lifting plan lacks detail."),
    ("Birch", "team"): (0.75, "An able team, with one such bridge behind it."),
    ("Cedar", "method"): (0.55, "The method does not say how the path stays open."),
    ("Cedar", "team"): (0.7, "The designer is experienced, but no site manager is named."),
}
_LEANINGS = (0, -0.05, 0.05)  # of the three members


# Price, months, quality commitment, and the terms nearest to the paper's chances on duration, cost and quality.
_STATION_BIDS: dict[str, tuple[float, float, float, list[Term]]] = {
    "A": (177_072_000, 37, 18.8, ["HVH", "H", "HVH"]),
    "B": (173_121_000, 36, 20.86, ["FH", "FH", "FH"]),
    "C": (170_884_000, 40, 19.87, ["VH", "F", "H"]),
    "D": (178_937_000, 34, 19.58, ["F", "VH", "H"]),
    "E": (175_393_000, 37, 19.87, ["HVH", "H", "H"]),
}
_STATION_LEANINGS = (0, -1, 0, 1, 0, 0, -1)


class NamedRule(NamedTuple):
    """A common award rule, with an example of it."""

    title: str
    sentence: str
    tender: Callable[[], Tender]
    fields: tuple[str, ...] = ()  # the values that the rule needs, and that only the owner can give


def _footbridge(
    method: str,
    quality: float = 0,
    formula: dict[str, Any] | None = None,
    *,
    offers: tuple[str, ...] = ("price",),
    minimum: float | None = None,
    pass_mark: float | None = None,
    **tally: Any,
) -> Tender:
    """A made-up tender in which the members share out `quality` points, and a formula the rest of 100."""
    judged: list[dict[str, Any]] = [
        {"id": "method", "label": "Design and method", "points": 0.6 * quality, "minimum": minimum},
        {"id": "team", "label": "Team and track record", "points": 0.4 * quality},
    ]
    judged = judged if quality else []
    price = {"id": "price", "label": "Price", "points": 100 - quality, "kind": "price", "formula": formula}
    cells = {name: [(item, _MARKS[name, item["id"]]) for item in judged] for name in _OFFERS}
    reasons = {name: {item["id"]: reason for item, (_, reason) in row} for name, row in cells.items()}

    def scores(leaning: float) -> dict[str, dict[str, float]]:
        return {
            name: {item["id"]: round((part + leaning) * item["points"], 1) for item, (part, _) in row}
            for name, row in cells.items()
        }

    members = [
        {"id": f"M{number}", "scores": scores(leaning), "reasons": reasons}
        for number, leaning in enumerate(_LEANINGS, 1)
    ]
    return Tender.model_validate(
        {
            "title": "A made-up footbridge",
            "currency": "EUR",
            "budget": 1_000_000,
            "planned_days": 365 if "days" in offers else None,
            "award_method": method,
            "pass_mark": pass_mark,
            "tally": {"items": [*judged, price] if formula else judged, **tally} if judged or tally else None,
            "bids": [{"bidder": name} | {offer: own[offer] for offer in offers} for name, own in _OFFERS.items()],
            "members": members if judged else [],
            "consensus": {"reasons": reasons} if judged else None,
        }
    )


def example_tender() -> RankRequest:
    """The paper's transit station: its bids and weights, with made-up members' sheets."""
    return RankRequest(
        title="Transit station (members' sheets are made up)",
        currency="TWD",
        budget=199_000_000,
        planned_months=40,
        weights={"duration": 40, "cost": 30, "quality": 30},
        bids=[
            Bid(bidder=bidder, price=price, months=months, commitment_pct={"quality": quality})
            for bidder, (price, months, quality, _) in _STATION_BIDS.items()
        ],
        members=[_member(number) for number in range(1, 6)],
    )


def _member(number: int) -> Member:
    return Member(
        id=f"M{number}",
        expert=number <= 2,
        importance={
            name: [_near("F", number + 3 * place) for place in range(len(factors) - 1)]
            for name, factors in DEFAULT_FACTORS.items()
        },
        ratings={
            bidder: {
                factor.id: _near(term, number * row + place)
                for name, term in zip(CRITERIA, terms, strict=True)
                for place, factor in enumerate(DEFAULT_FACTORS[name])
            }
            for row, (bidder, (*_, terms)) in enumerate(_STATION_BIDS.items(), 1)
        },
    )


def _near(term: Term, turn: int) -> Term:
    """The term, or the one above or below it as `turn` picks, so that the made-up members differ a little."""
    scale = list(TERM_NAMES)
    return scale[min(scale.index(term) + _STATION_LEANINGS[turn % len(_STATION_LEANINGS)], len(scale) - 1)]


NAMED_RULES: dict[str, NamedRule] = {
    "lowest-over-own": NamedRule(
        "Price and quality: lowest price over own",
        "Members score quality. The price gets its points times the lowest price, divided by the bid's own.",
        partial(_footbridge, "total_score", 40, {"rule": "lowest_over_own"}),
    ),
    "from-lowest": NamedRule(
        "Price and quality: percent above the lowest",
        "Members score quality. A price 10% above the lowest loses 10% of the price points.",
        partial(_footbridge, "total_score", 40, {"rule": "from_lowest"}),
    ),
    "between": NamedRule(
        "Price and quality: between two fixed prices",
        "Members score quality. Price points fall in a straight line between two published prices.",
        partial(_footbridge, "total_score", 40, {"rule": "between", "full_at": 600_000, "zero_at": 1_400_000}),
    ),
    "world-bank": NamedRule(
        "World Bank",
        "As lowest price over own, with the best bid's quality scaled up to all the quality points.",
        partial(_footbridge, "total_score", 40, {"rule": "lowest_over_own"}, scale_to_best=True),
    ),
    "lowest-bid": NamedRule("Lowest bid", "The lowest price wins.", partial(_footbridge, "lowest_bid")),
    "lowest-acceptable": NamedRule(
        "Lowest price technically acceptable",
        "The lowest price wins, among the bids that reach the pass marks.",
        partial(_footbridge, "lowest_bid", 100, minimum=36, pass_mark=60),
    ),
    "a-plus-b": NamedRule(
        "A+B bidding",
        "The lowest sum of the price and the value of the days wins.",
        partial(_footbridge, "adjusted_price", offers=("price", "days"), value_per_day=3000),
        ("tally.value_per_day",),
    ),
    "quality-as-money": NamedRule(
        "Quality as money",
        "Each quality point takes a published sum off the price, and the lowest result wins.",
        partial(_footbridge, "adjusted_price", 100, value_per_point=7000),
        ("tally.value_per_point",),
    ),
    "fixed-price": NamedRule(
        "Fixed price",
        "The owner sets the price, and the best quality wins.",
        partial(_footbridge, "total_score", 100, offers=()),
    ),
    "price-per-point": NamedRule(
        "Price per point",
        "The lowest price for each quality point wins.",
        partial(_footbridge, "price_per_point", 100),
    ),
    "adjusted-score": NamedRule(
        "Adjusted score",
        "The price and the value of the days are divided by the quality points, and the lowest result wins.",
        partial(_footbridge, "adjusted_score", 100, offers=("price", "days"), value_per_day=3000),
        ("tally.value_per_day",),
    ),
    "rank-sum": NamedRule(
        "Rank sum",
        "Each member's points put the bids in order, and the lowest sum of places wins.",
        partial(_footbridge, "rank_sum", 100),
    ),
    "bfpm": NamedRule(
        "Bayesian fuzzy prospect model (BFPM)",
        "Each bid's time, price and quality are weighed by the committee's confidence that it will deliver.",
        example_tender,
        ("weights",),
    ),
}
