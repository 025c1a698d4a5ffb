"""Each recorded project as it stands now, kept ready for lists and training. Only the ledger writes here."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa

from bidwright.schemas.records import Record, RecordPage
from bidwright.store.book import WITHDRAWN
from bidwright.store.database import Database, now
from bidwright.store.log import Content, Fields
from bidwright.store.tables import records

# Databases limit the number of values in one query.
ROWS_A_QUERY = 2000
CHANGES_AT_ONCE = 5000
# The row with this id holds the place of the last change, so that no sequence number is ever given out twice.
_COUNTER = ""
_IS_CURRENT = records.c.content.is_not(None)

Item = TypeVar("Item")
Shown = tuple[Content | None, str | None, Fields]
"""A project's content, its state, and the latest values of its changed inputs."""


class Records:
    """The records of every model. A record gets a new sequence number whenever its content changes."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def current(self, collection: str, after: int = 0) -> list[Record]:
        """The projects that can be learned from, if their sequence number is above `after`."""
        with self._database.reading() as connection:
            return _read(connection, _in_order(collection, after).where(_IS_CURRENT))

    def changes(self, collection: str, after: int) -> list[Record]:
        """One page of the records that changed after this sequence number. One that no longer counts has no content."""
        with self._database.reading() as connection:
            return _read(connection, _in_order(collection, after).limit(CHANGES_AT_ONCE))

    def page(self, collection: str, after: int, limit: int, search: str = "", *, withdrawn: bool = False) -> RecordPage:
        """One page of the current projects, or of the withdrawn ones.

        `search` keeps the projects that have it in their id or in a value, in any letter case.
        """
        chosen = records.c.state == WITHDRAWN if withdrawn else _IS_CURRENT
        listed, rest = _in_order(collection).where(chosen), _in_order(collection, after).where(chosen)
        with self._database.reading() as connection:
            if search:
                matches = _search(connection, listed, search.casefold())
                total = len(matches)
                rest = rest.where(records.c.sequence.in_([each for each in matches if each > after][: limit + 1]))
            else:
                total = connection.execute(listed.with_only_columns(sa.func.count()).order_by(None)).scalar_one()
            found = _read(connection, rest.limit(limit + 1))
        more = len(found) > limit
        return RecordPage(records=found[:limit], total=total, next=found[limit - 1].sequence if more else None)

    def last_sequence(self, collection: str) -> int:
        """A number that rises with every change to the collection."""
        with self._database.reading() as connection:
            return last_sequence(connection, collection)


def last_sequence(connection: sa.Connection, collection: str) -> int:
    return connection.scalar(sa.select(sa.func.max(records.c.sequence)).where(records.c.collection == collection)) or 0


def update(
    connection: sa.Connection, collection: str, sequence: int, changed: Mapping[str, tuple[Shown, Shown]]
) -> None:
    """Write a change to the ledger that has this `sequence`. `changed` has each project before and after it."""
    own, notes = Fields(collection=collection, recorded_at=now()), []
    rows = [own | {"id": _COUNTER, "sequence": sequence, "content": None, "state": None, "latest": None}]
    for record_id, (old, (content, state, latest)) in changed.items():
        noted = {"state": state, "latest": _dump(latest)}
        if content and content == old[0]:
            notes.append(noted | {"key": record_id})
        else:
            rows.append(own | noted | {"id": record_id, "sequence": sequence + len(rows), "content": _dump(content)})
    for part in parts(row["id"] for row in rows):
        connection.execute(records.delete().filter_by(collection=collection).where(records.c.id.in_(part)))
    connection.execute(records.insert(), rows)
    if notes:
        connection.execute(records.update().filter_by(collection=collection, id=sa.bindparam("key")), notes)


def erase(connection: sa.Connection, collection: str, record_id: str) -> None:
    update(connection, collection, last_sequence(connection, collection) + 1, {})
    connection.execute(records.delete().filter_by(collection=collection, id=record_id))


def _dump(value: Content | None) -> str | None:
    return orjson.dumps(value).decode() if value else None


def _search(connection: sa.Connection, listed: sa.Select[Any], text: str) -> list[int]:
    """The sequence numbers of the listed entries that have `text` in their id or in a value.

    This is not done in SQL, which would match the names of fields too, and knows letter case only in English.
    """

    def holds(value: object) -> bool:
        if isinstance(value, dict | list):
            return any(map(holds, value.values() if isinstance(value, dict) else value))
        return value is not None and text in str(value).casefold()

    rows = connection.execute(listed.execution_options(yield_per=ROWS_A_QUERY))
    return [row.sequence for row in rows if holds(row.id) or holds(orjson.loads(row.content or "null"))]


def parts(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The items in lists of ROWS_A_QUERY."""
    remaining = iter(items)
    while part := list(islice(remaining, ROWS_A_QUERY)):
        yield part


def _in_order(collection: str, after: int = 0) -> sa.Select[Any]:
    """The query for a collection's records whose sequence number is above `after`."""
    own = records.select().filter_by(collection=collection).where(records.c.id != _COUNTER)
    return own.where(records.c.sequence > after).order_by(records.c.sequence)


def _read(connection: sa.Connection, query: sa.Select[Any]) -> list[Record]:
    return [
        Record(
            id=row.id,
            sequence=row.sequence,
            recorded_at=datetime.fromisoformat(row.recorded_at),
            project=row.content and orjson.loads(row.content),
            state=row.state,
            latest=row.latest and orjson.loads(row.latest),
        )
        for row in connection.execute(query)
    ]
