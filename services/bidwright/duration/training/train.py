"""From past projects to a registered model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import torch

from bidwright.duration.intake.factors import stage_inputs
from bidwright.duration.intake.outcomes import MIN_FINISHED
from bidwright.duration.intake.table import MAX_TRAINED
from bidwright.duration.model.stored import MAIN_GRAPH, NO_PLAN, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.duration.training.baselines import find_plan
from bidwright.duration.training.evaluation import evaluate, findings
from bidwright.duration.training.graph import FittedGraph
from bidwright.duration.training.paper.bands import paper_trial
from bidwright.duration.training.privacy import whole_months
from bidwright.duration.training.progress.learning import with_progress
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.trials import Prepared, default_trial
from bidwright.duration.wording import say
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import PLANNED_FINISH, DurationOutcome
from bidwright.schemas.duration_card import Architecture, DurationEvaluation, ModelCard, StageCard
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import Report, quietly
from bidwright.store.bundle import Bundle

# Of the time that a training takes. The export takes the rest.
FIT_SHARE = 0.9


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


class Training:
    """Fits, evaluates and exports a model. The same recipe and projects give the same one."""

    def __init__(self, recipe: Recipe, projects: Sequence[DurationOutcome], report: Report) -> None:
        self.history = history = History.of(projects, recipe.as_of, recipe.column_map)
        require_enough(history.projects)
        stages = _fit_stages(recipe, history, lambda step, share: report(step, FIT_SHARE * share))
        self.main = stages[MAIN_GRAPH]

        report("Exporting to ONNX, and checking it against PyTorch", FIT_SHARE)
        graphs = {}
        with seeded(recipe.seed):
            for name, stage in stages.items():
                graphs[name] = stage.export()
                if stage.without_plan:
                    graphs[name + NO_PLAN] = stage.without_plan.export()
        card = _card(recipe, history, stages).model_dump(mode="json", exclude={"name", "version", "starter"})
        self.bundle = Bundle("duration", card, {name: stage.spec() for name, stage in stages.items()}, graphs)
        if any(each.all_reports for each in history.projects):
            report("Learning from progress reports, and testing that from past dates", 1)
            with seeded(recipe.seed):
                self.bundle = with_progress(self.bundle, history.projects, self.main.held_out)


def fit(recipe: Recipe, projects: Sequence[DurationOutcome], report: Report = quietly) -> Bundle:
    """Train, evaluate and export a model."""
    return Training(recipe, projects, report).bundle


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


def _half(report: Report, place: int, name: str) -> Report:
    """Reports the progress of the first (0) or second (1) half of the work as that of the whole."""
    return lambda step, share: report(f"{step} ({name})", (place + share) / 2)


def _fit_stages(recipe: Recipe, history: History, report: Report) -> dict[str, FittedGraph]:
    """Fit a graph to all the inputs and, if they are the paper's factors, another to those of the planning stage."""
    staged = stage_inputs(field.id for field in recipe.fields)
    if not staged:
        return {MAIN_GRAPH: _fit_stage(recipe, recipe.fields, history, report)}
    main = _fit_stage(recipe, recipe.fields, history, _half(report, 0, "stage 1 of 2"))
    early = [field for field in main.data.sample.encoder.fields if field.id in staged["planning"]]
    return {MAIN_GRAPH: main, PLANNING_GRAPH: _fit_stage(recipe, early, history, _half(report, 1, "stage 2 of 2"))}


def _fit_stage(recipe: Recipe, fields: Sequence[FormField], history: History, report: Report) -> FittedGraph:
    """Fit a stage's graph and, if that takes the agency's plan, the one for projects that have none."""
    sample, without_plan = Sample.of(fields, history), None
    plan = find_plan(sample, (recipe.column_map and recipe.column_map.planned_finish) or PLANNED_FINISH)
    others = [field for field in sample.encoder.fields if plan and field.id != plan.id]
    if others and recipe.architecture != "paper":
        with seeded(recipe.seed):
            data = Prepared(Sample.of(others, history))
            without_plan = FittedGraph(data, default_trial(data, _half(report, 0, "without the plan")))
        report = _half(report, 1, "with the plan")
    with seeded(recipe.seed):
        data = Prepared(sample, plan)
        trial = paper_trial if recipe.architecture == "paper" else default_trial
        return FittedGraph(data, trial(data, report), without_plan)


def _card(recipe: Recipe, history: History, stages: dict[str, FittedGraph]) -> ModelCard:
    projects, main = history.projects, stages[MAIN_GRAPH]
    evaluations = {name: evaluate(each) for name, each in stages.items()}
    starts = [project.start_date for project in projects if project.start_date]
    first, last = whole_months(min(starts), max(starts)) if starts else (None, None)
    period = f", started from {first:%B %Y} to {last:%B %Y}" if starts else ""
    stage_cards = [
        StageCard(stage=stage, inputs=list(stages[name].data.sample.encoder.places), evaluation=evaluations[name])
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
