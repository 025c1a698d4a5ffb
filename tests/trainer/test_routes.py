"""The routes for training, versions and withdrawn records, through the gateway, with no trainer running."""

import json

import pytest

from bidwright.client import Client, Conflict, Forbidden, InvalidInput, NotFound
from bidwright.duration.app import create_app as duration
from bidwright.gateway.app import create_app as gateway
from bidwright.selector.app import create_app as selector
from bidwright.serving.credentials import new_key
from bidwright.serving.settings import Settings
from bidwright.store.backup import backup, restore
from tests.support.bundles import corrupt
from tests.support.processes import EXAMPLES, eventually

SECRET, ENTRY = new_key("planner", ("score", "record", "train"))
OLD_SECRET, OLD_ENTRY = new_key("office", ("score", "record"))
STARTER = "taipei-buildings"
FILE = {"file": ("past.csv", b"a,b")}


@pytest.fixture
def http(serve):
    common = {"api_keys": f"{ENTRY},{OLD_ENTRY}", "log_requests": False}
    urls = {
        f"{name}_url": str(serve(app(Settings(**common))).base_url)
        for name, app in {"duration": duration, "selector": selector}.items()
    }
    client = serve(gateway(Settings(workbench=False, **common, **urls)))
    client.headers["authorization"] = f"Bearer {SECRET}"
    return client


@pytest.fixture
def client(http):
    with Client(str(http.base_url), key=SECRET) as opened:
        yield opened


def test_a_key_of_before_can_neither_train_nor_promote(http):
    with Client(str(http.base_url), key=OLD_SECRET) as old:
        assert old.versions(STARTER).rollback_to is None
        attempts = [
            old.trainings,
            lambda: old.train("selector"),
            lambda: old.training(1),
            lambda: old.cancel_training(1),
        ]
        attempts += [lambda: old.promote(STARTER, 1), lambda: old.rollback("selector"), lambda: old.columns(__file__)]
        attempts += [lambda: old.rename_model("a", "b"), lambda: old.delete_model("a")]
        for attempt in attempts:
            with pytest.raises(Forbidden, match="'train'"):
                attempt()


def test_a_job_waits_for_a_trainer_and_slips_are_refused_at_once(http, client, store):
    slips = [
        ({"data": {"name": "Our Works"}, "files": FILE}, 422, "name"),
        ({"files": FILE}, 422, "name"),
        ({"data": {"name": STARTER}, "files": FILE}, 422, "name"),
        ({"data": {"name": "roads"}}, 404, "model"),
        ({"data": {"name": "roads", "file": "past.csv"}}, 422, "file"),
        ({"data": {"name": "roads", "columns": "{}"}}, 422, "file"),
        ({"data": {"name": "roads"}, "files": {"table": FILE["file"]}}, 422, "table"),
        ({"data": {"name": "roads", "as_of": "30/06/2026"}, "files": FILE}, 422, "as_of"),
        ({"data": {"name": "selector"}, "files": FILE}, 422, "file"),
        ({"json": {"name": "selector"}}, 415, "Content-Type"),
        ({"content": b"--", "headers": {"content-type": "multipart/form-data"}}, 400, "body"),
    ]
    for request, status, field in slips:
        response = http.post("/v1/trainings", **request)
        assert (response.status_code, response.json()["errors"][0]["field"]) == (status, field), request

    started = http.post("/v1/trainings", data={"name": "roads", "as_of": "", "columns": "{}"}, files=FILE)
    listed = client.trainings()
    assert (started.status_code, listed.trainer_running) == (202, False)
    assert [(each.id, each.state, each.file) for each in listed.trainings] == [
        (started.json()["id"], "queued", "past.csv")
    ]
    job = store.trainings.job(store.trainings.claim())
    assert (job.file, job.columns) == (FILE["file"], ("columns.json", b"{}"))
    assert client.cancel_training(started.json()["id"]).state == "cancelled"


def test_a_promotion_is_served_at_once_and_a_damaged_version_is_not(http, client, store):
    for name, card in {STARTER: lambda: client.duration_model(STARTER), "selector": client.selector_model}.items():
        for _ in range(2):
            store.registry.add(name, store.registry.load(name).bundle)
        corrupt(store, name, 3)
        assert (client.promote(name, 2).rollback_to, card().version) == (1, 2)
        assert "Version 3" in http.post(f"/v1/models/{name}/promote", json={"version": 3}).json()["detail"]
        assert [each["live"] for each in http.post(f"/v1/models/{name}/rollback").json()["versions"]] == [
            True,
            False,
            False,
        ]
        assert card().version == 1
    assert http.get(f"/v2/models/{STARTER}/versions/3/ready").status_code == 503


def test_a_model_answers_under_its_new_name_at_once_and_not_after_its_deletion(client, store):
    store.registry.add("roads", store.registry.load(STARTER).bundle)
    assert [each.name for each in client.rename_model("roads", "streets").versions] == ["streets"]
    assert client.duration_model("streets").name == "streets"
    client.delete_model("streets")
    assert {each.name for each in client.duration_models().models} == {STARTER, "us-military-construction"}
    for attempt in (lambda: client.delete_model("selector"), lambda: client.rename_model("selector", "ours")):
        with pytest.raises(InvalidInput, match="comes with Bidwright"):
            attempt()


def test_a_running_service_forgets_what_is_withdrawn_erased_or_restored_away(client, store, tmp_path):
    def outcomes_known():
        return client.selector_model().since_training.get("overall_satisfaction", None)

    def settles_at(count):
        return eventually(lambda: getattr(outcomes_known(), "projects", 0) == count, 10)

    backup(store.database, tmp_path / "empty.bwdb")
    batch = json.loads((EXAMPLES / "selector-outcomes-simulated.json").read_bytes())
    first, count = batch["projects"][0]["id"], client.record_selector_outcomes(batch).added
    client.withdraw("selector", first)
    assert client.record_selector_outcomes(batch).withdrawn == 1
    assert [each.id for each in client.records("selector", first.upper(), withdrawn=True)] == [first]
    client.reinstate("selector", first)
    with pytest.raises(Conflict):
        client.reinstate("selector", first)
    assert len(client.history("selector", first)) == 3
    assert settles_at(count)
    client.erase("selector", first)
    with pytest.raises(NotFound):
        client.history("selector", first)
    assert settles_at(count - 1)
    restore(store, tmp_path / "empty.bwdb", replace=True)
    assert settles_at(0)
