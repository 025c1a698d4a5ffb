"""The list of models, each one's card, and what the other pages about a model share."""

import re
from contextlib import suppress
from urllib.parse import urlencode

from bidwright.duration.views.card import card as duration_card
from bidwright.presentation.blocks import View
from bidwright.presentation.workbook import sheets
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.errors import BidwrightError, NotFound
from bidwright.selector import views as selector_views
from bidwright.workbench.visit import Download, Visit

SELECTOR = "selector"


def model_named(name: object) -> str:
    """Refuse anything that is not a model's name, since it will be put into a URL."""
    if not isinstance(name, str) or not re.fullmatch(MODEL_NAME, name):
        raise NotFound("There is no such model.")
    return name


def whole_number(given: object) -> int:
    """The number of a training or an import."""
    if not re.fullmatch(r"[0-9]{1,9}", str(given)):
        raise NotFound("There is nothing at this address.")
    return int(str(given))


def with_query(path: str, **query: object) -> str:
    """A path with those parameters that have a value."""
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}".removesuffix("?")


def look_for_trainer(visit: Visit, model: str | None = None) -> None:
    """A page is of use without the list of trainings, so a failure is left for the button that needs it."""
    with suppress(BidwrightError):
        visit.shown["queue"] = visit.api.trainings(model)


def download(view: View, stem: str, kind: object) -> Download:
    """A view as a workbook, or else as a report."""
    stem = re.sub(r"\W+", "-", stem).strip("-").lower()
    return Download.workbook(stem, sheets(view)) if kind == "workbook" else Download.report(stem, view)


def show(visit: Visit) -> None:
    with visit.asking_for_form("duration"):
        visit.shown["models"] = visit.api.duration_models().models
    look_for_trainer(visit)


def show_selector_card(visit: Visit) -> None:
    card = visit.api.selector_model(_version(visit))
    visit.shown |= {"model": SELECTOR, "card": card, "view": selector_views.card(card)}


def show_duration_card(visit: Visit) -> None:
    card = visit.api.duration_model(visit.model, _version(visit))
    visit.shown |= {"card": card, "view": duration_card(card)}


def _version(visit: Visit) -> int | None:
    given = visit.parameters.get("version", "")
    return int(given) if re.fullmatch(r"[0-9]{1,7}", given) else None
