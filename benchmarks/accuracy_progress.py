"""Forecasts of running projects, through the exported ONNX graphs, beside the agency's own dates and the usual rule.

Standing on each date, a model learns from the reports made by then. It forecasts every project whose latest report is
at most 45 days old and whose end became known later. Error is the mean of |ln((estimated + 30) / (actual + 30))| over
the days that remained. The portfolio's 80% ranges are checked over the next four quarters.
"""

import argparse
import time
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import simulated_programme as simulated
from bidwright.duration.forecast import estimates
from bidwright.duration.forecast.portfolio import portfolio
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training.progress.backtest import score
from bidwright.duration.training.train import Recipe, fit
from bidwright.schemas.base import FormField, ModelRef
from bidwright.schemas.duration import DurationOutcome, EstimateRequest, Progress, Project
from bidwright.schemas.portfolio import PortfolioRequest

US_DATES = {
    "us": (date(2018, 1, 1), date(2019, 1, 1), date(2020, 7, 1)),
    "us-other-dates": (date(2017, 1, 1), date(2017, 7, 1), date(2021, 4, 1), date(2022, 1, 1)),
}
STALLING = {"simulated": 0.0, "simulated-stalling": 0.3}
SIMULATED_DATES = (date(2014, 1, 1), date(2016, 1, 1))
US_KINDS = {"owner": "choice", "project_type": "choice", "cost_usd": "number", "planned_finish": "date"}
US_FIELDS = [FormField(id=name, label=name, kind=kind) for name, kind in US_KINDS.items()]
DATES = ["reported_on", "start_date", "planned_finish", "expected_finish", "end_date"]
FRESH_DAYS, QUARTERS = 45, 4


class Trial(NamedTuple):
    fields: list[FormField]
    past: list[DurationOutcome]
    running: list[Project]
    ends: list[date]


def read_us(data: Path) -> pd.DataFrame:
    table = pd.read_csv(data / "us-military-progress.csv", parse_dates=DATES, encoding="utf-8")
    return table.assign(**{name: table[name].dt.date for name in DATES})


def _inputs(row) -> dict:
    return {name: str(getattr(row, name)) for name in US_KINDS} | {"cost_usd": float(row.cost_usd)}


def _report(row) -> Progress:
    expected = row.expected_finish if row.expected_finish >= row.start_date else None
    return Progress(reported_on=row.reported_on, percent_complete=row.percent_complete, expected_finish=expected)


def us_projects(table: pd.DataFrame) -> list[DurationOutcome]:
    """Each with the inputs of its first report."""
    by_id: dict[str, list] = {}
    for row in table.itertuples():
        by_id.setdefault(row.id, []).append(row)
    projects = []
    for name, rows in by_id.items():
        outcome = (
            {"end_date": rows[-1].end_date} if rows[-1].status == "finished" else {"running_on": rows[-1].reported_on}
        )
        reports = [_report(row) for row in rows if row.status == "running"]
        projects.append(
            DurationOutcome(id=name, inputs=_inputs(rows[0]), start_date=rows[0].start_date, reports=reports, **outcome)
        )
    return projects


def us_trial(table: pd.DataFrame, day: date) -> Trial:
    known, ends = table[table.reported_on <= day], table[table.status == "finished"].set_index("id").end_date
    latest = known[known.status == "running"].drop_duplicates("id", keep="last")
    rows = [row for row in latest.itertuples() if (day - row.reported_on).days <= FRESH_DAYS and row.id in ends]
    past = {each.id: each for each in us_projects(known)}
    running = [
        Project(
            id=row.id,
            inputs=_inputs(row) | {"start_date": str(row.start_date)},
            progress=_report(row),
            reports=past[row.id].reports,
        )
        for row in rows
    ]
    return Trial(US_FIELDS, list(past.values()), running, [ends[row.id] for row in rows])


