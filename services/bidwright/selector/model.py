"""One version of the selector, loaded and ready to run."""

import math
from typing import Any

import numpy as np

from bidwright.schemas.errors import ModelFault
from bidwright.schemas.selector import CRITERIA, SelectorCard, SelectorRef
from bidwright.selector.method.features import COLUMNS, Array, encode_all
from bidwright.selector.method.scoring import possible
from bidwright.serving.sessions import Session
from bidwright.store.registry import StoredModel

NAME = "selector"
GRAPH = "model"

_BY_COLUMN = (len(CRITERIA), len(COLUMNS))


class Model:
    def __init__(self, stored: StoredModel) -> None:
        spec = stored.bundle.spec
        if spec["columns"] != [column.key for column in COLUMNS]:
            raise ModelFault("This selector model was trained on another questionnaire.")
        self.info = stored.info
        self.card = SelectorCard.model_validate(stored.bundle.card)
        self.ref = SelectorRef(name=NAME, version=self.info.version, basis=self.card.basis, projects=self.card.projects)
        self.typical = _table(spec["typical"], len(COLUMNS))
        self.spread = _table(spec["spread"], len(COLUMNS))
        self.effects = _table(spec["effects"], *_BY_COLUMN)
        self.variances = _table(spec["variances"], *_BY_COLUMN)
        self._noise = _table(spec["noise"], len(CRITERIA))
        self._reach = np.insert(_table(spec["reach"], len(CRITERIA), 2).T, 0, 0.0, axis=0)[:, None]
        self._session = Session(stored.bundle.graphs[GRAPH])
        if not math.isfinite(self.intervals(encode_all([{}, {}])).sum()):
            raise ModelFault("This selector model gives no interval.")

    def run(self, answers: Array) -> tuple[Array, Array]:
        """For each row and criterion, the median outcome and the variance of that median."""
        estimate, doubt = self._session.run({"answers": answers})
        return estimate, doubt

    def intervals(self, answers: Array) -> Array:
        return self.bounds(*self.run(answers))

    def bounds(self, estimate: Array, doubt: Array) -> Array:
        """The median, low and high ends of the 80% interval, each by row and criterion."""
        return possible(estimate + self._reach * np.sqrt(doubt + self._noise))


def _table(values: Any, *shape: int) -> Array:
    return np.array(values, dtype=float).reshape(shape)
