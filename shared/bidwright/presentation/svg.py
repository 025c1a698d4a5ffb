"""Draws charts for the HTML renderer."""

from collections.abc import Iterator
from itertools import pairwise, starmap

from markupsafe import Markup

from bidwright.presentation.charts import Area, Chart, Colour, Dot, Line, Marker, Plot, Row, Scale, Span, Threshold
from bidwright.presentation.figures import amount
from bidwright.presentation.markup import joined, small, tag

# In pixels: the height of a chart's row and of a line of ticks, and the top and height of each shape of span in a row.
_ROW, _TICKS = 28, 18
_SPANS = {"bar": (6, 16), "band": (8, 12), "upper": (3, 11), "lower": (15, 11)}


def chart(drawn: Chart) -> Markup:
    scale = drawn.scale or Scale.over(value for row in drawn.rows for value in row.extent)
    ticks = tag("svg", *_ticks(scale, y=12), height=_TICKS)
    foot = tag("tfoot", tag("tr", tag("td"), tag("td", ticks), tag("td", drawn.unit)), aria_hidden="true")
    table = tag(
        "table",
        tag("caption", drawn.caption, class_="unseen"),
        Markup('<colgroup><col class="names"><col><col class="figures"></colgroup>'),
        tag("tbody", *(_row(row, row.scale or scale) for row in drawn.rows)),
        None if all(row.scale for row in drawn.rows) else foot,
        class_="chart",
    )
    return joined(table, _legend(drawn.legend))


def _row(row: Row, scale: Scale) -> Markup:
    grid = [_upright(scale.at(tick), "grid" if tick else "zero") for tick in scale.ticks]
    marks = [_mark(mark, scale) for mark in row.marks]
    ticks = _ticks(scale, y=_ROW + 12) if row.scale else ()
    drawing = tag("svg", *grid, *marks, *ticks, height=_ROW + (_TICKS if row.scale else 0), aria_hidden="true")
    label = tag("th", row.label, small(row.note), scope="row")
    return tag("tr", label, tag("td", drawing), tag("td", row.figure, small(row.figure_note)))


def _mark(mark: Span | Dot | Threshold, scale: Scale) -> Markup:
    match mark:
        case Span():
            left, right = sorted([scale.at(mark.start), scale.at(mark.end)])
            top, height = _SPANS[mark.shape]
            return tag("rect", class_=mark.colour, x=f"{left}%", width=f"{right - left:.2f}%", y=top, height=height)
        case Dot():
            return tag("circle", class_=mark.colour, cx=f"{scale.at(mark.value)}%", cy=_ROW // 2, r=6)
        case Threshold():
            return _upright(scale.at(mark.value), "warm dashed")


def _upright(x: float, style: str) -> Markup:
    return Markup(f'<line class="{style}" x1="{x}%" x2="{x}%" y1="0" y2="{_ROW}"/>')


def plot(drawn: Plot) -> Markup:
    parts: list[Markup] = []
    for tick in drawn.y.scale.ticks:
        y, name = f"{100 - drawn.y.scale.at(tick)}%", amount(tick, 6)
        parts += [tag("line", class_="grid", x1=0, x2="100%", y1=y, y2=y), tag("text", name, x=-18, y=y, dy=4)]
    parts += [part for shape in drawn.shapes for part in _shape(shape, drawn)]
    parts += [tag("line", class_="zero", x1=0, x2="100%", y1="100%", y2="100%")]
    parts += _ticks(drawn.x.scale, drawn.height + 17)
    parts += [tag("text", drawn.x.label, x="50%", y=drawn.height + 36)]
    parts += [tag("text", drawn.y.label, class_="from-left", x=-28, y=-14)]
    picture = tag("svg", *parts, height=drawn.height, role="img", aria_label=drawn.caption)
    return joined(tag("div", picture, class_="plot"), _legend(drawn.legend))


def _shape(shape: Area | Line | Marker, on: Plot) -> Iterator[Markup]:
    def place(x: float, y: float) -> tuple[float, float]:
        return on.x.scale.at(x), round(100 - on.y.scale.at(y), 2)

    match shape:
        case Area():
            corners = " ".join("{:g},{:g}".format(*place(*corner)) for corner in shape.corners)
            # A polygon takes no percentages, so it is stretched from a square of 100.
            polygon = tag("polygon", class_="soft", points=corners)
            yield tag("svg", polygon, width="100%", height="100%", viewBox="0 0 100 100", preserveAspectRatio="none")
        case Line():
            style = f"{shape.colour} {'dashed' if shape.dashed else 'solid'}"
            for (x1, y1), (x2, y2) in pairwise(place(*point) for point in shape.points):
                yield tag("line", class_=style, x1=f"{x1}%", y1=f"{y1}%", x2=f"{x2}%", y2=f"{y2}%")
        case Marker():
            x, y = place(*shape.point)
            yield tag("circle", class_=shape.colour, cx=f"{x}%", cy=f"{y}%", r=10 if shape.label else 5)
            yield tag("text", shape.label, class_="pin", x=f"{x}%", y=f"{y}%", dy=4)


def _ticks(scale: Scale, y: int) -> list[Markup]:
    return [tag("text", amount(tick, 6), x=f"{scale.at(tick)}%", y=y) for tick in scale.ticks]


def _legend(entries: dict[Colour, str] | None) -> Markup | None:
    def entry(colour: Colour, meaning: str) -> Markup:
        swatch = tag("svg", tag("rect", class_=colour, width=11, height=11, rx=2), width=11, height=11)
        return tag("span", swatch, meaning)

    return tag("p", *starmap(entry, entries.items()), class_="legend", aria_hidden="true") if entries else None
