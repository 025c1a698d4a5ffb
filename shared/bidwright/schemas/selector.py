"""The selector's requests and responses: the questionnaire, an assessment, recorded outcomes and the model card."""

from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import ConfigDict, Field, model_validator

from bidwright.schemas.base import (
    Finding,
    FormField,
    ModelRef,
    Name,
    Schema,
    Version,
    one_complaint,
    optional,
    with_example,
)
from bidwright.schemas.records import Promotion, TrackRecord, edit_of_field
from bidwright.schemas.wording import say

MAX_PROJECTS = 100_000

Criterion = Literal[
    "overall_satisfaction", "administrative_burden", "conformance", "schedule_variance", "budget_variance"
]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
CRITERION_LABELS: dict[Criterion, str] = {
    "overall_satisfaction": "Overall satisfaction",
    "administrative_burden": "Administrative burden",
    "conformance": "Conformance to expectations",
    "schedule_variance": "Schedule variance",
    "budget_variance": "Budget variance",
}
Verdict = Literal["suitable", "unsuitable", "cannot-tell"]
Method = Literal["design-bid-build", "cm-gc", "design-build"]
METHODS: tuple[Method, ...] = get_args(Method)
METHOD_LABELS: dict[Method, str] = {
    "design-bid-build": "design-bid-build",
    "cm-gc": "CM/GC",
    "design-build": "design-build",
}
Architecture = Literal["default", "paper"]
Basis = Literal["published-evidence", "recorded-outcomes"]
Support = Literal["published-evidence", "design-choice", "recorded-outcomes"]
SelectorCode = Literal[
    "blocker",
    "possible_blocker",
    "caution",
    "unanswered",
    "inconsistent_priorities",
    "no_recorded_outcomes",
    "outside_experience",
    "model_drift",
]
SelectorFinding = Finding[SelectorCode]

# One complaint for a bad answer, in place of one for each member of the union.
Answer = Annotated[int | float | str, one_complaint("Give a finite number or one of the choices")]
Answers = Annotated[dict[str, Answer | None], Field(max_length=100)]

EXAMPLE_ANSWERS = {
    "budget_usd": 12_000_000,
    "planned_months": 20,
    "scope_definition": 4,
    "complexity": 2,
    "schedule_urgency": "essential",
    "design_freedom": 4,
    "agency_experience": 3,
    "legal_authority": "yes",
    "funding": "committed",
    "design_control": "yes",
    "bonding_and_insurance": "available",
    "selection_method": "best-value",
}


class Question(FormField):
    """One question. Ratings are choices from 1 to 5."""

    help: str = Field(description="How to answer it.")
    anchors: list[str] | None = optional("What each of `choices` means, in the same order.")
    model_input: bool = Field(description="Whether the estimates use it. The others feed the verdict and the findings.")
    owner_controls: bool = Field(description="Whether the owner can change it before procurement.")


class Section(Schema):
    """One of the four parts of the questionnaire."""

    id: Literal["project", "owner", "market", "relationship"] = Field(description="The section's key.")
    title: str = Field(description="What a person sees.")
    questions: list[Question] = Field(description="Its questions, in the order in which to ask them.")


class Questionnaire(Schema):
    """The 36 questions. Any of them may be left unanswered."""

    sections: list[Section] = Field(description="Project, owner, market and relationship.")

    @property
    def questions(self) -> list[Question]:
        return [question for section in self.sections for question in section.questions]


class PairComparison(Schema):
    """How two criteria compare in importance."""

    a: Criterion = Field(description="One criterion.")
    b: Criterion = Field(description="Another.")
    ratio: float = Field(ge=0.01, le=100, description="How many times more `a` matters than `b`; usually 1/9 to 9.")


class Priorities(Schema):
    """What matters to the owner: either weights or pairwise comparisons."""

    weights: dict[Criterion, Annotated[float, Field(ge=0, le=1e9)]] | None = optional(
        "Any scale; they are made to sum to 1. A criterion that is left out counts for nothing."
    )
    comparisons: list[PairComparison] | None = optional(
        "Four to ten pairs that link all five criteria, each pair once.", max_length=10
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.weights is None) == (self.comparisons is None):
            raise ValueError(say("weights_or_comparisons"))
        return self


