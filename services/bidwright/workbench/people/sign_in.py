"""Signing in, with a key or through the agency's provider, and signing out. The pipeline checks every other request."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.types import Scope

from bidwright.schemas.errors import BidwrightError, Forbidden, Unauthorized
from bidwright.serving.access import SESSION_COOKIE, SESSION_PATH
from bidwright.serving.api import Api, call_of
from bidwright.serving.exchange import Call
from bidwright.store import sessions
from bidwright.store.database import Database
from bidwright.workbench import responses
from bidwright.workbench.forms.submission import read_body
from bidwright.workbench.wording import say

# A script names the person for whom its page was drawn, so that their typing is never saved as the next person's.
PERSON_HEADER = b"bidwright-person"
FLOW_COOKIE, FLOW_SECONDS = "bidwright_sign_in", 900


class SignIn:
    """Adds its routes to the app. Signing in leads only to an address that `is_page` knows."""

    def __init__(self, app: Api, database: Database, is_page: Callable[[str], bool]) -> None:
        self._database, self._is_page, self._settings = database, is_page, app.settings
        self._credentials = app.pipeline.access.credentials
        self._flows = URLSafeTimedSerializer(app.settings.oidc_client_secret, "bidwright.sign-in")
        app.pipeline.access.secret_of_session, app.pipeline.error_page = self._secret_of, self._error_page
        routes: list[tuple[str, str, Callable[..., object]]] = [
            ("GET", "/sign-in", self._form),
            ("POST", "/sign-in", self._with_key),
            ("POST", "/sign-out", self._sign_out),
            ("GET", "/session", self._confirm),
            ("GET", SESSION_PATH, self._tell_gateway),
        ]
        if app.settings.oidc_issuer:
            from bidwright.workbench.people.provider import Provider

            self._provider = Provider(app.settings)
            routes += [("GET", "/sign-in/provider", self._to_provider), ("GET", "/sign-in/callback", self._back)]
        for method, path, endpoint in routes:
            app.add_api_route(path, endpoint, methods=[method], include_in_schema=False)

    async def _secret_of(self, call: Call, cookie: str) -> bytes:
        """The key or a fresh pass of the person whose session this is; nothing if the session has ended."""
        session = await asyncio.to_thread(sessions.read, self._database, cookie)
        drawn_for = unquote(call.headers.get(PERSON_HEADER, b""))
        if not session or drawn_for not in ("", session["name"]):
            return b""
        return session["key"].encode() if "key" in session else self._credentials.new_pass(**session)

    def _error_page(self, scope: Scope, error: BidwrightError) -> str:
        if error.status == 401:
            return self._page(scope, responses.address(scope), failed=error.code == "sign_in_failed")
        return responses.html(scope, "problem", problem=error.problem())

    def _page(self, scope: Scope, wanted: str, *, refused: bool = False, failed: bool = False) -> str:
        ways = {"by_key": bool(self._credentials.keys), "by_provider": bool(self._credentials.groups)}
        return responses.html(scope, "sign_in", wanted=self._ours(wanted), refused=refused, failed=failed, **ways)

    def _ours(self, address: str) -> str:
        return address if len(address) < 1000 and self._is_page(address) else "/"

    def _form(self, request: Request) -> Response:
        if not self._credentials.are_set:
            return _redirect(request, "/")
        return Response(self._page(request.scope, "/"), 200, responses.HEADERS, "text/html")

    def _with_key(self, request: Request) -> Response:
        fields, _ = read_body(call_of(request))
        key, wanted = fields.get("key", "").strip(), fields.get("page", "")
        if holder := self._credentials.holder(key.encode()):
            return self._start(request, wanted, name=holder.name, key=key)
        return Response(self._page(request.scope, wanted, refused=True), 401, responses.HEADERS, "text/html")

    async def _to_provider(self, request: Request, page: str = "/") -> Response:
        flow = request.scope["session"] = {"page": self._ours(page)}
        callback = request.url.replace(path=f"{request.scope['root_path']}/sign-in/callback", query="")
        response = await self._provider.send_there(request, str(callback))
        return _with_cookie(request, response, FLOW_COOKIE, self._flows.dumps(flow))

    async def _back(self, request: Request) -> Response:
        flow = request.scope["session"] = {}
        with suppress(BadData):
            flow |= self._flows.loads(request.cookies.get(FLOW_COOKIE, ""), FLOW_SECONDS)
        if not flow:
            raise Unauthorized(say("sign_in_failed"))
        name, groups = await self._provider.who_returned(request)
        if not self._credentials.person(name, groups):
            raise Forbidden(say("in_no_group", name=name))
        response = await asyncio.to_thread(self._start, request, flow["page"], name=name, groups=groups)
        return _with_cookie(request, response, FLOW_COOKIE, "")

    def _start(self, request: Request, wanted: str, **session: object) -> Response:
        sessions.end(self._database, request.cookies.get(SESSION_COOKIE, ""))
        cookie = sessions.start(self._database, session, self._settings.session_hours * 3600)
        return _with_cookie(request, _redirect(request, self._ours(wanted)), SESSION_COOKIE, cookie)

    def _sign_out(self, request: Request) -> Response:
        if cookie := request.cookies.get(SESSION_COOKIE):
            sessions.end(self._database, cookie)
        return _with_cookie(request, _redirect(request, "/sign-in"), SESSION_COOKIE, "")

    async def _confirm(self) -> Response:
        """Lets an open page find out whether its sign-in still holds."""
        return Response(status_code=204, headers=responses.HEADERS)

    async def _tell_gateway(self, request: Request) -> Response:
        """Give the gateway, which has no database, a session's key or pass. It forwards no caller to this route."""
        return Response(call_of(request).secret, headers=responses.HEADERS)


def _redirect(request: Request, path: str) -> Response:
    return RedirectResponse(request.scope["root_path"] + path, 303, responses.HEADERS)


def _with_cookie(request: Request, response: Response, name: str, value: str) -> Response:
    path, secure = request.scope["root_path"] or "/", request.scope["scheme"] == "https"
    # Lax, so that a link from an email or from the provider arrives signed in. Another site's post carries no cookie.
    response.set_cookie(name, value, None if value else 0, path=path, secure=secure, httponly=True, samesite="lax")
    return response
