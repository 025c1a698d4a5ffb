"""The charts of an estimate. Times are drawn in months."""

from collections.abc import Sequence
from typing import NamedTuple

from bidwright.presentation.charts import PERCENT, Area, Axis, Chart, Colour, Dot, Line, Marker, Plot, Row, Scale, Span
from bidwright.presentation.figures import Figure, amount, chance, counted, months, number, sentence
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import BAND_LABELS, DurationDriver, Estimate

DRIVERS_DRAWN, WORDS_NAMED, LONGEST_VALUE = 10, 5, 60
# The far tail, or a far deadline, would squeeze all the rest into a corner.
LAST_CHANCE_DRAWN, FARTHEST_DEADLINE = 0.965, 1.5
# In place of the chance of a date that had passed at the report, which "under 1%" would leave open.
MISSED = Figure("missed", 0)


class Deadline(NamedTuple):
    name: str
    days: float
    chance: float
    shown: Figure
    """The chance as it is written."""


def percent(share: float) -> Figure:
    """A chance that the user chose, as a percentage with up to two decimals: 0.975 is written 97.5%."""
    return Figure(f"{amount(100 * share)}%", share)


def curve(estimate: Estimate, coverage: float, deadlines: Sequence[Deadline]) -> Plot | None:
    """The chance of having finished by each time."""
    if not estimate.curve:
        return None
    tail = (1 - coverage) / 2
    known = [(each.days, each.probability) for each in estimate.curve if each.probability <= LAST_CHANCE_DRAWN]
    known = sorted([*known, (estimate.low_days, tail), (estimate.high_days, 1 - tail)])
    points = [(days / DAYS_PER_MONTH, 100 * probability) for days, probability in known]
    low, median, high = (days / DAYS_PER_MONTH for days in (estimate.low_days, estimate.days, estimate.high_days))
    pins = [
        Marker((each.days / DAYS_PER_MONTH, 100 * each.chance), "warm", str(place))
        for place, each in enumerate(deadlines, 1)
        if 0 <= each.days <= FARTHEST_DEADLINE * known[-1][0]
    ]
    interval = Area([(low, 0), *(point for point in points if low <= point[0] <= high), (high, 0)])
    legend: dict[Colour, str] = {"main": "Chance of having finished", "soft": f"{percent(coverage)} interval"}
    return Plot(
        f"The distribution of the duration, with its median at {months(estimate.days)} months",
        Axis("months from the start", Scale.over([points[0][0], points[-1][0], *(pin.point[0] for pin in pins)], 7)),
        Axis("% finished", PERCENT),
        [interval, Line(points), Line([(median, 0), (median, 50)], dashed=True), *pins],
        legend | {"warm": "Deadline"} if pins else legend,
    )


def chances(deadlines: Sequence[Deadline], *, numbered: bool) -> Chart:
    rows = []
    for place, each in enumerate(deadlines, 1):
        label = f"{place}. {each.name}" if numbered else each.name
        time = f"{months(each.days)} months, {number(each.days)} days" if each.days >= 0 else "before the start"
        rows.append(Row(label, each.shown, [Span(0, 100 * each.chance)], time))
    return Chart("Deadline", "% on time", rows, PERCENT)


def bands(estimate: Estimate) -> Chart:
    rows = [
        Row(sentence(label), chance(share), [Span(0, 100 * share, "main" if band == estimate.band else "muted")])
        for band, (label, share) in enumerate(zip(BAND_LABELS, estimate.band_probabilities, strict=True), 1)
    ]
    return Chart("Band", "%", rows, PERCENT)


def drivers(found: Sequence[DurationDriver]) -> Chart:
    def bar(label: str, days: float, colour: Colour, note: str = "") -> Row:
        return Row(label, number(days, signed=True), [Span(0, days, colour)], note)

    drawn, rest = found[:DRIVERS_DRAWN], found[DRIVERS_DRAWN:]
    rows = [bar(sentence(each.label), each.days, "warm" if each.days > 0 else "main", _value(each)) for each in drawn]
    if rest:
        rows.append(bar(counted(len(rest), "other input"), sum(each.days for each in rest), "muted"))
    return Chart("Input", "days", rows)


def side_by_side(named: Sequence[tuple[str, Estimate]]) -> Chart:
    rows = []
    for name, each in named:
        interval = Span(each.low_days / DAYS_PER_MONTH, each.high_days / DAYS_PER_MONTH, "soft", "band")
        rows.append(Row(name, months(each.days), [interval, Dot(each.days / DAYS_PER_MONTH)]))
    return Chart("Project", "months", rows, Scale.over([0, *(end for row in rows for end in row.extent)]))


def _value(driver: DurationDriver) -> str:
    if driver.words:
        return ", ".join(f"{each.word} {number(each.days, signed=True)}" for each in driver.words[:WORDS_NAMED])
    if not isinstance(driver.value, str):
        return amount(driver.value, 4)
    text = driver.value.replace("_", " ")
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"
