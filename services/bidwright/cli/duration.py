"""bidwright duration: how long will a project take?"""

import gc
from datetime import date
from pathlib import Path
from typing import Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, json_option, read_json, result_options, sheet_options
from bidwright.cli.duration_common import (
    ask,
    day_option,
    is_request,
    model_option,
    open_service,
    read_sheet,
    required_model,
    version_option,
)
from bidwright.cli.duration_estimate import estimate
from bidwright.cli.duration_record import record, retrain
from bidwright.cli.duration_train import columns, train
from bidwright.cli.ledger import add_ledger_commands
from bidwright.cli.track_records import contractors, merge, unmerge
from bidwright.tables.options import ReadOptions


@click.group(
    commands=[estimate, columns, train, record, retrain, contractors, merge, unmerge],
    epilog="""\b
Examples:
  bidwright duration estimate examples/duration-estimate.json
  bidwright duration columns past.xlsx
  bidwright duration train past.xlsx --name our-works""",
)
def duration() -> None:
    """Estimate how long projects will take, and train models on your own."""


@duration.command(
    epilog="""\b
Examples:
  bidwright duration portfolio examples/running-simulated.csv --model us-military-construction --report board.html
  bidwright duration portfolio --model our-works --out portfolio.xlsx --by region
  bidwright duration portfolio --model our-works --as-of 2026-06-30 --since 2025-12-31"""
)
@click.argument("file", type=FILE, required=False)
@model_option
@version_option
@click.option("--coverage", type=float, help="The chance that each range holds the outcome.  [default: 0.8]")
@click.option("--value", "value_input", metavar="INPUT", help="The input to add up, if not the model's cost.")
@click.option("--by", metavar="COLUMN", help="Give totals for each label in this column, such as the region.")
@day_option("--since", "Say what has changed on record since this day. By default the last quarter.")
@day_option("--as-of", "Make a past day's forecast again. With FILE: the day on which the table was true.")
@sheet_options
@result_options
def portfolio(file: Path | None, as_of: date | None, reading: ReadOptions, output: Output, **options: Any) -> None:
    """Forecast a programme as a whole: the projects in FILE or, with none, the running ones on record."""
    from bidwright.duration.views.portfolio import portfolio as portfolio_view
    from bidwright.schemas.errors import validating
    from bidwright.schemas.portfolio import PortfolioRequest
    from bidwright.serving.limits import collector_paused

    given = {name: value for name, value in options.items() if value is not None}
    service = open_service()
    if file and not is_request(file):
        sheet = read_sheet(service, file, reading, given, as_of=as_of, only_open=True, by=given.get("by"))
        result = ask(service.portfolio, sheet.request(PortfolioRequest, **given))
    elif file:
        result = service.portfolio(read_json(file, PortfolioRequest, given | ({"as_of": as_of} if as_of else {})))
    else:
        required_model(given.get("model"))
        with validating():
            request = PortfolioRequest.model_validate(given | {"as_of": as_of})
        with collector_paused():
            result = service.portfolio(request)
            # A long ledger is a million objects, which are not worth searching for cycles as the command ends.
            gc.freeze()
    output.show(result, portfolio_view)


@duration.command(
    epilog="""\b
Examples:
  bidwright duration records our-works
  bidwright duration records our-works --out projects.xlsx"""
)
@click.argument("name")
@json_option
@click.option("--out", type=NewFile(".xlsx", ".csv", ".json"), help="Export a copy, to edit and give to `record`.")
def records(name: str, as_json: bool, out: Path | None) -> None:
    """List or export the projects recorded under the model NAME."""
    from bidwright.duration.sheets.templates import records_sheet
    from bidwright.duration.views.training_data import RECORDS_LISTED, records_view

    batch = open_service().recorded(name, to_edit=bool(out))
    if out:
        common.save_copy(out, batch, lambda: [records_sheet(batch.projects, batch.edit_of)])
    if as_json or not out:
        Output(as_json).show(batch, records_view)
    if not (as_json or out) and len(batch.projects) > RECORDS_LISTED:
        click.echo("For all of them, use --out or --json.", err=True)


add_ledger_commands(duration)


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
        result = screening.screen(read_json(file, ScreeningRequest, {"population": population} if population else {}))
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
