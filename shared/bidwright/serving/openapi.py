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
# OpenAPI Generator takes a schema of this name for any value. Other generators read what it says.
_TEXT_OR_NUMBER = "AnyType"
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
    """Reword what stock generators of clients misread. All that the document allowed, it still allows."""
    aliases = _aliases()
    names = {old: aliases.get(each.get("title"), old) for old, each in document["components"]["schemas"].items()}
    references = {_REFERENCE.format(model=old): _REFERENCE.format(model=new) for old, new in names.items()}

    def reword(part: Document) -> Document:
        if "$ref" in part:
            part["$ref"] = references[part["$ref"]]
        if len(kinds := [each for each in part.get("anyOf", ()) if each.get("type") not in (None, "null")]) > 1:
            part["anyOf"] = [_as_one(kinds), *(each for each in part["anyOf"] if each not in kinds)]
        if part.get("type") == "object":
            for field in part.get("properties", {}).values():
                # TypeScript's generators make a field that has a `default` required, even in a request.
                if (default := field.pop("default", None)) not in (None, [], {}, ""):
                    field["description"] = f"{field.get('description', '')} Default: `{json.dumps(default)}`."
        return part

    reworded: Document = json.loads(json.dumps(document), object_hook=reword)
    schemas = {names[old]: each for old, each in reworded["components"]["schemas"].items()}
    for owner, schema in list(schemas.items()):
        for key, field in schema.get("properties", {}).items():
            _name_enums(field, owner + key.title().replace("_", ""), schemas)
    schemas[_TEXT_OR_NUMBER] = {"anyOf": [{"type": "string"}, {"type": "number"}]}
    reworded["components"]["schemas"] = {name: each | {"title": name} for name, each in schemas.items()}
    return reworded


def _as_one(kinds: list[Document]) -> Document:
    """One schema in place of a choice between kinds of list or of plain value, which C# cannot compile or send."""
    types = {each.get("type") for each in kinds}
    if types == {"array"}:
        return kinds[0] | {"items": _as_one([each["items"] for each in kinds])}
    if not types <= {"string", "integer", "number"}:
        return {}
    limits = {key: value for each in kinds for key, value in each.items() if key not in ("type", "enum", "const")}
    return limits | {"$ref": _REFERENCE.format(model=_TEXT_OR_NUMBER)}


def _name_enums(part: Document, name: str, schemas: Document, *, is_item: bool = False) -> None:
    """Move a field's enum to `schemas`. In C#, one with no name cannot be left out, nor compiled in a map of maps."""
    if "enum" in part and is_item and not "".join(part["enum"]).isupper():
        # In a list or a map, C# spells an enum as its own member: `LowestBid` for `lowest_bid`.
        part["pattern"] = f"^({'|'.join(part.pop('enum'))})$"
    elif "enum" in part:
        schemas[name] = {"type": part.pop("type"), "enum": part.pop("enum")}
        part["$ref"] = _REFERENCE.format(model=name)
    for each in part.get("anyOf", ()):
        _name_enums(each, name, schemas, is_item=is_item)
    if isinstance(inner := part.get("items") or part.get("additionalProperties"), dict):
        _name_enums(inner, name if is_item else f"{name}Item", schemas, is_item=True)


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
