"""Recorded projects: one collection for each model name, with every correction kept."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json

from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, NotFound
from bidwright.schemas.records import Receipt, ReceiptFinding, Record, RecordPage
from bidwright.store.database import Database, now, start_new_generation
from bidwright.store.tables import records

# A large batch is worked through in parts, so that its memory is that of one part.
ROWS_A_QUERY = 2000
CHANGES_AT_ONCE = 5000
IDS_NAMED = 5

Item = TypeVar("Item")
Content = dict[str, Any]
Projects = Mapping[str, Content] | Iterable[tuple[str, Content]]
"""By id, each id once. As pairs, they can be made one at a time."""
Merge = Callable[[Content, Content], tuple[Content, bool]]
"""From what is stored and what was sent, to what is to be stored and whether that only adds to the old."""


def overwrite(_stored: Content, sent: Content) -> tuple[Content, bool]:
    """The default `Merge`: what was sent replaces what is stored."""
    return sent, False


class Records:
    """The log of recorded projects.

    A correction or a withdrawal adds an entry, and each entry has a sequence number.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, collection: str, projects: Projects, merge: Merge = overwrite) -> Receipt:
        """Store a batch, whole and durably, or not at all. A project that was withdrawn stays so."""
        with self._database.writing() as connection:
            return put(connection, collection, projects, merge)

    def withdraw(self, collection: str, record_id: str) -> None:
        """Leave a project out of lists and training from now on. Its history stays."""
        with self._database.writing() as connection:
            if _history(connection, collection, record_id)[-1].project is None:
                raise NotFound.at("id", say("already_withdrawn"))
            _append(connection, collection, {record_id: None})

    def reinstate(self, collection: str, record_id: str) -> Record:
        """Undo a withdrawal."""
        with self._database.writing() as connection:
            history = _history(connection, collection, record_id)
            if history[-1].project is not None:
                raise Conflict.at("id", say("not_withdrawn"))
            _append(connection, collection, {record_id: json.dumps(history[-2].project)})
            return _history(connection, collection, record_id)[-1]

    def erase(self, collection: str, record_id: str) -> None:
        """Delete a project with its id and all its history, for good."""
        with self._database.writing() as connection:
            _history(connection, collection, record_id)
            # An entry that names nothing is left, so that no sequence number is ever given out twice.
            blank = {"collection": collection, "id": "", "recorded_at": now(), "superseded": True}
            connection.execute(records.insert(), blank | {"sequence": last_sequence(connection, collection) + 1})
            connection.execute(records.delete().where(_has_id(collection, [record_id])))
            start_new_generation(connection)
        self._database.purge_journal()

    def withdrawn(self, collection: str) -> set[str]:
        """The ids of the withdrawn projects."""
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(records.c.id).where(_is_withdrawn(collection))))

    def current(self, collection: str, after: int = 0) -> list[Record]:
        """The latest entry of each project that is not withdrawn, if its sequence number is above `after`."""
        with self._database.reading() as connection:
            return _read(connection, _in_order(_is_current(collection), records.c.sequence > after))

    def named(self, collection: str, ids: list[str]) -> list[Record]:
        """The current record of each of these projects that has one."""
        with self._database.reading() as connection:
            queries = (_in_order(_is_current(collection), _has_id(collection, part)) for part in _parts(ids))
            return [record for query in queries for record in _read(connection, query)]

    def changes(self, collection: str, after: int) -> list[Record]:
        """The latest entry, a withdrawal included, of each project that has changed. Ask again until there is none."""
        with self._database.reading() as connection:
            return _read(
                connection, _in_order(_is_latest(collection), records.c.sequence > after).limit(CHANGES_AT_ONCE)
            )

    def page(self, collection: str, after: int, limit: int, search: str = "", *, withdrawn: bool = False) -> RecordPage:
        """One page of the current projects, or of the withdrawn ones.

        `search` keeps the projects that have it in their id or in a value, in any letter case.
        """
        listed = _is_withdrawn(collection) if withdrawn else _is_current(collection)
        with self._database.reading() as connection:
            if search:
                matches = _search(connection, listed, search.casefold())
                total = len(matches)
                listed &= records.c.sequence.in_([each for each in matches if each > after][: limit + 1])
            else:
                total = connection.execute(sa.select(sa.func.count()).where(listed)).scalar_one()
            found = _read(connection, _in_order(listed, records.c.sequence > after).limit(limit + 1))
        more = len(found) > limit
        return RecordPage(records=found[:limit], total=total, next=found[limit - 1].sequence if more else None)

    def history(self, collection: str, record_id: str) -> list[Record]:
        """Every entry of one project, oldest first."""
        with self._database.reading() as connection:
            return _history(connection, collection, record_id)

    def last_sequence(self, collection: str) -> int:
        """A number that rises with every change to the collection."""
        with self._database.reading() as connection:
            return last_sequence(connection, collection)


