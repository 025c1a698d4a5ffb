"""Estimates: one project in full, or many side by side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from operator import attrgetter
from typing import TYPE_CHECKING

from bidwright.duration.views import charts
from bidwright.duration.views.charts import Deadline
from bidwright.presentation.blocks import Block, Cell, Decision, Facts, Noted, Points, Section, Table, View, basis
from bidwright.presentation.figures import Figure, amount, chance, counted, day, listed, number
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration import BAND_LABELS, Estimate, EstimateResponse, OnTime

if TYPE_CHECKING:  # it loads the schemas of tenders, for which an estimate should not wait
    from bidwright.schemas.track_records import ScheduleCheck

MOST_LISTED, MOST_DRAWN, MOST_CAUTIONS = 2000, 50, 30
MONTH_STEPS = (12, 6, 3, 1, 0.5, 0.1)
# In days: an interval that is narrower than this can be spoken of by its days.
DAY_WIDTH = 60

Named = Sequence[tuple[str, Estimate]]


def estimates(result: EstimateResponse, promises: Sequence[ScheduleCheck] = (), most: int = MOST_LISTED) -> View:
    """The view of a response. The distribution and the drivers are drawn for estimates made with `explain`."""
    if len(result.estimates) > 1:
        return View("Duration estimate", [*_many(result, most), _basis(result)], f"{len(result.estimates):,} projects")
    [only] = result.estimates
    blocks: list[Block] = [
        _decision(_question(only), only, result),
        _cautions([each.worded for each in [*(result.findings or ()), *only.findings] if each.code != "stalled"]),
        *(() if only.is_stalled else _details(only, result.coverage, promises)),
    ]
    if not (_is_assumed(only) or only.is_stalled or only.reported_on):
        blocks.append(Section("The chance of each duration band", [charts.bands(only)]))
    return View("Duration estimate", [*blocks, _basis(result)], only.id)


def in_brief(result: EstimateResponse) -> Decision:
    """The first estimate as a headline and one sentence."""
    only = result.estimates[0]
    said = only.findings[0].message if only.is_stalled else _interval(only, result)
    return Decision(_question(only), _headline(only), [said], "doubt" if only.findings else "plain")


def _question(estimate: Estimate) -> str:
    return "When will it finish?" if estimate.reported_on else "How long will it take?"


def _headline(estimate: Estimate) -> str:
    if estimate.is_stalled:
        return "No date: it has probably stalled"
    in_months = f"{_months(estimate, estimate.days)} months"
    said = _about(estimate, estimate.finish_date) if estimate.reported_on else in_months
    return f"About {said}" + (f", assuming band {estimate.band}" if _is_assumed(estimate) else "")


def _months(estimate: Estimate, days: float) -> str:
    """A time in months, no finer than a tenth of the estimate's interval, or than a quarter of the time itself."""
    finest = min((estimate.high_days - estimate.low_days) / 10, days / 4) / DAYS_PER_MONTH
    step = next((each for each in MONTH_STEPS if each <= finest), MONTH_STEPS[-1])
    return amount(step * round(days / DAYS_PER_MONTH / step), 1)


def _about(estimate: Estimate, finish: date) -> str:
    """A finish in words: its day if the estimate's interval is narrow, and otherwise its month."""
    return day(finish) if estimate.high_days - estimate.low_days < DAY_WIDTH else f"{finish:%B %Y}"


def _interval(estimate: Estimate, result: EstimateResponse) -> str:
    if estimate.reported_on:
        within = f"finishes between {_about(estimate, estimate.low_date)} and {_about(estimate, estimate.high_date)}"
    else:
        within = f"takes from {_months(estimate, estimate.low_days)} to {_months(estimate, estimate.high_days)} months"
    given = f"it takes {BAND_LABELS[estimate.band - 1]}, as was stated, and " if _is_assumed(estimate) else ""
    given += "it does not stall and " * bool(estimate.stall_probability)
    return (
        f"The chance is {charts.percent(result.coverage)} that it {within}, if {given}it is like the projects that the "
        f"model “{result.model.name}” learned from."
    )


