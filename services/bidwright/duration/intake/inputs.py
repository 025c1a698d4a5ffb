"""Decides, for each column that is not part of the outcome, whether the model may learn from it."""

import numpy as np

from bidwright.duration.intake import hindsight, vocabulary
from bidwright.duration.intake.draft import Draft, kind_of
from bidwright.duration.intake.hindsight import Evidence
from bidwright.duration.intake.layout import SHARE
from bidwright.duration.intake.outcomes import Outcomes
from bidwright.duration.intake.profiles import FEW_VALUES, MANY_CODES, MANY_VALUES, MOST, Profile, share, year_of

_FEWEST_VALUES = 3
# Shares of the projects: the finished are nearly done, and some of the running are not.
_NAMED_DONE, _DONE, _PART_DONE = 0.6, 0.8, 0.3
_WHY_AN_INPUT = {
    "number": "It holds numbers.",
    "choice": "It holds labels.",
    "date": "It is a date that was known at the start.",
    "text": "It is a title or a description, whose words may tell kinds of work apart.",
}


def find_contractor(draft: Draft) -> None:
    """Settle the column whose header plainly names the firm that does the work, and not its type or its number."""
    named = [each for each in draft.open("label") if each.says("contractor") and each.distinct > 1]
    plain = [each for each in named if not each.says("category", "status", "size", "remarks", "hindsight", "of_a_firm")]
    if plain and not draft.one("contractor"):
        draft.settle(min(plain, key=lambda each: each.says("id")), "contractor", "Its header names the contractor.")


def find_inputs(draft: Draft, outcomes: Outcomes) -> None:
    """Give every column that is still open a role: input, progress, plan, hindsight or ignore."""
    evidence = Evidence(outcomes, [])
    for column in draft.open():
        if why := _why_useless(column, evidence):
            draft.settle(column, "ignore", why)
        elif _is_percent_complete(column, outcomes):
            _settle_percent(draft, column, outcomes)
    # The original finish comes before any revised one.
    for column in sorted(draft.open("date"), key=lambda each: (not each.is_plan, np.nanmean(each.values))):
        hindsight.judge_later_date(draft, column, evidence)
    evidence.columns = draft.open() + draft.having("input", "planned_finish")
    revisions = hindsight.find_revisions(evidence)
    for column in draft.open():
        by_values = hindsight.changes_between_reports(draft, column) or revisions.get(column)
        by_values = by_values or hindsight.by_values(column, evidence)
        by_header = hindsight.by_header(column)
        doubt = hindsight.doubt_by_header(column) or _why_a_status(draft, column)
        if by_header or (by_values and doubt):
            draft.settle(column, "hindsight", " ".join(filter(None, [by_values, by_header or doubt])))
        elif why := by_values or doubt:
            draft.doubt(column, why)
        elif why := _why_a_calendar(column, evidence):
            draft.settle(column, "ignore", why)
        else:
            draft.settle(column, "input", _WHY_AN_INPUT[kind_of(column)])


def _why_useless(column: Profile, evidence: Evidence) -> str | None:
    values = column.values[evidence.rows] if len(evidence.rows) else column.values
    known = values[~np.isnan(values)]
    if not column.known.any():
        return "It has no values."
    if len(known) < min(_FEWEST_VALUES, len(values)) and not column.says("progress", "forecast"):
        return "It is empty, or nearly so, for the projects that have started."
    if column.distinct == 1 and (column.form != "label" or len(known) == len(values)):
        return "It has only one value."
    if column.form == "period":
        return "It is a second period."
    if kind_of(column) == "choice" and not column.is_worded:
        is_code = column.says("id") or column.is_coded
        if (is_code and column.distinct > MANY_CODES) or (column.distinct > max(MANY_VALUES, 0.8 * column.known.sum())):
            return f"It holds {column.distinct:,} different codes or names."
    return None


def _why_a_calendar(column: Profile, evidence: Evidence) -> str | None:
    """The reason to ignore a column that says when a project took place, other than its start.

    The recent projects that have finished are the quick ones. Training allows for that along the start date alone, so
    any other calendar would teach the model a speed-up that never happened.
    """
    if np.isnan(evidence.starts).all() and (column.form == "date" or column.years is not None):
        return "With no start, a date could give the end away or make recent projects look quick."
    # Where there are starts a date is no calendar, since it is counted in days from them.
    if column.years is None:
        return None
    apart = np.abs(column.years[evidence.rows] - year_of(evidence.starts))
    # A budget year or the year of the award may be one off. A season and its year is a date in words.
    if column.is_worded or share(apart[~np.isnan(apart)] <= 1) > MOST:
        return "It dates the project, as the start does. It would make recent projects look quick."
    return None


def _why_a_status(draft: Draft, column: Profile) -> str | None:
    """The reason to suspect a column of being a status, by its header.

    If the table already has a status, a header such as `Estado` more likely names a region.
    """
    if not column.says("status") or column.distinct > FEW_VALUES:
        return None
    is_suspect = not draft.one("status") or any(map(vocabulary.meaning, column.label_counts))
    return "Its header names a status." if is_suspect else None


def _is_percent_complete(column: Profile, outcomes: Outcomes) -> bool:
    """Whether a column is nearly full for finished projects and less for running ones, as the work done is."""
    if not (full := column.full_mark):
        return False
    most, last = np.nanmax(column.values), column.values[outcomes.last]
    done, under_way = (last[rows & ~np.isnan(last)] for rows in (outcomes.finished, outcomes.kept & outcomes.running))
    if column.says("progress") and (column.says("rate") or most == full):
        return share(done >= MOST * full) > _NAMED_DONE or not done.size
    is_part_done = share(under_way < MOST * full) > _PART_DONE if under_way.size else most == 100
    return is_part_done and column.distinct > 2 and share(done >= MOST * full) > _DONE


def _settle_percent(draft: Draft, column: Profile, outcomes: Outcomes) -> None:
    has_progress = outcomes.running.any() or draft.one("reported_on")
    if has_progress and not column.is_plan and not draft.one("percent_complete"):
        unit = SHARE if column.full_mark == 1 else None
        draft.settle(column, "percent_complete", "It rises to 100% as a project finishes.", unit=unit)
    else:
        draft.settle(column, "hindsight", "It says how much of the work is done.")
