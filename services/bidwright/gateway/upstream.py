"""Calls to one service: pooled, bounded, and under one deadline."""

import asyncio
import time
from collections.abc import Sequence
from functools import lru_cache

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from bidwright.operations.wording import say
from bidwright.schemas.errors import DeadlineExceeded, Unavailable
from bidwright.serving.exchange import JSON, TENSOR_HEADER, Call, Reply
from bidwright.serving.limits import busy
from bidwright.serving.settings import Settings

IDLE_SECONDS = 2
# One connection is given up this often, so that a new replica gets its share despite keep-alive. One at a time,
# because a busy service is slow to accept a crowd of them.
RENEW_SECONDS = 0.1
DNS_SECONDS = 3
CONNECT_SECONDS = 2
ATTEMPTS = 3
WAITING_FOR_EACH_CONNECTION = 5

_NEVER_LEFT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
# These describe one connection or one body, and the gateway writes its own.
_NOT_RETURNED = {b"connection", b"transfer-encoding", b"content-length", b"content-type", b"date", b"x-request-id"}


class Upstream:
    """A pool of connections to one service, with a bounded queue."""

    def __init__(self, service: str, url: str, settings: Settings) -> None:
        self.service = service
        self._deadline = settings.deadline_seconds
        self._renew_at = 0.0
        self._pool_size = settings.pool_size
        # The deadline works by cancelling. Callers wait here, and never inside the pool, so that none can leak a slot.
        self._connections = asyncio.Semaphore(settings.pool_size)
        self._free_places = settings.pool_size * (1 + WAITING_FOR_EACH_CONNECTION)
        # The transport is called directly: a proxy wants none of a client's cookies, redirects and default headers.
        self._transport = AiohttpTransport(client=self._open_session, verify=url.startswith("https"))
        self._url = lru_cache(64)(lambda target: httpx.URL(url + target))

    async def send(
        self,
        call: Call,
        method: str,
        target: str,
        body: bytes = b"",
        media_type: bytes = JSON,
        *,
        repeatable: bool = True,
        more_headers: Sequence[tuple[bytes, bytes]] = (),
    ) -> Reply:
        """Send a request with the key and the id of `call`.

        Unless it is `repeatable`, it is retried only if it never left.
        """
        headers = [(b"content-type", media_type), (b"x-request-id", call.request_id), *more_headers]
        if call.secret:
            headers.append((b"authorization", b"Bearer " + call.secret))
        if (now := time.monotonic()) > self._renew_at:
            self._renew_at = now + RENEW_SECONDS
            headers.append((b"connection", b"close"))
        if TENSOR_HEADER in call.headers:
            headers.append((TENSOR_HEADER, call.headers[TENSOR_HEADER]))
        request = httpx.Request(method, self._url(target), headers=headers, stream=httpx.ByteStream(body))
        request.read()
        request.extensions["timeout"] = {"connect": CONNECT_SECONDS}

        if self._free_places <= 0:
            raise busy()
        self._free_places -= 1
        try:
            async with asyncio.timeout(self._deadline), self._connections:
                return await self._exchange(request, repeatable)
        except TimeoutError:
            key = "service_too_slow" if repeatable else "service_too_slow.write"
            raise DeadlineExceeded(say(key, service=self.service, seconds=self._deadline)) from None
        finally:
            self._free_places += 1

    async def close(self) -> None:
        await self._transport.aclose()

    async def _exchange(self, request: httpx.Request, repeatable: bool) -> Reply:
        for _ in range(ATTEMPTS):
            try:
                response = await self._transport.handle_async_request(request)
                try:
                    body = b"".join([chunk async for chunk in response.stream])  # type: ignore[union-attr]
                finally:
                    await response.aclose()
            except (httpx.TransportError, aiohttp.ClientError) as error:
                if repeatable or isinstance(error.__cause__, _NEVER_LEFT):
                    continue  # A new connection may reach another replica.
                raise Unavailable(say("service_broke_off", service=self.service)) from None
            headers = [(name.lower(), value) for name, value in response.headers.raw]
            returned = tuple(each for each in headers if each[0] not in _NOT_RETURNED)
            return Reply(body, response.status_code, dict(headers).get(b"content-type", JSON), returned)
        raise Unavailable(say("service_unreachable", service=self.service))

    def _open_session(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=self._pool_size, keepalive_timeout=IDLE_SECONDS, ttl_dns_cache=DNS_SECONDS
        )
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(), middlewares=[_only_once])


async def _only_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Stop aiohttp from retrying a request by itself.

    It would send a DELETE again, and the 404 of that would hide that the first one worked.
    """
    try:
        return await send(request)
    except _NEVER_LEFT:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error
