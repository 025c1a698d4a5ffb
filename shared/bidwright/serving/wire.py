"""Extends uvicorn's HTTP connection to ignore offers of a protocol upgrade, and to shut down without losing requests.

uvicorn has no public way to do so, which is why pyproject.toml bounds its version.
"""

import asyncio
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

LINGER_SECONDS = 0.5


class UpgradeOffered(Exception):
    """A request offered to change protocol. `after_head` holds the bytes that followed its headers."""

    def __init__(self, after_head: bytes) -> None:
        self.after_head = after_head


class Parser(httptools.HttpRequestParser):
    """Stops at an offer to change protocol as httptools does, but keeps the bytes that uvicorn would drop."""

    def __init__(self, connection: "Connection") -> None:
        super().__init__(connection)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn sets its own.

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            if self.get_method() == b"CONNECT":
                raise httptools.HttpParserError from None
            raise UpgradeOffered(data[offer.args[0] :]) from None


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.parser = Parser(self)

    def data_received(self, data: bytes) -> None:
        """Parse the bytes. A request that offers an upgrade is parsed again without the offer (RFC 9110, 7.8).

        Java and curl offer `Upgrade: h2c`.
        """
        while True:
            try:
                return super().data_received(data)
            except UpgradeOffered as offer:
                start = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
                headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
                data = b"\r\n".join([start, *headers, b"", offer.after_head])
                self.parser = Parser(self)

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def shutdown(self) -> None:
        """Close the connection after a short wait.

        One that looks idle may have a request on its way. That request is answered, and told to close.
        """
        self.retire(within=LINGER_SECONDS)
        self.loop.call_later(LINGER_SECONDS, super().shutdown)
