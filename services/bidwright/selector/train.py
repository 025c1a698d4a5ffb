"""Train the selector on the recorded projects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bidwright.learning.export import export
from bidwright.learning.promotion import challenge
from bidwright.schemas.learning import Promotion
from bidwright.schemas.records import Record
from bidwright.schemas.selector import CRITERIA, SelectorCard, SelectorTraining
from bidwright.selector.method.features import COLUMNS, Array, encode_all
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import PRIORS
from bidwright.selector.model import GRAPH, NAME, Model
from bidwright.selector.questionnaire import MODEL_INPUTS
from bidwright.selector.training.card import describe
from bidwright.selector.training.fitting import fit
from bidwright.selector.training.networks import CriterionNetworks
from bidwright.selector.training.paper_models import evaluate
from bidwright.serving.models import seed_starters
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel
from bidwright.store.store import Store

_SCATTERS = np.array([PRIORS[criterion].scatter for criterion in CRITERIA])


def train(
    store: Store, *, promote: bool = True, report: Callable[[str, float], None] = lambda step, share: None
) -> SelectorTraining:
    """Register a new version, and promote it if it is better. `report` is told each step and the share done."""
    seed_starters(store, __package__)
    live = store.registry.load(NAME).info.version
    if len(History.from_records(store.records.current(NAME)).with_outcomes()):
        report("Comparing with the live version", 0.1)
        promotion = challenge(store, NAME, SelectorLearner(report), promote=promote)
    else:
        reason = "No outcome is recorded yet. Record some first: bidwright selector record FILE"
        promotion = Promotion(name=NAME, version=None, live_version=live, promoted=False, reason=reason)
    card = store.registry.load(NAME, promotion.version).bundle.card
    return SelectorTraining(promotion=promotion, card=SelectorCard.model_validate(card))


@dataclass(frozen=True)
class SelectorLearner:
    report: Callable[[str, float], None]
    loss = "mean scaled absolute error"

    def live_losses(self, live: StoredModel, test: Sequence[Record]) -> Array:
        history = History.from_records(test)
        return losses(Model(live).intervals(history.answers)[0], history.outcomes)

    def held_out_losses(self, train: Sequence[Record], test: Sequence[Record]) -> Array:
        history = History.from_records(test)
        model = fit(History.from_records(train).with_outcomes())
        return losses(model.estimate(history.answers), history.outcomes)

    def fit(self, records: Sequence[Record]) -> Bundle:
        self.report("Fitting every record", 0.4)
        return build(History.from_records(records).with_outcomes())


def losses(estimates: Array, outcomes: Array) -> Array:
    """For each project, the mean over its recorded criteria of the absolute error, in the prior's scatters."""
    errors = np.ma.masked_invalid(np.abs(estimates - outcomes) / _SCATTERS)
    return np.asarray(errors.mean(axis=1).filled(np.nan))


def build(history: History) -> Bundle:
    """With no history, this is the starter."""
    model = fit(history)
    every_answer = [{each.id: answer} for each in MODEL_INPUTS for answer in each.choices or (each.min, each.max)]
    samples = np.r_[encode_all(every_answer), history.answers]
    graph = export(CriterionNetworks(model), {"answers": samples}, ["estimate", "doubt"])
    spec = {
        "columns": [column.key for column in COLUMNS],
        "typical": model.typical.tolist(),
        "spread": model.spread.tolist(),
        "effects": [each.effects[1:].tolist() for each in model.criteria],
        "variances": [each.variances[1:].tolist() for each in model.criteria],
        "noise": [each.noise for each in model.criteria],
        "reach": [each.reach for each in model.criteria],
    }
    card = describe(model, history, evaluate(history))
    return Bundle("selector", card.model_dump(mode="json"), spec, {GRAPH: graph})
