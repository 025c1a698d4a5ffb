"""How the forecasts of earlier days have turned out, beside the agency's own dates.

Judging only the projects that have finished would favour whoever promised the earliest dates. So every project is
judged, on what is known so far: a date that is still to come, forecast or real, counts as the last day that is known.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.forecast.past import Snapshot
from bidwright.duration.forecast.portfolio import correlations_of, finished_by
from bidwright.duration.forecast.totals import Sum
from bidwright.duration.intake.follow_up import Floats
from bidwright.schemas.portfolio import PastForecast


def judge(day: date, then: Snapshot, now: Snapshot, coverage: float, *, was_live: bool) -> PastForecast | None:
    """Hold the forecasts of `day` against what is known `now`. None if nothing is known of any of its projects."""
    until = now.programme.as_of
    ends = {name: date.max if name in now.counted else now.finish(name) for name in then.counted}
    # A finish that was reported late had already happened, and tests no forecast.
    followed = {name: end for name, end in ends.items() if end and end >= _reported(then.counted[name])}
    if not followed or until <= then.programme.as_of:
        return None
    forecasts, last = [then.counted[name] for name in followed], until.toordinal()
    actual = np.array([end.toordinal() for end in followed.values()], np.float64)
    median, low, high = (_dates(forecasts, chance) for chance in (0.5, (1 - coverage) / 2, (1 + coverage) / 2))
    own = np.array(list(map(_own_date, forecasts)))
    has_own = ~np.isnan(own)
    compared = has_own if has_own.any() else ~has_own
    # Chosen by the forecast alone, so that finishing early does not make a project likelier to be judged.
    is_due = high <= last

    def miss(dates: Floats) -> float:
        return round(float(np.abs(dates.clip(max=last) - actual.clip(max=last))[compared].mean()), 1)

    return PastForecast(
        as_of=day,
        version=then.model.ref.version,
        was_live=was_live,
        projects=len(forecasts),
        left_out=len(ends) - len(forecasts),
        finished=int((actual <= last).sum()),
        expected=Sum.of(finished_by(forecasts, until)).total(correlations_of(then.model).by_a_date, coverage),
        by_own_dates=int((own <= last).sum()) if has_own.any() else None,
        miss_days=miss(median),
        own_miss_days=miss(own) if has_own.any() else None,
        intervals_due=int(is_due.sum()),
        intervals_held=int((is_due & (low <= actual) & (actual <= high)).sum()),
    )


def _reported(forecast: Forecast) -> date:
    return forecast.project.progress.reported_on if forecast.project.progress else forecast.day(0)


def _dates(forecasts: Sequence[Forecast], chance: float) -> Floats:
    """The day, as an ordinal, by which each project finishes with this chance. It is infinite for a stalled one."""
    return np.array(
        [np.inf if each.is_stalled else each.start + round(each.spread.days_at(chance)) for each in forecasts]
    )


def _own_date(forecast: Forecast) -> float:
    """The ordinal of the agency's own date, or NaN. One that had already passed is read as "any day now"."""
    own = forecast.own_days
    return np.nan if own is None else max(forecast.start + round(own), _reported(forecast).toordinal())
