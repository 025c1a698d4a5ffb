"""From past projects to a registered model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from bidwright.duration.intake.factors import stage_inputs
from bidwright.duration.intake.outcomes import MIN_FINISHED
from bidwright.duration.intake.table import MAX_TRAINED
from bidwright.duration.model.distribution import Outputs
from bidwright.duration.model.stored import LEAST_GROUP, MAIN_GRAPH, NO_PLAN, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.duration.training.baselines import PlanInput, find_plan
from bidwright.duration.training.evaluation import evaluate, findings
from bidwright.duration.training.network import parity_rows
from bidwright.duration.training.paper.bands import paper_trial
from bidwright.duration.training.privacy import GROUP_SIZE, whole_months
from bidwright.duration.training.progress.learning import with_progress
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.stage import FittedGraph
from bidwright.duration.training.trials import Prepared, Report, default_trial
from bidwright.duration.wording import say
from bidwright.learning.export import export
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import PLANNED_FINISH, DurationOutcome
from bidwright.schemas.duration_card import Architecture, DurationEvaluation, ModelCard, StageCard
from bidwright.schemas.errors import InvalidInput
from bidwright.store.bundle import Bundle


@dataclass(frozen=True)
class Recipe:
    """All that decides a model, apart from its projects."""

    fields: Sequence[FormField]
    as_of: date | None = None
    architecture: Architecture = "default"
    seed: int = 0
    description: str | None = None
    credit: str | None = None
    column_map: ColumnMap | None = None


def quietly(_step: str, _share: float) -> None:
    """A report of progress that goes nowhere."""


@dataclass(frozen=True)
class FittedStage:
    """A stage's model and, if that takes the agency's plan, the one for projects that have none."""

    fitted: FittedGraph
    without_plan: FittedGraph | None

    @classmethod
    def fit(cls, recipe: Recipe, fields: Sequence[FormField], history: History, report: Report) -> Self:
        def fitted(sample: Sample, plan: PlanInput | None, report: Report) -> FittedGraph:
            with seeded(recipe.seed):
                data = Prepared.of(sample, plan)
                trial = paper_trial if recipe.architecture == "paper" else default_trial
                return FittedGraph.of(data, trial(data, report))

        sample = Sample.of(fields, history)
        plan = find_plan(sample, (recipe.column_map and recipe.column_map.planned_finish) or PLANNED_FINISH)
        others = [field for field in sample.encoder.fields if plan and field.id != plan.id]
        if not others or recipe.architecture == "paper":
            return cls(fitted(sample, plan, report), None)
        return cls(
            fitted(sample, plan, _part(report, 0, 2, "with the plan")),
            fitted(Sample.of(others, history), None, _part(report, 1, 2, "without the plan")),
        )

    def as_served(self, outputs: Callable[[FittedGraph], Outputs], rows: Tensor | slice = slice(None)) -> Outputs:
        """The `outputs` for these rows: from the main model where a project has a plan, and else from the other."""
        plan = self.fitted.data.plan
        if plan is None or self.without_plan is None or plan.given[rows].all():
            return outputs(self.fitted)
        return np.where(plan.given[rows][:, None], outputs(self.fitted), outputs(self.without_plan))

    @property
    def held_out(self) -> Outputs:
        return self.as_served(lambda fitted: fitted.held_out)


@dataclass(frozen=True)
class Training:
    """A model that has been fitted. The same recipe and projects give the same one."""

    recipe: Recipe
    history: History
    stages: dict[str, FittedStage]

    @classmethod
    def of(cls, recipe: Recipe, projects: Sequence[DurationOutcome], report: Report = quietly) -> Self:
        history = History.of(projects, recipe.as_of, recipe.column_map)
        require_enough(history.projects)
        staged = stage_inputs(field.id for field in recipe.fields)
        report_main = _part(report, 0, 2, "stage 1 of 2") if staged else report
        main = FittedStage.fit(recipe, recipe.fields, history, report_main)
        stages = {MAIN_GRAPH: main}
        if staged:
            early = [field for field in main.fitted.data.sample.encoder.fields if field.id in staged["planning"]]
            stages[PLANNING_GRAPH] = FittedStage.fit(recipe, early, history, _part(report, 1, 2, "stage 2 of 2"))
        return cls(recipe, history, stages)

    def without(self, ids: Sequence[str]) -> Outputs:
        """The outputs for these projects, from a model that is fitted again to all the others."""
        places = {project.id: place for place, project in enumerate(self.history.projects)}
        hidden = torch.tensor([places[each] for each in ids])
        with seeded(self.recipe.seed):
            return self.stages[MAIN_GRAPH].as_served(lambda fitted: fitted.without(hidden), hidden)

    def bundle(self, report: Report = quietly) -> Bundle:
        report("Exporting to ONNX, and checking it against PyTorch", 0.9)
        graphs = {}
        with seeded(self.recipe.seed):
            for name, stage in self.stages.items():
                graphs[name] = _graph(stage.fitted)
                if stage.without_plan:
                    graphs[name + NO_PLAN] = _graph(stage.without_plan)
        card = _card(self.recipe, self.history, self.stages)
        described = card.model_dump(mode="json", exclude={"name", "version", "starter"})
        bundle = Bundle("duration", described, {name: _spec(each.fitted) for name, each in self.stages.items()}, graphs)
        if not any(each.all_reports for each in self.history.projects):
            return bundle
        report("Learning from progress reports, and testing that from past dates", 1)
        with seeded(self.recipe.seed):
            return with_progress(bundle, self.history.projects, self.stages[MAIN_GRAPH].held_out)


def fit(recipe: Recipe, projects: Sequence[DurationOutcome], report: Report = quietly) -> Bundle:
    """Train, evaluate and export a model."""
    return Training.of(recipe, projects, lambda step, share: report(step, 0.9 * share)).bundle(report)


def require_enough(projects: Sequence[DurationOutcome]) -> None:
    """Refuse too few finished projects, or too many in all."""
    if (finished := sum(project.running_on is None for project in projects)) < MIN_FINISHED:
        raise InvalidInput.at("projects", say("too_few_projects", least=MIN_FINISHED, finished=finished))
    if len(projects) > MAX_TRAINED:
        raise InvalidInput.at("projects", say("too_many_projects", most=MAX_TRAINED, projects=len(projects)))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix the random numbers, and keep each sum on one thread, where its order cannot depend on the cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _part(report: Report, place: int, parts: int, name: str) -> Report:
    """Reports the progress of one of several equal parts as that of the whole."""
    return lambda step, share: report(f"{step} ({name})", (place + share) / parts)


def _graph(fitted: FittedGraph) -> bytes:
    rows = fitted.network.clear_of_steps(parity_rows(fitted.data.sample.encoder, fitted.data.sample.raw))
    return export(fitted.network, {"inputs": rows}, ["distribution"], constant=fitted.trial.served == "median")


def _spec(fitted: FittedGraph) -> dict[str, Any]:
    """What a service needs, beside a stage's graphs, to run them."""
    encoder, plan = fitted.data.sample.encoder, fitted.data.plan
    return {
        "inputs": list(encoder.places),
        "ranges": encoder.ranges,
        "words": {encoder.fields[place].id: each.stems for place, each in encoder.vocabularies.items()},
        "horizon": fitted.network.horizon,
        "cuts_new": fitted.horizon_from_start == fitted.network.horizon,
        "plan": plan and plan.id,
        LEAST_GROUP: GROUP_SIZE,
    }


