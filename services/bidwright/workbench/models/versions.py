"""A model's versions: compare them, make one live, or roll back. Also renaming and deleting the model."""

from contextlib import suppress
from math import expm1

from bidwright.presentation.figures import number, percent
from bidwright.schemas.errors import BidwrightError, Conflict, InvalidInput
from bidwright.schemas.trainings import ModelVersion, ModelVersions
from bidwright.serving.exchange import JSON
from bidwright.workbench.models.catalogue import SELECTOR, card_of, look_for_trainer, named_in_address, selector_card_of
from bidwright.workbench.models.trainings import retrain, switch
from bidwright.workbench.visit import Page, Visit, storing

VERSIONS_COMPARED = 12


def _versions(visit: Visit) -> ModelVersions:
    return visit.get(f"/v1/models/{named_in_address(visit)}/versions", ModelVersions)


def _show(visit: Visit) -> None:
    listed = visit.shown["listed"] = _versions(visit)
    latest = listed.versions[-VERSIONS_COMPARED:]
    visit.shown["figures"] = {
        each.version: _figures(visit, each) for each in listed.versions if each.live or each in latest
    }
    look_for_trainer(visit, named_in_address(visit))


def _figures(visit: Visit, version: ModelVersion) -> dict[str, str]:
    """A version's main figures, by heading. One that no longer loads has none."""
    with suppress(BidwrightError):
        if version.name == SELECTOR:
            return {"Projects": number(selector_card_of(visit, version.version).projects)}
        card = card_of(visit, version.name, version.version)
        return {"Projects": number(card.projects), "Typical miss": percent(100 * expm1(card.evaluation.overall.error))}
    return {}


def _promote(visit: Visit) -> None:
    switch(visit, named_in_address(visit), "promote", {"version": visit.posted.value})


def _roll_back(visit: Visit) -> None:
    if _versions(visit).rollback_to != visit.posted.value:
        raise Conflict("The live version changed while you had this page open, so nothing was rolled back.")
    switch(visit, named_in_address(visit), "rollback", {})


def _rename(visit: Visit) -> None:
    model, name = named_in_address(visit), visit.typed.text("name")
    with storing():
        visit.post(f"/v1/models/{model}/rename", {"name": name}, ModelVersions)
    visit.turn_to(f"/models/{name}/versions")
    visit.note(f"“{model}” is now called “{name}”.")


def _delete(visit: Visit) -> None:
    if visit.typed.text("to_delete") != (model := named_in_address(visit)):
        raise InvalidInput.at("to_delete", f"Nothing was deleted. To delete this model, type “{model}”.")
    with storing():
        visit.send("DELETE", f"/v1/models/{model}", b"", JSON)
    visit.turn_to("/models")
    visit.note(f"“{model}” is deleted, with its versions and records.")


PAGE = Page(
    "/models/{name}/versions",
    "models/versions",
    [_show],
    {"promote": _promote, "rollback": _roll_back, "retrain": retrain, "rename": _rename, "delete": _delete},
)
