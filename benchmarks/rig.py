"""Servers on one core, wrk on another, over loopback."""

import json
import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from bidwright.serving.credentials import new_key
from bidwright.serving.supervisor import free_ports
from tests.support.processes import ROOT, Server, running, serving

HERE = Path(__file__).parent
ROUNDS, SECONDS = int(os.environ.get("ROUNDS", 3)), int(os.environ.get("ROUND_SECONDS", 2))
SERVER_CORE, LOAD_CORE = (["taskset", "--cpu-list", str(core)] for core in sorted(os.sched_getaffinity(0))[:2])

SECRET, ENTRY = new_key("benchmark", ("score", "record", "train"))
HEADERS = {"authorization": f"Bearer {SECRET}", "content-type": "application/json"}

PEERS = {"kserve": "0.21.0", "mlserver": "1.7.1", "bentoml": "1.4.40", "mosec": "0.9.8"}
PEER_FOLDER = Path(os.environ.get("PEERS", ROOT / ".venv-peers"))
NO_REPORTING = {"BENTOML_DO_NOT_TRACK": "True", "ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"}


class Figures(NamedTuple):
    """Requests a second, and latencies in ms."""

    rate: float
    median: float
    p95: float
    p99: float


@dataclass
class Contender:
    name: str
    server: Server
    path: str
    bodies: list

    def load(self, connections, seconds=SECONDS):
        """A run with any failed request is no result."""
        file = self.server.log.with_suffix(f".{id(self)}.bodies")
        if not file.exists():
            file.write_text("\n".join(map(compact, self.bodies)), encoding="utf-8")
        options = [f"-c{connections}", "-t1", f"-d{seconds}s", "--timeout=30s", "-s", HERE / "load.lua"]
        headers = [f"-H{name}: {value}" for name, value in HEADERS.items()]
        command = [*LOAD_CORE, "wrk", *options, *headers, self.server.url + self.path, "--", file]
        *figures, failed = map(float, subprocess.check_output(command, text=True).splitlines()[-1].split())
        assert not failed, f"{failed:.0f} requests to {self.name} failed:\n{self.server.log.read_text()[-2000:]}"
        return Figures(*figures)


def race(contenders, connections):
    """Each one's median figures over interleaved rounds, after a warm-up."""
    for each in contenders:
        each.load(connections, 1)
    rounds = [[each.load(connections) for each in contenders] for _ in range(ROUNDS)]
    by_contender = zip(contenders, zip(*rounds, strict=True), strict=True)
    return {each.name: Figures(*map(statistics.median, zip(*runs, strict=True))) for each, runs in by_contender}


class Rig(ExitStack):
    def __enter__(self):
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="bidwright-bench-")))
        return self

    def ours(self, *arguments, launcher=SERVER_CORE, **settings):
        """As deployed: keys, validation, metrics and request logs are all on."""
        return self.enter_context(serving(self.folder, *arguments, launcher=launcher, api_keys=ENTRY, **settings))

    def other(self, command, ready, *, core=SERVER_CORE, **variables):
        port, *spare = free_ports(3)
        local = {"PORT": str(port), "SPARE_PORTS": " ".join(map(str, spare)), "PYTHONPATH": str(HERE / "peers")}
        env = os.environ | NO_REPORTING | local | {"BENTOML_HOME": str(self.folder)} | variables
        command = [*core, *(str(each).format(port=port) for each in command)]
        return self.enter_context(running(command, port, self.folder, env, ready, cwd=self.folder))

    def on_uvicorn(self, app, ready, *options, **rest):
        command = [sys.executable, "-m", "uvicorn", app, "--port={port}", "--no-access-log", *options]
        return self.other(command, ready, **rest)


def installed(peer):
    """The `bin` folder of the peer's own virtual environment."""
    folder = PEER_FOLDER / peer
    if not (folder / "installed").exists():
        # The pip that comes with Python 3.11 gives up on MLServer's dependencies.
        subprocess.run([sys.executable, "-m", "venv", "--upgrade-deps", folder], check=True)
        packages = [f"{peer}=={PEERS[peer]}", "onnxruntime==1.32.0", "uvloop", "httptools"]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def compact(body):
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def mebibytes(server):
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 2**20


def show(title, header, rows):
    """A Markdown table, ready for docs/performance.md."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    return str(value)
