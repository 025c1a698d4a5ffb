"""Projects that have stalled, or were never closed."""

from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks.simulated_projects import simulate, true_median
from bidwright.duration.forecast.portfolio import portfolio
from bidwright.duration.sheets.estimates import result_rows
from bidwright.duration.views import estimates as estimate_views
from bidwright.duration.views import portfolio as portfolio_views
from bidwright.schemas.duration import Project
from bidwright.schemas.portfolio import PortfolioRequest
from tests.duration.support import SCHOOL, answered, codes, estimate, outcomes, trained
from tests.support.views import agreed_text

DAY = date(2020, 1, 1)


def never_closed(rows):
    """Every fourth project stays open for ever."""
    return [row | {"duration_days": 30_000} if place % 4 == 0 else row for place, row in enumerate(rows)]


@pytest.fixture(scope="module")
def history():
    return outcomes(never_closed(simulate(400)), DAY)


@pytest.fixture(scope="module")
def model(history):
    return trained(history, as_of=DAY)


def running_for(days):
    return {"inputs": SCHOOL | {"start_date": str(DAY - timedelta(days))}, "progress": {"reported_on": DAY}}


def test_new_work_gets_the_chance_of_stalling_beside_its_estimate(model):
    result = answered(model, {"inputs": SCHOOL})
    [new] = result.estimates
    assert new.days == pytest.approx(true_median(SCHOOL), rel=0.12) and new.high_days < 1.6 * new.days
    assert new.stall_probability == pytest.approx(0.25, abs=0.08)
    assert model.card.evaluation.stalling_pct == pytest.approx(25, abs=5) and "stalls" in codes(model.card)
    assert "if it does not stall" in agreed_text(estimate_views.estimates(result))


def test_a_project_far_older_than_any_that_finished_is_shown_no_date(model):
    result = answered(model, running_for(100), running_for(3000))
    assert [codes(each) for each in result.estimates] == [[], ["stalled"]]
    assert [bool(each.get("finish_date")) for each in result_rows(result)] == [True, False]
    assert "No date" in agreed_text(estimate_views.estimates(answered(model, running_for(3000))))


def test_a_portfolio_counts_the_stalled_apart_and_looks_no_further_than_its_data(model, history):
    running = [each for each in history if each.running_on]
    projects = [
        Project(id=each.id, inputs=each.inputs | {"start_date": str(each.start_date)}, progress={"reported_on": DAY})
        for each in running
    ]
    result = portfolio(model, PortfolioRequest(model="works"), projects)
    truly = {row["id"] for row in simulate(400)[::4]}
    listed = {each.id for each in result.stalled}
    assert len(listed & truly) > 0.85 * len(truly) and len(listed - truly) < 5
    assert len(result.projects) + len(listed) == len(running)
    longest = max(each.days for each in history if each.end_date)
    assert max(each.high_date for each in result.projects) < DAY + timedelta(1.1 * longest)
    text = agreed_text(portfolio_views.portfolio(result))
    assert text.index("Its reports end") < text.index("How many will finish?") < text.index("How many have stalled")


def test_a_group_of_stalled_projects_is_spelt_as_the_most_valuable_spells_it(model):
    stalled = running_for(3000)
    projects = [Project(**stalled | {"inputs": stalled["inputs"] | {"cost": cost}}) for cost in (4e6, 6e6)]
    labels = [{"region": "north"}, {"region": "North"}]
    request = PortfolioRequest(model="works", projects=projects, labels=labels, by="region", value_input="cost")
    assert [(each.label, each.stalled) for each in portfolio(model, request, projects).groups] == [("North", 2)]


def test_a_table_with_no_stalls_claims_none(service):
    assert estimate(service).stall_probability is None and "stalls" not in codes(service.card("works"))


def test_a_placeholder_finish_is_not_used_and_a_job_at_100_percent_gets_a_finding(service):
    def forecast(**report):
        inputs = {"cost_usd": 12e6, "start_date": "2018-01-01", "planned_finish": "2020-06-01"}
        return estimate(service, inputs, model="us-military-construction", progress={"reported_on": DAY} | report)

    placeholder = forecast(percent_complete=60, expected_finish=date(2099, 12, 31))
    assert (placeholder.days, codes(placeholder)) == (forecast(percent_complete=60).days, ["placeholder_date"])
    assert "reported_complete" in codes(forecast(percent_complete=100))


@pytest.mark.parametrize(("age", "said"), [(3, []), (3000, ["old_report"])])
def test_a_finish_in_the_past_is_never_given_without_saying_so(model, age, said):
    reported = date.today() - timedelta(age)
    project = {"inputs": SCHOOL | {"start_date": str(reported - timedelta(90))}, "progress": {"reported_on": reported}}
    assert [each.code for each in answered(model, project).findings or ()] == said


@pytest.mark.slow
def test_a_young_programme_that_finishes_by_season_has_no_stalls_and_has_lost_nothing():
    """It is nine months old. Most work finishes in the autumn, and the rest in the next one."""
    draw, autumn = np.random.default_rng(0), date(2018, 10, 1)
    rows = []
    for row in simulate(200):
        start = date(2018, 1, 1) + timedelta(int(draw.integers(180)))
        end = autumn + timedelta(int(draw.normal(-15, 20)) + 365 * (draw.random() < 0.3))
        rows.append(row | {"start_date": start, "duration_days": (end - start).days})
    model = trained(outcomes(rows, autumn), as_of=autumn)
    assert not {"stalls", "thinning_history", "finished_since"} & set(codes(model.card))
    running = {"inputs": SCHOOL | {"start_date": "2018-01-10"}, "progress": {"reported_on": autumn}}
    assert not answered(model, running).estimates[0].is_stalled
