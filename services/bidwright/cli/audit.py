"""`bidwright audit`: who changed what, and when."""

from datetime import datetime
from pathlib import Path

import click

from bidwright.cli.common import SHEET_FILE, open_store, save_sheets

HEADER = ["When", "Who", "Subject", "Change", "Detail"]


@click.command(epilog="Example: bidwright audit --since 2026-01-01 --out audit.xlsx")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="From this day on, as YYYY-MM-DD.")
@click.option("--out", type=SHEET_FILE, help="Write the list to this .xlsx or .csv file.")
def audit(since: datetime | None, out: Path | None) -> None:
    """List every change to records, models and projects, with who made it and when."""
    from bidwright.store.audit import entries, project
    from bidwright.tables.writer import OutputSheet

    store = open_store()
    names = {project(each.id): f" ({each.name})" for each in store.projects.listed() if each.name}
    with store.database.reading() as connection:
        found = entries(connection, since and since.date())
    rows = [
        [
            datetime.fromisoformat(each["at"]).astimezone().isoformat(" ", "seconds"),
            each["author"] or "nobody signed in",
            each["subject"] + names.get(each["subject"], ""),
            each["action"],
            each["detail"] or "",
        ]
        for each in found
    ]
    if out:
        save_sheets(out, [OutputSheet("Audit", HEADER, rows)])
    else:
        # One line for each change, whatever its detail holds, so that the list can be searched.
        lines = ("".join(filter(str.isprintable, "  ".join(row))).rstrip() for row in rows)
        click.echo("\n".join(lines) or "Nothing has been changed.")
