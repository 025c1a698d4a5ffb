"""Training and retraining, for the commands and the trainer alike.

Nothing is stored until a model has been fitted. PyTorch is imported late, so that a bad table is refused at once.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from bidwright.duration.intake.read import TrainingTable, read_training_table
from bidwright.duration.ledger.identity import contradicted, with_lasting_ids
from bidwright.duration.ledger.outcomes import from_records
from bidwright.duration.service import DurationService
from bidwright.duration.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.column_map import ColumnMap, Proposal
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import ModelFault, NotFound
from bidwright.schemas.records import Promotion
from bidwright.store.bundle import Bundle
from bidwright.store.store import Store
from bidwright.tables.cells import key
from bidwright.tables.sheet import Sheet

Report = Callable[[str, float], None]


def _quietly(_step: str, _share: float) -> None:
    """Report progress to nobody."""


@dataclass(frozen=True)
class Fitted:
    """A model that is not stored yet."""

    bundle: Bundle
    projects: list[DurationOutcome]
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
    report: Report = _quietly,
) -> Trained:
    """Read a table, fit a model to it and store both. Without a column map, the proposed one is used."""
    service = DurationService(store)
    service.check_trainable(name)
    table = read_training_table(sheets, column_map, as_of=as_of, earlier=service.column_map(name))
    return register(service, name, fit(store, name, table, report))


def fit(store: Store, name: str, table: TrainingTable, report: Report = _quietly, **recipe: Any) -> Fitted:
    """Fit a model to the table's projects, leaving out those that were withdrawn. Nothing is stored.

    `recipe` holds the architecture, the seed and the credit.
    """
    table.require_trainable()
    recorded, withdrawn = from_records(store.records.current(name)), store.records.withdrawn(name)
    named = with_lasting_ids(table.projects(), recorded)
    projects, notes = [each for each in named if each.id not in withdrawn], []
    if left_out := [each.id for each in named if each.id in withdrawn]:
        notes.append(say("withdrawn_left_out", projects=listed(left_out)))
    if corrected := contradicted(projects, recorded):
        notes.append(say("outcome_corrected", projects=listed(corrected)))
    report("Loading PyTorch", 0)
    from bidwright.duration.training import train as training

    bundle = training.fit(
        training.Recipe(table.fields, table.as_of, column_map=table.column_map, **recipe), projects, report
    )
    to_record = [each for each in _with_other_inputs(store, name, table, named) if each.id not in withdrawn]
    return Fitted(bundle, to_record, table.proposal.model_copy(update={"notes": [*table.proposal.notes, *notes]}))


def _with_other_inputs(
    store: Store, name: str, table: TrainingTable, projects: list[DurationOutcome]
) -> list[DurationOutcome]:
    """Add the inputs that other versions use and this training leaves out, so that they are recorded too."""
    service = DurationService(store)
    with suppress(NotFound, ModelFault):  # There is no other version yet, or none that opens.
        others = table.unused_inputs(service.recordable(name), service.column_map(name))
        return [
            each.model_copy(update={"inputs": more | each.inputs}) for each, more in zip(projects, others, strict=True)
        ]
    return projects


def register(service: DurationService, name: str, fitted: Fitted) -> Trained:
    """Store a fitted model and its projects, and return its card."""
    from bidwright.duration.training import train as training

    added = training.register(service.store, name, fitted.bundle, fitted.projects)
    return Trained(service.card(name, added.version), added.live, fitted.proposal)


def keep_words(service: DurationService, name: str, given: ColumnMap) -> int | None:
    """Add a map's status words, codes and unused columns to the live model's own, so that they are given only once.

    A version never changes, so the same model goes live as a new one, whose number is returned.
    """
    kept, live = service.column_map(name), service.store.registry.load(name)
    if kept is None or live.info.origin == "starter":
        return None
    columns = {key(each.name): each.model_copy() for each in kept.columns}
    for new in given.to_keep().columns:
        if (own := columns.get(key(new.name))) and own.role == new.role:
            own.statuses = (own.statuses or {}) | (new.statuses or {}) or None
            own.blanks = list(dict.fromkeys([*(own.blanks or ()), *(new.blanks or ())])) or None
        elif not own and new.role in ("hindsight", "ignore"):
            columns[key(new.name)] = new
    if (amended := kept.model_copy(update={"columns": list(columns.values())})) == kept:
        return None
    bundle = replace(live.bundle, card=live.bundle.card | {"column_map": amended.model_dump(mode="json")})
    return service.store.registry.add(name, bundle, promote=True, trained_through=live.info.trained_through).version


def retrain(store: Store, name: str, *, promote: bool = True, report: Report = _quietly) -> Promotion:
    """Learn from all the records, and promote the result if it is better."""
    service = DurationService(store)
    service.check_trainable(service.models.get(name).ref.name)
    report("Loading PyTorch", 0)
    from bidwright.duration.training import retrain as retraining

    return retraining.retrain(store, name, promote=promote, report=report)
