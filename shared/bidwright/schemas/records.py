"""What both `outcomes` routes answer."""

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
