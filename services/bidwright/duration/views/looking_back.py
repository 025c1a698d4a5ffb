"""The parts of a board's paper that look back: what has changed, and how earlier forecasts have turned out."""

from bidwright.duration.views.cells import filled, iso, titled, with_range
from bidwright.presentation.blocks import Cell, Noted, Section, Table
from bidwright.presentation.figures import MISSING, day, number
from bidwright.schemas.portfolio import Hindcast, PortfolioChanges
from bidwright.tables.writer import OutputSheet, Value

SLIPS_LISTED, NAMED = 10, 5

_KINDS = {
    "entered": "Entered",
    "finished": "Finished",
    "cancelled": "Cancelled",
    "gone": "Left, with no outcome",
    "stalled": "Still there, but now stalled",
}


def changes(changed: PortfolioChanges, version: int) -> list[Section]:
    """What entered and left the portfolio, and the greatest slips. `version` made today's forecasts."""

    def named(name: str) -> str:
        return titled(name, changed.titles.get(name))

    def which(own: list[str]) -> str:
        # Titles have commas of their own.
        return "; ".join([*map(named, own[:NAMED]), *[f"and {len(own) - NAMED:,} more"] * (len(own) > NAMED)])

    ids: dict[str, list[str]] = {words: getattr(changed, kind) for kind, words in _KINDS.items()}
    rows = [[words, number(len(own)), which(own)] for words, own in ids.items() if own]
    now = changed.before + len(changed.entered) - len(changed.finished + changed.cancelled + changed.gone)
    counts = f"There were {changed.before:,} projects then, and there are {now:,} now."
    counts += " The workbook names every change." * any(len(own) > NAMED for own in ids.values())
    slips = [[named(each.id), number(each.days), iso(each.finish_date)] for each in changed.slipped[:SLIPS_LISTED]]
    lead = f"Forecasts that are later than on {day(changed.since)}: {len(changed.slipped):,}."
    lead += " These slipped most, and the workbook holds all." * (len(changed.slipped) > SLIPS_LISTED)
    if changed.version != version:
        lead += f" Version {changed.version} made the earlier ones, so part of a slip may be the change of model."
    return [
        Section(f"Changes since {day(changed.since)}", [counts, Table(["Change", "Projects", "Which"], rows)]),
        Section("The greatest slips", [Table(["Project", "Days later", "Forecast now"], slips)], lead),
    ]


def changes_sheet(changed: PortfolioChanges) -> OutputSheet:
    found: list[tuple[str, str, int | None]]
    found = [(name, kind, None) for kind in _KINDS for name in getattr(changed, kind)]
    found += [(each.id, "slipped", each.days) for each in changed.slipped]
    rows: list[list[Value]] = [[name, changed.titles.get(name), kind, days] for name, kind, days in found]
    return OutputSheet("Changes", ["id", "title", "change", "days"], rows)


def hindcast(judged: Hindcast, coverage: str) -> Section:
    past = judged.forecasts
    days: list[Cell] = [
        Noted(str(each.as_of), f"version {each.version}{'' if each.was_live else ', not live then'}") for each in past
    ]
    counts: dict[str, list[Cell]] = {
        "Projects": [number(each.projects) for each in past],
        "Have finished": [number(each.finished) for each in past],
        "Were forecast to": [with_range(each.expected) for each in past],
        "By own dates": [number(each.by_own_dates) for each in past],
        "Not judged": [number(each.left_out or None) for each in past],
    }
    misses: dict[str, list[Cell]] = {
        "Forecast missed by, days": [number(each.miss_days) for each in past],
        "Own dates missed by, days": [number(each.own_miss_days) for each in past],
        f"Inside the {coverage} interval": [
            f"{each.intervals_held:,} of {each.intervals_due:,}" if each.intervals_due else MISSING for each in past
        ],
    }
    return Section(
        "How the forecasts have turned out",
        [
            filled("Forecast of", days, counts),
            "Projects that were cancelled, or left with no outcome, cannot be judged."
            * any(each.left_out for each in past),
            filled("Forecast of", [str(each.as_of) for each in past], misses),
            "A miss is the average so far, and projects that are still running count too: a date that is still to "
            "come, forecast or real, is taken as the last day known. So misses grow with time, and only those of one "
            "row compare. An interval is judged once it has ended.",
        ],
        f"The projects that were running on each earlier day, followed to {day(judged.until)}.",
    )
