"""The rules as they are published, and what follows from them."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Schema, optional, with_example
from bidwright.schemas.contractors.rules import Rules
from bidwright.schemas.contractors.tender import RANK_EXAMPLE, Tender


class RulesRequest(Tender):
    """A tender at any stage. It needs no bids."""

    model_config = with_example(RANK_EXAMPLE | {"bids": [], "step_worth_pct": 8})

    step_worth_pct: float | None = optional(
        "Give the weights that make a rating step, or a point, worth so many percent of the price. Without it, "
        "5 for a step and 2 for a point.",
        ge=0.01,
        le=100,
    )


class Worth(Schema):
    """How much more a bid may ask, for one advantage, and still draw level."""

    of: Literal["step", "newcomer", "point", "item", "time"] = Field(
        description="A rating step, a track record over none, a point, a whole item, or a day or month saved."
    )
    subject: str | None = optional("The criterion or item, where it is not all of them.")
    label: str = Field(description="The advantage in words.")
    money: float | None = Field(description="Null where no price is known yet, or no price makes up for it.")
    share: float | None = Field(description="The same as a share of `price`.")


class Reweighting(Schema):
    """The rules that give a step or a point the worth that was asked for."""

    worth_pct: float = Field(description="That worth, in percent of the price.")
    weights: dict[str, float] | None = optional("By criterion, summing to 100; or the points of each item.")
    value_per_point: float | None = optional("Under `adjusted_price`.")
    statement: str = Field(description="The same in words, or why no weights would do.")


class Consequences(Schema):
    """What the rules trade for what."""

    price: float | None = Field(description="The price at which worth is measured: the estimate or the budget.")
    worth: list[Worth] = Field(description="Empty where nothing is traded against the price.")
    price_counts_from: float | None = Field(description="A price under this earns nothing more.")
    price_counts_to: float | None = Field(description="A price over this loses nothing more.")
    statements: list[str] = Field(description="The main consequences in words.")
    reweighting: Reweighting | None = optional("Where the method has weights to change.")


class PublishedRules(Schema):
    """The rules with every default filled in, their digest, and their consequences."""

    rules_digest: str = Field(description="SHA-256 of `canonical`. Publish it before bids are opened.")
    canonical: str = Field(description="The rules as the one line of JSON that is hashed.")
    rules: Rules = Field(description="The same rules, readable.")
    in_words: list[str] = Field(description="How the winner is found, as a bidder is told.")
    consequences: Consequences = Field(description="To read before publishing. The digest does not cover them.")
