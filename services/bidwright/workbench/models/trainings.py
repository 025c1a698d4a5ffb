"""A training's progress and result."""

from bidwright.duration.views.card import card as duration_card
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.trainings import ModelVersions
from bidwright.workbench.models.catalogue import look_for_trainer, whole_number
from bidwright.workbench.visit import Action, Visit


def retrain(visit: Visit) -> None:
    visit.turn_to(f"/trainings/{visit.api.train(visit.model).id}")


def say_which_is_live(visit: Visit, listed: ModelVersions) -> None:
    live = next(each for each in listed.versions if each.live)
    visit.note(f"Version {live.version} of {live.name} is now live.")


def show(visit: Visit) -> None:
    training = visit.shown["training"] = visit.api.training(whole_number(visit.parameters["id"]))
    if training.state == "queued":
        look_for_trainer(visit, training.name)
    if training.error:
        visit.refuse(InvalidInput(training.error.error().worded, training.error.errors))
    if training.state == "done":
        visit.shown["live"] = next(each.version for each in visit.api.versions(training.name).versions if each.live)
    if isinstance(training.card, ModelCard):
        visit.shown["view"] = duration_card(training.card)


def _cancel(visit: Visit) -> None:
    visit.api.cancel_training(whole_number(visit.parameters["id"]))


def _promote(visit: Visit) -> None:
    training = visit.api.training(whole_number(visit.parameters["id"]))
    say_which_is_live(visit, visit.api.promote(training.name, whole_number(training.version)))


ACTIONS: dict[str, Action] = {"cancel": _cancel, "promote": _promote}
