"""bidwright duration: how long will a project take?"""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common, track_records
from bidwright.cli.common import FILE, NewFile, Output, json_option, result_options, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    ask,
    columns_option,
    given_map,
    json_with,
    model_option,
    open_service,
    required_model,
    target_option,
)
from bidwright.cli.duration_estimate import estimate
from bidwright.cli.duration_portfolio import portfolio
from bidwright.cli.duration_train import columns, train
from bidwright.cli.models import show_next_step
from bidwright.cli.withdrawals import add_withdrawal_commands
from bidwright.tables.options import ReadOptions

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.schemas.records import Receipt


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
duration.add_command(track_records.contractors)
duration.add_command(track_records.merge)
duration.add_command(track_records.unmerge)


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
    from bidwright.presentation.blocks import receipt

    Output(as_json).show(_record_file(open_service(), file, **options), receipt)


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
    from bidwright.duration.sheets.templates import records_sheet
    from bidwright.duration.views.training_data import RECORDS_LISTED, records_view

    batch = open_service().recorded(name)
    if out and common.is_json(out):
        common.save(out, batch.model_dump_json(indent=1).encode())
    elif out:
        common.save_sheets(out, [records_sheet(batch.projects)])
    if as_json or not out:
        Output(as_json).show(batch, records_view)
    if not (as_json or out) and len(batch.projects) > RECORDS_LISTED:
        click.echo("For all of them, use --out or --json.", err=True)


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
    from bidwright.cli.terminal import progress
    from bidwright.duration import workflows
    from bidwright.presentation.blocks import receipt

    service = open_service()
    if file:
        service.check_trainable(name)
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            Output().show(_record_file(service, file, ReadOptions(), name), receipt)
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
    from bidwright.duration.intake import screening
    from bidwright.duration.views.training_data import screening_view
    from bidwright.schemas.screening import ScreeningRequest
    from bidwright.tables.reader import read_file

    if common.is_json(file):
        result = screening.screen(json_with(file, ScreeningRequest, {"population": population} if population else {}))
    else:
        result = ask(screening.screen, screening.read_survey(read_file(file, reading), population))
    output.show(result, screening_view)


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


def _record_file(
    service: DurationService,
    file: Path,
    reading: ReadOptions,
    model: str | None,
    as_of: date | None = None,
    columns: Path | None = None,
    target: str | None = None,
) -> Receipt:
    """Record the projects in a JSON file or a spreadsheet, whose reader is imported only if it is needed."""
    from bidwright.schemas.duration import DurationOutcomes

    if common.is_json(file):
        if as_of:
            raise click.UsageError("--as-of is for spreadsheets. In JSON, give each running project its running_on.")
        if target or columns:
            raise click.UsageError(
                "--target and --columns are for spreadsheets. In JSON, give duration_days or end_date."
            )
        return service.record(json_with(file, DurationOutcomes, {"model": model} if model else {}))

    from bidwright.duration.workflows import keep_words
    from bidwright.tables.reader import read_file

    name, column_map = required_model(model), given_map(columns)
    receipt = service.record_table(name, read_file(file, reading), column_map, as_of=as_of, target=target)
    if column_map and (version := keep_words(service, name, column_map)):
        click.echo(f"Version {version} is live. It is the same model, and also knows this map's new words.", err=True)
    return receipt
