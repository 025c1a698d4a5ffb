"""The audit trail: who changed which model, record or project, and when.

An entry is written in the transaction of its change. It outlasts what it is about, apart from its `detail`, which is
the only part that may quote what somebody typed.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time

import sqlalchemy as sa

from bidwright.operations.author import current_author
from bidwright.store.tables import audit


def model(name: str) -> str:
    return f"model {name}"


def project(project_id: str) -> str:
    return f"project {project_id}"


def note(connection: sa.Connection, subject: str, action: str, detail: str | None = None) -> None:
    """Add an entry in the name of the current author. `subject` comes from `model` or `project`."""
    row = {"key": secrets.token_hex(8), "at": datetime.now(UTC).isoformat(timespec="microseconds")}
    about = {"subject": subject, "action": action, "detail": detail, "detail_of": detail and subject}
    connection.execute(audit.insert(), row | about | {"author": current_author()})


def details(connection: sa.Connection, subject: str) -> list[str]:
    return list(connection.scalars(sa.select(audit.c.detail).filter_by(detail_of=subject).distinct()))


def forget(connection: sa.Connection, subject: str, detail: str | None = None) -> None:
    """Blank one detail of a subject, or all its details."""
    chosen = audit.update().filter_by(detail_of=subject, **({} if detail is None else {"detail": detail}))
    connection.execute(chosen.values(detail=None, detail_of=None))


def follow(connection: sa.Connection, subject: str, renamed: str) -> None:
    """After a rename, let `forget` find a subject's details under the new name. Its entries still show the old one."""
    connection.execute(audit.update().filter_by(detail_of=subject).values(detail_of=renamed))


def entries(connection: sa.Connection, since: date | None = None) -> list[sa.RowMapping]:
    """The entries from the start of a day on this machine's clock, oldest first."""
    start = datetime.combine(since, time()).astimezone(UTC).isoformat() if since else ""
    return list(connection.execute(audit.select().where(audit.c.at >= start[:19]).order_by(audit.c.at)).mappings())


@contextmanager
def kept(connection: sa.Connection) -> Iterator[None]:
    """Put back the entries that the block removes, without their details, so that a restore hides no change."""
    before = entries(connection)
    yield
    left = set(connection.scalars(sa.select(audit.c.key)))
    if removed := [{**each, "detail": None, "detail_of": None} for each in before if each["key"] not in left]:
        connection.execute(audit.insert(), removed)
