"""What a browser posted. It is read in memory: a sealed bid must never reach a temporary file."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

from pydantic import Field, TypeAdapter
from python_multipart.multipart import Field as Part
from python_multipart.multipart import File, create_form_parser

from bidwright.schemas.errors import Malformed
from bidwright.serving.exchange import Call
from bidwright.workbench.forms.draft import Draft, Step, expand, unpack
from bidwright.workbench.forms.form import Kind, entered, shown

# The largest tender puts about 5,500 controls on its page.
MAX_FIELDS = 8000

Path = Annotated[list[Annotated[int, Field(ge=0, le=2000)] | str], Field(max_length=7)]


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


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
        fields, uploads = read_body(call)
        fields.pop("file", None)  # Only a button that reads a file sends its content.
        try:
            draft = Draft(expand(fields.pop("draft", "")))
            verb, path, value = _adapter(tuple[str, Path, Any]).validate_python(unpack(fields.pop("do", "")))
            for name, text in fields.items():
                kind, place = _adapter(tuple[Kind, Path]).validate_python(unpack(name))
                if place and isinstance(place[0], str) and (kind == "prose" or text != shown(draft.get(*place))):
                    draft.put(*place, value=entered(kind, text))
        except ValueError:
            raise _unreadable() from None
        return cls(draft, verb, path, value, uploads)


def read_body(call: Call) -> tuple[dict[str, str], list[Upload]]:
    media_type = call.headers.get(b"content-type", b"")
    try:
        if media_type.startswith(b"multipart/form-data"):
            return _read_multipart(media_type, call.body)
        return dict(parse_qsl(call.body.decode(), keep_blank_values=True, max_num_fields=MAX_FIELDS)), []
    except ValueError:
        raise _unreadable() from None


def _read_multipart(media_type: bytes, body: bytes) -> tuple[dict[str, str], list[Upload]]:
    parts: list[Part] = []
    files: list[File] = []
    if body.count(b"\r\nContent-Disposition:") > MAX_FIELDS:
        raise _unreadable()
    limits = {"MAX_MEMORY_FILE_SIZE": len(body), "MAX_FIELDS": MAX_FIELDS}
    parser = create_form_parser({"Content-Type": media_type}, parts.append, files.append, limits)
    parser.write(body)
    parser.finalize()
    uploads = []
    for file in files:
        file.file_object.seek(0)
        if file.file_name:
            uploads.append(Upload(file.file_name.decode(errors="replace"), file.file_object.read()))
    return {(part.field_name or b"").decode(): (part.value or b"").decode() for part in parts}, uploads


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _unreadable() -> Exception:
    return Malformed("The form could not be read. Load the page again, and send it once more.")
