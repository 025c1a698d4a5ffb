"""The gateway's routes."""

from urllib.parse import quote

from fastapi import Request, Response

from bidwright.gateway.pages import PageRelay, ask_to_sign_in
from bidwright.gateway.services import APPRAISALS, ROUTES, Services
from bidwright.operations.wording import say
from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.errors import NotFound
from bidwright.serving.api import Api, as_response, call_of
from bidwright.serving.exchange import Call, Reply
from bidwright.serving.openapi import Document
from bidwright.serving.settings import Settings


class Gateway(Api):
    """The app that forwards each route to its service, and answers appraisals itself."""

    def __init__(self, settings: Settings) -> None:
        self.services = Services(settings)
        super().__init__("gateway", settings, ready=self.services.check_ready, close=self._close_connections)
        self._pages = PageRelay(settings)
        if settings.workbench:
            self.pipeline.pages, self.pipeline.access.passes_pages = self._pages.forward, True
            self.pipeline.access.secret_of_session = self._pages.secret_of_session
            self.pipeline.error_page = ask_to_sign_in
        description = "Ask the three services about one project, and hold each bid's time against the duration model."
        self.fast_post(APPRAISALS, self._appraise, (AppraisalRequest, AppraisalResponse), description)
        for method, path in ROUTES:
            if method == "POST" and "{" not in path:
                self.fast_post(path, self._pass_post)
            else:
                self.add_api_route(path, self._pass_any, methods=[method], include_in_schema=False)

    async def document(self, call: Call) -> Document:
        return await self.services.merged_document(call, await super().document(call))

    async def _close_connections(self) -> None:
        await self.services.close()
        await self._pages.close()

    async def _appraise(self, call: Call) -> Reply:
        return Reply(await self.services.ask(call, "POST", APPRAISALS, call.body))

    async def _pass_post(self, call: Call) -> Reply:
        return await self.services.forward(call, "POST", call.path, call.body, call.media_type)

    async def _pass_any(self, request: Request) -> Response:
        call = call_of(request)
        values = {name: _one_segment(value) for name, value in request.path_params.items()}
        query = quote(request.scope["query_string"], safe="%&=+")
        target = request.scope["route"].path_format.format(**values) + (f"?{query}" if query else "")
        return as_response(await self.services.forward(call, call.method, target, call.body, call.media_type))


def create_app(settings: Settings) -> Api:
    return Gateway(settings)


def _one_segment(value: str) -> str:
    """Escape a path parameter, so that `..` or `/` in it cannot reach another route."""
    if len(value) > 200:
        raise NotFound(say("path_too_long"))
    return quote(value, safe="").replace(".", "%2E")
