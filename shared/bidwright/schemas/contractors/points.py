"""The rules for point sheets: their items, price and time formulas, and how they are counted."""

from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Name, Schema, optional
from bidwright.schemas.contractors.terms import MAX_ITEMS, FormulaRule


class Formula(Schema):
    """Computes an item's points from the bid's price or time."""

    rule: FormulaRule = Field(
        description="With W the item's points, P the bid's price or time and L the lowest among the bids that may "
        "win: `lowest_over_own` is W x L / P, `from_lowest` is W x (2 - P / L), and `between` runs straight from W at "
        "`full_at` to 0 at `zero_at`."
    )
    full_at: float | None = optional("For `between`: the price or time that earns all the points.", ge=0, le=1e18)
    zero_at: float | None = optional("For `between`: the price or time that earns none.", ge=0, le=1e18)
    negative: bool = Field(False, description="For `from_lowest`: over twice the lowest, points go below zero.")


class Item(Schema):
    """One line of a point sheet."""

    id: Name = Field(description="The key under which members score it.")
    label: Name | None = optional("What a member sees.")
    points: float = Field(ge=0.01, le=1e6, description="The most that a bid can get on it.")
    kind: Literal["technical", "price", "time", "presentation"] = Field(
        "technical", description="What it is about. An item with a formula is about `price` or `time`."
    )
    minimum: float | None = optional("A bid with fewer points on this item, as the members' mean, cannot win.", ge=0)
    formula: Formula | None = optional("Its points are computed, and nobody can type them.")

    @property
    def name(self) -> str:
        return self.label or self.id


class TallyRules(Schema):
    """How point sheets are counted. `award_method` picks the arithmetic."""

    items: list[Item] = Field(
        default_factory=list, max_length=MAX_ITEMS, description="Not needed when each bid states its `score`."
    )
    committee_score: Literal["mean", "sum"] = Field("mean", description="How members' totals are combined.")
    decimals: int | None = optional("Round the committee's score, half up, to so many places.", ge=0, le=6)
    equal_ranks: Literal["1224", "1223", "average"] = Field(
        "1224", description="How one member's equal totals become ranks: 1-2-2-4, 1-2-2-3 or 1-2.5-2.5-4."
    )
    tie_break: Literal["lots", "evaluate_again", "heaviest_item", "first_places"] = Field(
        "lots", description="The one option tried on a tie for first place. `first_places` is for `rank_sum` only."
    )
    scale_to_best: bool = Field(
        False, description="Multiply the members' points so that the best bid gets all, as the World Bank does."
    )
    value_per_day: float | None = optional(
        "What a day is worth in money, for `adjusted_score` and `adjusted_price`.", ge=0, le=1e15
    )
    value_per_point: float | None = optional("What a point is worth in money, for `adjusted_price`.", ge=0, le=1e15)

    @property
    def judged(self) -> list[Item]:
        """The items that members score."""
        return [item for item in self.items if not item.formula]

    @property
    def has_minimums(self) -> bool:
        return any(item.minimum for item in self.items)

    def computed(self, kind: str) -> Item | None:
        """The item whose formula scores the price, or the time."""
        return next((item for item in self.items if item.formula and item.kind == kind), None)
