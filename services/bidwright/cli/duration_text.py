"""Estimates, cards and records of the duration service, for a person."""

from bidwright.cli.terminal import console, heading, messages, plain, show_findings, table
from bidwright.schemas.base import DAYS_PER_MONTH, FormField
from bidwright.schemas.duration import BAND_LABELS, DurationOutcomes, Estimate, EstimateFinding, EstimateResponse
from bidwright.schemas.duration_card import DurationEvaluation, ModelCard, Scores

MOST_SHOWN = 100
MOST_LISTED = 8
SERVED = {
    "gaussian-process": "This model",
    "band-networks": "Networks, predicted band",
    "time-cost-law": "Served: time-cost law",
    "median": "Served: median",
}
SCORES = ["Projects", "Error", "MAPE", "Bias", "In 80%"]


def show_estimates(response: EstimateResponse) -> None:
    stage = f", at the {response.stage} stage" if response.stage else ""
    heading(f"Duration, by {response.model.name} version {response.model.version}{stage}")
    named = [(each.id or f"project {number}", each) for number, each in enumerate(response.estimates[:MOST_SHOWN], 1)]
    header = ["Project", "Days", "Months", f"{100 * response.coverage:g}% interval", "Band", "Finish"]
    table(header, [_estimate_row(name, each) for name, each in named])
    deadlines = [[name, f"{due.days:,.0f}", _chance(due.probability)] for name, each in named for due in each.on_time]
    if deadlines:
        table(["Project", "Within days", "Chance"], deadlines, "Deadlines")
    for name, each in named:
        if each.drivers:
            _show_drivers(name, each)
    show_findings(_findings(named))


def show_card(card: ModelCard) -> None:
    heading(f"{card.name}, version {card.version}")
    console.print(plain(card.description))
    if card.running:
        console.print(f"{card.running:,} of them were still running, and count as 'at least this long'.")
    if card.credit:
        console.print(plain(f"Data: {card.credit}"))
    for stage in card.stages:
        _show_evaluation(stage.evaluation, f"Stage {stage.stage} ({len(stage.inputs)} inputs), on unseen projects")
    if not card.stages:
        _show_evaluation(card.evaluation, "On unseen projects")
    if card.since_training:
        table(SCORES, [_scores(card.since_training)], "On projects recorded since training")
    shares = {factor.input: factor.share_pct for factor in card.evaluation.factors}
    fields = sorted(card.inputs, key=lambda field: -shares[field.id])
    rows = [[field.id, f"{shares[field.id]:.0f}%", _seen(field, card)] for field in fields]
    table(["Input", "Weight", "Seen"], rows, "Inputs, by how much they move estimates")
    show_findings(card.findings)


def show_next_step(card: ModelCard, *, live: bool) -> None:
    if live:
        step = f"is live. Next: bidwright duration estimate FILE --model {card.name}"
    else:
        step = (
            "is registered, but is NOT live. To use it as it is, with this table's inputs: "
            f"`bidwright models promote {card.name} {card.version}`. Its projects have also joined the records: "
            f"`bidwright duration retrain {card.name}` learns from them all, with the live version's inputs, "
            "and promotes the result if it is better."
        )
    messages.print(f"\nVersion {card.version} {step}")


def show_contradicted(ids: list[str]) -> None:
    if ids:
        message = (
            f"Already recorded under this name with another outcome, and about to be corrected: {_some(ids)}. "
            "Their history is kept. If these are different projects, give them ids of their own, and record the "
            "earlier table again."
        )
        messages.print(plain(message))


def show_records(batch: DurationOutcomes) -> None:
    heading(f"{len(batch.projects):,} projects are recorded under {batch.model}")
    rows = [
        [
            each.id,
            each.start_date,
            f"running on {each.running_on}" if each.running_on else "finished",
            f"{each.days:,.0f}",
        ]
        for each in batch.projects[-MOST_SHOWN:]
    ]
    table(["Id", "Start", "Status", "Days"], rows)
    if len(batch.projects) > MOST_SHOWN:
        console.print(f"These are the latest {MOST_SHOWN}. For all of them, use --out or --json.")


def _estimate_row(name: str, estimate: Estimate) -> list[object]:
    return [
        name,
        f"{estimate.days:,.0f}",
        f"{estimate.days / DAYS_PER_MONTH:.1f}",
        f"{estimate.low_days:,.0f} to {estimate.high_days:,.0f}",
        f"{estimate.band} ({_chance(estimate.band_probabilities[estimate.band - 1])})",
        estimate.finish_date,
    ]


def _show_drivers(name: str, estimate: Estimate) -> None:
    drivers = estimate.drivers or []
    rows = [
        [each.label, each.value if isinstance(each.value, str) else f"{each.value:,.12g}", f"{round(each.days):+,}"]
        for each in drivers[:MOST_LISTED]
    ]
    if rest := drivers[MOST_LISTED:]:
        rows.append([f"{len(rest)} more", "", f"{round(sum(each.days for each in rest)):+,}"])
    table(["Input", "Value", "Days"], rows, f"What moves {name} from a typical {estimate.typical_days:,.0f} days")


def _findings(named: list[tuple[str, Estimate]]) -> list[EstimateFinding]:
    """Each once, with the projects that it is about."""
    about: dict[str, tuple[EstimateFinding, list[str]]] = {}
    for name, estimate in named:
        for finding in estimate.findings:
            about.setdefault(finding.message, (finding, []))[1].append(name)
    return [
        finding if len(named) == 1 else finding.model_copy(update={"message": f"{_some(names)}: {message}"})
        for message, (finding, names) in about.items()
    ]


def _show_evaluation(evaluation: DurationEvaluation, title: str) -> None:
    compared = {
        SERVED[evaluation.served]: evaluation.overall,
        **{f"  {BAND_LABELS[each.band - 1]}": each for each in evaluation.by_band},
        "Networks, true band (not a forecast)": evaluation.with_true_band,
        f"Time-cost law, on {evaluation.time_cost_input}": evaluation.time_cost_law,
        "Median": evaluation.median,
    }
    table(["", *SCORES], [[name, *_scores(scores)] for name, scores in compared.items() if scores], title)
    console.print(f"Error is the mean of |ln(estimate / actual)|. Bands are those of the estimate. {evaluation.method}")


def _scores(scores: Scores) -> list[str]:
    covered = "" if scores.coverage_pct is None else f"{scores.coverage_pct:.0f}%"
    return [
        f"{scores.projects:,}",
        f"{scores.error:.3f}",
        f"{scores.mape_pct:.0f}%",
        f"{round(scores.bias_pct):+}%",
        covered,
    ]


def _seen(field: FormField, card: ModelCard) -> str:
    if field.kind == "number":
        return f"{field.min:,.12g} to {field.max:,.12g} {field.unit or ''}"
    if field.choices:
        return _some(list(map(str, field.choices)), MOST_LISTED)
    return f"{card.first_start} to {card.last_start}" if field.id == "start_date" else "dates"


def _some(names: list[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _chance(probability: float) -> str:
    return f"{probability:.0%}"
