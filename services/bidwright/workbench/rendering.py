"""The Jinja environment of the pages, and what their templates may call."""

from base64 import b64encode
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bidwright.presentation import figures, html
from bidwright.workbench.forms import options
from bidwright.workbench.forms.draft import pack, shrink
from bidwright.workbench.forms.entries import shown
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


def render(template: str, **context: object) -> str:
    return environment.get_template(template).render(context)


def data_url(file: Download) -> str:
    return f"data:{file.media_type};base64,{b64encode(file.data).decode()}"


_FILTERS = (
    *(figures.amount, figures.counted, figures.day, figures.in_unit, figures.number, figures.sentence, figures.words),
    *(options.answer_options, options.answer_words, options.headline, options.outcome, options.preference),
    *(data_url, for_people, pack, shown, shrink),
)
environment.filters |= {each.__name__: each for each in _FILTERS}
environment.tests["date_or_blank"] = options.date_or_blank
environment.globals |= {
    "choices": options.choices,
    "draw": html.fragment,
    "zip": zip,
    "schemas": lambda name: import_module(f"bidwright.schemas.{name}"),  # A macro cannot import Python.
}
