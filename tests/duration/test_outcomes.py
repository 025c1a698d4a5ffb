from datetime import date, timedelta

import pytest

from benchmarks.simulated_projects import FIRST_START, simulate
from bidwright.duration.forecast.drift import with_later_results
from bidwright.duration.ledger.batches import as_sent
from bidwright.schemas.duration import DurationOutcomes
from tests.duration.support import codes, outcomes

ROUTE = "/v1/duration/outcomes"
FINISHED = {"id": "a", "inputs": {"cost": 4e6}, "start_date": "2020-01-01", "end_date": "2021-03-01"}
RUNNING = {"id": "b", "inputs": {}, "start_date": "2022-01-01", "running_on": "2022-09-01"}


def post(api, *projects):
    return api.post(ROUTE, json={"model": "works", "projects": projects})


def record(service, projects):
    service.record(DurationOutcomes(model="works", projects=projects))
    return service.card("works")


def test_sending_again_changes_nothing_and_new_content_is_a_correction(api):
    assert post(api, FINISHED, RUNNING).json() == {"added": 2, "corrected": 0, "unchanged": 0}
    same = FINISHED | {"inputs": {"cost": 4_000_000, "use": None}}
    assert post(api, same, RUNNING | {"running_on": "2022-10-01"}).json() == {
        "added": 0,
        "corrected": 1,
        "unchanged": 1,
    }
    history = api.get(f"{ROUTE}/b", params={"model": "works"}).json()
    assert [each["project"]["running_on"] for each in history] == ["2022-09-01", "2022-10-01"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"id": "b"}, ".id"),
        ({"inputs": {"cots": 1}}, ".inputs.cots"),
        ({"inputs": {"cost": "much"}}, ".inputs.cost"),
        ({"inputs": {"start_date": "2019-01-01"}}, ".inputs.start_date"),
        ({"end_date": "2201-03-01", "start_date": "2200-01-01"}, ".end_date"),
        ({"end_date": "2019-01-01"}, ""),
        ({"end_date": None}, ""),
        ({"running_on": "2020-05-01"}, ""),
        ({"start_date": None}, ""),
    ],
)
def test_one_bad_project_is_named_and_none_is_stored(api, change, field):
    answer = post(api, RUNNING, FINISHED | change)
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, f"projects[1]{field}")
    assert api.get(ROUTE, params={"model": "works"}).json()["total"] == 200


def test_the_rows_of_the_first_training_are_records_but_no_track_record(service, past):
    assert list(map(as_sent, service.recorded("works").projects)) == list(map(as_sent, past))
    assert service.card("works").since_training is None


def test_the_card_follows_new_outcomes_and_their_withdrawal(service):
    card = record(service, outcomes(simulate(60, seed=3)))
    assert (card.since_training.projects, "drift" in codes(card)) == (60, False)
    assert card.since_training.error < 0.16
    service.ledger("works").withdraw("simulated-3-0")
    assert service.card("works").since_training.projects == 59


@pytest.mark.parametrize("factor", [0.7, 1.4])
def test_a_change_in_practice_is_drift(service, factor):
    rows = [row | {"duration_days": factor * row["duration_days"]} for row in simulate(40, seed=3)]
    assert "drift" in codes(record(service, outcomes(rows)))


def test_projects_that_run_on_past_their_intervals_are_drift_before_any_finishes(service):
    rows = [row | {"duration_days": 9000, "cost": 1e5, "start_date": date(2025, 7, 1)} for row in simulate(20, seed=3)]
    card = record(service, outcomes(rows, as_of=date(2026, 12, 31)))
    assert (card.since_training, "drift" in codes(card)) == (None, True)


def test_the_quick_ones_finishing_first_is_not_drift(service):
    shift = date.today() - FIRST_START - timedelta(days=600)
    rows = [row | {"start_date": row["start_date"] + shift} for row in simulate(1500, seed=3, years=1)]
    card = record(service, [each for each in outcomes(rows, as_of=date.today()) if each.end_date])
    assert card.since_training.bias_pct > 3
    assert "drift" not in codes(card)


def test_recording_each_project_on_the_day_it_ends_is_not_drift(service):
    assert "drift" not in codes(with_later_results(service.models.get("works"), outcomes(simulate(300, seed=3))))
