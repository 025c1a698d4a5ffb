import re
from contextlib import closing

import pytest

from bidwright.duration.service import DurationService
from bidwright.schemas.base import Upload
from bidwright.schemas.errors import Conflict, InvalidInput, NotFound
from bidwright.schemas.records import Promotion
from bidwright.schemas.trainings import TrainingOptions, TrainingResult
from bidwright.store import naming
from bidwright.store.store import Store
from bidwright.store.tables import metadata
from bidwright.store.trainings import Job
from tests.support.bundles import bundle
from tests.support.records import put


def job(name):
    return Job(TrainingOptions(name=name), Upload(f"{name}.csv", f"{name} uploaded".encode()))


def fill(store, name):
    """A model with two versions, a record, a training that is done and one that is running, whose claim is returned."""
    store.registry.add(name, bundle("a"))
    store.registry.add(name, bundle("b"), promote=True)
    put(store, name, {"1": {"title": f"{name} recorded"}})
    store.trainings.submit(job(name))
    promotion = Promotion(name=name, version=2, live_version=2, promoted=True, reason="")
    store.trainings.finish(store.trainings.claim(), TrainingResult(promotion=promotion))
    store.trainings.submit(job(name))
    return store.trainings.claim()


def rows_that_say(store, text):
    with store.database.reading() as connection:
        return [
            row for table in metadata.sorted_tables for row in connection.execute(table.select()) if text in str(row[:])
        ]


def test_projects_follow_a_model_to_its_new_name_and_so_does_what_an_undo_would_bring_back(store):
    fill(store, "schools")
    others = {"name": "schools", "inputs_set_aside/schools-2/cost": 1}
    project = store.projects.create("", others | {"duration/model": "schools"}, "", "Started")
    unchanged = store.projects.create("", others | {"duration/model": "schools-2"}, "", "Started")
    left = others | {"duration/model": "roads", "inputs_set_aside/schools/cost": 5}
    switched = store.projects.create("", others | {"duration/model": "schools"}, "", "Started")
    store.projects.change(switched, "", "Chose", lambda _: left)
    naming.rename(store.database, "schools", "colleges")
    assert [store.projects.get(each).fields for each in (project, unchanged, switched)] == [
        others | {"duration/model": "colleges"},
        others | {"duration/model": "schools-2"},
        others | {"duration/model": "roads", "inputs_set_aside/colleges/cost": 5},
    ]
    edits = {"duration/model": ["colleges", "roads"], "inputs_set_aside/colleges/cost": [None, 5]}
    assert store.projects.changes(switched)[0].edits == edits


def test_everything_follows_a_model_to_its_new_name(store):
    claim = fill(store, "schools")
    naming.rename(store.database, "schools", "colleges")
    assert rows_that_say(store, "'schools'") == rows_that_say(store, '"schools"') == []
    assert (store.registry.rollback("colleges").version, len(store.records.current("colleges"))) == (1, 1)
    assert [each.version for each in store.registry.live_changes("colleges")] == [1, 2, 1]
    assert not store.trainings.renew(claim, "Fitting", 0.5)
    assert store.trainings.job(store.trainings.claim()).options.name == "colleges"


def test_a_deleted_model_leaves_no_trace_and_costs_the_others_nothing(store, tmp_path):
    other = fill(store, "roads")
    claim = fill(store, "schools")
    naming.delete(store.database, "schools")
    assert {row.subject for row in rows_that_say(store, "schools")} == {"model schools"}  # the audit trail's
    assert not [file for file in tmp_path.iterdir() if re.search(b"(?<!model )schools", file.read_bytes())]
    assert not store.trainings.renew(claim, "Fitting", 0.5)
    assert (len(store.records.current("roads")), store.trainings.job(other)) == (1, job("roads"))
    assert (store.trainings.submit(job("schools")).id, store.registry.add("schools", bundle()).version) == (5, 1)


def test_a_command_that_began_earlier_cannot_bring_the_name_back(store, database_url):
    fill(store, "schools")
    with closing(Store.open(database_url)) as retraining:
        retraining.database.pin_generation()
        naming.delete(store.database, "schools")
        with pytest.raises(Conflict, match="deleted"):
            retraining.registry.add("schools", bundle())


def test_a_name_that_is_taken_built_in_or_unknown_is_refused(store):
    store.registry.seed("starter", bundle())
    store.registry.add("schools", bundle())
    store.trainings.submit(job("roads"))
    before = store.registry.versions()
    for old, new, refusal in [
        *(("schools", taken, Conflict) for taken in ("schools", "starter", "roads")),
        *(("schools", invalid, InvalidInput) for invalid in ("selector", "Our Schools")),
        *((built_in, "ours", InvalidInput) for built_in in ("starter", "selector")),
        ("school", "ours", NotFound),
    ]:
        with pytest.raises(refusal):
            naming.rename(store.database, old, new)
    with pytest.raises(InvalidInput, match="comes with Bidwright"):
        naming.delete(store.database, "starter")
    assert store.registry.versions() == before


def test_a_second_first_training_waits_for_no_trainer_to_be_refused(store):
    first = store.trainings.submit(job("schools"))
    with pytest.raises(Conflict, match="already being trained"):
        store.trainings.submit(job("schools"))
    store.trainings.cancel(first.id)
    assert store.trainings.submit(job("schools")).state == "queued"


@pytest.mark.parametrize(
    "take_back",
    [
        lambda store: naming.delete(store.database, "schools"),
        lambda store: naming.rename(store.database, "schools", "colleges"),
        lambda store: DurationService(store).ledger("schools").erase("1"),
    ],
    ids=["delete", "rename", "erase"],
)
def test_taking_back_one_models_data_stops_its_own_training_and_no_other(store, database_url, take_back):
    claim = fill(store, "roads")
    fill(store, "schools")
    with closing(Store.open(database_url)) as training:
        training.database.pin_generation()
        take_back(store)
        with pytest.raises(Conflict), training.database.one_transaction():
            training.registry.add("roads", bundle())
            training.registry.add("schools", bundle())
        with training.database.one_transaction():
            training.trainings.finish(claim, TrainingResult(version=training.registry.add("roads", bundle()).version))
    assert store.trainings.latest("roads").trainings[0].version == 3


def test_a_retraining_begins_again_without_a_project_that_is_erased(store):
    fill(store, "schools")
    store.trainings.cancel(2)
    number, claim = store.trainings.submit(Job(TrainingOptions(name="schools"))).id, store.trainings.claim()
    DurationService(store).ledger("schools").erase("1")
    assert (store.trainings.renew(claim, "Fitting", 0.5), store.trainings.get(number).state) == (False, "queued")
