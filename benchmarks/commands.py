"""Commands as a user runs them, on one core: wall time from start to exit, and peak memory."""

import csv
import statistics
import subprocess
import sys
from datetime import date

from benchmarks import simulated_firms, workloads
from benchmarks.rig import HERE, LOAD_CORE, SERVER_CORE, Rig, compact, show
from benchmarks.simulated_projects import as_exported, simulate, write_table
from benchmarks.tenders import point_tender, tender
from tests.support.processes import BIDWRIGHT, EXAMPLES, environment

MODEL = f"--model {workloads.NAME}"
STOPWATCH = [sys.executable, "-S", HERE / "stopwatch.py"]


def timed(folder, command, repeats=3, program=(*SERVER_CORE, *BIDWRIGHT)):
    """The median seconds and the peak MiB. `{n}` in the command becomes the number of the run."""
    # Each program chooses its own threads, and starts from compiled modules, as an installed one does.
    unset = ("OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in environment(folder).items() if name not in unset}
    seconds, peaks = [], []
    for run in range(repeats):
        arguments = [*program, *command.format(n=run).split()]
        measured = subprocess.run([*STOPWATCH, *arguments], cwd=folder, env=env, capture_output=True, text=True)
        assert measured.returncode == 0, measured.stderr
        took, peak = map(float, measured.stdout.split())
        seconds.append(took)
        peaks.append(peak)
    return statistics.median(seconds), max(peaks)


def write_projects(path, count):
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, ["id", *workloads.projects(1)[0]])
        table.writeheader()
        for first in range(0, count, 10_000):
            batch = workloads.projects(min(10_000, count - first), seed=first)
            table.writerows({"id": f"P{number}"} | each for number, each in enumerate(batch, first))


def long_tables():
    """On two cores, in interleaved rounds. The target is twice the script's speed, and 500 MB for a million rows."""
    two_cores = ["taskset", "--cpu-list", f"{SERVER_CORE[-1]},{LOAD_CORE[-1]}"]
    ours, script = [*two_cores, *BIDWRIGHT], [*two_cores, sys.executable, HERE / "peers/pandas_script.py"]
    estimate, rows = f"duration estimate projects.csv {MODEL} --out estimates.csv", []
    with Rig() as rig:
        # The script learns from our estimates: any past will do for a timing.
        write_projects(rig.folder / "projects.csv", 3000)
        timed(rig.folder, estimate, 1)
        timed(rig.folder, ". estimates.csv", 1, script)
        for count, rounds in ((10_000, 3), (100_000, 5), (1_000_000, 1)):
            write_projects(rig.folder / "projects.csv", count)
            runs = [
                (*timed(rig.folder, estimate, 1, ours), *timed(rig.folder, ". projects.csv script.csv", 1, script))
                for _ in range(rounds)
            ]
            figures = list(map(statistics.median, zip(*runs, strict=True)))
            rows.append([f"{count:,}", *figures, figures[2] / figures[0]])
    header = ["Rows", "Seconds", "Peak MiB", "The script's seconds", "Its peak MiB", "Our ratio"]
    show("`duration estimate` from CSV to CSV", header, rows)


def track_records():
    """The target is 2 s for 500 firms on 20,000 jobs."""
    projects, _ = simulated_firms.simulate(20_000, 500)
    with Rig() as rig:
        simulated_firms.write_export(rig.folder / "jobs.csv", projects[:600])
        simulated_firms.write_export(rig.folder / "all.csv", projects)
        timed(rig.folder, "duration train jobs.csv --name firms --yes", 1)
        timed(rig.folder, "duration record all.csv --model firms --covers whole --yes", 1)
        commands = ["duration contractors --model firms --json", "duration contractors --model firms"]
        rows = [[f"`{each}`", *timed(rig.folder, each)] for each in commands]
    show("Track records of 500 firms on 20,000 jobs", ["Command", "Seconds", "Peak MiB"], rows)


def every_command():
    sized = [
        ("duration estimate projects-{size}.csv " + MODEL, "100 projects"),
        ("duration estimate projects-{size}.csv --out out.xlsx --report out.html --force " + MODEL, "100 projects"),
        ("duration columns export-{size}.csv", "15,000 rows"),
        ("contractors rank tender-{size}.json", "10 bids"),
        ("contractors rank tender-{size}.xlsx --out out.xlsx --report out.html --force", "10 bids"),
        ("contractors tally points-{size}.json", "10 bids"),
        ("contractors documents record tender-{size}.json --report out.html --force", "10 bids"),
        ("contractors documents record tender-{size}.json", "10 bids"),
        ("contractors template new-{size}-{{n}}.xlsx --from tender-{size}.json", "10 bids"),
        ("selector record finished-{size}-{{n}}.json", "100 projects"),
        ("duration record durations-{size}-{{n}}.json", "100 projects"),
    ]
    single = [
        "--help",
        "duration train --help",
        "appraise examples/appraisal.json",
        "appraise examples/appraisal.json --report out.html --force",
        "selector assess examples/selector-suitable.json",
        "duration estimate examples/duration-estimate.json",
        "duration screen examples/survey-simulated.csv",
        "contractors calibrate examples/calibration-simulated.json",
        "selector template questions-{n}.xlsx",
        f"models show {workloads.NAME}",
        "db backup backup-{n}.bwdb",
        "db restore backup-{n}.bwdb --replace",
    ]
    with Rig() as rig:
        folder = rig.folder
        (folder / "examples").symlink_to(EXAMPLES)
        for size in (1, 10):
            files = {f"tender-{size}.json": tender(10 * size, 9), f"points-{size}.json": point_tender(10 * size, 9)}
            for run in range(3):
                files[f"finished-{size}-{run}.json"] = workloads.selector_outcomes(100 * size, size + run)
                files[f"durations-{size}-{run}.json"] = workloads.duration_outcomes(100 * size, size + run)
            for name, content in files.items():
                (folder / name).write_text(compact(content), encoding="utf-8")
            write_table(folder / f"export-{size}.csv", as_exported(simulate(15_000 * size), date(2019, 1, 1)))
            write_projects(folder / f"projects-{size}.csv", 100 * size)
            timed(folder, f"contractors template tender-{size}.xlsx --from tender-{size}.json", 1)
        rows = [["`appraise`, the first command on a new database", "", timed(folder, single[2], 1)[0], ""]]
        rows += [[f"`{command}`", "", timed(folder, command)[0], ""] for command in single]
        for command, usual in sized:
            times = [timed(folder, command.format(size=size))[0] for size in (1, 10)]
            rows.append([f"`{command.format(size=1)}`", usual, *times])
    show("Commands", ["Command", "Usual size", "Seconds", "At ten times"], rows)
