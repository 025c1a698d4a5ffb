"""Finds the columns that tell one project from another, and whether the rows are repeated reports on them."""

from datetime import date

import numpy as np

from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.outcomes import Indexes
from bidwright.duration.intake.profiles import MANY_CODES, MANY_VALUES, MOST, Profile, share

# Shares of the rows that count as all of them, allowing for typing errors.
_NEARLY_ALL, _ALL = 0.98, 0.998
# From one report to the next, at least this share of a project's cells stay as they were.
_STEADY = 0.6
_MOST_TRIED, _FEWEST_PROJECTS = 8, 5
# In a table of reports, this share of the rows repeat a project. An id has this many values for each row, at least.
_REPEATED, _OWN_ID = 0.2, 0.4
# An export may list a few projects that are yet to start.
_STARTED = 0.95


def find_reports(draft: Draft) -> None:
    """Settle the id and the day of report, if rows share a name, differ in one date, and agree in most else."""
    dates, named_day = draft.open("date"), draft.one("reported_on")
    years = [each for each in draft.open("number", "label") if each.years is not None and not each.names_files]
    keys = draft.having("id") or sorted(filter(_repeats, draft.open("number", "label")), key=_unlike_an_id)
    is_outcome_apart = len(dates) + len(draft.having("start", "end")) > 2 or draft.one("duration", "period")
    days = [each for each in dates if each.says("reported") or is_outcome_apart]
    days = [named_day] if named_day else sorted(days, key=lambda each: not each.says("reported")) + years
    for day in [each for each in days if each is named_day or not each.says("start", "end", "award")][:_MOST_TRIED]:
        for name in keys[:_MOST_TRIED]:
            if _are_reports(draft, name, day):
                if name not in draft.settled:
                    draft.settle(name, "id", "Rows that share it are reports on one project.")
                if not named_day:
                    draft.settle(draft.reread(day, "reported_on"), "reported_on", "It dates a project's reports.")
                return


def find_day_of_export(draft: Draft) -> None:
    """Settle a column that holds the day of the export.

    It has one day in every row, which its header calls a report's, or which has passed and follows the starts.
    """
    start = draft.one("start")
    for day in () if draft.one("reported_on") else draft.open("date"):
        if day.distinct > 1 or not day.known.all():
            continue
        follows_starts = start and share(start.values[start.known] <= day.values[0]) > _STARTED
        has_passed = day.values[0] <= date.today().toordinal()
        if day.says("reported") or (follows_starts and has_passed and not day.says("start", "end", "planned")):
            draft.settle(day, "reported_on", "It is the day on which the table was true.")
            return


def find_ids(draft: Draft) -> None:
    """Settle each column of identifiers: as part of the project's id if that needs it, and otherwise as ignored."""
    is_grouped = draft.one("start", "period") and not draft.one("reported_on") and _find_shared_id(draft)
    given = draft.having("id")
    is_named = bool(given) and (is_grouped or bool(draft.one("reported_on")) or _uniqueness(given) >= _NEARLY_ALL)
    for column in sorted(draft.open("number", "label"), key=lambda each: -each.distinct):
        if column.says("contact") and not column.says("money", "size"):
            draft.settle(column, "ignore", "It holds contact details.")
            continue
        if not (why := _why_an_id(column)):
            continue
        is_exact = column.says("id") or column.distinct > _ALL * column.known.sum()
        is_needless = is_named or (not is_exact and bool(ids := draft.having("id")) and _uniqueness(ids) >= _NEARLY_ALL)
        # Next month's export may give a row's number to another project.
        is_unfit = _counts_rows(column) or column.distinct < _OWN_ID * column.known.sum()
        draft.settle(column, "ignore" if is_needless or is_unfit else "id", why)


def _find_shared_id(draft: Draft) -> bool:
    """Settle the id, if a project has a row for each of its places or orders, all with the same start and end."""
    dates, given = draft.having("start", "end", "period", "duration"), draft.having("id")
    is_fixed = draft.is_documented or any(each.name in draft.given for each in given)
    most_ids = max((each.distinct for each in draft.profiles if each.says("id")), default=0)
    for name in given + sorted([] if is_fixed else draft.open("number", "label"), key=_unlike_an_id):
        repeats = name.known.sum() - name.distinct
        # An id may repeat seldom. Anything else must do so too often for chance, and there must be no better name.
        is_likely = name.says("id") or (not given and repeats > _REPEATED * len(name.values))
        if not (is_likely and repeats >= _FEWEST_PROJECTS <= name.distinct and share(name.known) > MOST):
            continue
        # Amendments move the end. Only the table's finest id may pass over that, and no letting's or programme's.
        is_finest = name.says("id") and name.distinct == most_ids
        shared = draft.having("start", "period") if is_finest else dates
        if _uniqueness([name, *shared]) * name.known.sum() - name.distinct < (1 - MOST) * min(repeats, name.distinct):
            for other in given:
                draft.settle(other, "ignore", "It numbers the rows of a project.")
            draft.settle(name, "id", "Rows that share it and their dates are one project.")
            return True
    return False


