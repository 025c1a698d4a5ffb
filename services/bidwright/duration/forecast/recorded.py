"""The running projects on record, as projects to forecast."""

from collections.abc import Sequence
from datetime import date

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.ledger.outcomes import from_records
from bidwright.duration.model.standing import pace_day
from bidwright.duration.model.stored import DurationModel
from bidwright.schemas.duration import START_DATE, DurationOutcome, Project
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import Record


def running_projects(model: DurationModel, records: Sequence[Record]) -> list[Project]:
    """Turn the records of running projects into projects to forecast."""
    running = [record for record in records if record.project and "running_on" in record.project]
    return [_project(model, each) for each in from_records(list(map(_with_pace_report, running)))]


def _with_pace_report(record: Record) -> Record:
    """The record with only the earlier report that shows its pace, since a project may have had hundreds."""
    content = record.project or {}
    reports = {
        date.fromisoformat(each["reported_on"]): each
        for each in content.get("reports", ())
        if "percent_complete" in each
    }
    day = pace_day(date.fromisoformat(content["running_on"]), reports)
    return record.model_copy(update={"project": content | {"reports": day and [reports[day]]}})


def _project(model: DurationModel, recorded: DurationOutcome) -> Project:
    """A recorded project as one to forecast. Inputs that this version would refuse are left out."""
    inputs = recorded.inputs | {START_DATE: str(recorded.start_date)}
    project = Project.model_construct(
        id=recorded.id, inputs=inputs, progress=recorded.progress, reports=recorded.reports
    )
    if (
        project.progress
        and recorded.start_date
        and (recorded.expected_finish or recorded.start_date) < recorded.start_date
    ):
        project.progress.expected_finish = None
    try:
        Forecast(model, model.predictor(), project)
    except InvalidInput as refusal:
        refused = {each.field.removeprefix("inputs.") for each in refusal.errors}
        kept = {name: value for name, value in recorded.inputs.items() if name not in refused}
        if len(kept) < len(recorded.inputs):
            return _project(model, recorded.model_copy(update={"inputs": kept}))
    return project
