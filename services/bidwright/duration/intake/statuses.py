"""Finds the column that says whether a project has finished, and proposes what each of its words means."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.fits import SIGNIFICANT, precedence
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.layout import SHARE, STATUSES
from bidwright.duration.intake.outcomes import NEARLY_DONE, latest_day
from bidwright.duration.intake.profiles import MANY_CODES, Profile, ordinals, share
from bidwright.schemas.column_map import Status
from bidwright.tables.cells import key

_MOST_WORDS, _WORDS_TRIED = 15, 3
_NEARLY_ALL = 0.8
_FEWEST_ROWS = 3
# The share of a finished word's rows that have ended, and the most that a running word's may seem to have.
_ENDED, _OVERDUE = 0.9, 0.4
# How often a running project must have started after a finished one, for late ends to show a status.
_RECENT = 0.7


@dataclass(frozen=True)
class _Dates:
    """The start and the end in the last report on each project. `rows` marks those reports, and `latest` is today."""

    rows: Mask
    starts: Floats
    ends: Floats
    latest: float

    def words(self, column: Profile) -> dict[str, Mask]:
        """Each word of a column, commonest first, with the projects that have it."""
        labels = np.array(column.labels, dtype=object)[self.rows]
        return {word: labels == word for word, _ in column.label_counts.most_common()}


def find_status(draft: Draft) -> None:
    """Settle the status column, and ask about its doubtful words. With none, look for other signs of running work."""
    dates = _dates(draft)
    column = draft.one("status") or _likeliest(draft, dates)
    if column is None:
        _find_open_ends(draft, dates)
        _find_progress(draft, dates)
        return
    entry = draft.settled.get(column)
    given = (entry and entry.statuses) or {}
    spelt, guesses, statuses = {key(word): word for word in given}, _meanings_by_dates(column, dates), dict(given)
    for word, rows in dates.words(column).items():
        if key(word) in spelt:
            statuses[word] = statuses.pop(spelt[key(word)])
            continue
        meaning = vocabulary.meaning(word)
        statuses[word] = meaning or guesses.get(word, "cancelled")
        # Beside a confirmed map, a new word is asked about even if it is familiar.
        is_sure = word in STATUSES or (meaning and not draft.is_confirmed)
        if not is_sure and not np.isnan((dates.starts if draft.one("start", "period") else dates.ends)[rows]).all():
            asked = f"What does '{word}' mean in '{column.name}'? {column.label_counts[word]:,} rows have it."
            draft.ask("status", asked, STATUSES, statuses[word], column=column.name, word=word)
    why = entry.why if entry else "Its words tell finished projects from the rest."
    draft.settle(column, "status", why, statuses=statuses, status_counts=dict(column.label_counts.most_common()))


def _dates(draft: Draft) -> _Dates:
    start, end, duration = draft.one("start"), draft.one("end", "period"), draft.one("duration")
    rows, nothing = np.ones(len(draft.table), dtype=np.bool_), np.full(len(draft.table), np.nan)
    latest = float(date.today().toordinal())
    if (day := draft.one("reported_on")) and (names := draft.having("id")):
        rows[successive_reports(names, day)[0]] = False
    starts = start.values if start else nothing
    if end and end.form == "period":
        starts = ordinals(end.cells.blanked(end.codes).periods()[0])
    # A duration says that a project has ended, though not when.
    ends = end.values if end else np.where(duration.known, np.nan_to_num(starts), np.nan) if duration else nothing
    return _Dates(rows, starts[rows], ends[rows], latest)


def _likeliest(draft: Draft, dates: _Dates) -> Profile | None:
    """The open column that is most like a status, by its words and by how they follow the dates."""
    claims = {}
    for column in draft.open("label", "number"):
        most = MANY_CODES if column.says("status") else _MOST_WORDS
        if column.distinct > most or column.years is not None:
            continue
        meanings = {word: vocabulary.meaning(word) for word in column.label_counts}
        known = sum(count for word, count in column.label_counts.items() if meanings[word]) / max(column.known.sum(), 1)
        by_words = known > 1 / 2 if column.says("status") else known > _NEARLY_ALL and "finished" in meanings.values()
        by_dates = _separation(column, dates)[0]
        if by_words or by_dates:
            claims[column] = by_dates + by_words * known + column.says("status")
    return max(claims, key=claims.__getitem__, default=None)


def _separation(column: Profile, dates: _Dates) -> tuple[float, float]:
    """Score how well a column's words tell ended rows from open ones, and give the day of the table that this implies.

    Each of the commonest words is tried as the one for finished. The score is 0 if none of them works.
    """
    words, best = dates.words(column), (0.0, dates.latest)
    has_started = ~np.isnan(dates.starts) | np.isnan(dates.starts).all()
    closed = [rows for rows in words.values() if share(dates.ends[rows & has_started] <= dates.latest) >= _ENDED]
    for done in closed[:_WORDS_TRIED]:
        day = latest_day(dates.ends[done])
        ended, begun = dates.ends <= day, has_started & ~(dates.starts > day)
        open_words = [
            rows & begun
            for rows in words.values()
            if (rows & begun).sum() >= max(_FEWEST_ROWS, rows[has_started].sum() / 2)
            and share(ended[rows & begun]) <= _OVERDUE
        ]
        if not open_words:
            continue
        under_way = np.any(open_words, axis=0)
        # Long kinds of work end late too, but they are no more recent than the rest.
        later, z_score = precedence(dates.starts[under_way], dates.starts[done])
        is_status = share(np.isnan(dates.ends[under_way])) > _NEARLY_ALL or (later > _RECENT and z_score > SIGNIFICANT)
        if is_status and (caught := share(under_way[begun & ~ended])) > 1 - _OVERDUE:
            best = max(best, (caught * share(~ended[under_way]), day))
    return best


def _meanings_by_dates(column: Profile, dates: _Dates) -> dict[str, Status]:
    """Guess each word's meaning from the dates of its projects.

    Only the main words are taken for finished or running, and one that gets no meaning has its rows left out.
    """
    words, day = dates.words(column), _separation(column, dates)[1]
    has_started = (dates.starts <= day) | np.isnan(dates.starts).all()
    meanings: dict[str, Status] = {}
    ended: dict[str, int] = {}
    under_way: dict[str, int] = {}
    for word, rows in words.items():
        if share(has_started[rows]) < 0.5:
            meanings[word] = "not-started"
        elif (past := share(dates.ends[rows & has_started] <= day)) >= _ENDED:
            ended[word] = rows.sum()
        else:
            meanings[word] = "not-started"
            under_way |= {word: rows.sum()} if past <= _OVERDUE else {}
    # A word whose projects began long before those of another is more likely for work that was given up.
    starts = {word: dates.starts[words[word] & has_started] for word in under_way}
    for word in starts:
        if any(
            precedence(other, starts[word])[0] > _RECENT for other in starts.values() if len(other) > len(starts[word])
        ):
            del under_way[word], meanings[word]
    for status, sizes in (("finished", ended), ("running", under_way)):
        meanings |= {word: status for word, size in sizes.items() if size >= max(sizes.values()) / 3}  # type: ignore[misc]
    return meanings


def _find_progress(draft: Draft, dates: _Dates) -> None:
    """Settle a percentage that shows which projects are running: full for old projects, and short for recent ones."""
    for column in () if draft.one("percent_complete") else draft.open("number"):
        if not (full := column.full_mark):
            continue
        percents = column.values[dates.rows] * 100 / full
        later, z_score = precedence(dates.starts[percents < NEARLY_DONE], dates.starts[percents >= 100])
        is_mostly_full = share(percents[percents >= NEARLY_DONE] == 100) > 0.5
        if later > _RECENT and z_score > SIGNIFICANT and is_mostly_full and column.distinct > 2 and not column.is_plan:
            why = "It is 100% for old projects and less for recent ones, which are taken to be running."
            draft.settle(column, "percent_complete", why, unit=SHARE if full == 1 else None)
            return


def _find_open_ends(draft: Draft, dates: _Dates) -> None:
    """Give the end column statuses, if it marks running work with a word, or with a blank for recent starts."""
    end = draft.one("end", "period")
    if end is None or draft.settled[end].statuses is not None:
        return
    statuses = {word: meaning for word in end.codes if (meaning := vocabulary.meaning(word)) and meaning != "finished"}
    is_blank = np.isnan(dates.ends) & ~np.isnan(dates.starts)
    is_recent = precedence(dates.starts[is_blank], dates.starts[~np.isnan(dates.ends)])[0] > _RECENT
    is_unsaid = not (statuses or draft.one("reported_on") or draft.is_documented)
    if is_unsaid and is_recent and is_blank.sum() >= _FEWEST_ROWS:
        statuses[""] = "running"
        asked = f"{is_blank.sum():,} rows have a start and no end in '{end.name}'. What are they?"
        draft.ask("status", asked, STATUSES, "running", column=end.name, word="")
    draft.settled[end] = draft.settled[end].model_copy(update={"statuses": statuses or None})
