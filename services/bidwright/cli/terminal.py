"""Notes, errors and progress, on standard error. Nothing is read as markup, so a user's text stays text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console

from bidwright.presentation.figures import plain
from bidwright.schemas.errors import MAX_LISTED_ERRORS, BidwrightError

messages = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def show_notes(notes: Iterable[str]) -> None:
    """What the reader of a sheet has to say. It goes to standard error, so that --json stays clean."""
    for note in notes:
        messages.print(plain(note))


def show_error(error: BidwrightError) -> None:
    if len(error.errors) < 2:
        messages.print(f"Error: {plain(error.detail)}")
        return
    cut_short = len(error.errors) == MAX_LISTED_ERRORS
    messages.print(f"Error: {'at least ' if cut_short else ''}{len(error.errors)} things are wrong.")
    for fault in error.errors:
        messages.print(plain(f"  {fault.field}: {fault.message}"))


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
