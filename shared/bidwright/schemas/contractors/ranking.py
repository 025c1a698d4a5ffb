"""A ranking by the Bayesian fuzzy prospect model, with every intermediate value."""

from typing import Literal

from pydantic import ConfigDict, Field, RootModel

from bidwright.schemas.base import Schema, optional
from bidwright.schemas.contractors.award import Result
from bidwright.schemas.contractors.rules import Constants
from bidwright.schemas.contractors.tally import TallyResponse
from bidwright.schemas.contractors.terms import AwardMethod, ComparedMethod, Criterion

Source = Literal["bid", "stated", "votes"]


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


AnyResult = RankResponse | TallyResponse


class RankAnswer(RootModel[AnyResult]):
    """What `/rank` answers."""

    model_config = ConfigDict(defer_build=True)

    root: AnyResult = Field(description="A ranking or, for a tender without ratings, its tally.")
