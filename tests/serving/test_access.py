import re
from importlib import import_module

import pytest

from bidwright.serving.credentials import new_key
from bidwright.serving.settings import Settings
from tests.support.echo import PATH, Echo

SCORER, SCORER_ENTRY = new_key("procurement", ("score",))
ROTATED, ROTATED_ENTRY = new_key("procurement", ("score",))
RECORDER, RECORDER_ENTRY = new_key("office", ("record",))
KEYS = f"{SCORER_ENTRY},{ROTATED_ENTRY}\n{RECORDER_ENTRY}"
OPEN = {"/healthz", "/readyz", "/v2/health/live", "/v2/health/ready"}


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


@pytest.fixture
def guarded(serve):
    return serve(Echo(Settings(api_keys=KEYS)).app)


@pytest.mark.parametrize("service", ["gateway", "selector", "contractor_bfpm", "duration"])
def test_every_route_but_health_wants_a_key(serve, service):
    app = import_module(f"bidwright.{service}.app").create_app(Settings(api_keys=KEYS))
    client = serve(app)
    routes = [(method, route.path) for route in app.routes for method in route.methods if route.path not in OPEN]
    assert len(routes) > 6
    for method, path in routes:
        for headers in ({}, bearer("bw_guess"), bearer(SCORER_ENTRY.rpartition(":")[2]), {"accept": "text/html"}):
            response = client.request(method, re.sub(r"{.*?}", "1", path), json={}, headers=headers)
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), (method, path)
    assert client.get("/healthz").status_code == 200
    assert "unmatched" not in client.get("/metrics", headers=bearer(SCORER)).text


def test_two_keys_of_one_name_overlap(guarded):
    assert [guarded.post(PATH, json={"x": 1}, headers=bearer(key)).status_code for key in (SCORER, ROTATED)] == [
        200
    ] * 2


@pytest.mark.parametrize(
    ("secret", "method", "path"),
    [
        (RECORDER, "POST", PATH),
        (RECORDER, "POST", "/v2/models/m/infer"),
        (SCORER, "POST", "/v1/selector/outcomes"),
        (SCORER, "GET", "/v1/duration/outcomes"),
        (SCORER, "GET", "/v1/duration/%6Futcomes"),
        (SCORER, "DELETE", "/v1/selector/outcomes/7"),
    ],
    ids=range(6),
)
def test_a_key_does_only_what_its_scopes_allow(guarded, secret, method, path):
    response = guarded.request(method, path, json={}, headers=bearer(secret))
    assert (response.status_code, "lacks the scope" in response.text) == (403, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"content-type": "Application/JSON; charset=utf-8"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"origin": "https://page.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"content-type": "text/plain; application/json"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_without_keys_a_web_page_cannot_drive_the_api(serve, settings, headers, status):
    assert serve(Echo(settings).app).post(PATH, json={"x": 1}, headers=headers).status_code == status


def test_no_app_starts_beyond_loopback_without_keys(cli):
    result = cli("serve", "contractor-bfpm", "--host", "0.0.0.0")
    assert (result.exit_code, "bidwright keys new" in result.output) == (3, True)


@pytest.mark.parametrize("service", [["selector"], ["duration"], []])
def test_data_is_not_stored_in_the_default_file_beyond_loopback(cli, monkeypatch, service):
    monkeypatch.setenv("BIDWRIGHT_API_KEYS", KEYS)
    monkeypatch.delenv("BIDWRIGHT_DATABASE_URL")
    result = cli("serve", *service, "--host", "0.0.0.0")
    assert (result.exit_code, "BIDWRIGHT_DATABASE_URL" in result.output) == (3, True)


def test_a_secret_pasted_into_the_settings_is_refused_and_not_printed(cli, monkeypatch):
    monkeypatch.setenv("BIDWRIGHT_API_KEYS", SCORER)
    result = cli("serve", "gateway")
    assert (result.exit_code, "Entry 1" in result.output, SCORER in result.output) == (3, True, False)


def test_a_new_key_opens_the_door_with_the_entry_printed_beside_it(cli, serve):
    printed = cli("keys", "new", "pilot").output
    secret, entry = re.search(r"bw_\S+", printed)[0], re.search(r"BIDWRIGHT_API_KEYS=(\S+)", printed)[1]
    assert secret not in entry
    assert serve(Echo(Settings(api_keys=entry)).app).post(PATH, json={"x": 1}, headers=bearer(secret)).is_success
