"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy import event, exc

from bidwright.schemas.errors import InvalidInput, Unavailable
from bidwright.store.tables import alembic_version, metadata

# The newest migration. Knowing it saves importing Alembic at every start.
REVISION = "0001"
MIGRATIONS = Path(__file__).with_name("migrations")

LOCK_WAIT_SECONDS = 8
STALLED_WRITER_SECONDS = 60
CONNECT_SECONDS = 3
WRITE_LOCK = 0x62696477
SETTING = "BIDWRIGHT_DATABASE_URL"


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._file = Path(self.engine.url.database or "") if self.engine.dialect.name == "sqlite" else None

    def __str__(self) -> str:
        """Where it is, with no password."""
        return str(self._file or self.engine.url.set(drivername="postgresql", query={}))

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent view of the data."""
        with self._transaction("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """All or nothing, and one writer at a time, so that numbers are handed out in the order of commits."""
        lock = (
            f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{STALLED_WRITER_SECONDS}s'; "
            f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        )
        with self._transaction("BEGIN IMMEDIATE", lock) as connection:
            yield connection

    def revision(self) -> str | None:
        """The last migration that it has had; None if it is not yet a Bidwright database."""
        if self._file and not self._file.exists():
            return None
        with self.reading() as connection:
            return _revision(connection)

    def migrate(self, target: str = REVISION) -> None:
        """Bring the tables up to date. Any number of replicas may do this at once."""
        revision = self.revision()
        if revision == target:
            return
        if max(revision or "", target) > REVISION:
            raise Unavailable("The database was written by a later release of Bidwright: upgrade to open it.")

        if self._file:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.writing() as connection:
            # Read again: another replica may have held the lock first.
            revision = _revision(connection)
            if revision is None and target == REVISION:
                _create(connection)
            elif revision != target:
                run_migrations(connection, target)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, on_sqlite: str, on_postgres: str) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(on_sqlite if self._file else on_postgres)
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            # Only the first line: the later ones can quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(f"The database is not available: {cause}") from None


def run_migrations(connection: sa.Connection, target: str) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, target)


def _create(connection: sa.Connection) -> None:
    """A new database needs no migration, and importing Alembic would cost the server 10 MiB for as long as it runs."""
    metadata.create_all(connection, checkfirst=False)
    alembic_version.create(connection, checkfirst=True)
    connection.execute(alembic_version.insert(), {"version_num": REVISION})


def _revision(connection: sa.Connection) -> str | None:
    known = sa.inspect(connection).has_table(alembic_version.name)
    return connection.scalar(alembic_version.select()) if known else None


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except (exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInput.at(SETTING, "Give sqlite:///path/to/file.db or postgresql://user@host/database.")
    arguments = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = sa.create_engine(url, hide_parameters=True, connect_args=arguments)
    event.listen(engine, "connect", _make_durable)
    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    if not find_spec("psycopg"):
        raise InvalidInput.at(SETTING, "PostgreSQL needs its driver: pip install '.[postgres]'")

    from bidwright.store.postgres import ImpatientConnection

    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        pool_timeout=CONNECT_SECONDS,
        connect_args={"connect_timeout": CONNECT_SECONDS},
    )
    event.listen(engine, "do_connect", lambda _, __, args, options: ImpatientConnection.connect(*args, **options))
    return engine


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    give_up = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # When two processes create the file together, this fails at once whatever the busy timeout.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)
