"""Decides, for each column that is not part of the outcome, whether the model may learn from it."""

import numpy as np

from bidwright.duration.intake import hindsight, vocabulary
from bidwright.duration.intake.calendars import why_a_calendar
from bidwright.duration.intake.draft import Draft, kind_of
from bidwright.duration.intake.hindsight import Evidence, is_plan
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.layout import SHARE
from bidwright.duration.intake.ledger import Ledger
from bidwright.duration.intake.profiles import Floats, Profile, share

_FEW_WORDS = 8
_WHY_AN_INPUT = {
    "number": "It holds numbers.",
    "choice": "It holds labels.",
    "date": "It is a date that was known at the start.",
    "text": "It is a title or a description, whose words may tell kinds of work apart.",
}


def find_inputs(draft: Draft, ledger: Ledger) -> None:
    evidence = Evidence(ledger, [])
    for column in draft.open():
        if why := _why_useless(column, evidence):
            draft.settle(column, "ignore", why)
        elif _is_percent_complete(column, ledger):
            _settle_percent(draft, column, ledger)
    # The original finish comes before any revised one.
    for column in sorted(draft.open("date"), key=lambda each: (not is_plan(each), np.nanmean(each.values))):
        _judge_later_date(draft, column, evidence)
    evidence.columns = draft.open() + draft.having("input", "planned_finish")
    for column in draft.open():
        by_values = _changes_between_reports(draft, column) or hindsight.by_values(column, evidence)
        by_header = hindsight.by_header(column)
        doubt = hindsight.doubt_by_header(column) or _why_a_status(draft, column)
        if by_header or (by_values and doubt):
            draft.settle(column, "hindsight", " ".join(filter(None, [by_values, by_header or doubt])))
        elif why := by_values or doubt:
            draft.doubt(column, why)
        elif why := why_a_calendar(column, evidence.rows, evidence.starts):
            draft.settle(column, "ignore", why)
        else:
            draft.settle(column, "input", _WHY_AN_INPUT[kind_of(column)])


def _why_useless(column: Profile, evidence: Evidence) -> str | None:
    values = column.values[evidence.rows] if len(evidence.rows) else column.values
    known = values[~np.isnan(values)]
    if not column.known.any():
        return "It has no values."
    if len(known) < min(3, len(values)) and not column.says("progress", "forecast"):
        return "It is empty, or nearly so, for the projects that have started."
    if column.distinct == 1 and (column.form != "label" or len(known) == len(values)):
        return "It has only one value."
    if column.form == "period":
        return "It is a second period."
    if kind_of(column) == "choice" and not column.is_worded:
        is_code = column.says("id") or column.is_coded
        if (is_code and column.distinct > 50) or (column.distinct > 20 and column.distinct > 0.8 * column.known.sum()):
            return f"It holds {column.distinct:,} different codes or names."
    return None


def _why_a_status(draft: Draft, column: Profile) -> str | None:
    """Beside a status that was found, `Estado` is more likely a state of the union."""
    if not column.says("status") or column.distinct > _FEW_WORDS:
        return None
    is_suspect = not draft.one("status") or any(map(vocabulary.meaning, column.label_counts))
    return "Its header names a status." if is_suspect else None


def _is_percent_complete(column: Profile, ledger: Ledger) -> bool:
    if column.form != "number" or np.nanmin(column.values) < 0 or (most := np.nanmax(column.values)) > 110:
        return False
    full, last = (1 if most <= 1 else 100), column.values[ledger.last]
    done, under_way = (last[rows & ~np.isnan(last)] for rows in (ledger.finished, ledger.kept & ledger.running))
    if column.says("progress") and (column.says("rate") or most == full):
        return share(done >= 0.9 * full) > 0.6 or not done.size
    is_part_done = share(under_way < 0.9 * full) > 0.3 if under_way.size else most == 100
    return is_part_done and column.distinct > 2 and share(done >= 0.95 * full) > 0.8


def _settle_percent(draft: Draft, column: Profile, ledger: Ledger) -> None:
    has_progress = ledger.running.any() or draft.one("reported_on")
    if has_progress and not is_plan(column) and not draft.one("percent_complete"):
        unit = SHARE if np.nanmax(column.values) <= 1 else None
        draft.settle(column, "percent_complete", "It rises to 100% as a project finishes.", unit=unit)
    else:
        draft.settle(column, "hindsight", "It says how much of the work is done.")


def _judge_later_date(draft: Draft, column: Profile, evidence: Evidence) -> None:
    """A date after the start is the planned finish, a forecast, or something that happened."""
    offsets = evidence.values(column)
    if share(offsets[~np.isnan(offsets)] > 0) <= 0.25:
        return
    days, foreseen = evidence.finished(offsets)
    is_kept_up = len(days) >= 10 and share(foreseen == days) > 0.9
    is_tied = len(days) >= 10 and (is_kept_up or _is_tied(foreseen / days - 1))
    is_near_end = not len(days) or np.median(foreseen / days) > 0.4
    moves = _changes_between_reports(draft, column)
    last, seen = evidence.ledger.last, evidence.ledger.starts + evidence.ledger.days
    is_ahead = share((column.values[last] > seen)[evidence.ledger.running]) > 0.3
    is_forecast = moves or is_kept_up or column.says("current") or (not len(days) and not column.says("planned"))
    if is_forecast and is_ahead and is_near_end and not draft.one("expected_finish"):
        draft.settle(column, "expected_finish", "It is the finish that is expected for running projects.")
    elif why := moves or hindsight.by_header(column):
        draft.settle(column, "hindsight", why)
    elif is_forecast or (not is_plan(column) and (is_tied or column.says("paperwork"))):
        why = "It follows the end too closely to be a plan." if is_tied else "It comes after the start."
        draft.doubt(column, why, "input" if draft.one("planned_finish") else "planned_finish")
    elif is_near_end and not column.says("start", "early") and not draft.one("planned_finish"):
        draft.settle(column, "planned_finish", "It lies about the end, and misses it as a plan does.")
        if not column.says("planned"):
            draft.ask_role(column, f"Is '{column.name}' the finish that was promised at the start?", ["hindsight"])
    elif is_plan(column):
        draft.settle(column, "input", "Its header names a plan.")
    else:
        draft.doubt(column, "It comes after the start.")


def _is_tied(misses: Floats) -> bool:
    """What happened lies just short of the end, or beyond it. A plan is met on the day, or missed by a good deal."""
    closeness = 0.2 if share(misses > 0) < 0.02 else 0.08
    return share(misses > 0) > 0.9 or (share(misses == 0) < 0.15 and np.quantile(np.abs(misses), 0.75) < closeness)


def _changes_between_reports(draft: Draft, column: Profile) -> str | None:
    """The first report's value is the one that is used, so an occasional correction does no harm."""
    day, names = draft.one("reported_on"), draft.having("id")
    if not (day and names):
        return None
    earlier, later, projects = successive_reports(names, day)
    changed = np.abs(column.values[later] - column.values[earlier]) > 0
    if share(changed) > 0.1 or len(np.unique(projects[changed])) > len(np.unique(projects)) / 2:
        return "It changes between reports on one project."
    return None
