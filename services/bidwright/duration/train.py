"""From past projects to a registered model."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import torch

from bidwright.duration.catalogue import stage_inputs
from bidwright.duration.intake.table import MAX_TRAINED, MIN_FINISHED
from bidwright.duration.model import LEAST_GROUP, MAIN_GRAPH, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.duration.outcomes import merge_trained, to_records
from bidwright.duration.progress.learning import with_progress
from bidwright.duration.scores import Logs
from bidwright.duration.training.findings import findings
from bidwright.duration.training.network import parity_rows
from bidwright.duration.training.privacy import GROUP_SIZE, whole_months
from bidwright.duration.training.sample import Sample
from bidwright.duration.training.stage import Stage, finish
from bidwright.duration.training.trials import TRIALS, Prepared, Report, method_to_serve
from bidwright.learning.export import export
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import Architecture, ModelCard, StageCard
from bidwright.schemas.errors import InvalidInput
from bidwright.store.bundle import Bundle
from bidwright.store.registry import VersionInfo
from bidwright.store.store import Store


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


def fit(recipe: Recipe, projects: Sequence[DurationOutcome], report: Report = quietly) -> Bundle:
    """Train, evaluate and export each stage. The same recipe and projects give the same bundle."""
    require_enough(projects)
    samples = {MAIN_GRAPH: Sample.of(recipe.fields, projects, recipe.as_of)}
    fields = samples[MAIN_GRAPH].encoder.fields
    if stages := stage_inputs(field.id for field in recipe.fields):
        early = [field for field in fields if field.id in stages["planning"]]
        samples[PLANNING_GRAPH] = Sample.of(early, projects, recipe.as_of)

    graphs, spec, fitted = {}, {}, {}
    for done, (name, sample) in enumerate(samples.items()):

        def report_stage(step: str, share: float, done: int = done) -> None:
            report(f"{step} (stage {done + 1} of 2)" if stages else step, (done + 0.9 * share) / len(samples))

        with seeded(recipe.seed):
            graphs[name], spec[name], fitted[name] = _fit_stage(sample, recipe.architecture, report_stage)
    card = _card(recipe, projects, samples, fitted)
    bundle = Bundle("duration", card.model_dump(mode="json", exclude={"name", "version", "starter"}), spec, graphs)
    if any(each.all_reports for each in projects):
        report("Learning from progress reports, and testing that from past dates", 1)
        with seeded(recipe.seed):
            return with_progress(bundle, projects, fitted[MAIN_GRAPH].held_out)
    return bundle


def register(store: Store, name: str, bundle: Bundle, projects: Sequence[DurationOutcome]) -> VersionInfo:
    """Store the model and its projects together, or neither."""
    merge = partial(merge_trained, {field["id"] for field in bundle.card["inputs"]})
    return store.registry.add(name, bundle, records=to_records(projects), merge=merge)


def require_enough(projects: Sequence[DurationOutcome]) -> None:
    if (finished := sum(project.running_on is None for project in projects)) < MIN_FINISHED:
        raise InvalidInput.at("projects", f"Training needs {MIN_FINISHED} finished projects, and has {finished}.")
    if len(projects) > MAX_TRAINED:
        raise InvalidInput.at(
            "projects", f"Training takes {MAX_TRAINED:,} projects at most, and has {len(projects):,}."
        )


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """On one thread, since the order of a sum, and so the model, would depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def rehearse(recipe: Recipe, projects: Sequence[DurationOutcome]) -> Callable[[Collection[str]], Logs]:
    """Gives a function from some of the projects' ids to their ln days, by a model that learns from all the others.

    The features and the choice of method are settled once, which makes each call a fraction of a training.
    """
    with seeded(recipe.seed):
        data = Prepared.of(Sample.of(recipe.fields, projects, recipe.as_of))
        fit_to = method_to_serve(data, recipe.architecture, quietly)
    places = {project.id: place for place, project in enumerate(projects)}

    def held_out(ids: Collection[str]) -> Logs:
        held, every = torch.tensor([places[each] for each in ids]), torch.arange(len(projects))
        with seeded(recipe.seed):
            located: Logs = fit_to(every[~torch.isin(every, held)])(data.rows.take(held))[:, 0].double().numpy()
        return located

    return held_out


def _fit_stage(sample: Sample, architecture: Architecture, report: Report) -> tuple[bytes, dict[str, Any], Stage]:
    data, encoder = Prepared.of(sample), sample.encoder
    stage = finish(data, TRIALS[architecture](data, report))
    report("Exporting to ONNX, and checking it against PyTorch", 1)
    rows = stage.network.clear_of_steps(parity_rows(encoder, sample.raw))
    graph = export(stage.network, {"inputs": rows}, ["distribution"], constant=stage.evaluation.served == "median")
    spec = {
        "inputs": list(encoder.places),
        "ranges": encoder.ranges,
        "words": {encoder.fields[place].id: each.stems for place, each in encoder.vocabularies.items()},
        "skew": float(stage.network.spread.skew),
        LEAST_GROUP: GROUP_SIZE,
    }
    return graph, spec, stage


def _card(
    recipe: Recipe,
    projects: Sequence[DurationOutcome],
    samples: dict[str, Sample],
    fitted: dict[str, Stage],
) -> ModelCard:
    sample, evaluation = samples[MAIN_GRAPH], fitted[MAIN_GRAPH].evaluation
    starts = [project.start_date for project in projects if project.start_date]
    first, last = whole_months(min(starts), max(starts)) if starts else (None, None)
    period = f", started from {first:%B %Y} to {last:%B %Y}" if starts else ""
    stages = [
        StageCard(stage=stage, inputs=list(samples[graph].encoder.places), evaluation=fitted[graph].evaluation)
        for stage, graph in STAGE_GRAPHS.items()
        if len(samples) > 1
    ]
    named: dict[str | None, Stage] = {each.stage: fitted[STAGE_GRAPHS[each.stage]] for each in stages}
    return ModelCard(
        name="",
        version=0,
        starter=False,
        description=recipe.description or f"Learned from {len(projects):,} projects{period}.",
        projects=len(projects),
        error=evaluation.overall.error,
        credit=recipe.credit,
        architecture=recipe.architecture,
        seed=recipe.seed,
        running=int(sample.evidence.running.sum()),
        first_start=first,
        last_start=last,
        as_of=sample.as_of,
        inputs=sample.encoder.fields,
        column_map=recipe.column_map,
        evaluation=evaluation,
        stages=stages,
        findings=findings(sample, named or {None: fitted[MAIN_GRAPH]}),
    )
