from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.duration.app import create_app
from bidwright.duration.forecast.programme import latest_report_day
from bidwright.duration.forecast.totals import Sum
from bidwright.duration.views.portfolio import portfolio
from bidwright.schemas.duration import DurationOutcome, DurationOutcomes, Project
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.portfolio import PortfolioRequest, PortfolioResponse
from bidwright.serving.credentials import new_key
from bidwright.tables.reader import read_file
from tests.duration.support import SCHOOL, request
from tests.support.processes import EXAMPLES
from tests.support.records import put_unchecked
from tests.support.views import agreed_text

DAY = date(2016, 5, 31)


def project(number, reported_on=DAY, **inputs):
    start = reported_on - timedelta(days=20 * number)
    own = {"cost": 1e6 * number, "start_date": str(start), "planned_finish": str(start + timedelta(days=500))}
    progress = {"reported_on": reported_on, "expected_finish": reported_on + timedelta(days=100)}
    return Project(id=f"P{number}", inputs=SCHOOL | own | inputs, progress=progress)


PROJECTS = [project(number) for number in range(1, 31)]


def forecast(service, projects=PROJECTS, **options):
    return service.portfolio(PortfolioRequest(model="works", projects=projects, **options))


def chances(service, day_of):
    asked = [each.model_copy(update={"deadline_dates": [day_of(each)]}) for each in PROJECTS]
    return np.array([each.on_time[0].probability for each in service.estimate(request(*asked)).estimates])


def test_the_quarters_add_up_the_chances_of_the_estimates(service):
    result = forecast(service)
    assert [(each.quarter, each.ends_on) for each in result.quarters[:3:2]] == [
        ("2016-Q2", date(2016, 6, 30)),
        ("2016-Q4", date(2016, 12, 31)),
    ]
    assert result.quarters[2].finished.expected == pytest.approx(
        chances(service, lambda _: date(2016, 12, 31)).sum(), abs=0.01
    )
    assert sum(each.finishing.expected for each in result.quarters) + result.later.expected == pytest.approx(
        30, abs=0.1
    )
    assert [each.by_own_dates for each in result.quarters[:3]] == [0, 30, 0]


def test_the_late_projects_are_counted_and_valued(service):
    late = forecast(service).late
    missing = 1 - chances(service, lambda each: date.fromisoformat(each.inputs["planned_finish"]))
    assert (late.projects, late.already, late.total_value) == (30, 6, 465e6)
    assert late.already <= late.count.low <= late.count.expected <= late.count.high <= 30
    assert late.count.expected == pytest.approx(missing.sum(), abs=0.01)
    assert late.value.expected == pytest.approx(missing @ np.arange(1, 31) * 1e6)
    assert forecast(service, value_input="basements").late.total_value == 30
    with pytest.raises(InvalidInput, match="Did you mean 'cost'"):
        forecast(service, value_input="costs")


def test_the_least_believable_date_comes_first(service):
    listed = forecast(service, [*PROJECTS, Project(id="new", inputs={"start_date": "2016-09-01"})]).projects
    expected = np.sort(chances(service, lambda each: each.progress.expected_finish))
    assert [each.own_date_probability for each in listed] == [*expected, None]


def test_it_says_what_it_left_out_and_did_not_use(service):
    result = forecast(
        service, [*PROJECTS, project(31, date(2014, 1, 1)), project(32, planned_finish=None), project(33, cost=None)]
    )
    found = {each.code: each.message for each in result.findings}
    assert list(found) == ["old_reports", "left_out", "progress_not_used", "range_not_checked", "no_plan", "no_value"]
    assert "P31" in found["left_out"] and len(result.projects) == 32
    assert all(message in agreed_text(portfolio(result)) for message in found.values())


@pytest.mark.parametrize("inputs", [{}, {"start_date": "2016-01-01"}])
def test_a_project_whose_place_in_time_is_not_known_is_named_and_not_counted(service, inputs):
    result = forecast(service, [*PROJECTS, Project(id="vague", inputs=inputs)])
    assert len(result.projects) == 30 and "vague" in result.findings[1].message
    assert result.unscheduled == ["vague"] * (not inputs)


@pytest.mark.parametrize("slips", [[date(2019, 5, 31)], [date(2016, 12, 5), date(2026, 5, 31)]])
def test_a_mistyped_report_day_is_named_and_drops_no_other_project(service, slips):
    result = forecast(service, [*PROJECTS, *(project(31 + at, each) for at, each in enumerate(slips))])
    assert (result.as_of, len(result.projects + result.stalled)) == (DAY, 30 + len(slips))
    [doubt] = [each.message for each in result.findings if each.code == "report_day_in_doubt"]
    assert f"P31 ({slips[0]})" in doubt


@given(st.lists(st.integers(0, 60), min_size=1, max_size=200), st.integers(153, 5000))
def test_one_far_later_day_never_moves_the_day_of_a_portfolio(days, slip):
    days = [DAY + timedelta(each) for each in days]
    assert latest_report_day([DAY + timedelta(slip), *days]) == latest_report_day(days) == max(days)


