"""Reads a posted form."""

from collections.abc import Collection, Sequence
from typing import TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel
from python_multipart.multipart import Field, File, create_form_parser

from bidwright.schemas.base import Upload
from bidwright.schemas.errors import InvalidInput, Malformed, validating
from bidwright.schemas.wording import say
from bidwright.serving.exchange import Call

Fields = TypeVar("Fields", bound=BaseModel)
Uploads = dict[str, Upload]

MAX_PARTS = 20
MAX_FILE_NAME = 200


def read_fields(call: Call, schema: type[Fields], files: Collection[str]) -> tuple[Fields, Uploads]:
    """A form's plain fields, as a schema, and its uploads. The caller must be allowed the model that the form names.

    Only the fields in `files` take a file. All but `file` may instead hold the file's content as plain text.
    """
    texts: dict[str, str] = {}
    uploads: Uploads = {}
    for name, value in read_form(call, MAX_PARTS):
        if value in ("", Upload("", b"")):
            continue  # A browser also sends the fields that were left empty.
        if name in texts or name in uploads:
            raise InvalidInput.at(name[:64], say("field_repeated"))
        if isinstance(value, Upload) and name in files:
            uploads[name] = Upload(value.name or name, value.data)
        elif isinstance(value, Upload):
            raise InvalidInput.at(name[:64], say("file_not_wanted", fields=" or ".join(files)))
        elif name == "file":
            raise InvalidInput.at(name, say("file_name_for_file"))
        elif name in files:
            uploads[name] = Upload(f"{name}.json", value.encode())
        else:
            texts[name] = value
    with validating():
        fields = schema.model_validate(texts, strict=False)
    call.require(texts.get("model") or texts.get("name"))
    return fields, uploads


def read_form(call: Call, most: int) -> Sequence[tuple[str, str | Upload]]:
    """The name and value of each field of a posted form, multipart or URL-encoded. Any other body has none."""
    try:
        if call.media_type.lower().startswith(b"multipart/form-data"):
            return _read_multipart(call, most)
        if call.media_type.lower().startswith(b"application/x-www-form-urlencoded"):
            return parse_qsl(call.body.decode(), keep_blank_values=True, max_num_fields=most)
    except ValueError:
        raise Malformed.at("body", say("malformed_form", most=most)) from None
    return []


def _read_multipart(call: Call, most: int) -> list[tuple[str, str | Upload]]:
    fields: list[tuple[str, str | Upload]] = []

    def add(part: Field | File) -> None:
        if len(fields) == most:
            raise ValueError("too many fields")
        value = _upload(part) if isinstance(part, File) else (part.value or b"").decode()
        fields.append(((part.field_name or b"").decode(), value))

    # Files stay in memory, since a sealed bid must never reach a temporary file.
    parser = create_form_parser({"Content-Type": call.media_type}, add, add, {"MAX_MEMORY_FILE_SIZE": len(call.body)})
    parser.write(call.body)
    parser.finalize()
    return fields


def _upload(file: File) -> Upload:
    """The file, with a name that is safe to store and to quote in messages."""
    name = "".join(filter(str.isprintable, (file.file_name or b"").decode(errors="replace")))
    file.file_object.seek(0)
    return Upload(name[-MAX_FILE_NAME:], file.file_object.read())
