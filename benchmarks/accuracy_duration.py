"""The duration model's error on five public tables, through its exported ONNX graph, beside stock methods.

Error is the mean of |ln(estimate / actual)|. Each table is tried on its own five folds, and some on three seeded
samples of 100 rows from each fold's training rows. The as-of trials stand on 1 January of three years, learn from the
starts of the six years before, and estimate those of the next two: with `running` projects given, with `finished` ones
only, or from a `window` that holds the running ones and the last year's finishes. `time` sets one training on a
whole table, which evaluates itself, beside the blend's five folds and final fit.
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

from bidwright.duration.forecast.columns import estimate_columns
from bidwright.duration.forecast.scores import score
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training.train import Recipe, fit
from bidwright.schemas.base import FormField, ModelRef
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import Scores

NOT_INPUTS = ["id", "fold", "duration_days", "cost_growth_pct", "schedule_growth_pct"]
# The censored peer is sensitive to the scale of its noise, so it is given the best of several.
AFT_SCALES = (0.12, 0.2, 0.3)


class Source(NamedTuple):
    file: str
    sampled: bool = True
    years: tuple[int, ...] = ()
    dated: bool = True
    """On random folds, the start date of some tables mostly reveals that recent finished projects are quick ones."""


class Split(NamedTuple):
    past: pd.DataFrame
    new: pd.DataFrame
    as_of: date | None = None


SOURCES = {
    "taipei": Source("taipei-buildings.csv", years=(2010, 2013, 2016)),
    "tehran": Source("tehran-residential.csv"),
    "us": Source("us-military-construction.csv", years=(2015, 2016, 2017)),
    "nyc": Source("nyc-school-phases.csv", sampled=False, dated=False),
    "chile": Source("chile-finished-works.csv", sampled=False, dated=False),
}
TRIALS = [
    *SOURCES,
    *(f"{name}-100" for name, source in SOURCES.items() if source.sampled),
    *(
        f"{name}-{given}"
        for given in ("running", "finished", "window")
        for name, source in SOURCES.items()
        if source.years
    ),
    "taipei-time",
    "chile-time",
]


def read(data: Path, name: str) -> pd.DataFrame:
    table = pd.read_csv(data / SOURCES[name].file, parse_dates=["start_date"], encoding="utf-8")
    return table if SOURCES[name].dated else table.drop(columns="start_date")


def splits(table: pd.DataFrame, kind: str, years: tuple[int, ...] = (), kept_days: int = 365) -> Iterator[Split]:
    if kind in ("running", "finished", "window"):
        for year in years:
            as_of = date(year, 1, 1)
            age = (pd.Timestamp(as_of) - table.start_date).dt.days
            known = (age >= (table.duration_days if kind == "finished" else 0)) & (age <= 6 * 365)
            if kind == "window":
                known &= age - table.duration_days <= kept_days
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
    inputs = inputs_of(table)
    if "start_date" in inputs:
        inputs = inputs.assign(start_date=table.start_date.dt.strftime("%Y-%m-%d"))
    return inputs.astype(object).where(inputs.notna(), None)


def days_seen(split: Split) -> pd.Series:
    """Each past project's duration or, if it was still running, its days so far."""
    days = split.past.duration_days
    return days.clip(upper=(pd.Timestamp(split.as_of) - split.past.start_date).dt.days) if split.as_of else days


def training_data(split: Split) -> tuple[list[FormField], list[DurationOutcome]]:
    past = inputs_of(split.past).drop(columns="start_date", errors="ignore")
    kinds = {
        name: "text" if name == "title" else "number" if past[name].dtype.kind in "if" else "choice" for name in past
    }
    projects = []
    sent = as_sent(split.past)[list(past)].to_dict("records")
    for row, seen, inputs in zip(split.past.itertuples(), days_seen(split), sent, strict=True):
        start = row.start_date.date() if "start_date" in split.past else None
        outcome = {"running_on": split.as_of} if seen < row.duration_days else {"duration_days": row.duration_days}
        projects.append(DurationOutcome(id=row.id, inputs=inputs, start_date=start, **outcome))
    return [FormField(id=name, label=name, kind=kind) for name, kind in kinds.items()], projects


