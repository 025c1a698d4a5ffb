"""A date after the start is the planned finish, a forecast, or something that happened."""

import numpy as np

from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.hindsight.evidence import Evidence
from bidwright.duration.intake.hindsight.headers import by_header, is_plan
from bidwright.duration.intake.hindsight.reports import changes_between_reports
from bidwright.duration.intake.profiles import MOST, Floats, Profile, share

_FEWEST_FINISHED = 10
# Shares of the projects: a date before the start may follow it in a few, and a forecast is often overdue.
_AFTER_THE_START, _STILL_AHEAD = 0.25, 0.3
_NEAR_THE_END = 0.4  # of the duration
# Three quarters of the misses are within this share of the duration, for a date that is never late, or is sometimes.
_JUST_SHORT, _JUST_BESIDE = 0.2, 0.08
_NEVER, _SELDOM = 0.02, 0.15


def judge_later_date(draft: Draft, column: Profile, evidence: Evidence) -> None:
    offsets = evidence.values(column)
    if share(offsets[~np.isnan(offsets)] > 0) <= _AFTER_THE_START:
        return
    days, foreseen = evidence.finished(offsets)
    is_kept_up = len(days) >= _FEWEST_FINISHED and share(foreseen == days) > MOST
    is_tied = len(days) >= _FEWEST_FINISHED and (is_kept_up or _is_tied(foreseen / days - 1))
    is_near_end = not len(days) or np.median(foreseen / days) > _NEAR_THE_END
    moves = changes_between_reports(draft, column)
    last, seen = evidence.outcomes.last, evidence.outcomes.starts + evidence.outcomes.days
    is_ahead = share((column.values[last] > seen)[evidence.outcomes.running]) > _STILL_AHEAD
    is_forecast = moves or is_kept_up or column.says("current") or (not len(days) and not column.says("planned"))
    if is_forecast and is_ahead and is_near_end and not draft.one("expected_finish"):
        draft.settle(column, "expected_finish", "It is the finish that is expected for running projects.")
    elif why := moves or by_header(column):
        draft.settle(column, "hindsight", why)
    elif _waits_for_the_end(offsets, evidence):
        draft.doubt(column, "Finished projects have it, and running ones do not.")
    elif is_forecast or (not is_plan(column) and (is_tied or column.says("paperwork"))):
        why = "It follows the end too closely to be a plan." if is_tied else "It comes after the start."
        draft.doubt(column, why, "input" if draft.one("planned_finish") else "planned_finish")
    elif is_near_end and not column.says("start", "early") and not draft.one("planned_finish"):
        draft.settle(column, "planned_finish", "It lies about the end, and misses it as a plan does.")
        if not column.says("planned"):
            draft.ask_role(column, f"Is '{column.name}' the finish that was promised at the start?", "hindsight")
    elif is_plan(column):
        draft.settle(column, "input", "Its header names a plan.")
    else:
        draft.doubt(column, "It comes after the start.")


def _waits_for_the_end(offsets: Floats, evidence: Evidence) -> bool:
    known, running = ~np.isnan(offsets), np.isnan(evidence.days)
    return running.sum() >= _FEWEST_FINISHED / 2 and share(known[running]) < _SELDOM * share(known[~running])


def _is_tied(misses: Floats) -> bool:
    """What happened lies just short of the end, or beyond it. A plan is met on the day, or missed by a good deal."""
    closeness = _JUST_SHORT if share(misses > 0) < _NEVER else _JUST_BESIDE
    return share(misses > 0) > MOST or (share(misses == 0) < _SELDOM and np.quantile(np.abs(misses), 0.75) < closeness)
