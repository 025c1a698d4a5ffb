"""A programme's forecast, for a board."""

from collections.abc import Sequence
from datetime import date
from itertools import filterfalse

from bidwright.duration.views import looking_back
from bidwright.duration.views.cells import filled, iso, range_of, titled, with_range
from bidwright.duration.views.charts import MISSED, percent
from bidwright.presentation.blocks import Block, Cell, Decision, Facts, Noted, Section, Table, View, basis, findings
from bidwright.presentation.charts import Chart, Dot, Row, Scale, Span, Threshold
from bidwright.presentation.figures import Figure, ago, amount, chance, counted, day, number
from bidwright.schemas.base import Schema
from bidwright.schemas.portfolio import Group, Lateness, PortfolioResponse, ProjectForecast, StalledProject, Total
from bidwright.tables.writer import OutputSheet, Value

# A board knows which dates have passed, so those must not crowd out the ones that it still counts on.
MISSED_LISTED, AHEAD_LISTED, STALLED_LISTED = 10, 20, 10
GROUPS_LISTED = 40
# Findings that are said at the top, and not among the others.
_OLD, _REMADE = "old_reports", ("past_day", "outcomes_seen")


def portfolio(result: PortfolioResponse) -> View:
    coverage, count = percent(result.coverage), len(result.projects) + len(result.stalled)
    dated = [each for each in result.projects if each.own_date]
    remade = [each.message for each in result.findings if each.code in _REMADE]
    blocks: list[Block] = [
        _remade(remade) if remade else None,
        *(_old(result, each.message) for each in result.findings if each.code == _OLD),
        _finishing(result, has_own_dates=bool(dated)),
        _late(result.late, coverage) if result.late else None,
        _stalling(result) if result.stalled else None,
        findings([each for each in result.findings if each.code not in (_OLD, *_REMADE)]),
        *(looking_back.changes(result.changes, result.model.version) if result.changes else ()),
        _groups(result, result.groups) if result.groups else None,
        _each_quarter(result, has_own_dates=bool(dated)),
        _cumulative(result, has_own_dates=bool(dated)),
        _least_believable(dated, coverage, result.as_of),
        _stalled(result.stalled),
        looking_back.hindcast(result.hindcast, coverage) if result.hindcast else None,
        basis(
            f"The model “{result.model.name}”, version {result.model.version}, and the reports up to "
            f"{day(result.as_of)}. The ranges allow for projects slipping together. "
            "The model's card says what it learned from, and how wrong it has been."
        ),
    ]
    data = [_sheet("Projects", ProjectForecast, result.projects)]
    data += [_sheet("Stalled", StalledProject, result.stalled)] * bool(result.stalled)
    data += [OutputSheet("No start date", ["id"], [[each] for each in result.unscheduled])] * bool(result.unscheduled)
    data += [_groups_sheet(result, result.groups)] if result.groups else []
    data += [looking_back.changes_sheet(result.changes)] if result.changes else []
    return View("Portfolio forecast", blocks, f"{counted(count, 'project')}, as of {day(result.as_of)}", data=data)


def _sheet(name: str, schema: type[Schema], projects: Sequence[ProjectForecast | StalledProject]) -> OutputSheet:
    unused = [column for column in ("title", "group") if not any(getattr(each, column) for each in projects)]
    columns = [column for column in schema.model_fields if column not in unused]
    return OutputSheet(name, columns, [[getattr(each, column) for column in columns] for each in projects])


def _remade(messages: Sequence[str]) -> Decision:
    is_faithful = len(messages) == 1
    headline = "A past day's forecast" if is_faithful else "A past day's forecast, made with hindsight"
    return Decision("What is this?", headline, messages, "plain" if is_faithful else "doubt")


def _groups(result: PortfolioResponse, groups: list[Group]) -> Section:
    lead = f"Small print gives the {percent(result.coverage)} range."
    lead += f" The value is “{result.value_label}”, as last reported." * any(each.value for each in groups)
    if len(groups) > GROUPS_LISTED:
        lead += f" These are the first {GROUPS_LISTED} of {len(groups):,}, and the workbook holds all."
    shown = groups[:GROUPS_LISTED]
    columns: dict[str, list[Cell]] = {
        "Projects": [number(each.projects) for each in shown],
        "Value": [number(each.value) for each in shown],
        f"Finished by {result.year_ahead[-1].quarter}": [with_range(each.finished) for each in shown],
        "Late": [with_range(each.late.count if each.late else None) for each in shown],
        "Late value": [number(_late_value(each)) for each in shown],
        "Stalled, apart": [number(each.stalled or None) for each in shown],
    }
    table = filled(str(result.by), [each.label or "(none)" for each in shown], columns)
    return Section(f"Totals by {result.by}", [table], lead)


def _late_value(group: Group) -> float | None:
    return group.late.value.expected if group.late and group.late.value else None


def _groups_sheet(result: PortfolioResponse, groups: list[Group]) -> OutputSheet:
    finished = f"finished_by_{result.year_ahead[-1].ends_on}"
    header = ["label", "projects", "stalled", "value", finished, "late", "late_value"]
    rows: list[list[Value]] = []
    for each in groups:
        late = [each.late.count.expected if each.late else None, _late_value(each)]
        rows.append([each.label, each.projects, each.stalled, each.value, each.finished.expected, *late])
    return OutputSheet("Groups", header, rows)


def _old(result: PortfolioResponse, message: str) -> Decision:
    return Decision("How old is this forecast?", f"Its reports end {ago(result.as_of)}", [message], "doubt")


