"""A filled tender for templates and forms: the paper's bids and weights, with made-up members' sheets."""

from bidwright.schemas.contractors.rules import DEFAULT_FACTORS
from bidwright.schemas.contractors.tender import Bid, Member, RankRequest
from bidwright.schemas.contractors.terms import CRITERIA, TERM_NAMES, Term

# Price, months, quality commitment, and the terms nearest to the paper's chances on duration, cost and quality.
_BIDS: dict[str, tuple[float, float, float, list[Term]]] = {
    "A": (177_072_000, 37, 18.8, ["HVH", "H", "HVH"]),
    "B": (173_121_000, 36, 20.86, ["FH", "FH", "FH"]),
    "C": (170_884_000, 40, 19.87, ["VH", "F", "H"]),
    "D": (178_937_000, 34, 19.58, ["F", "VH", "H"]),
    "E": (175_393_000, 37, 19.87, ["HVH", "H", "H"]),
}
_LEANINGS = (0, -1, 0, 1, 0, 0, -1)


def example_tender() -> RankRequest:
    return RankRequest(
        title="Transit station (members' sheets are made up)",
        currency="TWD",
        budget=199_000_000,
        planned_months=40,
        weights={"duration": 40, "cost": 30, "quality": 30},
        bids=[
            Bid(bidder=bidder, price=price, months=months, commitment_pct={"quality": quality})
            for bidder, (price, months, quality, _) in _BIDS.items()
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
            for row, (bidder, (*_, terms)) in enumerate(_BIDS.items(), 1)
        },
    )


def _near(term: Term, turn: int) -> Term:
    scale = list(TERM_NAMES)
    return scale[min(scale.index(term) + _LEANINGS[turn % len(_LEANINGS)], len(scale) - 1)]
