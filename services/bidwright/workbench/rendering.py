"""The one Jinja environment of the reports and the pages."""

from datetime import date
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bidwright.contractor_bfpm import views
from bidwright.duration.views.estimates import estimates
from bidwright.presentation import html
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.workbench import geometry, wording

_FOLDER = Path(__file__).with_name("templates")

environment = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    optimized=False,  # Folding constants costs a command more than it saves a server.
)


def inline(*names: str) -> Markup:
    """Our own style sheets or script, to stand inside a page."""
    return Markup("".join((_FOLDER / name).read_text(encoding="utf-8") for name in names))


def compile_templates() -> None:
    for name in environment.list_templates(["html"]):
        environment.get_template(name)


def render(template: str, **context: object) -> str:
    return environment.get_template(template).render(context)


environment.filters |= wording.FILTERS
environment.globals |= {
    "tender_views": views,
    "estimates_view": estimates,
    "draw": html.fragment,
    "geometry": geometry,
    "Scale": geometry.Scale,
    "MONTH": DAYS_PER_MONTH,
    "today": date.today,
    "zip": zip,
    # Macros cannot import Python, and a report should load only the schemas of its own decision.
    "schemas": lambda name: import_module(f"bidwright.schemas.{name}"),
}
