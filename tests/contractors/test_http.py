"""The service on a real socket, and embedded."""

import json
import logging
import subprocess
import sys

import pytest

from benchmarks.tenders import tender as simulated
from bidwright.contractor_bfpm import rank, tally
from bidwright.contractor_bfpm.app import create_app
from bidwright.schemas.contractors import DocumentsRequest, LotDocumentsRequest, LotsRequest, RankRequest, TallyRequest
from tests.contractors.tenders import changed, example

JSON = {"content-type": "application/json"}


@pytest.fixture
def client(serve, settings):
    return serve(create_app(settings))


@pytest.mark.parametrize(
    ("route", "call", "tender"),
    [
        ("rank", rank, example("transit-station-votes", robustness=True)),
        ("rank", rank, simulated(40, 12)),
        ("tally", tally, example("i-35w")),
    ],
)
def test_the_api_answers_what_the_embedded_call_returns(client, route, call, tender):
    assert client.post(f"/v1/contractors/{route}", json=tender).text == call(tender).model_dump_json()
    assert call(RankRequest.model_validate(tender)) == call(tender)


@pytest.mark.parametrize(
    ("route", "schema"),
    [
        ("rank", RankRequest),
        ("tally", TallyRequest),
        ("documents", DocumentsRequest),
        ("lots", LotsRequest),
        ("lots/documents", LotDocumentsRequest),
    ],
)
def test_each_documented_example_is_answered(client, route, schema):
    assert client.post(f"/v1/contractors/{route}", json=schema.model_json_schema()["examples"][0]).status_code == 200


@pytest.mark.parametrize("price", ["NaN", "Infinity", '"NaN"', "1e999", "true", "0", "-1", "177"])
def test_a_price_that_is_no_price_gets_a_422_that_names_it(client, price):
    body = json.dumps(example("transit-station")).replace("177072000", price)
    reply = client.post("/v1/contractors/rank", content=body, headers=JSON)
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "bids[0].price")


@pytest.mark.parametrize("size", [(2, 2), (60, 12)])
def test_an_invalid_field_and_a_missing_sheet_come_in_one_answer(client, size):
    tender = changed(changed(simulated(*size), "bids/0/price", "9oo"), "members/1", {"id": "Late"})
    errors = client.post("/v1/contractors/rank", json=tender).json()["errors"]
    assert [(each["field"], each["code"]) for each in errors] == [
        ("bids[0].price", "float_type"),
        ("members[1]", "member_sheet_missing"),
    ]


def test_the_finding_codes_are_in_the_openapi_document(client):
    assert "abnormally_low_price" in client.get("/openapi.json").text


def test_bids_reach_neither_the_log_nor_the_metrics(client, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    tender = example("library-made-up")
    client.post("/v1/contractors/documents", json={"tender": tender, "bidder": "Birch"}).raise_for_status()
    assert client.post("/v1/contractors/rank", json=changed(tender, "bids/1/bidder", "Alder")).status_code == 422
    seen = client.get("/metrics").text + caplog.text + "".join(capfd.readouterr())
    assert "/v1/contractors/documents" in seen
    assert not any(secret in seen for secret in ("Alder", "Birch", "11280000"))


def test_embedding_imports_no_web_framework_or_database():
    script = "import sys, bidwright.contractor_bfpm; print(*{'fastapi', 'starlette', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""


def test_views_and_sheets_load_none_of_the_arithmetic():
    modules = ", ".join(f"bidwright.contractor_bfpm.{each}" for each in ("views", "sheets.tender", "named_rules"))
    script = f"import sys, {modules}; print(*(name for name in sys.modules if name.endswith('bfpm.methods')))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
