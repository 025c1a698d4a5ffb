"""A ranking by the Bayesian fuzzy prospect model, with every intermediate value."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Schema, optional
from bidwright.schemas.contractors.award import Reranking, Result
from bidwright.schemas.contractors.rules import Constants
from bidwright.schemas.contractors.tally import TallyResponse
from bidwright.schemas.contractors.terms import AwardMethod, ComparedMethod, Criterion

Source = Literal["bid", "stated", "votes"]
Verdict = Literal["clear", "too-close-to-call", "no-eligible-bid", "comparison-only"]


class CriterionResult(Schema):
    """One bid on one criterion, from promise to prospect."""

    commitment_pct: float = Field(description="By how many percent it beats the plan, budget or specification.")
    source: Source = Field(description="Where the commitment came from. For quality, `bid` means 0.")
    centroid: float | None = optional("The centroid of the members' votes, from 0 to 10 (Eq. 20).")
    difference_pct: float | None = optional("The difference from the reference bidder that the votes give.")
    utility: float = Field(description="What the commitment is worth if kept, at most 1000 (Eq. 18).")
    factor_success: dict[str, float] | None = optional("The chance of delivery by factor, if rated (Eq. 12-13).")
    success: float = Field(description="The chance of delivery (Eq. 14).")
    prior: float = Field(description="That chance as people weigh it (Eq. 2).")
    posterior: float = Field(description="That chance as informed people weigh it (Eq. 15b).")
    prospect: float = Field(description="Utility times posterior, or times 2 - posterior if utility is negative.")


class ComparedPlace(Schema):
    """A bid's place under another method."""

    value: float = Field(description="The price, the weighted utility (MCDM) or the value on priors (MCPM).")
    rank: int = Field(description="1 is best.")


class RankedBid(Schema):
    """One bid under BFPM."""

    bidder: str = Field(description="The bidder's name.")
    rank: int = Field(description="1 is best. Values within 1e-6 share a rank, and barred bids come last.")
    value: float = Field(description="The weighted sum of its prospects (Eq. 21).")
    barred: list[str] = Field(description="Each published rule that keeps it from winning.")
    criteria: dict[Criterion, CriterionResult] = Field(description="The working for each criterion.")
    compared: dict[ComparedMethod, ComparedPlace] = Field(description="Its place under the paper's other methods.")


class PrelecPair(Schema):
    """The constants of one Prelec curve."""

    alpha: float = Field(description="Its curvature.")
    beta: float = Field(description="Its elevation.")


class Sustainability(Schema):
    """How much of the judgement rests on sustainability."""

    factors: list[str] = Field(description="The factors that are marked.")
    by_criterion: dict[Criterion, float] = Field(description="Their share of each criterion that has factor weights.")
    share: float | None = Field(description="Their share of all weight; null if a needed factor weight is unknown.")


class WeightChange(Schema):
    """The least change of criterion weights with which the winner no longer wins."""

    moved: float = Field(description="The share of all weight that has to move, from 0 to 1.")
    weights: dict[Criterion, float] = Field(description="The nearest such weights, to five places.")
    winner: str | None = Field(description="Who wins with them; null if no bid passes, or if others tie.")


class WinningPrice(Schema):
    """What a loser would have had to bid, all else being equal."""

    bidder: str = Field(description="The bidder.")
    price: float | None = Field(description="The highest price at which it wins; null if no price would do.")
    note: str | None = optional("Why no price would do.")


class RatingStep(Schema):
    """The effect of every member moving one step on every factor of a criterion."""

    bidder: str = Field(description="The bidder.")
    criterion: Criterion = Field(description="The criterion.")
    value: float = Field(description="The value that a step down costs; at the bottom, that a step up earns.")
    money: float | None = Field(description="The price rise that costs as much; null if price does not count.")


class Robustness(Schema):
    """How firm the BFPM result is. Advice for the committee, never for bidders."""

    verdict: Verdict = Field(
        description="`clear` when the winner is first in at least 95% of resamples. `comparison-only` when another "
        "method binds: every field here then concerns BFPM, and none the award."
    )
    statement: str = Field(description="The verdict in plain words.")
    resamples: int = Field(description="How many were drawn: 2,000, or fewer for a very large tender.")
    first_place: dict[str, float] = Field(description="Each bidder's share of first places. Ties are split.")
    without_member: list[Reranking] = Field(description="The ranking without each member.")
    without_bidder: list[Reranking] = Field(description="The ranking without each bidder.")
    weight_change: WeightChange | None = Field(description="Null if no weights change the winner, or none wins.")
    winning_prices: list[WinningPrice] = Field(description="For each loser.")
    rating_steps: list[RatingStep] = Field(description="For each bid and criterion.")


class RankResponse(Result):
    """`award` and `winner` give the binding result, and `bids` the BFPM ranking with its working."""

    comparisons: list[AwardMethod] = Field(description="The methods in this answer that do not bind.")
    parameters: Constants = Field(description="Every constant that was used.")
    outer_curves: dict[Literal["low", "high"], PrelecPair] = Field(description="Solved from them (Eq. 15a, 15d).")
    weights: dict[Criterion, float] = Field(description="The criterion weights, summing to 1.")
    factor_weights: dict[Criterion, dict[str, float]] = Field(description="For each criterion that has them.")
    sustainability: Sustainability = Field(description="The sustainability factors and their share of the weight.")
    bids: list[RankedBid] = Field(description="Every evaluated bid, best first under BFPM.")
    tally: TallyResponse | None = optional("The count of the point sheets, if the tender has them.")
    robustness: Robustness | None = optional("If it was asked for.")
