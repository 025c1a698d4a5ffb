"""The criteria, the delivery methods and the questionnaire."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from bidwright.schemas.base import Finding, FormField, Schema, one_complaint, optional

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
