"""What an owner publishes before bids are opened: the rules for ratings, those for point sheets, and the limits."""

from typing import Annotated, Literal

from pydantic import Field

from bidwright.schemas.base import Name, Schema, optional
from bidwright.schemas.contractors.terms import MAX_BIDS, MAX_FACTORS, MAX_ITEMS, MAX_LOTS, AwardMethod, Criterion

Money = Annotated[float, Field(ge=0.01, le=1e18)]
Time = Annotated[float, Field(ge=0.01, le=100_000)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Triangle = Annotated[list[Annotated[float, Field(ge=0.001, le=1000)]], Field(min_length=3, max_length=3)]
FuzzyRow = Annotated[list[Triangle], Field(min_length=3, max_length=3)]
ChancePair = Annotated[list[Annotated[float, Field(ge=0.01, le=0.99)]], Field(min_length=2, max_length=2)]
Preset = Literal["tender", "paper"]


class Factor(Schema):
    """Something that bears on whether a bidder will deliver what it promised."""

    id: Name = Field(description="The key under which members rate it. Unique across the three criteria.")
    label: Name = Field(description="What a member sees.")
    sustainability: bool = Field(False, description="Whether it counts towards the sustainability share.")


Factors = Annotated[list[Factor], Field(min_length=1, max_length=MAX_FACTORS)]
FactorWeights = Annotated[dict[Name, Weight], Field(max_length=MAX_FACTORS)]

# Table 2 of the paper.
DEFAULT_FACTORS: dict[Criterion, list[Factor]] = {
    "duration": [
        Factor(id="DF1", label="Technical ability and creativity", sustainability=True),
        Factor(id="DF2", label="Qualified staff"),
        Factor(id="DF3", label="Planning and control"),
        Factor(id="DF4", label="Management of safety, health and environment", sustainability=True),
        Factor(id="DF5", label="Financial capacity"),
        Factor(id="DF6", label="Capacity to deliver on time"),
        Factor(id="DF7", label="Labour relations"),
    ],
    "cost": [
        Factor(id="CF1", label="Volume of contracts carried out"),
        Factor(id="CF2", label="Reputation and standing in the industry"),
        Factor(id="CF3", label="Past performance"),
        Factor(id="CF4", label="Soundness of the price"),
    ],
    "quality": [
        Factor(id="QF1", label="Materials and equipment, green building mark", sustainability=True),
        Factor(id="QF2", label="After-sales service and community facilities", sustainability=True),
        Factor(id="QF3", label="Warranty, waste reduction and energy saving", sustainability=True),
        Factor(id="QF4", label="Management organisation"),
        Factor(id="QF5", label="Cooperation and subcontracting"),
    ],
}


class UtilityOverride(Schema):
    """Constants of one utility curve (Eq. 18) that differ from the preset's. 0.25 means a commitment of 25%."""

    low: float | None = optional("The commitment whose utility is 0.", ge=-10, le=10)
    high: float | None = optional("The commitment whose utility is 1000. More earns nothing.", ge=-10, le=10)
    rho: float | None = optional("Risk tolerance: positive is cautious, negative is bold.", ge=-1000, le=1000)


class Parameters(Schema):
    """A preset, and any constants that differ from it."""

    preset: Preset = Field("tender", description="`tender` suits real bids; `paper` has the published constants.")
    utility: dict[Criterion, UtilityOverride] = Field(default_factory=dict, description="Curves, by criterion.")
    neutral_vote: float | None = optional("The centroid of votes that means no difference.", ge=0, le=10)
    alpha: float | None = optional("Prelec's alpha (Eq. 2).", ge=0.01, lt=1)
    beta: float | None = optional("Prelec's beta (Eq. 2).", ge=0.01, le=100)
    joints: ChancePair | None = optional("The two chances at which the posterior leaves the prior (Eq. 15a).")
    fixed_points: ChancePair | None = optional("The low and the high chance that are taken as they are (Eq. 15d).")


class UtilityCurve(Schema):
    """The constants of Eq. 18 for one criterion."""

    low: float = Field(description="The commitment whose utility is 0.")
    high: float = Field(description="The commitment whose utility is 1000.")
    rho: float = Field(description="Risk tolerance.")


class Constants(Schema):
    """Every constant that was used. It can be sent back as a tender's `parameters`."""

    preset: Preset = Field(description="The preset that supplied whatever the tender did not state.")
    utility: dict[Criterion, UtilityCurve] = Field(description="The utility curve of each criterion.")
    neutral_vote: float = Field(description="The centroid of votes that means no difference.")
    alpha: float = Field(description="Prelec's alpha.")
    beta: float = Field(description="Prelec's beta.")
    joints: list[float] = Field(description="The two chances at which the posterior leaves the prior.")
    fixed_points: list[float] = Field(description="The low and the high chance that are taken as they are.")


class Formula(Schema):
    """Computes an item's points from the bid's price or time."""

    rule: Literal["lowest_over_own", "from_lowest", "between"] = Field(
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
    scale: float | None = optional(
        "Members and the consensus mark it from 0 to this, and a mark earns its share of the points.", ge=1, le=1000
    )
    kind: Literal["technical", "price", "time", "presentation"] = Field(
        "technical", description="What it is about. An item with a formula is about `price` or `time`."
    )
    minimum: float | None = optional("A bid with fewer points on this item, as the members' mean, cannot win.", ge=0)
    formula: Formula | None = optional("Its points are computed, and nobody can type them.")

    @property
    def name(self) -> str:
        return self.label or self.id

    @property
    def top_mark(self) -> float:
        """The most that a member can enter for it."""
        return self.scale or self.points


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


class LotRules(Schema):
    """How the lots of one procurement are shared out among the bidders."""

    max_lots_per_bidder: int | None = optional("The most lots that one bidder may win.", ge=1, le=MAX_LOTS)
    allocation: Literal["in-order", "best-combination"] = Field(
        "in-order",
        description="`in-order` gives each lot, as listed, to its best bid that is under the cap. `best-combination` "
        "awards as many lots as can be, with the best sum of the values that the method ranks by.",
    )


class Rules(Schema):
    """The part of a tender that the rules digest covers."""

    currency: Name | None = optional("The currency of all amounts.")
    budget: Money | None = optional("The owner's budget, against which prices are measured.")
    planned_months: Time | None = optional("The owner's planned time. A tender uses months or days throughout.")
    planned_days: Time | None = optional("The owner's planned time in calendar days.")
    award_method: AwardMethod = Field("bfpm", description="The one binding result. All others are comparisons.")
    jurisdiction: Literal["taiwan", "uk", "us"] | None = optional(
        "`taiwan` checks the committee and the items against its rules. Under any, a loser reads the winner's "
        "`overall` reason; under `uk`, all the reasons on the winner; under `us`, not the winner's scores by item."
    )
    pass_mark: float | None = optional(
        "A bid below it cannot win. Under a tally it applies to the members' mean points, without those from a "
        "formula, and otherwise to the value. Under `lowest_bid` that is the BFPM value if there are `weights`.",
        ge=0,
        le=1e8,
    )
    shortlist: int | None = optional(
        "So many of the best bids go on to the next stage, and none wins.", ge=1, le=MAX_BIDS
    )
    shortlist_tie: Literal["all_go_on", "draw"] = Field(
        "all_go_on", description="For bids that still tie at the cut of a shortlist after any `tie_break`."
    )
    lot_rules: LotRules | None = optional("For one of several lots: the cap on each bidder. State it on every lot.")
    max_price: Money | None = optional("A dearer bid cannot win.")
    max_months: Time | None = optional("A slower bid cannot win.")
    max_days: Time | None = optional("A slower bid cannot win.")
    weights: dict[Criterion, Weight] | None = optional("The weight of all three criteria, on any scale.")
    fuzzy_weights: dict[Criterion, FuzzyRow] | None = optional(
        "In place of `weights`: how many times more each criterion matters than duration, cost and quality, "
        "each as [least, likeliest, most] (Eq. 19)."
    )
    factors: dict[Criterion, Factors] = Field(
        default_factory=dict, description="The tender's own factors. A criterion left out has the paper's."
    )
    factor_weights: dict[Criterion, FactorWeights] = Field(
        default_factory=dict, description="The weight of each factor on any scale, in place of members' `importance`."
    )
    parameters: Parameters = Field(default_factory=Parameters, description="The constants of the method.")
    tally: TallyRules | None = optional("The rules for point sheets.")

    @property
    def has_weights(self) -> bool:
        return bool(self.weights or self.fuzzy_weights)

    @property
    def time_unit(self) -> str | None:
        """Months or days, if the rules state any time."""
        if self.planned_months or self.max_months:
            return "months"
        return "days" if self.planned_days or self.max_days else None

    @property
    def planned_time(self) -> float | None:
        """The planned time, in months or days."""
        return self.planned_months or self.planned_days

    def factors_in_use(self) -> dict[Criterion, list[Factor]]:
        """The tender's own factors, and the paper's for each criterion that has none."""
        return DEFAULT_FACTORS | self.factors

    def factor_ids(self) -> dict[Criterion, list[str]]:
        """The ids of the factors in use, by criterion."""
        return {criterion: [factor.id for factor in group] for criterion, group in self.factors_in_use().items()}
