"""What a view is made of. A plain string is a paragraph, and an empty one or None is left out."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from bidwright.presentation.charts import Chart, Plot
from bidwright.presentation.figures import Figure
from bidwright.schemas.base import Finding
from bidwright.tables.writer import OutputSheet

Tone = Literal["plain", "good", "doubt", "bad"]


@dataclass(frozen=True)
class Note:
    """Small print."""

    text: str


@dataclass(frozen=True)
class Points:
    """A list with bullets or numbers."""

    items: Sequence[str]
    numbered: bool = False
    grave: Collection[str] = ()  # the items that stand out


@dataclass(frozen=True)
class Facts:
    """A few named values. `verbatim` ones, such as digests, are set so that they can be copied whole."""

    values: dict[str, str]
    verbatim: bool = False


@dataclass(frozen=True)
class Noted:
    """A cell with small print beneath its text."""

    text: str
    note: str

    def __str__(self) -> str:
        """The cell on one line."""
        return f"{self.text} ({self.note})" if self.text and self.note else self.text or self.note


Cell = str | Noted


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. Columns of figures are set to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    marked: Collection[int] = ()  # the places of the rows that stand out
    names: int = 1  # how many of the first columns say what a row is

    def holds_figures(self, column: int) -> bool:
        texts = (noted(row[column]).text for row in self.rows)
        return column >= self.names and all(isinstance(text, Figure) or not text for text in texts)

    def split(self, most: int) -> Iterator[Table]:
        """Tables of at most so many columns beside the names, since a tender can have hundreds of bidders."""
        for start in range(self.names, max(len(self.header), self.names + 1), most):
            names, part = slice(self.names), slice(start, start + most)
            rows = [[*row[names], *row[part]] for row in self.rows]
            yield replace(self, header=[*self.header[names], *self.header[part]], rows=rows)


@dataclass(frozen=True)
class Suggestion:
    """Something that the reader could do. A page can put a button beside it, made from `subject`."""

    gain: str
    title: str
    text: str
    note: str = ""
    subject: object = None


@dataclass(frozen=True)
class Decision:
    """A question and its answer, which a view leads with."""

    question: str
    headline: str
    blocks: Sequence[Block] = ()
    tone: Tone = "plain"


@dataclass(frozen=True)
class Tiles:
    """Several answers in brief, side by side."""

    decisions: Sequence[Decision]


@dataclass(frozen=True)
class Section:
    """Blocks under a title. It is left out when none of them has anything to show."""

    title: str
    blocks: Sequence[Block]
    lead: str = ""
    quiet: bool = False


class Chapter(Section):
    """A part of a long document, which starts a new page in print."""


Block: TypeAlias = str | Note | Points | Facts | Table | Chart | Plot | Suggestion | Decision | Tiles | Section | None


@dataclass(frozen=True)
class View:
    """A result in words, tables and charts, which any of the renderers can draw."""

    kind: str  # such as "Ranking of bids"
    blocks: Sequence[Block]
    subject: str | None = None  # such as the project's name
    readers: str = ""  # who may see it; printed on every page
    data: Sequence[OutputSheet] = ()  # rows for further work: a workbook's first sheets, and all of a CSV file

    @property
    def title(self) -> str:
        return f"{self.kind}: {self.subject}" if self.subject else self.kind


def noted(cell: Cell) -> Noted:
    return cell if isinstance(cell, Noted) else Noted(cell, "")


def shown(blocks: Iterable[Block]) -> list[Block]:
    """The blocks that have something to show."""
    return [block for block in blocks if _has_content(block)]


def _has_content(block: Block) -> bool:
    match block:
        case Section():
            return any(map(_has_content, block.blocks))
        case Note(content) | Points(content) | Facts(content) | Table(rows=content) | Chart(rows=content):
            return bool(content)
    return bool(block)


def in_order(blocks: Iterable[Block], topic: str = "") -> Iterator[tuple[str, Block]]:
    """Every block that is shown, in reading order and with its topic, for a renderer that neither nests nor draws.

    A decision or a section is followed by what it holds. A chart becomes a table, and a suggestion a listed point.
    """
    for block in shown(blocks):
        match block:
            case Decision(own_topic) | Section(own_topic):
                yield own_topic, block
                yield from in_order(block.blocks, own_topic)
            case Tiles():
                yield from in_order(block.decisions, topic)
            case Chart():
                rows = [[Noted(row.label, row.note), Noted(row.figure, row.figure_note)] for row in block.rows]
                yield topic, Table([block.caption, block.unit], rows)
            case Suggestion():
                yield topic, Points([f"{block.title} ({block.gain}). {block.text} {block.note}"])
            case _:
                yield topic, block


def findings(
    found: Sequence[Finding[str]], title: str = "What to know before relying on it", grave: Collection[str] = ()
) -> Section:
    """A section that lists a result's findings. Those whose code is in `grave` stand out."""
    messages = [finding.worded for finding in found]
    return Section(title, [Points(messages, grave={each.message for each in found if each.code in grave})])


def basis(*blocks: Block) -> Section:
    """The closing section, which says what model and data a result rests on."""
    return Section("What this rests on", blocks, quiet=True)
