"""Titles and descriptions as inputs, and labels with many values."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.forecast.columns import estimate_columns
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.model.words import SLOTS, Vocabulary, stem, words
from bidwright.duration.service import DurationService
from bidwright.duration.training import train
from bidwright.duration.training.trials import default_trial
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.trainings import quietly
from bidwright.tables.reader import read_file
from tests.duration.support import codes, estimate, prepared, width
from tests.support.records import register

INPUTS = Path(__file__).parents[1] / "inputs"
JOB = {"cost": 1e6, "start_date": "2018-01-01"}


@pytest.fixture(scope="module")
def roads():
    table = read_training_table(read_file(INPUTS / "descriptions.csv"))
    return train.fit(train.Recipe(table.fields, table.as_of), projects_of(table))


@pytest.fixture
def service(store, roads):
    register(store, "works", roads, [])
    return DurationService(store)


def held_out_error(kinds, inputs, log_days, truth):
    """Against the true median, for the last fifth of the projects."""
    fields = [FormField(id=name, label=name, kind=kind) for name, kind in kinds.items()]
    projects = [
        DurationOutcome(id="x", inputs=each, duration_days=days)
        for each, days in zip(inputs, np.exp(log_days), strict=True)
    ]
    first = len(projects) * 4 // 5
    with train.seeded(0):
        data = prepared(projects, fields=fields)
        located = data.blend(torch.arange(first))(data.rows.take(slice(first, None)))
    return np.abs(located[:, 0].numpy() - truth[first:]).mean()


@pytest.mark.parametrize(
    ("text", "stems"),
    [
        ("FY24 Re-roof, P.S. 15 (2019/0042)", ["fy", "re", "roof"]),
        ("CONSERVACIÓN de puente", ["conser", "de", "puente"]),
        ("二〇二〇年橋梁改建", ["年橋", "橋梁", "梁改", "改建"]),
        ("إنشاء جِسْر ٢٠٢٠", ["انشاء", "جسر"]),
        ("पुल निर्माण", ["पुल", "निर्मा"]),
    ],
)
def test_words_are_read_in_any_script_and_digits_never(text, stems):
    assert list(map(stem, words(text))) == stems


def test_a_word_is_kept_only_if_five_projects_use_it_and_five_do_not():
    texts = ["bridge bridge at Alder"] * 4 + ["Bridge at 1234"] + ["at 1234"] * 9
    assert Vocabulary.of(texts).stems == ["bridge"]


@settings(max_examples=100, derandomize=True)
@given(st.text())
def test_any_text_reads_as_the_words_that_it_was_learned_from(text):
    vocabulary = Vocabulary.of([text, ""] * 5)
    assert vocabulary.codes(text) == list(dict.fromkeys(map(vocabulary.code, words(text))))[:SLOTS]


def test_a_description_is_learned_from_and_explained_by_its_words(service):
    card = service.card("works")
    assert card.error < 0.16 and card.evaluation.factors[0].input == "description"
    bridge = estimate(service, JOB | {"description": "REBUILD the Bridge over Alder Creek, 2031"}, explain=True)
    paving = estimate(service, JOB | {"description": "Repave Route 9"})
    assert bridge.days > 3 * paving.days
    assert {each.word for each in bridge.drivers[0].words if each.days > 0} >= {"REBUILD", "Bridge"}
    usual = estimate(service, JOB | {"description": "Rebuild bridge on Route 7 near mile 2"}, explain=True)
    assert {each.word for each in usual.drivers[0].words[:2]} == {"Rebuild", "bridge"}
    assert bridge.days < 1.1 * usual.days
    assert bridge.typical_days + sum(each.days for each in bridge.drivers) == pytest.approx(bridge.days, abs=0.5)


def test_with_no_description_or_no_known_word_the_estimate_is_middling_and_less_sure(service):
    bridge, paving = (estimate(service, JOB | {"description": each}) for each in ("Rebuild bridge", "Repave Route"))
    for description, code in [(None, "missing_inputs"), ("Dredge harbour", "unseen_label")]:
        unknown = estimate(service, JOB | {"description": description})
        assert paving.days < unknown.days < bridge.days and width(unknown) > 1.5 * width(bridge)
        assert codes(unknown) == [code]


def test_columns_of_texts_give_what_requests_do(service):
    texts = ["Rebuild bridge", None, "Replace culvert on Route 7", "Dredge harbour", ""]
    columns = {name: [value] * len(texts) for name, value in JOB.items()} | {"description": texts}
    figures = estimate_columns(service.models.get("works"), columns)
    asked = [estimate(service, JOB | {"description": each}) for each in texts]
    assert figures["days"] == pytest.approx([each.days for each in asked], abs=0.11)
    assert figures["unusual_inputs"].tolist() == [0, 0, 0, 1, 0]


@pytest.mark.slow
def test_a_long_label_is_still_a_choice():
    table = read_training_table(read_file(INPUTS / "long-labels.csv"))
    with train.seeded(0):
        data = prepared(projects_of(table), table.as_of, table.fields)
        trial = default_trial(data, quietly)
    assert table.fields[0].kind == "choice"
    assert (trial.located[trial.served][:, 0] - data.evidence.lasted).abs().mean() < 0.17


@pytest.mark.slow
def test_a_text_that_says_nothing_does_no_harm():
    draw = np.random.default_rng(0)
    costs, idle = draw.lognormal(14, 1, 400), ["".join(draw.choice(list("abcdefgh"), 5)) for _ in range(80)]
    truth = 2 + 0.3 * np.log(costs)
    inputs = [{"cost": cost, "title": " ".join(draw.choice(idle, 5))} for cost in costs]
    log_days = draw.normal(truth, 0.3)
    errors = [
        np.hypot(0.24, held_out_error({"cost": "number"} | text, inputs, log_days, truth))
        for text in ({}, {"title": "text"})
    ]
    # With the noise's own mean size, these are the errors that a card would show.
    assert errors[1] < 1.03 * errors[0]


@pytest.mark.slow
def test_every_one_of_many_contractors_has_its_own_effect():
    draw = np.random.default_rng(0)
    firms, pace = np.tile(np.arange(450), 5), draw.normal(0, 0.4, 450)
    truth = 6 + pace[firms]
    inputs = [{"contractor": f"firm {each}"} for each in firms]
    assert held_out_error({"contractor": "choice"}, inputs, draw.normal(truth, 0.2), truth) < 0.13
