"""Simulated past projects, whose true distribution is known."""

import csv
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

FIRST_START = date(2008, 1, 1)
USES = {"school": 0.0, "housing": -0.15, "hospital": 0.35, "倉庫": -0.3}
NOISE = 0.15


def true_median(inputs: dict[str, Any]) -> float:
    """Time does not matter, and nor does any input but these three."""
    return 450 * (inputs["cost"] / 5e6) ** 0.22 * np.exp(USES[inputs["use"]] + 0.12 * inputs["basements"])


def simulate(count: int, *, seed: int = 0, years: int = 12, idle_inputs: int = 1) -> list[dict[str, Any]]:
    """Rows of a training table: `id`, the inputs, `start_date` and `duration_days`."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        inputs = {
            "cost": float(round(5e6 * random.lognormal(0, 1), -3)),
            "use": str(random.choice(list(USES))),
            "basements": float(random.integers(4)),
            "district": f"district {random.integers(8)}",
            **{f"idle_{place}": round(random.uniform(1, 90), 1) for place in range(idle_inputs)},
        }
        start = FIRST_START + timedelta(days=int(random.integers(365 * years)))
        days = round(true_median(inputs) * random.lognormal(0, NOISE))
        rows.append({"id": f"simulated-{seed}-{number}", **inputs, "start_date": start, "duration_days": days})
    return rows


def with_titles(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each gets eight of 1,500 made-up words, some far commoner than others. Every word moves the duration a little."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghiklmnoprstu"), 7)) for _ in range(1500)]
    effects, odds = random.normal(0, 0.05, len(words)), 1 / np.arange(1, len(words) + 1)
    chosen = random.choice(len(words), (len(rows), 8), p=odds / odds.sum())
    return [
        row
        | {
            "title": " ".join(words[place] for place in places),
            "duration_days": round(row["duration_days"] * np.exp(effects[places].sum())),
        }
        for row, places in zip(rows, chosen, strict=True)
    ]


def as_exported(rows: list[dict[str, Any]], day: date) -> list[dict[str, Any]]:
    """The rows as an agency might export them on a day: under its own headers and words, with codes and hindsight."""
    random, exported = np.random.default_rng(0), []
    for number, row in enumerate(rows, 1):
        start, days = row["start_date"], row["duration_days"]
        end, planned = start + timedelta(days), start + timedelta(round(days * random.lognormal(-0.1, 0.2)))
        done = min(max((day - start).days / days, 0), 1)
        exported.append(
            {
                "Job No": f"SIM-{number:05}",
                "Building Use": row["use"],
                "Basements": round(row["basements"]),
                "Stage": "Closed" if end <= day else "On site" if start <= day else "Design",
                "Notice to Proceed": f"{start:%m/%d/%Y}" if start <= day else "NYS",
                "Contract Completion": f"{planned:%m/%d/%Y}",
                "Actual Completion": f"{end:%m/%d/%Y}" if end <= day else "",
                "Award Amount": "HELD" if number % 40 == 0 else round(row["cost"]),
                "Paid to Date": round(row["cost"] * done * random.uniform(1, 1.2)),
            }
        )
    return exported


def write_table(path: Path, rows: list[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
