import json

import pytest

from bidwright.client import BidwrightError, Client, DeadlineExceeded, InvalidInput, NotFound, Unauthorized, Unavailable
from bidwright.schemas.appraisal import AppraisalRequest
from bidwright.schemas.contractors import DocumentsRequest, LotDocumentsRequest, LotsRequest, TallyRequest
from bidwright.schemas.selector import SelectorOutcomes
from bidwright.serving.api import Api
from bidwright.serving.credentials import new_key
from bidwright.serving.exchange import Reply, error_reply
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import free_ports
from tests.support.echo import Echo
from tests.support.processes import EXAMPLES

APPRAISAL = AppraisalRequest.model_validate_json((EXAMPLES / "appraisal.json").read_bytes())


def example_of(schema):
    return schema.model_config["json_schema_extra"]["examples"][0]


@pytest.fixture
def client(stack):
    with Client(str(stack.base_url)) as opened:
        yield opened


def test_every_decision_comes_back_typed(client):
    appraisal = client.appraise(APPRAISAL)
    assert client.assess(APPRAISAL.selector) == appraisal.selector
    assert client.estimate(APPRAISAL.duration) == appraisal.duration
    assert client.rank(json.loads((EXAMPLES / "transit-station-bids.json").read_bytes())) == appraisal.contractors
    assert client.tally(example_of(TallyRequest)).winner == "A"
    assert client.documents(example_of(DocumentsRequest)).model_dump()
    assert client.lots(example_of(LotsRequest)).total_price == 152_000
    assert client.lot_documents(example_of(LotDocumentsRequest)).debrief.winner.bidder == "B"


def test_models_describe_themselves(client):
    assert (len(client.questionnaire().questions), client.selector_model().basis) == (36, "published-evidence")
    assert client.duration_model(client.duration_models().models[0].name).name == "taipei-buildings"


def test_projects_are_recorded_listed_and_withdrawn(client):
    projects = [{"id": f"client/{n}", "inputs": {}, "duration_days": 400} for n in range(1001)]
    assert client.record_duration_outcomes({"model": "taipei-buildings", "projects": projects}).added == 1001
    client.withdraw("taipei-buildings", "client/3")
    assert sum(record.id.startswith("client/") for record in client.records("taipei-buildings")) == 1000

    [finished] = example_of(SelectorOutcomes)["projects"]
    assert client.record_selector_outcomes({"projects": [finished | {"id": "client"}]}).added == 1
    client.withdraw("selector", "client")
    assert "client" not in [record.id for record in client.records("selector")]


def test_every_failure_is_of_one_tree(client, serve):
    with pytest.raises(InvalidInput) as refusal:
        client.assess({"answers": {"budget_usd": float("nan")}})
    assert refusal.value.errors[0].field == "answers.budget_usd"
    with pytest.raises(NotFound, match="taipei-buildings"):
        client.duration_model("taipei")
    with pytest.raises(Unavailable, match="cannot be reached"):
        Client(f"http://127.0.0.1:{free_ports(1)[0]}", retries=0).questionnaire()

    secret, entry = new_key("pilot", ("score",))
    echo = Echo(Settings(api_keys=entry))
    url = str(serve(echo.app).base_url)
    with pytest.raises(Unauthorized):
        Client(url).estimate({"x": 1})
    with pytest.raises(BidwrightError, match="no EstimateResponse"):
        Client(url, key=secret).estimate({"x": 1})
    with pytest.raises(DeadlineExceeded):
        Client(url, key=secret, timeout=0.1).estimate({"x": 1, "hold": True})
    echo.release.set()


@pytest.mark.parametrize(
    ("method", "error", "attempts"),
    [("assess", Unavailable, 3), ("assess", InvalidInput, 1), ("record_selector_outcomes", Unavailable, 1)],
)
def test_only_what_is_safe_is_sent_again(serve, settings, method, error, attempts):
    calls = []

    async def refuse(call):
        calls.append(call)
        reply = error_reply(error("No."), call.path)
        return Reply(reply.body, reply.status, reply.content_type, ((b"retry-after", b"0"),))

    app = Api("selector", settings)
    for path in ("/v1/selector/assess", "/v1/selector/outcomes"):
        app.fast_post(path, refuse)
    with pytest.raises(error), Client(str(serve(app).base_url)) as client:
        getattr(client, method)({})
    assert len(calls) == attempts


@pytest.mark.parametrize("options", [{"key": "bw_secret\nx"}, {"key": "bw_secreté"}, {"url": "127.0.0.1:8000"}])
def test_an_unusable_key_or_address_is_refused_without_quoting_the_key(options):
    with pytest.raises(InvalidInput, match=next(iter(options))) as refusal:
        Client(**options)
    assert "secret" not in str(refusal.value)
