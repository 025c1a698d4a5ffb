"""Services that die, hang or are told to stop, and callers that vanish."""

import json
import os
import socket
import time
from collections import Counter
from contextlib import ExitStack

import psutil
import pytest

from benchmarks import workloads
from benchmarks.rig import compact
from benchmarks.routes import peak_mebibytes
from tests.support.load import REFUSED, Load, post_head
from tests.support.processes import EXAMPLES, eventually, serving
from tests.support.relay import Relay

APPRAISAL = json.loads((EXAMPLES / "appraisal.json").read_bytes())
APPRAISAL["duration"]["explain"] = False
DEADLINE = 2
# The deadline starts inside the gateway. This allows for the way there and back on a machine at full load.
SLACK = 1.5
SOAK_SECONDS = int(os.environ.get("SOAK_SECONDS", 600))


def appraisals(server, callers=16):
    def judge(request, status, answer):
        return status if status != 200 else "complete" if answer["complete"] else "partial"

    return Load(f"{server.url}/v1/appraisals", lambda: APPRAISAL, callers=callers, judge=judge)


def mebibytes(process):
    return round(process.memory_info().rss / 2**20, 1)


def test_a_service_is_killed(tmp_path, report):
    with serving(tmp_path, deadline_seconds=DEADLINE) as server, appraisals(server) as load:
        for service in ("selector", "contractor-bfpm", "duration"):
            load.wait_for("complete")
            server.child(service).kill()
            load.wait_for("partial", 20)
        load.wait_for("complete")
    report("appraisals", dict(load.counts))
    report("slowest", f"{load.slowest:.2f} s, with a deadline of {DEADLINE} s")
    assert load.counts.keys() == {"complete", "partial"}
    assert load.slowest < DEADLINE + SLACK


def test_a_service_hangs_and_thousands_of_callers_disconnect(tmp_path, report):
    body = json.dumps(APPRAISAL).encode()
    head = post_head("/v1/appraisals", body)
    with serving(tmp_path, deadline_seconds=DEADLINE, log_requests=False) as server:
        gateway, duration = psutil.Process(server.process.pid), server.child("duration")
        idle_files, memory, counts = gateway.num_fds(), [], Counter()
        for _ in range(4):
            duration.suspend()
            try:
                with appraisals(server, callers=200) as load:
                    load.wait_for("partial", 200)
                for number in range(2000):
                    with socket.create_connection(("127.0.0.1", server.port)) as caller:
                        caller.sendall(head + (body if number % 2 else body[:100]))
                time.sleep(DEADLINE)
            finally:
                duration.resume()
            counts += load.counts
            with appraisals(server) as load:
                load.wait_for("complete", 200)
            eventually(lambda: gateway.num_fds() <= idle_files + 2, 30)
            memory.append(mebibytes(gateway))
        report("appraisals while it hung", dict(counts))
        report("callers that disconnected", 8000)
        report("gateway's open files, before and after", (idle_files, gateway.num_fds()))
        report("gateway's MiB after each round", memory)
    assert counts.keys() == {"partial"}
    assert memory[-1] - memory[1] < 15


def test_large_requests_that_are_refused_leave_no_memory_behind(tmp_path, report):
    projects = [{"inputs": {"floors_above": 5}}] * 5000
    unknown = json.dumps({"model": "ohio", "projects": projects}).ljust(4 * 2**20).encode()
    bodies, memory, counts = [unknown, unknown[:-1] + b"x"], [], Counter()
    with serving(tmp_path, "duration") as server, server.client(headers={"content-type": "application/json"}) as client:
        for _ in range(3):
            counts.update(client.post("/v1/duration/estimate", content=body).status_code for body in bodies * 20)
            memory.append(mebibytes(psutil.Process(server.process.pid)))
    report("requests of 4 MiB", dict(counts))
    report("MiB after each third", memory)
    assert counts == {400: 60, 404: 60}
    assert memory[-1] - memory[0] < 15


@pytest.mark.parametrize(("service", "count"), [("duration", 100_000), ("selector", 38_000)])
def test_a_recording_of_over_30_mib_fits_in_half_a_pod(tmp_path, report, service, count):
    body = compact(getattr(workloads, f"{service}_outcomes")(count)).encode()
    with serving(tmp_path, service) as server, server.client(headers={"content-type": "application/json"}) as client:
        added = client.post(f"/v1/{service}/outcomes", content=body).json()["added"]
        peak = peak_mebibytes(server)
    report("MiB sent, and at the peak", (len(body) >> 20, round(peak)))
    assert (added, len(body) > 30 * 2**20, peak < 512) == (count, True, True)


def test_sigterm_to_a_replica_behind_the_gateway(tmp_path, report):
    with ExitStack() as cleanup:
        replicas = [cleanup.enter_context(serving(tmp_path, "duration", drain_seconds=2)) for _ in range(2)]
        balancer = cleanup.enter_context(Relay(*(each.port for each in replicas)))
        gateway = cleanup.enter_context(serving(tmp_path, "gateway", duration_url=f"http://127.0.0.1:{balancer.port}"))
        with Load(f"{gateway.url}/v1/duration/estimate", lambda: APPRAISAL["duration"]) as load:
            load.wait_for(200, 1000)
            replicas[0].process.terminate()
            time.sleep(1)  # As in a cluster, the balancer learns of it a little later.
            balancer.targets.remove(replicas[0].port)
            assert replicas[0].process.wait(30) == 0
            load.wait_for(200, 1000)
        shares = [each.log.read_text(encoding="utf-8").count("/v1/duration/estimate") for each in replicas]
    report("estimates", dict(load.counts))
    report("answered by each replica", shares)
    assert load.counts.keys() == {200}
    assert min(shares) > 100


def test_sigterm_to_the_whole_stack(tmp_path, report):
    with serving(tmp_path) as server, appraisals(server) as load:
        load.wait_for("complete", 300)
        server.process.terminate()
        assert server.process.wait(30) == 0
    report("appraisals, and connections tried after it had closed", dict(load.counts))
    assert load.counts.keys() <= {"complete", REFUSED}


def test_memory_is_flat_at_full_load(tmp_path, report):
    with serving(tmp_path) as server, appraisals(server, callers=32) as load:
        apps = {"gateway": psutil.Process(server.process.pid)}
        apps |= {name: server.child(name) for name in ("selector", "contractor-bfpm", "duration")}
        readings = []
        for _ in range(3):
            time.sleep(SOAK_SECONDS / 3)
            readings.append({name: mebibytes(process) for name, process in apps.items()})
    report(f"appraisals in {SOAK_SECONDS} s", dict(load.counts))
    for name in apps:
        report(f"{name}, MiB after each third", [reading[name] for reading in readings])
    assert load.counts.keys() == {"complete"}
    assert all(readings[-1][name] - readings[0][name] < 5 for name in apps)
