"""The trainer and its jobs. A whole training through the gateway is in tests/manual, as the integrator's page."""

import subprocess
import sys
from contextlib import ExitStack, closing
from contextvars import copy_context

import psutil
import pytest
import sqlalchemy

from bidwright import trainer
from bidwright.client import Conflict, InvalidInput, Unavailable
from bidwright.duration import workflows
from bidwright.duration.app import create_app
from bidwright.schemas.base import Upload
from bidwright.schemas.errors import TooLarge
from bidwright.schemas.trainings import TrainingOptions
from bidwright.serving import models
from bidwright.store.store import Store
from bidwright.store.trainings import Job
from bidwright.trainer import app
from bidwright.trainer.app import Worker
from bidwright.trainer.job import run
from tests.support.bundles import corrupt
from tests.support.processes import EXAMPLES, ROOT, eventually
from tests.support.relay import Relay

pytestmark = pytest.mark.slow

PAST = EXAMPLES / "projects-simulated.csv"
AS_OF = "2026-06-30"


def test_a_job_with_no_file_retrains_on_the_records(cli, store):
    cli("selector", "record", EXAMPLES / "selector-outcomes-simulated.json")
    cli("models", "import", ROOT / "tests/released/0.1.0/our-works.bwmodel")
    steps, number = [], store.trainings.submit(Job(TrainingOptions(name="selector", promote=False))).id
    copy_context().run(run, store, store.trainings.claim(), lambda step, share: steps.append(step))
    done = store.trainings.get(number)
    assert (done.state, done.version, done.promotion.live_version) == ("done", 2, 1)
    assert (done.card.projects, bool(steps)) == (len(store.records.current("selector")), True)

    store.trainings.submit(Job(TrainingOptions(name="our-works")))
    with pytest.raises(InvalidInput, match="No project is recorded"):
        copy_context().run(run, store, store.trainings.claim(), lambda step, share: None)


@pytest.fixture
def worker(store, settings):
    class Ticking(Worker):
        close = Worker.stop

        def until(self, number, state):
            return eventually(lambda: self.tick() or store.trainings.get(number).state == state)

    with closing(Ticking(store, settings.database)) as started:
        yield started


def submit(store, content=None, name="works"):
    file = Upload("past.csv", content or PAST.read_bytes())
    return store.trainings.submit(
        Job(TrainingOptions.model_validate({"name": name, "as_of": AS_OF}, strict=False), file)
    ).id


def job_processes():
    return [each for each in psutil.Process().children() if "bidwright.trainer.job" in each.cmdline()]


def test_a_job_that_is_stopped_killed_or_cancelled_stores_nothing(worker, store):
    cancelled, killed, stopped = submit(store, name="a"), submit(store, name="b"), submit(store)
    worker.until(cancelled, "running")
    [process] = eventually(job_processes)
    store.trainings.cancel(cancelled)
    worker.until(killed, "running")
    assert not process.is_running()

    eventually(job_processes)[0].kill()
    worker.until(killed, "failed")
    assert "memory" in store.trainings.get(killed).error.detail

    worker.until(stopped, "running")
    worker.stop()
    after = store.trainings.latest()
    assert (after.trainings[0].state, after.trainer_running, job_processes()) == ("queued", False, [])
    assert not any(store.registry.versions(name) or store.records.current(name) for name in ("a", "b", "works"))


def test_a_first_training_is_refused_if_its_name_was_taken_while_it_waited(cli, store):
    submit(store)
    cli("models", "import", ROOT / "tests/released/0.1.0/our-works.bwmodel", "--name", "works")
    with pytest.raises(Conflict, match="Somebody else"):
        copy_context().run(run, store, store.trainings.claim(), lambda step, share: None)
    assert (len(store.registry.versions("works")), store.records.current("works")) == (1, [])


def test_a_first_training_in_a_terminal_is_refused_if_another_ends_before_it(cli, store, monkeypatch):
    fit = workflows.fit

    def overtaken(*arguments, **recipe):
        store.registry.add("works", store.registry.load("taipei-buildings").bundle)
        return fit(*arguments, **recipe)

    monkeypatch.setattr(workflows, "fit", overtaken)
    refused = cli("duration", "train", PAST, "--name", "works", "--as-of", AS_OF, "--yes")
    assert (refused.exit_code, "Somebody else" in refused.stderr) == (3, True)
    assert (len(store.registry.versions("works")), store.records.current("works")) == (1, [])


