"""Simulated jobs of firms whose pace is known."""

from datetime import date, timedelta

import numpy as np

from benchmarks.simulated_projects import write_table
from bidwright.duration.forecast.track_records.records import Reading, TrackRecords
from bidwright.duration.model.encoding import Encoder
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome

FIRST, TODAY = date(2010, 1, 1), date(2022, 1, 1)
WORK = {"paving": -0.2, "signals": -0.1, "drainage": 0.0, "bridge": 0.25, "tunnel": 0.6}
DISTRICTS = [f"district {number}" for number in range(12)]
FIELDS = [
    FormField(id="planned_days", label="Planned days", kind="number"),
    FormField(id="work", label="Work", kind="choice", choices=list(WORK)),
    FormField(id="cost", label="Cost", kind="number"),
    FormField(id="district", label="District", kind="choice", choices=DISTRICTS),
]
READING = Reading(Encoder(FIELDS, [(-np.inf, np.inf)] * len(FIELDS)), "contractor")


def simulate(jobs, firms, spread=0.2, seed=0, noise=0.3, drift=0.0):
    """The jobs as they stood on `TODAY`, and each firm's pace then as a ratio.

    A few firms have most of the jobs. Firms specialise in a size and a kind of work, large bridges and tunnels overrun
    most, and times get slower. With `drift`, that share of a firm's pace is new every three years.
    """
    random = np.random.default_rng(seed)
    paces = [random.normal(0, spread, firms)]
    for _ in range(3):
        paces.append(np.sqrt(1 - drift) * paces[-1] + np.sqrt(drift) * random.normal(0, spread, firms))
    shares = random.lognormal(0, 1, firms)
    firm = random.choice(firms, jobs, p=shares / shares.sum())
    size = 0.7 * random.normal(size=firms)[firm] + 0.7 * random.normal(size=jobs)
    work = np.where(random.random(jobs) < 0.7, random.integers(5, size=firms)[firm], random.integers(5, size=jobs))
    district, start = random.integers(len(DISTRICTS), size=jobs), random.integers((TODAY - FIRST).days, size=jobs)
    planned = np.round(np.exp(5.5 + 0.4 * size + random.normal(0, 0.25, jobs)))
    hardness = (
        np.array(list(WORK.values()))[work] + 0.25 * size.clip(0) * (work >= 3) + 0.01 * district + start / 20_000
    )
    luck = noise * random.standard_t(6, jobs) * np.sqrt(4 / 6)
    days = np.ceil(planned * np.exp(hardness + np.array(paces)[start // 1096, firm] + luck))
    projects = []
    for at in range(jobs):
        began = FIRST + timedelta(int(start[at]))
        end = began + timedelta(days[at])
        inputs = {
            "contractor": name(firm[at]),
            "planned_days": float(planned[at]),
            "work": list(WORK)[work[at]],
            "cost": float(np.round(np.exp(14 + size[at]), -3)),
            "district": DISTRICTS[district[at]],
        }
        state = {"running_on": TODAY} if end > TODAY else {"end_date": end}
        projects.append(DurationOutcome(id=f"J{at}", inputs=inputs, start_date=began, **state))
    return projects, {name(number): float(np.exp(pace)) for number, pace in enumerate(paces[-1])}


def name(number):
    return f"Firm {number:03}"


def write_export(path, projects):
    rows = [
        {"id": each.id, **each.inputs, "start_date": each.start_date, "end_date": each.end_date}
        | {"status": "finished" if each.end_date else "running"}
        for each in projects
    ]
    write_table(path, rows)


def records_of(projects, **reading):
    return TrackRecords(READING._replace(**reading), projects, {})
