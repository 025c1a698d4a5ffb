import numpy as np
import pytest
from onnx import parser

from bidwright.schemas.errors import ModelFault, NotFound, Unavailable
from bidwright.serving.models import LiveModels
from bidwright.serving.sessions import Session
from tests.support.bundles import bundle, corrupt

LOGARITHM = parser.parse_model(
    '<ir_version: 9, opset_import: ["" : 18]> g (float[N] x) => (float[N] y) { y = Log(x) }'
).SerializeToString()


def mark_of(stored):
    if stored.bundle.card["mark"] == "unloadable":
        raise KeyError("spec")
    return stored.bundle.card["mark"]


@pytest.fixture
def models(store):
    return LiveModels(store, "duration", mark_of)


def test_an_empty_registry_is_not_ready(models):
    models.refresh()
    with pytest.raises(Unavailable, match="No duration model"):
        models.check_ready()


def test_a_corrupt_live_model_is_named_and_the_others_are_ready(models, store):
    store.registry.add("schools", bundle())
    corrupt(store, "schools", 1)
    models.refresh()
    with pytest.raises(Unavailable):
        models.check_ready()
    store.registry.add("roads", bundle("b"))
    models.refresh()
    models.check_ready()
    with pytest.raises(Unavailable, match="Version 1 of 'schools'"):
        models.get("schools")
    assert models.live() == {"roads": "b"}


def test_a_promotion_is_served_after_a_refresh_and_old_versions_can_be_pinned(models, store):
    store.registry.add("schools", bundle("a"))
    models.refresh()
    store.registry.add("schools", bundle("b"), promote=True)
    assert models.get("schools") == "a"
    models.refresh()
    assert (models.get("schools"), models.get("schools", 1), models.live()) == ("b", "a", {"schools": "b"})
    with pytest.raises(NotFound, match="no version 3"):
        models.get("schools", 3)


def test_a_version_that_will_not_load_leaves_the_old_one_serving(models, store, caplog):
    store.registry.add("schools", bundle("a"))
    models.refresh()
    store.registry.add("schools", bundle("unloadable"), promote=True)
    models.refresh()
    models.check_ready()
    assert (models.get("schools"), "Version 2 of 'schools' was refused" in caplog.text) == ("a", True)


def test_a_session_keeps_to_one_thread_whatever_the_host():
    options = Session(LOGARITHM).runtime.get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 1)


@pytest.mark.parametrize("value", [0, -1])
def test_a_value_that_is_not_finite_is_never_an_answer(value):
    with pytest.raises(ModelFault, match="not a finite number"):
        Session(LOGARITHM).run({"x": np.array([1, value], np.float32)})
