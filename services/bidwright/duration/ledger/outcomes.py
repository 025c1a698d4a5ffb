"""Recorded projects: what may be stored, and how they are read back."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.forecast.estimates import encode
from bidwright.duration.ledger import reports
from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.encoding import Encoder
from bidwright.duration.model.stored import DurationModel
from bidwright.schemas.duration import FIRST_DATE, START_DATE, DurationOutcome
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.schemas.names import as_stored
from bidwright.schemas.records import ReceiptFinding, Record


def check(model: DurationModel, projects: Sequence[DurationOutcome], of_other_versions: Collection[str] = ()) -> None:
    """`of_other_versions` names inputs that this model does not take, and that may be recorded all the same."""
    inputs = (
        {name: value for name, value in each.inputs.items() if name not in of_other_versions}
        # Other dates are counted from the start. With none known, they cannot be said to come before it.
        | {START_DATE: each.inputs.get(START_DATE) or str(each.start_date or FIRST_DATE)}
        for each in projects
    )
    encode(model.predictor().encoder, inputs)
    # The caller may be a day ahead of the server.
    latest = date.today() + timedelta(days=1)
    first_use: dict[str, int] = {}
    errors = []
    for index, project in enumerate(projects):
        faults = {}
        if first_use.setdefault(project.id, index) != index:
            faults["id"] = "An earlier project in this batch has the same id."
        if (given := project.inputs.get(START_DATE)) and given != str(project.start_date):
            faults[f"inputs.{START_DATE}"] = "Give the start as the project's own start_date, beside its inputs."
        if (last := last_seen(project)) and last > latest:
            field = "end_date" if project.end_date else "running_on" if project.running_on else "duration_days"
            faults[field] = f"This outcome lies in the future ({last}). Give running_on for a project in progress."
        errors += [FieldError(field=f"projects[{index}].{field}", message=fault) for field, fault in faults.items()]
    if errors:
        raise InvalidInput.of(errors)


def set_back(projects: Sequence[DurationOutcome], records: Sequence[Record]) -> list[ReceiptFinding]:
    """Running projects of which the record knew more, as happens when an old table is sent again.

    Progress reports set nothing back: an old one only joins the others.
    """
    lasted = {each.id: each.days for each in from_records(records) if not each.all_reports}
    message = "'{}' is now recorded as running, though it had finished or been seen later. If so, record that again."
    return [
        ReceiptFinding(code="set_back", message=message.format(each.id), subject=each.id)
        for each in projects
        if each.days < lasted.get(each.id, 0) and not each.all_reports
    ]


def with_first_inputs(
    projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]
) -> tuple[list[DurationOutcome], list[ReceiptFinding]]:
    """What a later export says of an input was not known at the start, so it only fills the gaps of the first."""
    first = {each.id: each.inputs for each in recorded}
    kept, changed = [], Counter[str]()
    for project in projects:
        known = first.get(project.id, {})
        changed.update(name for name, value in project.inputs.items() if known.get(name) not in (None, rounded(value)))
        kept.append(project.model_copy(update={"inputs": project.inputs | known}))
    message = (
        "'{}' has changed in {:,} of the projects on record, which keep the value that they first had. If that was a "
        "mistake, export them with `duration records NAME --out FILE`, correct that file, and record it."
    )
    return kept, [
        ReceiptFinding(code="input_changed", message=message.format(name, count), subject=name)
        for name, count in changed.items()
    ]


def last_seen(project: DurationOutcome) -> date | None:
    return project.start_date and project.start_date + timedelta(days=round(project.days))


def to_records(projects: Sequence[DurationOutcome]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A gap or a number is stored one way only, so that sending a project again changes nothing."""
    for project in projects:
        content = project.model_dump(mode="json")
        content["inputs"] = {
            key: rounded(value) for key, value in content["inputs"].items() if value is not None and key != START_DATE
        }
        if "duration_days" in content:
            content["duration_days"] = rounded(content["duration_days"])
        yield project.id, content


def merge_trained(used: Collection[str], stored: dict[str, Any], sent: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """A trial with fewer inputs, with no start or as of an earlier day takes nothing from the records."""
    before, now = (_from_content(each) for each in (stored, sent))
    inputs = sent["inputs"] | {name: value for name, value in stored["inputs"].items() if name not in used}
    knows_less = (
        now.days <= before.days
        if now.running_on and not now.all_reports
        else now.start_date is None and now.days == before.days
    )
    return reports.merge(stored, (stored if knows_less else sent) | {"inputs": inputs})


def rounded(value: float | str | None) -> float | str | None:
    """A number to the 15 digits that a spreadsheet keeps, so that an export reads back unchanged."""
    return float(f"{value:.15g}") if isinstance(value, float) and abs(value) < 1e308 else value


def from_records(records: Sequence[Record]) -> list[DurationOutcome]:
    return [_from_content(record.project) for record in records]


def _from_content(content: dict[str, Any] | None) -> DurationOutcome:
    with as_stored():
        return DurationOutcome.model_validate(content, strict=False)


def matrix(encoder: Encoder, projects: Sequence[DurationOutcome]) -> NDArray[np.float64]:
    rows = [encoder.recorded_row(project.inputs, project.start_date) for project in projects]
    return np.array(rows, np.float64).reshape(len(projects), encoder.width)


def hindcast(model: DurationModel, projects: Sequence[DurationOutcome]) -> Outputs:
    """What the model would have said of each project before its start."""
    predictor = model.predictor()
    return predictor.run(matrix(predictor.encoder, projects))
