"""From projects to the distribution of each, with one call of each graph for all of them."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from math import exp
from typing import TypeVar

from bidwright.duration.model.distribution import STALLED, Distribution
from bidwright.duration.model.standing import Standing, check_report
from bidwright.duration.model.stored import DurationModel, Predictor, band_days
from bidwright.schemas.duration import PLANNED_FINISH, Project
from bidwright.schemas.errors import FieldError, InvalidInput

ENOUGH_ERRORS = 50
LAST_ORDINAL = date.max.toordinal()

Item = TypeVar("Item")
Result = TypeVar("Result")


class Forecast:
    """One project, checked against a model. `complete` then gives it `output` and `spread`."""

    __slots__ = ("findings", "inputs", "output", "planned", "project", "row", "spread", "standing", "start", "used")
    output: list[float]
    spread: Distribution

    def __init__(self, model: DurationModel, predictor: Predictor, project: Project) -> None:
        self.project, self.inputs = project, project.inputs
        self.standing: Standing | None = None
        self.used: Standing | None = None
        """What the progress model was given, if it answered."""
        try:
            self.row, self.findings, self.start = predictor.encoder.row(self.inputs)
            has_plan = model.plan.field or PLANNED_FINISH in self.inputs
            self.planned = self._take_plan(model, predictor) if has_plan else None
        except InvalidInput as refusal:
            raise InvalidInput.of(_under("inputs", refusal)) from None
        if report := project.progress:
            check_report(project, report, self.start)
            size = self.inputs.get(model.size_input)
            self.standing = Standing.of(report, project.reports or (), self.start, self.planned, size)
            if project.band and self.standing.lasted >= band_days(project.band)[1]:
                raise InvalidInput.at("band", f"After {self.standing.lasted:,} days, it has outlasted this band.")
        elif project.reports:
            raise InvalidInput.at("progress", "Give the latest report here. `reports` holds the earlier ones.")

    @property
    def at_start(self) -> float:
        """The median that it would get as a new project."""
        return exp(self.output[0])

    @property
    def own_days(self) -> float | None:
        """The days from the start to the agency's own date."""
        return self.standing.own if self.standing else self.planned

    @property
    def is_stalled(self) -> bool:
        """Whether it is under way, with under an even chance of finishing within the model's horizon."""
        return self.standing is not None and self.spread.stall > STALLED

    def day(self, days: float) -> date:
        ordinal = self.start + round(days)
        return date.fromordinal(ordinal) if ordinal < LAST_ORDINAL else date.max

    def deadlines(self) -> Sequence[float]:
        """In days from the start, those that were given as dates last."""
        days, dates = self.project.deadlines_days or (), self.project.deadline_dates
        return [*days, *map(self._days_until, dates)] if dates else days

    def _days_until(self, day: date) -> float:
        return float(day.toordinal() - self.start)

    def _take_plan(self, model: DurationModel, predictor: Predictor) -> float | None:
        try:
            planned = model.plan.days(self.inputs, self.start)
        except ValueError as error:
            own = model.plan.field and self.inputs.get(model.plan.field.id) is not None and model.plan.field.id
            raise InvalidInput.at(own or PLANNED_FINISH, str(error)) from None
        if derived := model.plan.as_input(self.inputs, planned):
            self.inputs = self.inputs | derived
            self.row, self.findings, _ = predictor.encoder.row(self.inputs)
        return planned


def for_each_project(check: Callable[[Item], Result], projects: Iterable[Item]) -> list[Result]:
    """The faults of many projects are reported at once, each under its project's place."""
    results, errors = [], []
    for index, project in enumerate(projects):
        try:
            results.append(check(project))
        except InvalidInput as refusal:
            errors += _under(f"projects[{index}]", refusal)
            if len(errors) >= ENOUGH_ERRORS:
                break
    if errors:
        raise InvalidInput.of(errors)
    return results


def complete(model: DurationModel, predictor: Predictor, forecasts: Sequence[Forecast]) -> None:
    """A running project is conditioned on the time that it has lasted, unless the model can read its report."""
    informed, progress = [], model.progress
    for each, output in zip(forecasts, predictor.run([each.row for each in forecasts]).tolist(), strict=True):
        each.output, standing, band = output, each.standing, each.project.band
        if progress and standing and not band and (used := progress.usable(standing)):
            each.used = used
            informed.append((each, used))
        else:
            each.spread = predictor.distribution(output, band, standing.lasted if standing else None)
    if progress and informed:
        spreads = progress.run([used for _, used in informed], [each.at_start for each, _ in informed])
        for (each, used), spread in zip(informed, spreads, strict=True):
            each.spread = spread
            if used.planned:
                # The answer then owes nothing to the inputs that these cautions are about.
                each.findings.clear()


def _under(parent: str, refusal: InvalidInput) -> list[FieldError]:
    return [FieldError(field=f"{parent}.{each.field}", message=each.message) for each in refusal.errors]
