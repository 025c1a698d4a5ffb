"""Recorded projects: what may be stored, how a project that is sent again is merged, and how they are read back."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.encoding import Encoder, for_each_project
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.schemas.duration import FIRST_DATE, START_DATE, DurationOutcome
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.schemas.names import as_stored
from bidwright.schemas.records import ReceiptFinding, Record

Content = dict[str, Any]
"""A `DurationOutcome` as it is stored. Its dates are ISO text, which sorts as they do."""
_REPORTED = ("percent_complete", "expected_finish")
_PROGRESS = {"running_on", "reports", *_REPORTED}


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
    errors = []
    for index, project in enumerate(projects):
        faults = {}
        if first_use.setdefault(project.id, index) != index:
            faults["id"] = say("repeated_project")
        if (given := project.inputs.get(START_DATE)) and given != str(project.start_date):
            faults[f"inputs.{START_DATE}"] = say("start_among_inputs")
        if (last := last_seen(project)) and last > latest:
            field = "end_date" if project.end_date else "running_on" if project.running_on else "duration_days"
            faults[field] = say("outcome_in_future", day=last)
        errors += [FieldError.at(f"projects[{index}].{field}", fault) for field, fault in faults.items()]
    if errors:
        raise InvalidInput.of(errors)


def set_back(projects: Sequence[DurationOutcome], records: Sequence[Record]) -> list[ReceiptFinding]:
    """Warn of projects that are sent as running although the record knew more, as when an old table is sent again.

    Progress reports set nothing back: an old one only joins the others.
    """
    lasted = {each.id: each.days for each in from_records(records) if not each.all_reports}
    return [
        ReceiptFinding.of(say("set_back", project=each.id), each.id)
        for each in projects
        if each.days < lasted.get(each.id, 0) and not each.all_reports
    ]


def with_first_inputs(
    projects: Sequence[DurationOutcome], recorded: Sequence[DurationOutcome]
) -> tuple[list[DurationOutcome], list[ReceiptFinding]]:
    """Keep the inputs that each project first had, and name those that a later export changes.

    A later value was not known at the start, so it only fills a gap.
    """
    first = {each.id: each.inputs for each in recorded}
    kept, changed = [], Counter[str]()
    for project in projects:
        known = first.get(project.id, {})
        changed.update(name for name, value in project.inputs.items() if known.get(name) not in (None, rounded(value)))
        kept.append(project.model_copy(update={"inputs": project.inputs | known}))
    return kept, [ReceiptFinding.of(say("input_changed", input=name, count=n), name) for name, n in changed.items()]


def last_seen(project: DurationOutcome) -> date | None:
    return project.start_date and project.start_date + timedelta(days=round(project.days))


def to_records(projects: Sequence[DurationOutcome]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each project's id and its content as it is stored.

    A gap or a number is stored one way only, so that sending a project again changes nothing.
    """
    for project in projects:
        content = project.model_dump(mode="json")
        content["inputs"] = {
            key: rounded(value) for key, value in content["inputs"].items() if value is not None and key != START_DATE
        }
        if "duration_days" in content:
            content["duration_days"] = rounded(content["duration_days"])
        yield project.id, content


def merge_trained(used: Collection[str], stored: dict[str, Any], sent: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Merge a project of a training table into its record, without losing what only the record knows.

    The training may have used fewer inputs, no start, or an earlier day.
    """
    before, now = (_from_content(each) for each in (stored, sent))
    inputs = sent["inputs"] | {name: value for name, value in stored["inputs"].items() if name not in used}
    knows_less = (
        now.days <= before.days
        if now.running_on and not now.all_reports
        else now.start_date is None and now.days == before.days
    )
    return merge(stored, (stored if knows_less else sent) | {"inputs": inputs})


def rounded(value: float | str | None) -> float | str | None:
    """A number to the 15 digits that a spreadsheet keeps, so that an export reads back unchanged."""
    return float(f"{value:.15g}") if isinstance(value, float) and abs(value) < 1e308 else value


def from_records(records: Sequence[Record]) -> list[DurationOutcome]:
    return [_from_content(record.project) for record in records]


def _from_content(content: dict[str, Any] | None) -> DurationOutcome:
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


def merge(stored: Content, sent: Content) -> tuple[Content, bool]:
    """What to store when a known project is sent again, and whether that only adds reports to its record.

    Without reports, what is sent replaces the record. With them it is one more month's news: inputs that it does not
    give are kept, and an old report never makes a finished project run again.
    """
    known, arriving = _reports(stored), _reports(sent)
    reports, content = known | arriving, sent
    if reports:
        is_old = "running_on" in sent and _was_seen_after(stored, sent["running_on"])
        content = stored if is_old else sent | {"inputs": stored["inputs"] | sent["inputs"]}
    merged = {name: value for name, value in content.items() if name != "reports"}
    # The latest report on a running project stands in the record's own fields.
    latest = reports.pop(content.get("running_on", ""), {})
    merged |= {name: latest[name] for name in _REPORTED if name in latest}
    if earlier := [reports[day] for day in sorted(reports)]:
        merged["reports"] = earlier
    kept = _reports(merged)
    only_adds = _facts(merged) == _facts(stored) and all(kept.get(day) == report for day, report in known.items())
    return merged, only_adds and len(kept) > len(known)


def _reports(content: Content) -> dict[str, Content]:
    """A project's reports by their day. That it is still running is no report, unless it says how far it has got."""
    reports = {report["reported_on"]: report for report in content.get("reports", ())}
    if latest := {name: content[name] for name in _REPORTED if name in content}:
        reports[content["running_on"]] = {"reported_on": content["running_on"], **latest}
    return reports


def _was_seen_after(content: Content, day: str) -> bool:
    last = content.get("running_on") or content.get("end_date")
    return last is None or last > day


def _facts(content: Content) -> Content:
    return {name: value for name, value in content.items() if name not in _PROGRESS}