def successive_reports(names: list[Profile], day: Profile) -> tuple[Indexes, Indexes]:
    """Pairs of successive reports on a project: the earlier rows, and the later rows."""
    project = np.unique([each.values for each in names], axis=1, return_inverse=True)[1].ravel()
    order = np.lexsort((day.values, project))
    order = order[names[0].known[order] & day.known[order]]
    follows = project[order[1:]] == project[order[:-1]]
    return order[:-1][follows], order[1:][follows]


def _are_reports(draft: Draft, name: Profile, day: Profile) -> bool:
    """Whether rows with the same `name` are reports on one project, dated by `day`."""
    earlier, later = successive_reports([name], day)
    if len(later) < _REPEATED * len(name.values) or share(day.values[earlier] < day.values[later]) < _NEARLY_ALL:
        return False
    others = [each for each in draft.profiles if each not in (name, day) and each.distinct > 1]
    steady = {each: 1 - share(np.abs(each.values[earlier] - each.values[later]) > 0) for each in others}
    if day.says("reported") or day in draft.settled:
        return any(steady[each] > MOST for each in others if each.distinct > 0.3 * name.distinct)
    dates = [each for each in others if each.form in ("date", "period") and steady[each] > MOST]
    is_steady = bool(dates) and float(np.mean(list(steady.values()))) >= _STEADY
    return is_steady or any(each.says("start") and each.distinct > 0.3 * name.distinct for each in dates)


def _repeats(column: Profile) -> bool:
    """Whether a column's values repeat as ids would in a table of reports."""
    return share(column.known) > MOST and _FEWEST_PROJECTS <= column.distinct <= (1 - _REPEATED) * len(column.values)


def _unlike_an_id(column: Profile) -> tuple[bool, bool, bool]:
    """A sort key that puts the likeliest id first."""
    return not column.says("id"), column.says("money", "size") or column.is_worded, not column.is_coded


def _uniqueness(columns: list[Profile]) -> float:
    """The number of different combinations of these columns, as a share of the rows."""
    values = np.array([each.values for each in columns])[:, columns[0].known]
    return len(set(zip(*np.nan_to_num(values, nan=-1).tolist(), strict=True))) / max(values.shape[1], 1)


def _why_an_id(column: Profile) -> str | None:
    """The reason to take a column for names or codes, from which nothing can be learned."""
    rows, distinct = int(column.known.sum()), column.distinct
    is_count = column.says("count") and column.form == "number" and not column.is_coded
    is_named = column.says("id") and not (is_count or column.says("size", "money", "schedule"))
    if is_named and distinct > (MANY_CODES if column.says("category") else MANY_VALUES) and not column.says("title"):
        return "Its header names an id."
    if column.form == "label":
        is_code = column.is_coded and (distinct > max(MOST * rows, 2 * _FEWEST_PROJECTS) or distinct > MANY_CODES)
        return f"It holds {distinct:,} different codes." if is_code else None
    if not column.is_whole or distinct < max(2 * _FEWEST_PROJECTS, _NEARLY_ALL * rows):
        return None
    is_measure = column.says("money", "size", "planned", "schedule", "count")
    is_serial = column.is_coded or (not is_measure and _never_repeat(column.values[column.known]))
    return "It numbers the projects." if is_serial else None


def _never_repeat(values: Floats) -> bool:
    """Whether numbers that never repeat must be ids, because measurements so close together would often be equal."""
    low, high = np.quantile(values, [0.1, 0.9])
    return bool(len(values) ** 2 / (2 * (high - low + 1)) > max(10, 0.03 * len(values)))


def _counts_rows(column: Profile) -> bool:
    """Whether a column only numbers the rows: 1, 2, 3."""
    values = column.values[column.known]
    return column.is_whole and not column.says("id") and values.min() <= 1 and values.max() <= len(column.values)
