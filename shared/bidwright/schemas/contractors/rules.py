"""What an owner publishes before bids are opened."""

from typing import Annotated, Literal

from pydantic import Field

from bidwright.schemas.base import Name, Schema, optional
from bidwright.schemas.contractors.terms import MAX_FACTORS, MAX_ITEMS, AwardMethod, Criterion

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


class Item(Schema):
    """One line of a member's point sheet."""

    id: Name = Field(description="The key under which members score it.")
    label: Name | None = optional("What a member sees.")
    points: float = Field(ge=0.01, le=1e6, description="The most that a member can give.")
    kind: Literal["technical", "price", "presentation"] = Field(
        "technical", description="Price and presentation are marked because the law may limit their share."
    )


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
    value_per_day: float | None = optional("What a day is worth in money, for `adjusted_score`.", ge=0, le=1e15)


class Rules(Schema):
    """The part of a tender that the rules digest covers."""

    currency: Name | None = optional("The currency of all amounts.")
    budget: Money | None = optional("The owner's budget, against which prices are measured.")
    planned_months: Time | None = optional("The owner's planned time. A tender uses months or days throughout.")
    planned_days: Time | None = optional("The owner's planned time in calendar days.")
    award_method: AwardMethod = Field("bfpm", description="The one binding result. All others are comparisons.")
    pass_mark: float | None = optional(
        "A bid below it cannot win. It applies to the value under `award_method` (the BFPM value under "
        "`lowest_bid`), or under a tally to the members' mean points.",
        ge=0,
        le=1e8,
    )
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

    def factors_in_use(self) -> dict[Criterion, list[Factor]]:
        return DEFAULT_FACTORS | self.factors


class PublishedRules(Schema):
    """The rules with every default filled in, and their digest."""

    rules_digest: str = Field(description="SHA-256 of `canonical`. Publish it before bids are opened.")
    canonical: str = Field(description="The rules as the one line of JSON that is hashed.")
    rules: Rules = Field(description="The same rules, readable.")
