"""The duration commands' files, in and out. Spreadsheet code is imported only for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from pydantic_core import from_json, to_json

from bidwright.cli import common
from bidwright.cli.common import Output
from bidwright.cli.duration_text import MOST_SHOWN, show_estimates
from bidwright.cli.terminal import messages, plain, show_notes
from bidwright.schemas.base import Schema
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes, EstimateRequest, EstimateResponse
from bidwright.schemas.errors import validating
from bidwright.serving.collector import collector_paused
from bidwright.workbench import reports

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.schemas.records import Receipt
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.parsed import Parsed
    from bidwright.tables.writer import OutputSheet

Request = TypeVar("Request", bound=Schema)

EXPLAINED_IN_A_REPORT = 50


def estimate_file(
    service: DurationService, file: Path, reading: ReadOptions, options: dict[str, Any], *, for_report: bool
) -> Iterator[EstimateResponse]:
    """A response for each batch of projects. `options` are fields of the request."""

    def estimate(request: EstimateRequest) -> EstimateResponse:
        request.explain |= for_report and len(request.projects) <= EXPLAINED_IN_A_REPORT
        return service.estimate(request)

    if common.is_json(file):
        yield estimate(_json_with(file, EstimateRequest, options))
        return

    from bidwright.duration.sheets.projects import read_projects
    from bidwright.tables.reader import read_file

    model = service.models.get(_required(options.get("model")), options.get("version"))
    # One version answers every batch, even if another is promoted meanwhile.
    fields = options | {"version": model.ref.version}
    for parsed in read_projects(read_file(file, reading), model.card.inputs, **fields):
        with _with_notes(parsed).located():
            response = estimate(parsed.request)
        yield response


def emit_estimates(responses: Iterable[EstimateResponse], output: Output) -> None:
    """Only the first batch is kept whole, so that a long table needs little memory."""
    first: list[EstimateResponse] = []
    pieces: list[bytes] = []
    count = 0

    def noted(response: EstimateResponse) -> EstimateResponse:
        nonlocal count
        count += len(response.estimates)
        if not first:
            first.append(response)
        if output.as_json:
            pieces.append(to_json(response.estimates)[1:-1])
        return response

    with collector_paused():
        if output.out:
            from bidwright.duration.sheets.projects import estimate_sheets

            common.save_sheets(output.out, estimate_sheets(map(noted, responses)))
        else:
            for response in responses:
                noted(response)

    if output.report:
        common.save(output.report, reports.estimates(first[0]).encode())
        if count > len(first[0].estimates):
            messages.print(f"The report draws on the first {len(first[0].estimates):,} of {count:,} projects.")
    if output.as_json:
        opening = first[0].model_dump_json(exclude={"estimates"}).encode().removesuffix(b"}")
        click.echo(b'%s,"estimates":[%s]}' % (opening, b",".join(pieces)))
    else:
        show_estimates(first[0])
        if count > MOST_SHOWN:
            rest = f"All are in {output.out}." if output.out else "For all of them, use --out or --json."
            messages.print(plain(f"These are the first {MOST_SHOWN} of {count:,} projects. {rest}"))


def record_file(
    service: DurationService,
    file: Path,
    reading: ReadOptions,
    model: str | None,
    as_of: date | None,
    target: str | None,
) -> Receipt:
    if common.is_json(file):
        if as_of:
            raise click.UsageError("--as-of is for spreadsheets. In JSON, give each running project its running_on.")
        if target:
            raise click.UsageError("--target is for spreadsheets. In JSON, give duration_days or end_date.")
        return service.record(_json_with(file, DurationOutcomes, {"model": model} if model else {}))

    from bidwright.duration.sheets.projects import read_outcomes
    from bidwright.tables.reader import read_file

    name = _required(model)
    parsed = read_outcomes(read_file(file, reading), service.recordable(name), model=name, as_of=as_of, target=target)
    with _with_notes(parsed).located():
        return service.record(parsed.request)


def records_sheet(projects: Sequence[DurationOutcome]) -> OutputSheet:
    from bidwright.tables.writer import OutputSheet

    inputs = list(dict.fromkeys(name for project in projects for name in project.inputs))
    spans = ["start_date", "end_date", "running_on", "duration_days"]
    rows = [
        [
            project.id,
            "running" if project.running_on else "finished",
            *(getattr(project, name) for name in spans),
            *map(project.inputs.get, inputs),
        ]
        for project in projects
    ]
    return OutputSheet("Projects", ["id", "status", *spans, *inputs], rows)


def screen_file(file: Path, reading: ReadOptions, population: int | None) -> ScreeningResult:
    from bidwright.duration.screening import screen
    from bidwright.duration.sheets.survey import read_survey
    from bidwright.schemas.screening import ScreeningRequest
    from bidwright.tables.reader import read_file

    if common.is_json(file):
        return screen(_json_with(file, ScreeningRequest, {"population": population} if population else {}))
    parsed = read_survey(read_file(file, reading), population)
    with _with_notes(parsed).located():
        return screen(parsed.request)


def kept_factors(file: Path) -> list[str]:
    from bidwright.duration.sheets.survey import read_kept
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.reader import read_file

    return common.read_json(file, ScreeningResult).kept if common.is_json(file) else read_kept(read_file(file))


def _json_with(file: Path, schema: type[Request], options: dict[str, Any]) -> Request:
    """The request in a JSON file, with the command's options in place of its own."""
    try:
        content = to_json(from_json(common.json_bytes(file)) | options)
    except (TypeError, ValueError):
        # It is no JSON object, and the schema says so best.
        content = common.json_bytes(file)
    with validating():
        return schema.model_validate_json(content)


def _with_notes(parsed: Parsed[Request]) -> Parsed[Request]:
    show_notes(parsed.notes)
    return parsed


def _required(model: str | None) -> str:
    if model is None:
        raise click.UsageError("Name the model with --model. `bidwright models list` shows them.")
    return model
