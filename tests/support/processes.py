"""Real `bidwright serve` processes on loopback, for tests, stress runs and benchmarks."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from bidwright.serving.supervisor import free_ports

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
BIDWRIGHT = [sys.executable, "-m", "bidwright.cli"]


def environment(folder, **settings):
    """Only the given settings, on a database in `folder`: never the user's own."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BIDWRIGHT_")}
    settings = {"database_url": f"sqlite:///{Path(folder) / 'bidwright.db'}"} | settings
    return inherited | {f"BIDWRIGHT_{name.upper()}": str(value) for name, value in settings.items()}


def eventually(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "The condition never came true."
        time.sleep(0.02)
    return result


def answers(url, status=200):
    try:
        return httpx.get(url, trust_env=False, verify=False).status_code == status
    except httpx.TransportError:
        return False


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def client(self, **options):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=60, **options)

    def child(self, service):
        return next(child for child in psutil.Process(self.process.pid).children() if service in child.cmdline())

    def wait_until(self, path):
        def answering():
            assert self.process.poll() is None, self.log.read_text(encoding="utf-8")
            return answers(self.url + path)

        eventually(answering, 180)


@contextmanager
def running(command, port, folder, env, ready="/readyz", **options):
    log = Path(folder) / f"server-{port}.log"
    with log.open("ab") as output:
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
    server = Server(process, port, log)
    try:
        if ready:
            server.wait_until(ready)
        yield server
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()
        process.wait()


def serving(folder, *arguments, port=None, ready="/readyz", launcher=(), **settings):
    """`bidwright serve ARGUMENTS`, ready, with `settings` as its BIDWRIGHT_* variables."""
    port = port or free_ports(1)[0]
    command = [*launcher, *BIDWRIGHT, "serve", *arguments, "--port", str(port)]
    return running(command, port, folder, environment(folder, **settings), ready)
