"""A stored duration model, ready to answer.

A bundle holds one graph for each stage. A graph takes `inputs`, one row a project as `encoding` builds it, and gives
`distribution`: the location, scale, skew and chance of stalling and then, from band networks, the location in each of
the five bands. A stage that takes the agency's plan has a second graph, trained without it, for projects that have
none. A model that has learned from progress reports has one more graph, for running projects.
"""

from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bidwright.duration.model.distribution import Distribution, Outputs
from bidwright.duration.model.encoding import Encoder
from bidwright.duration.model.progress import PROGRESS_GRAPH, ProgressPredictor
from bidwright.duration.model.standing import Plan
from bidwright.duration.wording import say
from bidwright.schemas.base import ModelRef
from bidwright.schemas.duration import BAND_EDGES_DAYS, EstimateFinding, Stage
from bidwright.schemas.duration_card import CardFinding, ModelCard
from bidwright.schemas.errors import InvalidInput, ModelFault
from bidwright.serving.sessions import Session
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel

MAIN_GRAPH = "model"
PLANNING_GRAPH = "planning"
STAGE_GRAPHS: dict[Stage, str] = {"planning": PLANNING_GRAPH, "initial-design": MAIN_GRAPH}
# After the name of a stage's graph, for the one that was trained without the plan.
NO_PLAN = "-no-plan"
# In a graph's specification: how many projects, at the least, lie behind each point that it holds.
LEAST_GROUP = "least_group"
# More rows in one call of the graph take more memory, and are no quicker.
ROWS_A_CALL = 1024


@dataclass(frozen=True)
class Graph:
    """One ONNX graph, which turns encoded rows into the parameters of their distributions."""

    session: Session
    skew: float | None
    """In bundle formats 1 and 2 the skew is stored here, and the graph gives neither it nor a chance of stalling."""

    def run(self, matrix: NDArray[np.float64]) -> Outputs:
        if len(matrix) > ROWS_A_CALL:
            parts = [self.run(matrix[at : at + ROWS_A_CALL]) for at in range(0, len(matrix), ROWS_A_CALL)]
            return np.concatenate(parts)
        outputs = self.session.run({"inputs": matrix})[0].astype(np.float64)
        return outputs if self.skew is None else np.insert(outputs, [2, 2], [self.skew, 0], axis=1)


