"""What the duration commands share. Nothing heavy is imported at the top."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bidwright.cli import common
from bidwright.cli.common import Request

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.duration.sheets.projects import ProjectSheet
    from bidwright.schemas.column_map import ColumnMap
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.parsed import Parsed

Response = TypeVar("Response")


def _as_date(_context: click.Context, _option: click.Parameter, moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def day_option(name: str, about: str) -> Callable[[common.Command], common.Command]:
    return click.option(name, type=click.DateTime(["%Y-%m-%d"]), callback=_as_date, metavar="YYYY-MM-DD", help=about)


as_of_option = day_option("--as-of", "The day on which the table was true. By default its last start or finish.")
target_option = click.option(
    "--target", metavar="COLUMN", help="The column that holds the duration, if it has another name."
)
columns_option = click.option(
    "--columns", type=common.FILE, metavar="MAP", help="A map from `duration columns`, to obey."
)
model_option = click.option("--model", metavar="NAME", help="The model. A JSON file may name it instead.")
version_option = click.option(
    "--version", type=click.IntRange(1, 1_000_000), help="A version of the model other than the live one."
)


def open_service() -> DurationService:
    from bidwright.duration.service import DurationService

    return DurationService(common.open_store())


def pairs(typed: Iterable[str]) -> dict[str, str]:
    """An option's values, each written as NAME=VALUE."""
    parts = [each.rpartition("=") for each in typed]
    if lacking := [value for _, sign, value in parts if not sign]:
        raise click.BadParameter(f"'{lacking[0]}' has no '='.")
    return {name.strip(): value.strip() for name, _, value in parts}


def is_request(file: Path) -> bool:
    """Whether a file is a request in JSON, and not a table. A JSON list of objects is a table."""
    if not common.is_json(file):
        return False
    with file.open("rb") as opened:
        return not opened.read(400).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")


def given_map(file: Path | None) -> ColumnMap | None:
    from bidwright.duration.sheets.column_map import read_map

    return read_map(file.name, file.read_bytes()) if file else None


def ask(service_call: Callable[[Request], Response], parsed: Parsed[Request]) -> Response:
    """Show the notes on a request's sheet, and send the request. A fault is reported at its cell."""
    with common.from_sheets(parsed) as request:
        return service_call(request)


def required_model(model: str | None) -> str:
    if model is None:
        raise click.UsageError("Name the model with --model. `bidwright models list` shows them.")
    return model


def read_sheet(
    service: DurationService, file: Path, reading: ReadOptions, given: dict[str, Any], **how: Any
) -> ProjectSheet:
    """Read a spreadsheet by the inputs and the map of the `given` model, and pin that model's version in `given`."""
    from bidwright.duration.sheets.projects import read_projects
    from bidwright.tables.reader import read_file

    model = service.models.get(required_model(given.get("model")), given.get("version"))
    # One version answers every batch, even if another is promoted meanwhile.
    given["version"] = model.ref.version
    return read_projects(read_file(file, reading), model.card.inputs, model.card.column_map, **how)
