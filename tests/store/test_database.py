import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from bidwright.schemas.errors import InvalidInput, Unavailable
from bidwright.store.backup import backup
from bidwright.store.database import MIGRATIONS, REVISION, Database, run_migrations
from bidwright.store.store import Store
from bidwright.store.tables import metadata
from tests.support.processes import ROOT
from tests.support.records import put

# Forked from one process, so that the imports are paid for once.
REPLICAS = """
import multiprocessing, sys
from bidwright.store.store import Store
from tests.support.bundles import bundle

def start():
    together.wait()
    Store.open(sys.argv[1]).registry.seed("starter", bundle())

forking = multiprocessing.get_context("fork")
together, replicas = forking.Barrier(4), [forking.Process(target=start) for _ in range(4)]
for replica in replicas:
    replica.start()
print([replica.join() or replica.exitcode for replica in replicas])
"""


def test_the_migrations_make_the_tables_that_the_code_expects(database_url):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    with closing(Database(database_url)) as database, database.writing() as connection:
        run_migrations(connection, REVISION)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_alembic_takes_a_new_database_to_be_up_to_date(store):
    with store.database.writing() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == REVISION
        run_migrations(connection, "head")


def test_replicas_start_and_migrate_at_once(database_url):
    command = [sys.executable, "-c", REPLICAS, database_url]
    assert subprocess.check_output(command, cwd=ROOT, text=True, timeout=60).strip() == "[0, 0, 0, 0]"
    with closing(Store.open(database_url)) as store:
        assert len(store.registry.versions()) == 1


def test_a_database_of_a_later_release_is_left_alone(store, database_url):
    with store.database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="later release"):
        Store.open(database_url)


@pytest.mark.parametrize(
    "url", ["mysql://user:hunter2@db/x", "sqlite://", "hunter2", "postgresql://u:hunter2@db:port/x"]
)
def test_an_unusable_address_names_the_setting_and_not_the_password(url):
    with pytest.raises(InvalidInput, match="BIDWRIGHT_DATABASE_URL") as refusal:
        Store.open(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions.")
@pytest.mark.parametrize("released", [False, True], ids=["new", "of 0.1.0"])
def test_the_database_its_journals_and_its_backups_are_private(settings, tmp_path, released):
    if released:
        shutil.copyfile(ROOT / "tests/released/0.1.0/bidwright.db", tmp_path / "bidwright.db").chmod(0o644)
    with closing(Store.open(settings.database)) as store:
        put(store, "m", {"1": {"a": 1}})
        backup(store.database, tmp_path / "copy.bwdb")
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 4