def simulated_trial(projects: list[simulated.Simulated], day: date) -> Trial:
    """Here every true end is known, however late."""
    known = [(each, now) for each in projects if (now := each.known_on(day)) and now.running_on]
    running = [
        Project(
            id=now.id,
            inputs=now.inputs | {"start_date": str(now.start_date)},
            progress=now.progress,
            reports=now.reports,
        )
        for _, now in known
    ]
    return Trial(simulated.FIELDS, simulated.known_on(projects, day), running, [each.end for each, _ in known])


def trials(name: str, data: Path) -> Iterator[Trial]:
    if name in US_DATES:
        table = read_us(data)
        return (us_trial(table, day) for day in US_DATES[name])
    projects = simulated.programme(1500, stalling=STALLING[name])
    return (simulated_trial(projects, day) for day in SIMULATED_DATES)


def forecast(model: DurationModel, running: list[Project]) -> dict[str, np.ndarray]:
    """The days that remain, by each method."""

    def remaining(projects: list[Project]) -> tuple[np.ndarray, list]:
        [answer] = estimates.answer([estimates.prepare(model, EstimateRequest(model="trial", projects=projects))])
        days = [
            np.add([each.days, each.low_days, each.high_days], each.remaining_days - each.days)
            for each in answer.estimates
        ]
        return np.round(days, 1).T, answer.estimates

    informed, answers = remaining(running)
    silent = [each.model_copy(update={"progress": Progress(reported_on=each.progress.reported_on)}) for each in running]
    reports = [each.progress for each in running]
    return {
        "progress-model": informed,
        "time-alone": remaining(silent)[0],
        "own-date": np.array(
            [[max(((each.expected_finish or each.reported_on) - each.reported_on).days, 0) for each in reports]]
        ),
        "planned-pace": np.array([[each.planned_pace.remaining_days for each in answers]]),
    }


def ranges_held(model: DurationModel, trial: Trial) -> Iterator[bool]:
    quarters = portfolio(model, PortfolioRequest(model="trial"), trial.running).quarters
    # The first is the quarter of the reports themselves, which may have only days to go.
    for before, quarter in pairwise(quarters[: QUARTERS + 1]):
        earlier, by_end = (sum(end <= each.ends_on for end in trial.ends) for each in (before, quarter))
        yield quarter.finishing.low <= by_end - earlier <= quarter.finishing.high
        yield quarter.finished.low <= by_end <= quarter.finished.high


def compare(name: str, data: Path, seed: int) -> None:
    actual, forecasts, held = [], [], []
    for trial in trials(name, data):
        began = time.process_time()
        model = DurationModel.open(fit(Recipe(trial.fields, seed=seed), trial.past), ModelRef(name="trial", version=1))
        card = model.card.progress
        print(
            f"  {card.reports:,} reports, learned in {time.process_time() - began:.0f} s of processor: "
            f"{'served' if card.served else 'NOT served'}, correlations {card.correlations}",
            flush=True,
        )
        actual += [(end - each.progress.reported_on).days for each, end in zip(trial.running, trial.ends, strict=True)]
        forecasts.append(forecast(model, trial.running))
        held += ranges_held(model, trial)
    for method in forecasts[0]:
        median, *bounds = np.concatenate([each[method] for each in forecasts], axis=1)
        found = score(method, np.array(actual), median, tuple(bounds) or None)
        covered = f"  80% interval covers {found.coverage_pct:.1f}%" if bounds else ""
        print(
            f"  {method:16} error {found.error:.4f}  mean miss {found.mean_miss_days:4.0f} days  "
            f"bias {found.bias_days:+5.0f} days{covered}"
        )
    print(
        f"  {len(actual):,} forecasts. The portfolio's 80% ranges held the true count {sum(held)} times in {len(held)}."
    )


def main() -> None:
    names = [*US_DATES, *STALLING]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds us-military-progress.csv")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="TRIAL", help=", ".join(names))
    parser.add_argument("--seed", type=int, default=0, help="the seed of the training")
    arguments = parser.parse_args()
    for name in arguments.only:
        print(name, flush=True)
        compare(name, arguments.data, arguments.seed)


if __name__ == "__main__":
    main()
