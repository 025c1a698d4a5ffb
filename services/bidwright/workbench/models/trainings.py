"""A training's progress and result."""

from bidwright.client.transport import encode_form
from bidwright.duration.views.card import card as duration_card
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import ModelVersions, Training
from bidwright.serving.exchange import JSON
from bidwright.workbench.models.catalogue import look_for_trainer, named_in_address, whole_number
from bidwright.workbench.visit import Page, Visit, storing


def retrain(visit: Visit) -> None:
    with storing():
        answer = visit.send("POST", "/v1/trainings", *encode_form({"name": named_in_address(visit)}))
    visit.turn_to(f"/trainings/{Training.model_validate_json(answer).id}")


def switch(visit: Visit, model: str, action: str, request: object) -> None:
    """Promote a version or roll back, and say which is then live."""
    with storing():
        versions = visit.post(f"/v1/models/{model}/{action}", request, ModelVersions).versions
    visit.note(f"Version {next(each.version for each in versions if each.live)} of {model} is now live.")


def _route(visit: Visit) -> str:
    return f"/v1/trainings/{whole_number(visit.parameters['id'])}"


def _show(visit: Visit) -> None:
    training = visit.shown["training"] = visit.get(_route(visit), Training)
    if training.state == "queued":
        look_for_trainer(visit, training.name)
    if training.error:
        visit.refuse(InvalidInput(training.error.error().worded, training.error.errors))
    if training.state == "done":
        versions = visit.get(f"/v1/models/{training.name}/versions", ModelVersions).versions
        visit.shown["live"] = next(each.version for each in versions if each.live)
    if isinstance(training.card, ModelCard):
        visit.shown["view"] = duration_card(training.card)


def _cancel(visit: Visit) -> None:
    visit.send("DELETE", _route(visit), b"", JSON)


def _promote(visit: Visit) -> None:
    training = visit.get(_route(visit), Training)
    switch(visit, training.name, "promote", {"version": training.version})


PAGE = Page("/trainings/{id}", "models/training", [_show], {"cancel": _cancel, "promote": _promote})
