"""Who may open a project, and what they may change in it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from bidwright.schemas.errors import Forbidden
from bidwright.store.projects import no_such_project
from bidwright.store.tables import projects, shares
from bidwright.workbench.forms.document import Document, Path
from bidwright.workbench.projects.project import Project
from bidwright.workbench.scoring.stages import check_unlocked
from bidwright.workbench.visit import Visit
from bidwright.workbench.wording import say


def open_project(visit: Visit, project: str) -> Project:
    """Every route opens a project here. To anyone who may not see it, it does not exist."""
    stored = visit.store.projects.get(project)
    if visit.call.caller and visit.who != stored.owner and visit.who not in visit.store.projects.shared_with(project):
        raise no_such_project()
    return Project(visit, stored, partial(_check_change, visit))


def visible(visit: Visit) -> Sequence[Any]:
    """The visitor's own projects and those shared with them. Where nobody signs in, that is all of them."""
    shared = sa.select(shares.c.project).filter_by(person=visit.who)
    theirs = (projects.c.owner == visit.who) | projects.c.id.in_(shared)
    return visit.store.projects.listed(theirs if visit.call.caller else sa.true())


def check_owner(visit: Visit) -> None:
    """Refuse anyone but the project's owner, who alone may share it or delete it."""
    if visit.call.caller and visit.who != visit.project.stored.owner:
        raise Forbidden(say("only_the_owner", owner=visit.project.stored.owner))


def _check_change(visit: Visit, before: Document, changed: list[Path]) -> None:
    """Raise if the visitor may not change these fields. It runs in the transaction of every change."""
    visit.call.require(None, "score")
    for path in changed:
        check_unlocked(before, path)
