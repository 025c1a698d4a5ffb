"""`bidwright db`."""

from pathlib import Path

import click

from bidwright.cli.common import FILE, open_store

EPILOG = """\b
Examples:
  bidwright db backup monday.bwdb
  BIDWRIGHT_DATABASE_URL=postgresql://bidwright@localhost/bidwright bidwright db restore monday.bwdb
"""


@click.group(epilog=EPILOG)
def db() -> None:
    """Back up and restore the database, or move it from SQLite to PostgreSQL."""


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
        click.echo(f"Wrote {_counted(backups.backup(database, file))} from {database} to {file}.")


@db.command(epilog=EPILOG)
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Discard the records and models that the database already holds.")
def restore(file: Path, replace: bool) -> None:
    """Make the database what FILE holds, all or nothing."""
    from bidwright.store import backup as backups

    store = open_store()
    click.echo(f"Restored {_counted(backups.restore(store, file, replace=replace))} to {store.database}.")


def _counted(rows: dict[str, int]) -> str:
    return f"{rows['model_versions']:,} model versions and {rows['records']:,} record entries"
