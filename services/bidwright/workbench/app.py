"""The workbench's service. Each page is made in a thread, so that the event loop only passes bytes."""

import asyncio

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from bidwright.gateway.services import Services
from bidwright.schemas.errors import BidwrightError
from bidwright.serving.api import Api, call_of
from bidwright.serving.limits import Lane
from bidwright.serving.settings import Settings
from bidwright.store.store import Store
from bidwright.workbench import pages, responses
from bidwright.workbench.api import VisitorsClient
from bidwright.workbench.forms.submission import Submission
from bidwright.workbench.people.sign_in import SignIn
from bidwright.workbench.visit import Visit

# They mostly wait for a service. Large uploads take turns in the app's one lane for large bodies.
THREADS = 8
LARGE_FORM_BYTES = 256 * 1024


class Workbench(Api):
    def __init__(self, settings: Settings) -> None:
        self.store, self.services = Store.open(settings.database), Services(settings)
        super().__init__("workbench", settings, ready=self._check_database, close=self._close_connections)
        self._page_lane = Lane(THREADS, settings.max_queued)
        responses.compile_templates()  # so that no visitor waits for it
        SignIn(self, self.store.database)
        for page in pages.PAGES:
            methods = ["POST"] if page.json else ["GET", "POST"]
            self.add_api_route(page.path, self._serve_page, methods=methods, include_in_schema=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The gateway says how the browser reached it. A caller who makes this up only gets a stricter cookie.
        if (b"x-forwarded-proto", b"https") in scope.get("headers", ()):
            scope["scheme"] = "https"
        await super().__call__(scope, receive, send)

    async def _serve_page(self, request: Request) -> Response:
        call, scope = call_of(request), request.scope
        client = VisitorsClient(self.services, call)
        site = f"{request.url.scheme}://{request.url.netloc}{scope['root_path']}"

        def respond() -> Response:
            try:
                posted = Submission.of(call) if call.method == "POST" else Submission()
                return pages.turn(scope, Visit(posted, client, responses.address(scope), call, self.store, site))
            except BidwrightError as error:
                if b"application/json" in call.headers.get(b"accept", b""):
                    raise
                return responses.page(scope, "problem", error.status, problem=error.problem())

        return await (self.large_lane if len(call.body) > LARGE_FORM_BYTES else self._page_lane).run(respond)

    async def _check_database(self) -> None:
        await asyncio.to_thread(self.store.database.generation)

    async def _close_connections(self) -> None:
        await self.services.close()
        self.store.close()


def create_app(settings: Settings) -> Api:
    return Workbench(settings)
