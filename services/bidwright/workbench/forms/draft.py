"""A request in the making: JSON that may be incomplete or wrong, so that nothing typed is lost."""

import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from pydantic_core import from_json, to_json

Json = dict[str, Any]
Step = str | int
"""A field of an object, or a row of a list: by its place, or by its `key`, which stays when other rows go."""

_MB = 2**20


def pack(value: object) -> str:
    """JSON in letters that a browser sends back untouched, whatever names it holds."""
    return _letters(to_json(value))


def unpack(text: str) -> Any:
    return from_json(urlsafe_b64decode(text + "=="), allow_inf_nan=False)


def shrink(content: Json) -> str:
    """Packed and compressed, since a browser gives a site only about 5 MB for all its projects."""
    data = to_json(content)
    small = zlib.compress(data, 1)
    return _letters(small if len(data) <= _room_for(small) else zlib.compress(data, 0))


def expand(text: str) -> Json:
    small = urlsafe_b64decode(text + "==")
    try:
        content = from_json(zlib.decompressobj().decompress(small, _room_for(small)), allow_inf_nan=False)
    except zlib.error as error:
        raise ValueError(error) from None
    if not isinstance(content, dict):
        raise ValueError("A draft is an object.")
    return content


def _room_for(small: bytes) -> int:
    """So that a small request cannot unpack to fill the memory."""
    return min(max(2 * _MB, 20 * len(small)), 48 * _MB)


def _letters(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def new_key() -> str:
    return secrets.token_hex(6)


class Draft:
    """It comes back from the browser or from a file, so no shape is taken for granted."""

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

    def copy(self, *path: Step) -> "Draft":
        return Draft(from_json(to_json(self.table(*path))))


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
