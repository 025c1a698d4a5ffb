"""A route that takes files: a form to a schema and its uploads, one call, a schema to bytes."""

from collections.abc import Callable, Collection
from typing import Generic, TypeVar, get_type_hints

from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.types import Message

from bidwright.schemas.base import Upload
from bidwright.schemas.errors import InvalidInput, Malformed, validating
from bidwright.serving.exchange import Call, Reply, json_reply
from bidwright.serving.limits import Lane

Fields = TypeVar("Fields", bound=BaseModel)
Response = TypeVar("Response", bound=BaseModel)
Uploads = dict[str, Upload]

MAX_PARTS = 20
MAX_FILE_NAME = 200


class FormRoute(Generic[Fields, Response]):
    def __init__(
        self, function: Callable[[Fields, Uploads], Response], files: Collection[str], status: int, lane: Lane
    ) -> None:
        hints = get_type_hints(function)
        self.response_type: type[Response] = hints.pop("return")
        self.fields_type: type[Fields] = next(iter(hints.values()))
        self._function, self._files, self._status, self._lane = function, files, status, lane

    async def __call__(self, call: Call) -> Reply:
        texts, uploads = await _read(call, self._files)
        with validating():
            fields = self.fields_type.model_validate(texts, strict=False)
        reply = json_reply(await self._lane.run(lambda: self._function(fields, uploads)))
        reply.status = self._status
        return reply


async def _read(call: Call, files: Collection[str]) -> tuple[dict[str, str], Uploads]:
    async def receive() -> Message:
        return {"type": "http.request", "body": call.body}

    request = Request({"type": "http", "headers": list(call.headers.items())}, receive)
    texts: dict[str, str] = {}
    uploads: Uploads = {}
    try:
        async with request.form(max_files=MAX_PARTS, max_fields=MAX_PARTS) as form:
            for name, value in form.multi_items():
                if not (value.filename or value.size if isinstance(value, UploadFile) else value):
                    continue  # A browser also sends the fields that were left empty.
                if name in texts or name in uploads:
                    raise InvalidInput.at(name[:64], "Give this field once.")
                if isinstance(value, UploadFile) and name in files:
                    uploads[name] = Upload(_plain(value.filename or name), await value.read())
                elif isinstance(value, UploadFile):
                    raise InvalidInput.at(name[:64], f"This field takes no file. Send one as {' or '.join(files)}.")
                elif name == "file":
                    raise InvalidInput.at(name, "Send the file itself, not its name. With curl: -F file=@NAME")
                elif name in files:
                    uploads[name] = Upload(f"{name}.json", value.encode())
                else:
                    texts[name] = value
    except (MultiPartException, ValueError):
        raise Malformed.at("body", f"This is not a well-formed form of at most {MAX_PARTS} fields.") from None
    return texts, uploads


def _plain(file_name: str) -> str:
    """It is stored, and quoted in messages."""
    return "".join(filter(str.isprintable, file_name))[-MAX_FILE_NAME:]
