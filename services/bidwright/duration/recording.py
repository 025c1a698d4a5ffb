"""Records a spreadsheet under a model: next month's export, or an edited copy of the records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from bidwright.duration.intake.given import amended, read_later_table
from bidwright.duration.intake.statements import Export
from bidwright.duration.intake.table import ProjectTable
from bidwright.duration.ledger.batches import add_batch, as_batch
from bidwright.duration.ledger.exports import Proposed
from bidwright.duration.ledger.projects import RecordedProject
from bidwright.duration.service import DurationService
from bidwright.duration.views.training_data import left_out_text
from bidwright.duration.wording import say
from bidwright.schemas.column_map import ColumnMap, MappedColumn
from bidwright.schemas.duration import MAX_RECORDED
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.schemas.records import Covers, ImportReceipt, ReceiptFinding
from bidwright.schemas.wording import Worded
from bidwright.store.book import Book
from bidwright.tables.sheet import Sheet


@dataclass(frozen=True)
class Answers:
    """What a person has said of a file. `yes` accepts the proposed answer to each question that has one."""

    as_of: date | None = None
    covers: Covers | None = None
    yes: bool = False
    preview: bool = False
    target: str | None = None


def record_table(
    service: DurationService,
    name: str,
    sheets: Sequence[Sheet],
    column_map: ColumnMap | None = None,
    answers: Answers = Answers(),
) -> ImportReceipt:
    """Record a table by the model's own map, or by a corrected one, which is then kept.

    If it leaves questions open, nothing is stored, and the receipt is a preview that lists them.
    """
    kept_map = service.models.get(name).card.column_map
    kept_columns = kept_map.columns if kept_map else []
    table = read_later_table(
        sheets, column_map or kept_map, service.recordable(name), as_of=answers.as_of, target=answers.target
    )
    edit_of = table.edit_of()
    export = Export(table, table.as_of if edit_of else answers.as_of)
    _check_size(table, export)
    if edit_of:
        _check_copy(table, kept_columns)
    # What is left out for its status is recorded all the same, as cancelled or not started.
    left_out = [each for each in table.outcomes.left_out if each.reason not in ("cancelled", "not-started")]
    noticed = [ReceiptFinding(code="left_out", message=left_out_text(each)) for each in left_out]
    noticed += [ReceiptFinding(code="reading", message=each) for each in table.notes]
    inputs = [each.input_id for each in kept_columns if each.input_id]

    def add(book: Book[RecordedProject]) -> tuple[Book[RecordedProject], ImportReceipt]:
        proposed = None if edit_of else Proposed(book, export, answers.covers)
        questions = proposed.questions(inputs) if proposed else []
        if proposed and (answers.as_of or not table.is_typed):
            after, receipt = book if proposed.is_repeat else proposed.after, proposed.receipt()
        else:
            after, receipt = add_batch(book, as_batch(book, export, edit_of), edit_of, export.file)
            questions = [each for each in questions if each.about == "belongs" and not each.proposed]
        receipt.questions = [each for each in questions if not (answers.yes and each.proposed)]
        receipt.findings = [*(receipt.findings or ()), *noticed] or None
        receipt.preview = answers.preview or bool(receipt.questions)
        if receipt.preview or after is book:
            receipt.number = None
        return book if receipt.preview else after, receipt

    ledger = service.ledger(name)
    receipt = add(ledger.read())[1] if answers.preview else ledger.change(add)
    if column_map and not receipt.preview and (version := _keep_map(service, name, column_map)):
        receipt.findings = [*(receipt.findings or ()), ReceiptFinding.of(say("map_kept", version=version))]
    return receipt


def refusal(receipt: ImportReceipt) -> InvalidInput:
    """The error for a file that was not stored, with each open question at the field that answers it."""
    asked = [("as_of" if each.about == "as_of" else "covers", each) for each in receipt.questions]
    return InvalidInput.of([FieldError.at(field, Worded.of(each.text, each.code, {})) for field, each in asked])


def _check_size(table: ProjectTable, export: Export) -> None:
    if len(export.projects) > MAX_RECORDED:
        raise InvalidInput.at(table.place, say("too_many_records", most=MAX_RECORDED))
    if not any(each.is_readable for each in export.projects):
        reasons = "".join(f" {left_out_text(each)}" for each in table.outcomes.left_out)
        raise InvalidInput.at(table.place, say("nothing_to_record", reasons=reasons))


def _check_copy(table: ProjectTable, kept: Sequence[MappedColumn]) -> None:
    """Refuse the slips in an edited copy that would pass in an export, and so clear a value or do nothing."""
    rows = table.outcomes.rows
    for column in table.column_map.columns:
        typed = {*(column.blanks or ())}.difference(*(each.blanks or () for each in kept if each.name == column.name))
        if typed and column.kind in ("number", "date"):
            rows.table.log.fault(table.place, say("unreadable_edit", text=min(typed), header=column.name))
    for row in np.flatnonzero((rows.statuses == "running") & ~np.isnan(rows.ends)).tolist():
        rows.table.log.fault(rows.table.place(row), say("running_with_end"))
    rows.table.log.raise_faults()


def _keep_map(service: DurationService, name: str, given: ColumnMap) -> int | None:
    """Keep a corrected map with the model, so that it is given only once.

    A version never changes, so the same model goes live as a new one, whose number is returned.
    """
    registry = service.store.registry
    kept, live = service.column_map(name), registry.load(name)
    if kept is None or live.info.origin == "starter" or (new := amended(kept, given)) == kept:
        return None
    bundle = replace(live.bundle, card=live.bundle.card | {"column_map": new.model_dump(mode="json")})
    return registry.add(name, bundle, promote=True, trained_through=live.info.trained_through).version