def _card(recipe: Recipe, history: History, stages: dict[str, FittedStage]) -> ModelCard:
    projects, main = history.projects, stages[MAIN_GRAPH].fitted
    evaluations = {name: evaluate(each.fitted, each.held_out, each.without_plan) for name, each in stages.items()}
    starts = [project.start_date for project in projects if project.start_date]
    first, last = whole_months(min(starts), max(starts)) if starts else (None, None)
    period = f", started from {first:%B %Y} to {last:%B %Y}" if starts else ""
    stage_cards = [
        StageCard(
            stage=stage, inputs=list(stages[name].fitted.data.sample.encoder.places), evaluation=evaluations[name]
        )
        for stage, name in STAGE_GRAPHS.items()
        if len(stages) > 1
    ]
    named: dict[str | None, DurationEvaluation] = {each.stage: each.evaluation for each in stage_cards}
    return ModelCard(
        name="",
        version=0,
        starter=False,
        description=recipe.description or f"Learned from {len(projects):,} projects{period}.",
        projects=len(projects),
        error=evaluations[MAIN_GRAPH].overall.error,
        credit=recipe.credit,
        architecture=recipe.architecture,
        seed=recipe.seed,
        running=int(history.follow_up.running.sum()),
        first_start=first,
        last_start=last,
        as_of=history.as_of,
        finished_since=history.finished_since,
        inputs=main.data.sample.encoder.fields,
        column_map=recipe.column_map,
        evaluation=evaluations[MAIN_GRAPH],
        stages=stage_cards,
        findings=findings(history, main.data.sample, named or {None: evaluations[MAIN_GRAPH]}, recipe.column_map),
    )
