"""A TCP relay on loopback. With several targets it deals connections out in turn, as a Kubernetes Service does."""

import asyncio
import itertools
import math
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, *targets):
        """`targets` are ports on loopback. The list may be changed while the relay runs."""
        self.targets = list(targets)
        self.frozen = False
        self.bytes_a_second = math.inf
        self._turns = itertools.count()
        self._open = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._server = self._loop.run_until_complete(asyncio.start_server(self._join, sock=self._listener))
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self.cut()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        """Drop every connection, and each new one until there is a target again."""

        async def drop():
            self.targets = []
            for task in self._open:
                task.cancel()
            await asyncio.gather(*self._open, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(drop(), self._loop).result()

    async def _join(self, reader, writer):
        self._open.add(asyncio.current_task())
        try:
            with suppress(OSError, asyncio.CancelledError):
                if self.targets:
                    port = self.targets[next(self._turns) % len(self.targets)]
                    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                    await asyncio.gather(self._pipe(reader, far_writer), self._pipe(far_reader, writer))
        finally:
            writer.close()
            self._open.discard(asyncio.current_task())

    async def _pipe(self, reader, writer):
        try:
            with suppress(OSError):
                while data := await reader.read(65536):
                    while self.frozen:
                        await asyncio.sleep(0.05)
                    await asyncio.sleep(len(data) / self.bytes_a_second)
                    writer.write(data)
                    await writer.drain()
        finally:
            writer.close()
