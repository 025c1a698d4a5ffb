"""Notes, errors and progress, on standard error. Nothing is read as markup, so a user's text stays text."""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rich.console import Console

from bidwright.presentation.figures import plain
from bidwright.schemas.errors import MAX_LISTED_ERRORS, BidwrightError
from bidwright.schemas.wording import Worded

messages = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def show_notes(notes: Iterable[str]) -> None:
    """What the reader of a sheet has to say. It goes to standard error, so that --json stays clean."""
    for note in notes:
        messages.print(plain(with_remedy(note, note.code, note.values) if isinstance(note, Worded) else note))


def show_error(error: BidwrightError) -> None:
    faults = [with_remedy(f"{each.field}: {each.message}", each.code, each.values or {}) for each in error.errors]
    if len(faults) < 2:
        messages.print(f"Error: {plain(faults[0] if faults else error.detail)}")
        return
    cut_short = len(error.errors) == MAX_LISTED_ERRORS
    messages.print(f"Error: {'at least ' if cut_short else ''}{len(error.errors)} things are wrong.")
    for fault in faults:
        messages.print(plain(f"  {fault}"))


def with_remedy(message: str, code: str, values: Mapping[str, Any]) -> str:
    """The message, followed by the option or the command that does what it advises, if there is one."""
    remedy = _remedies().get(code)
    return f"{message} {remedy.format_map(values)}" if remedy else message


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
