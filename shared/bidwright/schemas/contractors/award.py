"""What a ranking and a tally have in common."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Schema, optional
from bidwright.schemas.contractors.firmness import Robustness
from bidwright.schemas.contractors.terms import AwardMethod

FindingCode = Literal[
    "abnormally_low_price",
    "abnormally_short_time",
    "benchmark_from_bids",
    "bid_barred",
    "bid_excluded",
    "comparison_only",
    "consensus_outside_range",
    "contradictory_comparisons",
    "criterion_did_not_separate",
    "difference_unresolved",
    "experts_not_stated",
    "item_share",
    "member_absent",
    "member_rates_alike",
    "member_withdrawn",
    "members_disagree",
    "methods_disagree",
    "missing_terms",
    "no_quorum",
    "over_budget",
    "over_planned_time",
    "price_far_below_others",
    "price_not_used",
    "price_points_out_of_order",
    "rank_reversal",
    "reason_missing",
    "small_committee",
    "tie",
    "time_not_used",
    "too_few_experts",
]
TenderFinding = Finding[FindingCode]
Outcome = Literal["winner", "tie", "evaluate-again", "lots-required", "no-eligible-bid"]


class Standing(Schema):
    """A bid's place under one method."""

    bidder: str = Field(description="The bidder's name.")
    rank: int = Field(description="1 is best. Equal bids share a rank, and barred bids come after all others.")
    value: float | None = Field(description="What the method ranks by; null if it lacks a price or any points.")
    price: float | None = Field(description="The bid's price, if it has one.")
    months: float | None = optional("The promised time, where a tally counts it.")
    days: float | None = optional("The same in calendar days.")
    barred: list[str] = Field(description="Each published rule that keeps it from winning.")


class Award(Schema):
    """The result under one method."""

    method: AwardMethod = Field(description="The method.")
    outcome: Outcome = Field(description="Whether there is a winner and, if not, what has to happen.")
    winner: str | None = Field(description="The winning bidder, if there is one.")
    tied: list[str] = Field(description="The bidders who share first place, if there is no winner.")
    drew_lots: list[str] | None = optional("The bidders who tied, if lots gave the winner.")
    statement: str = Field(description="The outcome in one sentence.")
    standings: list[Standing] = Field(description="Every evaluated bid, best first.")


class Removal(Schema):
    """An excluded bid, or a member who was absent or withdrawn."""

    name: str = Field(description="The bidder or the member.")
    reason: str = Field(description="The reason given.")


class SheetCount(Schema):
    """How much of the committee stands behind a result."""

    counted: int = Field(description="The members whose sheets count.")
    listed: int = Field(description="All members, with those absent or withdrawn.")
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


class Identified(Heading):
    """What ties a confidential result to its input."""

    input_digest: str = Field(description="SHA-256 of the tender, whatever the order of bids, members or keys.")


class Result(Identified):
    """The part of an answer that does not depend on the kind of sheet."""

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
