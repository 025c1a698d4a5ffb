"""Recorded projects, and what is learned from them, for the selector and the duration models alike."""

from datetime import datetime
from operator import not_
from typing import Any, Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Schema, optional

MAX_PAGE = 1000

ReceiptFinding = Finding[Literal["set_back", "withdrawn", "left_out", "input_changed", "reading"]]


class Receipt(Schema):
    """A batch of projects is safely stored."""

    added: int = Field(description="Projects under a new id.")
    corrected: int = Field(description="Projects whose id was known with other content. The old content is kept.")
    unchanged: int = Field(description="Projects that were already stored exactly so.")
    reported: int = Field(0, exclude_if=not_, description="Projects that only gained a progress report, if any.")
    withdrawn: int = Field(0, exclude_if=not_, description="Projects left out because they were withdrawn, if any.")
    findings: list[ReceiptFinding] | None = optional("What was left out or may be a mistake, if anything.")


class Record(Schema):
    """One recorded project."""

    id: str = Field(description="The agency's own id for the project.")
    sequence: int = Field(description="Its place in the order of recording.")
    recorded_at: datetime = Field(description="When this content was stored.")
    project: dict[str, Any] | None = Field(description="The project as it was sent; null marks a withdrawal.")


class RecordPage(Schema):
    """Recorded projects, oldest first."""

    records: list[Record] = Field(description="The projects on this page.")
    total: int = Field(description="How many there are on all pages.")
    next: int | None = Field(description="Send it as `after` for the next page; null on the last.")


class Comparison(Schema):
    """The live model against a new one, on the records added since the live one was trained."""

    loss: str = Field(description="What is compared, project by project. Lower is better.")
    records: int = Field(description="How many records were compared.")
    live_loss: float = Field(description="The mean loss of the live model as it stands.")
    new_loss: float = Field(description="The mean loss of the new model, by cross-validation.")
    p_value: float = Field(description="One-sided paired t-test of the new model being no better.")


class Promotion(Schema):
    """What became of a newly trained version."""

    name: str = Field(description="The model's name in the registry.")
    version: int | None = Field(description="The new version; null when there was nothing new to learn from.")
    live_version: int = Field(description="The version that is live now.")
    promoted: bool = Field(description="Whether the new version was made live.")
    reason: str = Field(description="Why, in plain words.")
    comparison: Comparison | None = optional("The test; left out when there were too few new records for one.")


class TrackRecord(Schema):
    """How a model has done on outcomes recorded since it was trained."""

    projects: int = Field(description="How many outcomes were checked.")
    mean_error: float = Field(description="The mean absolute error of the estimates.")
    bias: float = Field(description="The median of estimate minus outcome: negative when estimates run low.")
    coverage: float = Field(description="The share of outcomes inside their 80% interval.")
    drift: str | None = optional("How the outcomes have moved away from the model; left out when they have not.")
