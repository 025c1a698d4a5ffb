"""From projects to the distribution of each."""

from collections.abc import Sequence
from datetime import date
from math import exp

from bidwright.duration.model.distribution import STALLED, Distribution
from bidwright.duration.model.standing import Standing, check_report
from bidwright.duration.model.stored import DurationModel, Predictor, band_days
from bidwright.duration.wording import say
from bidwright.schemas.duration import PLANNED_FINISH, Project
from bidwright.schemas.errors import InvalidInput

LAST_ORDINAL = date.max.toordinal()


class Forecast:
    """One project, checked against a model. `complete` then gives it `output` and `spread`."""

    output: list[float]
    spread: Distribution

    def __init__(self, model: DurationModel, predictor: Predictor, project: Project) -> None:
        self.project, self.inputs = project, project.inputs
        self.current = project.inputs
        """Its values as they stand today, for totals and labels. The forecast rests on those known at the start."""
        self.standing: Standing | None = None
        self.used: Standing | None = None
        """What the progress model was given, if it answered."""
        self.row, self.findings, self.start = predictor.encoder.row(self.inputs)
        self.planned = self._take_plan(model, predictor) if model.plan.field or PLANNED_FINISH in self.inputs else None
        if report := project.progress:
            check_report(project, report, self.start)
            size = self.inputs.get(model.size_input)
            self.standing = Standing.of(report, project.reports or (), self.start, self.planned, size)
            if project.band and self.standing.lasted >= band_days(project.band)[1]:
                raise InvalidInput.at("band", say("band_outlasted", days=self.standing.lasted))
        elif project.reports:
            raise InvalidInput.at("progress", say("no_latest_report"))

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

    @property
    def finish_date(self) -> date:
        """The median finish."""
        return self.day(self.spread.days_at(0.5))

    def day(self, days: float) -> date:
        ordinal = self.start + round(days)
        return date.fromordinal(ordinal) if ordinal < LAST_ORDINAL else date.max

    def deadlines(self) -> Sequence[float]:
        """Its deadlines in days from the start. Those that were given as dates come last."""
        days, dates = self.project.deadlines_days or (), self.project.deadline_dates
        return [*days, *map(self._days_until, dates)] if dates else days

    def _days_until(self, day: date) -> float:
        return float(day.toordinal() - self.start)

    def _take_plan(self, model: DurationModel, predictor: Predictor) -> float | None:
        try:
            planned = model.plan.days(self.inputs, self.start)
        except ValueError as error:
            own = model.plan.field and self.inputs.get(model.plan.field.id) is not None and model.plan.field.id
            raise InvalidInput.at(f"inputs.{own or PLANNED_FINISH}", error.args[0]) from None
        if derived := model.plan.as_input(self.inputs, planned):
            self.inputs = self.inputs | derived
            self.row, self.findings, _ = predictor.encoder.row(self.inputs)
        return planned


def complete(model: DurationModel, predictor: Predictor, forecasts: Sequence[Forecast]) -> None:
    """Run the graphs, and give each forecast its outputs and its distribution.

    A running project is forecast from its report if the model can read it, and otherwise from the time that it has
    lasted.
    """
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
