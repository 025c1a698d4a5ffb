"""Adds an agency's export to the ledger, and finds what a person must settle before it is stored."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from bidwright.duration.intake.statements import LEFT, UNREADABLE, Export, Listed
from bidwright.duration.intake.table import ProjectTable
from bidwright.duration.ledger.identity import lasting_ids
from bidwright.duration.ledger.projects import OPEN_STATES, Programme, RecordedProject
from bidwright.duration.ledger.receipts import import_receipt
from bidwright.duration.ledger.timeline import is_finished
from bidwright.duration.wording import say
from bidwright.presentation.figures import day as in_words
from bidwright.presentation.figures import listed
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.records import Covers, Held, ImportQuestion, ImportReceipt, ReceiptFinding
from bidwright.store.book import Book, Entry

# A file that lists this share of the open projects is the whole programme, and one that lists under that share a part.
WHOLE, PART = 0.8, 0.2
# Of the projects in a file that should be on record already, at least this share are, if there are enough to judge by.
FAMILIAR, ENOUGH = 0.2, 5


@dataclass(frozen=True)
class Proposed:
    """A ledger before and after an export. Nothing has been stored."""

    export: Export
    projects: Mapping[str, Listed]
    """By their lasting ids."""
    before: Book[RecordedProject]
    after: Book[RecordedProject]
    share_listed: float
    covers: Covers | None

    @classmethod
    def of(cls, book: Book[RecordedProject], export: Export, covers: Covers | None, file: str | None) -> Self:
        """`covers` is what a person said of the file, if anything."""
        same = [each for each in book.imports.values() if each.digest == export.digest and not each.undone]
        if same and export.is_day_assumed:
            export = replace(export, day=same[-1].as_of, is_day_assumed=False)
        ids = lasting_ids(export.projects, {each: book[each].timeline.as_exported for each in book.logs})
        projects = dict(zip(ids, export.projects, strict=True))
        statements = {
            name: each.statements
            for name, each in projects.items()
            if name in book.logs or each.is_readable or len(each.statements) > 1
        }
        share = _share_listed(book, export.day, projects)
        has_open = any(not is_finished(each.statements[-1]) for each in export.projects)
        whole = covers == "whole" if covers else has_open and share >= WHOLE
        entry = Entry("export", export.day, statements, whole=whole, file=file, digest=export.digest)
        return cls(export, projects, book, book.with_entry(entry), share if has_open else 0, covers)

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
        book, day = self.after, self.export.day.isoformat()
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
        about_file = [] if self.covers else self._belonging(inputs) or self._coverage()
        return [*self.doubt_about_day(), *about_file]

    def doubt_about_day(self) -> list[ImportQuestion]:
        """Ask for the day if the file has news of a day that is already on record, as when no job started or ended."""
        day = self.export.day.isoformat()
        overtaken = [
            (self.before[name], each.statements[-1])
            for name, each in self.projects.items()
            if self.export.is_day_assumed and self.before[name].state and self.before[name].last_day >= day
        ]
        is_older = any(
            known.end_date and str(known.end_date) > day and not is_finished(said) for known, said in overtaken
        )
        has_news = any(
            known.timeline.as_exported.get(name, value) != value
            for known, said in overtaken
            if said["status"] not in (UNREADABLE, LEFT)
            for name, value in said.items()
        )
        if is_older or not has_news:
            return []
        return [ImportQuestion.of("as_of", say("day_unclear", day=in_words(self.export.day)))]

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
        is_narrow = len(absent) > len(inputs) / 2
        if len(due) >= ENOUGH and known < FAMILIAR * len(due):
            text = say("few_projects_shared", known=known, projects=len(due))
            return [ImportQuestion.of("belongs", text)]
        if is_narrow:
            text = say("few_columns_shared", absent=listed(absent))
            is_familiar = not days or any(self.before[each].state for each in self.projects)
            return [ImportQuestion.of("belongs", text, "yes" if is_familiar else None), *self._coverage()]
        return []

    def _coverage(self) -> list[ImportQuestion]:
        if not PART < self.share_listed < WHOLE:
            return []
        return [ImportQuestion.of("covers", say("coverage_unclear", share=self.share_listed), "part")]

    def _findings(self) -> Iterator[ReceiptFinding]:
        day, later = self.export.day, [each for each in self.before.whole_imports if each[0] > str(self.export.day)]
        if self.export.is_day_assumed:
            yield ReceiptFinding.of(say("day_assumed", day=in_words(day)))
        if later:
            yield ReceiptFinding.of(say("older_export", latest=in_words(date.fromisoformat(later[-1][0]))))
        if not self.covers and 0 < self.share_listed < WHOLE:
            yield ReceiptFinding.of(say("taken_as_part", share=self.share_listed))


def projects_of(table: ProjectTable) -> list[DurationOutcome]:
    """A table's projects, as an empty ledger would record them."""
    return Proposed.of(Book(RecordedProject.of), Export.as_read(table), None, None).outcomes()


def _share_listed(book: Book[RecordedProject], day: date, ids: Collection[str]) -> float:
    """The share that a file lists of the projects that were open on its day or, if that is more, of all projects."""
    known = [each for each in Programme(book).on(day) if each.state != "gone"]
    still_open = [each for each in known if each.state in OPEN_STATES]
    return max(sum(each.id in ids for each in among) / len(among) if among else 1 for among in (still_open, known))
