"""What `bidwright duration train` and `retrain` cost, from start to finish, on simulated tables with a title.

It then times estimates from the model of 5,000 rows, beside one that was trained without the title.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from benchmarks.simulated_projects import simulate, with_titles, write_table
from bidwright.duration.forecast.columns import estimate_columns
from bidwright.duration.service import DurationService
from bidwright.schemas.duration import EstimateRequest
from bidwright.store.store import Store

BUDGET_SECONDS = {100: 10, 5_000: 10, 50_000: 300}
BUDGET_MIB = 4096
RETRAIN_FACTOR = 3
BATCH = 1000


def train_on(table: Path, *options: str) -> tuple[float, float, float]:
    return run(table.parent, "train", str(table), "--name", table.stem, "--yes", *options)


def run(folder: Path, *arguments: str) -> tuple[float, float, float]:
    """Seconds on the clock and of the processor, and the peak memory in MiB. It needs Linux or macOS."""
    command = [sys.executable, "-m", "bidwright.cli", "duration", *arguments]
    settings = os.environ | {"BIDWRIGHT_DATABASE_URL": database(folder)}
    started = time.perf_counter()
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def database(folder: Path) -> str:
    return f"sqlite:///{folder / 'bidwright.db'}"


def projects(count: int, seed: int = 0) -> list[dict]:
    return with_titles(simulate(count, seed=seed, idle_inputs=9))


def show(what: str, cost: tuple[float, float, float], budget: float) -> None:
    seconds, processor, peak = cost
    within = "within" if seconds <= budget and peak <= BUDGET_MIB else "OVER"
    figures = f"{seconds:.1f} s ({processor:.1f} s of processor), {peak:.0f} MiB"
    print(f"{what}: {figures}: {within} {budget:.0f} s and {BUDGET_MIB} MiB", flush=True)


def microseconds(work: Callable[[], object], times: int) -> float:
    return 1e6 * min(timeit.repeat(work, number=times, repeat=7, timer=time.process_time)) / times


def time_estimates(service: DurationService, name: str) -> None:
    model = service.models.get(name)
    predictor, rows = model.predictor(), projects(BATCH, seed=2)
    names = [field.id for field in model.card.inputs if field.kind != "date"]
    columns, inputs = {each: [row[each] for row in rows] for each in names}, {each: rows[0][each] for each in names}
    row = predictor.encoder.row(inputs)[0]
    request = EstimateRequest.model_validate({"model": name, "projects": [{"inputs": inputs}]})
    print(
        f"{name}: one ONNX call {microseconds(lambda: predictor.run([row]), 200):.0f} µs, "
        f"one estimate {microseconds(lambda: service.estimate(request), 200):.0f} µs, "
        f"a row of {BATCH:,} as columns {microseconds(lambda: estimate_columns(model, columns), 2) / BATCH:.1f} µs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, choices=BUDGET_SECONDS, default=[100, 5_000])
    sizes = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for rows in sizes:
            trained = train_on(write_table(folder / f"rows-{rows}.csv", projects(rows)))
            show(f"train, {rows:,} rows", trained, BUDGET_SECONDS[rows])
            more = write_table(folder / "more.csv", projects(rows // 10, seed=1))
            retrained = run(folder, "retrain", f"rows-{rows}", str(more), "--covers", "part")
            show("  retrain, with a tenth more", retrained, RETRAIN_FACTOR * trained[0])
        if 5_000 in sizes:
            train_on(write_table(folder / "no-title.csv", projects(5_000)), "--ignore", "title")
            service = DurationService(Store.open(database(folder)))
            for name in ("rows-5000", "no-title"):
                time_estimates(service, name)


if __name__ == "__main__":
    main()
