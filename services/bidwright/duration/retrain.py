"""A new version from all of a model's records, made live only if it is better."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress

import numpy as np

from bidwright.duration import train
from bidwright.duration.intake.table import cannot_be
from bidwright.duration.model import gives_projects_away
from bidwright.duration.outcomes import from_records, hindcast, log_days, log_days_watched
from bidwright.duration.progress.learning import progress_gain
from bidwright.duration.scores import Logs
from bidwright.duration.service import load
from bidwright.duration.training.trials import Report
from bidwright.learning.promotion import FOLDS, challenge
from bidwright.presentation.figures import listed
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.learning import Promotion
from bidwright.schemas.records import Record
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel
from bidwright.store.store import Store


def retrain(store: Store, name: str, *, promote: bool = True, report: Report = train.quietly) -> Promotion:
    """The new version takes the live one's inputs, architecture and seed."""
    live = store.registry.load(name)
    card = load(live).card
    records = store.records.current(name)
    if not records:
        raise InvalidInput.at(
            "name",
            f"No project is recorded under '{name}', and an imported model brings none. "
            f"Record some first: bidwright duration record FILE --model {name}",
        )
    projects = from_records(records)
    train.require_enough(projects)
    _require_possible(card.inputs, projects)
    recipe = train.Recipe(
        card.inputs, card.as_of, card.architecture, card.seed, credit=card.credit, column_map=card.column_map
    )

    def gain_on_running_projects(old: Bundle, new: Bundle) -> str | None:
        with train.seeded(card.seed):
            return progress_gain(projects, old, new)

    return challenge(
        store,
        name,
        _Learner(recipe, report),
        promote=promote,
        new_design=gives_projects_away(live.bundle),
        other_gain=gain_on_running_projects,
    )


def _require_possible(fields: Sequence[FormField], projects: Sequence[DurationOutcome]) -> None:
    """Release 0.1.0 recorded negative sizes. A model that learned from one would take any as possible."""
    for field in (each for each in fields if each.kind == "number"):
        values = [value if isinstance(value := each.inputs.get(field.id), float) else None for each in projects]
        if wrong := [each.id for each in compress(projects, cannot_be(field, values))]:
            raise InvalidInput.at(
                field.id, f"This is negative in the record of {listed(wrong)}. Record it corrected, or withdraw it."
            )


@dataclass
class _Learner:
    recipe: train.Recipe
    report: Report
    folds_done: int = 0
    held_out: Callable[[Collection[str]], Logs] | None = None
    loss: str = "absolute log error"

    def live_losses(self, live: StoredModel, test: Sequence[Record]) -> Logs:
        return _losses(hindcast(load(live), from_records(test))[0], test)

    def held_out_losses(self, learned: Sequence[Record], test: Sequence[Record]) -> Logs:
        self.report(
            f"Comparing with the live model: fold {self.folds_done + 1} of {FOLDS}", self.folds_done / (FOLDS + 1)
        )
        self.folds_done += 1
        self.held_out = self.held_out or train.rehearse(self.recipe, from_records([*learned, *test]))
        return _losses(self.held_out([record.id for record in test]), test)

    def fit(self, records: Sequence[Record]) -> Bundle:
        done = self.folds_done
        return train.fit(
            self.recipe, from_records(records), lambda step, share: self.report(step, (done + share) / (done + 1))
        )


def _losses(location: Logs, records: Sequence[Record]) -> Logs:
    """An estimate is cut off where observation is (Powell 1984), so a running project can only show it to be short."""
    projects = from_records(records)
    losses: Logs = np.abs(np.minimum(location, log_days_watched(projects, date.today())) - log_days(projects))
    return losses
