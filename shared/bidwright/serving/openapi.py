"""Builds the OpenAPI document, and serves the page that shows it from local files."""

import json
import sys
from importlib.resources import files
from typing import Any, NamedTuple

from fastapi import FastAPI, Request
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from bidwright.operations.wording import say
from bidwright.schemas.errors import NotFound, Problem
from bidwright.serving.access import HEALTH_PATHS

Document = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_ASSETS = ("swagger-ui-bundle.js", "swagger-ui.css", "favicon-32x32.png")
_INFERENCE_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


class Bodies(NamedTuple):
    """The request and response schemas of a route that bypasses FastAPI's router."""

    request: type[BaseModel]
    response: type[BaseModel]
    files: tuple[str, ...] = ()
    """With these, the request is a form."""


def describe(app: FastAPI, bodies: dict[str, Bodies]) -> Document:
    """FastAPI's document, with the bodies of the fast routes and with our errors in place of its own.

    Done on request: building every schema at start-up would delay readiness.
    """
    document = get_openapi(title=app.title, version=app.version, routes=app.routes, separate_input_output_schemas=False)
    mode: JsonSchemaMode = "validation"
    models: list[type[BaseModel]] = [Problem, *(model for each in bodies.values() for model in each[:2])]
    references, definitions = models_json_schema([(model, mode) for model in models], ref_template=_REFERENCE)
    components = document.setdefault("components", {})
    components["schemas"] = {
        name: schema
        for name, schema in (components.get("schemas", {}) | definitions["$defs"]).items()
        if name not in ("HTTPValidationError", "ValidationError")
    }
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}

    for path, (request, response, uploads) in bodies.items():
        operation = document["paths"][path]["post"]
        content = (
            _form(definitions["$defs"][request.__name__], uploads) if uploads else _json(references[request, mode])
        )
        operation["requestBody"] = {"required": True, "content": content}
        success = next(answer for status, answer in operation["responses"].items() if status.startswith("2"))
        success.setdefault("content", {}).update(_json(references[response, mode]))
    problem = {"application/problem+json": {"schema": references[Problem, mode]}}
    for path, operations in document["paths"].items():
        error = _json(_INFERENCE_ERROR) if path.startswith("/v2") else problem
        for operation in operations.values():
            operation["security"] = [] if path in HEALTH_PATHS else [{"key": []}]
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "The request is refused.", "content": error}
            operation["responses"]["5XX"] = {"description": "There is no answer now.", "content": error}
    return _for_generators(document)


def _for_generators(document: Document) -> Document:
    """Reword what stock generators of clients misread. What the document allows stays the same."""
    aliases = _aliases()
    names = {old: aliases.get(each.get("title"), old) for old, each in document["components"]["schemas"].items()}
    references = {_REFERENCE.format(model=old): _REFERENCE.format(model=new) for old, new in names.items()}

    def reword(part: Document) -> Document:
        if "$ref" in part:
            part["$ref"] = references[part["$ref"]]
        if part.get("type") == "object":
            for field in part.get("properties", {}).values():
                # TypeScript's generators make a field that has a `default` required, even in a request.
                if (default := field.pop("default", None)) not in (None, [], {}, ""):
                    field["description"] = f"{field.get('description', '')} Default: `{json.dumps(default)}`."
        return part

    reworded: Document = json.loads(json.dumps(document), object_hook=reword)
    schemas = reworded["components"]["schemas"]
    reworded["components"]["schemas"] = {new: schemas[old] | {"title": new} for old, new in names.items()}
    return reworded


def _aliases() -> dict[str, str]:
    """Map pydantic's name for each generic schema to ours. Pydantic's lists every code: too long to name a file."""
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("bidwright.schemas.")]
    return {
        value.__name__: alias
        for module in modules
        for alias, value in vars(module).items()
        if isinstance(value, type) and "[" in value.__name__
    }


def add_docs_page(app: FastAPI) -> None:
    """Serve Swagger UI at `/docs`."""

    @app.get("/docs", include_in_schema=False)
    async def page(request: Request) -> HTMLResponse:
        root = request.scope["root_path"]
        script, style, icon = (f"{root}/docs/{asset}" for asset in _ASSETS)
        return get_swagger_ui_html(
            openapi_url=f"{root}/openapi.json",
            title=app.title,
            swagger_js_url=script,
            swagger_css_url=style,
            swagger_favicon_url=icon,
            swagger_ui_parameters={"validatorUrl": None},
        )

    @app.get("/docs/{asset}", include_in_schema=False)
    async def page_asset(asset: str) -> FileResponse:
        if asset not in _ASSETS:
            raise NotFound(say("no_such_file"))
        return FileResponse(str(files("fastapi_swagger.resources") / asset))


def _json(schema: Document) -> Document:
    return {"application/json": {"schema": schema}}


def _form(fields: Document, uploads: tuple[str, ...]) -> Document:
    properties = fields["properties"] | {name: {"type": "string", "format": "binary"} for name in uploads}
    return {"multipart/form-data": {"schema": fields | {"properties": properties}}}
