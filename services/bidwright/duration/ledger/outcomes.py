"""Recorded projects as `DurationOutcome`s: which may be stored, and how a model reads them."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.encoding import Encoder, for_each_project
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.schemas.duration import FIRST_DATE, START_DATE, DurationOutcome
from bidwright.schemas.names import as_stored
from bidwright.schemas.records import Record
from bidwright.tables.parsed import Log


def check(model: DurationModel, projects: Sequence[DurationOutcome], of_other_versions: Collection[str] = ()) -> None:
    """Refuse projects that cannot be recorded, naming every fault.

    `of_other_versions` names inputs that this model does not take, and that may be recorded all the same.
    """
    inputs = (
        {name: value for name, value in each.inputs.items() if name not in of_other_versions}
        # Other dates are counted from the start. With none known, they cannot be said to come before it.
        | {START_DATE: each.inputs.get(START_DATE) or str(each.start_date or FIRST_DATE)}
        for each in projects
    )
    for_each_project(model.predictor().encoder.row, inputs)
    # The caller may be a day ahead of the server.
    latest = date.today() + timedelta(days=1)
    first_use: dict[str, int] = {}
    log = Log()
    for index, project in enumerate(projects):
        if first_use.setdefault(project.id, index) != index:
            log.fault(f"projects[{index}].id", say("repeated_project"))
        if (given := project.inputs.get(START_DATE)) and given != str(project.start_date):
            log.fault(f"projects[{index}].inputs.{START_DATE}", say("start_among_inputs"))
        if (last := last_seen(project)) and last > latest:
            field = "end_date" if project.end_date else "running_on" if project.running_on else "duration_days"
            log.fault(f"projects[{index}].{field}", say("outcome_in_future", day=last))
    log.raise_faults()


def last_seen(project: DurationOutcome) -> date | None:
    return project.start_date and project.start_date + timedelta(days=round(project.days))


def from_records(records: Sequence[Record]) -> list[DurationOutcome]:
    return [from_content(record.project) for record in records]


def from_content(content: dict[str, Any] | None) -> DurationOutcome:
    with as_stored():
        return DurationOutcome.model_validate(content, strict=False)


def matrix(encoder: Encoder, projects: Sequence[DurationOutcome]) -> NDArray[np.float64]:
    """The projects as encoded rows."""
    rows = [encoder.recorded_row(project.inputs, project.start_date) for project in projects]
    return np.array(rows, np.float64).reshape(len(projects), encoder.width)


def hindcast(model: DurationModel, projects: Sequence[DurationOutcome]) -> Outputs:
    """What the model would have said of each project before its start."""
    predictor = model.predictor()
    return predictor.run(matrix(predictor.encoder, projects))