def put(connection: sa.Connection, collection: str, projects: Projects, merge: Merge = overwrite) -> Receipt:
    """`Records.put`, within a transaction that is already open."""
    counts = Counter(added=0, corrected=0, unchanged=0)
    withdrawn = []
    for part in _parts(projects.items() if isinstance(projects, Mapping) else projects):
        latest = _latest(connection, collection, [record_id for record_id, _ in part])
        changed, outgrown = {}, []
        for record_id, project in part:
            if record_id not in latest:
                outcome = "added"
            elif (text := latest[record_id]) is None:
                outcome = "withdrawn"
                withdrawn.append(record_id)
            else:
                project, only_adds = merge(from_json(text), project)
                outcome = "unchanged" if project == from_json(text) else "reported" if only_adds else "corrected"
            counts[outcome] += 1
            if outcome not in ("unchanged", "withdrawn"):
                changed[record_id] = json.dumps(project, allow_nan=False)
            if outcome == "reported":
                outgrown.append(record_id)
        _append(connection, collection, changed, outgrown)
    return Receipt(**counts, findings=[_left_out(withdrawn)] if withdrawn else None)


def last_sequence(connection: sa.Connection, collection: str) -> int:
    return connection.scalar(sa.select(sa.func.max(records.c.sequence)).where(records.c.collection == collection)) or 0


def _left_out(ids: list[str]) -> ReceiptFinding:
    """The finding that these projects were not stored, because they are withdrawn."""
    named = ", ".join(f"'{each}'" for each in ids[:IDS_NAMED])
    more = len(ids) - IDS_NAMED
    worded = say("withdrawn.many" if more > 0 else "withdrawn", ids=named, more=more)
    return ReceiptFinding.of(worded, ids[0] if len(ids) == 1 else None)


def _append(
    connection: sa.Connection, collection: str, contents: Mapping[str, str | None], outgrown: Iterable[str] = ()
) -> None:
    """Add an entry for each id, and mark its earlier entry as superseded. None as content is a withdrawal.

    `outgrown` are the ids whose new entry only adds to the earlier one, such as by a progress report. That is no
    correction, so the earlier entry is deleted and not kept as history.
    """
    if not contents:
        return
    common = {"collection": collection, "recorded_at": now(), "superseded": False}
    numbered = enumerate(contents.items(), start=last_sequence(connection, collection) + 1)
    rows = [common | {"sequence": number, "id": key, "content": content} for number, (key, content) in numbered]
    if outgrown:
        connection.execute(records.delete().where(_has_id(collection, outgrown), ~records.c.superseded))
    connection.execute(
        records.update().where(_has_id(collection, contents), ~records.c.superseded), {"superseded": True}
    )
    connection.execute(records.insert(), rows)


def _latest(connection: sa.Connection, collection: str, ids: list[str]) -> dict[str, str | None]:
    """The content of each id that is known; None if it is withdrawn."""
    query = sa.select(records.c.id, records.c.content).where(_has_id(collection, ids), ~records.c.superseded)
    return {row.id: row.content for row in connection.execute(query)}


def _history(connection: sa.Connection, collection: str, record_id: str) -> list[Record]:
    if record_id and (found := _read(connection, _in_order(_has_id(collection, [record_id])))):
        return found
    raise NotFound.at("id", say("no_such_record"))


def _search(connection: sa.Connection, listed: sa.ColumnElement[bool], text: str) -> list[int]:
    """The sequence numbers of the listed entries that have `text` in their id or in a value.

    This is not done in SQL, which would match the names of fields too, and knows letter case only in English.
    """

    def holds(value: object) -> bool:
        if isinstance(value, dict | list):
            return any(map(holds, value.values() if isinstance(value, dict) else value))
        return value is not None and text in str(value).casefold()

    rows = connection.execute(_in_order(listed).execution_options(yield_per=ROWS_A_QUERY))
    return [row.sequence for row in rows if holds(row.id) or holds(from_json(row.content or "null"))]


def _parts(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The items in lists of ROWS_A_QUERY."""
    remaining = iter(items)
    while part := list(islice(remaining, ROWS_A_QUERY)):
        yield part


def _has_id(collection: str, ids: Iterable[str]) -> sa.ColumnElement[bool]:
    return (records.c.collection == collection) & records.c.id.in_(list(ids))


def _is_latest(collection: str) -> sa.ColumnElement[bool]:
    return (records.c.collection == collection) & ~records.c.superseded


def _is_current(collection: str) -> sa.ColumnElement[bool]:
    return _is_latest(collection) & records.c.content.is_not(None)


def _is_withdrawn(collection: str) -> sa.ColumnElement[bool]:
    return _is_latest(collection) & records.c.content.is_(None)


def _in_order(*conditions: sa.ColumnElement[bool]) -> sa.Select[Any]:
    return records.select().where(*conditions).order_by(records.c.sequence)


def _read(connection: sa.Connection, query: sa.Select[Any]) -> list[Record]:
    return [
        Record(
            id=row.id,
            sequence=row.sequence,
            recorded_at=datetime.fromisoformat(row.recorded_at),
            project=row.content and from_json(row.content),
        )
        for row in connection.execute(query)
    ]
