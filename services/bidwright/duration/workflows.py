"""Training and retraining, for the commands and the trainer alike.

Nothing is stored until a model has been fitted. PyTorch is imported late, so that a bad table is refused at once.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from bidwright.duration.intake.read import TrainingTable, read_training_table
from bidwright.duration.intake.statements import Export
from bidwright.duration.intake.table import ProjectTable
from bidwright.duration.ledger.exports import Proposed
from bidwright.duration.ledger.projects import RecordedProject
from bidwright.duration.service import DurationService
from bidwright.duration.wording import say
from bidwright.presentation.figures import listed
from bidwright.presentation.ledger import HELD_LISTED
from bidwright.schemas.column_map import ColumnMap, Proposal
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput, ModelFault, NotFound
from bidwright.schemas.records import Promotion
from bidwright.schemas.trainings import Report, quietly
from bidwright.serving.limits import collector_paused
from bidwright.store.book import Book
from bidwright.store.bundle import Bundle
from bidwright.store.ledger import Ledger
from bidwright.store.store import Store
from bidwright.tables.sheet import Sheet


@dataclass(frozen=True)
class Fitted:
    """A model that is not stored yet."""

    bundle: Bundle
    export: Export
    proposal: Proposal


@dataclass(frozen=True)
class Trained:
    card: ModelCard
    live: bool
    proposal: Proposal


def train(
    store: Store,
    name: str,
    sheets: Sequence[Sheet],
    column_map: ColumnMap | None = None,
    *,
    as_of: date | None = None,
    report: Report = quietly,
) -> Trained:
    """Read a table, fit a model to it and store both. Without a column map, the proposed one is used."""
    service = DurationService(store)
    service.check_trainable(name)
    table = read_training_table(sheets, column_map, as_of=as_of, earlier=service.column_map(name))
    return register(service, name, fit(store, name, table, report))


def fit(store: Store, name: str, table: TrainingTable, report: Report = quietly, **recipe: Any) -> Fitted:
    """Fit a model to the table's projects, as the ledger will have them. Nothing is stored.

    `recipe` holds the architecture, the seed and the credit.
    """
    table.require_trainable()
    export = Export.as_read(_with_other_inputs(store, name, table))
    proposed = Proposed(Ledger(store.database, name, RecordedProject.of).read(), export)
    if doubt := proposed.doubt_about_day():
        raise InvalidInput.at("as_of", doubt)
    projects, withdrawn = proposed.outcomes(), list(filter(proposed.after.is_withdrawn, proposed.projects))
    if table.as_of is None:  # It has no starts, or is to be trained without them.
        projects = [DurationOutcome(id=each.id, inputs=each.inputs, duration_days=each.days) for each in projects]
    receipt = proposed.receipt()
    notes = [say("withdrawn_left_out", projects=listed(withdrawn))] if withdrawn else []
    notes += [say("held_in_training", project=each.id, why=each.why) for each in receipt.held[:HELD_LISTED]]
    notes += [each.worded for each in receipt.findings or () if each.code in ("input_changed", "correction_ended")]
    report("Loading PyTorch", 0)
    from bidwright.duration.training import train as training

    wanted = training.Recipe(table.fields, table.as_of, column_map=table.column_map, **recipe)
    bundle = training.fit(wanted, projects, report)
    proposal = table.proposal.model_copy(update={"notes": [*table.proposal.notes, *notes]})
    return Fitted(bundle, export, proposal)


def _with_other_inputs(store: Store, name: str, table: TrainingTable) -> ProjectTable:
    """Add the inputs that other versions use and this training leaves out, so that they are recorded too."""
    service = DurationService(store)
    with suppress(NotFound, ModelFault):  # There is no other version yet, or none that opens.
        return table.with_unused_inputs(service.recordable(name), service.column_map(name))
    return table


def register(service: DurationService, name: str, fitted: Fitted) -> Trained:
    """Store a fitted model and its table's import together, or neither, and return the model's card."""

    def add(book: Book[RecordedProject]) -> tuple[Book[RecordedProject], None]:
        proposed = Proposed(book, fitted.export)
        return book if proposed.is_repeat else proposed.after, None

    ledger = Ledger(service.store.database, name, RecordedProject.of)
    with collector_paused():  # Every other writer waits meanwhile.
        added = service.store.registry.add(name, fitted.bundle, record=partial(ledger.change_within, change=add))
    return Trained(service.card(name, added.version), added.live, fitted.proposal)


def retrain(store: Store, name: str, *, promote: bool = True, report: Report = quietly) -> Promotion:
    """Learn from all the records, and promote the result if it is better."""
    service = DurationService(store)
    service.check_trainable(service.models.get(name).ref.name)
    report("Loading PyTorch", 0)
    from bidwright.duration.training import retrain as retraining

    return retraining.retrain(store, name, promote=promote, report=report)
