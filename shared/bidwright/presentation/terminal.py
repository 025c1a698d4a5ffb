"""Draws a view in a terminal. Nothing is read as markup, so a user's text stays text."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import zip_longest

import rich.table
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from bidwright.presentation.blocks import Block, Chapter, Decision, Facts, Note, Points, Section, Table, View, in_order
from bidwright.presentation.figures import plain

_TONES = {"plain": "bold", "good": "bold green", "doubt": "bold yellow", "bad": "bold red"}
_GAP = 2  # characters between columns
_NARROWEST = 2  # a Chinese character is this wide


def show(view: View, amend: Callable[[str], str] = str) -> None:
    """Print the view. `amend` may add to each paragraph and listed point, as the commands add a finding's remedy."""
    console = Console(markup=False, highlight=False, emoji=False)
    with console:  # one write for the whole view
        for _, block in in_order([Note(view.title if view.subject else ""), Note(view.readers), *view.blocks]):
            _draw(console, block, amend)


def _draw(console: Console, block: Block, amend: Callable[[str], str]) -> None:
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
                console.print(_table(part, console))
        case Decision():
            console.print(f"\n{plain(block.question)}", style="dim")
            console.print(plain(block.headline), style=_TONES[block.tone])
        case Chapter():
            console.print()
            console.rule(Text(plain(block.title)), align="left")
        case Section():
            console.print(f"\n{plain(block.title)}", style="bold")
            if block.lead:
                console.print(plain(block.lead), style="dim")


def _columns_that_fit(table: Table, width: int) -> int:
    """How many columns fit in the width beside the names, with no word or figure broken across lines."""
    columns = [[*map(plain, column)] for column in zip(table.header, *table.rows, strict=True)]
    widths = [_longest_word(column) + _GAP for column in columns]
    if sum(widths) <= width + _GAP:
        return len(widths)
    in_full = sum(max(map(cell_len, column)) + _GAP for column in columns[: table.names])
    for_names = max(sum(widths[: table.names]), min(in_full, width // 2))
    return max((width - for_names) // max(widths[table.names :], default=1), 1)


def _table(table: Table, console: Console) -> Segments:
    """The lines of a table. They are laid out here, since Rich's own tables are slow with thousands of cells."""
    rows = [[*map(plain, row)] for row in (table.header, *table.rows)]
    widths = _widths(list(zip(*rows, strict=True)), console.width - _GAP * (len(table.header) - 1))
    to_right = [table.holds_figures(column) for column in range(len(widths))]

    @cache
    def wrapped(text: str, width: int) -> list[str]:
        return [text] if cell_len(text) <= width else [line.plain.rstrip() for line in Text(text).wrap(console, width)]

    def drawn(row: list[str], *, bold: bool) -> Segment:
        lines = zip_longest(*map(wrapped, row, widths), fillvalue="")
        text = "".join((" " * _GAP).join(map(_padded, cells, widths, to_right)) + "\n" for cells in lines)
        return Segment(text, Style(bold=bold))

    rule = ("-" if console.options.ascii_only else "─") * (sum(widths) + _GAP * (len(widths) - 1))
    body = (drawn(row, bold=place in table.marked) for place, row in enumerate(rows[1:]))
    return Segments([drawn(rows[0], bold=True), Segment(rule + "\n"), *body])


def _widths(columns: Sequence[Sequence[str]], room: int) -> list[int]:
    """Each column's width. The widest are narrowed until all fit, and a word is broken only if nothing else will do."""
    widths = [max(map(cell_len, column)) for column in columns]
    for least in ([*map(_longest_word, columns)], [_NARROWEST] * len(columns)):
        while sum(widths) > room and (loose := [place for place, each in enumerate(widths) if each > least[place]]):
            widest = max(loose, key=widths.__getitem__)
            widths[widest] = max(min(widths[widest] - 1, room), least[widest])
    return widths


def _longest_word(column: Iterable[str]) -> int:
    return max(map(cell_len, " ".join(column).split()), default=0)


def _padded(text: str, width: int, to_right: bool) -> str:
    spaces = " " * (width - cell_len(text))
    return spaces + text if to_right else text + spaces
