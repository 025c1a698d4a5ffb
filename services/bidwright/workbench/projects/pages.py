"""The list of projects, and all the pages of one."""

from dataclasses import replace

from bidwright.workbench.decisions import appraisal, delivery, duration
from bidwright.workbench.people import sharing
from bidwright.workbench.projects import access, editing, history, opening, saved
from bidwright.workbench.tender import documents, steps
from bidwright.workbench.visit import Action, Download, Page, Visit
from bidwright.workbench.wording import say


def _list(visit: Visit) -> None:
    visit.shown["projects"] = access.visible(visit)


def _save(visit: Visit) -> Download:
    return Download.json(f"{visit.project.name[:100]}.bidwright", saved.as_file(visit.project.document))


def _delete(visit: Visit) -> None:
    access.check_owner(visit)
    visit.store.projects.delete(visit.project.id)
    visit.note(say("project_deleted", name=visit.project.name))
    visit.turn_to("/")


_STARTING: dict[str, Action] = {
    "new": opening.new,
    "example": opening.example,
    "open": opening.open_as_new,
    "import": opening.import_from_browser,
}
_ON_EVERY_PAGE: dict[str, Action] = {
    "undo": history.undo,
    "open": opening.open_into_project,
    "example": opening.example,
}

FILE = Page(
    "/projects/{project}/file", "projects/file", [sharing.prepare], {"save": _save, "delete": _delete} | sharing.ACTIONS
)
_TENDER = (steps.RULES, steps.BIDS, steps.SCORES, steps.RESULT, documents.PAGE)
_OF_A_PROJECT = (delivery.PAGE, duration.PAGE, *_TENDER, appraisal.PAGE, history.PAGE, FILE)

PAGES = [
    Page("/", "home", [_list], _STARTING),
    editing.FIELDS,
    *(
        replace(page, prepare=[*page.prepare, history.offer_undo], actions=_ON_EVERY_PAGE | dict(page.actions))
        for page in (*_OF_A_PROJECT, replace(delivery.PAGE, path="/projects/{project}"))
    ),
]
