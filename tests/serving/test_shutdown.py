import socket
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
import uvicorn

from bidwright.serving import wire
from bidwright.serving.supervisor import is_alive
from tests.support.echo import PATH, Echo
from tests.support.processes import eventually


def post(caller):
    caller.request("POST", PATH, '{"x": 1}', {"content-type": "application/json"})
    with caller.getresponse() as response:
        response.read()
        return response.status, response.getheader("connection")


@pytest.fixture
def stopping(settings):
    """Gives a server that has been told to stop, and a caller whose connection was open and idle by then."""
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(HTTPConnection(*listener.getsockname())) as caller:
        options = {"http": wire.Connection, "ws": "none", "log_config": None, "timeout_keep_alive": 300}
        server = uvicorn.Server(uvicorn.Config(Echo(settings).app, **options))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)

        def stop():
            thread.start()
            assert post(caller) == (200, None)
            server.should_exit = True
            eventually(lambda: not is_alive(caller.host, caller.port))
            return thread, caller

        yield stop


def test_a_request_on_an_open_connection_is_still_answered(stopping, monkeypatch):
    monkeypatch.setattr(wire, "LINGER_SECONDS", 60)
    thread, caller = stopping()
    assert post(caller) == (200, "close")
    thread.join(30)
    assert not thread.is_alive()


def test_a_connection_that_stays_idle_is_closed(stopping):
    thread, caller = stopping()
    thread.join(30)
    assert not thread.is_alive()
    assert caller.sock.recv(1) == b""
