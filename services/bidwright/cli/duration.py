"""bidwright duration: how long will a project take?"""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, json_option, report_option, result_options, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    model_option,
    open_service,
)
from bidwright.cli.duration_estimate import estimate
from bidwright.cli.withdrawals import add_withdrawal_commands

if TYPE_CHECKING:
    from bidwright.schemas.duration_card import Architecture
    from bidwright.tables.options import ReadOptions


target_option = click.option(
    "--target", metavar="COLUMN", help="The column that holds the duration, if it has another name."
)


@click.group(
    epilog="""\b
Examples:
  bidwright duration estimate examples/duration-estimate.json
  bidwright duration train past.xlsx --name our-works"""
)
def duration() -> None:
    """Estimate how long projects will take, and train models on your own."""


duration.add_command(estimate)


@duration.command(
    epilog="""\b
Examples:
  bidwright duration train examples/projects-simulated.csv --name our-works --as-of 2026-06-30
  bidwright duration train past.xlsx --name roads --ignore 'final cost' --report card.html"""
)
@click.argument("file", type=FILE)
@click.option("--name", required=True, help="The model's name. Its first version is live at once.")
@as_of_option
@target_option
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column that is not to be an input. Repeatable.")
@click.option("--trust", metavar="COLUMN", multiple=True, help="A column that only seems to give the answer away.")
@click.option("--factors", type=FILE, help="Use only the factors that `screen` kept, from its --out or --json.")
@click.option(
    "--architecture",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="'paper' is one 1250 x 1250 network for each band. It is less accurate.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="The same data and seed give the same model.")
@click.option("--credit", help="The source of the data, for the model's card.")
@sheet_options
@json_option
@report_option
def train(
    file: Path,
    name: str,
    factors: Path | None,
    architecture: Architecture,
    seed: int,
    credit: str | None,
    reading: ReadOptions,
    as_json: bool,
    report: Path | None,
    **intake: Any,
) -> None:
    """Train a model on the past projects in FILE, a spreadsheet with one row for each."""
    from bidwright.cli import duration_files
    from bidwright.cli.intake_text import show_contradicted, show_intake, show_next_step
    from bidwright.cli.terminal import progress
    from bidwright.duration.identity import contradicted
    from bidwright.duration.intake.read import read_training_table
    from bidwright.duration.outcomes import from_records
    from bidwright.duration.views.card import card as card_view
    from bidwright.tables.reader import read_file

    service = open_service()
    service.check_trainable(name)
    table = read_training_table(
        read_file(file, reading), kept=duration_files.kept_factors(factors) if factors else None, **intake
    )
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        show_intake(table)
    projects = table.projects()
    show_contradicted(contradicted(projects, from_records(service.store.records.current(name))))
    with common.needs_training(), progress() as step:
        step("Loading PyTorch", 0)
        from bidwright.duration import train as training

        bundle = training.fit(
            training.Recipe(table.fields, table.as_of, architecture, seed, credit=credit), projects, step
        )
    added = training.register(service.store, name, bundle, projects)
    card = service.card(name, added.version)
    Output(as_json, report=report).show(card, card_view)
    show_next_step(card, live=added.live)


@duration.command(epilog="Example: bidwright duration record finished.xlsx --model our-works --as-of 2026-12-31")
@click.argument("file", type=FILE)
@model_option
@as_of_option
@target_option
@sheet_options
@json_option
def record(
    file: Path, model: str | None, as_of: date | None, target: str | None, reading: ReadOptions, as_json: bool
) -> None:
    """Store the finished and running projects in FILE, all or none. A known id with new content is a correction."""
    from bidwright.cli.duration_files import record_file
    from bidwright.cli.terminal import show_receipt

    Output(as_json).emit(record_file(open_service(), file, reading, model, as_of, target), show_receipt)


@duration.command(
    epilog="""\b
Examples:
  bidwright duration records our-works
  bidwright duration records our-works --out projects.xlsx"""
)
@click.argument("name")
@json_option
@click.option("--out", type=NewFile(".xlsx", ".csv", ".json"), help="Export them to a file that `record` reads back.")
def records(name: str, as_json: bool, out: Path | None) -> None:
    """List or export the projects recorded under the model NAME."""
    from bidwright.cli.duration_files import records_sheet
    from bidwright.duration.views.records import records as records_view

    batch = open_service().recorded(name)
    if out and common.is_json(out):
        common.save(out, batch.model_dump_json(indent=1).encode())
    elif out:
        common.save_sheets(out, [records_sheet(batch.projects)])
    if as_json or not out:
        Output(as_json).show(batch, records_view)


add_withdrawal_commands(duration)


@duration.command(
    epilog="""\b
Examples:
  bidwright duration retrain our-works
  bidwright duration retrain our-works --no-promote"""
)
@click.argument("name")
@click.option("--no-promote", is_flag=True, help="Register the new version, and leave promotion to a person.")
@json_option
def retrain(name: str, no_promote: bool, as_json: bool) -> None:
    """Train the model NAME again on all its records; promote the result if it is better."""
    from bidwright.cli.terminal import progress

    service = open_service()
    service.check_trainable(service.models.get(name).ref.name)
    with common.needs_training(), progress() as step:
        step("Loading PyTorch", 0)
        from bidwright.duration import retrain as retraining

        promotion = retraining.retrain(service.store, name, promote=not no_promote, report=step)
    Output(as_json).emit(promotion, lambda result: click.echo(result.reason))


@duration.command(
    epilog="""\b
Examples:
  bidwright duration screen examples/survey-simulated.csv --population 42 --out kept.xlsx
  bidwright duration train past.xlsx --name our-works --factors kept.xlsx"""
)
@click.argument("file", type=FILE)
@click.option("--population", type=click.IntRange(1, 10**9), help="How many people could have been asked.")
@sheet_options
@result_options
def screen(file: Path, population: int | None, reading: ReadOptions, output: Output) -> None:
    """Keep the factors that a survey rates 3 or more out of 5. FILE has a row for each person."""
    from bidwright.cli.duration_files import screen_file
    from bidwright.cli.intake_text import show_screening
    from bidwright.duration.sheets.survey import screening_sheets

    result = screen_file(file, reading, population)
    output.emit(result, show_screening, sheets=lambda: screening_sheets(result))


@duration.command(
    epilog="""\b
Examples:
  bidwright duration template past-projects.xlsx
  bidwright duration template new-projects.xlsx --model taipei-buildings
  bidwright duration template survey.xlsx --survey"""
)
@click.argument("file", type=common.SHEET_FILE, required=False)
@click.option("--model", metavar="NAME", help="A table of new projects for this model, for `estimate`.")
@click.option("--survey", is_flag=True, help="A survey of the factors, for `screen`.")
def template(file: Path | None, model: str | None, survey: bool) -> None:
    """Write a table of past projects, with the paper's 53 factors, to fill in for `train`."""
    from bidwright.duration.catalogue import survey_template, training_template
    from bidwright.duration.sheets.projects import projects_template

    if model and survey:
        raise click.UsageError("Give --model or --survey, not both.")
    if model:
        name, sheets = "new-projects", projects_template(open_service().models.get(model).card.inputs)
    else:
        name, sheets = ("survey", survey_template()) if survey else ("past-projects", training_template())
    common.save_template(file or Path(f"{name}.xlsx"), sheets)
