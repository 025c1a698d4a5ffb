from contextlib import closing

import pytest

from bidwright.store.store import Store


@pytest.fixture
def store(database_url):
    """Every test of the store runs on both kinds of database."""
    with closing(Store.open(database_url)) as opened:
        yield opened
