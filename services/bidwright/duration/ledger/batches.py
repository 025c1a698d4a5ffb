"""Adds projects that a person or a program gave whole: as JSON, on a page, or in an edited copy of the records.

A new project or a new progress report is a statement, like a row of an export. Any other difference is a correction.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

from bidwright.duration.intake.statements import FIGURES, OPEN, Statement, rounded
from bidwright.duration.ledger.projects import RecordedProject
from bidwright.duration.ledger.receipts import import_receipt
from bidwright.duration.wording import say
from bidwright.schemas.duration import START_DATE, DurationOutcome
from bidwright.schemas.records import ImportReceipt, ReceiptFinding
from bidwright.store.book import Book, Entry
from bidwright.store.log import Correction, Fields, flatten

_UNSAID: Fields = OPEN | {"start_date": None, "running_on": None}


def as_sent(project: DurationOutcome) -> Fields:
    """A project's values by their paths. A number is kept one way only, so that sending it again changes nothing."""
    fields = flatten(project.model_dump(mode="json"))
    return {name: rounded(value) for name, value in fields.items() if name != f"inputs.{START_DATE}"}


def add_batch(
    book: Book[RecordedProject], projects: Mapping[str, Fields], edit_of: int | None, file: str | None = None
) -> tuple[Book[RecordedProject], ImportReceipt]:
    """The ledger with a batch in it, and the receipt.

    Only what the sender has changed is corrected. That is judged against the records at `edit_of`, for an edited copy,
    and otherwise against what was sent before, so that sending it again does not undo somebody's edit.
    """
    batch = _Batch(book, book.without_edits() if edit_of is None else book.at(edit_of), is_edit=edit_of is not None)
    for name, sent in projects.items():
        batch.add(name, sent)
    day = date.fromisoformat(max(batch.days)) if batch.days else date.today()
    entry = Entry("edit" if batch.is_edit else "batch", day, batch.statements, batch.corrections, file=file)
    after = book.with_entry(entry)
    receipt = import_receipt(book, after, projects, batch.findings)
    # A batch that changes no record may still change what its sender last said.
    is_new = after.differs(book, entry.ids) or (batch.corrections and not batch.is_edit)
    return (after, receipt) if is_new else (book, receipt.model_copy(update={"number": None}))


@dataclass
class _Batch:
    book: Book[RecordedProject]
    base: Book[RecordedProject]
    """The ledger as the sender knew it."""
    is_edit: bool
    statements: dict[str, list[Statement]] = field(default_factory=dict)
    corrections: dict[str, list[Correction]] = field(default_factory=dict)
    findings: list[ReceiptFinding] = field(default_factory=list)
    days: set[str] = field(default_factory=set)

    def add(self, name: str, sent: Fields) -> None:
        known = self.book[name]
        if not known.state:
            self._state(name, list(_statements(sent)))
            return
        seen = _as_fields(self.base[name] if self.base[name].state else known)
        given = _UNSAID | {path: value for path, value in sent.items() if path != "reports"}
        if self.is_edit:
            given = {path: None for path in seen if path.startswith("inputs.")} | given
        else:  # What a sender leaves out, it may not know. Only the way it ended is always whole.
            given = {path: value for path, value in given.items() if value is not None or path in _ENDING}
        changed = {path: value for path, value in given.items() if value != seen.get(path)}
        reports = [each for each in sent.get("reports") or () if each not in seen.get("reports", ())]
        figures, day = {each: sent.get(each) for each in FIGURES}, known.last_day

        if running_on := changed.pop("running_on", None):
            is_late = running_on <= day and not self.is_edit and any(each is not None for each in figures.values())
            changed = {path: value for path, value in changed.items() if path not in FIGURES and not is_late}
            if is_late or running_on > day:
                reports.append({"reported_on": running_on} | figures)
            else:
                changed = {"running_on": running_on} | changed | figures
            if is_late:
                self.findings.append(ReceiptFinding.of(say("older_report", project=name, day=running_on), name))
            elif not self.is_edit and (running_on < day or "end_date" in changed or "duration_days" in changed):
                self.findings.append(ReceiptFinding.of(say("set_back", project=name), name))
            day = day if is_late else running_on
        elif not sent.get("running_on"):  # Its last progress report is still true of its own day.
            changed = {path: value for path, value in changed.items() if path not in FIGURES}

        self._state(name, [_progress(known, each) for each in reports])
        if changed:
            self.corrections[name] = [
                Correction(path, value, known.last_day if path == "running_on" else day)
                for path, value in changed.items()
            ]
            self.days.add(max(day, sent.get("end_date") or day))
        now = _as_fields(known)
        for path in () if self.is_edit else changed:
            if now.get(path) not in (seen.get(path), changed[path]) and path not in (*FIGURES, "running_on"):
                worded = say("correction_ended", project=name, field=path.removeprefix("inputs."))
                self.findings.append(ReceiptFinding.of(worded, name))

    def _state(self, name: str, statements: list[Statement]) -> None:
        if statements:
            self.statements[name] = statements
            self.days.update(each["day"] for each in statements)


_ENDING = ("status", "end_date", "duration_days", "running_on")


def _as_fields(project: RecordedProject) -> Fields:
    status = project.reports[-1].fields.get("status")
    return flatten(project.content or {"inputs": project.inputs, **project.dates}) | {"status": status}


def _statements(sent: Fields) -> Iterator[Statement]:
    """A new project as one statement for each of its reports, and one for its outcome."""
    facts = {path: value for path, value in sent.items() if value is not None and path not in ("reports", "running_on")}
    start, days = sent.get("start_date"), [each["reported_on"] for each in sent.get("reports") or ()]
    for day, report in zip(days, sent.get("reports") or (), strict=True):
        yield facts | OPEN | {name: rounded(report.get(name)) for name in FIGURES} | {"day": day}
    last = sent.get("running_on") or sent.get("end_date") or date.today()
    if start and sent.get("duration_days"):
        last = date.fromisoformat(start) + timedelta(days=round(sent["duration_days"]))
    yield OPEN | facts | {"day": max([str(last), *days])}


def _progress(project: RecordedProject, report: Fields) -> Statement:
    """A progress report on a known project. One from before all the others has no report to take the rest from."""
    day, first = report["reported_on"], project.reports[0]
    statement = {name: rounded(report.get(name)) for name in FIGURES} | {"day": day}
    return first.fields | OPEN | statement if day < first.day else statement
