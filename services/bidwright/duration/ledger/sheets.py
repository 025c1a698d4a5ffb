"""Reads a sheet that a person typed or edited as a batch of whole projects."""

from bidwright.duration.intake.statements import FIGURES, LEFT, Export, Statement
from bidwright.duration.ledger.identity import lasting_ids
from bidwright.duration.ledger.projects import RecordedProject, as_progress
from bidwright.duration.ledger.timeline import is_finished
from bidwright.store.book import Book
from bidwright.store.log import Fields, flatten


def as_batch(book: Book[RecordedProject], export: Export, edit_of: int | None) -> dict[str, Fields]:
    """Each project's values, by its lasting id. `edit_of` is the sequence number at which an edited copy was made."""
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
