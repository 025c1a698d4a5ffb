"""uvicorn's HTTP connection, made quicker to answer and slower to hang up."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

LINGER_SECONDS = 0.5


class PairedWrites:
    """A transport that holds a write until the next one, or until the event loop's next tick.

    uvicorn writes a reply's head and its body apart. Sent as one packet, a small reply costs a tenth less.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self.is_closing = transport.is_closing
        self._transport = transport
        self._soon = asyncio.get_running_loop().call_soon
        self._held = b""

    def write(self, data: bytes) -> None:
        if self._held:
            self._flush(data)
        else:
            self._held = data
            self._soon(self._flush)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _flush(self, more: bytes = b"") -> None:
        held, self._held = self._held, b""
        if held and not self.is_closing():
            self._transport.write(held + more)


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, PairedWrites(transport))

    def shutdown(self) -> None:
        """A connection that looks idle may have a request on its way. That one is answered, and told to close."""
        self.retire(within=LINGER_SECONDS)
        self.loop.call_later(LINGER_SECONDS, super().shutdown)
