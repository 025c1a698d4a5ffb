"""The values of a project or of a form. They may be incomplete, and each has a path."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote

from pydantic_core import from_json, to_json

Json = dict[str, Any]
Step = str | int
"""A field of an object, or a row of a list: by its place, or by its `key`, which stays when other rows go."""
Path = tuple[Step, ...]


def field_name(path: Sequence[Step]) -> str:
    """A path as one word, such as `duration/confidence/@0`. It names the field in a page and in the database."""
    return "/".join(map(_spelled, path))


def path_of(name: str) -> Path:
    return tuple(map(step_of, name.split("/")))


def _spelled(step: Step) -> str:
    return f"@{step}" if isinstance(step, int) else quote(str(step), safe="")


def step_of(word: str) -> Step:
    return int(word[1:]) if word[:1] == "@" and re.fullmatch(r"@[0-9]{1,4}", word) else unquote(word)


class Document:
    """Nested values, read and written by path. Reading what is not there gives nothing, and is no error."""

    def __init__(self, content: Json) -> None:
        self.content = content

    def get(self, *path: Step) -> Any:
        node: Any = self.content
        for step in path:
            node = _child(node, step)
        return node

    def text(self, *path: Step) -> str:
        found = self.get(*path)
        return found if isinstance(found, str) else ""

    def table(self, *path: Step) -> Json:
        found = self.get(*path)
        return found if isinstance(found, dict) else {}

    def values(self, *path: Step) -> list[Any]:
        found = self.get(*path)
        return found if isinstance(found, list) else []

    def rows(self, *path: Step) -> list[Json]:
        return [row for row in self.values(*path) if isinstance(row, dict)]

    def put(self, *path: Step, value: object) -> None:
        """None takes the value away, and with it whatever is then empty. A row that has gone takes no value."""
        self.content = _with(self.content, path, value) or {}

    def copy(self, *path: Step) -> "Document":
        return Document(from_json(to_json(self.table(*path))))


def _place(rows: list[Any], step: Step) -> int | None:
    if isinstance(step, int):
        return step
    return next((place for place, row in enumerate(rows) if isinstance(row, dict) and row.get("key") == step), None)


def _child(node: object, step: Step) -> Any:
    if isinstance(node, list):
        place = _place(node, step)
        return node[place] if place is not None and place < len(node) else None
    return node.get(step) if isinstance(node, dict) else None


def _with(node: Any, path: tuple[Step, ...], value: object) -> Any:
    if not path:
        return value
    step, child = path[0], _with(_child(node, path[0]), path[1:], value)
    if isinstance(step, int) or isinstance(node, list):
        node = node if isinstance(node, list) else []
        if (place := _place(node, step)) is not None:
            node += [None] * (place + 1 - len(node))
            node[place] = child
        return node if any(each is not None for each in node) else None
    node = node if isinstance(node, dict) else {}
    node[step] = child
    if child is None:
        del node[step]
    return node or None
