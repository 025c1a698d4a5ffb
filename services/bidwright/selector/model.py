"""One version of the selector, loaded and ready to run."""

import math
from typing import Any

import numpy as np

from bidwright.schemas.errors import ModelFault
from bidwright.schemas.selector import CRITERIA, SelectorCard, SelectorRef
from bidwright.selector.method.features import COLUMNS, Array, encode_all
from bidwright.selector.method.scoring import clip_outcomes
from bidwright.selector.wording import say
from bidwright.serving.sessions import Session
from bidwright.store.registry import StoredModel

NAME = "selector"
GRAPH = "model"

_BY_COLUMN = (len(CRITERIA), len(COLUMNS))


class Model:
    """A stored version of the selector: its ONNX graph, its card, and the coefficients for advice and intervals."""

    def __init__(self, stored: StoredModel) -> None:
        spec = stored.bundle.spec
        if spec["columns"] != [column.key for column in COLUMNS]:
            raise ModelFault(say("other_questionnaire"))
        self.info = stored.info
        self.card = SelectorCard.model_validate(stored.bundle.card)
        self.ref = SelectorRef(name=NAME, version=self.info.version, basis=self.card.basis, projects=self.card.projects)
        self.typical = _table(spec["typical"], len(COLUMNS))
        self.spread = _table(spec["spread"], len(COLUMNS))
        self.effects = _table(spec["effects"], *_BY_COLUMN)
        self.variances = _table(spec["variances"], *_BY_COLUMN)
        # A version from release 0.1 is a straight line, and has none of these three.
        self.levelling = _table(spec.get("levelling", np.zeros(len(CRITERIA))), len(CRITERIA))
        self.prior_baselines = _table(spec.get("prior_baselines", np.zeros(len(CRITERIA))), len(CRITERIA))
        self.prior_effects = _table(spec.get("prior_effects", np.zeros(_BY_COLUMN)), *_BY_COLUMN)
        self._noise = _table(spec["noise"], len(CRITERIA))
        self._interval = np.insert(_table(spec["reach"], len(CRITERIA), 2).T, 0, 0.0, axis=0)
        self._session = Session(stored.bundle.graphs[GRAPH])
        if not math.isfinite(self.intervals(encode_all([{}, {}])).sum()):
            raise ModelFault(say("model_gives_no_interval"))

    def run(self, answers: Array) -> tuple[Array, Array]:
        """Predict the median outcome, and the variance of that median, for each row and criterion."""
        estimate, variance = self._session.run({"answers": answers})
        return estimate, variance

    def intervals(self, answers: Array) -> Array:
        """The median, low and high ends of the 80% interval, each by row and criterion."""
        estimates, variances = self.run(answers)
        return self.bounds(estimates[:, None], variances[:, None]).swapaxes(0, 1)

    def bounds(self, estimate: Array, variance: Array) -> Array:
        """Stack the median with the low and high ends of its 80% interval, given the estimate and its variance."""
        return clip_outcomes(estimate + self._interval * np.sqrt(variance + self._noise))


def _table(values: Any, *shape: int) -> Array:
    return np.array(values, dtype=float).reshape(shape)
