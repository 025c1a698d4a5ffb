"""Finds the column that says whether a project has finished, and asks about any word whose meaning is not plain."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.fits import SIGNIFICANT, precedence
from bidwright.duration.intake.follow_up import Mask
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.layout import SHARE, STATUSES
from bidwright.duration.intake.outcomes import latest_day
from bidwright.duration.intake.profiles import MANY_CODES, MATTERS, Profile, share
from bidwright.duration.intake.rows import NEARLY_DONE, Rows, unknown_statuses
from bidwright.duration.wording import say
from bidwright.schemas.column_map import Status
from bidwright.schemas.errors import InvalidInput, suggestion
from bidwright.tables.cells import key

LEFT_OUT = "left out"  # the answer that gives a word no meaning
_MOST_WORDS = 15
_NEARLY_ALL = 0.8
_FEWEST_ROWS = 3
_OPEN = 0.6  # of the projects with a word for running work, at least this share have not ended
# Running projects are the recent ones: one of them started after a finished one with at least this chance.
_RECENT = 0.7


class _Dates:
    """The start and the end in the last report on each project. `rows` marks those reports."""

    def __init__(self, draft: Draft) -> None:
        table = Rows.read(draft.table, draft.column_map(), is_draft=True)
        self.rows = np.ones(len(draft.table), dtype=np.bool_)
        if (day := draft.one("reported_on")) and (names := draft.having("id")):
            self.rows[successive_reports(names, day)[0]] = False
        starts = table.starts if draft.one("start", "period") else np.ones(len(self.rows))
        self.starts, self.ends = starts[self.rows], np.fmin(table.ends, starts + table.durations)[self.rows]

    def words(self, column: Profile) -> dict[str, Mask]:
        """Each word of a column, commonest first, with the projects that have it."""
        labels = np.array(column.labels, dtype=object)[self.rows]
        return {word: labels == word for word, _ in column.label_counts.most_common()}


def find_status(draft: Draft, said: Mapping[str, Status]) -> None:
    """Settle the status column with the words that are plain. With none, look for other signs of running work."""
    dates = _Dates(draft)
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
        ended = (dates.ends > dates.starts) & (dates.ends <= day) & words[word]
        is_contested = meaning in ("running", "cancelled") and ended.sum() > words[word].sum() / 2
        if not (dates.starts[words[word]] <= date.today().toordinal()).any():
            statuses[word] = meaning or "not-started"
        elif is_contested and not (draft.is_documented and key(word) in STATUSES):
            asked = say("status_unclear.ended", word=word, header=column.name, meaning=meaning, count=ended.sum())
            proposed = key(word) if key(word) in STATUSES else LEFT_OUT
            _ask_word(draft, column, word, asked, None if share(words[word]) > MATTERS else proposed)
        elif meaning:
            statuses[word] = meaning
            if draft.is_confirmed and word not in STATUSES:
                entry.why = "The column map says so, but it has words that are new since."
                asked = say("status_unclear", word=word, header=column.name, count=column.label_counts[word])
                _ask_word(draft, column, word, asked, meaning)


def settle_words(draft: Draft, said: Mapping[str, Status]) -> None:
    """Take what was `said` of status words, and ask about each that still has no meaning."""
    column = draft.one("status") or draft.one("end", "period")
    found = (column.label_counts if draft.one("status") else column.codes) if column else ()
    words = {key(word): word for word in ("", *found)}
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
    proposed = None if sum(counts.values()) > MATTERS * len(draft.table) else LEFT_OUT
    for word in [word for word in counts if word not in asked][:MANY_CODES]:
        question = say("status_unclear", word=word, header=column.name, count=counts[word])
        _ask_word(draft, column, word, question, proposed)


def _ask_word(draft: Draft, column: Profile, word: str, question: str, proposed: str | None) -> None:
    options = [*STATUSES, *[LEFT_OUT] * (proposed == LEFT_OUT)]
    draft.ask("status", question, options, proposed, column=column.name, word=word)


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
    """Score how well a column's words pick out the projects that have no end, or one after the last start."""
    begun, words, best = ~np.isnan(dates.starts), dates.words(column).values(), 0.0
    for is_open in (begun & np.isnan(dates.ends), begun & ~(dates.ends <= latest_day(dates.starts))):
        under_way = begun & np.any([rows & (share(is_open[rows & begun]) > _OPEN) for rows in words], axis=0)
        # Long kinds of work end late too, but they are no more recent than the rest.
        later, z_score = precedence(dates.starts[under_way], dates.starts[begun & ~under_way])
        is_status = share(np.isnan(dates.ends[under_way])) > _NEARLY_ALL or (later > _RECENT and z_score > SIGNIFICANT)
        if is_status and _FEWEST_ROWS <= under_way.sum() < begun.sum() and share(under_way[is_open]) > _OPEN:
            best = max(best, share(under_way[is_open]) * share(is_open[under_way]))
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
    meanings = {word: vocabulary.meaning(word) for word in end.codes}
    statuses: dict[str, Status] = {word: each for word, each in meanings.items() if each and each != "finished"}
    is_blank = np.isnan(dates.ends) & ~np.isnan(dates.starts)
    is_unsaid = not (statuses or "" in said or draft.one("reported_on", "percent_complete") or draft.is_documented)
    if is_unsaid and is_blank.sum() >= _FEWEST_ROWS:
        asked = say("status_unclear.no_end", word="", header=end.name, count=is_blank.sum())
        if precedence(dates.starts[is_blank], dates.starts[~np.isnan(dates.ends)])[0] > _RECENT:
            statuses[""] = "running"
        _ask_word(draft, end, "", asked, statuses.get("", LEFT_OUT))
        draft.settled[end].status_counts = {"": int(is_blank.sum())}
    draft.settled[end].statuses = statuses or None