def _dollars(default: float, title: str, description: str) -> Any:
    return Field(default, ge=0, le=1e12, title=title, description=description)


class SizeThresholds(Schema):
    """The budgets, in US dollars, at which the agency's law or policy changes. One that is left out has its default."""

    design_build_min_usd: float = _dollars(
        2e6, "Least budget for design-build", "Under it, design-build is barred. The default is Washington's."
    )
    cm_gc_min_usd: float = _dollars(
        2e6, "Least budget for CM/GC", "Under it, CM/GC is barred. The default is a design choice."
    )
    small_below_usd: float = _dollars(
        10e6, "A job is small below", "Under it, size favours design-bid-build. The default is from Nguyen et al. 2021."
    )
    large_above_usd: float = _dollars(
        75e6, "A job is large above", "Over it, size favours CM/GC and design-build. The default is Caltrans's."
    )


class AssessRequest(Schema):
    """A project that might be delivered by design-build."""

    model_config = with_example({"name": "A made-up example", "answers": EXAMPLE_ANSWERS})

    name: Name | None = optional("The project's name, for the report.")
    answers: Answers = Field(description="Question id to answer. Leave out, or give null for, what is not known.")
    assumed: Answers | None = optional("What-ifs. They take the place of those answers, and are marked as assumed.")
    size_thresholds: SizeThresholds | None = optional("The agency's own, in place of the defaults.")
    priorities: Priorities | None = optional("The five criteria count equally unless this is given.")
    version: Version | None = optional("A version of the model, to reproduce an old answer. The live one by default.")


class Interval(Schema):
    """A median with its 80% interval."""

    estimate: float = Field(description="The median.")
    low: float = Field(description="One project in ten should come out below this.")
    high: float = Field(description="One project in ten should come out above this.")


class PublishedGrowth(Schema):
    """What one study found, in percent."""

    study: str = Field(description="The study, and how many projects it covered.")
    statistic: Literal["median", "mean"] = Field(description="Means are higher: a few projects overrun by far.")
    design_bid_build: float = Field(description="Growth under design-bid-build.")
    design_build: float = Field(description="Growth under design-build, in the same study.")


class CriterionEstimate(Interval):
    """One criterion on the paper's scale: 1 to 6, or for the two variances -4 to +4 in steps of 2.5%."""

    score: float = Field(description="The estimate mapped onto 1-100, where 100 is best.")
    percent: Interval | None = optional("For the variances, growth in percent, which does not stop at 10%.")
    published: list[PublishedGrowth] | None = optional("For the variances, the figures for design-bid-build.")


class VerdictBasis(Schema):
    """Why the verdict is what it is."""

    reason: str = Field(description="The rule as it applies to this project, in plain words.")
    score_low: float = Field(
        description="The low end of the score's 80% range, given the model's uncertainty and the blanks."
    )
    score_high: float = Field(description="Its high end.")
    design_bid_build_score: float = Field(description="What a typical design-bid-build project scores: the bar.")


class MethodOption(Schema):
    """The case for one delivery method. Each reason ends with its source in square brackets."""

    model_config = ConfigDict(serialize_by_alias=True)

    method: Method = Field(description="`cm-gc` is construction manager/general contractor, or CM at risk.")
    barred: str | None = optional("Why it cannot be used. Left out when it can.")
    for_: list[str] = Field(alias="for", description="What speaks for it.")
    against: list[str] = Field(description="What speaks against it.")


class Methods(Schema):
    """Design-bid-build, CM/GC and design-build, side by side."""

    recommended: Method | None = Field(description="Null when it is close, or depends on something still open.")
    leans_to: Method = Field(description="The method that leads on the answers so far, recommended or not.")
    reason: str = Field(description="Why, in plain words.")
    would_decide: list[str] = Field(description="What to answer, confirm or weigh. Empty when one is recommended.")
    options: list[MethodOption] = Field(description="The three methods, in that order.")


