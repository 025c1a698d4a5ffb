"""Who may open a project, and what they may change in it."""

from collections.abc import Sequence
from typing import Any

from bidwright.store.projects import no_such_project
from bidwright.store.tables import projects
from bidwright.workbench.forms.document import Document, Path
from bidwright.workbench.projects.project import Project
from bidwright.workbench.visit import Visit


def open_project(visit: Visit, project: str) -> Project:
    """Every route opens a project here. To anyone who may not see it, it does not exist."""
    stored = visit.store.projects.get(project)
    if stored.owner != visit.who:
        raise no_such_project()
    return Project(visit, stored)


def visible(visit: Visit) -> Sequence[Any]:
    return visit.store.projects.listed(projects.c.owner == visit.who)


def check_change(visit: Visit, before: Document, changed: list[Path]) -> None:
    """Raise if the visitor may not change these fields. It runs in the transaction of every change."""
    visit.call.require(None, "score")
