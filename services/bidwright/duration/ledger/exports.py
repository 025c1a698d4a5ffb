"""Adds an agency's export to the ledger, and finds what a person must settle before it is stored."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from itertools import pairwise

from bidwright.duration.intake.statements import LEFT, UNREADABLE, Export, Listed, Statement
from bidwright.duration.intake.table import ProjectTable
from bidwright.duration.ledger.identity import lasting_ids
from bidwright.duration.ledger.projects import OPEN_STATES, Programme, RecordedProject
from bidwright.duration.ledger.receipts import import_receipt
from bidwright.duration.ledger.timeline import days_between, is_finished
from bidwright.duration.wording import say
from bidwright.presentation.figures import day as in_words
from bidwright.presentation.figures import listed
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.records import Covers, Held, ImportQuestion, ImportReceipt, ReceiptFinding
from bidwright.schemas.wording import Worded
from bidwright.store.book import Book, Entry

# A file that lists this share of the open projects is the whole programme, and one that lists under that share a part.
WHOLE, PART = 0.8, 0.2
# Of the projects in a file that should be on record already, at least this share are, if there are enough to judge by.
FAMILIAR, ENOUGH = 0.2, 5
SEVERAL = 3  # projects, which are too many to be slips
LULL_DAYS = 100  # with no start, finish or import, after which a lone date may be mistyped


class Proposed:
    """A ledger `before` and `after` an export, whose `projects` it holds by their lasting ids. Nothing is stored."""

    def __init__(self, book: Book[RecordedProject], export: Export, covers: Covers | None = None) -> None:
        """`covers` says whether the file is the whole programme or a part, if a person has said so."""
        self.before, self.export, self.covers = book, export, covers
        # The last import of this very table lends it its day, if nobody gave one.
        same = [each for each in book.imports.values() if each.digest == export.digest and not each.undone]
        self._same = same[-1] if same else None
        day = self._same.as_of if self._same and export.is_day_assumed else export.day
        self._day, self._is_day_assumed = day.isoformat(), export.is_day_assumed and not same
        # The last export of the whole programme matters if it is later than this one.
        last_day, last_number = max(book.whole_imports, default=("", 0))
        self._later_export = book.imports[last_number] if last_day > self._day else None

        ids = lasting_ids(export.projects, {each: book[each].timeline.as_exported for each in book.logs})
        self.projects = dict(zip(ids, export.projects, strict=True))
        statements = {
            name: each.statements
            for name, each in self.projects.items()
            if name in book.logs or each.is_readable or len(each.statements) > 1
        }
        # A list of finished projects says nothing of how much of the programme it covers.
        has_open = any(not is_finished(each.statements[-1]) for each in export.projects)
        self.share_listed = _share_listed(book, day, self.projects) if has_open else 0
        whole = covers == "whole" if covers else self.share_listed >= WHOLE
        entry = Entry("export", day, statements, whole=whole, file=export.file, digest=export.digest)
        self.after = book.with_entry(entry)

    @property
    def is_repeat(self) -> bool:
        """Whether the ledger already has all that the export says."""
        new = self.after.last_import
        same_day = [each for each in self.before.imports.values() if each.as_of == new.as_of and not each.undone]
        is_known = any(each.whole >= new.whole and each.kind == "export" for each in same_day)
        return is_known and not any(
            [(day, fields) for day, _, fields in self.before[each].reports]
            != [(day, fields) for day, _, fields in self.after[each].reports]
            for each in self.projects
        )

    def outcomes(self) -> list[DurationOutcome]:
        """The export's projects that can be learned from, as the ledger has them on the export's day."""
        book, day = self.after, self._day
        kept = (name for name, each in self.projects.items() if each.is_kept and not book.is_withdrawn(name))
        return [outcome for name in kept if (outcome := book[name].on(day).outcome)]

    def receipt(self) -> ImportReceipt:
        receipt = import_receipt(self.before, self.after, self.projects, list(self._findings()))
        receipt.held += [
            Held(id=name, why=say("held.misdated", day=each.misdated))
            for name, each in self.projects.items()
            if each.misdated
        ]
        return receipt

    def questions(self, inputs: Collection[str]) -> list[ImportQuestion]:
        """What a person has yet to settle. `inputs` are the model's."""
        about_day = [ImportQuestion.of("as_of", doubt)] if (doubt := self.doubt_about_day()) else []
        return about_day if self.covers else about_day + (self._belonging(inputs) or self._order() or self._coverage())

    def doubt_about_day(self) -> Worded | None:
        """Why the file's last start or finish may not be taken for its day, if nobody gave one."""
        return (self._lone_last_day() or self._news_of_a_past_day()) if self._is_day_assumed else None

    def _lone_last_day(self) -> Worded | None:
        """A doubt, if the file's last start or finish lies far beyond all else that is known.

        One mistyped year would date the whole file ahead, and every later export would then count as older.
        """
        if not (days := Programme(self.before).days):
            return None
        events = [(_last_event(each.statements[-1]), name) for name, each in self.projects.items() if each.is_kept]
        since = [(str(days[-1]), ""), *sorted(each for each in events if str(days[-1]) < each[0] <= self._day)]
        for (earlier, _), (later, name) in pairwise(since[-SEVERAL:]):
            if days_between(earlier, later) > LULL_DAYS:
                return say("day_stands_alone", project=name, day=_in_words(later), earlier=_in_words(earlier))
        return None

    def _news_of_a_past_day(self) -> Worded | None:
        """A doubt about the file's day, if it changes a project that already has a report of that day or later.

        That happens when no job has started or ended since the last export, so that the file seems no newer.
        """
        overtaken = [
            (self.before[name], each.statements[-1])
            for name, each in self.projects.items()
            if self.before[name].state and self.before[name].last_day >= self._day
        ]
        if any(str(known.end_date or "") > self._day and not is_finished(said) for known, said in overtaken):
            return None  # It does not know of a later finish, so it really is older.
        for known, said in overtaken:
            has_news = any(known.timeline.as_exported.get(path, value) != value for path, value in said.items())
            if has_news and said["status"] not in (UNREADABLE, LEFT):
                return say("day_unclear", day=_in_words(self._day), project=known.id, known=_in_words(known.last_day))
        return None

    def _order(self) -> list[ImportQuestion]:
        """Ask if the file's contents contradict its place among the exports, as when a day was mistyped."""
        moves = [(self.before[each].state, self.after[each].state) for each in self.projects]
        reopened = sum(old in ("finished", "cancelled") and new == "running" for old, new in moves)
        if reopened >= SEVERAL and reopened > moves.count(("running", "finished")):
            return [ImportQuestion.of("belongs", say("many_reopened", count=reopened))]
        if later := self._later_export:
            on_record = (self.before[each].timeline.as_exported for each in self.before.logs)
            in_file = (each.statements[-1] for each in self.projects.values())
            if _last_start(in_file) > _last_start(on_record):
                text = say("newer_than_later", number=later.number, day=in_words(later.as_of))
                return [ImportQuestion.of("belongs", text)]
        return []

    def _belonging(self, inputs: Collection[str]) -> list[ImportQuestion]:
        """Ask whether the file is this model's, if it shares few projects or columns with it."""
        days, whole = Programme(self.before).days, self.before.whole_imports

        def should_be_known(project: Listed) -> bool:
            said = project.statements[-1]
            event = said.get("start_date") if whole else said.get("end_date")
            return bool(days and event and event <= (whole[-1][0] if whole else days[-1].isoformat()))

        due = [name for name, each in self.projects.items() if should_be_known(each)]
        known = sum(bool(self.before[each].state) and not self.after[each].timeline.held for each in due)
        absent = sorted({*inputs} - self.export.inputs)
        if len(due) >= ENOUGH and known < FAMILIAR * len(due):
            return [ImportQuestion.of("belongs", say("few_projects_shared", known=known, projects=len(due)))]
        if len(absent) > len(inputs) / 2:
            text = say("few_columns_shared", absent=listed(absent))
            is_familiar = not days or any(self.before[each].state for each in self.projects)
            return [ImportQuestion.of("belongs", text, "yes" if is_familiar else None), *self._coverage()]
        return []

    def _coverage(self) -> list[ImportQuestion]:
        if not PART < self.share_listed < WHOLE:
            return []
        return [ImportQuestion.of("covers", say("coverage_unclear", share=self.share_listed), "part")]

    def _findings(self) -> Iterator[ReceiptFinding]:
        if self._is_day_assumed:
            yield ReceiptFinding.of(say("day_assumed", day=_in_words(self._day)))
        if later := self._later_export:
            yield ReceiptFinding.of(say("older_export", number=later.number, latest=in_words(later.as_of)))
        if (same := self._same) and same.as_of.isoformat() != self._day:
            yield ReceiptFinding.of(say("same_file", number=same.number, day=in_words(same.as_of)))
        if not self.covers and 0 < self.share_listed < WHOLE:
            yield ReceiptFinding.of(say("taken_as_part", share=self.share_listed))


def projects_of(table: ProjectTable) -> list[DurationOutcome]:
    """A table's projects, as an empty ledger would record them."""
    return Proposed(Book(RecordedProject.of), Export.as_read(table)).outcomes()


def _last_event(said: Statement) -> str:
    return said.get("end_date") or said.get("start_date") or ""


def _last_start(projects: Iterable[Statement]) -> str:
    return max((each.get("start_date") or "" for each in projects if not each.get("status")), default="")


def _in_words(day: str) -> str:
    return in_words(date.fromisoformat(day))


def _share_listed(book: Book[RecordedProject], day: date, ids: Collection[str]) -> float:
    """How much of the programme a file lists: its share of the open projects or of all, whichever is larger."""
    known = [each for each in Programme(book).on(day) if each.state != "gone"]
    still_open = [each for each in known if each.state in OPEN_STATES]
    return max(sum(each.id in ids for each in among) / len(among) if among else 1 for among in (still_open, known))
