"""From past projects to a registered model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import torch

from bidwright.duration.catalogue import stage_inputs
from bidwright.duration.intake.table import MAX_TRAINED, MIN_FINISHED
from bidwright.duration.model import MAIN_GRAPH, PLANNING_GRAPH, STAGE_GRAPHS
from bidwright.duration.outcomes import merge_trained, to_records
from bidwright.duration.training.network import parity_rows
from bidwright.duration.training.sample import Sample
from bidwright.duration.training.stage import finish
from bidwright.duration.training.trials import TRIALS, Prepared, Report
from bidwright.learning.export import export
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import Architecture, CardFinding, DurationEvaluation, ModelCard, StageCard
from bidwright.schemas.errors import InvalidInput
from bidwright.store.bundle import Bundle
from bidwright.store.registry import VersionInfo
from bidwright.store.store import Store

FEW_PROJECTS = 50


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

    graphs, spec, evaluations = {}, {}, {}
    for done, (name, sample) in enumerate(samples.items()):

        def report_stage(step: str, share: float, done: int = done) -> None:
            report(f"{step} (stage {done + 1} of 2)" if stages else step, (done + 0.9 * share) / len(samples))

        with seeded(recipe.seed):
            graphs[name], spec[name], evaluations[name] = _fit_stage(sample, recipe.architecture, report_stage)
    card = _card(recipe, projects, samples, evaluations)
    return Bundle("duration", card.model_dump(mode="json", exclude={"name", "version", "starter"}), spec, graphs)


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


def _fit_stage(
    sample: Sample, architecture: Architecture, report: Report
) -> tuple[bytes, dict[str, Any], DurationEvaluation]:
    data = Prepared.of(sample)
    stage = finish(data, TRIALS[architecture](data, report))
    report("Exporting to ONNX, and checking it against PyTorch", 1)
    rows = stage.network.clear_of_steps(parity_rows(sample.encoder, sample.raw))
    graph = export(stage.network, {"inputs": rows}, ["distribution"])
    spec = {
        "inputs": list(sample.encoder.places),
        "ranges": sample.encoder.ranges,
        "skew": float(stage.network.spread.skew),
    }
    return graph, spec, stage.evaluation


def _card(
    recipe: Recipe,
    projects: Sequence[DurationOutcome],
    samples: dict[str, Sample],
    evaluations: dict[str, DurationEvaluation],
) -> ModelCard:
    sample, evaluation = samples[MAIN_GRAPH], evaluations[MAIN_GRAPH]
    starts = [project.start_date for project in projects if project.start_date]
    period = f", started from {min(starts)} to {max(starts)}" if starts else ""
    stages = [
        StageCard(stage=stage, inputs=list(samples[graph].encoder.places), evaluation=evaluations[graph])
        for stage, graph in STAGE_GRAPHS.items()
        if len(samples) > 1
    ]
    verdicts = [found for each in stages for found in _against_baselines(each.evaluation, each.stage)]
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
        first_start=min(starts, default=None),
        last_start=max(starts, default=None),
        as_of=sample.as_of,
        inputs=sample.encoder.fields,
        column_map=recipe.column_map,
        evaluation=evaluation,
        stages=stages,
        findings=[*(verdicts if stages else _against_baselines(evaluation)), *_cautions(sample, evaluation)],
    )


def _against_baselines(evaluation: DurationEvaluation, stage: str | None = None) -> Iterator[CardFinding]:
    law, where = evaluation.time_cost_law, f" at the {stage} stage" if stage else ""
    better, scores = (
        ("time-cost law", law) if law and law.error < evaluation.median.error else ("median", evaluation.median)
    )
    if evaluation.served in ("median", "time-cost-law"):
        served = "median" if evaluation.served == "median" else "time-cost law"
        message = f"The model did not beat the {served} on projects it had not seen{where}, so that baseline is served."
        yield CardFinding(code="baseline_served", message=message, subject=stage)
    elif scores.error < evaluation.overall.error:
        message = (
            f"The {better} did better{where}: an error of {scores.error:.3f} against {evaluation.overall.error:.3f}. "
            "The paper's networks are served only because they were asked for. Prefer the default architecture."
        )
        yield CardFinding(code="baseline_better", message=message, subject=stage)


def _cautions(sample: Sample, evaluation: DurationEvaluation) -> Iterator[CardFinding]:
    if evaluation.overall.projects < FEW_PROJECTS:
        message = f"Only {evaluation.overall.projects} projects were scored, so the figures on this card are rough."
        yield CardFinding(code="few_projects", message=message)
    if sample.evidence.truncated and sample.horizon and sample.horizon.trend < sample.encoder.ranges[-1][1]:
        message = (
            "It was given few running projects or none, and the recent projects that have finished are the quick ones. "
            f"So it follows the trend only up to starts in {date.fromordinal(round(sample.horizon.trend)).year}. "
            "Give it all the running projects, and it can follow recent change."
        )
        yield CardFinding(code="finished_only", message=message)
