import json

import pytest

from bidwright.gateway.app import create_app
from bidwright.schemas.appraisal import AppraisalResponse
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import free_ports
from tests.support.processes import EXAMPLES

SERVICES = ("selector", "duration", "contractor_bfpm")


@pytest.fixture
def example():
    return json.loads((EXAMPLES / "appraisal.json").read_bytes())


@pytest.fixture
def gateway_without(serve, stack):
    """A second gateway, for which some services are down. It reaches the others through the first."""

    def start(*down):
        nobody = f"http://127.0.0.1:{free_ports(1)[0]}"
        urls = {f"{name}_url": nobody if name in down else str(stack.base_url) for name in SERVICES}
        return serve(create_app(Settings(workbench=False, **urls)))

    return start


def test_each_section_is_what_its_own_route_answers(stack, example):
    response = stack.post("/v1/appraisals", json=example)
    assert AppraisalResponse.model_validate_json(response.content).complete
    for section, verb in (("selector", "assess"), ("duration", "estimate"), ("contractors", "rank")):
        assert response.json()[section] == stack.post(f"/v1/{section}/{verb}", json=example[section]).json()
    assert response.json()["contractors"]["winner"] == "A"


def test_each_promise_gets_the_models_chance_for_that_time(stack, example):
    checks = stack.post("/v1/appraisals", json=example).json()["schedule_check"]
    bids = example["contractors"]["bids"]
    example["duration"]["projects"][0]["deadlines_days"] = [bid["months"] * 365.25 / 12 for bid in bids]
    [estimate] = stack.post("/v1/duration/estimate", json=example["duration"]).json()["estimates"]
    assert checks == [
        {"bidder": bid["bidder"], "months": bid["months"], "on_time_probability": chance["probability"]}
        for bid, chance in zip(bids, estimate["on_time"], strict=True)
    ]


def test_the_callers_own_dates_are_not_taken_for_promises(stack, example):
    checks = stack.post("/v1/appraisals", json=example).json()["schedule_check"]
    example["duration"]["projects"][0]["deadline_dates"] = ["2090-01-01"]
    answer = stack.post("/v1/appraisals", json=example).json()
    assert answer["schedule_check"] == checks
    assert answer["duration"]["estimates"][0]["on_time"][-1]["date"] == "2090-01-01"


def test_promises_in_days_are_checked_and_an_excluded_bid_is_not(stack, example):
    tender = example["contractors"]
    tender["planned_days"] = tender.pop("planned_months") * 30
    for bid in tender["bids"]:
        bid["days"] = bid.pop("months") * 30
    tender["bids"][1]["excluded"] = "It came late."
    tender["bids"][2]["days"] = 365.25 / 2
    result = stack.post("/v1/appraisals", json=example).json()
    assert [check["bidder"] for check in result["schedule_check"]] == ["A", "C", "D", "E"]
    assert result["schedule_check"][1]["months"] == 6
    assert "C" in [each["subject"] for each in result["findings"] if each["code"] == "promise_unlikely"]


def test_doubts_about_the_estimate_stand_beside_the_schedule_check(stack, example):
    example["duration"]["projects"][0]["inputs"]["structure"] = "bamboo"
    assert "unseen_label" in [each["code"] for each in stack.post("/v1/appraisals", json=example).json()["findings"]]


def test_the_command_prints_exactly_what_the_api_answers(stack, cli, example):
    printed = cli("appraise", EXAMPLES / "appraisal.json", "--json").stdout
    assert json.loads(printed) == stack.post("/v1/appraisals", json=example).json()


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("177072000", "NaN", "contractors.bids[0].price"),
        ("177072000", "1e999", "contractors.bids[0].price"),
        ('"months": 37', '"months": true', "contractors.bids[0].months"),
        ('"months": 37', '"months": NaN', "contractors.bids[0].months"),
        ('"months": 37', '"months": 1' + "0" * 400, "contractors.bids[0].months"),
        ('"floors_above": 14', '"floors_above": true', "duration.projects[0].inputs.floors_above"),
        ('"floors_above"', '"floor_above"', "duration.projects[0].inputs.floor_above"),
        ("taipei-buildings", "ohio", "duration.model"),
        ('"projects": [', '"projects": [{"inputs": {}}, ', "duration.projects"),
        ('"answers"', '"answer": 1, "answers"', "selector.answer"),
        ('"selector"', '"selecter"', "selecter"),
        ('"bidder": "A"', '"bidder": " "', "contractors.bids[0].bidder"),
        ('"quality": 18.8', '"colour": 18.8', "contractors.bids[0].commitment_pct.colour"),
    ],
    ids=range(13),
)
def test_a_fault_in_any_section_refuses_the_whole_and_names_its_field(stack, example, old, new, field):
    body = json.dumps(example).replace(old, new, 1)
    problem = stack.post("/v1/appraisals", content=body, headers={"content-type": "application/json"}).json()
    assert (problem["status"], [each["field"] for each in problem["errors"]]) == (422, [field])


@pytest.mark.parametrize(("body", "status"), [("{", 400), ("{}", 422), ("[]", 422), ('{"selector": 1}', 422)])
def test_a_body_that_is_no_appraisal_is_refused(stack, body, status):
    assert (
        stack.post("/v1/appraisals", content=body, headers={"content-type": "application/json"}).status_code == status
    )


def test_a_service_that_is_down_costs_only_its_section(gateway_without, example):
    gateway = gateway_without("duration")
    result = AppraisalResponse.model_validate_json(gateway.post("/v1/appraisals", json=example).content)
    assert (result.complete, result.duration, result.schedule_check) == (False, None, [])
    assert (result.contractors.winner, result.errors["duration"].status) == ("A", 503)
    assert gateway.get("/readyz").status_code == 200
    example["contractors"]["budget"] = -1
    assert gateway.post("/v1/appraisals", json=example).status_code == 422


def test_a_fault_keeps_its_code_and_values_under_its_section(stack, example):
    example["selector"]["answers"]["complexity"] = 9
    [fault] = stack.post("/v1/appraisals", json=example).json()["errors"]
    assert (fault["field"], fault["code"]) == ("selector.answers.complexity", "answer_not_a_choice")
    assert fault["values"] == {"choices": "1, 2, 3, 4, 5"}


def test_with_no_section_left_the_answer_is_503(gateway_without, example):
    gateway = gateway_without(*SERVICES)
    response = gateway.post("/v1/appraisals", json=example)
    assert (response.status_code, len(response.json()["errors"]), response.headers["retry-after"]) == (503, 3, "1")
    assert (gateway.get("/readyz").status_code, gateway.get("/healthz").status_code) == (503, 200)


def test_a_tender_decided_by_points_alone_is_appraised(stack, cli, example, tmp_path):
    example["contractors"] = json.loads((EXAMPLES / "i-35w.json").read_bytes())
    result = stack.post("/v1/appraisals", json=example).json()
    assert result["contractors"] == stack.post("/v1/contractors/tally", json=example["contractors"]).json()
    assert len(result["schedule_check"]) == 4
    (file := tmp_path / "appraisal.json").write_text(json.dumps(example))
    assert "The winner is Flatiron-Manson" in cli("appraise", file).stdout
