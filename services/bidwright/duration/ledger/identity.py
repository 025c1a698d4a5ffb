"""Which rows of a table are projects that are already on record."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Literal

from bidwright.duration.intake.statements import Listed
from bidwright.duration.ledger.timeline import days_between, is_day, is_finished
from bidwright.store.log import Fields

Outcome = Literal["same", "open", "any"]
"""Which records a row may match: those that took as long as it did, those that have not finished, or any."""

_CONTRACT = re.compile(r" #\d+$")
_LONGEST_NUMBER = 190  # of the 200 characters that an id may have
_UNNAMED = "unnamed-"


def lasting_ids(projects: Sequence[Listed], recorded: Mapping[str, Fields]) -> list[str]:
    """An id for each project of a table, which it keeps from one export to the next.

    `recorded` has what was last exported of each known project. Contracts under one number are `P7`, `P7 #2` and so on.
    """
    listed: dict[str | None, dict[int, Fields]] = defaultdict(dict)
    for place, project in enumerate(projects):
        listed[project.id][place] = {name: value for each in project.statements for name, value in each.items()}
    known: dict[str | None, dict[str, Fields]] = defaultdict(dict)
    for name, fields in recorded.items():
        number = name if name in listed else None if name.startswith(_UNNAMED) else _CONTRACT.sub("", name)
        known[number][name] = fields
    ids, taken = {}, {*recorded, *listed}
    for number, rows in listed.items():
        if number and len(rows) == 1 and known[number].keys() <= {number}:
            ids[next(iter(rows))] = number
            continue
        ids |= _known_again(rows, known[number])
        first = [number] if number and number not in recorded else []
        unused: dict[str, Iterator[str]] = {}
        for place in sorted(rows.keys() - ids.keys()):
            stem = f"{number[:_LONGEST_NUMBER]} #" if number else f"{_UNNAMED}{_digest(rows[place])}-"
            ids[place] = next(unused.setdefault(stem, chain(first, _numbered(stem, 2 if number else 1, taken))))
    return [ids[place] for place in range(len(projects))]


def _numbered(stem: str, start: int, taken: set[str | None]) -> Iterator[str]:
    return (name for nth in count(start) if (name := f"{stem}{nth}") not in taken)


def _digest(fields: Fields) -> str:
    return hashlib.sha256(repr(sorted(fields.items())).encode(errors="replace")).hexdigest()[:12]


def _known_again(rows: Mapping[int, Fields], recorded: Mapping[str, Fields]) -> dict[int, str]:
    """Match rows to recorded projects, the surest matches first. Each project is matched once."""
    names: dict[int, str] = {}
    free = dict(recorded)
    for columns, outcome in _likenesses(list(rows.values()), list(recorded.values())):
        alike = defaultdict(list)
        for name, fields in reversed(free.items()):
            if outcome != "open" or not is_finished(fields):
                alike[_traits(fields, columns, outcome)].append(name)
        for place, fields in rows.items():
            if place not in names and (same := alike.get(_traits(fields, columns, outcome))):
                names[place] = same.pop()
                del free[names[place]]
    return names


def _likenesses(rows: list[Fields], recorded: list[Fields]) -> Iterator[tuple[list[str], Outcome]]:
    """The columns that a row and its record must agree on, with their outcome, from the strictest test to the loosest.

    Only the columns that both sides have are compared, since one may have been left out since.
    """
    examples = _examples(recorded)
    shared = sorted(_examples(rows).keys() & examples.keys())
    inputs, start = [name for name in shared if name.startswith("inputs.")], ["start_date"] * ("start_date" in shared)
    numbers = [name for name in inputs if not isinstance(examples[name], str)]
    labels = [name for name in inputs if name not in numbers and not is_day(examples[name])]
    yield [*start, *inputs], "same"
    yield [*start, *inputs], "open"
    if start and numbers:
        yield [*start, *inputs], "any"  # Its end was corrected.
        yield inputs, "open"  # It has started, or its start was corrected.
    # An amount or a title has changed.
    for steady in ([labels, numbers] if numbers else [labels]) if start else ():
        yield [*start, *steady], "same"
        yield [*start, *steady], "open"


def _traits(fields: Fields, columns: list[str], outcome: Outcome) -> Hashable:
    return tuple(map(fields.get, columns)), _days(fields) if outcome == "same" else None


def _examples(projects: list[Fields]) -> Fields:
    """A value of each column that has any."""
    return {name: value for fields in projects for name, value in fields.items() if value is not None}


def _days(fields: Fields) -> float | None:
    """How long it took; None if it has not finished."""
    if is_finished(fields) and fields.get("end_date") and fields.get("start_date"):
        return days_between(fields["start_date"], fields["end_date"])
    return fields.get("duration_days")
