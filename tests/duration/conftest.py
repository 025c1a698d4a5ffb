from contextlib import closing

import pytest

from benchmarks.simulated_projects import simulate
from bidwright.duration.app import create_app
from bidwright.duration.service import DurationService
from bidwright.duration.training import train
from bidwright.store.store import Store
from tests.duration.support import FIELDS, long_after, outcomes
from tests.support.databases import copy_database
from tests.support.records import register


@pytest.fixture(scope="session")
def past():
    return outcomes(simulate(200))


@pytest.fixture(scope="session")
def bundle(past):
    return train.fit(train.Recipe(FIELDS, long_after(past)), past)


@pytest.fixture(scope="session")
def stocked_database(tmp_path_factory, bundle, past):
    """Made once and copied, since storing three models takes longer than most tests."""
    path = tmp_path_factory.mktemp("stocked") / "bidwright.db"
    with closing(Store.open(f"sqlite:///{path}")) as store:
        register(store, "works", bundle, past)
        DurationService(store)  # Opening it stores the starters.
    return path


@pytest.fixture
def service(store, stocked_database, tmp_path):
    """It holds the starters and `works`, which learned from 200 simulated projects."""
    copy_database(stocked_database, tmp_path / "bidwright.db")
    return DurationService(store)


@pytest.fixture
def api(service, settings, serve):
    return serve(create_app(settings))
