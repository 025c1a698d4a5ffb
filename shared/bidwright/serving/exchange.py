"""`Call` and `Reply`: a request and its response, as plain records that cost less than the framework's."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic_core import to_json

from bidwright.operations.caller import Caller
from bidwright.schemas.base import ModelRef
from bidwright.schemas.errors import BidwrightError

JSON = b"application/json"
PROBLEM = b"application/problem+json"
# Where binary tensors follow the JSON of a body, this header gives the length of the JSON.
TENSOR_HEADER = b"inference-header-content-length"
UNMATCHED = "unmatched"

_ERROR_HEADERS = {401: ((b"www-authenticate", b"Bearer"),), 503: ((b"retry-after", b"1"),)}


@dataclass(slots=True)
class Call:
    """One request, and what the pipeline learns about it on the way."""

    method: str
    path: str
    headers: dict[bytes, bytes]
    request_id: bytes
    query: bytes = b""
    secret: bytes = b""
    """The caller's key or pass, with which other services are called."""
    caller: Caller | None = None
    """None on one's own machine."""
    scope: str | None = None
    """The scope that the route needs."""
    body: bytes = b""
    route: str = UNMATCHED
    """The route's template: unlike the path, it holds nothing that a caller typed."""
    status: int = 0
    seconds: float = 0
    model: ModelRef | None = None
    """The model that answered."""

    @property
    def media_type(self) -> bytes:
        return self.headers.get(b"content-type", JSON)

    @property
    def key_name(self) -> str:
        """The name of the key or the person; empty on one's own machine."""
        return self.caller.name if self.caller else ""

    def require(self, model: str | None, scope: str | None = None) -> None:
        """Refuse the call unless it may use this model with the route's scope, or with `scope`."""
        if self.caller:
            self.caller.require(scope or self.scope, model)


@dataclass(slots=True)
class Reply:
    """One response. `model` is the model that answered, for the metrics."""

    body: bytes
    status: int = 200
    content_type: bytes = JSON
    headers: tuple[tuple[bytes, bytes], ...] = ()
    model: ModelRef | None = None


Handler = Callable[[Call], Awaitable[Reply]]


class Disconnected(Exception):
    """The caller left before its request was complete."""


def json_reply(result: BaseModel) -> Reply:
    """A schema as a JSON response."""
    model = result.__dict__.get("model")
    return Reply(result.__pydantic_serializer__.to_json(result), model=model if isinstance(model, ModelRef) else None)


def error_reply(error: BidwrightError, path: str) -> Reply:
    """An error as a response, in the shape that the route at `path` documents."""
    headers = _ERROR_HEADERS.get(error.status, ())
    if path.startswith("/v2"):
        # The Open Inference Protocol has an error shape of its own.
        return Reply(to_json({"error": error.detail}), error.status, JSON, headers)
    return Reply(to_json(error.problem()), error.status, PROBLEM, headers)


def without_prefix(path: str, prefix: str) -> str:
    return path[len(prefix) :] or "/" if f"{path}/".startswith(f"{prefix}/") else path
