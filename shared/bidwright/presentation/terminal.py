"""Draws a view in a terminal. Nothing is read as markup, so a user's text stays text."""

from collections.abc import Callable, Iterable

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from bidwright.presentation.blocks import (
    Block,
    Cell,
    Chapter,
    Decision,
    Facts,
    Note,
    Points,
    Section,
    Suggestion,
    Table,
    Tiles,
    View,
    noted,
    shown,
)
from bidwright.presentation.charts import Chart
from bidwright.presentation.figures import plain

_TONES = {"plain": "bold", "good": "bold green", "doubt": "bold yellow", "bad": "bold red"}
_GAP = 2  # characters between columns


def show(view: View, amend: Callable[[str], str] = str) -> None:
    """Print the view. `amend` may add to each paragraph and listed point, as the commands add a finding's remedy."""
    console = Console(markup=False, highlight=False, emoji=False)
    with console:  # one write for the whole view
        _draw(console, [Note(view.title if view.subject else ""), Note(view.readers), *view.blocks], amend)


def _draw(console: Console, blocks: Iterable[Block], amend: Callable[[str], str]) -> None:
    def heading(text: str, style: str = "bold") -> None:
        console.print()
        console.print(plain(text), style=style)

    for block in shown(blocks):
        match block:
            case str():
                console.print(plain(amend(block)))
            case Note():
                console.print(plain(block.text), style="dim")
            case Points():
                items = rich.table.Table.grid(padding=(0, 1))
                for place, item in enumerate(block.items, 1):
                    style = "red" if item in block.grave else None
                    items.add_row(f"{place}." if block.numbered else "-", plain(amend(item)), style=style)
                console.print(items)
            case Facts():
                for name, value in block.values.items():
                    console.print(plain(f"{name}: {value}"), soft_wrap=block.verbatim)
            case Table():
                for part in block.split(_columns_that_fit(block, console.width)):
                    console.print(_table(part))
            case Chart():
                console.print(_table(Table.of(block)))
            case Suggestion():
                _draw(console, [Points([block.in_a_line])], amend)
            case Decision():
                heading(block.question, "dim")
                console.print(plain(block.headline), style=_TONES[block.tone])
                _draw(console, block.blocks, amend)
            case Tiles():
                _draw(console, block.decisions, amend)
            case Section():
                heading(block.title)
                _draw(console, [Note(block.lead), *block.blocks], amend)
            case Chapter():
                console.print()
                console.rule(Text(plain(block.title)), align="left")
                _draw(console, block.blocks, amend)


def _columns_that_fit(table: Table, width: int) -> int:
    """How many columns fit in the width beside the names, with no word or figure broken across lines."""
    columns = (" ".join(map(_cell, column)).split() for column in zip(table.header, *table.rows, strict=True))
    widths = [max(map(cell_len, words), default=0) + _GAP for words in columns]
    if sum(widths) <= width + _GAP:
        return len(widths)
    return max((width - sum(widths[: table.names])) // max(widths[table.names :], default=1), 1)


def _table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(table.header):
        drawn.add_column(plain(name), justify="right" if table.holds_figures(column) else "left", overflow="fold")
    for place, row in enumerate(table.rows):
        drawn.add_row(*map(_cell, row), style="bold" if place in table.marked else None)
    return drawn


def _cell(cell: Cell) -> str:
    parts = noted(cell)
    return plain(f"{parts.text} ({parts.note})" if parts.text and parts.note else parts.text or parts.note)
