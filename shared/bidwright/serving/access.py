"""The checks that decide whether a request may go on."""

import re
from collections.abc import Awaitable, Callable
from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import QueryParams
from starlette.requests import cookie_parser

from bidwright.operations.author import author
from bidwright.operations.caller import EVERY_MODEL, caller
from bidwright.operations.wording import say
from bidwright.schemas.errors import Forbidden, Unauthorized, Unsupported
from bidwright.serving.credentials import Credentials
from bidwright.serving.exchange import JSON, Call
from bidwright.serving.settings import Settings

HEALTH_PATHS = frozenset({"/healthz", "/readyz", "/v2/health/live", "/v2/health/ready"})
SESSION_COOKIE, SESSION_PATH = "bidwright_session", "/v1/session"
# The workbench's pages that need no sign-in. A member's link is its own proof.
OPEN_PAGES = re.compile(r"/sign-in(/provider|/callback)?|/sign-out|/score/[^/]+(/fields)?")
MAX_STRANGERS_BYTES = 256 * 1024

FORM_PATHS = ("/v1/trainings", "/v1/duration/columns", "/v1/duration/records")
_RECORDS = (
    "/v1/selector/outcomes",
    "/v1/duration/outcomes",
    "/v1/duration/records",
    "/v1/duration/contractors",
    "/v1/duration/imports",
    "/v1/selector/imports",
)
_FORM_TYPES = (b"multipart/form-data", b"application/x-www-form-urlencoded")
# Inference clients send tensors with no media type. A browser that did so would give itself away by its Origin.
_TENSOR_TYPES = (JSON, b"application/octet-stream", b"")
_MODEL_IN_PATH = re.compile(r"/v[12]/(?:duration/)?models/([^/]+)")


class Access:
    """Checks each request's key, scope, origin and media type. With no keys set, it admits only local callers."""

    def __init__(self, settings: Settings) -> None:
        self.credentials = Credentials(settings)
        self.passes_pages = False
        """Whether pages are passed on to the workbench, which then checks who asks for them."""
        self.secret_of_session: Callable[[Call, str], Awaitable[bytes]] | None = None
        """From a session's cookie to the key or the pass of its person. Only the workbench and the gateway have it."""

    async def resume_session(self, call: Call) -> None:
        """If a call has a session's cookie and no key, look up the key or pass that the session stands for."""
        cookie = cookie_parser(call.headers[b"cookie"].decode("latin-1")).get(SESSION_COOKIE)
        is_needed = self.credentials.are_set and call.path not in HEALTH_PATHS and not self._is_open(call)
        if cookie and is_needed and self.secret_of_session and not _bearer(call):
            _check_origin(call)
            call.secret = await self.secret_of_session(call, cookie)

    def admit(self, call: Call) -> None:
        """Raise if the request is not allowed. Otherwise note who is calling."""
        if call.path in HEALTH_PATHS:
            return
        if not self.credentials.are_set:
            _check_local(call)
        elif self._is_open(call):
            _check_origin(call)
        else:
            self._check_key(call)
        if call.method == "POST":
            _check_media_type(call)
        author.set(call.key_name)
        caller.set(call.caller)

    def _is_open(self, call: Call) -> bool:
        """Whether a request may go on with no key. A large body is read only once its sender is known."""
        is_open_page = self.secret_of_session and OPEN_PAGES.fullmatch(call.path)
        if not (is_page(call.path) if self.passes_pages else is_open_page):
            return False
        is_sized = call.headers.keys().isdisjoint((b"transfer-encoding", b"content-encoding"))
        return is_sized and int(call.headers.get(b"content-length", 0)) <= MAX_STRANGERS_BYTES

    def _check_key(self, call: Call) -> None:
        call.secret = call.secret or _bearer(call)
        call.caller = self.credentials.identify(call.secret)
        if call.caller is None:
            raise Unauthorized(say("key_missing"))
        call.scope = required_scope(call.method, call.path)
        for model in _models_in_address(call) or [None]:
            call.require(model)


def _bearer(call: Call) -> bytes:
    scheme, _, secret = call.headers.get(b"authorization", b"").partition(b" ")
    return secret.strip() if scheme.lower() == b"bearer" else b""


def _models_in_address(call: Call) -> list[str | None]:
    """The models that a request's path and query name. Its route checks any that the body names."""
    named: list[str | None] = [*QueryParams(call.query).getlist("model")] if call.query else []
    if match := _MODEL_IN_PATH.match(call.path):
        named.append(match[1])
    elif call.scope == "record" and call.path.startswith("/v1/selector/"):
        named.append("selector")
    elif call.path == "/metrics":
        named.append(EVERY_MODEL)
    return named


def required_scope(method: str, path: str) -> str | None:
    """The scope that a route needs, or None if any valid key will do, as for cards, documents and metrics."""
    if path.startswith(_RECORDS):
        return "record"
    if path.startswith(FORM_PATHS) or (method in ("POST", "DELETE") and path.startswith("/v1/models/")):
        return "train"
    return "score" if method == "POST" and is_api(path) else None


def is_api(path: str) -> bool:
    return path.startswith(("/v1/", "/v2"))


def is_page(path: str) -> bool:
    """Whether a path is the workbench's, and not one that the gateway answers or sends to a scoring service."""
    return not (is_api(path) or path in (*HEALTH_PATHS, "/metrics", "/openapi.json") or path.startswith("/docs"))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@lru_cache(maxsize=16)
def _names_loopback(host: bytes) -> bool:
    return is_loopback(re.sub(r":\d+$", "", host.decode("latin-1")))


def _check_local(call: Call) -> None:
    """Refuse a request whose Host is not loopback, or that comes from another site."""
    # A foreign Host on a loopback socket is a web page that has rebound its own name to this machine.
    if not _names_loopback(call.headers.get(b"host", b"")):
        raise Forbidden(say("foreign_host"))
    _check_origin(call)


def _check_origin(call: Call) -> None:
    """Refuse a request that a page of another site made."""
    origin = call.headers.get(b"origin")
    if origin is not None and origin.partition(b"://")[2] != call.headers.get(b"host"):
        raise Forbidden(say("foreign_origin"))
    if call.method != "GET" and call.headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
        raise Forbidden(say("foreign_origin"))


def _check_media_type(call: Call) -> None:
    """Refuse a POST whose Content-Type the route does not take.

    A POST with no body passes: from another site's page, it has already been refused for its Origin.
    """
    media_type = call.headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
    if call.path in FORM_PATHS:
        if media_type not in _FORM_TYPES:
            raise Unsupported.at("Content-Type", say("wrong_media_type", media_type="multipart/form-data"))
    elif is_api(call.path) and media_type not in (_TENSOR_TYPES if call.path.startswith("/v2") else (JSON,)):
        has_body = b"transfer-encoding" in call.headers or call.headers.get(b"content-length", b"0") != b"0"
        if has_body:
            raise Unsupported.at("Content-Type", say("wrong_media_type", media_type="application/json"))
