"""Trials on tables as agencies keep them, read from their files as `duration train --yes` reads them.

`plan` sets the model beside the agency's own plan, and beside a model that was trained without it. `gap` measures the
80% interval for starts that lie years past the data. `stalls` stands on a day in a programme where most projects have
stalled, and gives each running project its chance of finishing within a year.
"""

import argparse
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import accuracy_duration as tables
from benchmarks.accuracy_duration import Split
from bidwright.duration.forecast import estimates
from bidwright.duration.forecast.portfolio import portfolio
from bidwright.duration.forecast.scores import score
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training.train import Recipe, fit
from bidwright.schemas.base import ModelRef
from bidwright.schemas.duration import DurationOutcome, Estimate, EstimateRequest, Project
from bidwright.schemas.portfolio import PortfolioRequest
from bidwright.tables.reader import read_file

TRIAL = ModelRef(name="trial", version=1)
STALL_DAY, FRESH_DAYS = date(2018, 7, 5), 45
OHIO_DAY = date(2021, 6, 5)  # its last end: every project in it has finished
GAP_YEARS = {"colorado": (2008, 2010), "taipei": (2008, 2012)}


def estimated(model: DurationModel, projects: Sequence[Project]) -> list[Estimate]:
    return estimates.answer([estimates.prepare(model, EstimateRequest(model="trial", projects=projects))])[0].estimates


def as_new(project: DurationOutcome, **more: object) -> Project:
    return Project(id=project.id, inputs=project.inputs | {"start_date": str(project.start_date)}, **more)


def colorado(data: Path) -> pd.DataFrame:
    """A contract that is still running is given a duration that no trial's date reaches."""
    table = pd.read_csv(data / "colorado-contracts.csv", parse_dates=["start_date", "end_date"])
    days = (table.end_date - table.start_date).dt.days.where(table.status == "finished", np.inf)
    return table.assign(duration_days=days).drop(columns=["end_date", "status"])


def finished(table: pd.DataFrame) -> pd.DataFrame:
    return table[np.isfinite(table.duration_days)]


def plan(data: Path) -> None:
    table = read_training_table(read_file(data.parent / "exports" / "ohio-resurfacing.xlsx"), as_of=OHIO_DAY)
    projects, recipe = projects_of(table), Recipe(table.fields, table.as_of, column_map=table.column_map)
    served, planned, actual = [], [], []
    for fold in np.array_split(np.random.default_rng(0).permutation(len(projects)), 5):
        new = [projects[place] for place in fold]
        model = DurationModel.open(fit(recipe, [each for each in projects if each not in new]), TRIAL)
        served += [each.days for each in estimated(model, list(map(as_new, new)))]
        planned += [model.plan.days(each.inputs, each.start_date.toordinal()) for each in new]
        actual += [each.days for each in new]
    for name, days in (("Bidwright", served), ("the planned finish as written", planned)):
        print(f"  Ohio, five folds: {name:44} error {score(np.log(actual), np.log(days)).error:.4f}", flush=True)

    parts = [
        Split(past, finished(new), day)
        for past, new, day in tables.splits(colorado(data), "running", (2010, 2012, 2014))
    ]
    variants = {
        "with days_allowed": parts,
        "with it left blank": [each._replace(new=each.new.assign(days_allowed=np.nan)) for each in parts],
        "trained without it": [each._replace(past=each.past.drop(columns="days_allowed")) for each in parts],
    }
    actual = np.log(np.concatenate([each.new.duration_days for each in parts]))
    for name, splits in variants.items():
        medians = np.concatenate([tables.ours(each)[0] for each in splits])
        print(f"  Colorado as of 2010, 2012, 2014: {name:29} error {score(actual, medians).error:.4f}", flush=True)


def gap(data: Path) -> None:
    for name, table in (("colorado", colorado(data)), ("taipei", tables.read(data, "taipei"))):
        for year, (past, _, as_of) in zip(
            GAP_YEARS[name], tables.splits(table, "running", GAP_YEARS[name]), strict=True
        ):
            later = finished(table[table.start_date.dt.year.between(year, year + 7)])
            _, low, high = tables.ours(Split(past, later, as_of))
            actual, ahead = (
                np.log(later.duration_days.to_numpy()),
                (later.start_date.dt.year.to_numpy() - year) // 2 * 2,
            )
            held, width = (low <= actual) & (actual <= high), np.exp(high - low)
            print(f"  {name} as of {year}", flush=True)
            for years in np.unique(ahead):
                span, coverage = np.median(width[ahead == years]), held[ahead == years].mean()
                print(f"    starts of {year + years}-{year + years + 1}: a factor of {span:.1f}, holds {coverage:.0%}")


def stalls(data: Path) -> None:
    reports, year_on = pd.read_csv(data / "brazil-school-progress.csv", dtype=str), STALL_DAY + timedelta(days=365)
    ends = reports[reports.status == "finished"].set_index("id").end_date.map(date.fromisoformat)
    with TemporaryDirectory() as folder:
        reports[reports.reported_on <= str(STALL_DAY)].to_csv(known := Path(folder, "known.csv"), index=False)
        table = read_training_table(read_file(known))
    past = projects_of(table)
    model = DurationModel.open(fit(Recipe(table.fields, table.as_of, column_map=table.column_map), past), TRIAL)
    running = [each for each in past if each.running_on and (STALL_DAY - each.running_on).days <= FRESH_DAYS]
    for each in running:
        if each.expected_finish and each.expected_finish < each.start_date:
            each.expected_finish = None
    ended = np.array([ends.get(each.id, date.max) <= year_on for each in running])
    print(f"  {ended.sum()} of {len(running):,} finished. The true share for each: Brier {ended.var():.4f}")
    for name, with_pace in (("from the latest report", False), ("with the pace since an earlier one", True)):
        projects = [
            as_new(each, progress=each.progress, reports=each.reports if with_pace else None, deadline_dates=[year_on])
            for each in running
        ]
        chances = np.array([each.on_time[0].probability for each in estimated(model, projects)])
        print(f"  {name:36} Brier {np.mean((chances - ended) ** 2):.4f}, {chances.sum():.0f} finishes")
    apart = {each.id for each in portfolio(model, PortfolioRequest(model="trial"), projects).stalled}
    is_apart = np.array([each.id in apart for each in running])
    print(
        f"  The portfolio lists {len(apart):,} as stalled, of which {ended[is_apart].mean():.1%} finished in the year,"
    )
    print(f"  against {ended[~is_apart].mean():.1%} of the rest.")


def run_trials(description: str, about_data: str, *offered: Callable[[Path], None]) -> None:
    """Run the trials that the command line names, or all of them, on the folder that it gives."""
    trials = {each.__name__: each for each in offered}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help=about_data)
    parser.add_argument("--only", nargs="+", choices=trials, default=trials)
    arguments = parser.parse_args()
    for name in arguments.only:
        print(name, flush=True)
        trials[name](arguments.data)


if __name__ == "__main__":
    run_trials(__doc__, "the folder that holds the tables, with the folder `exports` beside it", plan, gap, stalls)
