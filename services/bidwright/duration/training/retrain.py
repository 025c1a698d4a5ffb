"""A new version from all of a model's records, made live only if it is better."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import torch

from bidwright.duration.forecast.scores import log_scores, news_since
from bidwright.duration.intake.follow_up import Floats
from bidwright.duration.intake.table import cannot_be
from bidwright.duration.ledger.outcomes import from_records, hindcast
from bidwright.duration.model.distribution import survival
from bidwright.duration.model.stored import load
from bidwright.duration.training import train
from bidwright.duration.training.progress.learning import progress_gain
from bidwright.duration.wording import say
from bidwright.learning.promotion import FOLDS, challenge
from bidwright.presentation.figures import listed
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import UNUSED_ROLES
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import Promotion, Record
from bidwright.schemas.trainings import Report, quietly
from bidwright.store.bundle import FORMAT, Bundle
from bidwright.store.registry import StoredModel
from bidwright.store.store import Store
from bidwright.tables.cells import key

# Of the time that a retraining takes. The comparison takes the rest.
FIT_SHARE = 0.7


def retrain(store: Store, name: str, *, promote: bool = True, report: Report = quietly) -> Promotion:
    """Train a new version on all the records, with the live one's map, architecture and seed, and compare them."""
    live = store.registry.load(name)
    card = load(live).card
    records = store.records.current(name)
    if not records:
        raise InvalidInput.at("name", say("no_records_to_retrain", model=name))
    projects = from_records(records)
    train.require_enough(projects)
    _require_possible(card.inputs, projects)
    fields = _mapped_inputs(card)
    recipe = train.Recipe(
        fields, card.as_of, card.architecture, card.seed, credit=card.credit, column_map=card.column_map
    )
    dropped = [each.id for each in card.inputs if each not in fields]

    def gain_on_running_projects(old: Bundle, new: Bundle) -> str | None:
        with train.seeded(card.seed):
            return progress_gain(projects, old, new)

    return challenge(
        store,
        name,
        _Learner(recipe, report),
        promote=promote,
        new_design=live.bundle.format < FORMAT,
        unfit=say("inputs_withdrawn", inputs=listed(dropped)) if dropped else None,
        other_gain=gain_on_running_projects,
    )


def _mapped_inputs(card: ModelCard) -> list[FormField]:
    """The live version's inputs, as a correction of its map has left them."""
    columns = card.column_map.columns if card.column_map else []
    mapped = {each.input_id: each for each in columns if each.input_id}
    unused = {key(each.name) for each in columns if each.role in UNUSED_ROLES}
    fields = {each.id: each for each in card.inputs if each.id in mapped or key(each.id) not in unused}
    for name, each in mapped.items():
        fields.setdefault(name, FormField(id=name, label=name, kind=each.kind or "date", unit=each.unit))
    return list(fields.values())


def _require_possible(fields: Sequence[FormField], projects: Sequence[DurationOutcome]) -> None:
    """Refuse records with a negative size, which release 0.1.0 accepted. A model would learn that such sizes exist."""
    for number in (each for each in fields if each.kind == "number"):
        values = [value if isinstance(value := each.inputs.get(number.id), float) else None for each in projects]
        if wrong := [each.id for each in compress(projects, cannot_be(number, values))]:
            raise InvalidInput.at(number.id, say("negative_record", projects=listed(wrong)))


@dataclass
class _Learner:
    """Scores both versions on what has happened since the live one was trained."""

    recipe: train.Recipe
    report: Report
    folds_done: int = 0
    loss = "log score"

    def fit(self, records: Sequence[Record]) -> Bundle:
        projects = from_records(records)
        self.training = train.Training(self.recipe, projects, lambda step, share: self.report(step, FIT_SHARE * share))
        return self.training.bundle

    def live_losses(self, live: StoredModel, test: Sequence[Record]) -> Floats:
        model, history = load(live), self.training.history
        learned, losses = {each.id for each in history.projects}, np.full(len(test), np.nan)
        if projects := [each for each in from_records(test) if each.id in learned]:
            self.news = news_since(projects, model.card.as_of, history.finished_since)
            self.places = {each.id: place for place, each in enumerate(projects)}
            scores = log_scores(partial(survival, hindcast(model, projects)), self.news)
            losses[[each.id in learned for each in test]] = scores
        return losses

    def held_out_losses(self, _learned: Sequence[Record], test: Sequence[Record]) -> Floats:
        step = f"Comparing with the live model: fold {self.folds_done + 1} of {FOLDS}"
        self.report(step, FIT_SHARE + (1 - FIT_SHARE) * self.folds_done / FOLDS)
        self.folds_done += 1
        news = self.news.take(np.array([self.places[each.id] for each in test]))
        rows = {each.id: row for row, each in enumerate(self.training.history.projects)}
        with train.seeded(self.recipe.seed):
            outputs = self.training.main.without(torch.tensor([rows[each.id] for each in test]))
        return log_scores(partial(survival, outputs), news)
