"""The answers to a tender: a ranking by the Bayesian fuzzy prospect model, and the count of point sheets."""

from typing import Literal

from pydantic import ConfigDict, Field, RootModel

from bidwright.schemas.base import Schema, optional
from bidwright.schemas.contractors.award import PlacedBid, Reranking, Result
from bidwright.schemas.contractors.rules import Constants, TallyRules
from bidwright.schemas.contractors.terms import AwardMethod, ComparedMethod, Criterion, TallyMethod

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


class TallyPlace(Schema):
    """A bid's place under another tally, for comparison only."""

    value: float | None = Field(description="What that tally ranks by.")
    rank: int = Field(description="1 is best. No tie option is applied.")


class TalliedBid(PlacedBid):
    """One bid's count."""

    decimal: str | None = Field(description="The exact value, rounded half up to places that tell the bids apart.")
    score: float | None = Field(description="The committee's score, with any computed points; null if there are none.")
    judged: float | None = optional("Where points are also computed or scaled: those that the committee gave.")
    items: dict[str, float] = Field(description="The points that count on each item, after any scaling.")
    first_places: int | None = optional("How many members ranked it first.")
    compared: dict[TallyMethod, TallyPlace] = Field(description="The other tallies that the sheets allow.")

    @property
    def given(self) -> float | None:
        """The points that the committee gave, without those of any formula."""
        return self.score if self.judged is None else self.judged


class TallyResponse(Result):
    """A count of points, prices and times, worked in exact arithmetic."""

    binding: bool = Field(description="False when `award_method` is no tally, so that this is only a comparison.")
    rules: TallyRules = Field(description="The settings that were used.")
    consensus: bool = Field(False, description="Whether the committee's agreed scores bind, and not its members' own.")
    scale: float | None = optional("With `scale_to_best`: what the members' points were multiplied by.")
    bids: list[TalliedBid] = Field(description="Every evaluated bid, best first.")
    without_member: list[Reranking] | None = optional("With `robustness`: the recount without each member.")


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
