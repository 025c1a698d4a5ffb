"""A project's log of changes, and taking one of them back."""

from bidwright.schemas.errors import Conflict
from bidwright.store.projects import Change, Edits, Fields
from bidwright.store.tables import project_changes
from bidwright.workbench.forms.document import path_of
from bidwright.workbench.projects.shape import SCORING, is_row, keys_in, rows_in
from bidwright.workbench.visit import Visit
from bidwright.workbench.wording import say

ON_A_PAGE = 50
EDITS_SHOWN = 5
_UNDID, _REDID = "Undid: ", "Did again: "
_UNLISTED = (SCORING, "inputs_set_aside")


def undo(visit: Visit) -> None:
    """Take back one change, and nothing that was done after it."""
    project, number = visit.project, visit.posted.value
    known = isinstance(number, int) and 0 < number <= project.stored.version
    found = visit.store.projects.changes(project.id, project_changes.c.number == number) if known else []
    if not found or not can_be_undone(change := found[0]):
        raise Conflict(say("cannot_undo"))
    if not (edits := _reversed(change.edits, project.stored.fields)):
        raise Conflict(say("cannot_undo.overtaken"))
    what = (_REDID if change.what.startswith(_UNDID) else _UNDID) + _first_wording(change)
    project.apply(what, edits, undoes=change.number)
    visit.note(say("undone" if len(edits) == len(change.edits) else "undone.partly", what=what))


def can_be_undone(change: Change) -> bool:
    """Whether a change can be undone. Creating the project cannot, and nor can a step of the online scoring."""
    return bool(edits := change.edits) and not any(path_of(name)[0] == SCORING for name in edits)


def _first_wording(change: Change) -> str:
    return change.what.removeprefix(_UNDID).removeprefix(_REDID)


def _reversed(edits: Edits, fields: Fields) -> Edits:
    """The edits the other way round, except where a field has changed since, or a row has been filled in or removed."""
    back = {name: [after, before] for name, (before, after) in edits.items() if fields.get(name) == after}
    going = {keys_in(name)[0] for name, (_, before) in back.items() if is_row(name) and before is None}
    in_use = going.intersection(key for name in fields if name not in back for key in keys_in(name))
    back = {name: pair for name, pair in back.items() if in_use.isdisjoint(keys_in(name)[:1]) or len(keys_in(name)) > 1}
    rows = rows_in(fields | back)
    return {name: pair for name, pair in back.items() if rows.issuperset(keys_in(name))}


def _standing(changes: list[Change]) -> list[Change]:
    """Of changes listed latest first, those that no later one has undone."""
    undone: set[int | None] = set()
    for change in changes:
        if change.number not in undone:
            undone.add(change.undoes)
    return [change for change in changes if change.number not in undone]


def offer_undo(visit: Visit) -> None:
    """Offer Undo for the visitor's own latest change, and Redo if the last thing they did was to undo one."""
    recent = _standing(visit.store.projects.changes(visit.project.id, most=ON_A_PAGE))
    own = [change for change in recent if change.who == visit.who]
    latest = next((change for change in own if not change.undoes), None)
    offers = [("Undo", latest)] if latest and can_be_undone(latest) else []
    offers += [("Redo", change) for change in own[:1] if change.what.startswith(_UNDID)]
    visit.shown["undos"] = [(verb, _first_wording(change), change.number) for verb, change in offers]


def show(visit: Visit) -> None:
    project, start = visit.project, visit.parameters.get("from", "")
    latest = int(start[:9]) if start.isdecimal() else project.stored.version
    changes = visit.store.projects.changes(project.id, project_changes.c.number <= latest, most=ON_A_PAGE)
    visit.shown["undoable"] = {change.number for change in _standing(changes) if can_be_undone(change)}
    listed = visit.shown["changes"] = []
    for change in changes:
        edits = [each for each in change.edits.items() if not is_row(each[0]) and not each[0].startswith(_UNLISTED)]
        first = [(project.label(path_of(name)), *pair) for name, pair in edits[:EDITS_SHOWN]]
        listed.append((change, first, len(edits)))
