"""The duration model's error on three public tables, through its exported ONNX graph, beside stock methods.

Error is the mean of |ln(estimate / actual)|. Each table is tried on its own five folds, and on three seeded samples
of 100 rows from each fold's training rows. The as-of trials stand on 1 January of three years, learn from the starts
of the six years before, and estimate those of the next two: with `running` projects given, or `finished` ones only.
"""

import argparse
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bidwright.duration.columns import estimate_columns
from bidwright.duration.model import DurationModel
from bidwright.duration.scores import score
from bidwright.duration.train import Recipe, fit
from bidwright.schemas.base import FormField, ModelRef
from bidwright.schemas.duration import DurationOutcome

OURS = "Bidwright"
NOT_INPUTS = ["id", "fold", "title", "duration_days", "cost_growth_pct", "schedule_growth_pct"]


class Source(NamedTuple):
    file: str
    size: str
    years: tuple[int, ...] = ()


class Split(NamedTuple):
    past: pd.DataFrame
    new: pd.DataFrame
    as_of: date | None = None


SOURCES = {
    "taipei": Source("taipei-buildings.csv", "cost_twd", (2010, 2013, 2016)),
    "tehran": Source("tehran-residential.csv", "floor_area_m2"),
    "us": Source("us-military-construction.csv", "cost_usd", (2015, 2016, 2017)),
}
TRIALS = [
    *SOURCES,
    *(f"{name}-100" for name in SOURCES),
    *(f"{name}-{given}" for given in ("running", "finished") for name, source in SOURCES.items() if source.years),
]


def splits(table: pd.DataFrame, kind: str, years: tuple[int, ...]) -> Iterator[Split]:
    if kind in ("running", "finished"):
        for year in years:
            as_of = date(year, 1, 1)
            age = (pd.Timestamp(as_of) - table.start_date).dt.days
            known = (age >= (0 if kind == "running" else table.duration_days)) & (age <= 6 * 365)
            yield Split(table[known], table[(age <= 0) & (age > -2 * 365)], as_of)
        return
    for fold in range(5):
        past, new = table[table.fold != fold], table[table.fold == fold]
        samples = [past.iloc[np.random.default_rng(seed).choice(len(past), 100, replace=False)] for seed in range(3)]
        yield from (Split(each, new) for each in (samples if kind == "100" else [past]))


def inputs_of(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=NOT_INPUTS, errors="ignore")


def as_sent(table: pd.DataFrame) -> pd.DataFrame:
    """The inputs as a request gives them."""
    inputs = inputs_of(table).assign(start_date=table.start_date.dt.strftime("%Y-%m-%d"))
    return inputs.astype(object).where(inputs.notna(), None)


def ours(split: Split, seed: int) -> np.ndarray:
    """ln days for each new project: the median and the two ends of the 80% interval."""
    past = inputs_of(split.past).drop(columns="start_date")
    fields = [
        FormField(id=name, label=name, kind="number" if past[name].dtype.kind in "if" else "choice") for name in past
    ]
    projects = []
    for row, inputs in zip(split.past.itertuples(), as_sent(split.past)[list(past)].to_dict("records"), strict=True):
        start = row.start_date.date()
        running = split.as_of and (split.as_of - start).days < row.duration_days
        outcome = {"running_on": split.as_of} if running else {"duration_days": row.duration_days}
        projects.append(DurationOutcome(id=row.id, inputs=inputs, start_date=start, **outcome))
    model = DurationModel.open(fit(Recipe(fields, split.as_of, seed=seed), projects), ModelRef(name="trial", version=1))
    figures = estimate_columns(model, as_sent(split.new)[[field.id for field in model.card.inputs]].to_dict("list"))
    return np.log([figures["days"], figures["low_days"], figures["high_days"]])


def stock(split: Split, size: str) -> Iterator[tuple[str, np.ndarray]]:
    from benchmarks.stock_duration import stock_estimates

    past, new = inputs_of(split.past), inputs_of(split.new)
    yield from stock_estimates(past, split.past.duration_days, new, size)
    if split.as_of:
        undated = [frame.drop(columns="start_date") for frame in (past, new)]
        for name, estimates in stock_estimates(undated[0], split.past.duration_days, undated[1], size):
            if name != "Time-cost law":
                yield f"{name}, date hidden", estimates


def run(trial: str, data: Path, *, seed: int, with_stock: bool) -> None:
    name, _, kind = trial.partition("-")
    source = SOURCES[name]
    table = pd.read_csv(data / source.file, parse_dates=["start_date"], encoding="utf-8")
    parts = list(splits(table, kind, source.years))
    actual = np.log(np.concatenate([part.new.duration_days for part in parts]))

    started = time.process_time()
    median, low, high = np.concatenate([ours(part, seed) for part in parts], axis=1)
    results = {OURS: score(actual, median, (low, high))}
    seconds = time.process_time() - started
    # No stock method can take a running project, so their figures are those of the `finished` trial.
    if with_stock and kind != "running":
        estimates = defaultdict(list)
        for part in parts:
            for method, found in stock(part, source.size):
                estimates[method].append(found)
        results |= {method: score(actual, np.concatenate(found)) for method, found in estimates.items()}

    print(f"\n{trial}: {len(parts)} splits, {len(actual):,} estimates, {seconds:.0f} s of processor time for ours")
    for method, scores in results.items():
        covered = f"  80% interval covers {scores.coverage_pct:.1f}%" if scores.coverage_pct else ""
        print(f"  {method:28} error {scores.error:.4f}  bias {scores.bias_pct:+5.1f}%{covered}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the three tables")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS, metavar="TRIAL", help=", ".join(TRIALS))
    parser.add_argument("--no-stock", action="store_true", help="skip the stock methods")
    parser.add_argument("--seed", type=int, default=0, help="the seed of our training")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    for trial in arguments.only:
        run(trial, arguments.data, seed=arguments.seed, with_stock=not arguments.no_stock)


if __name__ == "__main__":
    main()
