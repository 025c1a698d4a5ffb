"""What both `outcomes` routes answer."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from bidwright.schemas.base import Finding, Schema, optional

MAX_PAGE = 1000


class Receipt(Schema):
    """A batch of projects is safely stored."""

    added: int = Field(description="Projects under a new id.")
    corrected: int = Field(description="Projects whose id was known with other content. The old content is kept.")
    unchanged: int = Field(description="Projects that were already stored exactly so.")
    findings: list[Finding[Literal["set_back"]]] | None = optional(
        "Corrections that may be mistakes, if there are any."
    )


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
