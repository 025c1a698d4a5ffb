"""The one OpenAPI document, and that the running services keep to it."""

import importlib
import pkgutil
import subprocess
import sys
from urllib.parse import quote

import pytest
from pydantic import BaseModel

import bidwright.schemas
from bidwright.gateway.services import ROUTES
from tests.support.fuzzing import fuzz
from tests.support.processes import EXAMPLES


@pytest.fixture(scope="module")
def document(stack):
    return stack.get("/openapi.json").json()


@pytest.mark.parametrize("service", ["selector", "contractor_bfpm", "duration"])
def test_the_gateway_has_every_route_and_schema_of_each_service(service, settings, document):
    own = importlib.import_module(f"bidwright.{service}.app").create_app(settings).openapi()
    forwarded = {(method.lower(), path.replace(":path", "")) for method, path in ROUTES}
    routes = {(method, path) for path, methods in own["paths"].items() for method in methods if path.startswith("/v")}
    assert routes <= forwarded
    assert all(method in document["paths"][path] for method, path in routes)
    merged = document["components"]["schemas"]
    assert [name for name, schema in own["components"]["schemas"].items() if merged[name] != schema] == []


def test_every_field_is_described():
    modules = pkgutil.walk_packages(bidwright.schemas.__path__, "bidwright.schemas.")
    found = (value for module in modules for value in vars(importlib.import_module(module.name)).values())
    schemas = {each for each in found if isinstance(each, type) and issubclass(each, BaseModel)}
    schemas = {each for each in schemas if not each.__name__.startswith("RootModel")}
    assert len(schemas) > 50
    assert [
        (each, name) for each in schemas for name, field in each.model_fields.items() if not field.description
    ] == []


def test_every_request_has_an_example_that_works(stack, document):
    posts = {path: methods["post"] for path, methods in document["paths"].items() if "post" in methods}
    bodies = {
        path: post.get("requestBody", {}).get("content", {}).get("application/json") for path, post in posts.items()
    }
    assert sum(map(bool, bodies.values())) > 10
    # A starter cannot be renamed. tests/trainer renames a model of its own.
    del bodies["/v1/models/{name}/rename"]
    # No starter knows contractors. tests/duration/test_contractors.py sends these to a model that does.
    del bodies["/v1/duration/contractors/merges"], bodies["/v1/duration/promises"]
    for path in filter(bodies.get, bodies):
        name = bodies[path]["schema"]["$ref"].rpartition("/")[2]
        for example in document["components"]["schemas"][name]["examples"]:
            response = stack.post(path.format(name="taipei-buildings", version=1), json=example)
            assert response.status_code == 200, (path, response.text)
            if path.endswith("outcomes"):
                for project in example["projects"]:
                    stack.delete(f"{path}/{project['id']}", params={"model": example.get("model"), "erase": True})


@pytest.mark.parametrize("record_id", ["2024/17", "../../metrics", "a b?c#d%2F", "校舍", ".."])
def test_an_id_stays_an_id_through_the_gateway(stack, record_id):
    model = {"model": "us-military-construction"}
    project = {"id": record_id, "inputs": {}, "start_date": "2020-01-01", "end_date": "2021-01-01"}
    assert stack.post("/v1/duration/outcomes", json=model | {"projects": [project]}).json()["added"] == 1
    path = "/v1/duration/outcomes/" + quote(record_id, safe="").replace(".", "%2E")
    assert stack.delete(path, params=model).status_code == 204
    assert [each["id"] for each in stack.get(path, params=model).json()] == [record_id] * 2


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(tmp_path):
    status, output = fuzz(tmp_path, "--max-examples=10", "--phases=examples,fuzzing")
    assert (status, "passed" in output) == (0, True), output


def test_a_server_imports_no_training_library():
    apps = "; ".join(f"import bidwright.{each}.app" for each in ("selector", "contractor_bfpm", "duration", "gateway"))
    script = f"{apps}; import sys; print(sorted({{'torch', 'pandas', 'scipy', 'onnx'}} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=EXAMPLES, text=True).strip() == "[]"
