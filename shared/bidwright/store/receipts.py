"""Counts what an import does to the records."""

from collections import Counter
from collections.abc import Collection
from typing import TypeVar

from bidwright.operations.wording import say
from bidwright.schemas.records import Changes, Receipt, ReceiptFinding
from bidwright.store.book import Book, Project
from bidwright.store.log import Content

Counted = TypeVar("Counted", bound=Receipt)

IDS_NAMED = 5
_PROGRESS = {"running_on", "percent_complete", "expected_finish", "reports"}


def receipt(before: Book[Project], after: Book[Project], ids: Collection[str]) -> Receipt:
    """The receipt for an import that mentions these projects."""
    withdrawn = [each for each in ids if after.is_withdrawn(each)]
    counts = Counter(added=0, corrected=0, unchanged=0, withdrawn=len(withdrawn))
    for each in ids:
        old, new = before.shown(each)[0], after.shown(each)[0]
        if old or new:
            counts[_kind_of_change(old, new)] += 1
    return Receipt(**counts, findings=[_left_out(withdrawn)] if withdrawn else None)


def joined(first: Counted, second: Counted) -> Counted:
    """One receipt for two parts of a batch: counts are added, and lists are joined."""
    both = {}
    for (name, one), (_, other) in zip(first, second, strict=True):
        if isinstance(one, Changes):
            both[name] = Changes(**{kind: ids + getattr(other, kind) for kind, ids in one})
        elif one is None or other is None:
            both[name] = one or other
        else:
            both[name] = max(one, other) if name in ("number", "as_of", "whole", "preview") else one + other
    return first.model_copy(update=both)


def _kind_of_change(old: Content | None, new: Content | None) -> str:
    if old == new:
        return "unchanged"
    if not old or not new:
        return "corrected" if old else "added"
    has_same_facts = all(old.get(name) == new.get(name) for name in {*old, *new} - _PROGRESS)
    return "reported" if has_same_facts and _reports(new) > _reports(old) else "corrected"


def _reports(content: Content) -> int:
    return len(content.get("reports", ())) + ("percent_complete" in content or "expected_finish" in content)


def _left_out(ids: list[str]) -> ReceiptFinding:
    """The finding that these projects do not count, because they are withdrawn."""
    named = ", ".join(f"'{each}'" for each in ids[:IDS_NAMED])
    more = len(ids) - IDS_NAMED
    worded = say("withdrawn.many" if more > 0 else "withdrawn", ids=named, more=more)
    return ReceiptFinding.of(worded, ids[0] if len(ids) == 1 else None)
