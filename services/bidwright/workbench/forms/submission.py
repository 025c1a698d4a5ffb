"""What a browser posted: what the form's controls held, the button that was pressed, and any files."""

from dataclasses import dataclass, field
from typing import Any, Self, cast, get_args

from pydantic import TypeAdapter
from pydantic_core import from_json

from bidwright.schemas.base import Upload
from bidwright.schemas.errors import Malformed
from bidwright.serving.exchange import Call
from bidwright.serving.forms import read_form
from bidwright.workbench.forms.document import Document, Step, path_of
from bidwright.workbench.forms.form import Kind, entered, shown

MAX_FIELDS = 8000
MAX_DEPTH = 8

_BUTTON = TypeAdapter(tuple[str, list[Step], Any])


@dataclass
class Submission:
    typed: Document = field(default_factory=lambda: Document({}))
    verb: str = ""
    """The button that was pressed, with the place and the value that it is about."""
    path: list[Step] = field(default_factory=list)
    value: Any = None
    uploads: list[Upload] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    """Every field, as it was posted."""

    @classmethod
    def of(cls, call: Call) -> Self:
        try:
            texts, uploads = read_body(call)
            typed = Document({})
            verb, path, value = _BUTTON.validate_json(texts["do"]) if "do" in texts else ("", [], None)
            for name, text in texts.items():
                kind, _, place = name.partition(":")
                steps = path_of(place)[:MAX_DEPTH]
                if not place or isinstance(steps[0], int):
                    continue
                if kind == "json":
                    typed.put(*steps, value=from_json(text, allow_inf_nan=False))
                elif kind in get_args(Kind) and (kind == "prose" or text != shown(typed.get(*steps))):
                    typed.put(*steps, value=entered(cast(Kind, kind), text))
        except (Malformed, ValueError):
            raise Malformed("The form could not be read. Load the page again, and send it once more.") from None
        return cls(typed, verb, path, value, uploads, texts)


def read_body(call: Call) -> tuple[dict[str, str], list[Upload]]:
    """A form's texts by name, and the files that were chosen."""
    fields = read_form(call, MAX_FIELDS)
    texts = {name: value for name, value in fields if isinstance(value, str)}
    return texts, [value for _, value in fields if isinstance(value, Upload) and value.name]
