"""Callers that keep posting to a loopback server while a test does something to it."""

import asyncio
import threading
import time
from collections import Counter

import aiohttp

LONGEST_SECONDS = 3600
REFUSED, BROKEN = "connection refused", "connection broken"


def post_head(path, body):
    """What comes before the body, for a caller that writes to the socket itself."""
    headers = f"host: localhost\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length: {len(body)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode()


class Load:
    def __init__(self, url, body, *, callers=16, judge=None):
        """`body()` makes each request, and `judge(request, status, answer)` names its outcome."""
        assert url.startswith("http://127.0.0.1:")
        self.counts = Counter()
        self.slowest = 0.0
        self._url, self._body, self._callers = url, body, callers
        self._judge = judge or (lambda request, status, answer: status)
        self._stop_at = time.monotonic() + LONGEST_SECONDS
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop_at = 0
        self._thread.join()

    def wait_for(self, outcome, more=100, seconds=60):
        wanted, give_up = self.counts[outcome] + more, time.monotonic() + seconds
        while self.counts[outcome] < wanted:
            assert time.monotonic() < give_up, f"Waited for {outcome}, and saw {dict(self.counts)}"
            time.sleep(0.01)

    async def _run(self):
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(self._call_until_stopped(session) for _ in range(self._callers)))

    async def _call_until_stopped(self, session):
        while (started := time.monotonic()) < self._stop_at:
            request = self._body()
            try:
                async with session.post(self._url, json=request) as response:
                    outcome = self._judge(request, response.status, await response.json(content_type=None))
            except aiohttp.ClientError as error:
                outcome = REFUSED if isinstance(error, aiohttp.ClientConnectorError) else BROKEN
            self.counts[outcome] += 1
            self.slowest = max(self.slowest, time.monotonic() - started)
            if outcome in (REFUSED, BROKEN):
                await asyncio.sleep(0.05)
