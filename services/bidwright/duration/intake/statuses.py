"""Finds the column that says whether a project has finished, and asks about any word whose meaning is not plain."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.fits import SIGNIFICANT, precedence
from bidwright.duration.intake.follow_up import Floats, Mask
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.layout import SHARE, STATUSES
from bidwright.duration.intake.outcomes import latest_day
from bidwright.duration.intake.profiles import MANY_CODES, MATTERS, Profile, ordinals, share
from bidwright.duration.intake.rows import NEARLY_DONE, unknown_statuses
from bidwright.duration.wording import say
from bidwright.schemas.column_map import Status
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.tables.cells import key

LEFT_OUT = "left out"  # the answer that gives a word no meaning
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


def find_status(draft: Draft, said: Mapping[str, Status]) -> None:
    """Settle the status column with the words that are plain. With none, look for other signs of running work."""
    dates = _dates(draft)
    _find_progress(draft, dates)
    if not (column := draft.one("status") or _likeliest(draft, dates, said)):
        _find_open_ends(draft, dates, said)
        return
    if column not in draft.settled:
        draft.settle(column, "status", "Its words tell finished projects from the rest.")
    entry, words = draft.settled[column], dates.words(column)
    statuses = entry.statuses = dict(entry.statuses or {})
    explained = set(map(key, [*statuses, *said]))
    meanings = {word: vocabulary.meaning(word) for word in words if key(word) not in explained}
    finished = [dates.ends[words[word]] for word in words if vocabulary.meaning(word) == "finished"]
    day = latest_day(np.concatenate(finished or [dates.starts]))
    for word, meaning in meanings.items():
        begun = dates.starts if draft.one("start", "period") else dates.ends
        ended = (dates.ends > dates.starts) & (dates.ends <= day) & words[word]
        is_contested = meaning in ("running", "cancelled") and ended.sum() > words[word].sum() / 2
        if not (begun[words[word]] <= dates.latest).any():
            statuses[word] = meaning or "not-started"
        elif is_contested and not (draft.is_documented and key(word) in STATUSES):
            asked = say("status_unclear.ended", word=word, header=column.name, meaning=meaning, count=ended.sum())
            _ask_word(draft, column, word, asked, share(words[word]))
        elif meaning:
            statuses[word] = meaning
            if draft.is_confirmed and word not in STATUSES:
                entry.why = "The column map says so, but it has words that are new since."
                asked = say("status_unclear", word=word, header=column.name, count=column.label_counts[word])
                draft.ask("status", asked, STATUSES, meaning, column=column.name, word=word)


def settle_words(draft: Draft, said: Mapping[str, Status]) -> None:
    """Take what was `said` of status words, and ask about each that still has no meaning."""
    column = draft.one("status") or draft.one("end", "period")
    words = {key(word): word for word in ("", *(_words_of(draft, column) if column else ()))}
    for word, meaning in said.items():
        if column is None or key(word) not in words:
            raise InvalidInput.at("status", say("no_such_word", word=word, hint=suggestion(word, words.values())))
        draft.settled[column].statuses = (draft.settled[column].statuses or {}) | {word: meaning}
    if not (column := draft.one("status")):
        return
    entry, asked = draft.settled[column], {each.word for each in draft.questions}
    entry.statuses = {words.get(key(word), word): meaning for word, meaning in (entry.statuses or {}).items()} or None
    entry.status_counts = dict(column.label_counts.most_common())
    unknown = set(map(key, unknown_statuses(entry, column.cells)))
    counts = {word: count for word, count in entry.status_counts.items() if key(word) in unknown}
    # Many rare words may together move as much as a common one.
    moved = sum(counts.values()) / len(draft.table)
    for word in [word for word in counts if word not in asked][:MANY_CODES]:
        _ask_word(draft, column, word, say("status_unclear", word=word, header=column.name, count=counts[word]), moved)


def _words_of(draft: Draft, column: Profile) -> Iterable[str]:
    return column.label_counts if draft.settled[column].role == "status" else column.codes


def _ask_word(draft: Draft, column: Profile, word: str, question: str, moved: float) -> None:
    """Ask what a word means. If the answer would move only a small share of the rows, they may be left out."""
    if moved > MATTERS:
        draft.insist("status", question, STATUSES, column=column.name, word=word)
    else:
        proposed = key(word) if key(word) in STATUSES else LEFT_OUT
        draft.ask("status", question, [*dict.fromkeys([*STATUSES, proposed])], proposed, column=column.name, word=word)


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


def _likeliest(draft: Draft, dates: _Dates, said: Mapping[str, Status]) -> Profile | None:
    """The open column that is most like a status, by its words and by how they follow the dates."""
    claims = {}
    for column in draft.open("label", "number"):
        most = MANY_CODES if column.says("status") else _MOST_WORDS
        if column.distinct > most or column.years is not None or column.names_files:
            continue
        meanings = {word: said.get(word) or vocabulary.meaning(word) for word in column.label_counts}
        known = sum(count for word, count in column.label_counts.items() if meanings[word]) / max(column.known.sum(), 1)
        by_words = known > 1 / 2 if column.says("status") else known > _NEARLY_ALL and "finished" in meanings.values()
        by_dates = _separation(column, dates)
        is_named = column.says("status") and not column.says("category") and vocabulary.has_only(column.name, "status")
        if by_words or by_dates or (is_named and column.known.any()):
            claims[column] = by_dates + by_words * known + column.says("status")
    return max(claims, key=claims.__getitem__, default=None)


def _separation(column: Profile, dates: _Dates) -> float:
    """Score how well a column's words tell ended rows from open ones.

    Each of the commonest words is tried as the one for finished. The score is 0 if none of them works.
    """
    words, best = dates.words(column), 0.0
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
            best = max(best, caught * share(~ended[under_way]))
    return best


def _find_progress(draft: Draft, dates: _Dates) -> None:
    """Settle the percent complete: by its header, or as being full for old projects and short for recent ones."""
    for column in () if draft.one("percent_complete") else draft.open("number"):
        if not (full := column.full_mark) or column.is_plan or column.says("money", "hindsight") or column.distinct < 2:
            continue
        percents = column.values[dates.rows] * 100 / full
        later, z_score = precedence(dates.starts[percents < 100], dates.starts[percents >= 100])
        is_mostly_full = share(percents[percents >= NEARLY_DONE] == 100) > 0.5
        by_values = later > _RECENT and z_score > SIGNIFICANT and is_mostly_full and column.distinct > 2
        if by_values or (column.says("progress") and (column.says("rate") or (is_mostly_full and column.distinct > 2))):
            why = "It rises to 100% as a project finishes."
            draft.settle(column, "percent_complete", why, unit=SHARE if full == 1 else None)
            return


def _find_open_ends(draft: Draft, dates: _Dates, said: Mapping[str, Status]) -> None:
    """Give the end column statuses, if it marks running work with a word, or with a blank for recent starts."""
    end = draft.one("end", "period")
    if end is None or draft.settled[end].statuses is not None:
        return
    statuses: dict[str, Status] = {
        word: meaning for word in end.codes if (meaning := vocabulary.meaning(word)) and meaning != "finished"
    }
    is_blank = np.isnan(dates.ends) & ~np.isnan(dates.starts)
    is_unsaid = not (statuses or "" in said or draft.one("reported_on", "percent_complete") or draft.is_documented)
    if is_unsaid and is_blank.sum() >= _FEWEST_ROWS:
        asked = say("status_unclear.no_end", word="", header=end.name, count=is_blank.sum())
        if precedence(dates.starts[is_blank], dates.starts[~np.isnan(dates.ends)])[0] > _RECENT:
            statuses[""] = "running"
            draft.ask("status", asked, STATUSES, "running", column=end.name, word="")
        else:
            draft.ask("status", asked, [*STATUSES, LEFT_OUT], LEFT_OUT, column=end.name, word="")
        draft.settled[end].status_counts = {"": int(is_blank.sum())}
    draft.settled[end].statuses = statuses or None
