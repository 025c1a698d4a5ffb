"""A model's ledger in the database: its imports, each project's log, and the records that follow from them."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import reduce
from typing import Generic, TypeVar

import sqlalchemy as sa

from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, NotFound
from bidwright.schemas.records import FieldChange, Import, Record, Undone
from bidwright.store import audit, merged_names, records, trainings
from bidwright.store.book import WITHDRAWN, Book, Entry, Project
from bidwright.store.database import Database
from bidwright.store.log import Correction, Fields, Log, flatten
from bidwright.store.receipts import Counted, joined
from bidwright.store.registry import names, unknown_model
from bidwright.store.tables import imports, logs, model_versions

Answer = TypeVar("Answer")
Change = Callable[[Book[Project]], tuple[Book[Project], Answer]]
"""From the ledger as it is, to the ledger as it is to be and what to tell the caller."""
Note = tuple[str, str | None]
"""What an import or its undoing did, and the id of the record if it concerns just one."""


class Ledger(Generic[Project]):
    """Each change adds or undoes one import, and brings the records up to date in the same transaction."""

    def __init__(self, database: Database, collection: str, rule: Callable[[Book[Project], str], Project]) -> None:
        self._database, self.collection, self._rule = database, collection, rule

    def read(self, ids: Collection[str] | None = None) -> Book[Project]:
        """The whole ledger, or as much of it as bears on these projects."""
        with self._database.reading() as connection:
            return self._read(connection, ids)

    def change(self, change: Change[Project, Answer], ids: Collection[str] | None = None) -> Answer:
        """Store a change whole and durably, or not at all. With `ids`, it sees and touches only those projects."""
        with self._writing() as connection:
            return self.change_within(connection, change, ids)

    def add(
        self,
        projects: Iterable[tuple[str, Fields]],
        add: Callable[[Book[Project], dict[str, Fields]], tuple[Book[Project], Counted]],
        *,
        preview: bool = False,
    ) -> Counted:
        """Store a batch as one import, whole or not at all. It is worked through in parts, to bound its memory."""
        receipts: list[Counted] = []
        made: Import | None = None
        note: Note | None = None
        with self._database.reading() if preview else self._writing() as connection:
            for part in map(dict, records.parts(projects)):
                before = replace(self._read(connection, part), unfinished=made)
                after, receipt = add(before, part)
                receipts.append(receipt)
                if after is not before and not preview:
                    note, made = self._save(connection, before, after), after.last_import
                # A book and its projects refer to each other, and a server pauses the collector for a large request.
                del before, after
                gc.collect(0)
            if note:
                audit.note(connection, audit.model(self.collection), *note)
        return reduce(joined, receipts)

    def change_within(
        self, connection: sa.Connection, change: Change[Project, Answer], ids: Collection[str] | None = None
    ) -> Answer:
        """`change`, within a transaction that is already open."""
        before = self._read(connection, ids)
        after, answer = change(before)
        if after is not before:
            audit.note(connection, audit.model(self.collection), *self._save(connection, before, after))
        return answer

    def imports(self) -> list[Import]:
        """Every import, oldest first."""
        with self._database.reading() as connection:
            return list(self._imports(connection, sa.true()).values())

    def undo(self, number: int) -> Undone:
        """Make every project what it would be had that import never come."""

        def undo(before: Book[Project]) -> tuple[Book[Project], tuple[Import, int]]:
            after = before.without_import(number)
            return after, (after.imports[number], sum(after.differs(before, [each]) for each in after.logs))

        undone, changed = self.change(undo)
        learned = sa.select(model_versions.c.version).filter_by(name=self.collection, origin="trained")
        learned = learned.where(model_versions.c.trained_through >= undone.recorded.sequence)
        with self._database.reading() as connection:
            return Undone(undone=undone, projects=changed, learned_by=sorted(connection.scalars(learned)))

    def withdraw(self, project_id: str) -> None:
        """Leave a project out of lists and training from now on, whatever is imported. Its history stays."""
        self._set_withdrawn(project_id, True)

    def reinstate(self, project_id: str) -> Record:
        """Undo a withdrawal."""
        self._set_withdrawn(project_id, False)
        return self.history(project_id)[-1]

    def erase(self, project_id: str) -> None:
        """Delete a project for good: from every import, the records, and any upload that waits to be trained on."""
        with self._database.writing() as connection:
            own = {"collection": self.collection, "id": project_id}
            if not (log := connection.scalar(sa.select(logs.c.log).filter_by(**own))):
                raise NotFound.at("id", say("no_such_record"))
            connection.execute(logs.delete().filter_by(**own))
            merged_names.forget(connection, self.collection, Log.parse(log))
            audit.forget(connection, subject := audit.model(self.collection), project_id)
            audit.note(connection, subject, "Erased a record for good")
            records.erase(connection, self.collection, project_id)
            trainings.drop_uploads(connection, self.collection)
            trainings.start_afresh(connection, self.collection)
        self._database.purge_journal()

    def history(self, project_id: str) -> list[Record]:
        """The project's record after each change to it, oldest first."""
        if found := list(_history(self.read([project_id]), project_id)):
            return found
        raise NotFound.at("id", say("no_such_record"))

    def _set_withdrawn(self, project_id: str, withdrawn: bool) -> None:
        def change(book: Book[Project]) -> tuple[Book[Project], None]:
            if project_id not in book.logs:
                raise NotFound.at("id", say("no_such_record"))
            if withdrawn and book.is_withdrawn(project_id):
                raise NotFound.at("id", say("already_withdrawn"))
            if not withdrawn and not book.is_withdrawn(project_id):
                raise Conflict.at("id", say("not_withdrawn"))
            corrections = {project_id: [Correction(WITHDRAWN, withdrawn)]}
            entry = Entry("withdrawal" if withdrawn else "reinstatement", date.today(), corrections=corrections)
            return book.with_entry(entry), None

        self.change(change, [project_id])

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._database.writing(self.collection) as connection:
            # The model may have been renamed or deleted since the caller looked.
            if self.collection not in (known := names(connection)):
                raise unknown_model(self.collection, known)
            yield connection

    def _read(self, connection: sa.Connection, ids: Collection[str] | None) -> Book[Project]:
        query = sa.select(logs.c.id, logs.c.log).filter_by(collection=self.collection).order_by(logs.c.place)
        queries = [query] if ids is None else [query.where(logs.c.id.in_(part)) for part in records.parts(ids)]
        found = {project_id: Log.parse(log) for each in queries for project_id, log in connection.execute(each)}
        if ids is None:
            known = self._imports(connection, sa.true())
        else:
            last = sa.select(sa.func.max(imports.c.number)).filter_by(collection=self.collection).scalar_subquery()
            known = self._imports(connection, imports.c.whole | (imports.c.number == last))
            for part in records.parts({number for log in found.values() for number in log.numbers}):
                known |= self._imports(connection, imports.c.number.in_(part))
        return Book(self._rule, dict(sorted(known.items())), found, records.last_sequence(connection, self.collection))

    def _imports(self, connection: sa.Connection, condition: sa.ColumnElement[bool]) -> dict[int, Import]:
        query = imports.select().filter_by(collection=self.collection).where(condition).order_by(imports.c.number)
        return {row.number: Import.model_validate_json(row.content) for row in connection.execute(query)}

    def _save(self, connection: sa.Connection, before: Book[Project], after: Book[Project]) -> Note:
        """Store the one import that was added or undone, and all that follows. Returns its note for the audit trail."""
        own = {"collection": self.collection}
        [made] = [each for number, each in after.imports.items() if each is not before.imports.get(number)]
        row = {"number": made.number, "whole": made.whole, "content": made.model_dump_json()}
        connection.execute(imports.delete().filter_by(**own, number=made.number))
        connection.execute(imports.insert(), own | row)
        grown = {each: log.dump() for each, log in after.logs.items() if log is not before.logs.get(each)}
        if known := [{"key": each, "log": log} for each, log in grown.items() if each in before.logs]:
            connection.execute(logs.update().filter_by(**own, id=sa.bindparam("key")), known)
        new = enumerate((each for each in grown if each not in before.logs), start=after.sequence)
        if rows := [own | {"id": each, "place": place, "log": grown[each]} for place, each in new]:
            connection.execute(logs.insert(), rows)
        shown = ((each, before.shown(each), after.shown(each)) for each in after.logs)
        changed = {each: (old, new) for each, old, new in shown if old != new}
        records.update(connection, self.collection, after.sequence, changed)
        return _for_audit(made, list(grown))