def _stalling(result: PortfolioResponse) -> Decision:
    last, value = result.year_ahead[-1], sum(each.value or 0 for each in result.stalled)
    worth = f" They are worth {_roughly(value)}." if value else ""
    still = round(last.stalled_finished or 0)
    in_all = round(last.finished.expected) + still
    some = f" About {still:,} of them should still finish by {day(last.ends_on)}, making {in_all:,} in all."
    said = f"Each has under an even chance of finishing as far ahead as the model's projects can show.{worth} "
    said += f"They are in none of the other figures.{some if still else ''}"
    question = "How many have stalled, are likely to, or were never closed?"
    return Decision(question, f"{len(result.stalled):,} more, which get no date", [said], "doubt")


def _stalled(stalled: list[StalledProject]) -> Section:
    rows: list[list[Cell]] = [
        [_named(each), iso(each.start_date), chance(each.stall_probability), amount(each.value, 0)]
        for each in stalled[:STALLED_LISTED]
    ]
    lead = "Ask of each whether it goes on, was given up, or has finished without being closed."
    lead += " These are the most valuable, and the workbook holds all." * (len(stalled) > STALLED_LISTED)
    return Section("Stalled, or never closed", [Table(["Project", "Start", "Chance", "Value"], rows)], lead)


def _finishing(result: PortfolioResponse, *, has_own_dates: bool) -> Decision:
    quarters = result.year_ahead
    finished, promised = quarters[-1].finished, sum(each.by_own_dates for each in quarters)
    headline = f"About {number(finished.expected)} of {len(result.projects):,} by {day(quarters[-1].ends_on)}"
    said = f"The {percent(result.coverage)} range is {range_of(finished)}."
    said += f" By the agency's own dates it would be {promised:,}." * has_own_dates
    return Decision("How many will finish?", headline, [said])


def _late(late: Lateness, coverage: str) -> Decision:
    facts: dict[str, str] = {}
    if late.value:
        facts[f"{late.value_label}, of those that miss it"] = _roughly(late.value.expected)
        facts[f"Its {coverage} range"] = f"{_roughly(late.value.low)} to {_roughly(late.value.high)}"
        facts["Of all with a planned finish"] = _roughly(late.total_value or 0)
    return Decision(
        "How many will miss their planned finish?",
        f"About {number(late.count.expected)} of {late.projects:,}",
        [f"The {coverage} range is {range_of(late.count)}. Already past it: {late.already:,}.", Facts(facts)],
        "doubt" if late.count.expected > late.projects / 2 else "plain",
    )


def _each_quarter(result: PortfolioResponse, *, has_own_dates: bool) -> Section:
    def row(name: str, total: Total, *own: Threshold) -> Row:
        marks: list[Span | Dot | Threshold] = [Span(total.low, total.high, "soft", "band"), Dot(total.expected), *own]
        return Row(name, number(total.expected, 1), marks, figure_note=range_of(total))

    rows = [
        row(each.quarter, each.finishing, *[Threshold(each.by_own_dates)] * has_own_dates) for each in result.quarters
    ]
    rows.append(row("Later, or never", result.later))
    scale = Scale.over([0, 4, *(value for each in rows for value in each.extent)])
    chart = Chart("Quarter", "projects", rows, scale, {"warm": "By the agency's own dates"} if has_own_dates else {})
    lead = f"The dot is the expected number, and the band its {percent(result.coverage)} range. The first quarter "
    lead += "also holds any project that has finished since its report, and own dates that have passed."
    return Section("Finishes in each quarter", [chart], lead)


def _cumulative(result: PortfolioResponse, *, has_own_dates: bool) -> Section:
    rows, promised = [], 0
    for each in result.quarters:
        promised += each.by_own_dates
        counts = [each.finished.low, each.finished.high, *[promised] * has_own_dates]
        rows.append([each.quarter, number(each.finished.expected, 1), *map(number, counts)])
    header = ["Quarter", "Expected", "Low", "High", *["By the agency's own dates"] * has_own_dates]
    return Section("Finished by the end of each quarter", [Table(header, rows)])


def _least_believable(dated: list[ProjectForecast], coverage: str, as_of: date) -> Section:
    """A table of the agency's own dates that are least likely to be met."""
    missed, ahead = list(filter(_has_passed, dated)), list(filterfalse(_has_passed, dated))
    worst = missed[:MISSED_LISTED] + ahead[:AHEAD_LISTED]
    lead = "The chance of meeting the agency's own date: its expected finish or, with none, its planned one."
    if len(worst) < len(dated):
        lead += (
            f" On {day(as_of)}, {len(missed):,} had been missed and {len(ahead):,} were not yet due. These are the "
            "worst of each, and the workbook holds all."
        )
    header = ["Project", "Own date", "Chance", "Forecast", f"{coverage} interval"]
    return Section("The least believable dates", [Table(header, list(map(_doubted, worst)))], lead)


def _has_passed(project: ProjectForecast) -> bool:
    return bool(project.own_date and project.reported_on and project.own_date <= project.reported_on)


def _named(project: ProjectForecast | StalledProject) -> Noted:
    done = "" if project.percent_complete is None else f"{amount(project.percent_complete, 1)}% done"
    return Noted(titled(project.id, project.title), done)


def _doubted(project: ProjectForecast) -> list[Cell]:
    likely = MISSED if _has_passed(project) else chance(project.own_date_probability or 0)
    interval = Figure(f"{project.low_date} to {project.high_date}")
    return [_named(project), iso(project.own_date), likely, iso(project.finish_date), interval]


def _roughly(value: float) -> str:
    return amount(float(f"{value:.3g}"))