def _decision(question: str, estimate: Estimate, result: EstimateResponse) -> Decision:
    interval = f"{charts.percent(result.coverage)} interval"
    facts = {
        "Median": f"{number(estimate.days)} days",
        interval: f"{number(estimate.low_days)} to {number(estimate.high_days)} days",
        "Start": day(estimate.start_date),
        "Median finish": day(estimate.finish_date),
    }
    if estimate.reported_on:
        facts["Still to go"] = f"{number(estimate.remaining_days)} days from {day(estimate.reported_on)}"
    else:
        facts["Finish between"] = f"{day(estimate.low_date)} and {day(estimate.high_date)}"
    stalling: dict[str, str] = {"Chance of stalling": chance(stall)} if (stall := estimate.stall_probability) else {}
    if estimate.is_stalled:
        return Decision(question, _headline(estimate), [estimate.findings[0].message, Facts(stalling)], "bad")
    blocks: list[Block] = [
        f"It is as likely to take longer as to take less. {_interval(estimate, result)}",
        "This is how the plan that was given is likely to turn out. To learn what time to plan, leave the plan out."
        * bool(estimate.plan_input),
        Facts(facts | stalling),
    ]
    if pace := estimate.planned_pace:
        plan = "the planned pace" if pace.from_plan else "the pace of the model's own median, since no plan was given"
        blocks.append(f"By the usual rule, with the rest at {plan}, it would finish on {day(pace.finish_date)}.")
    return Decision(question, _headline(estimate), blocks, "doubt" if estimate.findings else "plain")


def _details(estimate: Estimate, coverage: float, promises: Sequence[ScheduleCheck] = ()) -> Iterator[Block]:
    """The sections on deadlines, on the time to allow and on the drivers."""
    deadlines = [
        Deadline(f"By {day(each.date)}", each.days, each.probability, _chance(estimate, each))
        for each in estimate.on_time
    ]
    for promise in promises:
        days, likely = promise.months * DAYS_PER_MONTH, promise.on_time_probability
        deadlines.append(Deadline(f"Promised by {promise.bidder}", days, likely, chance(likely)))
    leads = [
        f"Each chance assumes band {estimate.band}." * _is_assumed(estimate),
        "Each bid's promised time is held against the model. This never changes the ranking." * bool(promises),
    ]
    yield Section(
        "The chance of finishing on time" if deadlines else "The range of durations",
        [charts.curve(estimate, coverage, deadlines), charts.chances(deadlines, numbered=bool(estimate.curve))],
        " ".join(filter(None, leads)),
    )
    needed = estimate.by_confidence or ()
    times = [[charts.percent(each.probability), number(each.days), day(each.date)] for each in needed]
    yield Section(_time_title(estimate), [Table(["For a chance of", "Days from the start", "Finish by"], times)])
    since = "The inputs explain the estimate at its start, and progress the change since. " * bool(estimate.reported_on)
    yield Section(
        "What moved the estimate",
        [charts.drivers(estimate.drivers or [])],
        f"With nothing known of it, a project gets {number(estimate.typical_days)} days. {since}This describes the "
        "model, and is no proof of a cause.",
    )


def _many(result: EstimateResponse, most: int) -> Iterator[Block]:
    """The blocks for several projects: a summary, a chart and a table."""
    named = [(each.id or f"Project {place}", each) for place, each in enumerate(result.estimates, 1)]
    dated = [(name, each) for name, each in named if not each.is_stalled]
    running = sum(bool(each.reported_on) for _, each in named)
    sentences = [
        f"Each of the {counted(len(named), 'project')} has a chance of {charts.percent(result.coverage)} of finishing "
        f"within its interval, if it is like those that the model “{result.model.name}” learned from.",
        f"Already under way: {running:,}. Their durations count from the start." * bool(running),
        f"Probably stalled, and so given no date: {len(named) - len(dated):,}." * (len(dated) < len(named)),
        f"Projects with a caution: {sum(bool(each.findings) for _, each in named):,}.",
    ]
    question = "When will they finish?" if running == len(named) else "How long will they take?"
    span = _span([each for _, each in dated], by_date=running == len(named))
    yield Decision(question, span, [" ".join(filter(None, sentences))])
    yield _cautions([each.worded for each in result.findings or ()] + _each_caution_once(named))
    if 0 < len(dated) <= MOST_DRAWN:
        lead = f"The dot is the median, and the band the {charts.percent(result.coverage)} interval."
        yield Section("Side by side", [charts.side_by_side(dated)], lead)
    cut = f"The first {most:,} are listed. A spreadsheet of the estimates holds them all." * (len(named) > most)
    yield Section("The estimates", [_table(named[:most], result.coverage)], cut)
    yield from _points(named[:most])
    for name, each in named if len(named) <= MOST_DRAWN else ():
        if each.curve and not each.is_stalled:
            yield _decision(name, each, result)
            yield from _details(each, result.coverage)


