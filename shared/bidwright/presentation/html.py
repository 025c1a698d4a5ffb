"""Draws a view as HTML: a part of a page, or a self-contained report that prints well."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Any

from markupsafe import Markup

from bidwright.presentation import svg
from bidwright.presentation.blocks import (
    Block,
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
from bidwright.presentation.charts import Chart, Plot
from bidwright.presentation.figures import day
from bidwright.presentation.markup import content_policy, joined, small, tag

Button = Callable[[Any], Markup]

STYLE = Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
_COLUMNS_ON_PAPER = 8
_REPORT = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
{title}
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>{body}</body>
</html>
""")


def report(view: View) -> str:
    """The view as a whole HTML document that loads nothing else."""
    readers = tag("span", view.readers, class_="readers") if view.readers else None
    eyebrow = tag("p", tag("span", view.kind if view.subject else "Bidwright"), readers, class_="eyebrow")
    masthead = tag("header", eyebrow, tag("h1", view.subject or view.kind), class_="masthead")
    colophon = tag("p", f"Written by Bidwright on {day(date.today())}.", class_="colophon")
    body = tag("main", masthead, fragment(view), colophon, class_="sheet")
    return str(_REPORT.format(policy=content_policy(STYLE), title=tag("title", view.title), style=STYLE, body=body))


def fragment(view: View, button: Button | None = None) -> Markup:
    """The view as part of a page, beneath its h1. `button` makes what goes beside a suggestion, from its subject."""
    stamp = tag("p", view.readers, class_="stamp") if view.readers else None
    return tag("div", stamp, _blocks(view.blocks, view.kind, 2, button), class_="view")


def _blocks(blocks: Iterable[Block], title: str, level: int, button: Button | None) -> Markup:
    """The blocks of one section. A screen reader announces its tables by `title`. Its headings are of this `level`."""
    return joined(*(_block(each, title, level, button) for each in shown(blocks)))


def _block(block: Block, title: str, level: int, button: Button | None) -> Markup:
    match block:
        case Note():
            return tag("p", block.text, class_="note")
        case Points():
            items = (tag("li", each, class_="grave" if each in block.grave else None) for each in block.items)
            return tag("ol" if block.numbered else "ul", *items, class_="points")
        case Facts():
            pairs = (tag("div", tag("dt", name), tag("dd", value)) for name, value in block.values.items())
            return tag("dl", *pairs, class_="verbatim" if block.verbatim else "facts")
        case Table():
            return joined(*(_table(part, title) for part in block.split(_COLUMNS_ON_PAPER)))
        case Chart():
            return svg.chart(block)
        case Plot():
            return svg.plot(block)
        case Suggestion():
            words = tag("div", tag("strong", block.title), tag("p", block.text), small(block.note))
            beside = button(block.subject) if button else None
            return tag("div", tag("span", block.gain, class_="gain"), words, beside, class_="suggestion")
        case Decision():
            head = tag("p", block.question, class_="eyebrow"), tag(f"h{level}", block.headline, class_="title")
            body = _blocks(block.blocks, block.question, level + 1, button)
            return tag("div", *head, body, class_=f"decision {block.tone}")
        case Tiles():
            return tag("div", _blocks(block.decisions, title, level, button), class_="tiles")
        case Section():
            heading = tag(f"h{level}", block.title, class_="title")
            lead = tag("p", block.lead, class_="lead") if block.lead else None
            body = _blocks(block.blocks, block.title, level + 1, button)
            if isinstance(block, Chapter):
                return tag("article", heading, body, class_="chapter")
            return tag("section", heading, lead, body, class_="block basis" if block.quiet else "block")
    return tag("p", block)


def _table(table: Table, label: str) -> Markup:
    styles = ["n" if table.holds_figures(column) else None for column in range(len(table.header))]
    names = zip(table.header, styles, strict=True)
    head = tag("tr", *(tag("th", name, scope="col", class_=style) if name else tag("td") for name, style in names))
    rows = []
    for place, row in enumerate(table.rows):
        cells = [
            tag("th", cell.text, small(cell.note), scope="row")
            if column == table.names - 1 and cell.text
            else tag("td", cell.text, small(cell.note), class_=styles[column])
            for column, cell in enumerate(map(noted, row))
        ]
        rows.append(tag("tr", *cells, class_="marked" if place in table.marked else None))
    drawn = tag("table", tag("thead", head), tag("tbody", *rows), class_="data")
    return tag("div", drawn, class_="scroll", tabindex=0, role="group", aria_label=label)
