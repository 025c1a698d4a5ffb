"""The ledger of a simulated agency: one large import, and five years of monthly exports."""

import csv
from contextlib import closing
from datetime import date, timedelta

from benchmarks.commands import timed
from benchmarks.rig import Rig, show
from benchmarks.simulated_programme import programme
from bidwright.duration.recording import Answers, record_table
from bidwright.duration.service import DurationService
from bidwright.store.store import Store
from bidwright.tables.reader import read_file

HEADER = ["id", "status", "start_date", "end_date", "percent_complete", "expected_finish"]
MONTHS = 60


def write_export(path, projects, day):
    """Every project, as it stood on that day."""
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*HEADER, *projects[0].inputs])
        for each in projects:
            report = next((report for report in reversed(each.reports) if report.reported_on <= day), None)
            figures = [report.percent_complete, report.expected_finish] if report else ["", ""]
            if each.start > day:
                cells = ["not-started", "", "", "", ""]
            elif each.end <= day:
                cells = ["finished", each.start, each.end, "", ""]
            else:
                cells = ["running", each.start, "", *figures]
            table.writerow([each.id, *cells, *each.inputs.values()])


def imports():
    """The targets are 3 s for an import of 15,000 rows, and 2 s for the portfolio after 60 imports of 5,000."""
    small, large = programme(5000), programme(15_000, seed=1)
    first = min(each.start for each in small) + timedelta(days=4 * 365)
    days = [date(first.year + month // 12, month % 12 + 1, 28) for month in range(MONTHS + 1)]
    with Rig() as rig:
        folder, database = rig.folder, rig.folder / "bidwright.db"
        write_export(folder / "month.csv", small, days[0])
        timed(folder, f"duration train month.csv --name works --as-of {days[0]} --yes", 1)
        timed(folder, "models export works works.bwmodel", 1)
        with closing(Store.open(f"sqlite:///{database}")) as store:
            sizes, service = [stored_mib(store)], DurationService(store)
            for day in days[1:-1]:
                write_export(folder / "month.csv", small, day)
                assert not record_table(service, "works", read_file(folder / "month.csv"), None, Answers(day)).preview
            sizes.append(stored_mib(store))
        write_export(folder / "month.csv", small, days[-1])
        for run in range(3):
            timed(folder, f"models import works.bwmodel --name large{run}", 1)
        for name, day in (("first", days[30]), ("next", days[31])):
            write_export(folder / f"{name}.csv", large, day)
        commands = {
            "A first import of 15,000 rows": f"duration record first.csv --model large{{n}} --as-of {days[30]}",
            "The next month's": f"duration record next.csv --model large{{n}} --as-of {days[31]}",
            "The portfolio after 60 imports of 5,000": "duration portfolio --model works --json",
            "A preview of the next import": f"duration record month.csv --model works --as-of {days[-1]} --preview",
        }
        rows = [[name, *timed(folder, command)] for name, command in commands.items()]
    show("The ledger", ["Command", "Seconds", "Peak MiB"], rows)
    show("What the ledger stores", ["Imports of 5,000 projects", "MiB"], zip((1, MONTHS), sizes, strict=True))


def stored_mib(store):
    with store.database.reading() as connection:
        queries = ["SELECT sum(length(log)) FROM logs", "SELECT sum(length(content)) FROM records"]
        return sum(connection.exec_driver_sql(each).scalar() for each in queries) / 2**20
