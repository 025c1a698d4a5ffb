"""Contractors' track records, and what they say of the times promised in a tender."""

from datetime import date
from typing import Literal

from pydantic import Field

from bidwright.schemas.base import Finding, ModelName, ModelRef, Name, Schema, Version, optional, with_example
from bidwright.schemas.contractors.terms import MAX_BIDS
from bidwright.schemas.duration import Days, EstimateCode, Project, Stage

MAX_MERGES = 1000
# The backtest covers firms with this many jobs. One with fewer is called neither slow nor quick.
ENOUGH_JOBS = 3

PromiseCode = Literal["records_missing", "records_not_used", "bidder_resembles"]
PromiseFinding = Finding[Literal[PromiseCode, EstimateCode]]


class FirmRecord(Schema):
    """How long a firm's jobs take beside like jobs with like plans."""

    projects: int = Field(description="How many of its jobs are on record, running ones included. 0 is a newcomer.")
    ratio: float = Field(description="1.2 is a fifth longer. It is drawn towards 1, the more so with few jobs.")
    low: float = Field(description="The low end of the ratio's 80% interval.")
    high: float = Field(description="The high end of the ratio's 80% interval.")


class JobReason(Schema):
    """What one input did to the time that was expected of a job."""

    label: str = Field(description="The input's name for a person.")
    value: float | str | None = Field(description="Null for the start, a gap, free text or another firm's name.")
    factor: float = Field(description="It multiplies `typical_days` by this.")


class RecordedJob(Schema):
    """One of a firm's jobs, beside what was expected of it."""

    id: str = Field(description="The agency's own id.")
    start_date: date | None = optional("The day on which it started.")
    days: float = Field(description="How long it took or, if it is running, has taken so far.")
    running: bool = Field(description="Whether it is unfinished, and counts as 'at least this long'.")
    expected_days: float = Field(description="The median for a like job by an average firm, from other firms' jobs.")
    typical_days: float = Field(description="The same for a job that is average in every way.")
    reasons: list[JobReason] = Field(description="The inputs that moved the expected time most.")


class Contractor(FirmRecord):
    """One firm's record."""

    name: str = Field(description="The firm's name, as the records most often spell it.")
    running: int = Field(description="How many of its jobs are unfinished.")
    jobs: list[RecordedJob] | None = optional("Its jobs, oldest first, when this firm alone was asked for.")


class Backtest(Schema):
    """Whether firms' records, as they stood on past days, predicted the jobs that those firms began next."""

    correlation: float = Field(description="Between a firm's record and how late its next jobs were beside like ones.")
    projects: int = Field(description="How many later jobs were tested: those of firms with three earlier ones.")
    persists: bool = Field(description="Whether the correlation is at least 2.5 standard errors above zero.")
    half_life_years: float | None = optional(
        "Where it predicted better to weigh old jobs less: the time in which half of a firm's pace fades."
    )


class Merge(Schema):
    """Two names of one firm."""

    name: str = Field(description="The name that gives way.")
    into: str = Field(description="The name under which its jobs count.")
    projects: int | None = optional("How many jobs are recorded under the name that gives way.")
    by: str | None = optional("Who confirmed it.")
    at: str | None = optional("When, in UTC.")


class TrackRecordList(Schema):
    """Track records. Asked for one firm, it holds nothing of any other."""

    model: ModelRef = Field(description="The model under which the jobs are recorded.")
    backtest: Backtest | None = optional("Left out if the records are too few to test.")
    contractors: list[Contractor] = Field(description="The quickest first if records persist; otherwise by name.")
    merges: list[Merge] = Field(description="The merges that a person has confirmed.")
    proposed_merges: list[Merge] = Field(description="Names that differ only in spelling or legal form.")


class MergeRequest(Schema):
    """Names that stand for one firm, in the jobs on record, in later ones, and among bidders."""

    model_config = with_example({"model": "our-works", "names": ["Acme Inc."], "into": "Acme"})

    model: ModelName = Field(description="The model under which the jobs are recorded.")
    names: list[Name] = Field(min_length=1, max_length=MAX_MERGES, description="The names that give way.")
    into: Name = Field(description="A firm on record.")


class MergeList(Schema):
    """A model's confirmed merges."""

    merges: list[Merge] = Field(description="By name.")


class Promise(Schema):
    """The time that a bid promises."""

    bidder: Name = Field(description="The bidder, under a name that the records have or that was merged into one.")
    days: Days = Field(description="The promised time, in calendar days from the start.")


class PromisesRequest(Schema):
    """A project, and the times that its bidders promise."""

    model_config = with_example(
        {"model": "our-works", "project": {"inputs": {}}, "promises": [{"bidder": "A", "days": 400}]}
    )

    model: ModelName = Field(description="A model that has a column of contractors.")
    version: Version | None = optional("By default the live one.")
    stage: Stage | None = optional("For a model trained in stages.")
    project: Project = Field(description="The project. A contractor among its inputs is ignored.")
    promises: list[Promise] = Field(min_length=1, max_length=MAX_BIDS, description="One for each bid.")


class ScheduleCheck(Schema):
    """A bid's promised time, held against the duration model. It never changes the ranking."""

    bidder: str = Field(description="The bidder.")
    months: float = Field(description="The time promised.")
    on_time_probability: float = Field(
        description="The chance that such a project finishes within it: with `track_record`, in this firm's hands."
    )
    track_record: FirmRecord | None = optional(
        "The firm's record, if records have predicted later jobs and the caller has the scope `record`."
    )


class PromisesResponse(Schema):
    """Each bid's chance of meeting its promised time."""

    model: ModelRef = Field(description="The model that answered.")
    schedule_check: list[ScheduleCheck] = Field(description="In the order of the promises.")
    findings: list[PromiseFinding] = Field(description="What to know of the records, and of the project's estimate.")
