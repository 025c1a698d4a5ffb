"""Limits on the work that a process takes on: the size of bodies, the requests in progress and long jobs."""

import asyncio
import contextvars
import gc
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from starlette.types import Message, Receive

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, Malformed, TooLarge, Unavailable, Unsupported
from bidwright.serving.access import FORM_PATHS, is_api
from bidwright.serving.exchange import Call, Disconnected
from bidwright.serving.settings import Settings

Result = TypeVar("Result")

# A body up to this size is parsed on the event loop: a thread would cost more than it saves.
SMALL_BODY_BYTES = 64 * 1024
# A process holds at once the bytes of this many bodies of the largest size.
FULL_BODIES_HELD = 4
UPLOAD_SECONDS = 120
INFLATED_AT_ONCE = 2**20
# zlib's way of saying: tell the two apart by their header.
GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
# Parsed, `{}` or `0` takes fifty times its bytes. The largest tender has 11,000 objects and 1.2 million values.
MAX_CONTAINERS, MAX_VALUES = 400_000, 3_000_000


def busy() -> BidwrightError:
    """The error for a request that no queue has room for."""
    return Unavailable(say("service_busy"))


class BodyReader:
    """Reads bodies, within limits on each one's size, on the bytes held and on the requests in progress."""

    def __init__(self, settings: Settings) -> None:
        self._max_body = settings.max_body_bytes
        self._free_bytes = FULL_BODIES_HELD * settings.max_body_bytes
        self._free_places = settings.max_requests

    async def accept(self, call: Call, receive: Receive) -> None:
        """Read the body into `call.body`, or raise. Each call accepted must later be released."""
        chunked = b"transfer-encoding" in call.headers
        declared = int(call.headers.get(b"content-length", 0))
        if declared > self._max_body:
            raise self._too_large()
        encoding = call.headers.get(b"content-encoding", b"").lower() or b"identity"
        if encoding not in (b"identity", b"gzip", b"x-gzip", b"deflate"):
            raise Unsupported.at("Content-Encoding", say("wrong_content_encoding"))
        if chunked or declared > SMALL_BODY_BYTES or encoding != b"identity":
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    body = await self._read(receive if encoding == b"identity" else self._inflating(receive))
            except TimeoutError:
                raise Malformed.at("body", say("body_too_slow", seconds=UPLOAD_SECONDS)) from None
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

    def _inflating(self, receive: Receive) -> Receive:
        """Wrap `receive` to decompress the body in small parts, so that the limits apply to its unpacked size."""
        stream = zlib.decompressobj(GZIP_OR_ZLIB)
        more_to_come = True

        async def receive_inflated() -> Message:
            nonlocal more_to_come
            if compressed := stream.unconsumed_tail:
                await asyncio.sleep(0)  # Other callers get their turn.
            elif more_to_come:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return message
                compressed, more_to_come = message["body"], message.get("more_body", False)
            with suppress(zlib.error):
                part = stream.decompress(compressed, INFLATED_AT_ONCE)
                cut_short = not (part or more_to_come or stream.eof)
                if not cut_short and not stream.unused_data:
                    return {"type": "http.request", "body": part, "more_body": more_to_come or not stream.eof}
            raise Malformed.at("body", say("body_badly_compressed"))

        return receive_inflated

    def _too_large(self) -> BidwrightError:
        return TooLarge.at("body", say("body_too_large", most=self._max_body))


def _check_parts(body: bytes) -> None:
    """Refuse a JSON body with so many objects or values that parsing it would take too much memory."""
    if len(body) > MAX_CONTAINERS and (
        body.count(b"{") + body.count(b"[") > MAX_CONTAINERS or body.count(b",") > MAX_VALUES
    ):
        raise TooLarge.at("body", say("body_too_many_values", containers=MAX_CONTAINERS, values=MAX_VALUES))


class Lane:
    """A thread pool with a bounded queue. Long work runs here, so that the event loop keeps answering."""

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


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause Python's garbage collector, for work that makes many objects and no cycles.

    A request of 10,000 estimates takes 27% less time, and no collection stops the other threads meanwhile.
    """
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
