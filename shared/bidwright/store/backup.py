"""Backup and restore.

A backup is a SQLite file with the same tables, whatever it was taken from. So the migrations that upgrade a
database upgrade an old backup too.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, InvalidInput, ModelFault, Unavailable
from bidwright.store import audit
from bidwright.store.database import Database, start_new_generation
from bidwright.store.engines import SETTING, sqlite_url
from bidwright.store.records import ROWS_A_QUERY
from bidwright.store.registry import Registry, VersionInfo, mend
from bidwright.store.store import Store
from bidwright.store.tables import LASTING, model_versions, projects, records


@dataclass(frozen=True)
class Copied:
    """What a backup or a restore copied."""

    versions: int
    record_entries: int
    projects: int
    damaged: list[VersionInfo]
    """Versions that were copied as they are, and cannot be opened. They cost nothing else."""


def backup(database: Database, path: Path) -> Copied:
    """Write one consistent copy, while the services keep running.

    The database is neither created nor upgraded: a mistyped address must not give an empty backup.
    """
    if (revision := database.revision()) is None:
        raise Unavailable(say("no_database", database=database, setting=SETTING))
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup.db")
        with closing(Database(sqlite_url(draft))) as copy:
            copy.migrate(revision)
            with database.reading() as source, copy.writing() as target:
                counts = _copy(source, target)
            damaged = Registry(copy).damaged()
        draft.replace(path)
    return Copied(*counts, damaged)


def restore(store: Store, path: Path, *, replace: bool = False) -> Copied:
    """Make the database what the backup holds, or leave it as it was."""
    with _opened(path) as saved:
        registry = Registry(saved)
        _mend_from(store.registry, saved)
        damaged = registry.damaged()
        registry.retire(damaged)
        with saved.reading() as source, store.database.writing() as target, audit.kept(target):
            if not replace and _holds_own_data(target):
                raise InvalidInput(say("database_not_empty"))
            for table in LASTING:
                target.execute(table.delete())
            start_new_generation(target)
            counts = _copy(source, target)
            audit.note(target, "database", "Restored a backup")
            return Copied(*counts, damaged)


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    """Open a checked and upgraded copy of a backup, so that the backup itself is never written to."""
    with TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "backup.db"))
        with closing(Database(sqlite_url(copy))) as saved:
            try:
                if not _is_intact(saved):
                    raise InvalidInput(say("backup_damaged"))
                saved.migrate()
            except BidwrightError as error:
                raise InvalidInput.at(path.name, say("backup_unusable", reason=error.detail)) from None
            yield saved


def _is_intact(saved: Database) -> bool:
    with suppress(Unavailable), saved.reading() as connection:
        return connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok" and bool(saved.revision())
    return False


def _mend_from(registry: Registry, saved: Database) -> None:
    """Repair a backup's damaged versions from intact copies in the database that it replaces, such as the starters."""
    at_hand = {each.checksum: each for each in registry.versions()}
    for damaged in Registry(saved).damaged():
        if same := at_hand.get(damaged.checksum):
            with suppress(ModelFault), saved.writing() as connection:
                mend(connection, damaged.name, registry.load(same.name, same.version).bundle)


def _holds_own_data(connection: sa.Connection) -> bool:
    own_models = sa.exists().where(model_versions.c.origin != "starter")
    return bool(connection.scalar(sa.select(own_models | sa.exists(records.select()) | sa.exists(projects.select()))))


def _copy(source: sa.Connection, target: sa.Connection) -> tuple[int, int, int]:
    """Copy the tables that a backup holds. Returns the number of model versions, record entries and projects.

    The tables and their columns are read from the target, since a backup may be of an older release.
    """
    found = sa.MetaData()
    found.reflect(target, only=lambda name, _: name in (table.name for table in LASTING))
    counts = dict.fromkeys(found.tables, 0)
    for table in found.sorted_tables:
        at_once = 1 if table.name in (model_versions.name, projects.name) else ROWS_A_QUERY
        for rows in source.execute(table.select().execution_options(yield_per=at_once)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
            counts[table.name] += len(rows)
    return counts[model_versions.name], counts[records.name], counts.get(projects.name, 0)
