"""Trainers that compete, restart and die."""

from contextlib import closing

import psutil

from bidwright.client import Client
from bidwright.store.store import Store
from tests.support.load import Load
from tests.support.processes import EXAMPLES, eventually, serving

PAST = EXAMPLES / "projects-simulated.csv"
ESTIMATE = {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 7}}]}


def is_fitting(client, training):
    return client.training(training.id).progress > 0


def test_two_trainers_share_the_queue_and_one_is_killed(tmp_path, database_url, report):
    with (
        serving(tmp_path, "duration", database_url=database_url, log_requests=False) as server,
        serving(tmp_path, "trainer", database_url=database_url) as doomed,
        serving(tmp_path, "trainer", database_url=database_url) as survivor,
        Client(server.url) as client,
    ):
        started = [client.train(f"works-{number}", PAST, as_of="2026-06-30") for number in range(3)]
        with Load(f"{server.url}/v1/duration/estimate", lambda: ESTIMATE, callers=2) as scoring:
            [job] = eventually(psutil.Process(doomed.process.pid).children)
            eventually(lambda: any(is_fitting(client, each) for each in started), 180)
            doomed.process.kill()
            eventually(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE)
        ended = [client.wait_for_training(each.id, 600) for each in started]
        attempts = [each.log.read_text(encoding="utf-8").count("Starting a training") for each in (doomed, survivor)]
    with closing(Store.open(database_url)) as store:
        versions = [len(store.registry.versions(each.name)) for each in started]
    report("estimates meanwhile", dict(scoring.counts))
    report("attempts by the killed trainer and the other", attempts)
    report("versions stored by each job", versions)
    assert ([each.state for each in ended], versions, sum(attempts)) == (["done"] * 3, [1] * 3, 4)
    assert scoring.counts.keys() == {200}


def test_a_training_outlives_a_restart_of_everything(tmp_path, report):
    with serving(tmp_path) as server, Client(server.url) as client:
        started = client.train("works", PAST, as_of="2026-06-30")
        eventually(lambda: is_fitting(client, started), 180)
    with serving(tmp_path) as server, Client(server.url) as client:
        ended = client.wait_for_training(started.id, 600)
    report("state and version after the restart", (ended.state, ended.version))
    assert (ended.state, ended.version) == ("done", 1)
