"""The names of contractors that a person has merged. They are kept apart from the projects, so later ones follow."""

from collections.abc import Iterable

import sqlalchemy as sa

from bidwright.operations.author import current_author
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


def remove(connection: sa.Connection, model: str, aliases: Iterable[str]) -> None:
    connection.execute(merged_names.delete().filter_by(collection=model).where(merged_names.c.alias.in_(aliases)))
