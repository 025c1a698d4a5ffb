import json

import pytest

from bidwright.schemas.selector import AssessRequest
from bidwright.selector.app import create_app
from bidwright.selector.service import SelectorService
from tests.support.processes import ROOT


@pytest.fixture
def example():
    return lambda name: json.loads((ROOT / "examples" / f"selector-{name}.json").read_text(encoding="utf-8"))


@pytest.fixture
def service(store):
    return SelectorService(store)


@pytest.fixture
def assess(service):
    return lambda answers, **rest: service.assess(AssessRequest.model_validate({"answers": answers, **rest}))


@pytest.fixture
def api(serve, settings):
    return serve(create_app(settings))