def ours(split: Split, seed: int = 0) -> np.ndarray:
    """ln days for each new project: the median and the two ends of the 80% interval."""
    fields, projects = training_data(split)
    model = DurationModel.open(fit(Recipe(fields, split.as_of, seed=seed), projects), ModelRef(name="trial", version=1))
    figures = estimate_columns(model, as_sent(split.new)[[field.id for field in model.card.inputs]].to_dict("list"))
    return np.log([figures["days"], figures["low_days"], figures["high_days"]])


def stock(split: Split, kind: str) -> Iterator[tuple[str, np.ndarray]]:
    from benchmarks.stock_duration import Stock

    days = days_seen(split).clip(lower=1)
    for hidden in [[], ["start_date"]] if split.as_of else [[]]:
        past, new = (inputs_of(frame).drop(columns=hidden) for frame in (split.past, split.new))
        peers, note = Stock(past, days, new), ", date hidden" if hidden else ""
        # Only one stock method can take a running project.
        if kind != "finished" and split.as_of:
            running = (days < split.past.duration_days).to_numpy()
            yield from ((f"XGBoost AFT {scale}{note}", peers.censored(running, scale)) for scale in AFT_SCALES)
        else:
            yield from ((name + note, answer.log_days) for name, answer in peers.answers().items())


def compare_errors(parts: list[Split], kind: str, arguments: argparse.Namespace) -> None:
    def show(method: str, scores: Scores) -> None:
        covered = f"  80% interval covers {scores.coverage_pct:.1f}%" if scores.coverage_pct else ""
        print(f"  {method:36} error {scores.error:.4f}  bias {scores.bias_pct:+5.1f}%{covered}", flush=True)

    actual = np.log(np.concatenate([part.new.duration_days for part in parts]))
    if not arguments.no_ours:
        median, low, high = np.concatenate([ours(part, arguments.seed) for part in parts], axis=1)
        show("Bidwright", score(actual, median, (low, high)))
    estimates = defaultdict(list)
    for part in [] if arguments.no_stock else parts:
        for method, found in stock(part, kind):
            estimates[method].append(found)
    for method, found in estimates.items():
        show(method, score(actual, np.concatenate(found)))


def compare_times(table: pd.DataFrame, arguments: argparse.Namespace) -> None:
    whole = Split(table, table[:1])
    if not arguments.no_ours:
        clock, processor = time.perf_counter(), time.process_time()
        ours(whole, arguments.seed)
        clock, processor = time.perf_counter() - clock, time.process_time() - processor
        print(f"  {'Bidwright':36} {processor:.1f} s of processor, {clock:.1f} s on the clock", flush=True)
    if not arguments.no_stock:
        from benchmarks.stock_duration import BLENDS, Stock

        fits = [
            Stock(inputs_of(past), past.duration_days, inputs_of(new)).answers()
            for past, new, _ in [*splits(table, ""), whole]
        ]
        for name in BLENDS.keys() & fits[0].keys():
            print(f"  {name:36} {sum(each[name].seconds for each in fits):.1f} s of processor", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the tables")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS, metavar="TRIAL", help=", ".join(TRIALS))
    parser.add_argument("--no-stock", action="store_true", help="skip the stock methods")
    parser.add_argument("--no-ours", action="store_true", help="run only the stock methods")
    parser.add_argument("--seed", type=int, default=0, help="the seed of our training")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    for trial in arguments.only:
        name, _, kind = trial.partition("-")
        table = read(arguments.data, name)
        print(trial, flush=True)
        if kind == "time":
            compare_times(table, arguments)
        else:
            compare_errors(list(splits(table, kind, SOURCES[name].years)), kind, arguments)


if __name__ == "__main__":
    main()
