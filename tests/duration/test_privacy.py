"""A model file must not give its projects away."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.model.stored import check_shareable
from bidwright.duration.service import DurationService
from bidwright.duration.training import gaussian_process as process
from bidwright.duration.training import train, trials
from bidwright.duration.training.privacy import groups, rounded_range
from bidwright.duration.training.progress.network import ProgressNetwork
from bidwright.duration.training.retrain import retrain
from bidwright.schemas.errors import InvalidInput
from bidwright.store.bundle import Bundle
from bidwright.tables.reader import read_file
from tests.duration.support import prepared
from tests.support.records import register

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def forty():
    """The table; its bundle; and what only the trainer knows: the rows in the kernel, and who is in each point."""
    table, grouped = read_training_table(read_file(TESTS / "inputs" / "forty-projects.csv")), []

    def watched(rows, *rest):
        members = groups(rows, *rest)
        grouped.append((rows.numpy(), members))
        return members

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "groups", watched)
        patch.setattr(trials, "choose", lambda errors: "gaussian-process")
        bundle = train.fit(train.Recipe(table.fields), projects_of(table))
    return table, bundle, *max(grouped, key=lambda each: len(each[0]))


def recovered(points, members, rows):
    """How many rows least squares finds, even if it is told which of them each point averages."""
    blend = np.zeros((len(points), len(rows)))
    np.put_along_axis(blend, members, 1 / members.shape[1], axis=1)
    guesses = np.linalg.lstsq(blend, points)[0]
    return int((np.abs(guesses - rows) <= 0.1 * rows.std(axis=0)).all(axis=1).sum())


def test_least_squares_recovers_no_project_from_the_file(forty):
    _, bundle, rows, members = forty
    graph = onnx.load_from_string(Bundle.unpack(bundle.pack()).graphs["model"]).graph
    # The graph holds the inducing points as columns, times -2.
    matrices = [onnx.numpy_helper.to_array(each).T / -2 for each in graph.initializer if len(each.dims) == 2]
    averages = rows[members.numpy()].mean(axis=1)
    [points] = [each for each in matrices if each.shape == averages.shape and np.allclose(each, averages, atol=1e-5)]
    assert recovered(points, members.numpy(), rows) == 0

    # The same attempt succeeds on three overlapping points for each project, which is what release 0.1.0 stored.
    overlapping = np.random.default_rng(0).random((120, 40)).argsort(axis=1)[:, :4]
    assert recovered(rows[overlapping].mean(axis=1), overlapping, rows) == 40


@pytest.mark.parametrize("count", range(35, 40))
def test_the_mean_of_all_less_that_of_the_groups_shows_no_fewer_than_five_projects(forty, count):
    with train.seeded(0):
        data = prepared(projects_of(forty[0])[:count], fields=forty[0].fields)
        left_out = count - 5 * len(
            process.Kernel(data.layout, data.rows, data.evidence, torch.default_generator).inducing
        )
    assert left_out == 0 or 5 <= left_out < 10


def test_the_card_and_specification_hold_no_projects_id_cost_or_area(forty):
    table, bundle, *_ = forty
    written = json.dumps([bundle.card, bundle.spec])
    numbers = set(map(float, re.findall(r"\d+\.?\d*", written)))
    for project in projects_of(table):
        assert f'"{project.id}"' not in written
        assert not numbers & {project.inputs["cost_usd"], project.inputs["floor_area_m2"]}


def test_a_label_of_few_projects_tells_nothing_of_their_other_inputs(forty):
    table = forty[0]
    with train.seeded(0):
        data = prepared(projects_of(table), fields=table.fields)
    firms = torch.full_like(torch.tensor(data.sample.raw), torch.nan)
    place = data.sample.encoder.places["contractor"]
    firms[:, place] = torch.tensor(data.sample.raw[:, place])
    guesses = data.layout(firms)[0].features
    assert len(firms[:, place].unique()) > 10
    assert torch.allclose(guesses, guesses[0], atol=1e-6)


@pytest.mark.parametrize(("slipped", "is_kept"), [(1, False), (4, False), (5, True)])
def test_the_progress_graph_keeps_no_mean_that_fewer_than_five_projects_move(slipped, is_kept):
    project = torch.arange(40).repeat_interleave(6)
    slips = torch.where(project < slipped, 417.0, 0)[None, :, None]
    assert bool(ProgressNetwork(slips, project, typical_slip=100, longest=900).mean) == is_kept


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(5, 200), st.integers(1, 50))
def test_groups_never_share_a_project_even_among_equal_rows(count, most):
    members = groups(torch.randint(2, (count, 3)).float(), most, torch.default_generator)
    assert members.shape == (min(count // 5, most), 5)
    assert len(members.unique()) == members.numel()


@pytest.mark.parametrize(
    ("seen", "shown"),
    [
        ((12_345, 26_895_600), (12_000, 27_000_000)),
        ((2003, 2020), (2003, 2020)),
        ((0, 0.123), (0, 0.13)),
        ((-7.77, 7.77), (-7.8, 7.8)),
    ],
)
def test_a_range_is_rounded_outward(seen, shown):
    assert rounded_range(*seen) == shown


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_a_rounded_range_holds_the_true_one_and_keeps_its_sign(ends):
    low, high = rounded_range(min(ends), max(ends))
    assert low <= min(ends) and max(ends) <= high and (low < 0) == (min(ends) < 0)


@pytest.mark.slow
def test_a_model_of_the_first_release_is_shared_only_once_it_is_retrained(store, forty):
    old = Bundle.unpack((TESTS / "released" / "0.1.0" / "our-works.bwmodel").read_bytes())
    rows = projects_of(forty[0])
    name = next(field["id"] for field in old.card["inputs"] if field["kind"] == "number")
    projects = [each.model_copy(update={"inputs": {name: each.inputs["cost_usd"]}}) for each in rows]
    register(store, "works", old, projects)
    DurationService(store)
    check_shareable(store.registry.load("taipei-buildings"))
    with pytest.raises(InvalidInput, match="Retrain it"):
        check_shareable(store.registry.load("works"))
    check_shareable(store.registry.load("works", retrain(store, "works").version))
