"""Recorded projects: one collection for each model name, with every correction kept."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from bidwright.schemas.errors import NotFound
from bidwright.schemas.records import Receipt, Record, RecordPage
from bidwright.store.database import Database, now
from bidwright.store.tables import records

IDS_A_QUERY = 5000

Projects = Mapping[str, dict[str, Any]]


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, collection: str, projects: Projects) -> Receipt:
        """Store a batch, whole and durably, or not at all."""
        with self._database.writing() as connection:
            return put(connection, collection, projects)

    def withdraw(self, collection: str, record_id: str) -> None:
        """Leave a project out of lists and training from now on. Its history stays."""
        with self._database.writing() as connection:
            if not _stored(connection, collection, [record_id]):
                raise NotFound.at("id", "No recorded project has this id.")
            _append(connection, collection, {record_id: None})

    def current(self, collection: str, after: int = 0) -> list[Record]:
        with self._database.reading() as connection:
            return _read(connection, _in_order(_is_current(collection), records.c.sequence > after))

    def named(self, collection: str, ids: list[str]) -> list[Record]:
        """The current record of each of these projects that has one."""
        with self._database.reading() as connection:
            queries = (_in_order(_is_current(collection), named) for named in _by_id(collection, ids))
            return [record for query in queries for record in _read(connection, query)]

    def changes(self, collection: str, after: int) -> list[Record]:
        """The latest entry, a withdrawal included, of each project that has changed."""
        latest = records.c.collection == collection, ~records.c.superseded
        with self._database.reading() as connection:
            return _read(connection, _in_order(*latest, records.c.sequence > after))

    def page(self, collection: str, after: int, limit: int) -> RecordPage:
        with self._database.reading() as connection:
            found = _read(connection, _in_order(_is_current(collection), records.c.sequence > after).limit(limit + 1))
            total = connection.execute(sa.select(sa.func.count()).where(_is_current(collection))).scalar_one()
        more = len(found) > limit
        return RecordPage(records=found[:limit], total=total, next=found[limit - 1].sequence if more else None)

    def history(self, collection: str, record_id: str) -> list[Record]:
        with self._database.reading() as connection:
            found = _read(connection, _in_order(records.c.collection == collection, records.c.id == record_id))
        if not found:
            raise NotFound.at("id", "No recorded project has this id.")
        return found

    def last_sequence(self, collection: str) -> int:
        """A number that rises with every change to the collection."""
        with self._database.reading() as connection:
            return last_sequence(connection, collection)


def put(connection: sa.Connection, collection: str, projects: Projects) -> Receipt:
    stored = _stored(connection, collection, list(projects))
    changed = {
        record_id: json.dumps(project, allow_nan=False)
        for record_id, project in projects.items()
        if record_id not in stored or json.loads(stored[record_id]) != project
    }
    _append(connection, collection, changed)
    corrected = len(changed.keys() & stored.keys())
    return Receipt(added=len(changed) - corrected, corrected=corrected, unchanged=len(projects) - len(changed))


def last_sequence(connection: sa.Connection, collection: str) -> int:
    return connection.scalar(sa.select(sa.func.max(records.c.sequence)).where(records.c.collection == collection)) or 0


def _append(connection: sa.Connection, collection: str, contents: Mapping[str, str | None]) -> None:
    if not contents:
        return
    for named in _by_id(collection, list(contents)):
        connection.execute(records.update().where(named).values(superseded=True))
    common = {"collection": collection, "recorded_at": now(), "superseded": False}
    numbered = enumerate(contents.items(), start=last_sequence(connection, collection) + 1)
    rows = [common | {"sequence": number, "id": key, "content": content} for number, (key, content) in numbered]
    connection.execute(records.insert(), rows)


def _stored(connection: sa.Connection, collection: str, ids: list[str]) -> dict[str, str]:
    query = sa.select(records.c.id, records.c.content).where(_is_current(collection))
    return {row.id: row.content for named in _by_id(collection, ids) for row in connection.execute(query.where(named))}


def _by_id(collection: str, ids: list[str]) -> list[sa.ColumnElement[bool]]:
    chunks = (ids[start : start + IDS_A_QUERY] for start in range(0, len(ids), IDS_A_QUERY))
    return [sa.and_(records.c.collection == collection, records.c.id.in_(chunk)) for chunk in chunks]


def _is_current(collection: str) -> sa.ColumnElement[bool]:
    return sa.and_(records.c.collection == collection, ~records.c.superseded, records.c.content.is_not(None))


def _in_order(*conditions: sa.ColumnElement[bool]) -> sa.Select[Any]:
    return records.select().where(*conditions).order_by(records.c.sequence)


def _read(connection: sa.Connection, query: sa.Select[Any]) -> list[Record]:
    return [
        Record(
            id=row.id,
            sequence=row.sequence,
            recorded_at=datetime.fromisoformat(row.recorded_at),
            project=row.content and json.loads(row.content),
        )
        for row in connection.execute(query)
    ]
