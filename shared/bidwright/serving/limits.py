"""How much a process takes on at once."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.types import Receive

from bidwright.schemas.errors import BidwrightError, Malformed, TooLarge, Unavailable
from bidwright.serving.access import FORM_PATHS, is_api
from bidwright.serving.exchange import Call, Disconnected
from bidwright.serving.settings import Settings

Result = TypeVar("Result")

# A body up to this size is parsed on the event loop: a thread would cost more than it saves.
SMALL_BODY_BYTES = 64 * 1024
FULL_BODIES_HELD = 4
UPLOAD_SECONDS = 120
# Parsed, `{}` or `0` takes fifty times its bytes. The largest tender has 11,000 objects and 1.2 million values.
MAX_CONTAINERS, MAX_VALUES = 400_000, 3_000_000


def busy() -> BidwrightError:
    return Unavailable("The service has all the work that it can take. Try again shortly.")


class Intake:
    """Reads bodies, within limits on each one's size, on the bytes held and on the requests in progress."""

    def __init__(self, settings: Settings) -> None:
        self._max_body = settings.max_body_bytes
        self._free_bytes = FULL_BODIES_HELD * settings.max_body_bytes
        self._free_places = settings.max_requests

    async def accept(self, call: Call, receive: Receive) -> None:
        """Fill in `call.body`. Each call accepted must be released."""
        chunked = b"transfer-encoding" in call.headers
        declared = int(call.headers.get(b"content-length", 0))
        if declared > self._max_body:
            raise self._too_large()
        if chunked or declared > SMALL_BODY_BYTES:
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    body = await self._read(receive)
            except TimeoutError:
                raise Malformed.at("body", f"The body did not arrive within {UPLOAD_SECONDS} seconds.") from None
            if is_api(call.path) and call.path not in FORM_PATHS:
                _check_parts(body)
        else:
            body = await self._read(receive)
        if self._free_places <= 0:
            raise busy()
        self._free_places -= 1
        self._free_bytes -= len(body)
        call.body = body

    def release(self, call: Call) -> None:
        self._free_places += 1
        self._free_bytes += len(call.body)

    async def _read(self, receive: Receive) -> bytes:
        chunks: list[bytes] = []
        size = 0
        try:
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise Disconnected
                chunks.append(message["body"])
                size += len(chunks[-1])
                self._free_bytes -= len(chunks[-1])
                if size > self._max_body:
                    raise self._too_large()
                if self._free_bytes < 0 and size > SMALL_BODY_BYTES:
                    raise busy()
                if not message.get("more_body"):
                    return b"".join(chunks)
        finally:
            self._free_bytes += size

    def _too_large(self) -> BidwrightError:
        return TooLarge.at("body", f"The body may be {self._max_body:,} bytes at most.")


def _check_parts(body: bytes) -> None:
    if len(body) > MAX_CONTAINERS and (
        body.count(b"{") + body.count(b"[") > MAX_CONTAINERS or body.count(b",") > MAX_VALUES
    ):
        message = f"The body may hold {MAX_CONTAINERS:,} objects and lists and {MAX_VALUES:,} values at most."
        raise TooLarge.at("body", message)


class Lane:
    """Threads for long work, so that the event loop keeps answering, behind a queue of bounded length."""

    def __init__(self, threads: int, places: int) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._free_places = places

    async def run(self, work: Callable[[], Result]) -> Result:
        if self._free_places <= 0:
            raise busy()
        self._free_places -= 1
        try:
            return await asyncio.wrap_future(self._threads.submit(contextvars.copy_context().run, work))
        finally:
            self._free_places += 1
