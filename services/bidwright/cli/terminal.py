"""What commands print: results, notes, errors and progress. It adds the option or command that remedies a fault.

Nothing is read as markup, so a user's text stays text.
"""

import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from bidwright.presentation.figures import plain
from bidwright.schemas.errors import MAX_LISTED_ERRORS, BidwrightError
from bidwright.schemas.wording import Worded

if TYPE_CHECKING:
    from bidwright.presentation.blocks import View

messages = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


# A fault in one of these fields is shown under the option that gives it.
_READING_OPTIONS = {"date_order", "decimal", "encoding", "sheet"}
_OPTIONS = _READING_OPTIONS | {"as_of", "by", "covers", "since", "factors", "ignore", "population", "target", "trust"}


def show_view(view: "View") -> None:
    """Draw a result on standard output, with the remedy of each finding."""
    from bidwright.presentation.terminal import show

    show(view, with_remedy)


def show_notes(notes: Iterable[str]) -> None:
    """Print notes on how a file was read. They go to standard error, so that --json stays clean."""
    for note in notes:
        messages.print(plain(with_remedy(note)))


def show_error(error: BidwrightError, lead: str = "Error") -> None:
    faults = [f"{_as_option(each.field)}: {with_remedy(each.worded)}" for each in error.errors]
    if len(faults) < 2:
        messages.print(f"{lead}: {plain(faults[0] if faults else with_remedy(error.worded))}")
        return
    cut_short = len(error.errors) == MAX_LISTED_ERRORS
    messages.print(f"{lead}: {'at least ' if cut_short else ''}{len(error.errors)} things are wrong.")
    for fault in faults:
        messages.print(plain(f"  {fault}"))


def _as_option(field: str) -> str:
    return f"--{field.replace('_', '-')}" if field in _OPTIONS else field


def with_remedy(message: str) -> str:
    """The message, followed by the option or the command that does what it advises, if its code has one."""
    if isinstance(message, Worded) and (remedy := _remedies().get(message.code)):
        return f"{message} {remedy.format_map(_Placeholders(message.values))}"
    return message


class _Placeholders(dict[str, object]):
    """Values for a remedy. One that the message lacks, as a finding does, is written as in a usage line: MODEL."""

    def __missing__(self, name: str) -> str:
        return name.upper()


@cache
def _remedies() -> dict[str, str]:
    texts = (each.read_text(encoding="utf-8") for each in Path(__file__).with_name("remedies").glob("*.toml"))
    return {code: remedy for text in texts for code, remedy in tomllib.loads(text).items()}


@contextmanager
def progress() -> Iterator[Callable[..., None]]:
    """Gives `report(step, share_done=None)`: a bar on a terminal, and a line for each step in a log."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def report(step: str, share_done: float | None = None) -> None:
            if not messages.is_terminal and step != bar.tasks[0].description:
                messages.print(plain(step))
            bar.update(task, description=step, completed=share_done)

        yield report
