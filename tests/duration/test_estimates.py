import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.simulated_projects import simulate, true_median
from bidwright.duration.forecast.columns import estimate_columns
from bidwright.schemas.duration import BAND_EDGES_DAYS, MAX_EXPLAINED, MAX_PROJECTS
from bidwright.schemas.errors import InvalidInput
from tests.duration.support import KINDS, SCHOOL, codes, estimate, request, width

ROUTE = "/v1/duration/estimate"


def test_new_projects_get_their_true_median_and_an_honest_interval(service):
    rows = simulate(1000, seed=1)
    projects = [
        {"inputs": {name: row[name] for name in KINDS} | {"start_date": str(row["start_date"])}} for row in rows
    ]
    found = service.estimate(request(*projects)).estimates
    assert np.mean([abs(np.log(each.days / true_median(row))) for each, row in zip(found, rows, strict=True)]) < 0.05
    inside = [each.low_days <= row["duration_days"] <= each.high_days for each, row in zip(found, rows, strict=True)]
    assert 0.74 < np.mean(inside) < 0.86


def test_the_interval_stays_honest_when_most_inputs_are_missing(service):
    rows = simulate(1000, seed=2)
    found = service.estimate(request(*({"inputs": {"use": row["use"], "start_date": "2015-01-01"}} for row in rows)))
    inside = [
        each.low_days <= row["duration_days"] <= each.high_days for each, row in zip(found.estimates, rows, strict=True)
    ]
    assert 0.73 < np.mean(inside) < 0.88


@pytest.mark.parametrize("band", [None, 2, 5])
def test_every_figure_comes_from_one_distribution(service, band):
    first = estimate(service, coverage=0.9, band=band)
    deadlines = [first.high_days, first.days, first.low_days, *BAND_EDGES_DAYS]
    chances = [each.probability for each in estimate(service, band=band, deadlines_days=deadlines).on_time]
    assert chances[:3] == pytest.approx([0.95, 0.5, 0.05], abs=0.003)
    assert chances[3:] == pytest.approx(np.cumsum(first.band_probabilities)[:4])
    assert first.band == (band or 3)
    assert first.finish_date == date(2015, 6, 1) + timedelta(days=round(first.days))


def test_a_band_that_the_inputs_speak_against_is_obeyed_and_doubted(service):
    assert codes(estimate(service, band=1)) == ["band_assumed", "unlikely_band"]
    [assumed] = estimate(service, band=3).findings
    assert assumed.code == "band_assumed" and f"median is {estimate(service).days:.0f} days" in assumed.message


def test_no_start_date_means_today(service):
    undated = {name: value for name, value in SCHOOL.items() if name != "start_date"}
    assert estimate(service, undated) == estimate(service, undated | {"start_date": str(date.today())})


@pytest.mark.parametrize("name", KINDS)
def test_each_missing_input_widens_the_interval(service, name):
    lacking = estimate(service, SCHOOL | {name: None})
    assert width(lacking) > width(estimate(service))
    assert [(each.code, each.subject) for each in lacking.findings] == [("missing_inputs", name)]


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("use", "airport", "unseen_label"),
        ("district", 99, "unseen_label"),
        ("cost", 1e10, "outside_range"),
        ("basements", 12, "outside_range"),
        ("idle_0", 900, "outside_range"),
        ("start_date", "2031-01-01", "outside_range"),
        ("start_date", "1990-01-01", "outside_range"),
    ],
)
def test_what_the_model_has_not_seen_widens_the_interval_and_is_reported(service, name, value, code):
    strange = estimate(service, SCHOOL | {name: value})
    assert width(strange) > width(estimate(service))
    assert [(each.code, each.subject) for each in strange.findings] == [(code, name)]


@pytest.mark.parametrize(
    ("name", "far", "farther"), [("start_date", "2040-01-01", "2290-01-01"), ("cost", 1e11, 1e300)]
)
def test_no_trend_is_followed_without_bound(service, name, far, farther):
    assert estimate(service, SCHOOL | {name: far}).days == estimate(service, SCHOOL | {name: farther}).days


