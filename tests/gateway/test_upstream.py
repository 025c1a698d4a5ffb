import asyncio
import json
import socket
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from bidwright.gateway.app import create_app
from bidwright.serving.credentials import new_key
from bidwright.serving.settings import Settings
from tests.conftest import program
from tests.support.echo import PATH, Echo
from tests.support.load import post_head
from tests.support.processes import eventually


@pytest.fixture
def pair(serve):
    """A gateway in front of one service whose answers the test can hold back."""

    def start(**settings):
        echo = Echo(Settings(api_keys=settings.get("api_keys", "")))
        echo.url = url = str(serve(echo.app).base_url)
        return echo, serve(create_app(Settings(duration_url=url, workbench=False, **settings)))

    return start


def test_one_deadline_decides_between_a_slow_answer_and_504(pair):
    echo, gateway = pair(deadline_seconds=0.3)
    late = gateway.post(PATH, json={"x": 1, "hold": True})
    assert (late.status_code, "0.3 s" in late.json()["detail"]) == (504, True)
    echo.release.set()

    echo, gateway = pair(deadline_seconds=30)
    with ThreadPoolExecutor(1) as threads:
        slow = threads.submit(gateway.post, PATH, json={"x": 1, "hold": True})
        with pytest.raises(TimeoutError):
            slow.result(0.6)
        echo.release.set()
    assert slow.result().status_code == 200


def test_more_cancelled_calls_than_the_pool_has_slots_leave_it_whole(pair):
    echo, gateway = pair(deadline_seconds=0.5, pool_size=2)
    with ThreadPoolExecutor(10) as threads:
        statuses = threads.map(lambda _: gateway.post(PATH, json={"x": 1, "hold": True}).status_code, range(10))
    assert set(statuses) == {504}
    assert eventually(lambda: gateway.post(PATH, json={"x": 2}).is_success, 10)
    echo.release.set()


def test_callers_that_hang_up_leave_the_pool_whole(pair):
    echo, gateway = pair(deadline_seconds=0.5, pool_size=2)
    body = b'{"x": 1, "hold": true}'
    for sent in (body, body[:5]) * 20:
        with socket.create_connection(("127.0.0.1", gateway.base_url.port)) as caller:
            caller.sendall(post_head(PATH, body) + sent)
    assert eventually(lambda: gateway.post(PATH, json={"x": 2}).is_success, 10)
    echo.release.set()


@pytest.mark.parametrize(("callers", "allowed"), [(20, {200}), (80, {200, 503})])
def test_a_burst_beyond_the_pool_is_answered_or_turned_away_and_then_all_is_well(pair, callers, allowed):
    _, gateway = pair(pool_size=4)

    async def burst():
        async with httpx.AsyncClient(base_url=gateway.base_url, trust_env=False, timeout=30) as client:
            return await asyncio.gather(*(client.post(PATH, json={"x": x}) for x in range(callers)))

    responses = asyncio.run(burst())
    assert set(Counter(each.status_code for each in responses)) <= allowed
    assert all(each.json()["x"] == x for x, each in enumerate(responses) if each.is_success)
    assert gateway.post(PATH, json={"x": 1}).status_code == 200


def test_the_callers_key_and_one_request_id_reach_the_service(pair, capfd):
    secret, entry = new_key("procurement", ("score",))
    _, gateway = pair(api_keys=entry)
    response = gateway.post(PATH, json={"x": 177072}, headers={"authorization": f"Bearer {secret}"})
    logged = []
    with suppress(AssertionError):
        eventually(lambda: logged.extend(capfd.readouterr().err.splitlines()) or len(logged) == 2, 5)
    assert response.json()["x"] == 177072
    assert [(response.headers["x-request-id"] in line, '"procurement"' in line) for line in logged] == [
        (True, True)
    ] * 2
    assert not any(secret in line or "177072" in line for line in logged)


def test_java_and_curl_are_answered_although_they_offer_http2(pair):
    echo, gateway = pair()
    urls, body = [f"{gateway.base_url}{PATH}", f"{echo.url}{PATH}"], '{"x": 7}'
    java = [program("java"), "-XX:TieredStopAtLevel=1", Path(__file__).with_name("Post.java"), body, *urls]
    curl = [program("curl"), "-s", "--noproxy", "*", "--http2", "-w", "\\n", "-H", "content-type: application/json"]
    commands = [java, [*curl, "-d", body, *urls], [*curl, "-H", "transfer-encoding: chunked", "-d", body, *urls]]
    answers = [line for command in commands for line in subprocess.check_output(command, timeout=120).splitlines()]
    assert [json.loads(each).get("x") for each in answers] == [7] * 8


@pytest.mark.parametrize(("method", "times"), [("DELETE", 1), ("GET", 3)])
def test_a_write_that_is_cut_off_is_not_sent_again(serve, method, times):
    seen = []

    def hang_up(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    seen.append(connection.recv(65536))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, args=(listener,), daemon=True).start()
        settings = Settings(selector_url=f"http://127.0.0.1:{listener.getsockname()[1]}", workbench=False)
        response = serve(create_app(settings)).request(method, "/v1/selector/outcomes/7")
    assert (response.status_code, len(seen)) == (503, times)
    assert ("may have been stored" in response.text) == (method == "DELETE")
