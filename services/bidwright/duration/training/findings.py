"""What a reader should know before relying on a model, gravest first."""

import math
from collections.abc import Iterator, Mapping
from datetime import date

from bidwright.duration.training.sample import History, Sample
from bidwright.presentation.figures import counted, day
from bidwright.schemas.duration import BAND_LABELS
from bidwright.schemas.duration_card import CardFinding, DurationEvaluation, Scores

BASELINES = {"median": "the median", "time-cost-law": "the time-cost law", "plan": "the plan as it was written"}
FEW_PROJECTS = 50
# The typical estimate is off by more than this factor, either way.
GROSS_BIAS = 1.25
# A band is called biased only if it is off by this many standard errors too. That of a median is about 1.5 times the
# mean error over the root of the count.
BAND_ERRORS = 2.5
# The 80% interval holds fewer projects than this, and fewer than chance can explain.
POOR_COVERAGE_PCT = 70
# The typical interval's long end is more than this many times its short end.
ABSURD_WIDTH = 10


def findings(history: History, sample: Sample, stages: Mapping[str | None, DurationEvaluation]) -> list[CardFinding]:
    """`stages` are by name, with the fullest last. The only stage of a plain model has no name."""
    fullest = [*stages.values()][-1]
    return [
        *(found for name, each in stages.items() for found in warnings(each, name)),
        *_biased_bands(fullest),
        *(found for name, each in stages.items() for found in _against_baselines(each, name)),
        *_about_history(history, fullest),
        *_cautions(sample, fullest),
    ]


def warnings(evaluation: DurationEvaluation, stage: str | None = None) -> Iterator[CardFinding]:
    scores, where = evaluation.overall, f" at the {stage} stage" if stage else ""
    if _is_biased(scores):
        message = (
            f"Do not rely on this model{where}: its typical estimate was {_bias(scores)} the time that finished "
            "projects took. Check that the projects marked as running really are, and that the dates are right."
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
    if (width := evaluation.interval_ratio or 0) > ABSURD_WIDTH:
        message = (
            f"This model is too unsure to plan with{where}: the long end of its typical 80% interval is {width:,.0f} "
            "times the short end. Give it inputs that tell projects apart, or train on one kind of work at a time."
        )
        yield CardFinding(code="wide_interval", message=message, subject=stage)


def _is_biased(scores: Scores) -> bool:
    return not 1 / GROSS_BIAS <= 1 + scores.bias_pct / 100 <= GROSS_BIAS


def _bias(scores: Scores) -> str:
    ratio = 1 + scores.bias_pct / 100
    if ratio >= 2:
        return f"{ratio:.1f} times as long as"
    return f"{abs(ratio - 1):.0%} {'longer' if ratio > 1 else 'shorter'} than"


def _biased_bands(evaluation: DurationEvaluation) -> Iterator[CardFinding]:
    for band in evaluation.by_band:
        chance = BAND_ERRORS * 1.5 * evaluation.overall.error / math.sqrt(band.projects)
        if _is_biased(band) and abs(math.log1p(max(band.bias_pct, -99.9) / 100)) > chance:
            message = (
                f"Do not rely on estimates of {BAND_LABELS[band.band - 1]}: there the model's typical estimate was "
                f"{_bias(band)} the time that {counted(band.projects, 'finished project')} took."
            )
            yield CardFinding(code="biased_band", message=message, subject=str(band.band))


def _against_baselines(evaluation: DurationEvaluation, stage: str | None = None) -> Iterator[CardFinding]:
    where = f" at the {stage} stage" if stage else ""
    if served := BASELINES.get(evaluation.served):
        message = f"The model did not clearly beat {served} on projects it had not seen{where}, so that is served."
        if evaluation.without_plan and evaluation.served == "plan":
            message += " A project with no plan is answered by a model that was trained without plans."
        yield CardFinding(code="baseline_served", message=message, subject=stage)
        return
    rivals = {"median": evaluation.median, "time-cost-law": evaluation.time_cost_law, "plan": evaluation.plan}
    error, better = min((scores.error, name) for name, scores in rivals.items() if scores)
    if evaluation.served == "band-networks" and error < evaluation.overall.error:
        message = (
            f"{BASELINES[better].capitalize()} did better{where}: an error of {error:.3f} against "
            f"{evaluation.overall.error:.3f}. The paper's networks are served only because they were asked for. "
            "Prefer the default architecture."
        )
        yield CardFinding(code="baseline_better", message=message, subject=stage)


def _about_history(history: History, evaluation: DurationEvaluation) -> Iterator[CardFinding]:
    if history.finished_since:
        message = (
            f"Its table keeps only the projects that were running or had finished since {day(history.finished_since)}, "
            "so the older ones in it are the slow ones. The model and its scores allow for that."
        )
        if history.strays:
            message += f" It left out {counted(history.strays, 'project')} that ended earlier."
        yield CardFinding(code="finished_since", message=message)
    if history.thins_out:
        message = (
            "Finished projects thin out with age in its table, so the older ones in it are the slow ones. The model "
            "allows for that as far as it can be measured, and follows no trend over the years."
        )
        yield CardFinding(code="thinning_history", message=message)
    if evaluation.stalling_pct:
        message = (
            f"About {evaluation.stalling_pct:.0f}% of its projects stall, or are never closed in the records. An "
            "estimate is for a project that is seen through, and gives the chance of stalling beside it."
        )
        yield CardFinding(code="stalls", message=message)


def _cautions(sample: Sample, evaluation: DurationEvaluation) -> Iterator[CardFinding]:
    if evaluation.overall.projects < FEW_PROJECTS:
        message = f"Only {evaluation.overall.projects} projects were scored, so the figures on this card are rough."
        yield CardFinding(code="few_projects", message=message)
    trusted = sample.trusted_starts
    if sample.follow_up.lacks_running and trusted and trusted.trend < sample.encoder.ranges[-1][1]:
        year = date.fromordinal(round(trusted.trend)).year
        is_baseline = evaluation.served in BASELINES
        outcome = "its estimates may run short" if is_baseline else f"it follows the trend only up to starts in {year}"
        message = (
            "It was given few running projects or none, and the recent projects that have finished are the quick ones. "
            f"So {outcome}. Give it all the running projects, and it can follow recent change."
        )
        yield CardFinding(code="finished_only", message=message)