def test_a_label_is_matched_whatever_its_case_or_padding(service):
    assert estimate(service, SCHOOL | {"use": " School "}) == estimate(service)


def test_drivers_name_the_true_causes_and_add_up_to_the_estimate(service):
    found = estimate(service, SCHOOL | {"use": "hospital", "cost": 1e6}, explain=True)
    days = {each.input: each.days for each in found.drivers}
    assert list(days)[:2] in (["use", "cost"], ["cost", "use"])
    assert days["use"] > 100 and days["cost"] < -100 and abs(days["idle_0"]) < 25
    assert found.typical_days + sum(days.values()) == pytest.approx(found.days, abs=0.5)
    assert {each.probability: each.days for each in found.curve}[0.5] == found.days


def test_explaining_too_many_projects_is_refused_with_the_limit(service):
    with pytest.raises(InvalidInput, match=str(MAX_EXPLAINED)):
        service.estimate(request(*[{"inputs": {}}] * (MAX_EXPLAINED + 1), explain=True))


@pytest.mark.parametrize(("name", "value"), [("cost_twd", -4e7), ("cost_twd", 0), ("floors_above", -3)])
def test_a_value_that_cannot_be_is_refused_in_requests_and_in_columns(service, name, value):
    with pytest.raises(InvalidInput, match=rf"projects\[0\].inputs.{name}: This cannot be"):
        estimate(service, {name: value, "basements": 0}, model="taipei-buildings")
    with pytest.raises(InvalidInput, match=rf"{name}\[2\]: This cannot be"):
        estimate_columns(service.models.get("taipei-buildings"), {name: [30, None, value]})


def test_a_batch_gets_the_caution_about_its_starts_once(service):
    late = [{"inputs": SCHOOL | {"start_date": start}} for start in ("2040-01-01", "2015-01-01", "2041-01-01")]
    response = service.estimate(request(*late))
    assert [codes(each) for each in response.estimates] == [[], [], []]
    assert [(each.code, each.subject) for each in response.findings] == [("outside_range", "start_date")]


def test_a_start_soon_after_the_data_gets_no_caution(service):
    soon = service.card("works").last_start + timedelta(days=3 * 365)
    assert codes(estimate(service, SCHOOL | {"start_date": str(soon)})) == []


values = st.none() | st.floats(1e-9, allow_infinity=False)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.fixed_dictionaries({}, optional={"cost": values, "basements": values, "use": values | st.text(max_size=9)}),
    st.dates(date(1800, 1, 1), date(2299, 12, 31)),
    st.none() | st.integers(1, 5),
    st.floats(0.01, 0.999),
)
def test_any_valid_project_gets_an_ordered_finite_estimate(service, inputs, start, band, coverage):
    found = estimate(service, inputs | {"start_date": str(start)}, band=band, coverage=coverage, explain=True)
    assert 0 <= found.low_days <= found.days <= found.high_days < np.inf
    assert found.band_probabilities[found.band - 1] > 0


def test_columns_give_what_requests_give(service):
    projects = [SCHOOL, SCHOOL | {"use": "airport", "cost": None}, SCHOOL | {"start_date": None, "basements": 40}]
    columns = {name: [project[name] for project in projects] for name in SCHOOL}
    figures = estimate_columns(service.models.get("works"), columns, coverage=0.5)
    expected = service.estimate(request(*({"inputs": each} for each in projects), coverage=0.5)).estimates
    assert figures.pop("unusual_inputs").tolist() == [0, 1, 2]
    for name, column in figures.items():
        assert column.tolist() == [getattr(each, name) for each in expected]


@pytest.mark.parametrize(
    ("columns", "field"),
    [
        ({"cots": [1]}, "cots"),
        ({"cost": [1, "2"]}, "cost[1]"),
        ({"cost": [np.inf]}, "cost[0]"),
        ({"cost": [1], "use": []}, "inputs"),
    ],
)
def test_a_bad_column_is_named(service, columns, field):
    with pytest.raises(InvalidInput) as refusal:
        estimate_columns(service.models.get("works"), columns)
    assert refusal.value.errors[0].field == field


