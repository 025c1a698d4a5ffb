"""A tender: its rules, its bids and the members' sheets. One file serves every command."""

from typing import Annotated, Any, TypeVar

from pydantic import Field

from bidwright.schemas.base import Name, Schema, optional, with_example
from bidwright.schemas.contractors.rules import Money, Rules, Time
from bidwright.schemas.contractors.terms import MAX_BIDS, MAX_FACTORS, MAX_ITEMS, MAX_MEMBERS, Criterion, Term, Vote

LAST_ROUND = 3  # of evaluation

Reason = Annotated[str, Field(min_length=1, max_length=10_000, pattern=r"^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+$")]
Points = Annotated[float, Field(ge=0, le=1e8)]
# A sheet's keys are plain strings, since each is then looked up among the tender's own names.
Ratings = Annotated[dict[str, Term], Field(max_length=3 * MAX_FACTORS, fail_fast=True)]
Differences = Annotated[dict[Criterion, Vote], Field(fail_fast=True)]
Scores = Annotated[dict[str, Points], Field(max_length=MAX_ITEMS, fail_fast=True)]
Reasons = Annotated[dict[str, Reason], Field(max_length=MAX_ITEMS + 3 * MAX_FACTORS + 4, fail_fast=True)]


def _by_bidder(description: str) -> Any:
    """A field that has an entry for each bidder, and is empty if it is left out."""
    return Field(default_factory=dict, max_length=MAX_BIDS, description=description)


class Bid(Schema):
    """One bidder's offer."""

    bidder: Name = Field(description="The bidder's name.")
    price: Money | None = optional("The price, in the unit of the budget. Not needed where it does not count.")
    price_confirmed: bool | None = optional(
        "Yes if the price is right, though under a tenth or over ten times the rest."
    )
    months: Time | None = optional("The promised time.")
    days: Time | None = optional("The promised time in calendar days.")
    commitment_pct: dict[Criterion, Annotated[float, Field(ge=-1000, le=1000)]] = Field(
        default_factory=dict,
        description="By how many percent the bid beats the plan, the budget or the specification. Without it and "
        "without votes, duration and cost come from the time and the price, and quality is 0.",
    )
    success: dict[Criterion, Annotated[float, Field(ge=0, le=1)]] = Field(
        default_factory=dict, description="The chance of delivery, in place of members' `ratings`."
    )
    score: Points | None = optional("For a tally: the committee's points without any formula's, in place of `scores`.")
    excluded: Reason | None = optional("Why the bid is not evaluated. The bidder will read this text in its debrief.")
    tied: bool | None = optional("For the second try at a tie: yes for the bids that tied. Only they compete.")
    won_draw: bool | None = optional("Yes if the bid won the draw that settled a tie for a shortlist or for a lot.")
    debrief_address: Reason | None = optional("The bidder's addresses and identifier, for the head of its debrief.")
    track_record: Reason | None = optional("The firm's track record, as members are shown it. It changes no result.")

    @property
    def time(self) -> float | None:
        """The promised time, in months or days."""
        return self.months or self.days


class Member(Schema):
    """One committee member's sheets."""

    id: Name = Field(description="The member's name or code.")
    expert: bool | None = optional("Whether the member is an outside expert or scholar.")
    absent: Reason | None = optional("Why the member gave no sheet. The reason stays in the record.")
    withdrawn: Reason | None = optional(
        "Why none of the member's sheets count, such as a conflict of interest with any one bidder. The reason stays "
        "in the record."
    )
    items: list[Name] | None = optional(
        "For a specialist: the only items that the member scores. An item's score is the mean of those who score it.",
        min_length=1,
        max_length=MAX_ITEMS,
    )
    importance: dict[Criterion, Annotated[list[Term], Field(max_length=MAX_FACTORS - 1)]] = Field(
        default_factory=dict, description="How much each factor matters against the next one. `F` means equally."
    )
    ratings: dict[str, Ratings] = _by_bidder(
        "By bidder and factor: how likely success is against failure. `F` suits no track record."
    )
    differences: dict[str, Differences] = _by_bidder(
        "By bidder and criterion: how the offer compares with that of `reference_bidder`."
    )
    scores: dict[str, Scores] = _by_bidder("For a tally: points, or marks on a `scale`, by bidder and item.")
    reasons: dict[str, Reasons] = _by_bidder(
        "By bidder and item, criterion or factor: why the member scored so. For the record only."
    )

    def is_to_score(self, item: str) -> bool:
        """Whether the item is this member's to score. Only a specialist leaves some to others."""
        return not self.items or item in self.items


