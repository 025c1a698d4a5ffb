"""bidwright duration: how long will a project take?"""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, json_option, result_options, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    columns_option,
    model_option,
    open_service,
    target_option,
)
from bidwright.cli.duration_estimate import estimate
from bidwright.cli.duration_portfolio import portfolio
from bidwright.cli.duration_train import columns, train
from bidwright.cli.models import show_next_step
from bidwright.cli.withdrawals import add_withdrawal_commands
from bidwright.tables.options import ReadOptions


@click.group(
    epilog="""\b
Examples:
  bidwright duration estimate examples/duration-estimate.json
  bidwright duration columns past.xlsx
  bidwright duration train past.xlsx --name our-works"""
)
def duration() -> None:
    """Estimate how long projects will take, and train models on your own."""


duration.add_command(estimate)
duration.add_command(portfolio)
duration.add_command(columns)
duration.add_command(train)


@duration.command(epilog="Example: bidwright duration record finished.xlsx --model our-works --as-of 2026-12-31")
@click.argument("file", type=FILE)
@model_option
@as_of_option
@columns_option
@target_option
@sheet_options
@json_option
def record(file: Path, as_json: bool, **options: Any) -> None:
    """Store the finished and running projects in FILE, under the headers that the model was trained with."""
    from bidwright.cli.duration_files import record_file
    from bidwright.presentation.blocks import receipt

    Output(as_json).show(record_file(open_service(), file, **options), receipt)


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
    from bidwright.duration.sheets.records import records_sheet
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
  bidwright duration retrain our-works next-export.csv --no-promote"""
)
@click.argument("name")
@click.argument("file", type=FILE, required=False)
@click.option("--no-promote", is_flag=True, help="Register the new version, and leave promotion to a person.")
@json_option
def retrain(name: str, file: Path | None, no_promote: bool, as_json: bool) -> None:
    """Train the model NAME again on all its records; promote the result if it is better. FILE is recorded first."""
    from bidwright.cli.duration_files import record_file
    from bidwright.cli.terminal import progress
    from bidwright.duration import workflows
    from bidwright.presentation.blocks import receipt

    service = open_service()
    if file:
        service.check_trainable(name)
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            Output().show(record_file(service, file, ReadOptions(), name), receipt)
    with common.needs_training(), progress() as step:
        promotion = workflows.retrain(service.store, name, promote=not no_promote, report=step)
    click.echo(promotion.model_dump_json() if as_json else promotion.reason)
    show_next_step(promotion)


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
    from bidwright.duration.views.screening import screening

    output.show(screen_file(file, reading, population), screening)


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
    from bidwright.duration.sheets.templates import projects_template, survey_template, training_template

    if model and survey:
        raise click.UsageError("Give --model or --survey, not both.")
    if model:
        name, sheets = "new-projects", projects_template(open_service().models.get(model).card.inputs)
    else:
        name, sheets = ("survey", survey_template()) if survey else ("past-projects", training_template())
    common.save_template(file or Path(f"{name}.xlsx"), sheets)
