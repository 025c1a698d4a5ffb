"""A model's versions: compare them, make one live, or roll back. Also renaming and deleting the model."""

from contextlib import suppress
from math import expm1

from bidwright.presentation.figures import number, percent
from bidwright.schemas.errors import BidwrightError, Conflict, InvalidInput
from bidwright.schemas.trainings import ModelVersion
from bidwright.workbench.models.catalogue import SELECTOR, look_for_trainer
from bidwright.workbench.models.training import retrain, say_which_is_live
from bidwright.workbench.visit import Visit, buttons

VERSIONS_COMPARED = 12


def show(visit: Visit) -> None:
    listed = visit.shown["listed"] = visit.api.versions(visit.model)
    compared = [each for each in listed.versions if each.live or each in listed.versions[-VERSIONS_COMPARED:]]
    visit.shown["figures"] = {each.version: _figures(visit, each) for each in compared}
    look_for_trainer(visit, visit.model)


def _figures(visit: Visit, version: ModelVersion) -> dict[str, str]:
    """A version's main figures, by heading. One that no longer loads has none."""
    with suppress(BidwrightError):
        if version.name == SELECTOR:
            return {"Projects": number(visit.api.selector_model(version.version).projects)}
        card = visit.api.duration_model(version.name, version.version)
        return {"Projects": number(card.projects), "Typical miss": percent(100 * expm1(card.evaluation.overall.error))}
    return {}


def _promote(visit: Visit) -> None:
    say_which_is_live(visit, visit.api.promote(visit.model, visit.posted.value))


def _rollback(visit: Visit) -> None:
    if visit.api.versions(visit.model).rollback_to != visit.posted.value:
        raise Conflict("The live version changed while you had this page open, so nothing was rolled back.")
    say_which_is_live(visit, visit.api.rollback(visit.model))


def _rename(visit: Visit) -> None:
    name = visit.typed.text("name")
    visit.api.rename_model(visit.model, name)
    visit.turn_to(f"/models/{name}/versions", f"“{visit.model}” is now called “{name}”.")


def _delete(visit: Visit) -> None:
    if visit.typed.text("to_delete") != visit.model:
        raise InvalidInput.at("to_delete", f"Nothing was deleted. To delete this model, type “{visit.model}”.")
    visit.api.delete_model(visit.model)
    visit.turn_to("/models", f"“{visit.model}” is deleted, with its versions and records.")


ACTIONS = buttons(_promote, _rollback, retrain, _rename, _delete)
