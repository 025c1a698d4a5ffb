"""All three decisions about one project, in one request."""

from typing import Any, Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Schema, optional, with_example
from bidwright.schemas.contractors import AnyResult, RankRequest
from bidwright.schemas.contractors.tender import RANK_EXAMPLE
from bidwright.schemas.duration import EstimateCode, EstimateRequest, EstimateResponse
from bidwright.schemas.errors import Problem
from bidwright.schemas.selector import AssessRequest, AssessResponse
from bidwright.schemas.track_records import PromiseCode, ScheduleCheck

Section = Literal["selector", "duration", "contractors"]
AcrossCode = Literal["section_missing", "promise_unlikely", "chances_offered", PromiseCode]
AppraisalFinding = Finding[Literal[AcrossCode, EstimateCode]]

_EXAMPLE: dict[str, Any] = {
    "selector": {"answers": {"planned_months": 24}},
    "duration": {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 4, "basements": 1}}]},
    "contractors": RANK_EXAMPLE,
}


class AppraisalRequest(Schema):
    """At least one section. Each is the request of its own route."""

    model_config = with_example(_EXAMPLE)

    selector: AssessRequest | None = optional("Does the project suit design-build?")
    duration: EstimateRequest | None = optional("How long will it take? One project, with at most 300 deadlines.")
    contractors: RankRequest | None = optional("Which bidder should win it?")


class AppraisalResponse(Schema):
    """Each section is the response of its own route."""

    complete: bool = Field(description="False when a service was down or late; `errors` then says which.")
    selector: AssessResponse | None = optional("The assessment.")
    duration: EstimateResponse | None = optional("The estimate.")
    contractors: AnyResult | None = optional("The ranking, or the tally of a tender that has no ratings.")
    schedule_check: list[ScheduleCheck] = Field(description="One for each evaluated bid that promises a time.")
    findings: list[AppraisalFinding] = Field(
        description="Sections that are missing, unlikely promises, the use of track records, and the estimate's "
        "findings, since the schedule check rests on it."
    )
    errors: dict[Section, Problem] = Field(description="Why each missing section is missing.")