@dataclass(frozen=True)
class Predictor:
    """One stage of a model."""

    encoder: Encoder
    graph: Graph
    horizon: float
    """How many days past a report the model's projects can speak for."""
    horizon_from_start: float
    """The same for a new project. It is cut off only by a model whose projects stall."""
    without_plan: tuple[int, Graph] | None
    """The place of the plan among the inputs, and the graph for the projects that have none."""

    def run(self, rows: ArrayLike) -> Outputs:
        """Run encoded rows through the graph. Rows with no plan go to the graph that was trained without one."""
        matrix = np.ascontiguousarray(rows, np.float64)
        if self.without_plan is None:
            return self.graph.run(matrix)
        place, other = self.without_plan
        planned = matrix[:, place] > 0
        if planned.all():
            return self.graph.run(matrix)
        unplanned = other.run(matrix[~planned].compress(np.arange(matrix.shape[1]) != place, axis=1))
        outputs = np.empty((len(matrix), unplanned.shape[1]))
        outputs[~planned] = unplanned
        if planned.any():
            outputs[planned] = self.graph.run(matrix[planned])
        return outputs

    def distribution(self, output: list[float], band: int | None = None, lasted: float | None = None) -> Distribution:
        """Build the distribution from one row of outputs, for a new project or one that has `lasted` so many days.

        A stated band is taken as certain, and picks its own network where there is one.
        """
        if band is not None:
            least, most = band_days(band)
            location = output[3 + band if len(output) > 4 else 0]
            if lasted is not None:
                least, most = max(least, lasted), min(most, max(least, lasted) + self.horizon)
            return Distribution(location, output[1], output[2], least, most)
        if lasted is not None:
            return Distribution.after(lasted, output, self.horizon)
        if self.horizon_from_start < inf:
            return Distribution.after(0, output, self.horizon_from_start)
        return Distribution(output[0], output[1], output[2], stall=output[3])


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
        """Open a bundle. Each graph is run once, so that a broken one is refused."""
        card = ModelCard.model_validate(bundle.card | ref.model_dump() | {"starter": starter}, strict=False)
        if starter:
            card.findings.insert(0, CardFinding.of(say("starter")))
        predictors = {name: _predictor(bundle, name, card) for name in STAGE_GRAPHS.values() if name in bundle.graphs}
        if MAIN_GRAPH not in predictors:
            raise ModelFault(say("no_duration_graph"))
        progress = None
        if PROGRESS_GRAPH in bundle.graphs:
            horizon = predictors[MAIN_GRAPH].horizon
            progress = ProgressPredictor.open(bundle.graphs[PROGRESS_GRAPH], bundle.spec[PROGRESS_GRAPH], horizon)
        return cls(ref, card, predictors, trained_through, Plan.of(card), progress)

    @property
    def size_input(self) -> str:
        """The cost or size that the model's time-cost law is fitted on, if there is one."""
        return self.card.evaluation.time_cost_input or ""

    @cached_property
    def plan_input(self) -> str:
        """The input that says how long a project is meant to take, if there is one."""
        return self.card.evaluation.plan_input or (self.plan.field.id if self.plan.field else "")

    @cached_property
    def contractor_input(self) -> str:
        """The input that names the firm, if there is one."""
        return (self.card.column_map and self.card.column_map.contractor) or ""

    @cached_property
    def biased_bands(self) -> dict[int, list[EstimateFinding]]:
        """The card's warning about a band, for each estimate that falls in it."""
        found = [each for each in self.card.findings if each.code == "biased_band" and each.subject]
        return {int(str(each.subject)): [EstimateFinding(code="biased_band", message=each.message)] for each in found}

    def predictor(self, stage: Stage | None = None) -> Predictor:
        """The predictor of a stage, and by default that of the fullest one."""
        if stage and PLANNING_GRAPH not in self.predictors:
            raise InvalidInput.at("stage", say("no_stages", model=self.ref.name))
        return self.predictors[STAGE_GRAPHS[stage] if stage else MAIN_GRAPH]


def load(stored: StoredModel) -> DurationModel:
    """Open a version from the registry."""
    info = stored.info
    ref = ModelRef(name=info.name, version=info.version)
    return DurationModel.open(
        stored.bundle, ref, starter=info.origin == "starter", trained_through=info.trained_through
    )


def gives_projects_away(bundle: Bundle) -> bool:
    """Whether projects can be worked out from it, as they can from a duration model that release 0.1.0 trained."""
    return bundle.service == "duration" and LEAST_GROUP not in bundle.spec[MAIN_GRAPH]


def check_shareable(stored: StoredModel) -> None:
    """Refuse a model that could give its projects away. A starter's are public."""
    name, version = stored.info.name, stored.info.version
    if stored.bundle.service == "duration" and stored.bundle.card.get("architecture") == "paper":
        raise InvalidInput.at(
            "name",
            say("model_memorises", version=version, model=name),
        )
    if gives_projects_away(stored.bundle) and stored.info.origin != "starter":
        raise InvalidInput.at(
            "name",
            say("model_reveals_projects", version=version, model=name),
        )


def _predictor(bundle: Bundle, name: str, card: ModelCard) -> Predictor:
    spec, fields = bundle.spec[name], {field.id: field for field in card.inputs}
    used = [fields.pop(each) for each in spec["inputs"]]
    encoder = Encoder(used, spec["ranges"], list(fields.values()), spec.get("words"))
    without_plan = None
    if name + NO_PLAN in bundle.graphs:
        without_plan = encoder.places[spec["plan"]], _graph(bundle.graphs[name + NO_PLAN], spec, encoder.width - 1)
    graph, horizon = _graph(bundle.graphs[name], spec, encoder.width), spec.get("horizon", inf)
    return Predictor(encoder, graph, horizon, horizon if spec.get("cuts_new") else inf, without_plan)


def _graph(stored: bytes, spec: dict[str, Any], width: int) -> Graph:
    graph = Graph(Session(stored), spec.get("skew"))
    output = graph.run(np.full((1, width), nan))[0]
    if len(output) not in (4, 9) or not (output[1] > 0 and abs(output[2]) < 1 and 0 <= output[3] < 1):
        raise ModelFault(say("broken_graph"))
    return graph
