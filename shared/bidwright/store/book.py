"""A ledger in memory. It never changes: adding or undoing an import gives a new one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

from bidwright.operations.author import current_author
from bidwright.operations.wording import say
from bidwright.schemas.errors import Conflict, NotFound
from bidwright.schemas.records import Import, ImportKind, Stamp
from bidwright.store.log import Content, Correction, Fields, Log

WITHDRAWN = "withdrawn"
_EMPTY = Log()


class Recorded(Protocol):
    """What a book needs of a project, whichever decision it belongs to."""

    @property
    def content(self) -> Content | None:
        """What is learned from it; None if there is nothing to learn."""

    @property
    def state(self) -> str | None: ...

    @property
    def changed_inputs(self) -> Fields:
        """The latest value of each input that has changed since the one in `content`."""


Project = TypeVar("Project", bound=Recorded)


@dataclass(frozen=True)
class Entry:
    """An import that is not in a ledger yet: what it says of each project, by id."""

    kind: ImportKind
    day: date
    statements: Mapping[str, Sequence[Fields]] = field(default_factory=dict)
    corrections: Mapping[str, Sequence[Correction]] = field(default_factory=dict)
    whole: bool = False
    file: str | None = None
    digest: str | None = None

    @property
    def ids(self) -> list[str]:
        return list({**self.statements, **self.corrections})


@dataclass(frozen=True, eq=False)
class Book(Generic[Project]):
    """Imports and projects' logs, with the `rule` that makes a project of its log."""

    rule: Callable[["Book[Project]", str], Project]
    imports: Mapping[int, Import] = field(default_factory=dict)
    """By number, in order. Where only some logs were read, these are the imports that bear on them, and the last."""
    logs: Mapping[str, Log] = field(default_factory=dict)
    sequence: int = 0
    """The place of the last change in the order of recording."""
    unfinished: Import | None = None
    """An import that is being added in parts, so that the next entry is more of it."""
    _projects: dict[str, Project] = field(default_factory=dict, init=False)

    def __getitem__(self, project_id: str) -> Project:
        if project_id not in self._projects:
            self._projects[project_id] = self.rule(self, project_id)
        return self._projects[project_id]

    @cached_property
    def days(self) -> dict[int, str]:
        """The day of each import that has not been undone, as ISO text, which sorts as days do."""
        return {number: each.as_of.isoformat() for number, each in self.imports.items() if not each.undone}

    @cached_property
    def whole_imports(self) -> list[tuple[str, int]]:
        """The day and the number of each import that lists the whole programme, by day."""
        return sorted((day, number) for number, day in self.days.items() if self.imports[number].whole)

    @cached_property
    def _upgraded(self) -> set[int]:
        return {number for number in self.days if self.imports[number].kind == "upgrade"}

    @property
    def last_import(self) -> Import:
        return self.imports[max(self.imports)]

    def statements(self, project_id: str) -> list[tuple[int, Fields]]:
        """What the imports that stand have said of a project, in the order of arrival."""
        days, log = self.days, self.logs.get(project_id, _EMPTY)
        said = [(number, fields) for numbers, fields in log.statements for number in numbers if number in days]
        # Before the ledger, each version of a record replaced the one before.
        first = max(self._upgraded.intersection(number for number, _ in said), default=0) if self._upgraded else 0
        return [each for each in said if each[0] >= first] if first else said

    def corrections(self, project_id: str) -> list[tuple[int, Correction]]:
        """The corrections that stand, in order."""
        log = self.logs.get(project_id, _EMPTY)
        return [(number, each) for number, each in log.corrections if number in self.days and each.field != WITHDRAWN]

    def is_withdrawn(self, project_id: str) -> bool:
        made = self.logs.get(project_id, _EMPTY).corrections
        return bool(made) and [False, *(c.value for n, c in made if n in self.days and c.field == WITHDRAWN)][-1]

    def with_entry(self, entry: Entry) -> Self:
        number, stamp, ids = max(self.imports, default=0) + 1, self._stamp(), entry.ids
        described = {name: getattr(entry, name) for name in ("kind", "whole", "digest")}
        described["file"] = entry.file and "".join(filter(str.isprintable, entry.file))
        new = Import(number=number, as_of=entry.day, projects=len(ids), recorded=stamp, **described)
        if begun := self.unfinished:
            more = {"projects": begun.projects + new.projects, "as_of": max(begun.as_of, new.as_of)}
            number, new = begun.number, begun.model_copy(update=more)
        logs = dict(self.logs)
        for each in ids:
            said, corrected = entry.statements.get(each, ()), entry.corrections.get(each, ())
            logs[each] = logs.get(each, _EMPTY).extended(number, said, corrected)
        return replace(self, imports={**self.imports, number: new}, logs=logs, sequence=stamp.sequence)

    def without_import(self, number: int) -> Self:
        if number not in self.imports:
            raise NotFound.at("import", say("no_such_import", number=number))
        if self.imports[number].undone:
            raise Conflict.at("import", say("already_undone", number=number))
        undone = self.imports[number].model_copy(update={"undone": self._stamp()})
        return replace(self, imports={**self.imports, number: undone}, sequence=self.sequence + 1)

    def at(self, sequence: int) -> Self:
        """The ledger as it stood at this sequence number, without any later import or undo."""
        known = {number: each for number, each in self.imports.items() if each.recorded.sequence <= sequence}
        for number, each in known.items():
            if each.undone and each.undone.sequence > sequence:
                known[number] = each.model_copy(update={"undone": None})
        return replace(self, imports=known, sequence=sequence)

    def without_edits(self) -> Self:
        """The ledger as it would be had nobody edited a record."""
        return replace(self, imports={number: each for number, each in self.imports.items() if each.kind != "edit"})

    def shown(self, project_id: str) -> tuple[Content | None, str | None, Fields]:
        """All that a project's record shows: its content, its state and its changed inputs."""
        if self.is_withdrawn(project_id):
            return None, WITHDRAWN, {}
        project = self[project_id]
        return project.content, project.state, project.changed_inputs

    def differs(self, other: "Book[Project]", ids: Collection[str]) -> bool:
        return any(self.shown(each) != other.shown(each) for each in ids)

    def _stamp(self) -> Stamp:
        return Stamp(sequence=self.sequence + 1, at=datetime.now(UTC).replace(microsecond=0), by=current_author())
