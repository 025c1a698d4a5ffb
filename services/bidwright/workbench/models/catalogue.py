"""The list of models, each one's card, and what the other pages about a model share."""

import re
from contextlib import suppress
from urllib.parse import urlencode

from bidwright.duration.views.card import card as duration_card
from bidwright.presentation.blocks import View
from bidwright.presentation.html import report
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import BidwrightError, NotFound
from bidwright.schemas.selector import Questionnaire, SelectorModel
from bidwright.schemas.trainings import TrainingList
from bidwright.selector import views as selector_views
from bidwright.workbench.visit import Download, Page, Visit

SELECTOR = "selector"


def questionnaire_of(visit: Visit) -> Questionnaire:
    return visit.get("/v1/selector/questionnaire", Questionnaire)


def model_named(name: object) -> str:
    """It will stand in a route, so it must be nothing but a name."""
    if not isinstance(name, str) or not re.fullmatch(MODEL_NAME, name):
        raise NotFound("There is no such model.")
    return name


def named_in_address(visit: Visit) -> str:
    name = visit.shown["model"] = model_named(visit.parameters.get("name", SELECTOR))
    return name


def whole_number(given: object) -> str:
    """The number of a training or an import. It will stand in a route, so it must be nothing but digits."""
    if not re.fullmatch(r"[0-9]{1,9}", str(given)):
        raise NotFound("There is nothing at this address.")
    return str(given)


def with_query(path: str, **query: object) -> str:
    """A path with those parameters that have a value."""
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}".removesuffix("?")


def ledger_route(model: str, path: str, **query: object) -> str:
    """The route of a model's records or imports, in the service that keeps them."""
    if model == SELECTOR:
        return with_query(f"/v1/selector/{path}", **query)
    return with_query(f"/v1/duration/{path}", model=model, **query)


def card_of(visit: Visit, name: object, version: object = None) -> ModelCard:
    return visit.get(with_query(f"/v1/duration/models/{model_named(name)}", version=_version(version)), ModelCard)


def selector_card_of(visit: Visit, version: object) -> SelectorModel:
    return visit.get(with_query("/v1/selector/model", version=_version(version)), SelectorModel)


def _version(given: object) -> object:
    return given if re.fullmatch(r"[0-9]{1,7}", str(given)) else None


def look_for_trainer(visit: Visit, model: str | None = None) -> None:
    """A page is of use without the list of trainings, so a failure is left for the button that needs it."""
    with suppress(BidwrightError):
        visit.shown["queue"] = visit.get(with_query("/v1/trainings", name=model), TrainingList)


def download(view: View, stem: str, kind: object) -> Download:
    """A view as a workbook, or else as a report."""
    from bidwright.presentation.workbook import sheets

    stem = re.sub(r"\W+", "-", stem).strip("-").lower()
    return Download.workbook(stem, sheets(view)) if kind == "workbook" else Download.report(stem, report(view))


def _list(visit: Visit) -> None:
    with visit.asking_for_form("duration"):
        visit.shown["models"] = visit.get("/v1/duration/models", ModelList).models
    look_for_trainer(visit)


def _selector_card(visit: Visit) -> None:
    visit.shown["model"] = SELECTOR
    card = selector_card_of(visit, visit.parameters.get("version"))
    visit.shown |= {"card": card, "view": selector_views.card(card)}


def _duration_card(visit: Visit) -> None:
    card = card_of(visit, named_in_address(visit), visit.parameters.get("version"))
    visit.shown |= {"card": card, "view": duration_card(card)}


PAGES = [
    Page("/models", "models/models", [_list]),
    Page("/design-build/model", "models/card", [_selector_card]),
    Page("/duration/models/{name}", "models/card", [_duration_card]),
]
