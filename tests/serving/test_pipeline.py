import gzip
import json
import logging
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.resources import files

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bidwright.schemas.errors import Unavailable
from bidwright.serving.monitoring import JsonFormatter
from bidwright.serving.settings import Settings
from tests.support.echo import PATH, Echo
from tests.support.load import post_head
from tests.support.processes import eventually

JSON = {"content-type": "application/json"}


@pytest.fixture
def echo(settings):
    return Echo(settings)


@pytest.fixture
def client(serve, echo):
    return serve(echo.app)


def samples(client):
    return [each for family in text_string_to_metric_families(client.get("/metrics").text) for each in family.samples]


@pytest.mark.parametrize(
    ("body", "status", "field", "cause"),
    [
        ('{"x": 1', 400, "body", "Invalid JSON"),
        ("", 400, "body", "Invalid JSON"),
        (b'{"x": 1, "note": "\xff"}', 400, "body", "Invalid JSON"),
        ("[]", 422, "body", "object"),
        ('{"x": 1, "y": 2}', 422, "y", "Unknown field"),
        ('{"x": NaN}', 422, "x", "finite"),
        ('{"x": -Infinity}', 422, "x", "finite"),
        ('{"x": 1e999}', 422, "x", "finite"),
        ('{"x": "NaN"}', 422, "x", "number"),
        ('{"x": true}', 422, "x", "number"),
        ('{"x": ' + "[" * 5000, 422, "body", "nested"),
    ],
    ids=range(11),
)
def test_bad_input_gets_a_problem_that_names_the_cause(client, body, status, field, cause):
    response = client.post(PATH, content=body, headers=JSON)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    [error] = response.json()["errors"]
    assert error["field"] == field
    assert cause in error["message"]


def test_unknown_routes_and_methods_are_problems_too(client):
    assert client.get("/v1/nothing").json()["status"] == 404
    assert (client.get(PATH).json()["status"], client.get(PATH).headers["allow"]) == (405, "POST")


def test_replies_with_no_body_or_in_many_parts_arrive_whole_and_in_order(client):
    body = b'{"x": 5}'
    with socket.create_connection(("127.0.0.1", client.base_url.port), 10) as caller, caller.makefile("rb") as replies:
        caller.sendall(post_head(PATH, body).replace(b"host:", b"expect: 100-continue\r\nhost:"))
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        caller.sendall(body)
        assert b'{"x":5.0,' in replies.read()
    assert client.head("/healthz").status_code == 200
    script = files("fastapi_swagger.resources") / "swagger-ui-bundle.js"
    assert client.get("/docs/swagger-ui-bundle.js").content == script.read_bytes()


def test_not_ready_is_503_while_alive_is_200(serve, settings):
    def ready():
        raise Unavailable("No model.")

    client = serve(Echo(settings, ready=ready).app)
    assert (client.get("/readyz").status_code, client.get("/healthz").status_code) == (503, 200)


def test_a_body_at_the_limit_passes_and_one_byte_more_does_not(serve):
    client = serve(Echo(Settings(max_body_bytes=100_000)).app)
    body = b'{"x": 1}'.ljust(100_000)
    for _ in range(6):  # More than can be held at once, so each must have been released.
        assert client.post(PATH, content=body, headers=JSON).status_code == 200
    for content in (body + b" ", iter([body, b" "])):
        refused = client.post(PATH, content=content, headers=JSON)
        assert (refused.status_code, "100,000" in refused.text) == (413, True)


@pytest.mark.parametrize("body", [b"{}," * 400_001, b"0," * 3_000_001], ids=["objects", "values"])
def test_json_that_would_swell_in_memory_is_refused_unparsed(client, body):
    assert client.post(PATH, content=b'{"x": [%s0]}' % body, headers=JSON).status_code == 413


@pytest.mark.parametrize("limit", ["max_queued", "max_requests"])
def test_work_past_the_limit_is_refused_at_once_and_the_rest_is_answered(serve, limit):
    echo = Echo(Settings(**{limit: 3}))
    client = serve(echo.app)
    with ThreadPoolExecutor(4) as threads:
        calls = [threads.submit(client.post, PATH, json={"x": 1, "hold": True}) for _ in range(4)]
        refused = next(as_completed(calls)).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/healthz").status_code == 200
        echo.release.set()
    assert sorted(call.result().status_code for call in calls) == [200, 200, 200, 503]
    assert client.post(PATH, json={"x": 1}).status_code == 200


def test_quick_requests_are_answered_beside_long_work(client, echo):
    with ThreadPoolExecutor(1) as threads:
        held = threads.submit(client.post, PATH, json={"x": 1, "hold": True})
        assert [client.post(PATH, json={"x": 2}).json()["x"] for _ in range(20)] == [2] * 20
        assert not held.done()
        echo.release.set()


