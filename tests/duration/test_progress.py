"""Learning from progress reports, and keeping them."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_programme import known_on, programme
from bidwright.duration.model.progress import PROGRESS_GRAPH, ProgressDistribution
from bidwright.duration.model.standing import Standing
from bidwright.duration.service import DurationService
from bidwright.duration.training import train
from bidwright.duration.training.progress import learning, network
from bidwright.duration.views.card import card
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes, Progress
from tests.duration.support import SCHOOL, codes, estimate, request
from tests.support.views import agreed_text

pytestmark = pytest.mark.slow

DAY = date(2016, 1, 1)


def learn(bundle, projects, day=DAY):
    with train.seeded(0), pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "STEPS", 100)
        return learning.with_progress(bundle, known_on(projects, day))


@pytest.fixture(scope="module")
def stalling():
    return programme(500, seed=3, gap=91, stalling=0.25)


@pytest.fixture(scope="module")
def informed_bundle(bundle, stalling):
    return learn(bundle, stalling)


@pytest.fixture
def informed(store, informed_bundle):
    store.registry.add("works", informed_bundle)
    return DurationService(store)


def running(projects, **options):
    """The projects that are under way, as a request, and the days that each truly had left."""
    known = [(each, now) for each in projects if (now := each.known_on(DAY)) and now.running_on]
    asked = [
        {"inputs": now.inputs | {"start_date": str(now.start_date)}, "progress": now.progress, **options}
        for _, now in known
    ]
    return asked, np.array([(each.end - now.running_on).days for each, now in known])


def test_reports_give_better_forecasts_than_time_alone_on_other_projects(informed):
    asked, actual = running(programme(900, seed=4, gap=91, stalling=0.25))
    silent = [each | {"progress": {"reported_on": each["progress"].reported_on}} for each in asked]
    ours, alone = (informed.estimate(request(*each)).estimates for each in (asked, silent))
    errors = [
        np.abs(np.log([each.remaining_days + 30 for each in found] / (actual + 30))).mean() for found in (ours, alone)
    ]
    assert errors[0] < 0.7 * errors[1]
    assert {code for each in ours for code in codes(each)} == {"stalled"}


def test_a_stalled_project_is_unlikely_to_finish_whatever_date_it_states(informed):
    def chance_within_a_year(years, percent):
        start = DAY - timedelta(days=round(365 * years))
        inputs = SCHOOL | {"start_date": str(start), "planned_finish": str(start + timedelta(days=400))}
        report = {"reported_on": DAY, "percent_complete": percent, "expected_finish": DAY + timedelta(days=120)}
        return estimate(informed, inputs, progress=report, deadline_dates=[date(2017, 1, 1)]).on_time[0].probability

    assert chance_within_a_year(3, 50) < 0.2
    assert chance_within_a_year(1, 80) > 0.8


def test_a_new_project_gets_what_it_would_without_the_reports(informed, bundle):
    informed.store.registry.add("plain", bundle)
    assert estimate(informed) == estimate(informed, model="plain")


def test_the_card_shows_the_backtest_beside_the_agencys_dates_and_the_rule(informed):
    shown = informed.card("works")
    scores = {each.method: each for each in shown.progress.backtest}
    assert list(scores) == ["progress-model", "time-alone", "own-date", "planned-pace"]
    assert scores["own-date"].bias_days < 0 and max(shown.progress.backtest_dates) < DAY
    assert "The agency's own date" in agreed_text(card(shown))


def test_a_version_gains_by_reading_reports_or_by_later_ones_that_teach_it_more(bundle, informed_bundle, stalling):
    def gain(live, new):
        with train.seeded(0), pytest.MonkeyPatch.context() as patch:
            patch.setattr(network, "STEPS", 100)
            return learning.progress_gain(known_on(stalling, DAY), live, new)

    assert "Unlike the live version" in gain(bundle, informed_bundle)
    assert gain(informed_bundle, bundle) is gain(informed_bundle, informed_bundle) is None
    before_the_stalls = learn(bundle, programme(400, seed=6, gap=91), date(2012, 1, 1))
    assert "later progress reports" in gain(before_the_stalls, informed_bundle)


@pytest.mark.parametrize(
    ("projects", "verdict"),
    [(programme(200, seed=5, gap=91, telling=False), "no clear gain"), (programme(15, gap=91), "too little")],
    ids=["noise", "few"],
)
def test_reports_that_are_not_shown_to_help_are_not_used(store, bundle, projects, verdict):
    learned = learn(bundle, projects)
    assert PROGRESS_GRAPH not in learned.graphs and verdict in learned.card["progress"]["verdict"]
    store.registry.add("works", learned)
    found = estimate(DurationService(store), progress={"reported_on": DAY, "percent_complete": 50})
    assert codes(found) == ["progress_not_used"]


def test_the_us_starter_reads_reports_and_beats_the_agencys_own_dates(service):
    scores = {each.method: each for each in service.card("us-military-construction").progress.backtest}
    assert scores["progress-model"].error < 0.7 * scores["own-date"].error
    assert 75 <= scores["progress-model"].coverage_pct <= 85


@given(
    st.integers(0, 3000),
    st.none() | st.integers(0, 6000),
    st.tuples(
        *(
            st.floats(*ends)
            for ends in [(0, 10), (0.05, 1.5), (-0.6, 0.6), (1e-4, 0.49), (1e-4, 0.49), (0.4, 148), (0, 0.9)]
        )
    ),
    st.floats(0.005, 0.9995),
)
def test_a_quantile_of_a_report_has_its_own_chance(lasted, expected, output, chance):
    spread = ProgressDistribution(Standing(lasted, None, expected, None, None), output, 4000)
    days = spread.days_at(chance)
    assert days >= lasted and spread.chance_within(lasted) == 0
    assert spread.chance_within(days - 0.051) - 1e-5 <= chance <= spread.chance_within(days + 0.051) + 1e-5


def report(month, percent, **inputs):
    start, day = date(2020, 1, 1), date(2020, month, 1)
    return DurationOutcome(id="A", inputs=inputs, start_date=start, running_on=day, percent_complete=percent)


def record(service, project):
    receipt = service.record(DurationOutcomes(model="works", projects=[project]))
    [stored] = [each for each in service.recorded("works").projects if each.id == "A"]
    return (receipt.reported, receipt.corrected, receipt.unchanged), stored


def test_reports_are_kept_in_any_order_and_are_no_corrections(service):
    record(service, report(3, 10, cost=5e6))
    assert record(service, report(5, 30))[0] == (1, 0, 0)
    counts, stored = record(service, report(4, 20))
    assert (counts, stored.running_on, stored.inputs) == ((1, 0, 0), date(2020, 5, 1), {"cost": 5e6})
    assert record(service, report(3, 10, cost=5e6))[0] == record(service, report(5, 30))[0] == (0, 0, 1)
    assert record(service, report(4, 25))[0] == (0, 1, 0)

    finished = DurationOutcome(id="A", inputs={"cost": 5e6}, start_date=date(2020, 1, 1), end_date=date(2021, 1, 1))
    record(service, finished)
    _, stored = record(service, report(6, 40))
    assert stored.end_date and [each.percent_complete for each in stored.all_reports] == [10, 25, 30, 40]
    assert stored.all_reports[0] == Progress(reported_on=date(2020, 3, 1), percent_complete=10)
