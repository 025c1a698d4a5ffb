"""What is served when there is little to learn, and what a card says when a model is bad."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from bidwright.duration.training import train
from bidwright.duration.training.evaluation import findings, warnings
from bidwright.duration.training.sample import History, Sample
from bidwright.duration.training.trials import choose
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import DurationEvaluation
from tests.duration.support import FIELDS, answered, codes, opened, prepared, trained


def noise(name, spread=0.5):
    draw = np.random.default_rng(0)
    pairs = zip(draw.lognormal(10, 1, 60), np.minimum(draw.lognormal(5, spread, 60), 30_000), strict=True)
    projects = [DurationOutcome(id="x", inputs={name: value}, duration_days=days) for value, days in pairs]
    return [FormField(id=name, label=name, kind="number")], projects


@pytest.mark.parametrize(
    ("name", "is_size"), [("Monto", True), ("floor_area_m2", True), ("latitude", False), ("cost per m2", False)]
)
def test_the_law_is_fitted_only_on_a_cost_or_a_size(name, is_size, monkeypatch):
    monkeypatch.setattr("bidwright.duration.training.imputer.STEPS", 1)
    fields, projects = noise(name)
    assert (prepared(projects, fields=fields).size is not None) == is_size


def test_a_lead_that_luck_could_give_serves_nothing_but_the_median():
    draw, served = np.random.default_rng(0), []
    for _ in range(200):
        actual = draw.normal(0, 0.5, 40)
        guesses = {name: draw.normal(0, 0.05, 40) for name in ("time-cost-law", "gaussian-process")} | {"median": 0}
        served.append(choose({name: np.abs(actual - each) for name, each in guesses.items()}))
    assert served.count("median") > 185
    assert choose({"median": np.abs(actual), "time-cost-law": np.abs(actual) / 2}) == "time-cost-law"


@pytest.mark.slow
def test_a_median_with_an_absurd_interval_exports_and_its_card_says_so_first():
    fields, projects = noise("cost", spread=3)
    card = trained(projects, fields).card
    assert card.evaluation.served == "median"
    assert codes(card) == ["wide_interval", "baseline_served"]


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ({}, None),
        ({"bias_pct": 240}, "3.4 times as long as"),
        ({"bias_pct": -30}, "30% shorter than"),
        ({"coverage_pct": 55}, "held only 55%"),
        ({"coverage_pct": 63, "projects": 8}, None),
    ],
)
def test_gross_bias_and_poor_coverage_are_said_plainly(bundle, scores, said):
    evaluation = DurationEvaluation.model_validate(bundle.card["evaluation"])
    evaluation.overall = evaluation.overall.model_copy(update=scores)
    messages = [each.message for each in warnings(evaluation)]
    assert [said in each for each in messages] == [True] * bool(said)


@pytest.mark.slow
def test_a_median_claims_to_follow_no_trend():
    fields, projects = noise("cost")
    starts = (date(2020, 1, 1) + timedelta(10 * number) for number in range(len(projects)))
    dated = [each.model_copy(update={"start_date": start}) for each, start in zip(projects, starts, strict=True)]
    card = train.fit(train.Recipe(fields), dated).card
    said = {each["code"]: each["message"] for each in card["findings"]}
    assert card["evaluation"]["served"] == "median"
    assert "may run short" in said["finished_only"] and "trend" not in said["finished_only"]


def test_a_grossly_biased_band_is_named_on_the_card_and_in_its_estimates(bundle, past):
    evaluation = DurationEvaluation.model_validate(bundle.card["evaluation"])
    band = max(evaluation.by_band, key=lambda each: each.projects)
    band.bias_pct = 259
    history = History.of(past)
    found = findings(history, Sample.of(FIELDS, history), {None: evaluation}, None)
    assert (found[0].code, found[0].subject) == ("biased_band", str(band.band)) and "3.6 times" in found[0].message
    model = opened(replace(bundle, card=bundle.card | {"findings": [found[0].model_dump()]}))
    estimates = answered(model, *({"inputs": each.inputs} for each in past)).estimates
    assert {each.band for each in estimates if "biased_band" in codes(each)} == {band.band}
