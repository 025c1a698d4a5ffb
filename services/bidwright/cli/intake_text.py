"""What training understood of a table, and a screening, for a person."""

import numpy as np

from bidwright.cli.terminal import console, heading, messages, plain, show_findings, table
from bidwright.duration.intake.spans import row_list
from bidwright.duration.intake.table import Column, TrainingTable
from bidwright.presentation.figures import listed
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.screening import ScreeningResult


def show_intake(training: TrainingTable) -> None:
    summary, running = training.summary, int(training.running.sum())
    as_of = f", as of {training.as_of}" if training.as_of else ""
    heading(f"Read {len(training) - running:,} finished and {running:,} running projects{as_of}")
    console.print(plain(f"The outcome is {summary.outcome}."))
    if np.isnat(training.start_dates).all():
        console.print("There is no start_date, so changes over time cannot be learned.")
    inputs = [[each.field.id, each.field.kind, _extent(each), f"{(~each.known).sum():,}"] for each in training.columns]
    table(["Input", "Kind", "Values", "Gaps"], inputs, "Inputs")
    if summary.set_aside:
        table(
            ["Column", "Why", ""], [[each.column, each.reason, each.message] for each in summary.set_aside], "Set aside"
        )
    if summary.left_out:
        table(["Rows", "Why", ""], [[row_list(e.rows, 50), e.reason, e.message] for e in summary.left_out], "Left out")
    console.print()
    for note in summary.notes:
        console.print(plain(note))
    console.print("Is any input known only in hindsight, after a project has started? Leave it out with --ignore.")
    if any(each.reason == "leak" for each in summary.set_aside):
        console.print("If a column that was taken for a leak is in fact known at the start, keep it with --trust.")


def show_screening(result: ScreeningResult) -> None:
    heading(f"{len(result.kept)} of {len(result.factors)} factors are kept, with a mean rating of at least 3")
    population = f"a population of {result.population:,}" if result.population else "a large population"
    console.print(f"{result.respondents:,} people answered; {population} needs {result.respondents_needed:,}.")
    rows = [
        [
            each.factor,
            each.answers,
            f"{each.mean:.2f}",
            "-" if each.p_value is None else f"{each.p_value:.3f}",
            "yes" if each.kept else "no",
        ]
        for each in result.factors
    ]
    table(["Factor", "Answers", "Mean", "p (mean < 3)", "Kept"], rows, "Factors")
    show_findings(result.findings)


def _extent(column: Column) -> str:
    field = column.field
    if field.choices is not None:
        more = f" and {len(field.choices) - 4:,} more" if len(field.choices) > 4 else ""
        return ", ".join(map(str, field.choices[:4])) + more
    if not column.known.any():
        return ""
    low, high = column.values[column.known].min(), column.values[column.known].max()
    return f"{low} to {high}" if field.kind == "date" else f"{low:,.12g} to {high:,.12g} {field.unit or ''}"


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
            f"Already recorded under this name with another outcome, and about to be corrected: {listed(ids)}. "
            "Their history is kept. If these are different projects, give them ids of their own, and record the "
            "earlier table again."
        )
        messages.print(plain(message))
