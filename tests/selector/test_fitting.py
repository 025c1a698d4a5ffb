"""What the default model learns. All projects here are simulated, but for the military ones."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy_selector import military_projects, real_outcomes, scaled_error
from benchmarks.simulated_agency import EFFECTS, Agency
from bidwright.schemas.selector import CRITERIA, FinishedProject, Outcomes
from bidwright.selector.method.features import COLUMNS, encode_all
from bidwright.selector.method.history import History
from bidwright.selector.training.card import describe, evaluate
from bidwright.selector.training.fitting import Fit
from bidwright.selector.training.recency import Forgetting

PRIOR = Fit(History.of([]))
SCHEDULE = CRITERIA.index("schedule_variance")


def alike(count, answers, **outcomes):
    project = FinishedProject(id="a", completed_on=date(2020, 1, 1), answers=answers, outcomes=Outcomes(**outcomes))
    return History.of([project] * count)


@pytest.mark.parametrize("name", ["suitable", "cannot-tell"])
@pytest.mark.parametrize(("count", "least", "most"), [(5, 0.05, 0.4), (200, 0.95, 1.01)])
def test_five_projects_nudge_it_and_two_hundred_govern_it(example, name, count, least, most):
    history = alike(count, example(name)["answers"], overall_satisfaction=2, schedule_growth_pct=40)
    before, after = PRIOR.networks.estimate(history.answers)[0], Fit(history).networks.estimate(history.answers)[0]
    moved = (after - before) / (history.outcomes[0] - before)
    assert all(least < moved[index] < most for index in (0, SCHEDULE))
    np.testing.assert_allclose(after[[1, 2, 4]], before[[1, 2, 4]])


def test_records_can_teach_it_that_well_prepared_projects_finish_early(example):
    agency = Agency.unlike_the_prior(0)
    agency.effects, agency.levelling = EFFECTS.copy(), 0
    answers = encode_all([example("suitable")["answers"]])
    truth = (EFFECTS @ [1, *answers[0]])[SCHEDULE]
    learned = Fit(History.of(agency.finish(600))).networks.estimate(answers)[0, SCHEDULE]
    assert truth < -10
    assert learned == pytest.approx(truth, abs=4)


def test_the_papers_networks_have_intervals_that_hold_eight_in_ten():
    agency = Agency.unlike_the_prior(1)
    model, test = Fit(History.of(agency.finish(122)), "paper"), History.of(agency.finish(500))
    estimates, variances = (each.detach().numpy()[:, SCHEDULE] for each in model.networks(torch.tensor(test.answers)))
    fitted = model.criteria[SCHEDULE]
    residuals = (test.outcomes[:, SCHEDULE] - estimates) / np.sqrt(variances + fitted.noise)
    assert 0.7 < np.mean((fitted.interval[0] < residuals) & (residuals < fitted.interval[1])) < 0.9


def test_more_projects_give_smaller_errors():
    agency = Agency.unlike_the_prior(0)
    history, test = History.of(agency.finish(200)), History.of(agency.finish(300))
    errors = [
        scaled_error(Fit(history.take(slice(n))).networks.estimate(test.answers), test.outcomes) for n in (0, 20, 200)
    ]
    assert errors[0] > errors[1] > errors[2] < 0.95


def test_one_wild_outcome_barely_moves_it():
    history = History.of(Agency.unlike_the_prior(0).finish(60))
    before = Fit(history).networks.estimate(history.answers)
    history.outcomes[7, SCHEDULE] = 100_000
    assert np.abs(Fit(history).networks.estimate(history.answers) - before).mean(axis=0)[SCHEDULE] < 3


@pytest.mark.parametrize("seed", range(5))
def test_pure_noise_establishes_no_driver(seed):
    history = History.of(Agency.pure_noise(seed).finish(104))
    assert Fit(history).drivers() == []


def test_a_real_driver_is_found_though_the_prior_did_not_expect_it():
    agency = Agency.pure_noise(0)
    agency.effects[SCHEDULE, 1 + [column.key for column in COLUMNS].index("partnering")] = -30
    history = History.of(agency.finish(104))
    [driver] = describe(Fit(history), None).drivers
    assert (driver.criterion, driver.question) == ("schedule_variance", "partnering")
    assert driver.effect == pytest.approx(-30, abs=12)


def test_after_a_shift_recent_projects_count_for_more_and_adapting_wins():
    agency = Agency.unlike_the_prior(0)
    projects = agency.finish(104)
    agency.shift_practice()
    history = History.of(projects + agency.finish(18 + 29))
    table = evaluate(history)
    assert (table.trained_on, table.adapted_with, table.tested_on) == (104, 18, 29)
    error = {each.method: each.criteria["schedule_variance"] for each in table.methods}
    assert max(error["adapted-networks"], error["default"]) < 0.8 * error["static-regression"]
    # Linear units can do no more than regression, and Levenberg-Marquardt must find that much.
    assert error["networks"] == pytest.approx(error["static-regression"], rel=1e-3)
    assert "schedule_variance" in describe(Fit(history), table).recency


def test_projects_completed_on_one_day_show_no_drift():
    history = History.of(Agency.unlike_the_prior(0).finish(60))
    history = history.take(np.argsort(history.outcomes[:, SCHEDULE]))
    assert all(each.forgetting == Forgetting() for each in Fit(replace(history, completed=np.ones(60))).criteria)


def test_projects_that_finish_last_because_they_ran_late_are_not_drift(data_folder):
    history = History.of(military_projects(data_folder)[0])
    assert Fit(history).criteria[SCHEDULE].forgetting == Forgetting()


@pytest.mark.slow
def test_it_meets_its_targets_on_real_outcomes(data_folder):
    assert [target for target, met in real_outcomes(data_folder).items() if not met] == []


@settings(max_examples=25)
@given(st.integers(1, 45), st.floats(0, 1), st.sampled_from([None, -100.0, 0.0, 100_000.0]), st.integers(0, 99))
@pytest.mark.slow
def test_patchy_or_constant_records_still_give_a_valid_card(count, blank, growth, seed):
    random = np.random.default_rng(seed)
    history = History.of(Agency.unlike_the_prior(seed).finish(count))
    if growth is not None:
        history.outcomes[:, SCHEDULE] = growth
    history.answers[random.random(history.answers.shape) < blank] = np.nan
    history.outcomes[random.random(history.outcomes.shape) < blank] = np.nan
    history = history.with_outcomes()
    model = Fit(history)
    assert describe(model, evaluate(history)).projects == len(history)
    assert all(each.noise > 0 and each.interval[0] <= 0 <= each.interval[1] for each in model.criteria)
