"""A PostgreSQL connection with a read timeout. It is imported only for PostgreSQL, whose driver is an extra."""

import time
from collections.abc import Generator
from typing import Any

import psycopg

# Longer than a write waits for its lock, and with a new connection's wait, shorter than the gateway's deadline.
SILENCE_SECONDS = 10


class TimeoutConnection(psycopg.Connection[Any]):
    """A connection that fails once the server has been silent for SILENCE_SECONDS.

    A frozen server or proxy keeps its socket open, so no TCP or server setting would ever end the wait, and psycopg has
    no read timeout. Every exchange passes through its undocumented `wait`, which is why pyproject.toml bounds its
    version.
    """

    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(self._until_silent(gen), *args, **options)

    def _until_silent(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Drive one exchange, and raise if it falls silent.

        A large batch on a slow link may take as long as it needs.
        """
        last_heard, socket_ready = time.monotonic(), None
        while True:
            try:
                awaited = exchange.send(socket_ready)
            except StopIteration as finished:
                return finished.value
            if socket_ready := (yield awaited):
                last_heard = time.monotonic()
            elif time.monotonic() - last_heard > SILENCE_SECONDS:
                self.pgconn.finish()
                raise psycopg.OperationalError(f"it did not reply in {SILENCE_SECONDS} s")
