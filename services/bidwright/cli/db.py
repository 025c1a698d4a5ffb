"""`bidwright db`: back up and restore the database."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidwright.cli.common import FILE
from bidwright.cli.models import seeded_store

if TYPE_CHECKING:
    from bidwright.store.backup import Copied

EPILOG = """\b
Examples:
  bidwright db backup monday.bwdb
  BIDWRIGHT_DATABASE_URL=postgresql://bidwright@localhost/bidwright bidwright db restore monday.bwdb
"""


@click.group(epilog=EPILOG)
def db() -> None:
    """Back up and restore the database, move it from SQLite to PostgreSQL, or give projects a new owner."""


@db.command(epilog=EPILOG)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write every model version and record to one portable FILE. The services may keep running."""
    from contextlib import closing

    from bidwright.serving.settings import Settings
    from bidwright.store import backup as backups
    from bidwright.store.database import Database

    if file.exists():
        raise click.UsageError(f"'{file}' already exists. Give another name, or delete it first.")
    if not file.parent.is_dir():
        raise click.UsageError(f"There is no folder '{file.parent}'.")
    with closing(Database(Settings.from_environment().database)) as database:
        copied = backups.backup(database, file)
    click.echo(f"Wrote {_counted(copied)} from {database} to {file}.")
    if copied.damaged:
        raise click.ClickException(f"{_damaged(copied)} All else in the backup can be restored.")


@db.command(epilog=EPILOG)
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Discard the records and models that the database already holds.")
def restore(file: Path, replace: bool) -> None:
    """Make the database what FILE holds, all or nothing."""
    from bidwright.store import backup as backups

    store = seeded_store()
    copied = backups.restore(store, file, replace=replace)
    click.echo(f"Restored {_counted(copied)} to {store.database}.")
    if copied.damaged:
        click.echo(f"{_damaged(copied)} Every record is restored.", err=True)
    for name in sorted({each.name for each in copied.damaged if each.live}):
        [live] = [each.version for each in store.registry.versions(name) if each.live]
        if any((each.name, each.version) == (name, live) for each in copied.damaged):
            click.echo(f"Its service is not ready until you import '{name}', or train and promote it anew.", err=True)
        else:
            click.echo(f"Version {live} of '{name}', which was live before, is live again.", err=True)


@db.command("hand-over", epilog="Example: bidwright db hand-over bob@agency.example --from ann@agency.example")
@click.argument("new_owner")
@click.option(
    "--from", "owner", default="", metavar="NAME", help="Whose. By default, those made with nobody signed in."
)
def hand_over(new_owner: str, owner: str) -> None:
    """Give all of one person's projects to NEW_OWNER: an email address in lower case, or a key's name."""
    click.echo(f"Projects handed over to {new_owner}: {seeded_store().projects.hand_over(owner, new_owner):,}.")


def _counted(copied: Copied) -> str:
    of_models = f"{copied.versions:,} model versions and {copied.record_entries:,} record entries"
    return f"{copied.projects:,} projects, {of_models}"


def _damaged(copied: Copied) -> str:
    return " ".join(f"Version {each.version} of '{each.name}' is damaged." for each in copied.damaged)
