"""All that imports have said of one project, and the corrections that people have made to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import orjson

Content = dict[str, Any]
"""A project as JSON."""
Fields = dict[str, Any]
"""A project's values by their paths, such as `end_date` or `inputs.cost`."""
Run = tuple[list[int], Fields, list[str]]
"""One statement: the imports that made it in a row, the fields that differ from the one before, and those it lacks."""


class Correction(NamedTuple):
    """One person's change to one field."""

    field: str
    value: Any
    day: str = ""
    """The day of the last report that the person saw."""


@dataclass(frozen=True)
class Log:
    """One project's part of the ledger, in the order of arrival. Each entry has the number of its import.

    A statement is kept as its difference from the one before, so a month with no news costs one number.
    """

    runs: Sequence[Run] = ()
    corrections: Sequence[tuple[int, Correction]] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        runs, corrections = orjson.loads(text)
        return cls(runs, [(number, Correction(*rest)) for number, *rest in corrections])

    def dump(self) -> str:
        return orjson.dumps([self.runs, [(number, *each) for number, each in self.corrections]]).decode()

    @cached_property
    def statements(self) -> list[tuple[list[int], Fields]]:
        """Each statement in full, with the imports that made it."""
        statements, fields = [], Fields()
        for numbers, changed, dropped in self.runs:
            fields = fields | changed
            for name in dropped:
                del fields[name]
            statements.append((numbers, fields))
        return statements

    @cached_property
    def numbers(self) -> set[int]:
        """The imports that mention the project."""
        return {number for number, _ in self.corrections}.union(*(numbers for numbers, _, _ in self.runs))

    def extended(self, number: int, statements: Iterable[Fields], corrections: Iterable[Correction]) -> "Log":
        """A copy with what one more import says."""
        runs, last = list(self.runs), self.statements[-1][1] if self.runs else {}
        for fields in statements:
            if runs and fields == last:
                numbers, changed, dropped = runs.pop()
                runs.append(([*numbers, number], changed, dropped))
            else:
                changed = {name: value for name, value in fields.items() if name not in last or last[name] != value}
                runs.append(([number], changed, [name for name in last if name not in fields]))
            last = fields
        return Log(runs, [*self.corrections, *((number, each) for each in corrections)])


def flatten(content: Content) -> Fields:
    """A project's values by their paths, without its id."""
    fields = Fields()
    for name, value in content.items():
        if isinstance(value, dict):
            fields |= {f"{name}.{inner}": each for inner, each in value.items()}
        elif name != "id":
            fields[name] = value
    return fields


def group(fields: Fields, name: str) -> Fields:
    """The values that are given under one name, such as `inputs`, by their own names."""
    prefix = f"{name}."
    return {
        path.removeprefix(prefix): value
        for path, value in fields.items()
        if path.startswith(prefix) and value is not None
    }
