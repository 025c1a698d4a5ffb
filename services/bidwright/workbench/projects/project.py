"""An open project, and the one way in which it is changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from bidwright.presentation.blocks import View
from bidwright.schemas.base import Schema
from bidwright.schemas.errors import Conflict, InvalidInput
from bidwright.selector.questionnaire import QUESTIONS
from bidwright.store.projects import Edits, Fields, StoredProject, differences
from bidwright.workbench.forms.document import Document, Path, path_of
from bidwright.workbench.forms.messages import label_of
from bidwright.workbench.projects.shape import SCORING, TABLES, flattened, is_row, keys_in, kinds_at, nested, rows_in
from bidwright.workbench.visit import Download, Visit, as_json
from bidwright.workbench.wording import say

# For the fields of delivery and duration. A tender's fields and a model's inputs may have the same names.
_WORDS = {name: question.label[:1].lower() + question.label[1:] for name, question in QUESTIONS.items()} | {
    "id": "your id for the project",
    "is_real": "whether the answers are real",
    "weighing": "what matters most",
    "deadline_dates": "deadline",
    "deadlines_days": "days allowed",
    "confidence": "time to allow",
    "coverage": "interval",
    "schedule_growth_pct": "schedule growth",
    "budget_growth_pct": "budget growth",
}
# Steps of a path that only group the fields beneath them.
_GROUPS = ("answers", "inputs", "outcomes", "tally", "key")


class Project:
    """A stored project, as one visitor has it open. `check` can refuse a change, within its transaction."""

    def __init__(self, visit: Visit, stored: StoredProject, check: Callable[[Document, list[Path]], None]) -> None:
        self._check = check
        self._visit, self.stored, self.document = visit, stored, nested(stored.fields)
        self.id, self.address = stored.id, f"/projects/{stored.id}"

    @property
    def name(self) -> str:
        return self.document.text("name") or "Unnamed project"

    def file_stem(self, what: str) -> str:
        """The name of a download, which begins with the project's."""
        return f"{self.name[:100]} - {what}"

    def report(self, what: str, view: View, title: str = "") -> Download:
        """A view as a report, headed with a tender's published title or else with the project's name."""
        subject = title or self.document.text("name") or view.subject
        return Download.report(self.file_stem(what), replace(view, subject=subject))

    def request(self, what: str, request: Schema) -> Download:
        return Download.json(self.file_stem(what), as_json(request))

    @contextmanager
    def changing(self, what: str) -> Iterator[Document]:
        """Store all that the block changes in a copy of the document, as one change that can be undone."""
        document, before = self.document.copy(), self.stored.fields
        yield document
        self.apply(what, differences(before, checked_fields(document, before)))

    def apply(self, what: str, edits: Edits, undoes: int | None = None) -> None:
        """Make these edits, unless someone has changed one of their fields, or removed one of their rows, meanwhile."""

        def revise(fields: Fields) -> Fields:
            if any(fields.get(name) not in pair for name, pair in edits.items()):
                raise Conflict(say("changed_meanwhile"))
            before = self.document if fields == self.stored.fields else nested(fields)
            self._check(before, [path_of(name) for name in edits])
            revised = fields | {name: after for name, (_, after) in edits.items()}
            revised = {name: value for name, value in revised.items() if value is not None}
            rows, gone = rows_in(revised), any(map(is_row, edits))
            if any(not rows.issuperset(keys_in(name)) for name in (revised if gone else edits) if name in revised):
                raise Conflict(say("changed_meanwhile" if gone else "row_removed"))
            return revised

        if edits:
            self.stored = self._visit.store.projects.change(self.id, self._visit.who, what, revise, undoes)
            self.document.content = nested(self.stored.fields).content

    def label(self, path: Path) -> str:
        """A field in words, with the name of each row in place of its key: "Bids, Alder, price"."""
        rows = {
            row["key"]: row.get("bidder") or row.get("label") or row.get("id") or f"row {place}"
            for table in TABLES
            for place, row in enumerate(self.document.rows(*table), 1)
        }

        def word(step: str | int) -> str:
            if isinstance(step, int):
                return str(step + 1)
            if keys_in(f"/{step}"):
                return str(rows.get(step, "a removed row"))
            if step in _WORDS and path[0] != "contractors" and "inputs" not in path:
                return _WORDS[step]
            return "name" if step in ("id", "bidder") else step.replace("_", " ")

        steps = path[3:] if path[:3] == ("duration", "projects", 0) else path[1:] or path
        return ", ".join(word(step) for step in steps if step not in _GROUPS)


def checked_fields(document: Document, earlier: Fields) -> Fields:
    """The document's fields. One that a project cannot have is refused."""
    fields = flattened(document, earlier)
    for name in fields.keys() - earlier.keys():
        if not (is_row(name) or (path := path_of(name))[0] == SCORING or kinds_at(path)):
            raise InvalidInput.at(label_of(".".join(map(str, path_of(name)))), say("no_such_field"))
    return fields
