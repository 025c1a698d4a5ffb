"""A request in the making: JSON that may be incomplete or wrong, so that nothing typed is lost."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from pydantic_core import from_json, to_json

Json = dict[str, Any]
Step = str | int


def pack(value: object) -> str:
    """JSON in letters that a browser sends back untouched, whatever names it holds."""
    return urlsafe_b64encode(to_json(value)).decode().rstrip("=")


def unpack(text: str) -> Any:
    return from_json(urlsafe_b64decode(text + "=="), allow_inf_nan=False)


class Draft:
    """It comes back from the browser, so no shape is taken for granted."""

    def __init__(self, content: Json) -> None:
        self.content = content

    def get(self, *path: Step) -> Any:
        node: Any = self.content
        for step in path:
            node = _child(node, step)
        return node

    def table(self, *path: Step) -> Json:
        found = self.get(*path)
        return found if isinstance(found, dict) else {}

    def values(self, *path: Step) -> list[Any]:
        found = self.get(*path)
        return found if isinstance(found, list) else []

    def rows(self, *path: Step) -> list[Json]:
        return [row for row in self.values(*path) if isinstance(row, dict)]

    def put(self, *path: Step, value: object) -> None:
        """None takes the value away, and with it whatever is then empty."""
        self.content = _with(self.content, path, value) or {}


def _child(node: object, step: Step) -> Any:
    if isinstance(step, int):
        return node[step] if isinstance(node, list) and step < len(node) else None
    return node.get(step) if isinstance(node, dict) else None


def _with(node: Any, path: tuple[Step, ...], value: object) -> Any:
    if not path:
        return value
    step, child = path[0], _with(_child(node, path[0]), path[1:], value)
    if isinstance(step, int):
        node = node if isinstance(node, list) else []
        node += [None] * (step + 1 - len(node))
        node[step] = child
        return node if any(each is not None for each in node) else None
    node = node if isinstance(node, dict) else {}
    node[step] = child
    if child is None:
        del node[step]
    return node or None