def test_a_file_that_cannot_be_used_fails_with_its_reason_and_leaves_no_copy(worker, store, tmp_path):
    number = submit(store, b"name,colour\nSealed Bridge,red\n")
    worker.until(number, "failed")
    assert store.trainings.get(number).error.status == 422
    assert not [file for file in tmp_path.iterdir() if b"Sealed Bridge,red" in file.read_bytes()]


def test_a_file_over_the_limit_of_uploads_is_refused_before_any_training(store):
    submit(store, b"a,b\n" + b"1,2\n" * 1_000_001)
    with pytest.raises(TooLarge, match="2,000,000"):
        copy_context().run(run, store, store.trainings.claim(), lambda step, share: None)


def test_a_job_that_hangs_fails_and_the_next_begins(worker, store, monkeypatch):
    hung, waiting = submit(store, name="a"), submit(store)
    worker.until(hung, "running")
    [process] = eventually(job_processes)
    process.suspend()
    monkeypatch.setattr(app, "SILENCE_SECONDS", 0.2)
    worker.until(waiting, "running")
    assert ("no progress" in store.trainings.get(hung).error.detail, process.is_running()) == (True, False)


def test_a_job_that_loses_the_database_begins_again_once_it_is_back(new_postgres):
    url = sqlalchemy.make_url(new_postgres())
    with Relay(url.port) as relay:
        address = url.set(port=relay.port).render_as_string(hide_password=False)
        with closing(Store.open(address)) as store, ExitStack() as cleanup:
            worker, number = Worker(store, address), submit(store)
            cleanup.callback(worker.stop)
            worker.tick()
            [first] = eventually(job_processes)
            relay.cut()
            eventually(lambda: not first.is_running())
            with pytest.raises(Unavailable):
                worker.tick()
            relay.targets = [url.port]
            assert eventually(lambda: worker.tick() or job_processes()) != [first]
            assert (store.trainings.get(number).state, store.trainings.get(number).error) == ("running", None)


def test_a_child_watches_its_parent_without_occupying_standard_input():
    """On Windows, loading NumPy would wait for that read to end."""
    script = """
import os, threading, time
from bidwright.serving.supervisor import wait_for_parent_to_leave
watcher = threading.Thread(target=wait_for_parent_to_leave)
watcher.start()
for _ in range(500):
    if is_free := os.path.samestat(os.fstat(0), os.stat(os.devnull)):
        break
    time.sleep(0.01)
print(is_free, watcher.is_alive(), flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().split() == [b"True", b"True"]
        child.stdin.close()
        assert child.wait(30) == 0


@pytest.mark.parametrize("remedy", ["import", "promote", "train", "restart"])
def test_a_damaged_model_stops_no_other_and_each_advised_remedy_works(remedy, cli, store, settings, serve, monkeypatch):
    exported, name = ROOT / "tests/released/0.2.0/our-works.bwmodel", "our-works"
    monkeypatch.setattr(models, "RETRY_SECONDS", 0)
    cli("models", "import", exported)
    if remedy == "restart":
        name = "taipei-buildings"
    service = create_app(settings)
    if remedy == "promote":
        store.registry.add(name, store.registry.load(name).bundle)
    corrupt(store, name, 1)
    client = serve(service)

    def estimate(model):
        return client.post("/v1/duration/estimate", json={"model": model, "projects": [{"inputs": {}}]})

    assert (client.get("/readyz").status_code, estimate("us-military-construction").status_code) == (200, 200)
    assert remedy in estimate(name).json()["detail"].lower()
    if remedy == "import":
        cli("models", "import", exported)
    elif remedy == "restart":
        create_app(settings)
    else:
        if remedy == "train":
            client.post("/v1/trainings", data={"name": name, "as_of": AS_OF}, files={"file": PAST.read_bytes()})
            copy_context().run(run, store, store.trainings.claim(), lambda step, share: None)
        assert client.post(f"/v1/models/{name}/promote", json={"version": 2}).status_code == 200
    eventually(lambda: estimate(name).status_code == 200, 10)


def test_without_pytorch_the_trainer_gives_the_command_that_adds_it(cli, monkeypatch):
    monkeypatch.setattr(trainer, "find_spec", lambda name: None)
    assert "pip install '.[train]'" in cli("serve", "trainer").stderr
