"""Passes requests for pages on to the workbench, so that people and programs use one address."""

from urllib.parse import quote

from starlette.types import Scope

from bidwright.gateway.upstream import Upstream
from bidwright.schemas.errors import BidwrightError, from_response
from bidwright.serving.access import SESSION_PATH
from bidwright.serving.exchange import Call, Reply
from bidwright.serving.settings import Settings

# A page may read a large file, and ask the services many times.
DEADLINES_FOR_A_PAGE = 12
# What the workbench needs to tell who is asking, and from which site.
_PASSED = (b"host", b"accept", b"cookie", b"authorization", b"origin", b"referer", b"sec-fetch-", b"bidwright-person")


def ask_to_sign_in(scope: Scope, error: BidwrightError) -> str | None:
    link = f'<a href="{scope.get("root_path", "")}/sign-in">Sign in</a>, then open this page again.'
    return f'<!doctype html><html lang="en"><title>Sign in</title>{link}' if error.status == 401 else None


class PageRelay(Upstream):
    def __init__(self, settings: Settings) -> None:
        patient = settings.model_copy(update={"deadline_seconds": settings.deadline_seconds * DEADLINES_FOR_A_PAGE})
        super().__init__("workbench", settings.workbench_url, patient)

    async def secret_of_session(self, call: Call, cookie: str) -> bytes:
        """Ask the workbench whose session this is, so that a person who has signed in can use `/docs` too."""
        headers = [each for each in call.headers.items() if each[0] in (b"cookie", b"bidwright-person")]
        reply = await self.send(call, "GET", SESSION_PATH, more_headers=headers)
        if reply.status not in (200, 401):
            raise from_response(reply.status, reply.body)
        return reply.body if reply.status == 200 else b""

    async def forward(self, call: Call, scope: Scope) -> Reply:
        call.route = "page"
        headers = [each for each in scope["headers"] if each[0].startswith(_PASSED)]
        headers.append((b"x-forwarded-proto", scope["scheme"].encode()))
        # Dots are escaped, so that `..` stays a name.
        target = quote(scope["path"]).replace(".", "%2E")
        target += f"?{quote(scope['query_string'], safe='%&=+')}" if scope["query_string"] else ""
        repeatable = call.method == "GET"
        return await self.send(
            call, call.method, target, call.body, call.media_type, repeatable=repeatable, more_headers=headers
        )
