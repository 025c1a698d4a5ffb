"""The projects of a programme on one day: which are counted, which have stalled, and which are left out."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise

from bidwright.duration.forecast.forecasts import Forecast, complete
from bidwright.duration.forecast.totals import USUAL
from bidwright.duration.model.encoding import read_ordinal
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.wording import say
from bidwright.presentation.figures import ago, day, listed
from bidwright.schemas.duration import START_DATE, Project
from bidwright.schemas.portfolio import PortfolioFinding

# A project that has had no report for this long, while others have, has probably finished or been dropped.
STALE = timedelta(days=366)
# Reports that are older than this are not of today.
FRESH = timedelta(days=92)
# At most so many reports, or this share of them, are taken for slips when they lie far after all the others.
MOST_SLIPS, SHARE_OF_SLIPS = 2, 0.02
UNSCHEDULED = "left_out.no_start"


class ProgrammeForecast:
    """A forecast for each project that is counted."""

    def __init__(self, model: DurationModel, forecasts: Sequence[Forecast]) -> None:
        """Complete the forecasts of the projects that belong to the programme's latest reports."""
        self.model = model
        self.correlations = (model.card.progress and model.card.progress.correlations) or USUAL
        reported = [each.project.progress.reported_on for each in forecasts if each.project.progress]
        self.as_of = latest_report_day(reported) or date.today()
        # A project with no start is taken to begin today only if nothing else places the programme in time.
        needs_start = any(each.project.inputs.get(START_DATE) for each in forecasts)
        counted: list[Forecast] = []
        self.left_out: dict[str, list[str]] = {}
        """The ids of the other projects, under the key of the finding that says why."""
        for each in forecasts:
            if why := _why_left_out(each.project, self.as_of, needs_start=needs_start):
                self.left_out.setdefault(why, []).append(str(each.project.id))
            else:
                counted.append(each)
        if counted:
            complete(model, model.predictor(), counted)
        self.moving = [each for each in counted if not each.is_stalled]
        self.stalled = [each for each in counted if each.is_stalled]
        self.counted = self.moving + self.stalled

    def findings(self, today: date) -> Iterator[PortfolioFinding]:
        """Say that the reports are old, and name the projects that are left out or whose report is in doubt."""
        if self.as_of < today - FRESH:
            yield PortfolioFinding.of(say("old_reports", day=day(self.as_of), ago=ago(self.as_of)))
        for why, names in self.left_out.items():
            yield PortfolioFinding.of(say(why, projects=listed(names)))
        reports = ((each.project.id, each.project.progress) for each in self.counted)
        if ahead := [f"{name} ({own.reported_on})" for name, own in reports if own and own.reported_on > self.as_of]:
            yield PortfolioFinding.of(say("report_day_in_doubt", projects=listed(ahead), day=day(self.as_of)))


def latest_report_day(days: Sequence[date]) -> date | None:
    """The latest of these days, apart from a few that lie months after all the others, as a mistyped year does."""
    slips = min(max(MOST_SLIPS, int(SHARE_OF_SLIPS * len(days))), len(days) // 2)
    latest = sorted(days)[-slips - 1 :]
    return next((each for each, following in pairwise(latest) if following - each > FRESH), max(days, default=None))


def _why_left_out(project: Project, as_of: date, *, needs_start: bool) -> str | None:
    """The key of the finding that says why, or None for a project that is counted."""
    if project.progress:
        return "left_out.stale" if project.progress.reported_on < as_of - STALE else None
    if start := project.inputs.get(START_DATE):
        return "left_out.no_report" if read_ordinal(start) < as_of.toordinal() else None
    return UNSCHEDULED if needs_start else None
