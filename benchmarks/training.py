"""What `bidwright duration train` costs, from start to finish, on simulated tables of 15 inputs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.simulated_projects import simulate, write_table

BUDGET_SECONDS = {100: 20, 5_000: 90, 50_000: 600}
BUDGET_MIB = 4096


def train_on(table: Path) -> tuple[float, float, float]:
    """Seconds on the clock and of the processor, and the peak memory in MiB. It needs Linux or macOS."""
    command = [sys.executable, "-m", "bidwright.cli", "duration", "train", str(table), "--name", table.stem, "--yes"]
    settings = os.environ | {"BIDWRIGHT_DATABASE_URL": f"sqlite:///{table.parent / 'bidwright.db'}"}
    started = time.perf_counter()
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Training on {table.name} failed.")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, choices=BUDGET_SECONDS, default=list(BUDGET_SECONDS))
    with tempfile.TemporaryDirectory() as folder:
        for rows in parser.parse_args().rows:
            table = write_table(Path(folder) / f"rows-{rows}.csv", simulate(rows, idle_inputs=10))
            seconds, processor, peak = train_on(table)
            within = "within" if seconds <= BUDGET_SECONDS[rows] and peak <= BUDGET_MIB else "OVER"
            budget = f"{within} {BUDGET_SECONDS[rows]} s and {BUDGET_MIB} MiB"
            print(
                f"{rows:>6,} rows: {seconds:.0f} s ({processor:.0f} s of processor), {peak:.0f} MiB: {budget}",
                flush=True,
            )


if __name__ == "__main__":
    main()
