"""The workbench's projects. Each is a set of named fields, with a log of who changed which, and when."""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from bidwright.operations.wording import say
from bidwright.schemas.errors import NotFound, TooLarge
from bidwright.store import audit
from bidwright.store.database import Database, now
from bidwright.store.tables import OF_PROJECTS, project_changes, projects, shares

MAX_MEGABYTES = 32

Fields = dict[str, Any]
Edits = dict[str, list[Any]]
"""For each field that a change touched, its value before and after. None is no value."""


@dataclass(frozen=True)
class StoredProject:
    id: str
    owner: str
    version: int
    """The number of its latest change."""
    fields: Fields


@dataclass(frozen=True)
class Change:
    number: int
    who: str
    at: str
    what: str
    undoes: int | None
    stored_edits: str

    @property
    def edits(self) -> Edits:
        edits: Edits = from_json(self.stored_edits)
        return edits


def differences(before: Fields, after: Fields) -> Edits:
    pairs = ((name, [before.get(name), after.get(name)]) for name in before | after)
    return {name: pair for name, pair in pairs if pair[0] != pair[1]}


class Projects:
    """Stores projects. Who may see one is for the caller to decide."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, owner: str, fields: Fields, who: str, what: str) -> str:
        """Store a new project, and give its id."""
        project = StoredProject(secrets.token_hex(8), owner, 1, fields)
        with self._database.writing() as connection:
            connection.execute(projects.insert(), {"id": project.id, "owner": owner} | _row(project, who))
            _log(connection, project, who, what, {})
        return project.id

    def get(self, project: str) -> StoredProject:
        with self._database.reading() as connection:
            return _read(connection, project)

    def listed(self, person: str | None = None) -> Sequence[sa.Row[Any]]:
        """All projects, or those that a person owns or shares in, latest first and without their fields."""
        query = sa.select(*projects.c["id", "owner", "name", "changed_at", "changed_by"])
        if person is not None:
            shared = sa.select(shares.c.project).filter_by(person=person)
            query = query.where((projects.c.owner == person) | projects.c.id.in_(shared))
        with self._database.reading() as connection:
            return connection.execute(query.order_by(sa.desc("changed_at"), "id")).all()

    def change(
        self, project: str, who: str, what: str, revise: Callable[[Fields], Fields], undoes: int | None = None
    ) -> StoredProject:
        """Replace the fields with what `revise` makes of them, and log the difference. Nobody can write meanwhile."""
        with self._database.writing() as connection:
            before = _read(connection, project)
            fields = revise(before.fields)
            if not (edits := differences(before.fields, fields)):
                return before
            after = StoredProject(project, before.owner, before.version + 1, fields)
            connection.execute(projects.update().filter_by(id=project), _row(after, who))
            _log(connection, after, who, what, edits, undoes)
            return after

    def changes(self, project: str, *conditions: sa.ColumnElement[bool], most: int | None = None) -> list[Change]:
        """A project's changes that meet the conditions, latest first."""
        columns = project_changes.c["number", "who", "at", "what", "undoes", "edits"]
        query = sa.select(*columns).where(project_changes.c.project == project, *conditions)
        with self._database.reading() as connection:
            return [Change(*row) for row in connection.execute(query.order_by(sa.desc("number")).limit(most))]

    def shared_with(self, project: str) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(sa.select(shares.c.person).filter_by(project=project)))

    def set_shared(self, project: str, person: str, is_shared: bool) -> None:
        with self._database.writing() as connection:
            _read(connection, project)
            was_shared = connection.execute(shares.delete().filter_by(project=project, person=person)).rowcount
            if is_shared:
                connection.execute(shares.insert(), {"project": project, "person": person})
            if is_shared != bool(was_shared):
                action = "Shared it with" if is_shared else "Stopped sharing it with"
                audit.note(connection, audit.project(project), f"{action} {person}")

    def hand_over(self, owner: str, new_owner: str) -> int:
        """Give all of one owner's projects to another, and say how many they were."""
        with self._database.writing() as connection:
            moved = connection.scalars(sa.select(projects.c.id).filter_by(owner=owner)).all()
            connection.execute(projects.update().filter_by(owner=owner).values(owner=new_owner))
            for project in moved:
                audit.note(connection, audit.project(project), f"Handed it over to {new_owner}")
        return len(moved)

    def delete(self, project: str) -> None:
        """Delete a project for good, with its log and all else that is stored about it."""
        with self._database.writing() as connection:
            for table in OF_PROJECTS:
                connection.execute(table.delete().filter_by(project=project))
            connection.execute(projects.delete().filter_by(id=project))
            audit.forget(connection, audit.project(project))
            audit.note(connection, audit.project(project), "Deleted it for good")
        self._database.purge_journal()


def follow_model(connection: sa.Connection, name: str, new_name: str) -> None:
    """Put a model's new name in every project that uses it, and in the logs, so that an undo finds the model too."""

    def renamed(value: Any) -> Any:
        return [renamed(each) for each in value] if isinstance(value, list) else new_name if value == name else value

    for column in (projects.c.fields, project_changes.c.edits):
        keys = column.table.primary_key.columns
        for row in connection.execute(sa.select(*keys, column).where(column.contains(name))).all():
            fields = {
                re.sub(rf"(?<=^inputs_set_aside/){re.escape(name)}(?=/)", new_name, field): (
                    renamed(value) if field == "duration/model" else value
                )
                for field, value in from_json(row[-1]).items()
            }
            this_row = dict(zip(keys.keys(), row[:-1], strict=True))
            connection.execute(column.table.update().filter_by(**this_row).values({column: to_json(fields).decode()}))


def no_such_project() -> NotFound:
    return NotFound(say("no_such_project"))


def _read(connection: sa.Connection, project: str) -> StoredProject:
    query = sa.select(*projects.c["owner", "version", "fields"]).filter_by(id=project)
    if not (row := re.fullmatch("[0-9a-f]{16}", project) and connection.execute(query).first()):
        raise no_such_project()
    return StoredProject(project, row.owner, row.version, from_json(row.fields))


def _row(project: StoredProject, who: str) -> dict[str, object]:
    if len(fields := to_json(project.fields)) > MAX_MEGABYTES * 2**20:
        raise TooLarge(say("project_too_large", megabytes=MAX_MEGABYTES))
    changed = {"version": project.version, "changed_at": now(), "changed_by": who}
    return changed | {"name": _in_a_line(project.fields.get("name", "")), "fields": fields.decode()}


def _log(
    connection: sa.Connection, project: StoredProject, who: str, what: str, edits: Edits, undoes: int | None = None
) -> None:
    change = {"project": project.id, "number": project.version, "who": who, "at": now(), "undoes": undoes}
    connection.execute(project_changes.insert(), change | {"what": _in_a_line(what), "edits": to_json(edits).decode()})
    action = f"Made change {project.version}" if edits else "Started it"
    audit.note(connection, audit.project(project.id), action, _in_a_line(what))


def _in_a_line(text: object) -> str:
    """Text for a list. PostgreSQL cannot store a NUL."""
    return re.sub(r"[\x00-\x1f]", " ", str(text))[:300]
