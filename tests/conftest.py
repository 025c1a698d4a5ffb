import os
import shutil
import socket
import threading
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

# Tests run side by side, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import httpx
import hypothesis
import psycopg
import pytest
import sqlalchemy
import uvicorn
from click.testing import CliRunner

from bidwright.serving.settings import Settings
from bidwright.serving.wire import Connection
from bidwright.store.store import Store
from tests.support.processes import ROOT, eventually, serving

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")

DATA = Path(os.environ.get("DATA") or ROOT.parent / "shared" / "data")
POSTGRES = os.environ.get("TEST_POSTGRES_URL")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    """The path of a program that a test needs. Debian keeps some in a folder that is not on a user's PATH."""
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or skip_outside_ci(f"{name} is not installed.")


@pytest.fixture(scope="session")
def data_folder():
    if not (DATA / "taipei-buildings.csv").exists():
        skip_outside_ci("The real project tables are not here: set DATA to their folder.")
    return DATA


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path, tmp_path_factory):
    """No test sees the developer's settings or database."""
    for name in [name for name in os.environ if name.startswith("BIDWRIGHT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", f"sqlite:///{tmp_path / 'bidwright.db'}")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))


@pytest.fixture
def settings():
    return Settings()


@pytest.fixture
def store(settings):
    with closing(Store.open(settings.database)) as opened:
        yield opened


@pytest.fixture
def serve():
    """Put an app on a real loopback socket, in a thread, and get a client of it."""
    with ExitStack() as cleanup:

        def start(app):
            listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            config = uvicorn.Config(
                app, http=Connection, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2
            )
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(setattr, server, "should_exit", True)
            eventually(lambda: server.started or not thread.is_alive())
            return cleanup.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))

        yield start


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """A client of the gateway of one `bidwright serve`, shared by all tests."""
    with serving(tmp_path_factory.mktemp("stack")) as server, server.client() as client:
        yield client


@pytest.fixture
def cli():
    from bidwright.cli.main import bidwright

    def invoke(*arguments):
        return CliRunner().invoke(bidwright, [str(each) for each in arguments], catch_exceptions=False)

    return invoke


@pytest.fixture
def new_postgres():
    """Makes empty PostgreSQL databases, and gives the URL of each."""
    server = POSTGRES or skip_outside_ci(
        "No PostgreSQL: set TEST_POSTGRES_URL to a server where tests may make databases."
    )
    url = sqlalchemy.make_url(server)
    with psycopg.connect(server, autocommit=True) as connection, ExitStack() as cleanup:

        def create(options=""):
            name = f"bidwright_test_{uuid.uuid4().hex}"
            connection.execute(f"CREATE DATABASE {name} {options}")
            cleanup.callback(connection.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return url.set(database=name).render_as_string(hide_password=False)

        yield create


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, settings):
    """An empty database of each kind."""
    return settings.database if request.param == "sqlite" else request.getfixturevalue("new_postgres")()
