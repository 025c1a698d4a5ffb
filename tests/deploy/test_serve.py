"""`bidwright serve` as real processes."""

import json
import re
import signal
import socket
import sys

import psutil
import pytest

from bidwright.serving.supervisor import free_ports
from tests.support.processes import EXAMPLES, eventually, serving
from tests.support.relay import Relay

APPRAISAL = json.loads((EXAMPLES / "appraisal.json").read_bytes())
ESTIMATE = {"model": "taipei-buildings", "projects": [{"inputs": {}}]}
ONE_USE = {"connection": "close"}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="These tests send signals and pin processors."),
]


def counted(metrics, route):
    pattern = rf'^bidwright_requests_total{{.*route="{route}".*status="200"}} (\S+)$'
    return [float(value) for value in re.findall(pattern, metrics, re.MULTILINE)]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_every_child_stops(server, stop):
    children = psutil.Process(server.process.pid).children()
    assert len(children) == 5
    server.process.send_signal(stop)
    assert server.process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
    assert eventually(lambda: all(map(has_ended, children)), 30)
    assert "Traceback" not in server.log.read_text(encoding="utf-8")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_every_child_stops_with_the_parent(tmp_path, stop):
    with serving(tmp_path) as server:
        assert_every_child_stops(server, stop)


def test_a_killed_service_costs_its_section_until_it_is_started_again_and_sigterm_stops_all(tmp_path):
    with serving(tmp_path, "--appraise", str(EXAMPLES / "appraisal.json")) as server, server.client() as client:
        eventually(lambda: "Bidwright is at" in server.log.read_text(encoding="utf-8"))
        server.child("contractor-bfpm").kill()
        assert list(client.post("/v1/appraisals", json=APPRAISAL).json()["errors"]) == ["contractors"]
        assert eventually(lambda: client.post("/v1/appraisals", json=APPRAISAL).json()["complete"])
        assert_every_child_stops(server, signal.SIGTERM)
    lines = server.log.read_text(encoding="utf-8").splitlines()
    assert any("Who should win" in line for line in lines)
    logged = [json.loads(line) for line in lines if line.startswith("{")]
    first = next(line["request_id"] for line in logged if line.get("route") == "/v1/appraisals")
    assert len({line["service"] for line in logged if line.get("request_id") == first}) == 4
    assert "177072000" not in json.dumps(logged)


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert (result.exit_code, "--port" in result.output) == (5, True)


def test_workers_count_into_one_page_of_metrics_and_end_with_their_parent(tmp_path):
    workers = []
    with serving(tmp_path, "duration", "--workers", "2") as server, server.client(headers=ONE_USE) as client:

        def both_have_answered():
            request_id = client.post("/v1/duration/estimate", json=ESTIMATE).headers["x-request-id"]
            workers.append(request_id.partition("-")[0])
            return len(set(workers)) == 2

        def every_scrape_counts_all():
            return all(
                counted(client.get("/metrics").text, "/v1/duration/estimate") == [len(workers)] for _ in range(6)
            )

        eventually(both_have_answered)
        assert eventually(every_scrape_counts_all, 10)

        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        assert eventually(lambda: all(map(has_ended, children)), 30)


def test_workers_are_not_started_on_an_unusable_database(cli, monkeypatch):
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", "mysql://db")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    result = cli("serve", "duration", "--workers", 2, "--port", free_ports(1)[0])
    assert (result.exit_code, "BIDWRIGHT_DATABASE_URL" in result.stderr) == (3, True)


def test_the_gateway_finds_a_new_replica_and_survives_losing_one(tmp_path):
    one_core = ["taskset", "--cpu-list", str(min(psutil.Process().cpu_affinity()))]
    with (
        serving(tmp_path, "duration", launcher=one_core) as first,
        serving(tmp_path, "duration") as second,
        Relay(first.port) as balancer,
        serving(tmp_path, "gateway", duration_url=f"http://127.0.0.1:{balancer.port}") as gateway,
        gateway.client() as client,
    ):

        def has_answered(replica):
            assert client.post("/v1/duration/estimate", json=ESTIMATE).status_code == 200
            return "/v1/duration/estimate" in replica.log.read_text(encoding="utf-8")

        eventually(lambda: has_answered(first))
        balancer.targets.append(second.port)
        eventually(lambda: has_answered(second))
        second.process.kill()
        assert all(has_answered(first) for _ in range(100))
        assert "affinity" not in first.log.read_text(encoding="utf-8")
