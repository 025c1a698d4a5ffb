"""The routes of contractors' track records. They show what is on record, so each needs the scope `record`."""

from typing import Annotated

from fastapi import Query

from bidwright.duration.contractors import Contractors
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.track_records import MergeList, TrackRecordList
from bidwright.serving.api import Api

PATH = "/v1/duration/contractors"

Model = Annotated[str, Query(pattern=MODEL_NAME, description="The model under which the jobs are recorded.")]


def add_contractor_routes(app: Api, contractors: Contractors) -> None:
    app.json_post(f"{PATH}/promises", contractors.promises, slow=lambda _: True)
    app.json_post(f"{PATH}/merges", contractors.merge, slow=lambda _: True)

    @app.get(PATH)
    def track_records(
        model: Model,
        contractor: Annotated[str | None, Query(max_length=1000, description="This firm alone, with its jobs.")] = None,
    ) -> TrackRecordList:
        """How long each firm's jobs take beside like jobs with like plans, and whether that has predicted anything."""
        return contractors.listed(model, contractor)

    @app.delete(f"{PATH}/merges")
    def unmerge_name(
        model: Model, name: Annotated[str, Query(max_length=200, description="The name that gave way.")]
    ) -> MergeList:
        """Let a merged name stand for a firm of its own again."""
        return contractors.unmerge(model, name)
