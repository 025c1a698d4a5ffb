"""Members' certainty equivalents, and the parameters that fit them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Name, Schema, optional, with_example
from bidwright.schemas.contractors.rules import Parameters
from bidwright.schemas.contractors.terms import Criterion

MAX_ANSWERS = 5000

Percent = Annotated[float, Field(ge=-1000, le=1000)]
CalibrationFinding = Finding[Literal["at_limit", "not_asked", "poor_fit", "poorly_determined"]]

CALIBRATION_EXAMPLE: dict[str, Any] = {
    "answers": [
        {"criterion": "cost", "probability": chance, "best_pct": best, "worst_pct": worst, "certain_pct": certain}
        for chance, best, worst, certain in [
            (0.1, 30, -20, -15.5),
            (0.5, 30, -20, -7),
            (0.9, 30, -20, 8.5),
            (0.3, 10, 0, 3),
            (0.7, 10, 0, 5.5),
        ]
    ]
}


class CertaintyEquivalent(Schema):
    """The sure commitment that a member finds as good as a gamble between a better and a worse one."""

    member: Name | None = optional("Who answered.")
    criterion: Criterion = Field(description="What the gamble is about.")
    probability: float = Field(ge=0.001, le=0.999, description="The chance of the better outcome.")
    best_pct: Percent = Field(description="The better outcome: 10 is 10% under the budget or the planned time.")
    worst_pct: Percent = Field(description="The worse outcome.")
    certain_pct: Percent = Field(description="The sure outcome that is just as good.")


class CalibrationRequest(Schema):
    """A committee's answers."""

    model_config = with_example(CALIBRATION_EXAMPLE)

    title: Name | None = optional("Whose answers these are.")
    parameters: Parameters = Field(default_factory=Parameters, description="The constants that are not fitted.")
    answers: list[CertaintyEquivalent] = Field(min_length=1, max_length=MAX_ANSWERS, description="In any order.")


class CalibrationResponse(Schema):
    """The committee's attitudes to risk."""

    parameters: Parameters = Field(description="Publish this as the tender's `parameters`.")
    answers: int = Field(description="How many answers were fitted.")
    error: float = Field(description="The root mean square miss, as a share of each gamble's range.")
    error_before: float = Field(description="The same with the constants that the request started from.")
    findings: list[CalibrationFinding] = Field(description="What to know before publishing.")
