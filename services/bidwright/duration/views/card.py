"""A model's card: what it learned from, and how far it can be trusted."""

from collections.abc import Iterator, Mapping
from math import expm1

from bidwright.presentation.blocks import Block, Cell, Decision, Facts, Noted, Section, Table, View, basis, findings
from bidwright.presentation.charts import Axis, Chart, Line, Marker, Plot, Row, Scale, Span
from bidwright.presentation.figures import amount, counted, day, listed, number, percent, sentence, words
from bidwright.schemas.base import DAYS_PER_MONTH, FormField
from bidwright.schemas.duration import BAND_LABELS, START_DATE
from bidwright.schemas.duration_card import ChartPoint, ModelCard, ProgressCard, Scores

GRAVE = ("biased", "poor_coverage", "wide_interval", "drift")
FACTORS_DRAWN, CHOICES_LISTED = 12, 30
SERVED = {
    "gaussian-process": "this model",
    "band-networks": "the paper's band networks",
    "time-cost-law": "the time-cost law",
    "median": "the median duration",
    "plan": "the plan as it was written",
}
FORECASTERS = {
    "progress-model": "From the progress report",
    "time-alone": "From the time so far alone",
    "own-date": "The agency's own date",
    "planned-pace": "The rest at the planned pace",
}


def card(model: ModelCard) -> View:
    tested = model.evaluation
    moving = [each for each in tested.factors if each.share_pct][:FACTORS_DRAWN]
    weights = [Row(sentence(each.label), percent(each.share_pct, 1), [Span(0, each.share_pct)]) for each in moving]
    as_of = f" on data as of {day(model.as_of)}" if model.as_of else ""
    blocks: list[Block] = [
        _decision(model),
        findings([each for each in model.findings if each.code not in GRAVE]),
        Section(
            "Estimated against actual",
            [_scatter(tested.chart) if tested.chart else None],
            "Each dot is a group of ten or more projects with similar estimates, and its line holds eight in ten of "
            "them. A perfect model would put every dot on the diagonal.",
        ),
        Section(
            "Beside simpler methods",
            [_scores("Method", dict(_methods(model)), marked=True)],
            "On projects that it had not seen. Error is the mean of |ln(estimate / actual)|, and the typical miss "
            "above is the same in percent. MAPE is the mean miss in percent, which favours guessing low. A negative "
            "bias means estimates that are too short.",
        ),
        Section(
            "By the band of the estimate",
            [_scores("Band", {sentence(BAND_LABELS[each.band - 1]): each for each in tested.by_band})],
        ),
        _progress(model.progress) if model.progress else None,
        Section(
            "The inputs that matter most", [Chart("Input", "%", weights)], "Their shares of the movement in estimates."
        ),
        Section(
            "What it has seen",
            [Table(["Input", "Values"], [_seen(field, model) for field in model.inputs])],
            "An estimate outside these values gets a wider interval and a caution.",
        ),
        basis(
            f"The model “{model.name}”, version {model.version}, trained with seed {model.seed}{as_of}.",
            tested.method,
            model.credit,
        ),
    ]
    return View("Duration model card", blocks, f"{model.name}, version {model.version}")


def _decision(model: ModelCard) -> Decision:
    """The card's headline on how far to trust the model, with any grave finding before the figures."""
    tested = model.evaluation
    overall, grave = tested.overall, [each.message for each in model.findings if each.code in GRAVE]
    misses = f"Its estimates typically miss by {_miss(overall)}"
    facts: dict[str, str] = {"Projects": number(model.projects), "Still running": number(model.running)}
    if model.first_start and model.last_start:
        facts["Starts"] = " to ".join(map(str, sorted({model.first_start.year, model.last_start.year})))
    if overall.coverage_pct is not None:
        facts["In the 80% interval"] = percent(overall.coverage_pct)
    compared = (
        f"{f'{misses}. ' if grave else ''}That is on projects that it had not seen; giving every project the median "
        f"misses by {_miss(tested.median)}. "
    )
    if tested.plan and tested.with_plan:
        compared += f"Where there is a plan, it misses by {_miss(tested.with_plan)} and the plan as written by "
        compared += f"{_miss(tested.plan)}. "
    compared += f"With the plan left out, it misses by {_miss(tested.without_plan)}. " if tested.without_plan else ""
    compared += model.description
    return Decision(
        "How far can it be trusted?",
        "Not far: read why first" if grave else misses,
        [*grave, compared, Facts(facts)],
        "bad" if grave else "doubt" if model.findings else "plain",
    )


def _miss(scores: Scores) -> str:
    """The error, by which a model is chosen, as a percentage."""
    return percent(100 * expm1(scores.error))


