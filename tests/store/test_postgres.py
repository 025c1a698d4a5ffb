"""PostgreSQL as agencies really run it: behind a pooler, in an old encoding, or at the end of a slow link."""

import os
import subprocess
from contextlib import closing

import psycopg
import pytest
import sqlalchemy

from bidwright.schemas.errors import Unavailable
from bidwright.serving.supervisor import free_ports
from bidwright.store import postgres
from bidwright.store.bundle import Bundle
from bidwright.store.store import Store
from tests.conftest import program
from tests.support.processes import eventually
from tests.support.records import put
from tests.support.relay import Relay


def on_port(url, port):
    return sqlalchemy.make_url(url).set(port=port).render_as_string(hide_password=False)


@pytest.fixture
def pooled(new_postgres, tmp_path):
    """One server connection for all, so that each client meets whatever another has left on it."""
    url, [port] = sqlalchemy.make_url(new_postgres()), free_ports(1)
    password = f"password={url.password}" if url.password else ""
    (tmp_path / "pgbouncer.ini").write_text(f"""
[databases]
* = host={url.host} port={url.port or 5432} user={url.username} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
""")
    not_as_root = ["--user=nobody"] if os.geteuid() == 0 else []
    log = tmp_path / "pgbouncer.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([program("pgbouncer"), *not_as_root, tmp_path / "pgbouncer.ini"], stderr=output) as pooler,
    ):
        try:
            eventually(lambda: "process up" in log.read_text(), 20)
            yield on_port(url, port)
        finally:
            pooler.kill()


def test_two_processes_share_pgbouncer_in_transaction_mode(pooled):
    with closing(Store.open(pooled)) as first, closing(Store.open(pooled)) as second:
        for turn, store in enumerate([first, second] * 8):
            put(store, "m", {f"{turn}-{row}": {"n": row} for row in range(10)})
            assert len(store.records.current("m")) == 10 * (turn + 1)


def test_a_database_in_sql_ascii_keeps_any_text(new_postgres):
    url, longest_id = new_postgres("ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0"), "校" * 200
    with psycopg.connect(url) as connection:
        assert connection.info.parameter_status("server_encoding") == "SQL_ASCII"
    with closing(Store.open(url)) as store:
        put(store, "m", {longest_id: {"use": "école"}})
        assert [(each.id, each.project) for each in store.records.current("m")] == [(longest_id, {"use": "école"})]


@pytest.mark.slow
def test_a_slow_link_may_take_its_time_but_a_silent_one_may_not(new_postgres, monkeypatch):
    url = new_postgres()
    with Relay(sqlalchemy.make_url(url).port or 5432) as link, closing(Store.open(on_port(url, link.port))) as store:
        model = Bundle("duration", {}, {}, {"model": os.urandom(2**20)})
        store.registry.add("m", model)
        monkeypatch.setattr(postgres, "SILENCE_SECONDS", 1)
        link.bytes_a_second = 2**20
        assert store.registry.load("m").bundle == model
        assert put(store, "m", {str(row): {"note": "x" * 1000} for row in range(1500)}).added == 1500
        link.frozen = True
        with pytest.raises(Unavailable):
            store.records.current("m")


def test_an_error_gives_the_cause_but_not_the_address(new_postgres):
    url, [closed] = sqlalchemy.make_url(new_postgres()), free_ports(1)
    for wrong, cause in [(url.set(port=closed), "refused"), (url.set(database="sealed"), "does not exist")]:
        with pytest.raises(Unavailable, match=cause) as raised:
            Store.open(wrong.render_as_string(hide_password=False))
        said = raised.value.problem().model_dump_json()
        assert [part for part in (wrong.host, str(wrong.port), wrong.database) if part in said] == []
