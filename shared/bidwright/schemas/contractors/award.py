"""What a ranking and a tally have in common: the award, its findings and how firm it is."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Schema, optional
from bidwright.schemas.contractors.rules import LotRules
from bidwright.schemas.contractors.terms import AwardMethod, Criterion

FindingCode = Literal[
    "abnormally_low_price",
    "abnormally_short_time",
    "all_rivals_excluded",
    "benchmark_from_bids",
    "bid_barred",
    "bid_excluded",
    "comparison_only",
    "consensus_outside_range",
    "consensus_overturns_members",
    "contradictory_comparisons",
    "criterion_did_not_separate",
    "difference_unresolved",
    "experts_not_stated",
    "file_not_matched",
    "identical_prices",
    "item_share",
    "marks_look_like_scale",
    "member_absent",
    "member_rates_alike",
    "member_withdrawn",
    "members_disagree",
    "methods_disagree",
    "missing_terms",
    "no_quorum",
    "odd_total",
    "over_budget",
    "over_planned_time",
    "price_far_below_others",
    "price_not_used",
    "price_points_out_of_order",
    "rank_reversal",
    "rules_changed",
    "reason_missing",
    "single_bid",
    "single_scorer",
    "small_committee",
    "tie",
    "time_not_used",
    "too_few_experts",
    "winner_over_estimate",
]
TenderFinding = Finding[FindingCode]
Outcome = Literal[
    "winner",
    "tie",
    "evaluate-again",
    "lots-required",
    "no-eligible-bid",
    "prices-sealed",
    "shortlist",
    "awaits-other-lot",
    "unallocated",
]


Verdict = Literal[
    "clear",
    "too-close-to-call",
    "too-few-sheets",
    "uncontested",
    "check-the-marks",
    "no-eligible-bid",
    "comparison-only",
]


class Reranking(Schema):
    """The result with one member or bidder left out."""

    without: str = Field(description="Who is left out.")
    winner: str | None = Field(description="Who would win.")
    ranking: list[str] = Field(description="The bids that could win, best first.")
    note: str | None = optional("Anything that qualifies it.")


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
    """How firm the result is under the method that binds. Advice for the committee, never for bidders."""

    verdict: Verdict = Field(
        description="`clear` when the winner is first in at least 95% of resamples. `too-few-sheets` when "
        "there are none to resample, or under half of the committee's. `uncontested` for a lone bid. "
        "`check-the-marks` in place of `clear`, when points look like marks on a scale. "
        "Only release 0.1.0 wrote `comparison-only`."
    )
    statement: str = Field(description="The verdict in plain words.")
    resamples: int = Field(description="How many were drawn: 2,000, fewer for a very large tender, or none.")
    exact: bool = Field(False, description="Whether they are all the committees that the members can form.")
    first_place: dict[str, float] = Field(description="Each bidder's chance of first place. Ties are split.")
    without_member: list[Reranking] = Field(description="The ranking without each member.")
    without_bidder: list[Reranking] = Field(description="The ranking without each bidder.")
    weight_change: WeightChange | None = Field(description="Null if no weights change the winner, or there are none.")
    winning_prices: list[WinningPrice] = Field(description="For each loser.")
    rating_steps: list[RatingStep] = Field(description="For each bid and criterion, where ratings give the value.")


class PlacedBid(Schema):
    """A bid's place under one method."""

    bidder: str = Field(description="The bidder's name.")
    rank: int = Field(description="1 is best. Equal bids share a rank, and barred bids come after all others.")
    value: float | None = Field(description="What the method ranks by; null if it lacks a price or any points.")
    price: float | None = Field(description="The bid's price, if it has one.")
    months: float | None = optional("The promised time, where a tally counts it.")
    days: float | None = optional("The same in calendar days.")
    barred: list[str] = Field(description="Each published rule that keeps it from winning.")


class PassedOver(Schema):
    """A bid that would have had a lot, but for the cap on each bidder."""

    bidder: str = Field(description="The bidder.")
    why: str = Field(description="The reason in words. It names no other bidder.")


