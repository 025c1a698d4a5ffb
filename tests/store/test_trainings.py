from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from bidwright.schemas.base import Upload
from bidwright.schemas.errors import Conflict, InvalidInput, NotFound, Unavailable
from bidwright.schemas.trainings import TrainingOptions, TrainingResult
from bidwright.store import trainings
from bidwright.store.tables import trainings as table
from bidwright.store.trainings import Job
from tests.support.bundles import bundle
from tests.support.records import recording


def job(name="schools"):
    return Job(TrainingOptions(name=name), Upload("past.csv", b"sealed figures"), Upload("map.json", b"{}"))


def test_trainers_never_share_a_job_or_a_model(store):
    store.registry.add("a", bundle())
    for name in ("a", "a", "b", "c"):
        store.trainings.submit(job(name))
    with ThreadPoolExecutor(8) as threads:
        claims = list(filter(None, threads.map(lambda _: store.trainings.claim(), range(8))))
    assert sorted((store.trainings.job(claim) for claim in claims), key=str) == [job("a"), job("b"), job("c")]
    assert [each.state for each in store.trainings.latest("a").trainings] == ["queued", "running"]


@pytest.mark.parametrize("state", ["done", "failed", "cancelled"])
def test_the_upload_is_deleted_however_the_job_ends(store, state):
    number, claim = store.trainings.submit(job()).id, store.trainings.claim()
    {
        "done": lambda: store.trainings.finish(claim, TrainingResult(version=1)),
        "failed": lambda: store.trainings.fail(claim, InvalidInput("No.")),
        "cancelled": lambda: store.trainings.cancel(number),
    }[state]()
    assert not store.trainings.renew(claim, "Too late", 0.5)
    assert store.trainings.get(number).state == state
    with store.database.reading() as connection:
        assert connection.execute(sa.select(table.c.file, table.c["columns"])).all() == [(None, None)]


def test_a_job_that_is_cancelled_at_the_last_moment_stores_nothing(store):
    number, claim = store.trainings.submit(job()).id, store.trainings.claim()
    store.trainings.cancel(number)
    with pytest.raises(Conflict), store.database.one_transaction():
        store.registry.add("schools", bundle(), record=recording(store, "schools", {"1": {"a": 1}}))
        assert store.registry.load("schools").info.live
        store.trainings.finish(claim, TrainingResult(version=1))
    assert (store.registry.versions(), store.records.current("schools")) == ([], [])


def test_the_job_of_a_dead_trainer_is_taken_up_again_but_not_for_ever(store, monkeypatch, caplog):
    monkeypatch.setattr(trainings, "CLAIM_SECONDS", -5)
    number = store.trainings.submit(job()).id
    first, second = store.trainings.claim(), store.trainings.claim()
    assert [store.trainings.renew(claim, "Fitting", 0.5) for claim in (first, second)] == [False, True]
    assert (bool(store.trainings.claim()), store.trainings.claim()) == (True, None)
    assert "died 3 times" in store.trainings.get(number).error.detail
    assert [each.levelname for each in caplog.records if "abandoned" in each.message] == ["ERROR"] * 3


def test_a_job_that_lost_the_database_is_taken_up_again_but_not_for_ever(store):
    number, states = store.trainings.submit(job()).id, []
    for _ in range(3):
        store.trainings.fail(store.trainings.claim(), Unavailable("The disk is full."))
        states.append(store.trainings.get(number).state)
    assert (states, store.trainings.get(number).error.detail) == (["queued", "queued", "failed"], "The disk is full.")


def test_the_queue_and_its_history_are_bounded(store, monkeypatch):
    monkeypatch.setattr(trainings, "MAX_UNFINISHED", 2)
    monkeypatch.setattr(trainings, "MAX_KEPT", 2)
    waiting = store.trainings.submit(job("roads"))
    for _ in range(3):
        store.trainings.cancel(store.trainings.submit(job()).id)
    store.trainings.submit(job())
    with pytest.raises(Unavailable, match="2 trainings are waiting"):
        store.trainings.submit(job())
    assert store.trainings.get(waiting.id) == waiting
    with pytest.raises(NotFound):
        store.trainings.get(waiting.id + 1)
