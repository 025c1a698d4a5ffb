"""Who may open a project and what they may change in it, and what only its owner may do: share it, or delete it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bidwright.schemas.errors import Forbidden, InvalidInput
from bidwright.store.projects import no_such_project
from bidwright.workbench.forms.document import Document, Path
from bidwright.workbench.projects.project import Project
from bidwright.workbench.scoring.stages import check_unlocked
from bidwright.workbench.visit import Visit, buttons
from bidwright.workbench.wording import say


def open_project(visit: Visit, project: str) -> Project:
    """Every route opens a project here. To anyone who may not see it, it does not exist."""
    stored = visit.store.projects.get(project)
    if visit.call.caller and visit.who != stored.owner and visit.who not in visit.store.projects.shared_with(project):
        raise no_such_project()
    return Project(visit, stored, partial(_check_change, visit))


def visible(visit: Visit) -> Sequence[Any]:
    """The visitor's own projects and those shared with them. Where nobody signs in, that is all of them."""
    return visit.store.projects.listed(visit.who if visit.call.caller else None)


def _check_change(visit: Visit, before: Document, changed: list[Path]) -> None:
    """Raise if the visitor may not change these fields. It runs in the transaction of every change."""
    visit.call.require(None, "score")
    for path in changed:
        check_unlocked(before, path)


def list_projects(visit: Visit) -> None:
    visit.shown["projects"] = visible(visit)


def list_people(visit: Visit) -> None:
    visit.shown["shared_with"] = visit.store.projects.shared_with(visit.project.id)


def _check_owner(visit: Visit) -> None:
    if visit.call.caller and visit.who != visit.project.stored.owner:
        raise Forbidden(say("only_the_owner", owner=visit.project.stored.owner))


def _share(visit: Visit) -> None:
    _check_owner(visit)
    name = visit.typed.text("person").strip()
    name = name.lower() if "@" in name and not name.startswith("id:") else name
    if not 0 < len(name) <= 300 or not name.isprintable() or set(name) & set(" ,;"):
        raise InvalidInput.at("person", say("person_invalid"))
    visit.store.projects.set_shared(visit.project.id, name, name != visit.who)
    visit.turn_to(visit.address, say("project_shared", name=name))


def _stop_sharing(visit: Visit) -> None:
    _check_owner(visit)
    if visit.posted.value in visit.store.projects.shared_with(visit.project.id):
        visit.store.projects.set_shared(visit.project.id, visit.posted.value, False)


def _delete(visit: Visit) -> None:
    _check_owner(visit)
    visit.store.projects.delete(visit.project.id)
    visit.turn_to("/", say("project_deleted", name=visit.project.name))


ACTIONS = buttons(_share, _stop_sharing, _delete)