def test_an_answer_does_not_depend_on_what_is_scored_with_it(service):
    requests = [request({"inputs": SCHOOL | {"cost": 1e6 * size}}, {"inputs": {}}) for size in range(1, 80)]
    requests.insert(3, request({"inputs": {}}, model="taipei-buildings"))
    together = [reply.body.decode() for reply in service.estimates_as_replies(requests)]
    assert together == [service.estimate(each).model_dump_json() for each in requests]


def test_a_long_request_gives_each_project_what_it_would_get_alone(service):
    projects = [
        {"inputs": SCHOOL | {"cost": 1e6 * size}, "band": size % 6 or None, "deadlines_days": [500.0]}
        for size in range(1, 80)
    ]
    alone = [service.estimate(request(each, coverage=0.9)).estimates[0] for each in projects]
    assert service.estimate(request(*projects, coverage=0.9)).estimates == alone


def test_concurrent_callers_get_their_own_answers_and_one_bad_row_hurts_nobody_else(api, service):
    projects = [{"id": f"p{n}", "inputs": SCHOOL | {"cost": "?" if n % 7 == 0 else 1e6 * n}} for n in range(60)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda each: api.post(ROUTE, json={"model": "works", "projects": [each]}), projects))
    assert [each.status_code for each in answers] == [200 if n % 7 else 422 for n in range(60)]
    for project, answer in zip(projects, answers, strict=True):
        assert answer.is_error or answer.json() == service.estimate(request(project)).model_dump(mode="json")


@pytest.mark.parametrize("value", ["NaN", "Infinity", '"NaN"', "1e999", "true", '"5"', "[1]"])
def test_what_is_no_number_is_refused_at_its_field(api, value):
    body = json.dumps({"model": "works", "projects": [{"inputs": {}}, {"inputs": {"cost": 0}}]}).replace("0", value)
    answer = api.post(ROUTE, content=body, headers={"content-type": "application/json"})
    assert answer.status_code == 422
    assert [each["field"] for each in answer.json()["errors"]] == ["projects[1].inputs.cost"]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"projects": [{"inputs": {"basement": 1}}]}, 422, "Did you mean 'basements'?"),
        ({"projects": [{"inputs": {"start_date": "01/02/2020"}}]}, 422, "YYYY-MM-DD"),
        ({"projects": [{"inputs": {"start_date": 2020}}]}, 422, "YYYY-MM-DD"),
        ({"model": "work"}, 404, "Did you mean 'works'?"),
        ({"version": 9}, 404, "no version 9"),
        ({"stage": "planning"}, 422, "not trained in stages"),
    ],
)
def test_a_mistake_is_explained(api, change, status, words):
    answer = api.post(ROUTE, json={"model": "works", "projects": [{"inputs": {}}]} | change)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True)


def test_the_limit_counts_projects(api):
    def send(count):
        return api.post(ROUTE, json={"model": "works", "projects": [{"inputs": {}}] * count})

    assert len(send(MAX_PROJECTS).json()["estimates"]) == MAX_PROJECTS
    assert str(MAX_PROJECTS) in send(MAX_PROJECTS + 1).json()["detail"]


@pytest.mark.parametrize(("name", "ridge"), [("taipei-buildings", 0.323), ("us-military-construction", 0.259)])
def test_a_starter_is_small_credited_and_better_than_ridge(api, name, ridge):
    assert len(files("bidwright.duration.starters").joinpath(f"{name}.bwmodel").read_bytes()) < 2_000_000
    assert name in [each["name"] for each in api.get("/v1/duration/models").json()["models"]]
    card = api.get(f"/v1/duration/models/{name}").json()
    assert card["starter"] and card["credit"] and card["first_start"] < card["last_start"]
    assert card["error"] < ridge
    assert 77 <= card["evaluation"]["overall"]["coverage_pct"] <= 83
    assert not {"fold", "title", "cost_growth_pct", "schedule_growth_pct"} & {each["id"] for each in card["inputs"]}


def test_a_start_years_past_the_data_widens_the_interval_only_by_what_durations_drift(service):
    near, far = (width(estimate(service, SCHOOL | {"start_date": day})) for day in ("2019-06-01", "2026-01-01"))
    assert 1.1 * near < far < 1.6 * near
