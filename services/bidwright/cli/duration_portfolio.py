"""bidwright duration portfolio: the forecast for a programme as a whole."""

import gc
from datetime import date
from pathlib import Path
from typing import Any

import click

from bidwright.cli.common import FILE, Output, result_options, sheet_options
from bidwright.cli.duration_common import (
    ask,
    day_option,
    is_request,
    json_with,
    model_option,
    open_service,
    read_sheet,
    required_model,
    version_option,
)
from bidwright.tables.options import ReadOptions


@click.command(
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
        result = service.portfolio(json_with(file, PortfolioRequest, given | ({"as_of": as_of} if as_of else {})))
    else:
        required_model(given.get("model"))
        with validating():
            request = PortfolioRequest.model_validate(given | {"as_of": as_of})
        with collector_paused():
            result = service.portfolio(request)
            # A long ledger is a million objects, which are not worth searching for cycles as the command ends.
            gc.freeze()
    output.show(result, portfolio_view)
