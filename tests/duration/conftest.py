import pytest

from benchmarks.simulated_projects import simulate
from bidwright.duration.app import create_app
from bidwright.duration.service import DurationService
from bidwright.duration.training import train
from tests.duration.support import FIELDS, long_after, outcomes
from tests.support.records import register


@pytest.fixture(scope="session")
def past():
    return outcomes(simulate(200))


@pytest.fixture(scope="session")
def bundle(past):
    return train.fit(train.Recipe(FIELDS, long_after(past)), past)


@pytest.fixture
def service(store, bundle, past):
    """It holds the starters and `works`, which learned from 200 simulated projects."""
    register(store, "works", bundle, past)
    return DurationService(store)


@pytest.fixture
def api(service, settings, serve):
    return serve(create_app(settings))
