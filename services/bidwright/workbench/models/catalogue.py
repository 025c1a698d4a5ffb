"""The list of models, and each one's card."""

import re
from contextlib import suppress

from bidwright.duration.views.card import card as duration_card
from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import BidwrightError, NotFound
from bidwright.schemas.selector import Questionnaire, SelectorModel
from bidwright.schemas.trainings import TrainingList
from bidwright.selector import views as selector_views
from bidwright.workbench.visit import Page, Visit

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


def card_of(visit: Visit, name: object, version: object = None) -> ModelCard:
    return visit.get(f"/v1/duration/models/{model_named(name)}{_query(version)}", ModelCard)


def _query(version: object) -> str:
    return f"?version={version}" if re.fullmatch(r"[0-9]{1,7}", str(version)) else ""


def look_for_trainer(visit: Visit, model: str | None = None) -> None:
    """A page is of use without the list of trainings, so a failure is left for the button that needs it."""
    with suppress(BidwrightError):
        visit.shown["queue"] = visit.get("/v1/trainings" + (f"?name={model}" if model else ""), TrainingList)


def _list(visit: Visit) -> None:
    with visit.asking_for_form("duration"):
        visit.shown["models"] = visit.get("/v1/duration/models", ModelList).models
    look_for_trainer(visit)


def _selector_card(visit: Visit) -> None:
    named_in_address(visit)
    card = visit.get(f"/v1/selector/model{_query(visit.parameters.get('version'))}", SelectorModel)
    visit.shown |= {"card": card, "view": selector_views.card(card)}


def _duration_card(visit: Visit) -> None:
    card = card_of(visit, named_in_address(visit), visit.parameters.get("version"))
    visit.shown |= {"card": card, "view": duration_card(card)}


PAGES = [
    Page("/models", "models", [_list]),
    Page("/design-build/model", "card", [_selector_card]),
    Page("/duration/models/{name}", "card", [_duration_card]),
]