class Advice(Schema):
    """A change within the owner's control."""

    question: str = Field(description="The question's id.")
    label: str = Field(description="The question's label.")
    current: int | str = Field(description="The answer given.")
    suggested: int | str = Field(description="The answer to aim for.")
    score: float = Field(description="The model's score for the project with this one change.")
    gain: float = Field(description="How much higher that is.")
    action: str = Field(description="What to do.")
    support: Support = Field(description="The best ground for believing that this change helps.")


class Place(Schema):
    """Where an estimate stands among recorded outcomes."""

    percentile: float = Field(description="The percentage of them that it beats; a tie counts half.")
    projects: int = Field(description="How many recorded projects could be compared.")


class Benchmark(Schema):
    """The project's place among the agency's recorded projects."""

    projects: int = Field(description="How many recorded projects have an outcome.")
    message: str = Field(description="The overall place in plain words, or that there is nothing to compare with.")
    overall: Place | None = optional("By weighted score, on the criteria that each recorded project has.")
    criteria: dict[Criterion, Place] = Field(description="For each criterion that has recorded outcomes.")


class PairAtOdds(PairComparison):
    """The comparison that agrees least with the rest."""

    implied_ratio: float = Field(description="The ratio that the other comparisons imply.")


class Consistency(Schema):
    """How well the pairwise comparisons agree with each other."""

    method: Literal["principal-eigenvector"] = Field(description="Saaty's, with Harker's rule for missing pairs.")
    ratio: float = Field(description="Saaty's consistency ratio. Above 0.1, look at the comparisons again.")
    most_at_odds: PairAtOdds | None = optional("Left out when they all agree.")


class NextQuestion(Schema):
    """The unanswered question whose answer could move the score most."""

    question: str = Field(description="The question's id.")
    label: str = Field(description="The question's label.")


class SelectorRef(ModelRef):
    """The model that made an answer, and what it learned from."""

    basis: Basis = Field(description="`published-evidence` until a version trained on recorded outcomes is live.")
    projects: int = Field(description="How many recorded projects it learned from.")


class AssessResponse(Schema):
    """Whether the project suits design-build, and what would make it suit better."""

    name: str | None = optional("The project's name, as given.")
    score: float = Field(description="How well design-build would go: the weighted mean of the criteria, 1-100.")
    verdict: Verdict = Field(description="Whether the project suits design-build.")
    verdict_basis: VerdictBasis = Field(description="Why.")
    methods: Methods = Field(description="Which delivery method fits, and why.")
    weights: dict[Criterion, float] = Field(description="The weight of each criterion; they sum to 1.")
    consistency: Consistency | None = optional("Given when the weights came from pairwise comparisons.")
    criteria: dict[Criterion, CriterionEstimate] = Field(description="The outcomes to expect under design-build.")
    advice: list[Advice] = Field(description="Up to five changes, the largest gain first.")
    next_question: NextQuestion | None = optional("Left out when every model input is answered.")
    benchmark: Benchmark = Field(description="Its place among the agency's recorded projects.")
    model: SelectorRef = Field(description="The model that made this answer.")
    findings: list[SelectorFinding] = Field(description="Blockers, possible ones, cautions, then the answer's limits.")
    answers: Answers = Field(description="The answers as given.")
    assumed: Answers | None = optional("The what-ifs that differ from them. The whole assessment assumes these.")
    size_thresholds: SizeThresholds = Field(description="The thresholds that were applied.")


class Outcomes(Schema):
    """How a project turned out. Give what is known."""

    overall_satisfaction: float | None = optional("1 (not satisfied) to 6 (better than expected).", ge=1, le=6)
    administrative_burden: float | None = optional("1 (low) to 6 (high), against other projects.", ge=1, le=6)
    conformance: float | None = optional("1 (did not conform) to 6 (better than expected).", ge=1, le=6)
    schedule_growth_pct: float | None = optional(
        "Percent over the time agreed at award, extensions included; negative if early.", ge=-100, le=100_000
    )
    budget_growth_pct: float | None = optional(
        "Percent over the price agreed at award, change orders included; negative if under.", ge=-100, le=100_000
    )


