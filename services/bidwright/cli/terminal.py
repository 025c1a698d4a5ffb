"""Output for a person. Nothing printed here is read as markup, so a user's text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from bidwright.presentation import figures
from bidwright.schemas.base import Finding
from bidwright.schemas.errors import MAX_LISTED_ERRORS, BidwrightError

console = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

_FIGURE = re.compile(r"[-+]?\d[\d,.]*%?|-|")


def plain(value: object) -> str:
    return "" if value is None else figures.plain(value)


def heading(text: str) -> None:
    console.print()
    console.print(plain(text), style="bold")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a table. Columns of figures are set to the right."""
    cells = [[plain(cell) for cell in row] for row in rows]
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(header):
        numeric = all(_FIGURE.fullmatch(row[place]) for row in cells)
        drawn.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        drawn.add_row(*row)
    if title:
        heading(title)
    console.print(drawn)


def show_findings(findings: Sequence[Finding[Any]], title: str = "Findings") -> None:
    if findings:
        heading(title)
        listed = Table.grid(padding=(0, 1))
        for finding in findings:
            listed.add_row("-", plain(finding.message))
        console.print(listed)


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
