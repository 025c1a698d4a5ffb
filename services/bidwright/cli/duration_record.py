"""bidwright duration record and retrain: from next month's export to the ledger, and on to a new version."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, Output, json_option, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    columns_option,
    given_map,
    is_request,
    model_option,
    open_service,
    required_model,
    target_option,
)
from bidwright.cli.models import show_next_step
from bidwright.tables.options import ReadOptions

if TYPE_CHECKING:
    from bidwright.duration.recording import Answers
    from bidwright.duration.service import DurationService
    from bidwright.schemas.records import ImportQuestion

UNANSWERED = 3  # the exit code, as for `train`

covers_option = click.option(
    "--covers",
    type=click.Choice(["whole", "part"]),
    help="Whether FILE is this model's whole programme, so that open projects which it lacks are gone, or a part.",
)
yes_option = click.option("--yes", is_flag=True, help="Accept the safe answer to any question that has one.")


@click.command(
    epilog="""\b
Examples:
  bidwright duration record march.xlsx --model our-works --preview
  bidwright duration record march.xlsx --model our-works --as-of 2026-03-31"""
)
@click.argument("file", type=FILE)
@model_option
@click.option("--preview", is_flag=True, help="Show what FILE would change, and store nothing.")
@yes_option
@as_of_option
@covers_option
@columns_option
@target_option
@sheet_options
@json_option
def record(file: Path, as_json: bool, **options: Any) -> None:
    """Import the projects in FILE, under the headers that the model was trained with."""
    _record_file(open_service(), file, Output(as_json), **options)


@click.command(
    epilog="""\b
Examples:
  bidwright duration retrain our-works
  bidwright duration retrain our-works next-export.csv --no-promote"""
)
@click.argument("name")
@click.argument("file", type=FILE, required=False)
@click.option("--no-promote", is_flag=True, help="Register the new version, and leave promotion to a person.")
@yes_option
@as_of_option
@covers_option
@json_option
def retrain(name: str, file: Path | None, no_promote: bool, as_json: bool, **answers: Any) -> None:
    """Train the model NAME again on all its records; promote the result if it is better. FILE is recorded first."""
    from bidwright.cli.terminal import progress
    from bidwright.duration import workflows

    service = open_service()
    if file:
        service.check_trainable(name)
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            _record_file(service, file, Output(), ReadOptions(), name, **answers)
    elif answers["as_of"] or answers["covers"]:
        raise click.UsageError("--as-of and --covers describe FILE, and none was given.")
    with common.needs_training(), progress() as step:
        promotion = workflows.retrain(service.store, name, promote=not no_promote, report=step)
    click.echo(promotion.model_dump_json() if as_json else promotion.reason)
    show_next_step(promotion)


def _record_file(
    service: DurationService,
    file: Path,
    output: Output,
    reading: ReadOptions,
    model: str | None,
    columns: Path | None = None,
    **given: Any,
) -> None:
    """Record a batch in JSON, or a spreadsheet, whose reader is imported only if it is needed."""
    from bidwright.presentation.ledger import receipt as view
    from bidwright.schemas.duration import DurationOutcomes

    if is_request(file):
        if given["as_of"] or given["covers"]:
            raise click.UsageError("--as-of and --covers are for tables. In a batch, give each project its running_on.")
        if given.get("target") or columns:
            raise click.UsageError("--target and --columns are for tables. In a batch, give duration_days or end_date.")
        batch = common.read_json(file, DurationOutcomes, {"model": model} if model else {})
        output.show(service.add_batch(batch, file.name, preview=given.get("preview", False)), view)
        return

    from bidwright.cli.terminal import show_error
    from bidwright.duration.recording import Answers, record_table, refusal
    from bidwright.tables.reader import read_file

    name, column_map, answers = required_model(model), given_map(columns), Answers(**given)
    sheets = read_file(file, reading)
    while True:
        receipt = record_table(service, name, sheets, column_map, answers)
        output.show(receipt, view)
        if not receipt.questions:
            return
        if answers.preview or answers.yes or output.as_json or not sys.stdin.isatty():
            show_error(refusal(receipt), "To be settled first" if answers.preview else "Nothing was stored")
            sys.exit(0 if answers.preview else UNANSWERED)
        answers = _answered(answers, receipt.questions[0])


def _answered(answers: Answers, question: ImportQuestion) -> Answers:
    """Put a question to the person at the terminal."""
    if question.about == "as_of":
        day: date = click.prompt(f"{question.text} (YYYY-MM-DD)", type=click.DateTime(["%Y-%m-%d"]), err=True).date()
        return replace(answers, as_of=day)
    text = question.text
    if question.about == "belongs":
        click.confirm(text, abort=True, err=True)
        text = "Is it the whole programme, or a part?"
    return replace(answers, covers=click.prompt(text, type=click.Choice(["whole", "part"]), err=True))
