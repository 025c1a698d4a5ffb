"""The workbench's service: the pages, and the projects that people keep in the database."""

import asyncio

from starlette.types import Receive, Scope, Send

from bidwright.gateway.services import Services
from bidwright.serving.api import Api
from bidwright.serving.settings import Settings
from bidwright.store.store import Store
from bidwright.workbench.pages import mount


class Workbench(Api):
    def __init__(self, settings: Settings) -> None:
        self.store, self.services = Store.open(settings.database), Services(settings)
        super().__init__("workbench", settings, ready=self._check_database, close=self._close_connections)
        mount(self, self.services.ask, self.store)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The gateway says how the browser reached it. A caller who makes this up only gets a stricter cookie.
        if (b"x-forwarded-proto", b"https") in scope.get("headers", ()):
            scope["scheme"] = "https"
        await super().__call__(scope, receive, send)

    async def _check_database(self) -> None:
        await asyncio.to_thread(self.store.database.generation)

    async def _close_connections(self) -> None:
        await self.services.close()
        self.store.close()


def create_app(settings: Settings) -> Api:
    return Workbench(settings)
