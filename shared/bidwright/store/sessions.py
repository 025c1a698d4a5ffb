"""The sessions of people who have signed in to the workbench. No backup holds them.

The browser's cookie is the key with which its session is encrypted, so the database alone lets nobody in.
"""

import hashlib
import json
import time
from typing import Any

import sqlalchemy as sa
from cryptography.fernet import Fernet

from bidwright.store.database import Database
from bidwright.store.tables import sessions


def start(database: Database, content: dict[str, Any], seconds: float) -> str:
    """Store a session and return its cookie. Those that have ended are deleted."""
    cookie = Fernet.generate_key().decode()
    sealed = Fernet(cookie).encrypt(json.dumps(content).encode()).decode()
    with database.writing() as connection:
        connection.execute(sessions.delete().where(sessions.c.ends <= int(time.time())))
        row = {"digest": _digest(cookie), "sealed": sealed, "ends": int(time.time() + seconds)}
        connection.execute(sessions.insert(), row)
    return cookie.rstrip("=")


def read(database: Database, cookie: str) -> dict[str, Any] | None:
    """What the session was started with; None if there is no such session, or if it has ended."""
    query = sa.select(sessions.c.sealed).filter_by(digest=_digest(cookie)).where(sessions.c.ends > int(time.time()))
    with database.reading() as connection:
        sealed = connection.scalar(query)
    return json.loads(Fernet(cookie.rstrip("=") + "=").decrypt(sealed)) if sealed else None


def end(database: Database, cookie: str) -> None:
    with database.writing() as connection:
        connection.execute(sessions.delete().filter_by(digest=_digest(cookie)))


def _digest(cookie: str) -> str:
    return hashlib.sha256(cookie.rstrip("=").encode()).hexdigest()
