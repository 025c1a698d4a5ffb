"""The selector's results, for a person."""

from bidwright.cli.terminal import console, heading, show_findings, table
from bidwright.schemas.selector import (
    CRITERIA,
    CRITERION_LABELS,
    Advice,
    AssessResponse,
    Criterion,
    SelectorCard,
    SelectorModel,
    SelectorOutcomes,
    SelectorTraining,
)

SUPPORT = {
    "published-evidence": "Studies point this way.",
    "design-choice": "Neither studies nor your records establish this.",
    "recorded-outcomes": "Your records show that this helps.",
}
BLOCKING = ("blocker", "possible_blocker")
SHORT: dict[Criterion, str] = dict(
    zip(CRITERIA, ["Satisfaction", "Burden", "Conformance", "Schedule", "Budget"], strict=True)
)


def show_assessment(result: AssessResponse) -> None:
    heading(f"Design-build: {result.verdict.replace('-', ' ')} (score {result.score:.0f} of 100)")
    console.print(result.verdict_basis.reason)
    show_findings([it for it in result.findings if it.code == "blocker"], "Blockers")
    show_findings([it for it in result.findings if it.code == "possible_blocker"], "Possible blockers")
    _show_criteria(result)
    _show_published(result)
    if result.advice:
        table(["Score", "Change"], map(_advice_row, result.advice), "What would help most")
    else:
        console.print("\nOf the answers given, none that the owner controls could raise the score.")
    if result.next_question:
        heading("Most worth answering")
        console.print(f"{result.next_question.label} ({result.next_question.question})")
    show_findings([it for it in result.findings if it.code not in BLOCKING])
    model = result.model
    console.print(f"\nModel: {model.name} version {model.version} ({model.basis}, {model.projects} projects).")


def show_records(batch: SelectorOutcomes) -> None:
    rows = [
        (it.id, it.completed_on, len(it.answers), *("-" if value is None else f"{value:g}" for _, value in it.outcomes))
        for it in batch.projects
    ]
    if rows:
        table(["Id", "Completed", "Answers", "Satis.", "Burden", "Conf.", "Time %", "Cost %"], rows)
    console.print(f"Recorded projects: {len(rows)}.")


def show_training(result: SelectorTraining) -> None:
    if result.promotion.version:
        _show_learning(result.card)
    heading("Promoted" if result.promotion.promoted else "Not promoted")
    console.print(result.promotion.reason, soft_wrap=True)


def show_selector_model(model: SelectorModel) -> None:
    heading(f"{model.name} version {model.version}")
    _show_learning(model)
    for criterion in CRITERIA:
        rows = [
            (
                f"{it.question or ''} {it.change}".strip(),
                f"{it.effect:+z.2f}",
                f"{it.uncertainty:.2f}",
                f"{it.prior_effect:+.2f}",
                it.source,
            )
            for it in model.effects
            if it.criterion == criterion and (not it.question or it.prior_effect or abs(it.effect) > it.uncertainty)
        ]
        table(["Change", "Effect", "SD", "Prior", "Its source"], rows, CRITERION_LABELS[criterion])
    console.print("Effects are in rating points, or points of growth. SD is their standard deviation.")
    console.print("Those that were not expected and are within one SD of zero are left out; --json has them all.")
    if model.since_training:
        tracked = [
            (CRITERION_LABELS[name], it.projects, f"{it.mean_error:.2f}", f"{it.bias:+.2f}", f"{it.coverage:.0%}")
            for name, it in model.since_training.items()
        ]
        table(["Criterion", "Projects", "Mean error", "Bias", "In 80% interval"], tracked, "Since it was trained")
    show_findings([finding for finding in model.findings if finding.code == "model_drift"])


def _advice_row(advice: Advice) -> tuple[str, str]:
    change = f"{advice.label} ({advice.question}: {advice.current} to {advice.suggested})"
    return f"{advice.gain:+.1f}", f"{change}\n{advice.action} {SUPPORT[advice.support]}"


def _show_criteria(result: AssessResponse) -> None:
    places = result.benchmark.criteria
    rows = []
    for criterion, found in result.criteria.items():
        shown, style = (found.percent, "{:+z.1f}%") if found.percent else (found, "{:.1f}")
        estimate, low, high = map(style.format, (shown.estimate, shown.low, shown.high))
        figures = [estimate, f"{low} to {high}", f"{found.score:.0f}", f"{result.weights[criterion]:.0%}"]
        if places:
            figures.append(f"{places[criterion].percentile:.0f}%" if criterion in places else "-")
        rows.append([CRITERION_LABELS[criterion], *figures])
    header = ["Criterion", "Median", "80% interval", "Score", "Weight", *(["Beats"] if places else [])]
    table(header, rows, "What to expect")
    console.print("Ratings run from 1 to 6; for burden, lower is better. A variance is growth after the award.")
    if places:
        console.print("'Beats' is the share of the agency's recorded projects that turned out worse.")
    console.print(result.benchmark.message)
    if result.consistency:
        console.print(f"The weights are from pairwise comparison; consistency ratio {result.consistency.ratio:.2f}.")


def _show_published(result: AssessResponse) -> None:
    schedule, budget = (result.criteria[criterion].published or [] for criterion in CRITERIA[-2:])
    rows = [
        (both[0].study, both[0].statistic, *(f"{it.design_bid_build:.1f}% / {it.design_build:.1f}%" for it in both))
        for both in zip(schedule, budget, strict=True)
    ]
    table(["Study", "", "Schedule", "Budget"], rows, "Published growth: design-bid-build / design-build")


def _show_learning(card: SelectorCard) -> None:
    console.print(card.summary)
    if not card.projects:
        return
    if split := card.evaluation:
        heading(f"Errors on the {split.tested_on} latest projects, which no model saw")
        console.print(f"Fitted on the first {split.trained_on}, adapted with the next {split.adapted_with}.")
        console.print("Lower is better. 'default' is the method that is served; the three above it are the paper's.")
        overall = [(it.method, f"{it.mse:.1f}", f"{it.mean:+.1f}", f"{it.std:.1f}") for it in split.methods]
        table(["Overall score (1-100)", "MSE", "Mean", "STD"], overall)
        console.print()
        each = [(it.method, *(f"{error:.2f}" for error in it.criteria.values())) for it in split.methods]
        table(["Mean absolute error", *(SHORT[criterion] for criterion in split.methods[0].criteria)], each)
    else:
        console.print("They are too few to hold some back and measure errors on.")
    if card.drivers:
        drivers = [(SHORT[it.criterion], it.question, it.change, f"{it.effect:+.2f}") for it in card.drivers]
        table(["Criterion", "Question", "Change", "Effect"], drivers, "Drivers that the records establish")
    else:
        console.print("The records alone establish no driver.")
    for criterion, told in card.recency.items():
        console.print(f"{CRITERION_LABELS[criterion]} showed drift. {told}")
