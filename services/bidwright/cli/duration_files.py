"""The duration commands' files, in and out. Spreadsheet code is imported only for a spreadsheet."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidwright.cli import common
from bidwright.cli.duration_common import (
    json_with,
    required_model,
    with_notes,
)
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.schemas.records import Receipt
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.writer import OutputSheet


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
        return service.record(json_with(file, DurationOutcomes, {"model": model} if model else {}))

    from bidwright.duration.sheets.projects import read_outcomes
    from bidwright.tables.reader import read_file

    name = required_model(model)
    parsed = read_outcomes(read_file(file, reading), service.recordable(name), model=name, as_of=as_of, target=target)
    with with_notes(parsed).located():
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
        return screen(json_with(file, ScreeningRequest, {"population": population} if population else {}))
    parsed = read_survey(read_file(file, reading), population)
    with with_notes(parsed).located():
        return screen(parsed.request)


def kept_factors(file: Path) -> list[str]:
    from bidwright.duration.sheets.survey import read_kept
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.reader import read_file

    return common.read_json(file, ScreeningResult).kept if common.is_json(file) else read_kept(read_file(file))
