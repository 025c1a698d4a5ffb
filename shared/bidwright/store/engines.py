"""Makes a SQLAlchemy engine from a database's URL, set up for SQLite or for PostgreSQL."""

import sqlite3
import stat
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy import event, exc

from bidwright.operations.wording import say
from bidwright.schemas.errors import InvalidInput

SETTING = "BIDWRIGHT_DATABASE_URL"
LOCK_WAIT_SECONDS = 8
CONNECT_SECONDS = 3


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def engine_for(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except (exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInput.at(SETTING, say("database_url_invalid"))
    arguments = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = sa.create_engine(url, hide_parameters=True, connect_args=arguments)
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def make_private(file: Path) -> None:
    """Create a SQLite file that only its owner can read, or restrict one that exists, with its journals."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    mode = file.stat().st_mode
    # SQLite never lets the group write, so somebody has shared such a file on purpose.
    private = mode & (0o770 if mode & stat.S_IWGRP else 0o700)
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError, PermissionError):
            Path(f"{file}{suffix}").chmod(private)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    if not find_spec("psycopg"):
        raise InvalidInput.at(SETTING, say("postgres_driver_missing"))

    from bidwright.store.postgres import TimeoutConnection

    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        pool_timeout=CONNECT_SECONDS,
        connect_args={
            "connect_timeout": CONNECT_SECONDS,
            # Behind PgBouncer, the next transaction may get a server connection that lacks a prepared statement.
            "prepare_threshold": None,
            # A SQL_ASCII database would otherwise return text as bytes.
            "client_encoding": "utf8",
        },
    )
    event.listen(engine, "do_connect", lambda _, __, args, options: TimeoutConnection.connect(*args, **options))
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    """Turn on durable commits, secure deletion and the write-ahead log for a new connection."""
    connection.execute("PRAGMA synchronous = FULL")
    # What is erased is overwritten, and does not linger in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")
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
