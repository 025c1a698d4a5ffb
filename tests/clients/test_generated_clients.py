"""Clients that stock generators make from the OpenAPI document, against a running server."""

import importlib
import json
import os
import pkgutil
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import bidwright.schemas
from bidwright.schemas.base import Schema
from tests.conftest import program, skip_outside_ci
from tests.support.processes import EXAMPLES, ROOT

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
TENDER = EXAMPLES / "transit-station.json"


def installed(folder):
    return ROOT / folder if (ROOT / folder).exists() else skip_outside_ci(f"`make test-slow` installs {folder}.")


@pytest.fixture
def document(stack, tmp_path):
    (tmp_path / "openapi.json").write_bytes(stack.get("/openapi.json").content)
    return json.loads((tmp_path / "openapi.json").read_bytes())


@pytest.fixture
def run(tmp_path, document):
    def output(*command):
        path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output


@pytest.fixture
def expected(stack):
    """The winner, the days and the status of a refusal, as plain HTTP gets them."""
    request = {"model": "taipei-buildings", "projects": [{"inputs": {"floors_above": 12}}]}
    winner = stack.post("/v1/contractors/rank", json=json.loads(TENDER.read_bytes())).json()["award"]["winner"]
    return [winner, stack.post("/v1/duration/estimate", json=request).json()["estimates"][0]["days"], 404]


def test_every_schema_has_a_name_fit_for_a_class_and_no_default(document):
    schemas = document["components"]["schemas"]
    # Two classes of one name get their modules' names too, and so fail here.
    assert [name for name in schemas if not re.fullmatch(r"[A-Z][A-Za-z0-9]{1,40}", name)] == []
    assert [name for name, schema in schemas.items() if schema["title"] != name] == []
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) <= schemas.keys()
    fields = {(name, key): each for name in schemas for key, each in schemas[name].get("properties", {}).items()}
    assert [place for place, field in fields.items() if "default" in field] == []
    assert fields["EstimateRequest", "coverage"]["description"].endswith("Default: `0.8`.")


def test_an_enum_does_not_take_the_name_of_a_schema(document):
    def names(kind):
        return {kind.__name__}.union(*map(names, kind.__subclasses__()))

    for module in pkgutil.walk_packages(bidwright.schemas.__path__, "bidwright.schemas."):
        importlib.import_module(module.name)
    enums = {name for name, schema in document["components"]["schemas"].items() if "enum" in schema}
    assert ("AwardMethod" in enums, enums & names(Schema)) == (True, set())


def test_a_python_client_ranks_and_estimates(run, stack, tmp_path, expected):
    programs = installed(".venv-generator") / "bin"
    # It only warns of a route or a schema that it leaves out.
    options = ["--path=openapi.json", "--output-path=generated", "--meta=none", "--fail-on-warning"]
    run(programs / "openapi-python-client", "generate", *options)
    shutil.copy(HERE / "call.py", tmp_path)
    assert json.loads(run(programs / "python", "call.py", str(stack.base_url), TENDER)) == expected


def test_a_typescript_client_compiles_strictly_and_ranks_and_estimates(run, stack, tmp_path, expected):
    modules = installed("tests/node/node_modules")
    (tmp_path / "node_modules").symlink_to(modules)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "given.ts").write_text(
        'import type { components } from "./generated.js";\n'
        f'export const baseUrl = "{stack.base_url}";\n'
        f'export const tender: components["schemas"]["RankRequest"] = {TENDER.read_text(encoding="utf-8")};',
        encoding="utf-8",
    )
    shutil.copy(HERE / "call.ts", tmp_path)
    run(modules / ".bin/openapi-typescript", "openapi.json", "--output", "generated.ts")
    run(modules / ".bin/tsc", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "call.ts")
    assert json.loads(run(program("node"), "call.js")) == expected


def test_a_csharp_client_compiles_and_ranks_and_estimates(run, stack, tmp_path, expected, monkeypatch):
    dotnet, generator = program("dotnet"), installed(".venv-generator") / "bin/openapi-generator-cli"
    program("java")
    monkeypatch.setenv("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true")
    monkeypatch.setenv("DOTNET_CLI_HOME", str(tmp_path))
    run(generator, "generate", "-g", "csharp", "-i", "openapi.json", "-o", "generated")
    for name in ("call.cs", "call.csproj"):
        shutil.copy(HERE / name, tmp_path)
    run(dotnet, "build", "--disable-build-servers", "--output", "built", "-clp:ErrorsOnly")
    assert json.loads(run(dotnet, "built/call.dll", str(stack.base_url), TENDER)) == expected
