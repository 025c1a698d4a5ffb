"""Keys and groups that are limited to some models."""

import re
from importlib import import_module

import pytest

from bidwright.operations.caller import Caller, Grant
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import TrainingOptions
from bidwright.serving import credentials
from bidwright.serving.credentials import Credentials, new_key
from bidwright.serving.settings import Settings
from bidwright.store.trainings import Job

OURS, THEIRS = "taipei-buildings", "us-military-construction"
LIMITED, LIMITED_ENTRY = new_key("schools", credentials.SCOPES, ["taipei-*", "schools"])
WHOLE, WHOLE_ENTRY = new_key("office", credentials.SCOPES)
GROUPS = "*=score, School planners=record+train:taipei-*"
SINGLE_SIGN_ON = {"oidc_issuer": "https://id.example", "oidc_client_secret": "a secret", "oidc_groups": GROUPS}


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


@pytest.fixture
def service(serve):
    def start(name):
        settings = Settings(api_keys=f"{LIMITED_ENTRY},{WHOLE_ENTRY}", **SINGLE_SIGN_ON)
        client = serve(import_module(f"bidwright.{name}.app").create_app(settings))
        client.headers.update(bearer(LIMITED))
        return client

    return start


def requests_naming(document, model):
    """A request for each route of an OpenAPI document that names a model in its path, query, form or body."""
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            address = re.sub(r"{.*?}", "1", path.replace("{name}", model))
            query = {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
            media_type, content = next(iter(operation.get("requestBody", {}).get("content", {"": {}}).items()))
            schema = content.get("schema", {})
            schema = document["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema)
            if "{name}" in path:
                yield method, address, {"json": {}}
            elif named := query & {"model", "name"}:
                yield method, address, {"params": dict.fromkeys(named, model)}
            elif named := schema.get("properties", {}).keys() & {"model", "name"}:
                if media_type == "application/json":
                    yield method, address, {"json": schema["examples"][0] | {"model": model}}
                else:
                    yield method, address, {"data": dict.fromkeys(named, model), "files": {"file": ("a.csv", b"a")}}


@pytest.mark.slow
def test_every_route_that_names_a_model_refuses_another_whether_or_not_it_exists(service):
    duration = service("duration")
    document = duration.get("/openapi.json").json()
    for model in (THEIRS, "unheard-of"):
        requests = list(requests_naming(document, model))
        assert len(requests) >= 28
        for method, address, options in requests:
            refused = duration.request(method, address, **options)
            assert (refused.status_code, "taipei-*, schools" in refused.text) == (403, True), (method, address)
    for method, address, options in requests_naming(document, OURS):
        assert duration.request(method, address, **options).status_code != 403, (method, address)
    assert duration.get(f"/v1/duration/outcomes?model={OURS}&mod%65l={THEIRS}").status_code == 403
    assert duration.get("/metrics").status_code == 403


@pytest.mark.slow
def test_lists_hints_trainings_and_new_names_keep_to_a_keys_models(service, store):
    duration = service("duration")
    theirs, ours = (store.trainings.submit(Job(TrainingOptions(name=name))).id for name in (THEIRS, OURS))
    assert [each["id"] for each in duration.get("/v1/trainings").json()["trainings"]] == [ours]
    assert [duration.request(how, f"/v1/trainings/{theirs}").status_code for how in ("GET", "DELETE")] == [403, 403]
    assert [each["name"] for each in duration.get("/v1/duration/models").json()["models"]] == [OURS]
    unknown = duration.get("/v1/duration/models/schools")
    assert (unknown.status_code, OURS in unknown.text, THEIRS in unknown.text) == (404, True, False)
    assert duration.post(f"/v1/models/{OURS}/rename", json={"name": "roads"}).status_code == 403
    assert len(duration.get("/v1/duration/models", headers=bearer(WHOLE)).json()["models"]) == 2


def test_a_limited_key_may_ask_the_selector_but_not_reach_its_records_or_versions(service):
    selector = service("selector")
    assert selector.post("/v1/selector/assess", json={"answers": {}}).status_code == 200
    for address in ("/v1/selector/outcomes", "/v1/selector/imports", "/v1/models/selector/versions"):
        assert [selector.get(address, headers=bearer(key)).status_code for key in (LIMITED, WHOLE)] == [403, 200]


@pytest.mark.slow
def test_one_groups_scopes_do_not_reach_the_models_of_another(service):
    duration = service("duration")
    duration.headers.update(
        bearer(Credentials(Settings(**SINGLE_SIGN_ON)).new_pass("a@b", ["School planners"]).decode())
    )
    assert duration.post("/v1/duration/estimate", json={"model": THEIRS, "projects": [{"inputs": {}}]}).is_success
    assert duration.post("/v1/duration/portfolio", json={"model": THEIRS}).status_code == 403
    listed = [duration.get("/v1/duration/outcomes", params={"model": each}).status_code for each in (OURS, THEIRS)]
    assert listed == [200, 403]


def test_a_pass_counts_only_if_it_is_ours_and_fresh(monkeypatch):
    ours = Credentials(Settings(**SINGLE_SIGN_ON))
    others = Credentials(Settings(**SINGLE_SIGN_ON | {"oidc_client_secret": "another"}))
    without = Credentials(Settings(api_keys=WHOLE_ENTRY))
    assert ours.identify(ours.new_pass("a@b", [])) == Caller("a@b", (Grant(frozenset({"score"})),))
    assert ours.identify(others.new_pass("a@b", [])) is None
    assert without.identify(without.new_pass("a@b", [])) is None
    assert ours.identify(b"\xff.\xfe") is None
    monkeypatch.setattr(credentials, "PASS_SECONDS", -1)
    assert ours.identify(ours.new_pass("a@b", [])) is None


def test_the_command_prints_the_patterns_in_the_entry_and_refuses_a_bad_one(cli):
    assert re.search(
        r"=schools:score:\w{64}:a-\*\+b\n", cli("keys", "new", "schools", "--model=a-*", "--model=b").output
    )
    refused = cli("keys", "new", "schools", "--model", "Schools,roads")
    assert (refused.exit_code, "'schools-*'" in refused.output) == (3, True)


def test_single_sign_on_that_is_set_up_by_halves_is_refused(monkeypatch):
    monkeypatch.setenv("BIDWRIGHT_OIDC_ISSUER", "https://id.example")
    with pytest.raises(InvalidInput) as refusal:
        Settings.from_environment()
    assert [each.field.removeprefix("BIDWRIGHT_OIDC_") for each in refusal.value.errors] == [
        "CLIENT_ID",
        "CLIENT_SECRET",
        "GROUPS",
    ]
    with pytest.raises(InvalidInput, match="Entry 2"):
        Credentials(Settings(**SINGLE_SIGN_ON | {"oidc_groups": "a=score,b=admin"}))
