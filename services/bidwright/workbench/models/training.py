"""Training a model: upload an export and confirm what its columns hold, then follow the training to its result."""

import re
from dataclasses import replace
from pathlib import PurePath

from bidwright.duration.views.card import card as duration_card
from bidwright.duration.views.training_data import proposal_view
from bidwright.presentation.blocks import Section
from bidwright.schemas.column_map import Proposal
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import ImportReceipt
from bidwright.schemas.trainings import ModelVersions, Training
from bidwright.workbench.models import columns
from bidwright.workbench.models.catalogue import SELECTOR, look_for_trainer, model_named, whole_number
from bidwright.workbench.visit import Visit, buttons

# These parts of the proposal's view are the form itself.
_EDITED = ("Columns", "Status words", "To confirm")


def _model(visit: Visit) -> str | None:
    """The model whose map the proposal starts from, if the page was opened for one."""
    return model_named(visit.parameters["model"]) if "model" in visit.parameters else None


def _read(visit: Visit) -> Proposal | None:
    """Show what would be learned from the file. Returns None if the visitor had not yet seen its columns."""
    typed, suggested = visit.typed, _name_for(visit.typed.text("last", "name"))
    if visit.posted.value == "afresh":
        typed.put("map", value=None)
    was_seen = columns.take_file(visit, "train") and typed.get("map")
    proposal = columns.propose(visit, "train", _model(visit))
    if typed.text("name") in ("", suggested):
        typed.put("name", value=_model(visit) or _name_for(typed.text("last", "name")))
    view = proposal_view(proposal)
    blocks = [block for block in view.blocks if not (isinstance(block, Section) and block.title in _EDITED)]
    about_the_day = [each.text for each in proposal.questions if each.about == "as_of"]
    visit.shown |= {"view": replace(view, blocks=blocks), "about_the_day": about_the_day}
    return proposal if was_seen else None


def _columns(visit: Visit) -> None:
    _read(visit)


def _name_for(file_name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", PurePath(file_name).stem.lower()).strip("-")[:64] or "our-projects"


def _train(visit: Visit) -> None:
    if not (proposal := _read(visit)):
        visit.note("This is another file, so nothing was trained. Check its columns first.")
    elif proposal.refusals:
        raise InvalidInput("Nothing was trained. Settle what is listed below first.")
    elif _is_name_settled(visit, name := visit.typed.text("name")):
        training = columns.send_file(visit, "/v1/trainings", Training, "train", name=name)
        visit.turn_to(f"/trainings/{training.id}")
        visit.shown.clear()


def _is_name_settled(visit: Visit, name: str) -> bool:
    """Whether the name is free, or the visitor has seen what the file does to that model's records and agreed."""
    is_starter = {each.name: each.starter for each in visit.api.duration_models().models}
    if name == SELECTOR or is_starter.get(name):
        raise InvalidInput.at("name", "That name is taken by a model that came with Bidwright. Choose another.")
    if name not in is_starter:
        return True
    receipt = columns.send_file(visit, "/v1/duration/records", ImportReceipt, "train", model=name, preview=True)
    if asked := [each.text for each in receipt.questions if each.about == "as_of"]:
        advice = f"There is already a model “{name}”. To correct its last sheet, give that sheet's day."
        raise InvalidInput.at("as_of", f"{asked[0]} {advice}")
    if visit.posted.value != [name]:
        visit.shown |= {"taken": name, "receipt": receipt}
    return "taken" not in visit.shown


def show_form(visit: Visit) -> None:
    visit.shown["model"] = _model(visit)
    look_for_trainer(visit)


def retrain(visit: Visit) -> None:
    visit.turn_to(f"/trainings/{visit.api.train(visit.model).id}")


def say_which_is_live(visit: Visit, listed: ModelVersions) -> None:
    live = next(each for each in listed.versions if each.live)
    visit.note(f"Version {live.version} of {live.name} is now live.")


def show_progress(visit: Visit) -> None:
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


FORM_ACTIONS = buttons(_columns, _train)
PROGRESS_ACTIONS = buttons(_cancel, _promote)
