"""Models that change or rot, and databases that fill up or go away."""

import itertools
import subprocess
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy

from bidwright.store.store import Store
from tests.conftest import skip_outside_ci
from tests.support.load import Load
from tests.support.processes import serving
from tests.support.relay import Relay

MODEL = "taipei-buildings"
BATCH = 50


def estimates(server):
    def judge(request, status, answer):
        return f"version {answer['model']['version']}" if status == 200 else status

    request = {"model": MODEL, "projects": [{"inputs": {"floors_above": 7}}]}
    return Load(f"{server.url}/v1/duration/estimate", lambda: request, judge=judge)


class Recorder:
    """Posts numbered batches, and remembers which were acknowledged."""

    def __init__(self):
        self.acknowledged = set()
        self._numbers = itertools.count()

    def load(self, server):
        return Load(f"{server.url}/v1/duration/outcomes", self._batch, callers=4, judge=self._judge)

    def check(self, database_url, report):
        with closing(Store.open(database_url)) as store:
            sizes = Counter(record.id.partition("/")[0] for record in store.records.current(MODEL))
        lost, halves = self.acknowledged - sizes.keys(), [name for name, size in sizes.items() if size != BATCH]
        report(
            "batches acknowledged, stored, lost, half stored",
            (len(self.acknowledged), len(sizes), len(lost), len(halves)),
        )
        assert self.acknowledged
        assert (lost, halves) == (set(), [])

    def _batch(self):
        number = next(self._numbers)
        projects = [
            {"id": f"{number}/{row}", "inputs": {"floors_above": 5}, "duration_days": 700} for row in range(BATCH)
        ]
        return {"model": MODEL, "projects": projects}

    def _judge(self, request, status, answer):
        if status == 200:
            self.acknowledged.add(request["projects"][0]["id"].partition("/")[0])
        return status


def test_fifty_promotions_and_rollbacks(tmp_path, store, report):
    waits = []
    with serving(tmp_path, "duration", log_requests=False) as server, estimates(server) as load:
        store.registry.add(MODEL, store.registry.load(MODEL).bundle)
        for change in range(50):
            live = store.registry.rollback(MODEL) if change % 2 else store.registry.promote(MODEL, 2)
            started = time.monotonic()
            load.wait_for(f"version {live.version}", 40)
            waits.append(time.monotonic() - started)
    report("estimates", dict(load.counts))
    report("longest wait for a change to be served", f"{max(waits):.1f} s")
    assert load.counts.keys() == {"version 1", "version 2"}
    assert max(waits) < 5


def test_a_corrupt_model_is_promoted(tmp_path, store, report):
    with serving(tmp_path, "duration") as server, estimates(server) as load, server.client() as client:
        good = store.registry.load(MODEL).bundle
        store.registry.add(MODEL, replace(good, graphs={"model": good.graphs["model"][:1000]}), promote=True)
        while 'source="models"} 1' not in client.get("/metrics").text:
            load.wait_for("version 1", 500)
        load.wait_for("version 1", 500)
        readiness = [client.get(f"/v2/models/{MODEL}/versions/{version}/ready").status_code for version in (1, 2)]
    report("estimates", dict(load.counts))
    report("readiness of the old and the corrupt version", readiness)
    assert (load.counts.keys(), readiness) == ({"version 1"}, [200, 503])


def test_kill_9_while_recording(tmp_path, database_url, report):
    recorder = Recorder()
    for round_number in range(5):
        with serving(tmp_path, "duration", database_url=database_url) as server, recorder.load(server) as load:
            load.wait_for(200, 20 + round_number)
            server.process.kill()
    recorder.check(database_url, report)


def test_the_disk_fills_up(tmp_path, report):
    """The service gets a real 8 MiB file system, in a mount namespace of its own."""
    disk = tmp_path / "disk"
    disk.mkdir()
    launcher = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"', str(disk)]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode:
        pytest.skip("This machine does not allow a mount namespace.")
    recorder = Recorder()
    with serving(tmp_path, "duration", launcher=launcher, database_url=f"sqlite:///{disk}/bidwright.db") as server:
        seen_from_here = Path(f"/proc/{server.process.pid}/root{disk}")
        (seen_from_here / "ballast").write_bytes(bytes(2 * 2**20))
        with estimates(server) as scoring, recorder.load(server) as recording:
            recording.wait_for(503, 50)
            (seen_from_here / "ballast").unlink()
            recording.wait_for(200, 5)
        for file in seen_from_here.glob("bidwright.db*"):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    report("recordings", dict(recording.counts))
    report("estimates", dict(scoring.counts))
    recorder.check(f"sqlite:///{tmp_path}/bidwright.db", report)
    assert (recording.counts.keys(), scoring.counts.keys()) == ({200, 503}, {"version 1"})


@pytest.mark.parametrize("how", ["cut off", "frozen"])
def test_the_database_goes_away(tmp_path, new_postgres, report, how):
    url, recorder = sqlalchemy.make_url(new_postgres()), Recorder()
    if url.host != "127.0.0.1":
        skip_outside_ci("This needs PostgreSQL on 127.0.0.1.")
    with Relay(url.port or 5432) as wire:
        relayed = url.set(port=wire.port).render_as_string(hide_password=False)
        with (
            serving(tmp_path, database_url=relayed) as server,
            estimates(server) as scoring,
            Load(f"{server.url}/v1/selector/assess", lambda: {"answers": {}}, callers=4) as assessing,
            recorder.load(server) as recording,
        ):
            recording.wait_for(200, 10)
            wire.frozen = True
            if how == "cut off":
                wire.cut()
            time.sleep(3)
            recording.wait_for(503, 4)
            assessing.wait_for(200)
            scoring.wait_for("version 1", 500)
            wire.targets, wire.frozen = [url.port or 5432], False
            recording.wait_for(200, 10)
    for label, load in (("estimates", scoring), ("assessments", assessing), ("recordings", recording)):
        report(label, dict(load.counts))
    recorder.check(url.render_as_string(hide_password=False), report)
    assert (set(scoring.counts), set(assessing.counts)) == ({"version 1"}, {200})
    # Behind a frozen database, a recording that queued can miss the gateway's deadline.
    assert set(recording.counts) <= ({200, 503, 504} if how == "frozen" else {200, 503})
