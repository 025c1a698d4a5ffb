"""Saves one field of a project, as it is typed."""

from typing import cast

from bidwright.schemas.errors import Conflict, InvalidInput
from bidwright.store.tables import project_changes
from bidwright.workbench.forms.document import Json, field_name, path_of
from bidwright.workbench.forms.form import Kind, entered, shown
from bidwright.workbench.projects.shape import KEPT_BY_THE_WORKBENCH, TABLES, keys_in, kinds_at
from bidwright.workbench.visit import Visit
from bidwright.workbench.wording import say

MAX_CHARACTERS = 10_000
MAX_NAME = 2000


def save_field(visit: Visit) -> Json:
    """Store the posted `text` in the `field`, if that still holds what the visitor had `seen` there.

    Sending it twice does no harm, so the script sends again whatever was not acknowledged.
    """
    name, kind, text, seen = (visit.posted.texts.get(each, "") for each in ("field", "kind", "text", "seen"))
    project, path = visit.project, path_of(name[:MAX_NAME])
    rows_have_keys = all(keys_in(f"/{step}") for depth, step in enumerate(path) if path[:depth] in TABLES)
    is_typed = kind.replace("prose", "text") in kinds_at(path) and path[:2] not in KEPT_BY_THE_WORKBENCH
    if field_name(path) != name or not is_typed or not rows_have_keys:
        raise InvalidInput(say("no_such_field"))
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(say("text_too_long", most=MAX_CHARACTERS))
    value, stored = entered(cast(Kind, kind), text), project.stored.fields.get(name)
    if value != stored:
        if shown(stored) != shown(seen):
            raise _overtaken(visit, name, stored)
        try:
            project.apply(f"Changed {project.label(path)}", {name: [stored, value]})
        except Conflict:
            if (latest := visit.store.projects.get(project.id).fields.get(name)) == stored:
                raise
            raise _overtaken(visit, name, latest) from None
    return {"seen": shown(value)}


def _overtaken(visit: Visit, name: str, theirs: object) -> Conflict:
    touches_it = project_changes.c.edits.contains(f'"{name}":', autoescape=True)
    who = next((each.who for each in visit.store.projects.changes(visit.project.id, touches_it, most=1)), "")
    code = "field_changed.cleared" if theirs is None else "field_changed"
    return Conflict(say(code, who=who if who not in ("", visit.who) else "Another tab", theirs=shown(theirs)))
