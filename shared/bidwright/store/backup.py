"""Backup and restore.

A backup is a SQLite file with the same tables, whatever it was taken from. So the migrations that upgrade a
database upgrade an old backup too.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from bidwright.schemas.errors import BidwrightError, InvalidInput, Unavailable
from bidwright.store.database import SETTING, Database, sqlite_url
from bidwright.store.store import Store
from bidwright.store.tables import alembic_version, metadata, model_versions, records


def backup(database: Database, path: Path) -> dict[str, int]:
    """Write one consistent copy, while the services keep running. Returns the rows of each table.

    The database is neither created nor upgraded: a mistyped address must not give an empty backup.
    """
    if (revision := database.revision()) is None:
        raise Unavailable(f"There is no Bidwright database at {database}. Check {SETTING}.")
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup.db")
        with closing(Database(sqlite_url(draft))) as copy:
            copy.migrate(revision)
            with database.reading() as source, copy.writing() as target:
                counts = _copy(source, target)
        draft.chmod(0o600)
        draft.replace(path)
    return counts


def restore(store: Store, path: Path, *, replace: bool = False) -> dict[str, int]:
    """Make the database what the backup holds, or leave it as it was."""
    with _opened(path) as saved, saved.reading() as source, store.database.writing() as target:
        if not replace and _holds_own_data(target):
            raise InvalidInput("The database already holds records or models. Pass --replace to discard them.")
        for table in metadata.sorted_tables:
            target.execute(table.delete())
        return _copy(source, target)


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    """A checked and upgraded copy, so that the backup itself is never written to."""
    with TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "backup.db"))
        with closing(Database(sqlite_url(copy))) as saved:
            try:
                _check(saved)
            except BidwrightError as error:
                raise InvalidInput.at(path.name, f"This backup cannot be restored. {error.detail}") from None
            yield saved


def _check(saved: Database) -> None:
    intact = False
    with suppress(Unavailable), saved.reading() as connection:
        intact = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    if not intact or saved.revision() is None:
        raise InvalidInput("It is damaged, or was not written by `bidwright db backup`.")
    saved.migrate()
    registry = Store(saved).registry
    for each in registry.versions():
        if each.live:
            registry.load(each.name)


def _holds_own_data(connection: sa.Connection) -> bool:
    own_models = sa.exists().where(model_versions.c.origin != "starter")
    return bool(connection.scalar(sa.select(own_models | sa.exists(records.select()))))


def _copy(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    """Of the tables as they are, since the source may be of an older release."""
    found = sa.MetaData()
    found.reflect(target, only=lambda name, _: name != alembic_version.name)
    counts = dict.fromkeys(found.tables, 0)
    for table in found.sorted_tables:
        at_once = 1 if table.name == model_versions.name else 5000
        for rows in source.execute(table.select().execution_options(yield_per=at_once)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] += len(rows)
    return counts
