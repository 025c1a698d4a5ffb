"""Adds projects that a person or a program gave whole: as JSON, on a page, or in an edited copy of the records.

A new project or a new progress report is a statement, like a row of an export. Any other difference is a correction.
"""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from bidwright.duration.intake.statements import FIGURES, LEFT, OPEN, Export, Statement, rounded
from bidwright.duration.ledger.identity import lasting_ids
from bidwright.duration.ledger.projects import RecordedProject, as_progress
from bidwright.duration.ledger.receipts import import_receipt
from bidwright.duration.ledger.timeline import is_finished
from bidwright.duration.wording import say
from bidwright.schemas.duration import START_DATE, DurationOutcome
from bidwright.schemas.records import ImportReceipt, ReceiptFinding
from bidwright.store.book import Book, Entry
from bidwright.store.log import Correction, Fields, flatten

_UNSAID: Fields = OPEN | {"start_date": None, "running_on": None}
_ENDING = ("status", "end_date", "duration_days", "running_on")


def as_sent(project: DurationOutcome) -> Fields:
    """A project's values by their paths. A number is kept one way only, so that sending it again changes nothing."""
    fields = flatten(project.model_dump(mode="json"))
    return {name: rounded(value) for name, value in fields.items() if name != f"inputs.{START_DATE}"}


def as_batch(book: Book[RecordedProject], export: Export, edit_of: int | None) -> dict[str, Fields]:
    """The projects of a sheet that a person typed or edited: the values of each, by its lasting id.

    `edit_of` is the sequence number at which an edited copy was made.
    """
    projects, copied = [each for each in export.projects if each.is_readable], book.at(edit_of or 0)
    ids = lasting_ids(projects, {each: book[each].timeline.as_exported for each in book.logs})
    if edit_of:  # Its ids are the ledger's own.
        ids = [each.id if each.id and each.id in book.logs else new for each, new in zip(projects, ids, strict=True)]
    batch = {}
    for name, project in zip(ids, projects, strict=True):
        rows = [{"day": export.day.isoformat()} | each for each in project.statements if each["status"] != LEFT]
        unlisted = flatten({"inputs": copied[name].inputs})  # A column that was deleted erases nothing.
        seen = {f"inputs.{each}": copied[name].inputs.get(each) for each in export.inputs}
        seen["start_date"] = copied[name].dates.get("start_date")
        # A project has a row for each report, and an edit on any of them counts.
        facts = {
            path: next((row.get(path) for row in reversed(rows) if row.get(path) != value), value)
            for path, value in seen.items()
        }
        batch[name] = unlisted | _outcome(rows[-1]) | facts
        batch[name]["reports"] = [each for row in rows[:-1] if (each := as_progress(row["day"], row))]
    return batch


def _outcome(row: Statement) -> Fields:
    outcome = {name: row.get(name) for name in ("status", "end_date", "duration_days", *FIGURES)}
    return outcome if row["status"] or is_finished(row) else outcome | {"running_on": row["day"]}


def add_batch(
    book: Book[RecordedProject], projects: Mapping[str, Fields], edit_of: int | None, file: str | None = None
) -> tuple[Book[RecordedProject], ImportReceipt]:
    """The ledger with a batch in it, and the receipt.

    Only what the sender has changed is corrected. That is judged against the records at `edit_of`, for an edited copy,
    and otherwise against what was sent before, so that sending it again does not undo somebody's edit.
    """
    batch = _Batch(book, edit_of)
    for name, sent in projects.items():
        batch.add(name, sent)
    day = date.fromisoformat(max(batch.days)) if batch.days else date.today()
    entry = Entry("edit" if batch.is_edit else "batch", day, batch.statements, batch.corrections, file=file)
    after = book.with_entry(entry)
    receipt = import_receipt(book, after, projects, batch.findings)
    # A batch that changes no record may still change what its sender last said.
    is_new = after.differs(book, entry.ids) or (batch.corrections and not batch.is_edit)
    return (after, receipt) if is_new else (book, receipt.model_copy(update={"number": None}))


