"""Reads tenders from a command's files, and reports their faults at the file and the cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bidwright.cli.common import from_sheets, is_json, read_json, request_bytes

if TYPE_CHECKING:
    from bidwright.schemas.contractors import LotsRequest, RankRequest
    from bidwright.schemas.contractors.tender import AnyTender
    from bidwright.tables.options import ReadOptions

AnyLots = TypeVar("AnyLots", bound="LotsRequest")


@contextmanager
def read_tender(files: Sequence[Path], reading: ReadOptions, schema: type[AnyTender]) -> Iterator[AnyTender]:
    """The tender in one JSON file or in any number of spreadsheets."""
    if any(map(is_json, files)):
        if len(files) > 1:
            raise click.UsageError("Give one JSON file, or only spreadsheets.")
        from bidwright.contractor_bfpm.tender.checks import parsed

        yield parsed(schema, request_bytes(files[0], schema))
        return
    from bidwright.contractor_bfpm.sheets import tender
    from bidwright.tables.reader import read_file

    sheets = [sheet for file in files for sheet in read_file(file, reading)]
    with from_sheets(tender.read_tender(sheets, schema)) as request:
        yield request


@contextmanager
def read_lots(files: Sequence[Path], reading: ReadOptions, schema: type[AnyLots], **options: Any) -> Iterator[AnyLots]:
    """The lots in a file each, or in one JSON request. The options that were given replace that request's."""
    from pydantic import RootModel

    from bidwright.schemas.errors import validating
    from bidwright.tables.parsed import Places

    given = {name: value for name, value in options.items() if value is not None}
    whole: Any = read_json(files[0], RootModel[Any]).root if len(files) == 1 and is_json(files[0]) else None
    lots = [] if isinstance(whole, dict) and "lots" in whole else list(_each_lot(files, reading))
    with validating():
        request = schema.model_validate(({"lots": [lot for lot, _ in lots]} if lots else whole) | given)
    with Places(keyed={f"lots[{index}]": place_of for index, (_, place_of) in enumerate(lots)}).located():
        yield request


def _each_lot(files: Sequence[Path], reading: ReadOptions) -> Iterator[tuple[RankRequest, Callable[[str], str]]]:
    """Each lot in the order of the files, with how to find a field's place in them."""
    from bidwright.contractor_bfpm.sheets import tender
    from bidwright.schemas.contractors import RankRequest
    from bidwright.tables.parsed import Places
    from bidwright.tables.reader import read_file

    spreadsheets = {file: read_file(file, reading) for file in files if not is_json(file)}
    by_first_sheet = {sheets[0]: sheets for sheets in tender.split_lots(list(spreadsheets.values()))}
    for file in files:
        if is_json(file):
            places = Places({"body": file.name})
            with places.located():
                lot = read_json(file, RankRequest)
            yield lot, places.nearest
        elif sheets := by_first_sheet.get(spreadsheets[file][0]):
            parsed = tender.read_tender(sheets, RankRequest)
            with from_sheets(parsed) as lot:
                yield lot, parsed.places.nearest
