"""The agency's own plan: as a baseline, as an input, and left blank."""

from datetime import timedelta

import numpy as np
import pytest

from benchmarks.simulated_projects import simulate
from bidwright.duration.forecast.columns import estimate_columns
from bidwright.duration.views.card import card
from bidwright.duration.views.estimates import estimates
from bidwright.schemas.base import FormField
from tests.duration.support import FIELDS, SCHOOL, answered, codes, long_after, opened, outcomes, trained
from tests.support.views import agreed_text

pytestmark = pytest.mark.slow


def with_plan(field, planned):
    """A model of simulated projects, each with the plan that `planned` gives it."""
    projects = outcomes(simulate(200))
    for each in projects:
        each.inputs[field.id] = planned(each)
    return trained(projects, [*FIELDS, field], long_after(projects))


@pytest.fixture(scope="module")
def overrun():
    """Projects take about half as long again as they were allowed."""
    luck = np.random.default_rng(0)
    field = FormField(id="days_allowed", label="Days allowed", kind="number")
    return with_plan(field, lambda project: project.days / 1.5 * luck.lognormal(0, 0.05))


def test_a_plan_that_is_mostly_met_to_the_day_is_served_as_written():
    luck = np.random.default_rng(0)

    def planned(project):
        return str(project.start_date + timedelta(round(project.days * luck.choice([1] * 8 + [0.9, 1.1]))))

    model = with_plan(FormField(id="planned_finish", label="Planned finish", kind="date"), planned)
    scores = model.card.evaluation
    assert scores.served == "plan" and scores.with_plan.error == scores.plan.error
    plans = ["2015-07-01", "2016-08-15", "2031-01-01"]
    found = answered(model, *({"inputs": SCHOOL | {"planned_finish": each}} for each in plans)).estimates
    assert [str(each.finish_date) for each in found] == plans


def test_the_card_scores_the_plan_beside_a_model_that_beats_it(overrun):
    scores = overrun.card.evaluation
    assert scores.plan.error == pytest.approx(np.log(1.5), abs=0.02)
    assert scores.overall.error < scores.without_plan.error < scores.plan.error
    assert f"the plan as written by {np.expm1(scores.plan.error):.0%}" in agreed_text(card(overrun.card))


def test_with_the_plan_left_blank_it_answers_as_a_model_that_never_saw_one(overrun, bundle):
    projects = [{"inputs": SCHOOL}, {"inputs": SCHOOL | {"days_allowed": 200}}]
    blank, planned = answered(overrun, *projects).estimates
    [never] = answered(opened(bundle), projects[0]).estimates
    assert (blank.days, blank.high_days) == (never.days, never.high_days)
    assert planned.days == pytest.approx(300, rel=0.1)
    columns = {name: [value] * 2 for name, value in SCHOOL.items()} | {"days_allowed": [None, 200]}
    assert estimate_columns(overrun, columns)["days"] == pytest.approx([blank.days, planned.days], abs=0.11)


@pytest.mark.parametrize(("plan", "title"), [(None, "The time to allow"), (200, "The time to expect under this plan")])
def test_only_an_estimate_without_the_plan_advises_on_contract_time(overrun, plan, title):
    result = answered(overrun, {"inputs": SCHOOL | {"days_allowed": plan}}, confidence=[0.8])
    assert ("rests_on_plan" in codes(result.estimates[0])) == bool(plan)
    assert title in agreed_text(estimates(result))
