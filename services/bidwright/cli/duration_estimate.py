"""bidwright duration estimate: forecasts for single projects."""

from __future__ import annotations

import gc
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, Output, result_options, sheet_options
from bidwright.cli.duration_common import (
    as_of_option,
    ask,
    is_request,
    model_option,
    open_service,
    pairs,
    read_sheet,
    version_option,
)

if TYPE_CHECKING:
    from bidwright.duration.sheets.projects import ProjectSheet
    from bidwright.presentation.blocks import View
    from bidwright.schemas.duration import EstimateResponse
    from bidwright.tables.options import ReadOptions

EXPLAINED_IN_A_REPORT = 50
MOST_PRINTED = 100


@click.command(
    epilog="""\b
Examples:
  bidwright duration estimate examples/duration-estimate.json --explain
  bidwright duration estimate new-projects.xlsx --model our-works --out estimates.xlsx"""
)
@click.argument("file", type=FILE)
@model_option
@version_option
@click.option("--stage", type=click.Choice(["planning", "initial-design"]), help="For a model trained in stages.")
@click.option("--coverage", type=float, help="The chance that the interval holds the duration.  [default: 0.8]")
@click.option("--confidence", type=float, multiple=True, help="A chance, such as 0.8, to get the time that it needs.")
@click.option("--explain", flag_value=True, default=None, help="Show the days that each input adds or takes away.")
@click.option("--match", metavar="HEADER=INPUT", multiple=True, help="The input that a column gives. Repeatable.")
@as_of_option
@sheet_options
@result_options
def estimate(
    file: Path, as_of: date | None, match: tuple[str, ...], reading: ReadOptions, output: Output, **options: Any
) -> None:
    """Estimate the projects in FILE, a spreadsheet or JSON."""
    from bidwright.schemas.duration import EstimateRequest

    gc.disable()  # a long table makes millions of objects, and no cycles
    click.get_current_context().call_on_close(gc.enable)
    options["confidence"] = list(options["confidence"]) or None
    given = {name: value for name, value in options.items() if value is not None}
    service = open_service()

    def answer(request: EstimateRequest) -> EstimateResponse:
        request.explain |= output.report is not None and len(request.projects) <= EXPLAINED_IN_A_REPORT
        return service.estimate(request)

    if not is_request(file):
        sheet = asked = read_sheet(
            service, file, replace(reading, is_packed=True), given, as_of=as_of, matches=pairs(match)
        )
        if not (output.as_json or given.get("explain")):
            from bidwright.duration.sheets.long_tables import to_ask

            asked = to_ask(sheet, service.models.get(given["model"], given["version"]), given)
        _show_estimates((ask(answer, batch) for batch in asked.batches(**given)), output, replace(sheet, own=asked.own))
    elif match:
        raise click.UsageError("--match is for spreadsheets. In JSON, give each input under its own name.")
    elif as_of:
        raise click.UsageError("--as-of is for spreadsheets. In JSON, give each running project its progress.")
    else:
        _show_estimates([answer(common.read_json(file, EstimateRequest, given))], output, None)


def _show_estimates(responses: Iterable[EstimateResponse], output: Output, sheet: ProjectSheet | None) -> None:
    """Print and save the estimates. Only the first batch is kept whole, so that a long table needs little memory."""
    from pydantic_core import to_json

    from bidwright.cli.terminal import show_notes, show_view
    from bidwright.duration.views.estimates import MOST_LISTED, estimates

    first: list[EstimateResponse] = []
    pieces: list[bytes] = []

    def noted(response: EstimateResponse) -> EstimateResponse:
        if not first:
            first.append(response)
        first[0].findings = first[0].findings or response.findings
        if output.as_json:
            pieces.append(to_json(response.estimates)[1:-1])
        return response

    if output.out:
        from bidwright.duration.sheets.estimates import estimate_sheets

        own = sheet.own if sheet else None
        common.save_sheets(output.out, estimate_sheets(map(noted, responses), own, output.out.suffix))
    else:
        for response in responses:
            noted(response)
    count = len(sheet.kept if sheet else first[0].estimates)

    def view(most: int) -> View:
        drawn = estimates(first[0], most=most)
        is_whole = count == len(first[0].estimates)
        return drawn if is_whole else replace(drawn, subject=f"the first {drawn.subject}, of {count:,}")

    if output.report:
        from bidwright.presentation import html

        common.save(output.report, html.report(view(MOST_LISTED)).encode())
        if count > len(first[0].estimates):
            show_notes([f"The report draws on the first {len(first[0].estimates):,} of {count:,} projects."])
    if output.as_json:
        opening = first[0].model_dump_json(exclude={"estimates"}).encode().removesuffix(b"}")
        click.echo(b'%s,"estimates":[%s]}' % (opening, b",".join(pieces)))
    else:
        show_view(view(MOST_PRINTED))
        if count > MOST_PRINTED:
            rest = f"The rest are in {output.out}." if output.out else "For the rest, use --out or --json."
            show_notes([f"These are the first {MOST_PRINTED} of {count:,} projects. {rest}"])
        if sheet and output.out:
            show_notes([sheet.summary])
