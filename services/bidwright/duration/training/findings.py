"""What a reader should know before relying on a model, gravest first."""

import math
from collections.abc import Iterator, Mapping
from datetime import date

from bidwright.duration.training.sample import Sample
from bidwright.duration.training.stage import Stage
from bidwright.schemas.duration_card import CardFinding, DurationEvaluation

BASELINES = ("median", "time-cost-law")
FEW_PROJECTS = 50
# The typical estimate is off by more than this factor, either way.
GROSS_BIAS = 1.25
# The 80% interval holds fewer projects than this, and fewer than chance can explain.
POOR_COVERAGE_PCT = 70
# The typical interval's long end is more than this many times its short end.
ABSURD_WIDTH = 10


def findings(sample: Sample, stages: Mapping[str | None, Stage]) -> list[CardFinding]:
    """`stages` are by name, with the fullest last. The only stage of a plain model has no name."""
    return [
        *(found for name, stage in stages.items() for found in warnings(stage.evaluation, stage.width, name)),
        *(found for name, stage in stages.items() for found in _against_baselines(stage.evaluation, name)),
        *_cautions(sample, [*stages.values()][-1].evaluation),
    ]


def warnings(evaluation: DurationEvaluation, width: float, stage: str | None = None) -> Iterator[CardFinding]:
    scores, where = evaluation.overall, f" at the {stage} stage" if stage else ""
    ratio = 1 + scores.bias_pct / 100
    if not 1 / GROSS_BIAS <= ratio <= GROSS_BIAS:
        size = (
            f"{ratio:.1f} times as long as"
            if ratio >= 2
            else f"{abs(ratio - 1):.0%} {'longer' if ratio > 1 else 'shorter'} than"
        )
        message = (
            f"Do not rely on this model{where}: its typical estimate was {size} the time that finished projects took. "
            "Check that the projects marked as running really are, and that the dates are the right ones."
        )
        yield CardFinding(code="biased", message=message, subject=stage)
    # Two standard errors of a share of 80%.
    chance = 200 * math.sqrt(0.8 * 0.2 / scores.projects)
    if scores.coverage_pct is not None and scores.coverage_pct < min(POOR_COVERAGE_PCT, 80 - chance):
        message = (
            f"Do not rely on this model's intervals or chances{where}: its 80% interval held only "
            f"{scores.coverage_pct:.0f}% of the finished projects."
        )
        yield CardFinding(code="poor_coverage", message=message, subject=stage)
    if width > ABSURD_WIDTH:
        message = (
            f"This model is too unsure to plan with{where}: the long end of its typical 80% interval is {width:,.0f} "
            "times the short end. Give it inputs that tell projects apart, or train on one kind of work at a time."
        )
        yield CardFinding(code="wide_interval", message=message, subject=stage)


def _against_baselines(evaluation: DurationEvaluation, stage: str | None = None) -> Iterator[CardFinding]:
    law, where = evaluation.time_cost_law, f" at the {stage} stage" if stage else ""
    better, scores = (
        ("time-cost law", law) if law and law.error < evaluation.median.error else ("median", evaluation.median)
    )
    if evaluation.served in BASELINES:
        served = "median" if evaluation.served == "median" else "time-cost law"
        message = (
            f"The model did not clearly beat the {served} on projects it had not seen{where}, "
            "so that baseline is served."
        )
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
        year = date.fromordinal(round(sample.horizon.trend)).year
        is_baseline = evaluation.served in BASELINES
        outcome = "its estimates may run short" if is_baseline else f"it follows the trend only up to starts in {year}"
        message = (
            "It was given few running projects or none, and the recent projects that have finished are the quick ones. "
            f"So {outcome}. Give it all the running projects, and it can follow recent change."
        )
        yield CardFinding(code="finished_only", message=message)
