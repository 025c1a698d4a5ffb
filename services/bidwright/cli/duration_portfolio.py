"""bidwright duration portfolio."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, Output, result_options, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    json_with,
    model_option,
    open_service,
    required_model,
    with_notes,
)

if TYPE_CHECKING:
    from bidwright.tables.options import ReadOptions


@click.command(
    epilog="""\b
Examples:
  bidwright duration portfolio examples/running-simulated.csv --model us-military-construction --report board.html
  bidwright duration portfolio --model our-works --out portfolio.xlsx"""
)
@click.argument("file", type=FILE, required=False)
@model_option
@click.option("--version", type=click.IntRange(1, 1_000_000), help="A version of the model other than the live one.")
@click.option("--coverage", type=float, help="The chance that each range holds the outcome.  [default: 0.8]")
@click.option("--value", "value_input", metavar="INPUT", help="The input to add up, if not the model's cost.")
@as_of_option
@sheet_options
@result_options
def portfolio(file: Path | None, as_of: date | None, reading: ReadOptions, output: Output, **options: Any) -> None:
    """Forecast a programme as a whole: the projects in FILE or, with none, the running ones on record."""
    from bidwright.duration.views import portfolio as views
    from bidwright.schemas.errors import validating
    from bidwright.schemas.portfolio import PortfolioRequest
    from bidwright.tables.parsed import Parsed, Places

    given = {name: value for name, value in options.items() if value is not None}
    service = open_service()
    if file and not common.is_json(file):
        from bidwright.duration.sheets.projects import read_projects
        from bidwright.tables.reader import read_file

        card = service.models.get(required_model(given.get("model")), given.get("version")).card
        table = read_projects(read_file(file, reading), card.inputs, card.column_map, as_of=as_of, only_open=True)
        parsed = table.request(PortfolioRequest, **given)
    elif as_of:
        raise click.UsageError("--as-of is for spreadsheets. In JSON and on record, each project has its own report.")
    elif file:
        parsed = Parsed(json_with(file, PortfolioRequest, given), Places(), [])
    else:
        required_model(given.get("model"))
        with validating():
            parsed = Parsed(PortfolioRequest.model_validate(given), Places(), [])
    with with_notes(parsed).located():
        result = service.portfolio(parsed.request)
    output.show(result, views.portfolio)
