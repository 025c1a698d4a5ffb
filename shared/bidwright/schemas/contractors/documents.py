"""The data for the three documents of an award."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Name, Schema, optional, with_example
from bidwright.schemas.contractors.award import Award, Heading, Identified, MemberResult, Outcome, PlacedBid, SheetCount
from bidwright.schemas.contractors.ranking import RankResponse, TallyResponse
from bidwright.schemas.contractors.tender import RANK_EXAMPLE, RankRequest, Tender
from bidwright.schemas.contractors.terms import AwardMethod

DocumentKind = Literal["record", "summary", "debrief"]


class DocumentsRequest(Schema):
    """A tender, and the documents wanted."""

    model_config = with_example({"tender": RANK_EXAMPLE, "bidder": "B"})

    tender: RankRequest = Field(description="The tender, with either kind of sheet or both.")
    bidder: Name | None = optional("The bidder to debrief. Without one there is no debrief.")
    only: DocumentKind | None = optional("Return this document alone.")


class Resolution(Schema):
    """A marked difference between members, and how it was handled."""

    bidder: str = Field(description="The bidder on whom they differed.")
    difference: str | None = optional("What it was, if the sheets still show it. In the record only.")
    handling: str | None = Field(description="What the committee did; null if that was not recorded.")


class ForBidders(Heading):
    """The beginning of a document that bidders may read."""

    input_digest: str | None = Field(
        None,
        description="Null, except from release 0.1.0. With the tender's digest, a reader could test guesses at who "
        "gave which sheet.",
    )
    sheets: SheetCount | None = optional("How many members' sheets count, if there are any.")


class FullRecord(Identified):
    """Confidential: every sheet, every step and the advice on firmness."""

    award: Award = Field(description="The binding result.")
    tender: Tender = Field(description="The input, with excluded bids and withdrawn members.")
    in_words: list[str] = Field(default_factory=list, description="How the winner is found under the published rules.")
    ranking: RankResponse | None = optional("The BFPM ranking, which holds the tally if the tender has both.")
    tally: TallyResponse | None = optional("The tally of a tender that has no ratings.")
    resolutions: list[Resolution] = Field(default_factory=list, description="How each marked difference was handled.")
    member_codes: dict[str, str] = Field(description="The code that each member has in the summary.")


class Summary(ForBidders):
    """The summary sheet, which bidders may ask to see. Members are coded."""

    award: Award = Field(description="The binding result.")
    members: list[MemberResult] = Field(description="Each member's result for each bidder, under a code.")
    marked_differences: list[str] = Field(description="The bidders on whom members differed markedly.")
    resolutions: list[Resolution] = Field(default_factory=list, description="How each was handled.")
    consensus: bool = Field(False, description="Whether the committee's agreed scores bind, and not its members' own.")
    excluded: list[str] = Field(description="The bidders who were not evaluated.")
    withdrawn_members: int = Field(description="How many members' sheets did not count.")
    absent_members: int | None = optional("How many members gave no sheet, if any.")


class DebriefPart(Schema):
    """One criterion or item of a debrief."""

    name: str = Field(description="The criterion or item.")
    available: float = Field(description="The most that a bid can earn on it.")
    own: float | None = Field(description="What this bid earned; null where it would show one member's sheet.")
    winner: float | None = optional("What the winning bid earned.")
    scale: float | None = optional("The top mark, if the item was marked on a scale. `own` and `winner` are points.")
    computed: bool = Field(False, description="Whether a formula gave the points.")
    explanation: str | None = optional("The committee's agreed reason for this bid's score. Never a single member's.")
    winner_explanation: str | None = optional("The same for the winner's score.")

    @property
    def is_empty(self) -> bool:
        return self.own is None and not self.explanation and not self.winner_explanation


class OverallPlace(Schema):
    """One bid in the overall ranking of a debrief."""

    rank: int = Field(description="1 is best.")
    bidder: str | None = Field(description="Null for any bidder but the reader and the winner.")
    barred: bool = Field(description="Whether a published rule kept it from winning.")


class Debrief(ForBidders):
    """For one bidder: its own result and the winner's, and nothing of other losers or of any single member."""

    bidder: str = Field(description="The bidder addressed.")
    address: str | None = optional("Its addresses and identifier.")
    method: AwardMethod = Field(description="The binding method.")
    outcome: Outcome = Field(description="Whether the tender has a winner.")
    statement: str = Field(description="The bidder's result in one sentence.")
    in_words: list[str] = Field(default_factory=list, description="How the winner is found under the published rules.")
    own: PlacedBid | None = optional("The bid's result, unless it was excluded or the stage is one before the award.")
    winner: PlacedBid | None = optional("The winner's name, price and result.")
    overall_ranking: list[OverallPlace] | None = optional(
        "Under `us`, once there is a winner: the place of every evaluated bid."
    )
    parts: list[DebriefPart] = Field(description="The breakdown. Without what would show one member's sheet.")
    reasons: list[str] = Field(description="Why the bid did not win.")
    explanation: str | None = optional("The committee's agreed reason on the bid as a whole.")
    winner_explanation: str | None = optional("The same for the winning bid.")


class DocumentsResponse(Schema):
    """Hand each document only to its own readers."""

    record: FullRecord | None = optional("For the agency's file.")
    summary: Summary | None = optional("For the minutes.")
    debrief: Debrief | None = optional("For the bidder named in the request.")


class Verification(Schema):
    """A stored result against a fresh calculation."""

    verified: bool = Field(description="Whether the tender gives the stored result.")
    release: str = Field(description="The release that wrote it.")
    wording_checked: bool = Field(description="False for an earlier release: its advice and wording may differ.")
    statement: str = Field(description="What the tender comes to, in one sentence, as this release words it.")
    input_digest: str = Field(description="The digest of the tender.")
    quality_digest: str | None = optional(
        "Where a quality result is checked against the tender with its prices open: the tender's quality digest. Only "
        "that and the rules' digest are then compared."
    )
    differences: list[str] = Field(description="Where the stored result is not the true one: the first 20.")
    notes: list[str] = Field(description="For an earlier release: each fault for which this one would refuse it.")