def _for_audit(made: Import, ids: list[str]) -> Note:
    if made.undone:
        return f"Undid import {made.number}", None
    verb = {"edit": "Corrected", "withdrawal": "Withdrew", "reinstatement": "Reinstated"}.get(made.kind, "Recorded")
    records = "a record" if made.projects == 1 else f"{made.projects:,} records"
    return f"{verb} {records} (import {made.number})", ids[0] if len(ids) == made.projects == 1 else None


def _history(book: Book[Project], project_id: str) -> Iterator[Record]:
    """Replay the ledger, and give the project's record wherever it changed."""
    stamps = [(stamp, each) for each in book.imports.values() for stamp in (each.recorded, each.undone) if stamp]
    earlier: Fields = {}
    for stamp, cause in sorted(stamps, key=lambda each: each[0].sequence):
        content, state, latest = book.at(stamp.sequence).shown(project_id)
        fields = Fields(state=state)
        if content:
            fields |= flatten(content | {"latest": latest, "reports": len(content.get("reports", ())) or None})
        # A project that drops out keeps its last values, so that its return shows only what is new.
        now = fields if content else earlier | fields
        changes = [
            FieldChange(field=name, was=earlier.get(name), now=now.get(name))
            for name in earlier | now
            if earlier.get(name) != now.get(name)
        ]
        if changes or (content and not earlier):
            yield Record.model_validate(
                {"id": project_id, "sequence": stamp.sequence, "recorded_at": stamp.at, "project": content}
                | {"state": state, "latest": latest or None, "by": stamp.by, "changes": changes}
                | {"undo_of" if stamp is cause.undone else "import": cause.number}
            )
        earlier = now
