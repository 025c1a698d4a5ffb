"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import exc

from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, Unavailable
from bidwright.store.engines import LOCK_WAIT_SECONDS, engine_for, make_private
from bidwright.store.tables import alembic_version, markers, metadata

# The newest migration. Knowing it saves importing Alembic at every start.
REVISION = "0007"
MIGRATIONS = Path(__file__).with_name("migrations")

STALLED_WRITER_SECONDS = 60
# The number of PostgreSQL's advisory lock. Any would do; this one spells "bidw".
WRITE_LOCK = 0x62696477

# A driver quotes the host, the user and the database's name, which are not for every caller to know.
_ADDRESS = re.compile(r"""(["']).*?\1( \([^)]*\))?(, port \d+)?""")


class Database:
    """A SQLite or PostgreSQL database, with its transactions and migrations."""

    def __init__(self, url: str) -> None:
        self.engine = engine_for(url)
        self._file = Path(self.engine.url.database or "") if self.engine.dialect.name == "sqlite" else None
        self._pinned_generation: int | None = None
        self._one_transaction: ExitStack | None = None
        self._uncommitted: sa.Connection | None = None

    def __str__(self) -> str:
        """The database's file or address, with no password."""
        return str(self._file or self.engine.url.set(drivername="postgresql", query={}))

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that reads one consistent snapshot."""
        if self._uncommitted:
            return nullcontext(self._uncommitted)
        return self._transaction("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def writing(self, model: str | None = None) -> Iterator[sa.Connection]:
        """A transaction that holds the database's one write lock. Numbers are then given out in the order of commits.

        `model` names the model that is written to, for `pin_generation`.
        """
        if self._one_transaction and not self._uncommitted:
            self._uncommitted = self._one_transaction.enter_context(self._locked())
        with nullcontext(self._uncommitted) if self._uncommitted else self._locked() as connection:
            pinned, watched = self._pinned_generation, {_taken_back(None), _taken_back(model)}
            if pinned is not None and any(read_marker(connection, each) > pinned for each in watched):
                raise Conflict(say("database_changed"))
            yield connection

    @contextmanager
    def one_transaction(self) -> Iterator[None]:
        """Commit every write of the block together, as the block ends.

        The database is locked from the first write on. Only one thread may use it meanwhile.
        """
        try:
            with ExitStack() as self._one_transaction:
                yield
        finally:
            self._one_transaction = self._uncommitted = None

    def generation(self) -> int:
        """A number that rises with each restore, erasure or renaming. Nothing read before it can be relied on."""
        with self.reading() as connection:
            return read_marker(connection, "generation")

    def pin_generation(self) -> None:
        """From now on, refuse a write to a model whose data has since been taken back, and any write after a restore.

        A command or a job reads, works and then writes, and must not bring discarded data back.
        """
        self._pinned_generation = self.generation()

    def purge_journal(self) -> None:
        """Empty SQLite's write-ahead log, which keeps a copy of what was deleted."""
        if self._file:
            with suppress(exc.DBAPIError), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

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
            raise Unavailable(say("database_too_new"))

        if self._file:
            make_private(self._file)
        with self.writing() as connection:
            # Read again: another replica may have held the lock first.
            revision = _revision(connection)
            if revision is None and target == REVISION:
                _create(connection)
            elif revision != target:
                run_migrations(connection, target)

    def close(self) -> None:
        self.engine.dispose()

    def _locked(self) -> AbstractContextManager[sa.Connection]:
        """Begin a transaction with the write lock."""
        lock = (
            f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{STALLED_WRITER_SECONDS}s'; "
            f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        )
        return self._transaction("BEGIN IMMEDIATE", lock)

    @contextmanager
    def _transaction(self, on_sqlite: str, on_postgres: str) -> Iterator[sa.Connection]:
        """Begin a transaction with the statement for this kind of database. A driver's error becomes `Unavailable`."""
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(on_sqlite if self._file else on_postgres)
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            # Only the first line: the later ones can quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(say("database_unavailable", cause=_ADDRESS.sub("…", cause))) from None


def run_migrations(connection: sa.Connection, target: str) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, target)


def _create(connection: sa.Connection) -> None:
    """Create the tables of a new database directly. Importing Alembic would cost a server 10 MiB while it runs."""
    metadata.create_all(connection, checkfirst=False)
    alembic_version.create(connection, checkfirst=True)
    connection.execute(alembic_version.insert(), {"version_num": REVISION})


def _revision(connection: sa.Connection) -> str | None:
    known = sa.inspect(connection).has_table(alembic_version.name)
    return connection.scalar(alembic_version.select()) if known else None


def now() -> str:
    """The time in UTC, as it is stored."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_marker(connection: sa.Connection, name: str) -> int:
    """The value of a marker, a single number that processes share. It is 0 until it is written."""
    return connection.scalar(sa.select(markers.c.value).filter_by(name=name)) or 0


def write_marker(connection: sa.Connection, name: str, value: int) -> None:
    connection.execute(markers.delete().filter_by(name=name))
    connection.execute(markers.insert(), {"name": name, "value": value})


def start_new_generation(connection: sa.Connection, model: str | None = None) -> None:
    """Tell every process that what it read before of this model, or else of all, is stale."""
    generation = read_marker(connection, "generation") + 1
    for marker in ("generation", _taken_back(model)):
        write_marker(connection, marker, generation)


def _taken_back(model: str | None) -> str:
    """The key that records when a model's data was last taken back. It is a digest, so no deleted name stays."""
    return sha256(model.encode()).hexdigest()[:32] if model else "restored"