def test_callers_in_one_batch_get_their_own_answers_whatever_the_others_do(client, echo):
    def burst(bad):
        callers = {x: socket.create_connection(("127.0.0.1", client.base_url.port)) for x in [*bad, *range(30)]}
        for x, caller in callers.items():
            body = json.dumps({"x": x}).encode()
            caller.sendall(post_head(PATH, body) + body)
        callers.pop(7).close()
        for x, caller in callers.items():
            with caller, caller.makefile("rb") as reply:
                answer = json.loads(reply.read().partition(b"\r\n\r\n")[2])
            assert answer["status"] == 422 if x < 0 else answer["x"] == x
        return len(echo.batches) > 10

    eventually(lambda: burst([]) & burst([-1, -2]))


def test_a_request_id_is_kept_if_it_is_harmless_and_else_made(client):
    def returned(sent):
        return client.post(PATH, json={"x": 1}, headers={"x-request-id": sent}).headers["x-request-id"]

    assert returned("agency-42") == "agency-42"
    made = {returned('", "level": "forged') for _ in range(2)}
    assert len(made) == 2
    assert not any("forged" in each for each in made)


def test_each_series_appears_once_and_counts_exactly(client):
    for _ in range(7):
        client.post(PATH, json={"x": 1})
    client.get("/v1/typed-by-a-caller")
    found = samples(client)
    assert len({(each.name, *each.labels.items()) for each in found}) == len(found)
    counted = {each.labels["route"]: each.value for each in found if each.name == "bidwright_requests_total"}
    assert counted == {PATH: 7, "unmatched": 1}
    [answers] = [each for each in found if each.name == "bidwright_model_answers_total"]
    assert (answers.labels, answers.value) == ({"model": "echo", "version": "3"}, 7)


def test_a_crash_is_a_problem_and_its_log_quotes_no_input(client, caplog):
    caplog.handler.setFormatter(JsonFormatter("duration"))
    with caplog.at_level(logging.ERROR):
        response = client.post(PATH, json={"x": 1, "note": "crash on my sealed bid"})
    line = json.loads(caplog.text)
    assert (response.json()["status"], line["error"]) == (500, "KeyError")
    assert line["request_id"] == response.headers["x-request-id"]
    assert "sealed" not in caplog.text + response.text


def test_a_crash_in_an_ordinary_route_is_a_problem_too(serve, echo):
    echo.app.get("/v1/broken")(lambda: 1 / 0)
    assert serve(echo.app).get("/v1/broken").json()["status"] == 500


def test_a_path_prefix_works_whether_or_not_the_proxy_strips_it(serve):
    client = serve(Echo(Settings(root_path="/bidwright")).app)
    assert [client.post(prefix + PATH, json={"x": 1}).status_code for prefix in ("", "/bidwright")] == [200, 200]
    assert client.get("/bidwright/openapi.json").json()["servers"] == [{"url": "/bidwright"}]
    assert "'/bidwright/openapi.json'" in client.get("/docs").text


def test_the_docs_page_needs_no_other_host(client):
    assert "//" not in client.get("/docs").text.replace("<!-- `SwaggerUIBundle` is now available on the page -->", "")
    assert "SwaggerUIBundle" in client.get("/docs/swagger-ui-bundle.js").text


def test_a_compressed_body_is_inflated_within_the_limit(serve):
    client = serve(Echo(Settings(max_body_bytes=3_000_000)).app)

    def status(content, encoding="gzip"):
        return client.post(PATH, content=content, headers=JSON | {"content-encoding": encoding}).status_code

    body = b'{"x": 1}'.rjust(3_000_000)
    packed = gzip.compress(body)
    assert [status(packed), status(iter([packed[:9], packed[9:]])), status(zlib.compress(body), "deflate")] == [200] * 3
    assert [status(packed, "x-gzip"), status(body, "")] == [200] * 2
    assert [status(gzip.compress(body + b" ")), status(packed, "br")] == [413, 415]
    assert [status(each) for each in (packed[:-9], packed + b"more", b'{"x": 1}', b"")] == [400] * 4


def test_an_offer_to_change_protocol_costs_no_request_on_its_connection(client):
    body = b'{"x": 5}'
    last = post_head(PATH, body).replace(b"close", b"close, upgrade\r\nupgrade: h2c") + body
    with socket.create_connection(("127.0.0.1", client.base_url.port), 10) as caller, caller.makefile("rb") as replies:
        caller.sendall(
            post_head(PATH, body).replace(b"close", b"keep-alive") + body + last.replace(b"close, ", b"") + last
        )
        assert replies.read().count(b'{"x":5.0,') == 3
