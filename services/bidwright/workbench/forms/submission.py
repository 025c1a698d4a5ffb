"""What a browser posted: the draft with all that was typed into it, the button that was pressed, and any files."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, TypeAdapter

from bidwright.schemas.base import Upload
from bidwright.schemas.errors import Malformed
from bidwright.serving.exchange import Call
from bidwright.serving.forms import read_form
from bidwright.workbench.forms.draft import Draft, Step, expand, unpack
from bidwright.workbench.forms.form import Kind, entered, shown

# The largest tender puts about 5,500 controls on its page.
MAX_FIELDS = 8000

Path = Annotated[list[Annotated[int, Field(ge=0, le=2000)] | str], Field(max_length=7)]


@dataclass
class Submission:
    draft: Draft
    verb: str = ""
    """The button that was pressed, with the place and the value that it is about."""
    path: list[Step] = field(default_factory=list)
    value: Any = None
    uploads: list[Upload] = field(default_factory=list)

    @classmethod
    def of(cls, call: Call) -> Self:
        try:
            fields, uploads = read_body(call)
            fields.pop("file", None)  # Only a button that reads a file sends its content.
            draft = Draft(expand(fields.pop("draft", "")))
            verb, path, value = _adapter(tuple[str, Path, Any]).validate_python(unpack(fields.pop("do", "")))
            for name, text in fields.items():
                kind, place = _adapter(tuple[Kind, Path]).validate_python(unpack(name))
                if place and isinstance(place[0], str) and (kind == "prose" or text != shown(draft.get(*place))):
                    draft.put(*place, value=entered(kind, text))
        except (Malformed, ValueError):
            raise Malformed("The form could not be read. Load the page again, and send it once more.") from None
        return cls(draft, verb, path, value, uploads)


def read_body(call: Call) -> tuple[dict[str, str], list[Upload]]:
    """A form's texts by name, and the files that were chosen."""
    fields = read_form(call, MAX_FIELDS)
    texts = {name: value for name, value in fields if isinstance(value, str)}
    return texts, [value for _, value in fields if isinstance(value, Upload) and value.name]


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
