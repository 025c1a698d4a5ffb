"""Asks the agency's OpenID Connect provider who a person is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import Request, Response

from bidwright.schemas.errors import Unauthorized, Unavailable
from bidwright.serving.settings import Settings
from bidwright.workbench.wording import say

log = logging.getLogger("bidwright.sign_in")


class Provider:
    """The two steps of the code flow. Between them, `request.session` must be kept in the browser."""

    def __init__(self, settings: Settings) -> None:
        self._client = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret,
            server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"code_challenge_method": "S256"},
        )

    async def send_there(self, request: Request, return_to: str) -> Response:
        with _asking():
            offered = (await self._client.load_server_metadata()).get("scopes_supported", ())
            scope = "openid email profile" + " groups" * ("groups" in offered)
            # Unless it asks again, the provider lets the next person at this browser in as the one who signed out.
            response: Response = await self._client.authorize_redirect(request, return_to, scope=scope, prompt="login")
        return response

    async def who_returned(self, request: Request) -> tuple[str, list[str]]:
        """The name and the groups of the person whom the provider has sent back."""
        with _asking():
            token = await self._client.authorize_access_token(request)
            if not (claims := token.get("userinfo")):
                raise Unauthorized(say("sign_in_failed"))
            if "userinfo_endpoint" in self._client.server_metadata and not {"email", "groups"} <= claims.keys():
                claims = await self._client.userinfo(token=token) | claims
        groups = claims.get("groups") or []
        return _name(claims), [groups] if isinstance(groups, str) else list(map(str, groups))


def _name(claims: dict[str, Any]) -> str:
    """A person's verified email address, or else `id:SUBJECT`. No key's name can be either, as it has no @ or :."""
    email = str(claims.get("email"))
    return email.lower() if claims.get("email_verified") in (True, "true") and "@" in email else f"id:{claims['sub']}"


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        log.warning("A sign-in failed: %.100s", error.error)
        raise Unauthorized(say("sign_in_failed")) from None
    except (httpx2.HTTPError, ValueError) as error:
        log.error("The provider of sign-ins did not answer: %s", type(error).__name__)
        raise Unavailable(say("provider_unavailable")) from None
