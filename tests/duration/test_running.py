"""Dates, and running projects under a model that has learned from no progress reports."""

from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bidwright.schemas.errors import InvalidInput
from tests.duration.support import SCHOOL, codes, estimate, request

START = date.fromisoformat(SCHOOL["start_date"])
US = "us-military-construction"


def after(days):
    return START + timedelta(days=days)


def test_a_date_is_the_deadline_that_its_days_are(service):
    found = estimate(service, deadlines_days=[500, 600], deadline_dates=[after(600), after(-3)])
    assert found.on_time[1] == found.on_time[2]
    assert [each.date for each in found.on_time] == [after(500), after(600), after(600), after(-3)]
    assert found.on_time[3].probability == 0
    assert (found.low_date, found.high_date) == (after(round(found.low_days)), after(round(found.high_days)))


def test_confidence_gives_the_time_that_is_met_with_that_chance(service):
    [time] = estimate(service, confidence=[0.8]).by_confidence
    assert estimate(service, deadline_dates=[time.date]).on_time[0].probability == pytest.approx(0.8, abs=0.005)


def test_a_running_project_gets_the_distribution_given_that_it_has_lasted_so_long(service):
    lasted, due = round(estimate(service).days), 700
    before, by = (each.probability for each in estimate(service, deadlines_days=[lasted, due]).on_time)
    running = estimate(service, progress={"reported_on": after(lasted)}, deadlines_days=[due])
    # What is missing is the least chance of stalling, which any project has.
    assert 0.995 < running.on_time[0].probability / ((by - before) / (1 - before)) < 1
    assert running.remaining_days == pytest.approx(running.days - lasted)
    assert (codes(running), running.planned_pace) == ([], None)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.sampled_from(["works", US]),
    st.integers(0, 4000),
    st.none() | st.floats(0, 100),
    st.none() | st.integers(0, 90_000).map(after),
    st.floats(0.01, 0.999),
)
def test_no_figure_lies_before_the_report(service, model, lasted, percent, expected, coverage):
    report = {"reported_on": after(lasted), "percent_complete": percent, "expected_finish": expected}
    options = {"model": model, "coverage": coverage, "confidence": [0.01], "explain": True}
    found = estimate(service, {"start_date": str(START)}, progress=report, deadline_dates=[after(lasted)], **options)
    assert after(lasted) <= found.low_date <= found.finish_date <= found.high_date
    assert min(found.curve[0].days, found.by_confidence[0].days) >= lasted
    assert found.on_time[0].probability == 0
    assert min(found.band_probabilities) >= 0 and sum(found.band_probabilities) == pytest.approx(1)
    assert found.typical_days + sum(each.days for each in found.drivers) == pytest.approx(found.days, abs=0.5)


def test_it_says_that_it_did_not_use_the_report_and_shows_the_usual_rule(service):
    report = {"reported_on": after(300), "percent_complete": 25, "expected_finish": after(900)}
    found = estimate(service, SCHOOL | {"planned_finish": str(after(400))}, progress=report)
    assert found.days == estimate(service, progress={"reported_on": after(300)}).days
    assert codes(found) == ["progress_not_used"]
    assert "the percent complete or the expected finish" in found.findings[0].message
    assert (found.planned_pace.remaining_days, found.planned_pace.finish_date) == (300, after(600))
    unplanned = estimate(service, progress=report).planned_pace
    assert not unplanned.from_plan and unplanned.remaining_days == pytest.approx(0.75 * estimate(service).days, abs=0.1)


def test_a_planned_finish_stands_for_the_planned_days_of_a_model_and_is_otherwise_said_to_be_unused(service):
    plan = {"start_date": str(START), "planned_finish": str(after(400))}
    assert estimate(service, plan, model=US) == estimate(
        service, {"start_date": str(START), "planned_days": 400}, model=US
    )
    assert codes(estimate(service, SCHOOL | plan)) == ["unused_input"]


@pytest.mark.parametrize(
    ("inputs", "report", "band", "field"),
    [
        ({"start_date": None}, {}, None, "inputs.start_date"),
        ({"planned_finish": str(after(-1))}, {}, None, "inputs.planned_finish"),
        ({}, {"reported_on": after(-1)}, None, "progress.reported_on"),
        ({}, {"reported_on": date.today() + timedelta(days=9)}, None, "progress.reported_on"),
        ({}, {"expected_finish": after(-1)}, None, "progress.expected_finish"),
        ({}, {}, 1, "band"),
    ],
)
def test_a_report_that_cannot_be_is_refused_at_its_field(service, inputs, report, band, field):
    with pytest.raises(InvalidInput) as refusal:
        estimate(service, SCHOOL | inputs, progress={"reported_on": after(300)} | report, band=band)
    assert [each.field for each in refusal.value.errors] == [f"projects[0].{field}"]


@pytest.mark.parametrize("model", ["works", US])
@pytest.mark.parametrize("options", [{}, {"explain": True, "confidence": [0.8], "coverage": 0.5}])
def test_the_reply_is_the_json_of_the_response(service, model, options):
    progress = {"reported_on": after(300), "percent_complete": 40}
    inputs = {"start_date": str(START), "planned_finish": str(after(600))}
    projects = [
        {"id": "運行", "inputs": inputs, "progress": progress, "deadlines_days": [900], "deadline_dates": [after(9)]},
        {"inputs": {"start_date": "2090-01-01"}, "band": 3},
    ]
    asked = request(*projects, model=model, **options)
    [reply] = service.estimates_as_replies([asked])
    assert reply.body.decode() == service.estimate(asked).model_dump_json()


def test_missing_inputs_are_named_in_words(service):
    [missing] = estimate(service, {"start_date": str(START), "cost_usd": 5e6}, model=US).findings
    assert "Project type" in missing.message and "_" not in missing.message
