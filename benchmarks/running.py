"""Projects under way: one beside a new project, a portfolio, and training on progress reports. All are simulated."""

import json
from datetime import date

from benchmarks import simulated_programme as simulated
from benchmarks import training
from benchmarks.rig import HEADERS, Contender, Rig, compact, race, show
from benchmarks.routes import ESTIMATE, milliseconds
from benchmarks.simulated_projects import write_table

MODEL = "us-military-construction"
PORTFOLIO, REPORTS = 5000, 40_000


def under_way(count):
    """With every input of the model given, and every report on one day."""
    labels = {"owner": "Army Active", "project_type": "Major Military Construction", "state": "Virginia"}
    projects, day = [], date(2009, 1, 1)
    for each in simulated.programme(2 * count, years=1, gap=365):
        if each.start < day < each.end and each.reports and len(projects) < count:
            own = {"cost_usd": each.inputs["cost"], "planned_finish": each.inputs["planned_finish"]}
            inputs = labels | own | {"country": "United States", "start_date": str(each.start)}
            projects.append(
                {"id": each.id, "inputs": inputs, "progress": json.loads(each.reports[0].model_dump_json())}
            )
    assert len(projects) == count
    return projects


def report_rows(count):
    rows = []
    for each in simulated.programme(count // 10):
        own = {"id": each.id, **each.inputs, "start_date": each.start}
        rows += [own | report.model_dump() | {"status": "running", "end_date": None} for report in each.reports]
        finished = {"reported_on": each.end, "percent_complete": None, "expected_finish": None}
        rows.append(own | finished | {"status": "finished", "end_date": each.end})
        if len(rows) >= count:
            return rows
    raise AssertionError("The programme has too few reports.")


def running_projects():
    projects = under_way(PORTFOLIO)
    running = [{"model": MODEL, "projects": [each]} for each in projects[:200]]
    new = [{"model": MODEL, "projects": [each | {"progress": None}]} for each in projects[:200]]
    with Rig() as rig:
        server, rows = rig.ours("duration"), []
        contenders = [Contender("new", server, ESTIMATE, new), Contender("running", server, ESTIMATE, running)]
        for connections in (1, 32):
            figures = race(contenders, connections)
            cost = figures["new"].rate / figures["running"].rate
            rows.append([f"A running project's cost over a new one's, {connections} at a time", cost, 1.5])
        with server.client(headers=HEADERS) as client:
            body = compact({"model": MODEL, "projects": projects}).encode()
            seconds = milliseconds(client, "POST", "/v1/duration/portfolio", [body], 3) / 1000
        rows.append([f"Seconds for a portfolio of {PORTFOLIO:,}", seconds, 2])
        seconds, _, peak = training.train_on(write_table(rig.folder / "reports.csv", report_rows(REPORTS)))
        rows += [[f"Seconds to train on {REPORTS:,} reports", seconds, 90], ["Peak MiB of that training", peak, 2048]]
    show("Projects under way", ["Figure", "Measured", "Target"], rows)