def _methods(model: ModelCard) -> Iterator[tuple[str, Scores | None]]:
    """The scores of the served model and of each method that it is compared with, under their names."""
    tested = model.evaluation
    labels: dict[str | None, str] = {field.id: field.label for field in model.inputs}
    yield f"Served: {SERVED[tested.served]}", tested.overall
    yield "Given the true band (not a forecast)", tested.with_true_band
    if tested.with_plan != tested.overall:
        yield "Served, on the projects with a plan", tested.with_plan
    yield f"The plan as it was written ({labels.get(tested.plan_input)})", tested.plan
    yield "Served, with the plan left out", tested.without_plan
    yield f"Time-cost law, on {labels.get(tested.time_cost_input)}", tested.time_cost_law
    yield "The median for every project", tested.median
    for stage in model.stages:
        yield f"{sentence(words(stage.stage))} stage, {counted(len(stage.inputs), 'input')}", stage.evaluation.overall
    yield "Served, on projects recorded since", model.since_training


def _scores(kind: str, named: Mapping[str, Scores | None], *, marked: bool = False) -> Table:
    rows = [
        [
            name,
            number(each.projects),
            number(each.error, 3),
            percent(each.mape_pct, 1),
            percent(each.bias_pct, 1, signed=True),
            percent(each.coverage_pct),
        ]
        for name, each in named.items()
        if each
    ]
    return Table([kind, "Projects", "Error", "MAPE", "Bias", "In the 80% interval"], rows, [0] * marked)


def _progress(progress: ProgressCard) -> Section:
    learned = (
        f"It was given {counted(progress.reports, 'progress report')} on {counted(progress.projects, 'project')}, from "
        f"{day(progress.first_report)} to {day(progress.last_report)}. {progress.verdict}"
    )
    if not progress.backtest:
        return Section("Projects under way", [learned])
    served = "progress-model" if progress.served else "time-alone"
    rows = [
        [
            FORECASTERS[each.method],
            number(each.forecasts),
            number(each.error, 3),
            number(each.mean_miss_days),
            number(each.bias_days, signed=True),
            percent(each.coverage_pct),
        ]
        for each in progress.backtest
    ]
    header = ["Forecast", "Forecasts", "Error", "Mean miss, days", "Bias, days", "In the 80% interval"]
    marked = [place for place, each in enumerate(progress.backtest) if each.method == served]
    method = (
        f"The backtest stood on {listed(list(map(day, progress.backtest_dates)))}, learned from the reports made by "
        "then, and forecast the days that each running project had left. Error is the mean of |ln((estimated + 30) / "
        "(actual + 30))|, and a negative bias means dates that are too early. Only projects that have since finished "
        "can be scored, which favours early dates. The forecast from time alone is flattered, since its model "
        "has seen later outcomes."
    )
    ranges = progress.ranges_checked and (
        f"With projects taken as independent, {percent(progress.independent_coverage_pct)} of a portfolio's 80% ranges "
        f"held the true count, in {progress.ranges_checked} checks. They are widened until at least 80% do."
    )
    return Section("Projects under way", [learned, Table(header, rows, marked), method, ranges or None])


def _scatter(groups: list[ChartPoint]) -> Plot:
    shapes: list[Line | Marker] = []
    for group in groups:
        days = (group.estimated_days, group.actual_low_days, group.actual_days, group.actual_high_days)
        estimated, low, actual, high = (each / DAYS_PER_MONTH for each in days)
        shapes += [Line([(estimated, low), (estimated, high)], "soft"), Marker((estimated, actual))]
    longest = max(max(group.estimated_days, group.actual_high_days) for group in groups)
    scale = Scale.over([0, longest / DAYS_PER_MONTH], 6)
    diagonal = Line([(0, 0), (scale.high, scale.high)], "muted", dashed=True)
    caption = f"Actual against estimated months, for {counted(len(groups), 'group')} of projects"
    return Plot(caption, Axis("estimated months", scale), Axis("actual months", scale), [diagonal, *shapes], height=300)


def _seen(field: FormField, model: ModelCard) -> list[Cell]:
    """A row with an input's name, and the values that the model learned from."""
    if field.choices:
        more = f" and {len(field.choices) - CHOICES_LISTED:,} more" if field.choices[CHOICES_LISTED:] else ""
        values = ", ".join(map(str, field.choices[:CHOICES_LISTED])) + more
    elif field.kind == "number" and field.min is not None:
        values = f"{amount(field.min)} to {amount(field.max)} {field.unit or ''}".strip()
    elif field.id == START_DATE and model.first_start:
        values = f"{model.first_start} to {model.last_start}"
    else:
        values = f"A {field.kind}"
    return [Noted(sentence(field.label), "" if field.id == field.label else field.id), values]
