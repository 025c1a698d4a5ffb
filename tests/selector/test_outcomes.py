import pytest

from bidwright.schemas.errors import Unavailable
from bidwright.schemas.selector import AssessRequest, SelectorOutcomes
from bidwright.selector.service import SelectorService
from tests.support.processes import eventually
from tests.support.records import ledger

OUTCOMES = "/v1/selector/outcomes"


def project(id, answers=None, **outcomes):
    return {"id": id, "completed_on": "2024-05-01", "answers": answers or {}, "outcomes": outcomes}


def record(api, *projects):
    return api.post(OUTCOMES, json={"projects": projects})


def benchmark(api, **rest):
    return api.post("/v1/selector/assess", json={"answers": {}, **rest}).json()["benchmark"]


def test_the_same_content_changes_nothing_and_new_content_is_a_correction(api):
    first = record(api, project("a", {"complexity": 4}, conformance=5))
    again = record(api, project("a", {"complexity": 4.0, "funding": None}, conformance=5.0, budget_growth_pct=None))
    corrected = record(api, project("a", {"complexity": 4}, conformance=2))
    assert (first.json()["added"], again.json()["unchanged"], corrected.json()["corrected"]) == (1, 1, 1)
    assert [each["project"]["outcomes"]["conformance"] for each in api.get(f"{OUTCOMES}/a").json()] == [5, 2]


def test_a_batch_with_faults_stores_nothing_and_names_them_all(api):
    late = project("c") | {"completed_on": "2999-01-01"}
    reply = record(api, project("fine"), project("b", {"complexity": 9}), late, project("d"), project("d"))
    fields = ["projects[1].answers.complexity", "projects[2].completed_on", "projects[3].id", "projects[4].id"]
    assert (reply.status_code, [error["field"] for error in reply.json()["errors"]]) == (422, fields)
    assert api.get(OUTCOMES).json()["total"] == 0


def test_the_benchmark_meets_each_recorded_project_on_the_criteria_that_it_has(api):
    record(
        api,
        project("worse", overall_satisfaction=2, schedule_growth_pct=50),
        project("better", overall_satisfaction=6, administrative_burden=1),
        project("level", overall_satisfaction=4),
        project("late", schedule_growth_pct=11),
        project("nothing known"),
    )
    found = benchmark(api)
    assert found["criteria"] == {
        "overall_satisfaction": {"percentile": 50, "projects": 3},
        "administrative_burden": {"percentile": 0, "projects": 1},
        "schedule_variance": {"percentile": 100, "projects": 2},
    }
    assert (found["projects"], found["overall"]) == (4, {"percentile": 62.5, "projects": 4})
    assert benchmark(api, priorities={"weights": {"administrative_burden": 1}})["overall"]["projects"] == 1
    assert "overall" not in benchmark(api, priorities={"weights": {"conformance": 1}})


def test_a_withdrawn_project_leaves_the_benchmark(api):
    record(api, project("a", conformance=1))
    assert benchmark(api)["projects"] == 1
    assert api.delete(f"{OUTCOMES}/a").status_code == 204
    eventually(lambda: benchmark(api)["projects"] == 0)


@pytest.mark.parametrize(
    ("growth", "drifted"),
    [(lambda i: 60 + i, True), (lambda i: 2 * i - 18, False), (lambda i: 0.2, False)],
    ids=["late", "as expected", "on time to the nearest point"],
)
def test_the_card_tracks_outcomes_since_training_and_reports_drift(service, assess, growth, drifted):
    projects = [project(str(i), schedule_growth_pct=growth(i), overall_satisfaction=4) for i in range(20)]
    service.record(SelectorOutcomes.model_validate({"projects": projects}, strict=False))
    card = service.model()
    assert {name: it.projects for name, it in card.since_training.items()} == {
        "overall_satisfaction": 20,
        "schedule_variance": 20,
    }
    for findings in card.findings, assess({}).findings:
        assert [it.subject for it in findings if it.code == "model_drift"] == ["schedule_variance"] * drifted


def test_scoring_goes_on_when_the_database_is_lost_just_after_a_record(service, assess, store, monkeypatch):
    before = assess({})
    service.record(SelectorOutcomes.model_validate({"projects": [project("a", conformance=3)]}, strict=False))

    def lost():
        raise Unavailable("The database cannot be reached.")

    monkeypatch.setattr(store.registry, "versions", lost)
    after = assess({})
    assert (after.score, after.benchmark.projects) == (before.score, 1)
    monkeypatch.undo()
    service.refresh()
    assert assess({}).benchmark.projects == 1


def test_a_running_service_that_saw_each_change_agrees_with_one_started_afterwards(service, assess, store):
    assess({})
    for name, rating in [("a", 1), ("b", 6), ("c", 2), ("a", 6), ("b", None), ("d", 5), ("c", None), ("e", 1)]:
        if rating:
            batch = {"projects": [project(name, conformance=rating)]}
            service.record(SelectorOutcomes.model_validate(batch, strict=False))
        else:
            ledger(store, "selector").withdraw(name)
    fresh = SelectorService(store)
    assert assess({}).benchmark.projects == 3
    assert (assess({}), service.model()) == (fresh.assess(AssessRequest(answers={})), fresh.model())
