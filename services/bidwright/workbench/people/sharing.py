"""An owner shares a project with other people, who may then read and change it."""

from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.projects.access import check_owner
from bidwright.workbench.visit import Action, Visit
from bidwright.workbench.wording import say


def prepare(visit: Visit) -> None:
    visit.shown["shared_with"] = visit.store.projects.shared_with(visit.project.id)


def _share(visit: Visit) -> None:
    check_owner(visit)
    name = visit.typed.text("person").strip()
    name = name.lower() if "@" in name and not name.startswith("id:") else name
    if not 0 < len(name) <= 300 or not name.isprintable() or set(name) & set(" ,;"):
        raise InvalidInput.at("person", say("person_invalid"))
    visit.store.projects.set_shared(visit.project.id, name, name != visit.who)
    visit.typed.put("person", value=None)
    visit.note(say("project_shared", name=name))


def _stop_sharing(visit: Visit) -> None:
    check_owner(visit)
    if visit.posted.value in visit.store.projects.shared_with(visit.project.id):
        visit.store.projects.set_shared(visit.project.id, visit.posted.value, False)


ACTIONS: dict[str, Action] = {"share": _share, "stop-sharing": _stop_sharing}
