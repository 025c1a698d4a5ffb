"""How the forecasts of earlier days have turned out, beside the agency's own dates.

Judging only the projects that have finished would favour whoever promised the earliest dates. So every project is
judged, on what is known so far: a date that is still to come, forecast or real, counts as the last day that is known.
"""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from bidwright.duration.forecast.forecasts import Forecast
from bidwright.duration.forecast.past import Past, Snapshot
from bidwright.duration.forecast.portfolio import finished_by
from bidwright.duration.forecast.totals import Sum
from bidwright.duration.intake.follow_up import Floats
from bidwright.schemas.portfolio import Hindcast, PastForecast

QUARTER = timedelta(days=91)
# The forecasts of about a quarter, a year and two years ago are judged.
QUARTERS_BACK = (1, 4, 8)


def hindcast(past: Past, earlier: list[date], now: Snapshot, coverage: float) -> Hindcast | None:
    """Judge the forecasts of a few earlier days. A version that has seen what followed is never judged."""

    def is_fair(day: date) -> bool:
        model = past.intact_model_on(day)
        return model is not None and not past.has_hindsight(model, day)

    days = set()
    for back in QUARTERS_BACK:
        # Nearest first, so that only the versions of the chosen days are loaded.
        by_nearness = sorted(earlier, key=lambda each: abs(now.as_of - back * QUARTER - each))
        days.add(next(filter(is_fair, by_nearness), None))
    judged = list(filter(None, (_judge(past, day, now, coverage) for day in sorted(filter(None, days)))))
    return Hindcast(until=now.as_of, forecasts=judged) if judged else None


def _judge(past: Past, day: date, now: Snapshot, coverage: float) -> PastForecast | None:
    """Hold the forecasts of `day` against what is known `now`. None if nothing is known of any of its projects."""
    then, until = past.on(day, past.model_on(day)), now.as_of
    ends = {name: date.max if name in now.forecasts else now.finish(name) for name in then.forecasts}
    reported = {name: date.fromisoformat(then.projects[name].last_day) for name in ends}
    # A finish that was reported late had already happened, and tests no forecast.
    followed = {name: end for name, end in ends.items() if end and end >= reported[name]}
    if not followed or until <= then.as_of:
        return None
    forecasts, last = [then.forecasts[name] for name in followed], until.toordinal()
    actual = np.array([end.toordinal() for end in followed.values()], np.float64)
    median, low, high = (_dates(forecasts, chance) for chance in (0.5, (1 - coverage) / 2, (1 + coverage) / 2))
    own = np.array([np.nan if each.own_days is None else each.start + round(each.own_days) for each in forecasts])
    # An own date that had already passed is read as "any day now".
    own = np.maximum(own, [reported[name].toordinal() for name in followed])
    has_own = ~np.isnan(own)
    compared = has_own if has_own.any() else ~has_own
    # Chosen by the forecast alone, so that finishing early does not make a project likelier to be judged.
    is_due = high <= last

    def miss(dates: Floats) -> float:
        return round(float(np.abs(dates.clip(max=last) - actual.clip(max=last))[compared].mean()), 1)

    return PastForecast(
        as_of=day,
        version=then.model.ref.version,
        was_live=past.was_live(then.model, day),
        projects=len(forecasts),
        left_out=len(ends) - len(forecasts),
        finished=int((actual <= last).sum()),
        expected=Sum.of(finished_by(forecasts, until)).total(then.correlations.by_a_date, coverage),
        by_own_dates=int((own <= last).sum()) if has_own.any() else None,
        miss_days=miss(median),
        own_miss_days=miss(own) if has_own.any() else None,
        intervals_due=int(is_due.sum()),
        intervals_held=int((is_due & (low <= actual) & (actual <= high)).sum()),
    )


def _dates(forecasts: Sequence[Forecast], chance: float) -> Floats:
    """The day, as an ordinal, by which each project finishes with this chance. It is infinite for a stalled one."""
    days = [np.inf if each.is_stalled else each.start + round(each.spread.days_at(chance)) for each in forecasts]
    return np.array(days)
