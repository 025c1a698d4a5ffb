"""The count of members' point sheets."""

from pydantic import Field

from bidwright.schemas.base import Schema, optional
from bidwright.schemas.contractors.award import Result, Standing
from bidwright.schemas.contractors.firmness import Reranking
from bidwright.schemas.contractors.points import TallyRules
from bidwright.schemas.contractors.terms import TallyMethod


class TallyPlace(Schema):
    """A bid's place under another tally, for comparison only."""

    value: float | None = Field(description="What that tally ranks by.")
    rank: int = Field(description="1 is best. No tie option is applied.")


class TalliedBid(Standing):
    """One bid's count."""

    decimal: str | None = Field(description="The exact value, rounded half up to places that tell the bids apart.")
    score: float | None = Field(description="The committee's score, with any computed points; null if there are none.")
    judged: float | None = optional("Where points are also computed or scaled: those that the committee gave.")
    items: dict[str, float] = Field(description="The points that count on each item, after any scaling.")
    first_places: int | None = optional("How many members ranked it first.")
    compared: dict[TallyMethod, TallyPlace] = Field(description="The other tallies that the sheets allow.")


class TallyResponse(Result):
    """A count of points, prices and times, worked in exact arithmetic."""

    binding: bool = Field(description="False when `award_method` is no tally, so that this is only a comparison.")
    rules: TallyRules = Field(description="The settings that were used.")
    consensus: bool = Field(False, description="Whether the committee's agreed scores bind, and not its members' own.")
    scale: float | None = optional("With `scale_to_best`: what the members' points were multiplied by.")
    bids: list[TalliedBid] = Field(description="Every evaluated bid, best first.")
    without_member: list[Reranking] | None = optional("With `robustness`: the recount without each member.")