class Award(Schema):
    """The result under one method."""

    method: AwardMethod = Field(description="The method.")
    outcome: Outcome = Field(description="Whether there is a winner and, if not, what has to happen.")
    winner: str | None = Field(description="The winning bidder, if there is one.")
    tied: list[str] = Field(
        description="The bidders who tie: for the award, if there is no winner, or at a shortlist's cut."
    )
    drew_lots: list[str] | None = optional("The bidders who tied, if a draw settled the tie.")
    shortlisted: list[str] | None = optional("For a shortlist: who goes on, best first. A draw may still add to them.")
    passed_over: list[PassedOver] | None = optional("For one of several lots: who would have had it but for the cap.")
    statement: str = Field(description="The outcome in one sentence.")
    why: str | None = optional("What the winner had for it and against it, beside the next bid and the cheapest.")
    standings: list[PlacedBid] = Field(description="Every evaluated bid, best first.")

    @property
    def is_early(self) -> bool:
        """Whether this is a stage before the award: a shortlist, or the quality result while prices are sealed."""
        return self.outcome == "prices-sealed" or self.shortlisted is not None

    @property
    def winning_bid(self) -> PlacedBid | None:
        return next((row for row in self.standings if row.bidder == self.winner), None)

    @property
    def why_passed_over(self) -> dict[str, str]:
        """The reason for each bidder that was passed over for the cap."""
        return {each.bidder: each.why for each in self.passed_over or ()}

    @property
    def chosen(self) -> list[str]:
        """The winner, or those on the shortlist."""
        return [self.winner] if self.winner else self.shortlisted or []


class Removal(Schema):
    """An excluded bid, or a member who was absent or withdrawn."""

    name: str = Field(description="The bidder or the member.")
    reason: str = Field(description="The reason given.")


class SheetCount(Schema):
    """How much of the committee stands behind a result."""

    counted: int = Field(description="The members whose sheets count.")
    listed: int = Field(description="All members, with those absent or withdrawn.")
    specialists: bool | None = optional("True if some members scored only some of the items.")
    statement: str = Field(description="The same in words.")


class MemberResult(Schema):
    """How one member's sheets alone would value the bids."""

    id: str = Field(description="The member.")
    values: dict[str, float] = Field(
        description="By bidder: the member's total points, or the BFPM value with blanks at the committee's mean."
    )
    ranks: dict[str, float] | None = optional("By bidder: the member's rank in a tally.")


class Heading(Schema):
    """What every result and document begins with."""

    title: str | None = optional("The name of the project.")
    currency: str | None = optional("The currency of all amounts.")
    release: str = Field("0.1.0", description="The release of Bidwright that wrote it. The first did not say.")
    method_version: str = Field(description="Changes whenever the same tender could give another result.")
    rules_digest: str = Field(description="SHA-256 of the rules alone. It should equal the published one.")
    lot_rules: LotRules | None = optional("For one of several lots: how they were shared out.")


class Identified(Heading):
    """What ties a confidential result to its input."""

    input_digest: str = Field(description="SHA-256 of the tender, whatever the order of bids, members or keys.")


class Result(Identified):
    """The part of an answer that does not depend on the kind of sheet."""

    quality_digest: str | None = optional(
        "SHA-256 of the rules and of every score but those on the price. It is the same before and after the prices "
        "are opened, unless a score has moved."
    )
    winner: str | None = Field(
        description="The winner in `award`; null on a tie, or if none may win. In a tally, see `binding`."
    )
    award: Award = Field(description="The result that `winner` comes from.")
    members: list[MemberResult] = Field(description="Each member's own view. Confidential.")
    excluded: list[Removal] = Field(description="Bids that were not evaluated.")
    withdrawn: list[Removal] = Field(description="Members whose sheets did not count.")
    absent: list[Removal] = Field(default_factory=list, description="Members who gave no sheet.")
    sheets: SheetCount | None = optional("How many members' sheets count, if there are any.")
    robustness: Robustness | None = optional("How firm the award is, if that was asked for.")
    findings: list[TenderFinding] = Field(description="What the committee should know before it signs.")