class _Batch:
    """Sorts what was sent into statements and corrections, project by project."""

    def __init__(self, book: Book[RecordedProject], edit_of: int | None) -> None:
        self.book, self.is_edit = book, edit_of is not None
        self.base = book.without_edits() if edit_of is None else book.at(edit_of)  # the ledger as the sender knew it
        self.statements: dict[str, list[Statement]] = {}
        self.corrections: dict[str, list[Correction]] = {}
        self.findings: list[ReceiptFinding] = []
        self.days: set[str] = set()  # those of which the batch speaks; the last is the import's own

    def add(self, name: str, sent: Fields) -> None:
        known = self.book[name]
        if not known.state:
            self._state(name, list(_statements(sent)))
            return
        seen = self.base[name] if self.base[name].state else known
        was, day = _as_fields(seen), sent.get("running_on")
        last_day = seen.last_day if self.is_edit else known.last_day
        changes = self._changes(sent, was)
        facts = {path: value for path, value in changes.items() if path not in FIGURES}
        figures = {each: sent.get(each) for each in FIGURES}
        has_figures = any(each is not None for each in figures.values())
        self._report(known, [each for each in sent.get("reports") or () if each not in was.get("reports", ())])

        if day is None:  # It is not running, and its last progress report is still true of its own day.
            self._correct(name, facts, known.last_day)
        elif day == was.get("running_on"):  # It is the report that the sender saw, perhaps with other figures.
            self._correct(name, {each: changes[each] for each in FIGURES if each in changes}, day)
            self._correct(name, facts, known.last_day)
        elif not self.is_edit and has_figures and day <= max(last_day, known.dates.get("end_date", "")):
            # A report that comes late joins the earlier ones, and says nothing about today.
            self._report(known, [{"reported_on": day} | figures])
            self._note("older_report", name, day=day)
            return
        elif day > last_day:  # It is a new report.
            self._report(known, [{"reported_on": day} | figures])
            self._correct(name, facts, max(day, known.last_day))
        else:  # Its last report is moved back to this day.
            self._correct(name, {"running_on": day}, last_day)
            self._correct(name, figures, day)
            self._correct(name, facts, day if last_day == known.last_day else known.last_day)

        if end := facts.get("end_date"):
            self.days.add(end)
        if not self.is_edit:
            self._note_what_is_overruled(known, was, facts, day)

    def _changes(self, sent: Fields, was: Fields) -> Fields:
        """The values that differ from those that the sender saw, apart from its reports and their days."""
        given = _UNSAID | sent
        if self.is_edit:  # An input that a copy no longer has was cleared.
            given = {path: None for path in was if path.startswith("inputs.")} | given
        else:  # What a program leaves out, it may not know. Only the way the project ended is always given in full.
            given = {path: value for path, value in given.items() if value is not None or path in _ENDING}
        del given["running_on"]
        return {path: value for path, value in given.items() if value != was.get(path) and path != "reports"}

    def _note_what_is_overruled(self, known: RecordedProject, was: Fields, facts: Fields, day: str | None) -> None:
        """Warn if a program takes back a finish or a later report, or changes a field that a person had corrected."""
        is_reopened = "end_date" in facts or "duration_days" in facts
        if day and day != was.get("running_on") and (day < known.last_day or is_reopened):
            self._note("set_back", known.id)
        now = _as_fields(known)
        for path, value in facts.items():
            if now.get(path) not in (was.get(path), value):
                self._note("correction_ended", known.id, field=path.removeprefix("inputs."))

    def _state(self, name: str, statements: list[Statement]) -> None:
        for each in statements:
            self.statements.setdefault(name, []).append(each)
            self.days.add(each["day"])

    def _report(self, project: RecordedProject, reports: list[Fields]) -> None:
        """Record progress reports. One from before the project's first report borrows that report's other fields."""
        first = project.reports[0]
        for said in map(_progress, reports):
            self._state(project.id, [first.fields | OPEN | said if said["day"] < first.day else said])

    def _correct(self, name: str, values: Fields, day: str) -> None:
        """Correct these fields of the project's report of that day."""
        for path, value in values.items():
            self.corrections.setdefault(name, []).append(Correction(path, value, day))
            self.days.add(value if path == "running_on" else day)

    def _note(self, code: str, name: str, **values: str) -> None:
        self.findings.append(ReceiptFinding.of(say(code, project=name, **values), name))


def _as_fields(project: RecordedProject) -> Fields:
    """A recorded project in the form of one that is sent."""
    status = project.reports[-1].fields.get("status")
    return flatten(project.content or {"inputs": project.inputs, **project.dates}) | {"status": status}


def _statements(sent: Fields) -> Iterator[Statement]:
    """A new project as one statement for each of its reports, and one for its outcome."""
    facts = {path: value for path, value in sent.items() if value is not None and path not in ("reports", "running_on")}
    start, reports = sent.get("start_date"), list(map(_progress, sent.get("reports") or ()))
    yield from (facts | OPEN | each for each in reports)
    last = sent.get("running_on") or sent.get("end_date") or date.today()
    if start and sent.get("duration_days"):
        last = date.fromisoformat(start) + timedelta(days=round(sent["duration_days"]))
    yield OPEN | facts | {"day": max([str(last), *(each["day"] for each in reports)])}


def _progress(report: Fields) -> Statement:
    """A progress report as a statement."""
    return {name: rounded(report.get(name)) for name in FIGURES} | {"day": report["reported_on"]}
