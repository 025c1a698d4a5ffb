"""What every request passes through: its id, the key check, limits, errors, metrics and the log."""

import asyncio
import itertools
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from time import perf_counter

from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, ModelFault, without_frames
from bidwright.serving.access import HEALTH_PATHS, Access, is_api, is_page
from bidwright.serving.exchange import UNMATCHED, Call, Disconnected, Handler, Reply, error_reply, without_prefix
from bidwright.serving.limits import BodyReader
from bidwright.serving.monitoring import Metrics, current_request_id, log_requests
from bidwright.serving.settings import Settings

# No answer is sent. nginx logs such a request with this status.
CALLER_LEFT = 499

_REQUEST_ID = re.compile(rb"[A-Za-z0-9._-]{1,64}")
_METHODS = {method: method for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")}

log = logging.getLogger("bidwright.requests")


class Pipeline:
    """Pure ASGI middleware. It answers the fast routes itself, and hands the others to the framework.

    Through FastAPI's router, even with an `APIRoute` subclass, an estimate takes 55% more CPU time at 32 connections,
    and 23% more at one.
    """

    def __init__(
        self, service: str, settings: Settings, framework: ASGIApp, routes_at: Callable[[Scope], list[APIRoute]]
    ) -> None:
        self.access = Access(settings)
        self.metrics = Metrics(service)
        self.fast_routes: dict[str, Handler] = {}
        self.fast_templates: dict[str, tuple[re.Pattern[str], Handler]] = {}
        self.pages: Callable[[Call, Scope], Awaitable[Reply]] | None = None
        """Answers every path that is a page's."""
        self.error_page: Callable[[Scope, BidwrightError], str | None] | None = None
        """Renders an error as a page, for a browser."""
        self._service = service
        self._framework = framework
        self._routes_at = routes_at
        self._bodies = BodyReader(settings)
        self._root_path = settings.root_path
        self._log_requests = settings.log_requests
        self._answered: list[Call] = []
        self._id_pattern = secrets.token_hex(6).encode() + b"-%x"
        self._id_numbers = itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        call = self._call(scope)
        current_request_id.set(call.request_id)
        try:
            reply = await self._answer(call, scope, receive, send)
        except Disconnected:
            call.status, reply = CALLER_LEFT, None
        except Exception as error:
            reply = self._refusal(error, call, scope)
            without_frames(error)
        if reply and not call.status:
            call.status = reply.status
            headers = [
                (b"content-type", reply.content_type),
                (b"content-length", b"%d" % len(reply.body)),
                (b"x-request-id", call.request_id),
                *reply.headers,
            ]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            await send({"type": "http.response.body", "body": reply.body})
            call.model = reply.model
        call.seconds = perf_counter() - started
        if not self._answered:
            # The event loop sends the replies first, so that no caller waits for the bookkeeping.
            asyncio.get_running_loop().call_soon(self._count_and_log)
        self._answered.append(call)

    def _count_and_log(self) -> None:
        calls, self._answered = self._answered, []
        self.metrics.count(calls)
        if self._log_requests:
            log_requests(self._service, [call for call in calls if call.path not in HEALTH_PATHS])

    def _call(self, scope: Scope) -> Call:
        """Make the request's `Call`, with a new request id unless it came with a valid one."""
        headers = dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        if not request_id or not _REQUEST_ID.fullmatch(request_id):
            request_id = self._id_pattern % next(self._id_numbers)
        path = scope["path"]
        if self._root_path:
            # The proxy may or may not have stripped the prefix, and probes never send it.
            path = without_prefix(path, self._root_path)
            scope["root_path"], scope["path"] = self._root_path, self._root_path + path
        return Call(_METHODS.get(scope["method"], "OTHER"), path, headers, request_id, scope["query_string"])

    async def _answer(self, call: Call, scope: Scope, receive: Receive, send: Send) -> Reply | None:
        """Admit the request, read its body and run its route. Returns None if FastAPI has sent the response."""
        handler = self._fast_handler(call) if call.method == "POST" else None
        if b"cookie" in call.headers:
            await self.access.resume_session(call)
        self.access.admit(call)
        if call.path in HEALTH_PATHS:
            # A busy process is still alive: probes do not queue, and what they send is not read.
            return await self._delegate(call, scope, receive, send)
        await self._bodies.accept(call, receive)
        try:
            if not handler and self.pages and is_page(call.path):
                return await self.pages(call, scope)
            return await (handler(call) if handler else self._delegate(call, scope, receive, send))
        finally:
            self._bodies.release(call)

    def _fast_handler(self, call: Call) -> Handler | None:
        if handler := self.fast_routes.get(call.path):
            call.route = call.path
            return handler
        for template, (pattern, handler) in self.fast_templates.items():
            if pattern.fullmatch(call.path):
                call.route = template
                return handler
        return None

    async def _delegate(self, call: Call, scope: Scope, receive: Receive, send: Send) -> Reply | None:
        """Hand the request to FastAPI, and note the status and the route that it answered with."""
        unread: list[Message] = [{"type": "http.request", "body": call.body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def observe(message: Message) -> None:
            if message["type"] == "http.response.start":
                call.status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", call.request_id)]
            await send(message)

        scope.setdefault("state", {})["call"] = call
        try:
            await self._framework(scope, replay, observe)
        finally:
            call.route = getattr(scope.get("route"), "path_format", call.route)
        return None

    def _refusal(self, error: Exception, call: Call, scope: Scope) -> Reply:
        """The response to an error: a problem in JSON, or a page if a browser asked."""
        if isinstance(error, ModelFault) or not isinstance(error, BidwrightError):
            log.error("A request failed.", exc_info=error)
        if not isinstance(error, BidwrightError):
            error = BidwrightError(say("internal_error.request", request_id=call.request_id.decode()))
        routes = self._routes_at(scope)
        if call.route == UNMATCHED and routes:
            call.route = routes[0].path_format
        reply = error_reply(error, call.path)
        if error.status == 405:
            allowed = sorted(method for route in routes for method in route.methods or ())
            reply.headers += ((b"allow", ", ".join(allowed).encode()),)
        wants_page = b"text/html" in call.headers.get(b"accept", b"") and not is_api(call.path)
        if wants_page and self.error_page and (page := self.error_page(scope, error)):
            reply.body, reply.content_type = page.encode(), b"text/html; charset=utf-8"
        return reply
