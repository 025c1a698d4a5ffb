"""A stored duration model, ready to answer.

A bundle holds one graph for each stage. A graph takes `inputs`, one row a project as `encoding` builds it, and gives
`distribution`: the location and the scale and then, from band networks, the location in each of the five bands. A model
that has learned from progress reports has one more graph, for running projects.
"""

from dataclasses import dataclass
from math import inf, nan
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bidwright.duration.distribution import Distribution
from bidwright.duration.encoding import Encoder
from bidwright.duration.progress.predictor import PROGRESS_GRAPH, ProgressPredictor
from bidwright.duration.progress.standing import Plan
from bidwright.schemas.base import ModelRef
from bidwright.schemas.duration import BAND_EDGES_DAYS, Stage
from bidwright.schemas.duration_card import CardFinding, ModelCard
from bidwright.schemas.errors import InvalidInput, ModelFault
from bidwright.serving.sessions import Session
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel

MAIN_GRAPH = "model"
PLANNING_GRAPH = "planning"
STAGE_GRAPHS: dict[Stage, str] = {"planning": PLANNING_GRAPH, "initial-design": MAIN_GRAPH}
# In a graph's specification: how many projects, at the least, lie behind each point that it holds.
LEAST_GROUP = "least_group"
# More rows in one call of the graph take more memory, and are no quicker.
ROWS_A_CALL = 1024


@dataclass(frozen=True)
class Predictor:
    """One stage of a model."""

    encoder: Encoder
    session: Session
    skew: float

    def run(self, rows: ArrayLike) -> NDArray[np.float32]:
        matrix = np.ascontiguousarray(rows, np.float64)
        if len(matrix) <= ROWS_A_CALL:
            return self.session.run({"inputs": matrix})[0]
        return np.concatenate([self.run(matrix[at : at + ROWS_A_CALL]) for at in range(0, len(matrix), ROWS_A_CALL)])

    def distribution(self, output: list[float], band: int | None = None, lasted: float = 0) -> Distribution:
        """From one row of the graph's output. A stated band picks its own network, where there is one."""
        if band is None:
            return Distribution(output[0], output[1], self.skew, lasted)
        least, most = band_days(band)
        return Distribution(output[1 + band if len(output) > 2 else 0], output[1], self.skew, max(least, lasted), most)


def band_days(band: int) -> tuple[float, ...]:
    """The least and the most that a project of this band takes."""
    return (0, *BAND_EDGES_DAYS, inf)[band - 1 : band + 1]


@dataclass(frozen=True)
class DurationModel:
    ref: ModelRef
    card: ModelCard
    predictors: dict[str, Predictor]
    trained_through: int
    plan: Plan
    progress: ProgressPredictor | None

    @classmethod
    def open(cls, bundle: Bundle, ref: ModelRef, *, starter: bool = False, trained_through: int = 0) -> Self:
        """Each graph is run once, so that a broken one is refused."""
        card = ModelCard.model_validate(bundle.card | ref.model_dump() | {"starter": starter}, strict=False)
        if starter:
            card.findings.insert(0, _STARTER)
        graphs, progress = dict(bundle.graphs), None
        if PROGRESS_GRAPH in graphs:
            progress = ProgressPredictor.open(graphs.pop(PROGRESS_GRAPH), bundle.spec[PROGRESS_GRAPH])
        predictors = {name: _predictor(graph, bundle.spec[name], card) for name, graph in graphs.items()}
        if MAIN_GRAPH not in predictors:
            raise ModelFault("The bundle holds no duration graph.")
        return cls(ref, card, predictors, trained_through, Plan.of(card), progress)

    @property
    def size_input(self) -> str:
        """The cost or size that the model's time-cost law is fitted on, if there is one."""
        return self.card.evaluation.time_cost_input or ""

    def predictor(self, stage: Stage | None = None) -> Predictor:
        if stage and PLANNING_GRAPH not in self.predictors:
            raise InvalidInput.at("stage", f"'{self.ref.name}' was not trained in stages, so leave the stage out.")
        return self.predictors[STAGE_GRAPHS[stage] if stage else MAIN_GRAPH]


def gives_projects_away(bundle: Bundle) -> bool:
    """Whether projects can be worked out from it, as they can from a duration model that release 0.1.0 trained."""
    return bundle.service == "duration" and LEAST_GROUP not in bundle.spec[MAIN_GRAPH]


def check_shareable(stored: StoredModel) -> None:
    """Refuse a model that could give its projects away. A starter's are public."""
    name, version = stored.info.name, stored.info.version
    if stored.bundle.service == "duration" and stored.bundle.card.get("architecture") == "paper":
        raise InvalidInput.at(
            "name",
            f"Version {version} of '{name}' has the paper's networks, which can memorise their projects. To share a "
            "model, train one without --architecture paper: bidwright duration train FILE --name NAME",
        )
    if gives_projects_away(stored.bundle) and stored.info.origin != "starter":
        raise InvalidInput.at(
            "name",
            f"Version {version} of '{name}' was trained by release 0.1.0, and its projects could be worked out from "
            f"the file. Retrain it, and export the new version with --version: bidwright duration retrain {name}",
        )


_STARTER = CardFinding(
    code="starter",
    message="This is a starter: it knows only the place and the period that it learned from. For your own projects, "
    "run: bidwright duration train FILE --name NAME",
)


def _predictor(graph: bytes, spec: dict[str, Any], card: ModelCard) -> Predictor:
    fields = {field.id: field for field in card.inputs}
    used = [fields.pop(name) for name in spec["inputs"]]
    encoder = Encoder(used, spec["ranges"], list(fields.values()), spec.get("words"))
    predictor = Predictor(encoder, Session(graph), float(spec["skew"]))
    output = predictor.run([[nan] * encoder.width])[0]
    if len(output) not in (2, 7) or output[1] <= 0 or not abs(predictor.skew) < 1:
        raise ModelFault("The bundle's graph gives no distribution of durations.")
    return predictor
