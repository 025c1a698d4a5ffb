"""A PostgreSQL connection that gives up. Imported only for PostgreSQL, whose driver is an extra."""

from typing import Any

import psycopg

# Longer than a write waits for its lock, and with a new connection's wait, shorter than the gateway's deadline.
REPLY_SECONDS = 10


class ImpatientConnection(psycopg.Connection[Any]):
    """A frozen server or proxy keeps its socket open, so no TCP or server setting would ever end the wait."""

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or REPLY_SECONDS)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"it did not reply in {REPLY_SECONDS} s") from None
