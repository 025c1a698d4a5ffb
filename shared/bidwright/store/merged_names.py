"""The names of contractors that a person has merged. They are kept apart from the projects, so later ones follow."""

import sqlalchemy as sa

from bidwright.operations.author import current_author
from bidwright.schemas.names import as_read
from bidwright.schemas.track_records import Merge
from bidwright.store import audit
from bidwright.store.database import now
from bidwright.store.log import Log
from bidwright.store.tables import logs, merged_names

_INTO = " into "


def listed(connection: sa.Connection, model: str) -> list[Merge]:
    """A model's merges, by name."""
    columns = merged_names.c["alias", "merged_into", "merged_by", "merged_at"]
    rows = sorted(map(tuple, connection.execute(sa.select(*columns).filter_by(collection=model))))
    return [Merge(name=name, into=into, by=by, at=at) for name, into, by, at in rows]


def add(connection: sa.Connection, model: str, alias: str, into: str) -> None:
    """Merge a name, in place of any earlier merge of it."""
    remove(connection, model, alias)
    by = current_author() or "someone not signed in"
    row = {"collection": model, "alias": alias, "merged_into": into, "merged_by": by, "merged_at": now()}
    connection.execute(merged_names.insert(), row)
    audit.note(connection, audit.model(model), "Merged two contractors' names", alias + _INTO + into)


def remove(connection: sa.Connection, model: str, name: str) -> bool:
    """End the merge of a name, in any case or spacing. Returns whether there was one."""
    aliases = [each.name for each in listed(connection, model) if as_read(each.name) == as_read(name)]
    for alias in aliases:
        audit.note(connection, audit.model(model), "Ended the merging of a contractor's name", alias)
        connection.execute(merged_names.delete().filter_by(collection=model, alias=alias))
    return bool(aliases)


def forget(connection: sa.Connection, model: str, erased: Log) -> None:
    """After a project is erased, take each name that only it had out of the merges and the audit trail.

    A name stays while other jobs count under it through a merge, since it is then their firm's name.
    """
    merges, subject = listed(connection, model), audit.model(model)
    pairs = [(as_read(each.name), as_read(each.into)) for each in merges]
    details = {detail: set(map(as_read, detail.split(_INTO))) for detail in audit.details(connection, subject)}
    if not (gone := _texts(erased) & set().union(*pairs, *details.values())):
        return
    remaining = connection.scalars(sa.select(logs.c.log).filter_by(collection=model))
    in_use = {text for log in remaining for text in _texts(Log.parse(log))}
    while more := {into for alias, into in pairs if alias in in_use} - in_use:
        in_use |= more
    gone -= in_use
    for each, pair in zip(merges, pairs, strict=True):
        if gone.intersection(pair):
            connection.execute(merged_names.delete().filter_by(collection=model, alias=each.name))
    for detail in (detail for detail, names in details.items() if gone & names):
        audit.forget(connection, subject, detail)


def _texts(log: Log) -> set[str]:
    """Every text that was ever recorded for a project, `as_read`."""
    values = [value for _, changed, _ in log.runs for value in changed.values()]
    return {as_read(each) for each in (*values, *(each.value for _, each in log.corrections)) if isinstance(each, str)}
