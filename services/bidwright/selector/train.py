"""Train the selector on the recorded projects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bidwright.learning.export import export
from bidwright.learning.promotion import challenge
from bidwright.schemas.records import Promotion, Record
from bidwright.schemas.selector import CRITERIA, Architecture, SelectorCard, SelectorTraining
from bidwright.schemas.trainings import Report, quietly
from bidwright.selector.method.features import COLUMNS, Array, encode_all
from bidwright.selector.method.history import History
from bidwright.selector.method.prior import EFFECTS, PRIORS
from bidwright.selector.model import GRAPH, NAME, Model
from bidwright.selector.questionnaire import MODEL_INPUTS
from bidwright.selector.training.card import describe, evaluate
from bidwright.selector.training.fitting import Fit
from bidwright.selector.wording import say
from bidwright.serving.models import seed_starters
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel
from bidwright.store.store import Store

_RESIDUAL_SDS = np.array([PRIORS[criterion].residual_sd for criterion in CRITERIA])


def train(
    store: Store,
    *,
    architecture: Architecture | None = None,
    promote: bool = True,
    report: Report = quietly,
) -> SelectorTraining:
    """Fit a new version on the recorded projects, register it, and promote it if it beats the live one.

    It has the live version's `architecture` unless told otherwise. `report` is told each step and the share done.
    """
    seed_starters(store, __package__)
    live = store.registry.load(NAME)
    was = SelectorCard.model_validate(live.bundle.card)
    learner = SelectorLearner(architecture or was.architecture, report)
    if len(History.from_records(store.records.current(NAME)).with_outcomes()):
        # A version from release 0.1 has no levelling, so the same records give it something to learn.
        new_design = learner.architecture != was.architecture or not was.levelling
        promotion = challenge(store, NAME, learner, promote=promote, new_design=new_design)
    else:
        reason = say("nothing_recorded")
        promotion = Promotion(name=NAME, version=None, live_version=live.info.version, promoted=False, reason=reason)
    card = store.registry.load(NAME, promotion.version).bundle.card
    return SelectorTraining(promotion=promotion, card=SelectorCard.model_validate(card))


@dataclass(frozen=True)
class SelectorLearner:
    """Fits and scores the selector for the promotion test. See `learning.promotion.Learner`."""

    architecture: Architecture
    report: Report
    loss = "mean scaled absolute error"

    def live_losses(self, live: StoredModel, test: Sequence[Record]) -> Array:
        self.report("Comparing with the live version", 0.6)
        history = History.from_records(test)
        return losses(Model(live).intervals(history.answers)[0], history.outcomes)

    def held_out_losses(self, train: Sequence[Record], test: Sequence[Record]) -> Array:
        history = History.from_records(test)
        model = Fit(History.from_records(train).with_outcomes(), self.architecture)
        return losses(model.networks.estimate(history.answers), history.outcomes)

    def fit(self, records: Sequence[Record]) -> Bundle:
        self.report("Fitting every record", 0.1)
        return build(History.from_records(records).with_outcomes(), self.architecture)


def losses(estimates: Array, outcomes: Array) -> Array:
    """For each project, the mean over its recorded criteria of the absolute error, in the prior's residual SDs."""
    errors = np.ma.masked_invalid(np.abs(estimates - outcomes) / _RESIDUAL_SDS)
    return np.asarray(errors.mean(axis=1).filled(np.nan))


def build(history: History, architecture: Architecture = "default") -> Bundle:
    """Fit a model to these projects and pack it as a bundle. With no projects, the result is the starter."""
    model = Fit(history, architecture)
    every_answer = [{each.id: answer} for each in MODEL_INPUTS for answer in each.choices or (each.min, each.max)]
    samples = np.r_[encode_all(every_answer), history.answers]
    graph = export(model.networks, "answers", samples, ["estimate", "variance"])
    spec = {
        "columns": [column.key for column in COLUMNS],
        "typical": model.networks.typical.tolist(),
        "spread": model.spread.tolist(),
        "effects": [each.weights[EFFECTS].tolist() for each in model.criteria],
        "variances": [each.variances[EFFECTS].tolist() for each in model.criteria],
        "levelling": [float(each.weights[-1]) for each in model.criteria],
        "prior_baselines": model.networks.prior_baselines.tolist(),
        "prior_effects": model.networks.prior_effects.tolist(),
        "noise": [each.noise for each in model.criteria],
        "reach": [each.interval for each in model.criteria],
    }
    card = describe(model, evaluate(history))
    return Bundle("selector", card.model_dump(mode="json"), spec, {GRAPH: graph})
