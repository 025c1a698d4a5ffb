"""Signing in, with a key or through the agency's provider, and signing out. The pipeline checks every other request."""

import asyncio
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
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
from bidwright.workbench.pages import page_at
from bidwright.workbench.wording import say

# A script names the person for whom its page was drawn, so that their typing is never saved as the next person's.
PERSON_HEADER = b"bidwright-person"
FLOW_COOKIE, FLOW_SECONDS = "bidwright_sign_in", 900


class SignIn:
    """Adds its routes to the app."""

    def __init__(self, app: Api, database: Database) -> None:
        self._database, self._settings = database, app.settings
        self._credentials = app.pipeline.access.credentials
        self._flows = URLSafeTimedSerializer(app.settings.oidc_client_secret, "bidwright.sign-in")
        app.pipeline.access.secret_of_session, app.pipeline.error_page = self._secret_of, self._error_page
        add_route = partial(app.add_api_route, include_in_schema=False)
        add_route("/sign-in", self._form)
        add_route("/sign-in", self._with_key, methods=["POST"])
        add_route("/sign-out", self._sign_out, methods=["POST"])
        add_route("/session", self._confirm)
        add_route(SESSION_PATH, self._tell_gateway)
        if app.settings.oidc_issuer:
            from bidwright.workbench.people.provider import Provider

            self._provider = Provider(app.settings)
            add_route("/sign-in/provider", self._to_provider)
            add_route("/sign-in/callback", self._back)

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
        return responses.html(scope, "sign_in", wanted=_ours(wanted), refused=refused, failed=failed, **ways)

    def _form(self, request: Request) -> Response:
        if not self._credentials.are_set:
            return _redirect(request, "/")
        return HTMLResponse(self._page(request.scope, "/"), 200, responses.HEADERS)

    def _with_key(self, request: Request) -> Response:
        fields, _ = read_body(call_of(request))
        key, wanted = fields.get("key", "").strip(), fields.get("page", "")
        if holder := self._credentials.holder(key.encode()):
            return self._start(request, wanted, name=holder.name, key=key)
        return HTMLResponse(self._page(request.scope, wanted, refused=True), 401, responses.HEADERS)

    async def _to_provider(self, request: Request, page: str = "/") -> Response:
        flow = request.scope["session"] = {"page": _ours(page)}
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
        return _with_cookie(request, _redirect(request, _ours(wanted)), SESSION_COOKIE, cookie)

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


def _ours(address: str) -> str:
    """Signing in leads only to one of our own pages."""
    return address if len(address) < 1000 and page_at(address) else "/"


def _redirect(request: Request, path: str) -> Response:
    return RedirectResponse(request.scope["root_path"] + path, 303, responses.HEADERS)


def _with_cookie(request: Request, response: Response, name: str, value: str) -> Response:
    path, secure = request.scope["root_path"] or "/", request.scope["scheme"] == "https"
    # Lax, so that a link from an email or from the provider arrives signed in. Another site's post carries no cookie.
    response.set_cookie(name, value, None if value else 0, path=path, secure=secure, httponly=True, samesite="lax")
    return response