def _span(dated: list[Estimate], *, by_date: bool) -> str:
    """A headline with the least and the greatest of the medians."""
    if not dated:
        return "No dates: they have probably stalled"
    first, last = (end(dated, key=attrgetter("finish_date" if by_date else "days")) for end in (min, max))
    low, high = (_about(each, each.finish_date) if by_date else _months(each, each.days) for each in (first, last))
    return (f"Medians of about {low}" if low == high else f"Medians from {low} to {high}") + " months" * (not by_date)


def _time_title(estimate: Estimate) -> str:
    return "The time to expect under this plan" if estimate.plan_input else "The time to allow"


def _table(named: Named, coverage: float) -> Table:
    header = ["Project", "Median, days", f"{charts.percent(coverage)} interval", "Finish", "Finish between"]
    has_pace = any(each.planned_pace for _, each in named)
    rows: list[list[Cell]] = []
    for name, each in named:
        days = [number(each.days), f"{number(each.low_days)} to {number(each.high_days)}"]
        figures = [*days, str(each.finish_date), f"{each.low_date} and {each.high_date}"]
        pace = str(each.planned_pace.finish_date) if each.planned_pace else ""
        rows.append([_name(name, each), *([""] * len(figures) if each.is_stalled else figures), *[pace] * has_pace])
    return Table(header + ["At the planned pace"] * has_pace, rows)


def _points(named: Named) -> Iterator[Section]:
    """Tables of every project's deadlines, and of the times that it needs for each chance."""
    sections: dict[str, list[list[Cell]]] = {"Deadlines": []}
    for name, each in named:
        times = () if each.is_stalled else each.by_confidence or ()
        for title, points in (("Deadlines", each.on_time), (_time_title(each), times)):
            sections.setdefault(title, []).extend(
                [_name(name, each), amount(point.days, 0), str(point.date), _chance(each, point)] for point in points
            )
    for title, rows in sections.items():
        yield Section(title, [Table(["Project", "Within days", "By", "Chance"], rows[:MOST_LISTED])])


def _chance(estimate: Estimate, point: OnTime) -> Figure:
    has_passed = estimate.reported_on and point.date <= estimate.reported_on
    return charts.MISSED if has_passed else chance(point.probability)


def _name(name: str, estimate: Estimate) -> Noted:
    notes = ["running" * bool(estimate.reported_on), f"assuming band {estimate.band}" * _is_assumed(estimate)]
    if estimate.stall_probability:
        notes.append(f"chance of stalling {chance(estimate.stall_probability)}")
    return Noted(name, ", ".join(filter(None, notes)))


def _each_caution_once(named: Named) -> list[str]:
    """Each different finding with the projects that have it, commonest first."""
    about: dict[str, list[str]] = {}
    for name, estimate in named:
        for finding in estimate.findings:
            about.setdefault(finding.message, []).append(name)
    commonest = sorted(about.items(), key=lambda each: -len(each[1]))
    told = [f"{'All' if len(names) == len(named) else listed(names)}: {message}" for message, names in commonest]
    rest = f"A spreadsheet of the estimates holds {counted(len(told) - MOST_CAUTIONS, 'further caution')}."
    return told[:MOST_CAUTIONS] + [rest] * (len(told) > MOST_CAUTIONS)


def _cautions(messages: Sequence[str]) -> Section:
    return Section("What to know before relying on it", [Points(messages)])


def _is_assumed(estimate: Estimate) -> bool:
    """Whether the request stated the band, so that every figure assumes it."""
    return any(each.code == "band_assumed" for each in estimate.findings)


def _basis(result: EstimateResponse) -> Section:
    stage = f", at the {result.stage} stage" if result.stage else ""
    return basis(
        f"The model “{result.model.name}”, version {result.model.version}{stage}. It knows only the place and the "
        "years that it learned from; its card says which those are, and how wrong it has been. Days are calendar days."
    )
