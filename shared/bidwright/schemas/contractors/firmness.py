"""How firm an award is."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Schema, optional
from bidwright.schemas.contractors.terms import Criterion

Verdict = Literal["clear", "too-close-to-call", "too-few-sheets", "no-eligible-bid", "comparison-only"]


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
        "there are none to resample, or under half of the committee's. Only release 0.1.0 wrote `comparison-only`."
    )
    statement: str = Field(description="The verdict in plain words.")
    resamples: int = Field(description="How many were drawn: 2,000, fewer for a very large tender, or none.")
    first_place: dict[str, float] = Field(description="Each bidder's share of first places. Ties are split.")
    without_member: list[Reranking] = Field(description="The ranking without each member.")
    without_bidder: list[Reranking] = Field(description="The ranking without each bidder.")
    weight_change: WeightChange | None = Field(description="Null if no weights change the winner, or there are none.")
    winning_prices: list[WinningPrice] = Field(description="For each loser.")
    rating_steps: list[RatingStep] = Field(description="For each bid and criterion, where ratings give the value.")
