"""The names of contractors that a person has merged. They are kept apart from the projects, so later ones follow."""

from collections.abc import Iterable

import sqlalchemy as sa

from bidwright.operations.author import current_author
from bidwright.store import audit
from bidwright.store.database import now
from bidwright.store.tables import merged_names


def listed(connection: sa.Connection, model: str) -> list[tuple[str, ...]]:
    """Each alias, the name that it was merged into, by whom and when."""
    columns = merged_names.c["alias", "merged_into", "merged_by", "merged_at"]
    return sorted(map(tuple, connection.execute(sa.select(*columns).filter_by(collection=model))))


def add(connection: sa.Connection, model: str, alias: str, into: str) -> None:
    by = current_author() or "a caller with no key"
    row = {"collection": model, "alias": alias, "merged_into": into, "merged_by": by, "merged_at": now()}
    connection.execute(merged_names.insert(), row)
    audit.note(connection, audit.model(model), "Merged two contractors' names", f"{alias} into {into}")


def remove(connection: sa.Connection, model: str, aliases: Iterable[str]) -> None:
    for alias in aliases:
        audit.note(connection, audit.model(model), "Ended the merging of a contractor's name", alias)
        connection.execute(merged_names.delete().filter_by(collection=model, alias=alias))