class Consensus(Schema):
    """What the committee agreed after its members had scored alone."""

    scores: dict[str, Scores] = _by_bidder(
        "The agreed points by bidder and item. They bind in place of the members' own."
    )
    reasons: dict[str, Reasons] = _by_bidder(
        "By bidder and item, criterion, factor or `overall`. The bidder will read this in its debrief. "
        "Under a `jurisdiction` losers can read the winner's too, so leave out trade secrets."
    )
    resolutions: dict[str, Reason] = _by_bidder(
        "By bidder: how a marked difference between members was handled. Bidders may read this text in the summary."
    )


class Tender(Rules):
    """A tender at any stage, even before it has bids."""

    title: Name | None = optional("The name of the project.")
    estimate: Money | None = optional("The owner's own cost estimate. Prices far from it get a finding.")
    bids: list[Bid] = Field(default_factory=list, max_length=MAX_BIDS, description="The bids, in any order.")
    members: list[Member] = Field(default_factory=list, max_length=MAX_MEMBERS, description="The committee.")
    consensus: Consensus | None = optional("The committee's agreed scores and reasons.")
    reference_bidder: Name | None = optional("The bidder against whom `differences` are voted.")
    evaluation_round: int = Field(
        1, ge=1, le=LAST_ROUND, description="For a tally. A tie in round 3 goes straight to a draw."
    )
    tie_evaluated_again: bool = Field(
        False, description="For a tally: these sheets are the second try at a tie. Mark the bids that `tied`."
    )
    lots_won_by: Name | None = optional("After a tie for first place: the bidder who won the draw.")
    prices_sealed: bool = Field(
        False, description="The prices are not open yet. Gives the quality result and its digest, and no winner."
    )
    names_checked: list[Annotated[str, Field(min_length=1, max_length=1000)]] = Field(
        default_factory=list,
        max_length=2000,
        description="Typed texts that seem to name another party, and that you have read and cleared. Give each path "
        "as the refusal does: its ending, from #, makes it lapse when the text changes.",
    )
    unmatched_files: list[Name] = Field(
        default_factory=list,
        max_length=MAX_MEMBERS + 1,
        description="Filled in when files are read: the members whose own files name no tender. Clear it once you "
        "have checked that they are this tender's.",
    )
    published_digest: str | None = optional(
        "The digest of the rules as they were published. The result says if they have changed since.",
        pattern="^[0-9a-f]{64}$",
    )
    proceedings: list[Reason] | None = optional(
        "For the record: what happened on the way, such as when the scoring was closed and why it was reopened.",
        max_length=1000,
    )
    robustness: bool = Field(False, description="Add advice for the committee on how firm the result is.")

    @property
    def is_early(self) -> bool:
        """Whether this is a stage before the award: a shortlist, or the quality result while prices are sealed."""
        return bool(self.shortlist or self.prices_sealed)

    @property
    def is_last_round(self) -> bool:
        """Whether a tie goes straight to a draw."""
        return self.evaluation_round == LAST_ROUND

    @property
    def needs_other_lots(self) -> bool:
        """Whether this is a lot whose winner depends on who wins the others."""
        return bool(self.lot_rules and self.lot_rules.max_lots_per_bidder) and not self.is_early


AnyTender = TypeVar("AnyTender", bound=Tender)

RANK_EXAMPLE: dict[str, Any] = {
    "title": "A made-up depot",
    "budget": 10_000_000,
    "planned_months": 24,
    "weights": {"duration": 0.4, "cost": 0.3, "quality": 0.3},
    "bids": [
        {"bidder": "A", "price": 9_600_000, "months": 22, "success": {"duration": 0.76, "cost": 0.7, "quality": 0.7}},
        {"bidder": "B", "price": 9_100_000, "months": 21, "success": {"duration": 0.55, "cost": 0.5, "quality": 0.6}},
    ],
}
TALLY_EXAMPLE: dict[str, Any] = {
    "title": "A made-up footbridge",
    "award_method": "total_score",
    "pass_mark": 70,
    "tally": {"items": [{"id": "design", "points": 70}, {"id": "price", "points": 30, "kind": "price"}]},
    "bids": [{"bidder": "A", "price": 960_000}, {"bidder": "B", "price": 910_000}],
    "members": [
        {"id": "M1", "scores": {"A": {"design": 61, "price": 22}, "B": {"design": 52.5, "price": 26}}},
        {"id": "M2", "scores": {"A": {"design": 58, "price": 23}, "B": {"design": 55, "price": 25}}},
    ],
}


class RankRequest(Tender):
    """A tender with its bids."""

    model_config = with_example(RANK_EXAMPLE)

    bids: list[Bid] = Field(min_length=1, max_length=MAX_BIDS, description="The bids, in any order.")


class TallyRequest(RankRequest):
    """A tender whose point sheets are to be counted."""

    model_config = with_example(TALLY_EXAMPLE)
