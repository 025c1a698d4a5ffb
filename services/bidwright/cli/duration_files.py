"""The duration commands' files, in and out. Spreadsheet code is imported only for a spreadsheet."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidwright.cli import common
from bidwright.cli.duration_common import (
    given_map,
    json_with,
    required_model,
    with_notes,
)
from bidwright.schemas.duration import DurationOutcomes

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.schemas.records import Receipt
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.options import ReadOptions


def record_file(
    service: DurationService,
    file: Path,
    reading: ReadOptions,
    model: str | None,
    as_of: date | None = None,
    columns: Path | None = None,
    target: str | None = None,
) -> Receipt:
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


def screen_file(file: Path, reading: ReadOptions, population: int | None) -> ScreeningResult:
    from bidwright.duration.intake.screening import screen
    from bidwright.duration.sheets.survey import read_survey
    from bidwright.schemas.screening import ScreeningRequest
    from bidwright.tables.reader import read_file

    if common.is_json(file):
        return screen(json_with(file, ScreeningRequest, {"population": population} if population else {}))
    parsed = read_survey(read_file(file, reading), population)
    with with_notes(parsed).located():
        return screen(parsed.request)


def kept_factors(file: Path) -> list[str]:
    from bidwright.duration.sheets.survey import read_kept
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.reader import read_file

    return common.read_json(file, ScreeningResult).kept if common.is_json(file) else read_kept(read_file(file))
