"""A training's progress and result, and a model's versions: compare them, make one live, or roll back."""

import re
from contextlib import suppress

from bidwright.client.transport import encode_form
from bidwright.duration.views.card import card as duration_card
from bidwright.presentation.figures import number, percent
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import BidwrightError, InvalidInput, NotFound
from bidwright.schemas.selector import SelectorModel
from bidwright.schemas.trainings import ModelVersion, ModelVersions, Training
from bidwright.serving.exchange import JSON
from bidwright.workbench.models.catalogue import SELECTOR, card_of, look_for_trainer, model_named, named_in_address
from bidwright.workbench.visit import Page, Visit, storing

VERSIONS_COMPARED = 12


def follow(visit: Visit, training: Training) -> None:
    """Its page is drawn again every second, so what there is to tell goes into its draft."""
    visit.turn_to(f"/trainings/{training.id}", {"notes": visit.notes})
    visit.notes = []


def retrain(visit: Visit, model: str) -> None:
    with storing():
        follow(visit, Training.model_validate_json(visit.send("POST", "/v1/trainings", *encode_form({"name": model}))))


def _route(visit: Visit) -> str:
    if not re.fullmatch(r"[0-9]{1,9}", visit.parameters["id"]):
        raise NotFound("There is no such training.")
    return f"/v1/trainings/{visit.parameters['id']}"


def _show_training(visit: Visit) -> None:
    training = visit.shown["training"] = visit.get(_route(visit), Training)
    visit.notes += map(str, visit.draft.values("notes"))
    if training.state == "queued":
        look_for_trainer(visit, training.name)
    if training.error:
        visit.refuse(InvalidInput(training.error.error().worded, training.error.errors))
    if training.version:
        versions = visit.get(f"/v1/models/{training.name}/versions", ModelVersions).versions
        visit.shown["live"] = next(each.version for each in versions if each.live)
    if isinstance(training.card, ModelCard):
        visit.shown["view"] = duration_card(training.card)


def _cancel(visit: Visit) -> None:
    visit.send("DELETE", _route(visit), b"", JSON)


def _show_versions(visit: Visit) -> None:
    model = named_in_address(visit)
    listed = visit.shown["listed"] = visit.get(f"/v1/models/{model}/versions", ModelVersions)
    latest = listed.versions[-VERSIONS_COMPARED:]
    visit.shown["figures"] = {
        each.version: _figures(visit, each) for each in listed.versions if each.live or each in latest
    }
    look_for_trainer(visit, model)


def _figures(visit: Visit, version: ModelVersion) -> dict[str, str]:
    """What is worth setting side by side, by heading. A version that no longer loads has nothing."""
    with suppress(BidwrightError):
        if version.name == SELECTOR:
            selector = visit.get(f"/v1/selector/model?version={version.version}", SelectorModel)
            return {"Projects": number(selector.projects)}
        card = card_of(visit, version.name, version.version)
        scores = card.evaluation.overall
        return {
            "Projects": number(card.projects),
            "Average miss": percent(scores.mape_pct, 1),
            "Bias": percent(scores.bias_pct, 1, signed=True),
            "In the 80% interval": percent(scores.coverage_pct),
        }
    return {}


def _switch(visit: Visit, model: str, action: str, request: object) -> None:
    with storing():
        versions = visit.post(f"/v1/models/{model}/{action}", request, ModelVersions).versions
    visit.note(f"Version {next(each.version for each in versions if each.live)} of {model} is now live.")


def _promote(visit: Visit) -> None:
    _switch(visit, model_named(next(iter(visit.posted.path), None)), "promote", {"version": visit.posted.value})


PAGES = [
    Page("/trainings/{id}", "training", [_show_training], {"cancel": _cancel, "promote": _promote}),
    Page(
        "/models/{name}/versions",
        "versions",
        [_show_versions],
        {
            "promote": _promote,
            "rollback": lambda visit: _switch(visit, named_in_address(visit), "rollback", {}),
            "retrain": lambda visit: retrain(visit, named_in_address(visit)),
        },
    ),
]
