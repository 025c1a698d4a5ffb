"""`Api`, the class that every service's app is built on."""

import asyncio
import inspect
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any, get_type_hints

from fastapi import FastAPI, Response
from fastapi import Request as HttpRequest
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.routing import Match, compile_path
from starlette.types import Receive, Scope, Send

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, from_faults
from bidwright.serving import forms, routes
from bidwright.serving.exchange import Call, Handler, Reply, json_reply
from bidwright.serving.limits import Lane, collector_paused
from bidwright.serving.openapi import Bodies, Document, add_docs_page, describe
from bidwright.serving.pipeline import Pipeline
from bidwright.serving.settings import Settings

REFRESH_SECONDS = 1

log = logging.getLogger("bidwright.refresh")


class Api(FastAPI):
    """A FastAPI app behind the pipeline, with health routes, metrics and documents.

    `refresh` runs in a thread, before the first request and then every second. `ready` raises `Unavailable`.
    """

    def __init__(
        self,
        service: str,
        settings: Settings,
        *,
        refresh: Callable[[], None] | None = None,
        ready: Callable[[], Awaitable[None] | None] | None = None,
        close: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        super().__init__(
            title=f"Bidwright {service}",
            version=version("bidwright"),
            openapi_url=None,
            redirect_slashes=False,
            lifespan=self._lifespan,
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
            exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), self._refuse),
        )
        self.service = service
        self.settings = settings
        self.pipeline = Pipeline(service, settings, super().__call__, self._routes_at)
        # One thread, so that large requests do not multiply their memory.
        self.large_lane = Lane(1, settings.max_queued)
        self._refresh, self._ready, self._close = refresh, ready, close
        self.bodies: dict[str, Bodies] = {}
        self._add_common_routes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.pipeline if scope["type"] == "http" else super().__call__)(scope, receive, send)

    def json_post(
        self,
        path: str,
        function: Callable[[routes.Request], BaseModel],
        *,
        slow: Callable[[routes.Request], object] | None = None,
        together: Callable[[list[routes.Request]], list[Reply]] | None = None,
        scope: Callable[[routes.Request], str | None] | None = None,
        as_reply: Callable[[routes.Request], Reply] | None = None,
        parse: Callable[[type[routes.Request], bytes], routes.Request] = routes.parse_json,
    ) -> None:
        """Add a POST route for a function that takes one schema and returns another.

        Requests for which `slow` is true run in a thread. The others go to `together` when several arrive at once.
        `scope` names a key scope that a request needs beyond that of its route. `as_reply` gives the same JSON as
        `function` without building its schema. `parse` reads the body, for a route that has more to say of a bad one.
        """
        request_type, response_type = get_type_hints(function).values()
        reply = as_reply or (lambda request: json_reply(function(request)))
        batcher = routes.TickBatcher(reply, together) if together else None
        slow_lane = Lane(2, self.settings.max_queued)
        route = routes.JsonRoute(request_type, parse, reply, slow, scope, batcher, slow_lane, self.large_lane)
        self.fast_post(path, route, Bodies(request_type, response_type), inspect.getdoc(function) or "")

    def form_post(
        self,
        path: str,
        function: Callable[[forms.Fields, forms.Uploads], BaseModel],
        *,
        files: tuple[str, ...] = ("file",),
        status: int = 200,
    ) -> None:
        """Serve a function of a form's plain fields, as a schema, and of its `files`. It runs in a thread."""
        fields_type, _, response_type = get_type_hints(function).values()

        async def answer(call: Call) -> Reply:
            work = partial(collector_paused()(function), *forms.read_fields(call, fields_type, files))
            return replace(json_reply(await self.large_lane.run(work)), status=status)

        bodies = Bodies(fields_type, response_type, files)
        self.fast_post(path, answer, bodies, inspect.getdoc(function) or "", status_code=status)

    def fast_post(
        self,
        path: str,
        handler: Handler,
        bodies: Bodies | tuple[type[BaseModel], type[BaseModel]] | None = None,
        description: str = "",
        **documented: Any,
    ) -> None:
        """Add a POST route that the pipeline calls directly, bypassing FastAPI's router.

        It is registered with FastAPI too, for the OpenAPI document and for 405. Without `bodies` it is left out of the
        document.
        """
        pattern, _, parameters = compile_path(path)
        if parameters:
            self.pipeline.fast_templates[path] = pattern, handler
        else:
            self.pipeline.fast_routes[path] = handler
        if bodies:
            self.bodies[path] = Bodies(*bodies)

        async def endpoint(request: HttpRequest) -> Response:
            return as_response(await handler(call_of(request)))

        name = path.rpartition("/")[2]
        self.post(path, name=name, description=description, include_in_schema=bool(bodies), **documented)(endpoint)

    def openapi(self) -> Document:
        self.openapi_schema = self.openapi_schema or describe(self, self.bodies)
        return self.openapi_schema

    async def document(self, call: Call) -> Document:
        """What `/openapi.json` answers."""
        return await asyncio.to_thread(self.openapi)

    async def check_ready(self) -> None:
        if self._ready and (pending := self._ready()):
            await pending

    def _add_common_routes(self) -> None:
        @self.get("/healthz", tags=["operations"])
        async def alive() -> dict[str, str]:
            """The process answers."""
            return {"status": "alive"}

        @self.get("/readyz", tags=["operations"])
        async def ready() -> dict[str, str]:
            """The process can do its work; otherwise 503, with the reason."""
            await self.check_ready()
            return {"status": "ready"}

        @self.get("/metrics", include_in_schema=False)
        def metrics() -> Response:
            return Response(self.pipeline.metrics.render(), media_type=CONTENT_TYPE_LATEST)

        @self.get("/openapi.json", include_in_schema=False)
        async def openapi(request: HttpRequest) -> JSONResponse:
            servers = [{"url": request.scope["root_path"] or "/"}]
            return JSONResponse(await self.document(call_of(request)) | {"servers": servers})

        add_docs_page(self)

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        logging.getLogger("bidwright").addHandler(self.pipeline.metrics)
        await self._refresh_once()
        refreshing = asyncio.create_task(self._keep_refreshing())
        yield
        refreshing.cancel()
        logging.getLogger("bidwright").removeHandler(self.pipeline.metrics)
        if self._close:
            await self._close()

    async def _keep_refreshing(self) -> None:
        while self._refresh:
            await asyncio.sleep(REFRESH_SECONDS)
            await self._refresh_once()

    async def _refresh_once(self) -> None:
        try:
            if self._refresh:
                await asyncio.to_thread(self._refresh)
        except BidwrightError as error:
            log.error("Carrying on with what is already loaded. %s", error.detail)
        except Exception:
            log.exception("Carrying on with what is already loaded.")

    async def _refuse(self, request: HttpRequest, error: Exception) -> Response:
        """Raise FastAPI's own errors again as ours. Every error then rises to the pipeline, which answers it."""
        if isinstance(error, RequestValidationError):
            # A path begins with the part of the request, such as `query`.
            raise from_faults([each | {"loc": each["loc"][1:]} for each in error.errors()])
        if not isinstance(error, HTTPException):
            raise error
        refusal = BidwrightError(say("no_such_route") if error.status_code == 404 else error.detail)
        refusal.status = error.status_code
        raise refusal

    def _routes_at(self, scope: Scope) -> list[APIRoute]:
        """The routes that match the request's path, whatever their method."""
        return [each for each in self.routes if isinstance(each, APIRoute) and each.matches(scope)[0] != Match.NONE]


def call_of(request: HttpRequest) -> Call:
    """The `Call` that the pipeline made for this request."""
    call: Call = request.state.call
    return call


def as_response(reply: Reply) -> Response:
    response = Response(reply.body, reply.status)
    response.raw_headers += [(b"content-type", reply.content_type), *reply.headers]
    return response
