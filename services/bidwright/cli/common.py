"""What commands share: their files, their options and their output. Nothing heavy is imported at the top."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bidwright import trainer
from bidwright.tables.options import ReadOptions

if TYPE_CHECKING:
    from pydantic import BaseModel

    from bidwright.presentation.blocks import View
    from bidwright.schemas.base import Schema
    from bidwright.store.store import Store
    from bidwright.tables.parsed import Parsed
    from bidwright.tables.writer import OutputSheet

Model = TypeVar("Model", bound="BaseModel")
Request = TypeVar("Request", bound="Schema")
Command = Callable[..., Any]

NO_PYTORCH = "Training needs PyTorch. In Bidwright's folder, run: pip install '.[train]'"


class NewFile(click.Path):
    """A file to write with `save`. It is checked before the work is done, and gives its command --force."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(str(super().convert(value, param, ctx)))
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            self.fail(f"The name must end in {' or '.join(self.suffixes)}.", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"There is no folder '{path.parent}'.", param, ctx)
        _refuse_overwriting(path)
        return path


_FORCE = click.Option(
    ["--force"],
    is_flag=True,
    is_eager=True,  # so that it is known by the time that a NewFile is checked
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(force=given),
    help="Replace a file that is not an earlier result of this command.",
)


def with_force(command: click.Command) -> click.Command:
    """Add --force to each command, here and beneath, that writes a file."""
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        with_force(each)
    if _FORCE not in command.params and any(isinstance(each.type, NewFile) for each in command.params):
        command.params.append(_FORCE)
    return command


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SHEET_FILE = NewFile(".xlsx", ".csv")

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON, exactly as the API would."
)
report_option = click.option(
    "--report", type=NewFile(".html", ".htm"), help="Write a printable page to this .html file."
)


@dataclass(frozen=True)
class Output:
    """Where a command's result goes: the terminal or JSON, and any workbook or report."""

    as_json: bool = False
    out: Path | None = None
    report: Path | None = None

    def show(self, result: Model, view_of: Callable[[Model], View]) -> None:
        """Write the files that were asked for, and print the result. Each renderer is imported only if it draws."""
        view = cache(lambda: view_of(result))
        if self.out:
            from bidwright.presentation import workbook

            save_sheets(self.out, workbook.sheets(view()))
        if self.report:
            from bidwright.presentation import html

            save(self.report, html.report(view()).encode())
        if self.as_json:
            click.echo(result.model_dump_json())
        else:
            from bidwright.cli.terminal import show_view

            show_view(view())


def result_options(command: Command) -> Command:
    """Adds --json, --out and --report, and passes them as `output`."""

    @json_option
    @click.option("--out", type=SHEET_FILE, help="Write the result to this .xlsx or .csv file.")
    @report_option
    @wraps(command)
    def with_output(*, as_json: bool, out: Path | None, report: Path | None, **rest: Any) -> Any:
        given = [each for value in rest.values() for each in (value if isinstance(value, tuple) else (value,))]
        if out and out.exists() and any(isinstance(each, Path) and out.samefile(each) for each in given):
            raise click.UsageError(f"--out would overwrite the input '{out}'. Give another name.")
        return command(output=Output(as_json, out, report), **rest)

    return with_output


def sheet_options(command: Command) -> Command:
    """Adds the options that settle an ambiguous spreadsheet, and passes them as `reading`."""

    @click.option(
        "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read a date such as 03/04/2020."
    )
    @click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read a number such as 1.234.")
    @click.option("--encoding", help="The encoding of a CSV file, such as cp950, if it is misread.")
    @click.option("--sheet", help="The sheet to read, in a workbook with several.")
    @wraps(command)
    def with_reading(*, date_order: Any, decimal: Any, encoding: str | None, sheet: str | None, **rest: Any) -> Any:
        return command(reading=ReadOptions(date_order, decimal, encoding, sheet), **rest)

    return with_reading


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def request_bytes(path: Path, schema: type[BaseModel]) -> bytes:
    """The JSON request in a file, as UTF-8. From a project that the workbench saved, the part that fits `schema`."""
    import json

    from bidwright.schemas.errors import Malformed

    content = path.read_bytes()
    try:
        # Notepad and PowerShell save JSON with a byte-order mark, or as UTF-16.
        content = content.decode(json.detect_encoding(content)).encode()
    except UnicodeError:
        raise Malformed.at(path.name, "Save this JSON file as UTF-8.") from None
    if b'"bidwright_project"' not in content:
        return content
    from bidwright.workbench.projects.saved import request_in

    return request_in(content, schema)


