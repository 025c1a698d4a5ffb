"""The fields that a project can have, with the type of each, and the flat form in which they are stored.

The types are those of the API's requests. Any field may be missing. One that holds a number also keeps text that could
not be read as one, so that the slip is shown and no result is worked out from an older figure.
"""

import re
import secrets
from collections.abc import Iterator
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from bidwright.schemas.contractors import CRITERIA, Tender
from bidwright.schemas.duration import EstimateRequest, Inputs
from bidwright.schemas.selector import Answers, AssessRequest, FinishedProject
from bidwright.workbench.forms.document import Document, Json, Path, field_name, path_of, step_of

# The state of the committee's scoring. Only the workbench's own actions write there, so it is not typed.
SCORING = "scoring"
# The lists whose rows have lasting keys.
TABLES: set[Path] = {
    ("contractors", "bids"),
    ("contractors", "members"),
    ("contractors", "tally", "items"),
    *(("contractors", "factors", criterion) for criterion in CRITERIA),
}
# Nobody types these, and opening a file does not change them.
KEPT_BY_THE_WORKBENCH: list[Path] = [("contractors", "published_digest"), ("contractors", "proceedings")]
_ANY_NAME, _ANY_ROW = "*", "@"
_KINDS = {bool: "flag", int: "number", float: "number"}


def _shape(annotation: Any) -> Any:
    """A dict of the shapes inside an object or a list, or the set of kinds that a single value may be of."""
    origin, inside = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(inside[0])
    if origin in (Union, UnionType, Literal):
        shapes = [_shape(type(each) if origin is Literal else each) for each in inside if each is not NoneType]
        return shapes[0] if isinstance(shapes[0], dict) else set().union(*shapes)
    if origin in (dict, list):
        return {_ANY_NAME if origin is dict else _ANY_ROW: _shape(inside[-1])}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {name: _shape(field.annotation) for name, field in annotation.model_fields.items()}
    return {_KINDS.get(annotation, "text")}


PARTS: Json = {
    "name": {"text"},
    "selector": _shape(AssessRequest) | {"weighing": {"text"}, "example": {"flag"}, "is_real": {"flag"}},
    "assumed": _shape(Answers),
    "finished": _shape(FinishedProject),
    "duration": _shape(EstimateRequest),
    "inputs_set_aside": _shape(dict[str, Inputs]),
    "contractors": _shape(Tender),
    "lots": _shape(list[str]),
}


def kinds_at(path: Path) -> set[str]:
    """The kinds of value that the field may hold: number, flag or text. It is empty if a project has no such field."""
    shape: Any = PARTS
    for depth, step in enumerate(path):
        if not isinstance(shape, dict) or (path[:depth] in TABLES and isinstance(step, int)):
            return set()
        is_row = isinstance(step, int) or path[:depth] in TABLES
        shape = shape.get(_ANY_ROW) if is_row else None if step == _ANY_ROW else shape.get(step, shape.get(_ANY_NAME))
    return shape if isinstance(shape, set) else set()


def new_key() -> str:
    return f"row-{secrets.token_hex(5)}"


def keys_in(name: str) -> list[str]:
    """The keys of the rows that a field belongs to. A score belongs to a member, a bid and an item."""
    return re.findall(r"(?<=/)row-[0-9a-f]{10}\b", name)


def is_row(name: str) -> bool:
    """Whether this is the field that says that a row exists. Its value is the row's place in the order."""
    return name.endswith("/key") and path_of(name)[:-2] in TABLES


def rows_in(fields: Json) -> set[str]:
    return {name.split("/")[-2] for name in fields if is_row(name)}


def flattened(document: Document, earlier: Json) -> Json:
    """Each value under its field's name. Rows keep the places that they had in `earlier`, if the order allows."""

    def fields(node: object, path: Path) -> Iterator[tuple[str, object]]:
        if path in TABLES and isinstance(node, list):
            place = 0
            for row in document.rows(*path):
                name = field_name((*path, row["key"], "key"))
                yield from fields(row | {"key": (place := max(earlier.get(name, 0), place + 1))}, (*path, row["key"]))
        elif isinstance(node, dict | list):
            for step, child in node.items() if isinstance(node, dict) else enumerate(node):
                yield from fields(child, (*path, step))
        elif node is not None:
            yield field_name(path), node

    return dict(fields(document.content, ()))


def nested(fields: Json) -> Document:
    tree: dict[Any, Any] = {}
    nodes = {"": tree}  # by name, so that the path to a row is walked once for all its fields
    for name, value in fields.items():
        parent, _, last = name.rpartition("/")
        if parent not in nodes:
            nodes[parent] = reduce(lambda node, step: node.setdefault(step, {}), path_of(parent), tree)
        nodes[parent][step_of(last)] = value
    return Document(_with_lists(tree, ()))


def _with_lists(tree: dict[Any, Any], path: Path) -> Any:
    node = {step: _with_lists(each, (*path, step)) if isinstance(each, dict) else each for step, each in tree.items()}
    if path in TABLES:
        return [node[key] | {"key": key} for key in sorted(node, key=lambda key: (node[key]["key"], key))]
    if isinstance(next(iter(node), None), int):
        return [node.get(place) for place in range(max(node) + 1)]
    return node
