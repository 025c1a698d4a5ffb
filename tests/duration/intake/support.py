"""Simulated tables, as columns under their headers."""

from datetime import date

import numpy as np

from bidwright.duration.intake.read import read_training_table
from bidwright.tables.writer import OutputSheet, write_sheets
from tests.support.processes import ROOT
from tests.tables.support import reread

ROWS = 80
INPUTS = ROOT / "tests" / "inputs"
DAY = np.datetime64("2015-06-30")
# What only a person can say of `export()`, as keywords and as options.
SAID = {"statuses": {"blip": "finished", "blop": "running"}, "trust": ["Qc"]}
ANSWERS = ["--status=blip=finished", "--status=blop=running", "--trust=Qc"]


def simulated(seed=0, rows=ROWS, noise=0.15):
    random = np.random.default_rng(seed)
    cost = random.lognormal(15, 1, rows).round()
    planned = (6 * cost**0.3 * random.lognormal(0, 0.1, rows)).round()
    return {
        "id": np.array([f"P{row}" for row in range(rows)], dtype=object),
        "use": random.choice(["學校", "مكتب", "Depot"], rows).astype(object),
        "cost": cost,
        "planned_days": planned,
        "start_date": np.datetime64("2010-01-01") + random.integers(0, 2000, rows),
        "duration_days": (planned * random.lognormal(0.1, noise, rows)).round(),
    }


def export(day=DAY, seed=0, rows=120):
    """An agency's ledger on a day, under headers and words that no vocabulary has."""
    columns = simulated(seed, rows)
    started, done = columns["start_date"] < day, ends(columns) <= day
    return {
        "Qa": columns["id"],
        "Qb": columns["use"],
        "Qc": np.where(np.arange(rows) % 20 == 0, "ZZ", columns["cost"].astype(object)),
        "Qd": np.where(done, "blip", np.where(started, "blop", "blup")),
        "Qe": np.where(started, columns["start_date"], np.datetime64("NaT", "D")),
        "Qf": np.where(done, ends(columns), np.datetime64("NaT", "D")),
    }


def ends(columns):
    return columns["start_date"] + columns["duration_days"].astype(int)


def without(columns, *names):
    return {name: values for name, values in columns.items() if name not in names}


def _sheet(columns):
    cells = [values if isinstance(values, list) else np.asarray(values).tolist() for values in columns.values()]
    return [OutputSheet("Data", list(columns), zip(*cells, strict=True))]


def sheets(columns, suffix=".csv"):
    return reread(_sheet(columns), suffix)


def saved(columns, path):
    path.write_bytes(write_sheets(_sheet(columns), path.suffix))
    return path


def intake(columns, suffix=".csv", **keywords):
    return read_training_table(sheets(columns, suffix), **keywords)


def answered(columns, **keywords):
    return intake(columns, **SAID | keywords)


def roles(table):
    """An input is given by its kind."""
    return {each.name: each.kind if each.role == "input" else each.role for each in table.proposal.columns}


def having(table, *wanted):
    return {name for name, role in roles(table).items() if role in wanted}


def counts(table):
    return tuple(table.proposal.counts.model_dump().values())


def left_out(table):
    return {row: each.reason for each in table.proposal.left_out for row in each.rows}


def days_ahead(days):
    return np.datetime64(date.today()) + days