def read_json(path: Path, schema: type[Model], options: dict[str, Any] | None = None) -> Model:
    """The request in a JSON file, with any of the command's options in place of its own."""
    from pydantic_core import from_json, to_json

    from bidwright.schemas.errors import validating

    content = request_bytes(path, schema)
    if options:
        with suppress(TypeError, ValueError):  # It is no JSON object, and the schema says so best.
            content = to_json(from_json(content) | options)
    with validating():
        return schema.model_validate_json(content)


@contextmanager
def from_sheets(parsed: Parsed[Request]) -> Iterator[Request]:
    """Print the notes on how a request was read, and give it. A fault raised in the block is reported at its cell."""
    from bidwright.cli.terminal import show_notes

    show_notes(parsed.notes)
    with parsed.located():
        yield parsed.request


def save(path: Path, content: bytes | Iterable[bytes], *, is_result: bool = True) -> None:
    """Write the whole file or leave it as it was. Only its owner may read it, since it may hold bids."""
    from tempfile import mkstemp

    _refuse_overwriting(path)
    handle, draft = mkstemp(".part", ".", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    if is_result:
        with suppress(OSError):  # with no home to write in, replacing the file will just need --force
            note, digest = _note_on(path)
            note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            note.write_bytes(digest)
    click.echo(f"Wrote {path}", err=True)


def save_sheets(path: Path, sheets: Sequence[OutputSheet], *, is_result: bool = True) -> None:
    from bidwright.tables.writer import in_parts

    save(path, in_parts(sheets, path.suffix), is_result=is_result)


def save_copy(path: Path, content: BaseModel, sheets: Callable[[], Sequence[OutputSheet]]) -> None:
    """Save something that is to be edited and read back: as JSON or as its sheets, by the ending of the name."""
    if is_json(path):
        save(path, content.model_dump_json(indent=1).encode())
    else:
        save_sheets(path, sheets())


def save_template(path: Path, sheets: Sequence[OutputSheet]) -> None:
    """Save sheets that are to be filled in, which no later run replaces without --force."""
    save_sheets(path, sheets, is_result=False)


def _refuse_overwriting(path: Path) -> None:
    """Refuse a file that exists, unless --force is given or the file is still as this command wrote it."""
    if not path.exists() or click.get_current_context().meta.get("force"):
        return
    with suppress(OSError):
        note, digest = _note_on(path)
        if note.read_bytes() == digest:
            return
    raise click.UsageError(
        f"'{path}' already exists, and is not an unchanged result of this command. "
        "Give another name, or --force to overwrite it."
    )


def _note_on(path: Path) -> tuple[Path, bytes]:
    """Where to note that this command wrote the file, and what to note: a digest of the command and the content.

    A CSV file has no room for a mark, and a mark would outlive a person's edits. So it is in the user's state folder.
    """
    from hashlib import file_digest, sha256

    from platformdirs import user_state_path

    command = click.get_current_context().command_path
    with path.open("rb") as file:
        digest = file_digest(file, lambda: sha256(command.encode())).digest()
    return user_state_path("bidwright") / "written" / sha256(os.fsencode(path.resolve())).hexdigest(), digest


def open_store() -> Store:
    from bidwright.serving.settings import Settings
    from bidwright.store.store import Store

    store = Store.open(Settings.from_environment().database)
    click.get_current_context().call_on_close(store.close)
    store.database.pin_generation()
    return store


@contextmanager
def needs_training() -> Iterator[None]:
    if not trainer.is_installed():
        raise click.ClickException(NO_PYTORCH)
    yield
