"""Child processes: the services and the trainer under `bidwright serve`, and a training under the trainer.

A child stops when its standard input closes. That needs no signal, so it holds on Windows, and when the parent is
killed outright.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from bidwright.operations.wording import say
from bidwright.schemas.errors import Unavailable

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 20
RESTART_PAUSE_SECONDS = 0.5

log = logging.getLogger("bidwright.supervisor")


def start_child(arguments: list[str], variables: dict[str, str], stdout: int | None = None) -> subprocess.Popen[bytes]:
    """Run `python -m` with these arguments, and with these variables added to its environment."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        env=os.environ | variables,
        # Ctrl-C must reach the parent alone, which finishes its requests before its children go.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


class Child:
    """The process of one service."""

    def __init__(self, service: str, port: int) -> None:
        self.service = service
        self.port = port
        self.start()

    def start(self) -> None:
        arguments = ["bidwright.cli", "serve", self.service, "--port", str(self.port), "--supervised"]
        self.process = start_child(arguments, {"BIDWRIGHT_DRAIN_SECONDS": "0"})

    def wait_until_listening(self) -> None:
        give_up = time.monotonic() + START_SECONDS
        while not is_alive(LOOPBACK, self.port):
            if self.process.poll() is not None or time.monotonic() > give_up:
                raise Unavailable(say("service_not_started", service=self.service))
            time.sleep(0.03)

    def ask_to_stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def reap(self) -> None:
        """Wait for the process to end, and kill it if it takes too long."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        self.process.kill()
        self.process.wait()


@contextmanager
def supervised(ports: Mapping[str, int]) -> Iterator[None]:
    """Start each service on its port, keep them running, and stop them on the way out."""
    children: list[Child] = []
    stopping = threading.Event()
    keeper = threading.Thread(target=_restart_the_dead, args=(children, stopping))
    try:
        children.extend(map(Child, ports, ports.values()))
        for child in children:
            child.wait_until_listening()
        keeper.start()
        yield
    finally:
        stopping.set()
        if keeper.is_alive():
            keeper.join()
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.reap()


def wait_for_parent_to_leave() -> None:
    """In a child, block until the parent closes its standard input or dies."""
    # On Windows, NumPy's libraries cannot load while a thread waits on standard input itself (NumPy issue 24290).
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    os.read(pipe, 1)


def when(wait: Callable[[], object], act: Callable[[], object]) -> None:
    """Call `act` once `wait` returns, in a background thread."""
    threading.Thread(target=lambda: (wait(), act()), daemon=True).start()


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def is_alive(host: str, port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=5)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False


def _restart_the_dead(children: list[Child], stopping: threading.Event) -> None:
    while not stopping.wait(RESTART_PAUSE_SECONDS):
        for child in children:
            if (status := child.process.poll()) is not None:
                log.error("The %s service ended with status %d. Starting it again.", child.service, status)
                child.ask_to_stop()
                child.start()
