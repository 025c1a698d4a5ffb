"""The trainer and its jobs. A whole training through the gateway is in tests/manual, as the integrator's page."""

from contextlib import closing

import psutil
import pytest

from bidwright import trainer
from bidwright.client import Conflict, InvalidInput
from bidwright.duration import workflows
from bidwright.schemas.base import Upload
from bidwright.schemas.trainings import TrainingOptions
from bidwright.store.trainings import Job
from bidwright.trainer.app import Worker
from bidwright.trainer.job import run
from tests.support.processes import EXAMPLES, ROOT, eventually

pytestmark = pytest.mark.slow

PAST = EXAMPLES / "projects-simulated.csv"
AS_OF = "2026-06-30"


def test_a_job_with_no_file_retrains_on_the_records(cli, store):
    cli("selector", "record", EXAMPLES / "selector-outcomes-simulated.json")
    cli("models", "import", ROOT / "tests/released/0.1.0/our-works.bwmodel")
    steps, number = [], store.trainings.submit(Job(TrainingOptions(name="selector", promote=False))).id
    run(store, store.trainings.claim(), lambda step, share: steps.append(step))
    done = store.trainings.get(number)
    assert (done.state, done.version, done.promotion.live_version) == ("done", 2, 1)
    assert (done.card.projects, bool(steps)) == (len(store.records.current("selector")), True)

    store.trainings.submit(Job(TrainingOptions(name="our-works")))
    with pytest.raises(InvalidInput, match="No project is recorded"):
        run(store, store.trainings.claim(), lambda step, share: None)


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
        run(store, store.trainings.claim(), lambda step, share: None)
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


def test_without_pytorch_the_trainer_gives_the_command_that_adds_it(cli, monkeypatch):
    monkeypatch.setattr(trainer, "find_spec", lambda name: None)
    assert "pip install '.[train]'" in cli("serve", "trainer").stderr