def test_the_groups_add_up_to_the_whole_whatever_the_spelling_of_their_labels(service):
    regions = [["North", "north ", "South", None][at % 4] for at in range(30)]
    labels = [{"Region": region, "Project name": f"School {at}"} for at, region in enumerate(regions, 1)]
    result = forecast(service, by="region", labels=labels)
    assert [(each.label, each.projects) for each in result.groups] == [("North", 16), ("South", 7), (None, 7)]
    assert sum(each.value for each in result.groups) == 465e6
    assert sum(each.late.value.expected for each in result.groups) == pytest.approx(result.late.value.expected)
    in_a_year = result.year_ahead[-1].finished.expected
    assert sum(each.finished.expected for each in result.groups) == pytest.approx(in_a_year, abs=0.02)
    text = agreed_text(portfolio(result))
    assert "Totals by Region" in text and f"{result.projects[0].id}: School {result.projects[0].id[1:]}" in text
    assert result.quarters == forecast(service).quarters
    with pytest.raises(InvalidInput, match="Did you mean 'Region'"):
        forecast(service, by="regoin", labels=labels)


def test_a_file_gives_titles_and_labels_that_the_model_does_not_take(cli, tmp_path):
    header, *rows = (EXAMPLES / "running-simulated.csv").read_text().splitlines()
    rows = [f"{row},Firm {at},Hangar {at},{at % 2}" for at, row in enumerate(rows)]
    (sheet := tmp_path / "running.csv").write_text("\n".join([f"{header},Contractor name,Title,Zone", *rows]))
    asked = ["duration", "portfolio", sheet, "--model", "us-military-construction", "--json"]
    result = PortfolioResponse.model_validate_json(cli(*asked, "--by", "zone").stdout)
    assert {each.label: each.projects + each.stalled for each in result.groups} == {"0": 20, "1": 20}
    assert {each.id: each.title for each in result.projects}["simulated-02"] == "Hangar 1"
    assert "--since: This is for the projects on record" in cli(*asked, "--since", "2026-01-01").stderr


def test_a_range_holds_a_count_of_projects_that_slip_together_only_once_it_is_widened():
    random = np.random.default_rng(0)
    # A beta-binomial with these parameters has a mean of 0.3 and a correlation of 0.02.
    counts = random.binomial(400, random.beta(0.3 * 49, 0.7 * 49, 4000))
    finishing = Sum.of(np.full(400, 0.3))
    ranges = [finishing.total(correlation, 0.8) for correlation in (0, 0.02)]
    apart, together = (np.mean((each.low <= counts) & (counts <= each.high)) for each in ranges)
    assert apart < 0.4 and together == pytest.approx(0.8, abs=0.025)
    assert np.quantile([finishing.correlation_to_hold(each, 0.8) for each in counts], 0.8) == pytest.approx(
        0.02, rel=0.15
    )


def test_with_no_projects_it_takes_the_running_ones_on_record_and_needs_their_scope(service, settings, serve):
    with pytest.raises(InvalidInput, match="No running project is recorded"):
        service.portfolio(PortfolioRequest(model="works"))
    recorded = [
        DurationOutcome(
            id=each.id,
            inputs=each.inputs,
            start_date=date.fromisoformat(each.inputs["start_date"]),
            running_on=DAY,
            expected_finish=each.progress.expected_finish,
        )
        for each in PROJECTS
    ]
    service.record(DurationOutcomes(model="works", projects=recorded))
    (scorer, first), (recorder, second) = new_key("a", ("score",)), new_key("b", ("score", "record"))
    api = serve(create_app(settings.model_copy(update={"api_keys": f"{first},{second}"})))
    refused, answered = (
        api.post("/v1/duration/portfolio", json={"model": "works"}, headers={"authorization": f"Bearer {key}"})
        for key in (scorer, recorder)
    )
    assert refused.status_code == 403
    on_record, of_the_past = PortfolioResponse.model_validate_json(answered.content), {"changes", "findings"}
    assert on_record.model_dump(exclude=of_the_past) == forecast(service).model_dump(exclude=of_the_past)


def test_a_record_that_todays_rules_would_refuse_is_forecast_without_that_input(service):
    inputs = {"cost": -5.0, "retired": 1.0, "use": "school", "planned_finish": "2001-01-01"}
    old = {"id": "A", "inputs": inputs, "start_date": "2016-01-01", "running_on": "2016-05-31"}
    put_unchecked(service, "works", old | {"expected_finish": "2001-01-01"})
    [only] = service.portfolio(PortfolioRequest(model="works")).projects
    assert (only.value, only.own_date) == (None, None) and only.finish_date > DAY


def test_changes_are_counted_where_every_project_came_in_an_edited_copy(service):
    model = "us-military-construction"
    added = DurationOutcome(id="A", inputs={}, start_date=date(2016, 1, 1), running_on=DAY)
    service.record(DurationOutcomes(model=model, projects=[added], edit_of=0))
    result = service.portfolio(PortfolioRequest(model=model, since=date(2016, 3, 1)))
    assert (result.changes.since, result.changes.before, result.changes.entered) == (DAY, 1, [])
    assert "since_first_import" in [each.code for each in result.findings]


def test_the_command_writes_a_report_and_a_workbook(cli, tmp_path):
    out, page = tmp_path / "portfolio.xlsx", tmp_path / "portfolio.html"
    sheet = EXAMPLES / "running-simulated.csv"
    result = cli("duration", "portfolio", sheet, "--model", "us-military-construction", "--out", out, "--report", page)
    assert "of 40 by 30 September 2027" in result.stdout
    assert "Finishes in each quarter" in page.read_text() and "<svg" in page.read_text()
    assert len(read_file(out)[0].rows) == 41


def test_missed_dates_do_not_crowd_the_ones_ahead_out_of_the_report(service):
    projects = [project(number) for number in range(1, 42)]
    for each in projects[1:]:
        each.progress.expected_finish = DAY
    result = forecast(service, projects)
    text = agreed_text(portfolio(result))
    assert "On 31 May 2016, 40 had been missed and 1 were not yet due." in text
    assert "2016-09-08" in text
