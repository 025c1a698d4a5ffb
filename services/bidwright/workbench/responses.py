"""Renders pages from their templates, and sends pages and downloads with the headers that keep them private."""

from base64 import b64encode
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json
from starlette.types import Scope

from bidwright.duration.views.training_data import ROLE_LABELS
from bidwright.presentation import figures
from bidwright.presentation.html import STYLE, fragment
from bidwright.presentation.markup import content_policy
from bidwright.workbench.forms import options
from bidwright.workbench.forms.document import field_name
from bidwright.workbench.forms.form import shown
from bidwright.workbench.forms.messages import for_people
from bidwright.workbench.visit import Download

_FOLDER = Path(__file__).with_name("templates")

environment = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def inline(*names: str) -> Markup:
    """Our own style sheets or scripts, to stand inside a page."""
    return Markup("\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names))


def compile_templates() -> None:
    for name in environment.list_templates(["html"]):
        environment.get_template(name)


def pack(value: object) -> str:
    return to_json(value).decode()


def data_url(file: Download) -> str:
    return f"data:{file.media_type};base64,{b64encode(file.data).decode()}"


_FIGURES = ("amount", "counted", "day", "in_unit", "number", "sentence", "words")
_OPTIONS = ("answer_options", "answer_words", "headline", "moment", "outcome", "preference")
environment.filters |= {name: getattr(figures, name) for name in _FIGURES}
environment.filters |= {name: getattr(options, name) for name in _OPTIONS}
environment.filters |= {each.__name__: each for each in (data_url, field_name, for_people, pack, shown)}
environment.tests["date_or_blank"] = options.date_or_blank
environment.globals |= {
    "choices": options.choices,
    "draw": fragment,
    "zip": zip,
    "ROLE_LABELS": ROLE_LABELS,
    "schemas": lambda name: import_module(f"bidwright.schemas.{name}"),  # A macro cannot import Python.
}
environment.globals["ui"] = environment.get_template("forms/controls.html").module
environment.globals["fields"] = environment.get_template("forms/fields.html").module

_STYLE = STYLE + inline("workbench.css")
_SCRIPT = inline(*(f"scripts/{name}.js" for name in ("idiomorph.min", "fields", "session", "page", "earlier")))
_POLICY = f"{content_policy(_STYLE, _SCRIPT)}; connect-src 'self'; form-action 'self'"
environment.globals |= {"style": _STYLE, "script": _SCRIPT, "policy": _POLICY}

HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # With `no-referrer` a browser would post with the Origin `null`, which is refused.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def address(scope: Scope) -> str:
    """The path and query that were asked for, without the site's prefix."""
    path = quote(scope["path"].removeprefix(scope.get("root_path", "")))
    return f"{path}?{query}" if (query := quote(scope["query_string"], safe="%&=+")) else path


def html(scope: Scope, template: str, **context: object) -> str:
    call = scope.get("state", {}).get("call")
    context |= {"root": scope.get("root_path", ""), "key_name": call.key_name if call else ""}
    context["page"] = template.rpartition("/")[2]
    return environment.get_template(f"pages/{template}.html").render(context)


def page(scope: Scope, template: str, status: int = 200, **context: object) -> Response:
    return HTMLResponse(html(scope, template, **context), status, HEADERS)


def attachment(file: Download) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    return Response(file.data, headers=HEADERS | disposition, media_type=file.media_type)
