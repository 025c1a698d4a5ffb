"""The rule of the selector's ledger: a project is what was last sent, with the corrections that still stand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from operator import itemgetter
from typing import Self

from bidwright.schemas.records import Receipt
from bidwright.store.book import Book, Entry
from bidwright.store.log import Content, Correction, Fields, flatten, group
from bidwright.store.receipts import receipt

_GROUPS = ("answers", "outcomes")


@dataclass(frozen=True)
class SentProject:
    content: Content | None
    state: str | None
    changed_inputs: Fields = field(default_factory=dict)

    @classmethod
    def of(cls, book: "Book[SentProject]", project_id: str) -> Self:
        """The project as it was last sent, with each correction that no later batch has changed."""
        if not (statements := book.statements(project_id)):
            return cls(None, None)
        fields, last_sent = Fields(), Fields()
        for _, said in sorted([*statements, *book.corrections(project_id)], key=itemgetter(0)):
            if isinstance(said, Correction):
                fields[said.field] = said.value
            elif isinstance(said, dict):
                fields |= {name: said.get(name) for name in last_sent | said if said.get(name) != last_sent.get(name)}
                last_sent = said
        own = {name: value for name, value in fields.items() if "." not in name and value is not None}
        return cls({"id": project_id, **own, **{name: group(fields, name) for name in _GROUPS}}, "finished")


def add_batch(
    book: Book[SentProject], projects: Mapping[str, Content], edit_of: int | None = None
) -> tuple[Book[SentProject], Receipt]:
    """The ledger with a batch in it, and the receipt. With `edit_of`, what differs from the copy is a correction."""
    copied, statements, corrections = book.at(edit_of or 0), {}, {}
    for name, project in projects.items():
        sent = flatten(project)
        if seen := flatten(copied[name].content or {}):
            corrections[name] = [
                Correction(each, sent.get(each)) for each in seen | sent if sent.get(each) != seen.get(each)
            ]
        else:
            statements[name] = [sent]
    edited = {name: made for name, made in corrections.items() if made}
    after = book.with_entry(Entry("edit" if edited else "batch", date.today(), statements, edited))
    is_new = any(after[each] != book[each] for each in projects)
    return after if is_new else book, receipt(book, after, projects)
