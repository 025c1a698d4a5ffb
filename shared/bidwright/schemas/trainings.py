"""Training as a job, and the versions that it leaves."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Literal

from pydantic import ConfigDict, Field

from bidwright.schemas.base import ModelName, Schema, Version, optional
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import Problem
from bidwright.schemas.records import Promotion
from bidwright.schemas.selector import SelectorCard

TrainingState = Literal["queued", "running", "done", "failed", "cancelled"]
Origin = Literal["starter", "trained", "imported"]

# Is told each step of a training, and the share of the work that is done.
Report = Callable[[str, float], None]


def quietly(_step: str, _share: float) -> None:
    """Report a training's progress to nobody."""


class TrainingOptions(Schema):
    """The fields of the form that starts a training, apart from its files."""

    name: ModelName = Field(description="A duration model's name, new or known, or `selector`.")
    as_of: date | None = optional("The day on which the file was true.")
    promote: bool = Field(True, description="With no file: make the new version live if it is shown to be better.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = optional("How to read a date such as 03/04/2020.")
    decimal: Literal["point", "comma"] | None = optional("How to read a number such as 1.234.")
    encoding: str | None = optional("The encoding of a CSV file, such as cp950.", max_length=40)
    sheet: str | None = optional("The sheet to read, in a workbook with several.", max_length=200)


class TrainingResult(Schema):
    """What a training that is done has left."""

    version: int | None = optional("The new version. Left out until there is one, or if nothing was new.")
    promotion: Promotion | None = optional("After retraining: the comparison with the live version, and its outcome.")
    card: ModelCard | SelectorCard | None = optional("The new version's card. Lists leave it out.")
    notes: list[str] = Field([], description="What a person should know about how the file was read.")


class Training(TrainingResult):
    """One job for the trainer."""

    id: int = Field(description="Names it in `/v1/trainings/{id}`.")
    name: str = Field(description="The model that it trains.")
    file: str | None = optional("The name of the uploaded file; left out for a retraining.")
    state: TrainingState = Field(description="Only a training that is `done` has stored anything.")
    progress: float = Field(description="The share of the work that is done, from 0 to 1.")
    step: str = Field(description="What it is doing or waiting for, in plain words.")
    created_at: datetime = Field(description="When it was asked for.")
    ended_at: datetime | None = optional("When it was done, failed or was cancelled.")
    error: Problem | None = optional("Why it failed.")


class TrainingList(Schema):
    """The latest trainings, newest first."""

    trainings: list[Training] = Field(description="At most 100.")
    trainer_running: bool = Field(description="Whether a trainer is there to take a job. Without one, jobs wait.")


class ModelVersion(Schema):
    """One version in the registry."""

    name: str = Field(description="The model's name.")
    version: int = Field(description="Its number. Send it as `version` to read its card or to score with it.")
    origin: Origin = Field(description="Whether it came with Bidwright, was trained here, or came from a file.")
    created_at: datetime = Field(description="When it was added.")
    live: bool = Field(description="Whether it answers requests that name no version.")
    has_served: bool = Field(description="Whether it is live, or once was.")


class ModelVersions(Schema):
    """Every version of one model, oldest first."""

    versions: list[ModelVersion] = Field(description="Exactly one is live.")
    rollback_to: int | None = Field(description="The version that a rollback would make live; null if there is none.")


class PromoteRequest(Schema):
    """Make a version live."""

    model_config = ConfigDict(defer_build=False, json_schema_extra={"examples": [{"version": 1}]})

    version: Version = Field(description="The version that is to answer from now on.")


class RenameRequest(Schema):
    """Give a model another name."""

    model_config = ConfigDict(defer_build=False, json_schema_extra={"examples": [{"name": "county-roads"}]})

    name: ModelName = Field(description="The new name, which no model may have yet.")