class FinishedProject(Schema):
    """A finished design-build project."""

    id: Name = Field(description="The agency's own id. Sending it again with other content is a correction.")
    completed_on: date = Field(ge=date(1950, 1, 1), description="The day on which it was completed.")
    answers: Answers = Field(description="The questionnaire as it stood at procurement. Give what is known.")
    outcomes: Outcomes = Field(description="How it turned out.")


class SelectorOutcomes(Schema):
    """A batch of finished projects, stored whole or not at all."""

    model_config = with_example(
        {
            "projects": [
                {
                    "id": "example-1",
                    "completed_on": "2025-06-30",
                    "answers": EXAMPLE_ANSWERS,
                    "outcomes": {"overall_satisfaction": 5, "schedule_growth_pct": 4.5},
                }
            ]
        }
    )

    projects: list[FinishedProject] = Field(min_length=1, max_length=MAX_PROJECTS, description="The projects.")
    edit_of: int | None = edit_of_field()


class Effect(Schema):
    """One row of the model: what an answer does to a criterion, in rating points or points of growth."""

    criterion: Criterion = Field(description="The criterion that it moves.")
    question: str | None = Field(description="The question's id; null for the baseline.")
    change: str = Field(description="The change of answer that the effect is for.")
    effect: float = Field(description="The effect in this version.")
    uncertainty: float = Field(description="Its standard deviation.")
    prior_effect: float = Field(description="The effect before any project was recorded.")
    prior_uncertainty: float = Field(description="Its standard deviation then.")
    source: str = Field(description="Where the prior effect comes from, or `design choice`.")


class Driver(Schema):
    """An effect that the agency's own records establish, with no help from the prior."""

    criterion: Criterion = Field(description="The criterion that it moves.")
    question: str = Field(description="The question's id.")
    change: str = Field(description="The change of answer.")
    effect: float = Field(description="Its effect, in rating points or points of growth.")


class MethodErrors(Schema):
    """One method's errors on projects that it did not see, in points of the 1-100 score."""

    method: Literal["prior", "static-regression", "networks", "adapted-networks", "default"] = Field(
        description="The prior alone, one of the paper's three models, or the default model."
    )
    mse: float = Field(description="The mean squared error of the overall score.")
    mean: float = Field(description="The mean of estimate minus outcome.")
    std: float = Field(description="The standard deviation of that.")
    criteria: dict[Criterion, float] = Field(description="Mean absolute error, in rating points or points of growth.")


class Evaluation(Schema):
    """The paper's Table 1 on the agency's records, split by completion date in the paper's proportions."""

    trained_on: int = Field(description="The earliest projects, on which every model is fitted.")
    adapted_with: int = Field(description="The next ones, which only the adapted networks and the default see.")
    tested_on: int = Field(description="The latest ones, which no model sees.")
    methods: list[MethodErrors] = Field(description="The errors on those.")


class SelectorCard(Schema):
    """What a version learned from, and what it believes."""

    basis: Basis = Field(description="What it rests on.")
    architecture: Architecture = Field("default", description="`paper` serves the paper's adapted networks.")
    projects: int = Field(description="How many recorded projects it learned from.")
    summary: str = Field(description="The same in plain words.")
    effects: list[Effect] = Field(description="Every baseline and effect, with its uncertainty and source.")
    levelling: list[Effect] = Field(
        [], description="For growth: at 1 it approaches zero as the answers improve, and at 0 it is a straight line."
    )
    drivers: list[Driver] = Field(description="What the records alone establish; often nothing.")
    recency: dict[Criterion, str] = Field(description="Where the records showed drift, how recent ones count more.")
    evaluation: Evaluation | None = optional("Left out when there were too few projects to hold some back.")


class SelectorModel(SelectorCard):
    """A version's card, and how it has done since."""

    name: str = Field(description="The model's name in the registry.")
    version: int = Field(description="The version described.")
    since_training: dict[Criterion, TrackRecord] = Field(description="On outcomes recorded since it was trained.")
    findings: list[SelectorFinding] = Field(description="Drift, or that it has learned from no project.")


class SelectorTraining(Schema):
    """What `bidwright selector train` did."""

    promotion: Promotion = Field(description="What became of the new version.")
    card: SelectorCard = Field(description="The new version's card, or the live one's when nothing was new.")
