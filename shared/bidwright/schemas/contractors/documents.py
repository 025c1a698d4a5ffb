"""The data for the three documents of an award."""

from typing import Literal

from pydantic import ConfigDict, Field

from bidwright.schemas.base import Name, Schema, optional
from bidwright.schemas.contractors.award import Award, Identified, MemberResult, Outcome, Standing
from bidwright.schemas.contractors.ranking import RankResponse
from bidwright.schemas.contractors.tally import TallyResponse
from bidwright.schemas.contractors.tender import RANK_EXAMPLE, RankRequest, Tender
from bidwright.schemas.contractors.terms import AwardMethod

DocumentKind = Literal["record", "summary", "debrief"]


class DocumentsRequest(Schema):
    """A tender, and the documents wanted."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"tender": RANK_EXAMPLE, "bidder": "B"}]})

    tender: RankRequest = Field(description="The tender, with either kind of sheet or both.")
    bidder: Name | None = optional("The bidder to debrief. Without one there is no debrief.")
    only: DocumentKind | None = optional("Return this document alone.")


class FullRecord(Identified):
    """Confidential: every sheet, every step and the advice on firmness."""

    award: Award = Field(description="The binding result.")
    tender: Tender = Field(description="The input, with excluded bids and withdrawn members.")
    ranking: RankResponse | None = optional("The BFPM ranking, which holds the tally if the tender has both.")
    tally: TallyResponse | None = optional("The tally of a tender that has only point sheets.")
    member_codes: dict[str, str] = Field(description="The code that each member has in the summary.")


class Summary(Identified):
    """The summary sheet, which bidders may ask to see. Members are coded."""

    award: Award = Field(description="The binding result.")
    members: list[MemberResult] = Field(description="Each member's result for each bidder, under a code.")
    marked_differences: list[str] = Field(description="The bidders on whom members differed markedly.")
    excluded: list[str] = Field(description="The bidders who were not evaluated.")
    withdrawn_members: int = Field(description="How many members' sheets did not count.")


class DebriefPart(Schema):
    """One criterion or item of a debrief."""

    name: str = Field(description="The criterion or item.")
    available: float = Field(description="The most that a bid can earn on it.")
    own: float = Field(description="What this bid earned.")
    winner: float | None = optional("What the winning bid earned.")


class Debrief(Identified):
    """For one bidder: its own result and the winner's, and nothing of other losers or of any single member."""

    bidder: str = Field(description="The bidder addressed.")
    method: AwardMethod = Field(description="The binding method.")
    outcome: Outcome = Field(description="Whether the tender has a winner.")
    statement: str = Field(description="The bidder's result in one sentence.")
    own: Standing | None = optional("The bid's result, unless it was excluded.")
    winner: Standing | None = optional("The winner's name, price and result.")
    parts: list[DebriefPart] = Field(description="The breakdown. Empty where it would show one member's sheet.")
    reasons: list[str] = Field(description="Why the bid did not win. Other losers' and members' names are withheld.")


class DocumentsResponse(Schema):
    """Hand each document only to its own readers."""

    record: FullRecord | None = optional("For the agency's file.")
    summary: Summary | None = optional("For the minutes.")
    debrief: Debrief | None = optional("For the bidder named in the request.")


class Verification(Schema):
    """A stored result against a fresh calculation."""

    verified: bool = Field(description="Whether the tender gives the stored result.")
    input_digest: str = Field(description="The digest of the tender.")
    differences: list[str] = Field(description="Where figures, ranks, names, digests or codes differ: the first 20.")
    notes: list[str] = Field(description="Sentences in other words, and fields that were not stored: the first 20.")
