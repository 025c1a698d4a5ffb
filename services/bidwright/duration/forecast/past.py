"""A model's programme as it stood on any day, forecast by the version that was live then."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from operator import attrgetter

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.forecast.programme import ProgrammeForecast
from bidwright.duration.ledger.projects import Programme, RecordedProject, as_progress
from bidwright.duration.ledger.timeline import Report
from bidwright.duration.model.standing import PACE_DAYS, pace_day
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.presentation.figures import day as in_words
from bidwright.schemas.duration import PLANNED_FINISH, START_DATE, Progress, Project
from bidwright.schemas.errors import InvalidInput, ModelFault
from bidwright.schemas.portfolio import PortfolioFinding
from bidwright.store.registry import LiveChange

NEAR = timedelta(days=45)

_DAY = attrgetter("day")
# Copied for each recorded project, whose values are not validated again: an earlier release may have stored them.
_RECORDED = Project.model_construct(inputs={})


class Snapshot(ProgrammeForecast):
    """Every recorded project as it stood on one day, and the forecasts for those that were running."""

    def __init__(self, model: DurationModel, projects: Sequence[RecordedProject]) -> None:
        running = {each.id: _forecast(model, each) for each in projects if each.state == "running"}
        super().__init__(model, list(filter(None, running.values())))
        if impossible := [name for name, forecast in running.items() if not forecast]:
            self.left_out["left_out.impossible"] = impossible
        self.projects = {each.id: each for each in projects}
        self.forecasts = {str(each.project.id): each for each in self.counted}

    def finish(self, name: str) -> date | None:
        """The day on which a project finished, if it has and its dates show that."""
        project = self.projects.get(name)
        if not (project and project.state == "finished" and project.start_date):
            return None
        return project.end_date or project.start_date + timedelta(round(project.dates["duration_days"]))


class Past:
    """Makes the snapshot of any day. A `pinned` version forecasts every day, whichever was live."""

    def __init__(
        self, ledger: Programme, changes: Sequence[LiveChange], load: Callable[[int], DurationModel], pinned: int | None
    ) -> None:
        self._ledger, self._changes, self._load, self._pinned = ledger, changes, load, pinned
        self._snapshots: dict[tuple[date | None, int], Snapshot] = {}

    def on(self, day: date | None, model: DurationModel) -> Snapshot:
        key = day, model.ref.version
        if key not in self._snapshots:
            self._snapshots[key] = Snapshot(model, self._ledger.on(day))
        return self._snapshots[key]

    @cached_property
    def days(self) -> list[date]:
        """The days of the imports, and report days that lie near no import: one table may hold years of reports."""
        projects = self._ledger.on()
        # Projects that all came as new rows of an edited copy have no import's day, so their last report stands in.
        imported = self._ledger.days or [date.fromisoformat(max(each.last_day for each in projects))]
        reported = map(date.fromisoformat, {report.day for each in projects for report in each.reports[:-1]})
        return sorted([*imported, *(day for day in reported if all(abs(day - each) > NEAR for each in imported))])

    def live_on(self, day: date) -> LiveChange | None:
        """The last change of the live version by the end of that day; None before the model was made."""
        return next((each for each in reversed(self._changes) if each.day <= day), None)

    def model_on(self, day: date) -> DurationModel:
        """The pinned version, or else the one that was live on that day, or else the first, which has seen least."""
        return self._load(self._pinned or (self.live_on(day) or self._changes[0]).version)

    def intact_model_on(self, day: date) -> DurationModel | None:
        """The version that `model_on` gives for that day, or None if it no longer loads."""
        with suppress(ModelFault):
            return self.model_on(day)
        return None

    def was_live(self, model: DurationModel, day: date) -> bool:
        """Whether this version is known to have been live on that day."""
        live = self.live_on(day)
        return live is not None and live.version == model.ref.version and not live.is_assumed

    def has_hindsight(self, model: DurationModel, day: date) -> bool:
        """Whether this version may have learned from anything that happened after that day."""
        return not self.was_live(model, day) and (model.card.as_of or date.max) > day

    def findings(self, model: DurationModel, day: date) -> Iterator[PortfolioFinding]:
        """Say how faithfully this version repeats the forecast of that day."""
        live = self.live_on(day)
        if self.was_live(model, day):
            key = "past_day"
        elif live is None:
            key = "past_day.none_live"
        else:
            key = "past_day.assumed" if live.version == model.ref.version else "past_day.other_version"
        yield PortfolioFinding.of(say(key, day=in_words(day), version=model.ref.version))
        if self.has_hindsight(model, day):
            yield PortfolioFinding.of(say("outcomes_seen", version=model.ref.version))


def _forecast(model: DurationModel, running: RecordedProject) -> Forecast | None:
    """Check a running project against a version, without the inputs that it refuses. None if its dates cannot be."""
    report, start = _progress(running.reports[-1]), running.start_date
    if start is None:
        return None
    if (report.expected_finish or start) < start:
        report.expected_finish = None
    # Other versions may take other inputs, which are on record too.
    accepts = model.predictor().encoder.accepts
    inputs = {name: value for name, value in running.inputs.items() if accepts(name) or name == PLANNED_FINISH}
    inputs[START_DATE] = str(start)
    earlier = _pace_report(running, report.reported_on, start) if model.progress else None
    project = _RECORDED.model_copy(update={"id": running.id, "inputs": inputs, "progress": report, "reports": earlier})
    while True:
        try:
            forecast = Forecast(model, model.predictor(), project)
        except InvalidInput as refusal:
            refused = {each.field.removeprefix("inputs.") for each in refusal.errors} - {START_DATE}
            if refused.isdisjoint(project.inputs):
                return None
            project.inputs = {name: value for name, value in project.inputs.items() if name not in refused}
        else:
            forecast.current = running.latest
            return forecast


def _pace_report(running: RecordedProject, today: date, start: date) -> list[Progress] | None:
    """The earlier report from which its pace is measured. Only the two nearest to `PACE_DAYS` ago are considered."""
    reports = running.reports
    first = bisect_left(reports, str(start), key=_DAY)
    middle = bisect_left(reports, str(today - timedelta(PACE_DAYS)), first, key=_DAY)
    sides = reversed(reports[first:middle]), reports[middle:-1]
    nearest = (next((each for each in side if each.fields.get("percent_complete") is not None), None) for side in sides)
    told = {date.fromisoformat(each.day): each for each in nearest if each}
    paced_from = pace_day(today, told)
    return [_progress(told[paced_from])] if paced_from else None


def _progress(report: Report) -> Progress:
    return Progress.model_validate(as_progress(report.day, report.fields) or {"reported_on": report.day}, strict=False)
