"""With keys set, the browser keeps one in a cookie, and the gateway checks it on every request as for any caller."""

from collections.abc import Callable

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.types import Scope

from bidwright.schemas.errors import BidwrightError, TooLarge
from bidwright.serving.access import KEY_COOKIE, SIGN_IN_PATH
from bidwright.serving.api import Api, call_of
from bidwright.serving.limits import SMALL_BODY_BYTES
from bidwright.workbench import responses
from bidwright.workbench.forms.submission import read_body


def add_sign_in(app: Api, is_page: Callable[[str], bool]) -> None:
    """Signing in may lead only to an address that `is_page` knows."""
    access = app.pipeline.access

    def ours(address: str) -> str:
        return address if is_page(address) else "/"

    def error_page(scope: Scope, error: BidwrightError) -> str:
        if error.status == 401:
            wanted = ours(responses.address(scope))
            return responses.html(scope, "sign_in", wanted=wanted, refused=False, unsent=scope["method"] == "POST")
        return responses.html(scope, "problem", problem=error.problem())

    app.pipeline.error_page = error_page

    @app.get(SIGN_IN_PATH, include_in_schema=False)
    async def form(request: Request) -> Response:
        if not access.credentials.are_set:
            return _redirect(request, "/")
        return responses.page(request.scope, "sign_in", wanted="/", refused=False)

    @app.post(SIGN_IN_PATH, include_in_schema=False)
    async def sign_in(request: Request) -> Response:
        if len(call_of(request).body) > SMALL_BODY_BYTES:
            raise TooLarge("That is too long for a key.")
        fields, _ = read_body(call_of(request))
        secret, wanted = fields.get("key", "").strip(), ours(fields.get("page", ""))
        if not access.credentials.identify(secret.encode()):
            return responses.page(request.scope, "sign_in", 401, wanted=wanted, refused=True)
        return _with_cookie(request, _redirect(request, wanted), secret)

    @app.post("/sign-out", include_in_schema=False)
    async def sign_out(request: Request) -> Response:
        return _with_cookie(request, _redirect(request, SIGN_IN_PATH), "")


def _redirect(request: Request, path: str) -> Response:
    return RedirectResponse(request.scope["root_path"] + path, 303, responses.HEADERS)


def _with_cookie(request: Request, response: Response, secret: str) -> Response:
    response.set_cookie(
        KEY_COOKIE,
        secret,
        max_age=None if secret else 0,
        path=request.scope["root_path"] or "/",
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="strict",
    )
    return response
