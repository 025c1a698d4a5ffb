"""A simulated programme whose managers report on each running project, and whose true finishes are known."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from benchmarks.simulated_projects import simulate, true_median
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome, Progress

KINDS = {"cost": "number", "use": "choice", "basements": "number", "planned_finish": "date"}
FIELDS = [FormField(id=name, label=name, kind=kind) for name, kind in KINDS.items()]


class Simulated(NamedTuple):
    id: str
    inputs: dict
    start: date
    end: date
    reports: list[Progress]

    def known_on(self, day: date) -> DurationOutcome | None:
        made = [each for each in self.reports if each.reported_on <= day]
        own = {"id": self.id, "inputs": self.inputs, "start_date": self.start}
        if self.end <= day:
            return DurationOutcome(**own, end_date=self.end, reports=made or None)
        if not made:
            return None
        latest = made[-1].model_dump()
        return DurationOutcome(**own, running_on=latest.pop("reported_on"), **latest, reports=made[:-1] or None)


def programme(
    count: int, *, seed: int = 0, years: int = 10, gap: int = 30, stalling: float = 0, telling: bool = True
) -> list[Simulated]:
    """Managers see only part of a delay, and never promise less than a month or two.

    A share `stalling` of the projects stop part way for 3 to 12 years, while their managers go on promising a finish.
    Without `telling`, the percentages and the dates are noise.
    """
    random, projects = np.random.default_rng(seed), []
    for row in simulate(count, seed=seed, years=years):
        start, planned = row["start_date"], round(0.8 * true_median(row) * random.lognormal(0, 0.1))
        working = true_median(row) * random.lognormal(0, 0.3)
        stop, pause = working * random.uniform(0.1, 0.8), random.uniform(3, 12) * 365 * (random.random() < stalling)
        reports = []
        for lasted in range(gap - start.toordinal() % gap, round(working + pause), gap):
            done = (lasted - np.clip(lasted - stop, 0, pause)) / working if telling else random.random()
            ahead = (
                (1 - done) * np.sqrt(planned * working) * random.lognormal(0, 0.2)
                if telling
                else random.uniform(0, 500)
            )
            day = start + timedelta(lasted)
            percent = float(np.clip(round(100 * done + random.normal(0, 4)), 0, 99))
            expected = day + timedelta(round(max(ahead, random.uniform(20, 60))))
            reports.append(Progress(reported_on=day, percent_complete=percent, expected_finish=expected))
        inputs = {name: row[name] for name in KINDS if name in row} | {
            "planned_finish": str(start + timedelta(planned))
        }
        projects.append(Simulated(row["id"], inputs, start, start + timedelta(round(working + pause)), reports))
    return projects


def known_on(projects: list[Simulated], day: date) -> list[DurationOutcome]:
    return [known for each in projects if (known := each.known_on(day))]


def export_on(projects: list[Simulated], day: date) -> list[dict]:
    """A row for each project that has started, with a title and its manager's latest word."""
    rows = []
    for number, each in enumerate(projects):
        told = next((report for report in reversed(each.reports) if report.reported_on <= day), None)
        is_running = day < each.end
        rows += [
            {
                "id": each.id,
                "title": f"{('New', 'Refitted', 'Extended')[number % 3]} {each.inputs['use']} on plot {number}",
                **each.inputs,
                "start_date": each.start,
                "status": "running" if is_running else "finished",
                "end_date": None if is_running else each.end,
                "percent_complete": told.percent_complete if told and is_running else None,
                "expected_finish": told.expected_finish if told and is_running else None,
            }
        ] * (each.start <= day)
    return rows
