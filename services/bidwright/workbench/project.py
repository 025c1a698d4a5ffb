"""A project: one draft that holds its questionnaire, its duration and its tender. Four pages are views of it.

The browser keeps it, and sends it with each press of a button. Nothing checks it until an answer is asked for.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bidwright.schemas.errors import BidwrightError, InvalidInput
from bidwright.workbench.forms.draft import Draft, Json, expand, new_key, shrink
from bidwright.workbench.visit import Action, Download, Visit

# A saved file opens with this field, whose value is the version of its format.
MARK, FORMAT = "bidwright_project", 1
STEPS_TO_UNDO = 10

_NOT_SAVED = ("key", "undo", "redo", "reading")


def identify(visit: Visit) -> None:
    """The browser files a project under its key, and a saved file opens at the page that it was saved from."""
    if not re.fullmatch(r"[0-9a-f]{12}", visit.draft.text("key")):
        visit.draft.put("key", value=new_key())
    visit.draft.put("page", value=visit.address)


def name_if_unnamed(visit: Visit, name: str | None) -> None:
    visit.draft.put("name", value=visit.draft.text("name") or name)


def save(visit: Visit) -> Download:
    content = {field: value for field, value in visit.draft.content.items() if field not in _NOT_SAVED}
    return Download.json(f"{visit.draft.text('name')[:100] or 'project'}.bidwright", {MARK: FORMAT} | content)


def draft_in(saved: Json) -> Draft:
    if saved.get(MARK) != FORMAT:
        raise InvalidInput("This file is damaged, or a later release of Bidwright saved it.")
    return Draft({field: value for field, value in saved.items() if field not in (MARK, *_NOT_SAVED)})


def open_saved(visit: Visit, content: Json) -> None:
    """As a project of its own, beside the one that was open."""
    visit.draft.content = draft_in(content).content
    for page in visit.draft.table("asked"):
        expect_answer(visit, page)


def ask(visit: Visit) -> None:
    """From now on this page shows its answer, and until it has one, what must be corrected."""
    visit.draft.put("asked", visit.address, value="waiting")


def expect_answer(visit: Visit, page: str) -> None:
    """The page shows its answer when it can. Nobody asked for it, so what is missing is no fault."""
    visit.draft.put("asked", page, value="expected")


def answering(answer: Callable[[Visit], None]) -> Callable[[Visit], None]:
    """An answer is worked out afresh for each showing of its page, so the two always agree."""

    def show_answer(visit: Visit) -> None:
        state = visit.draft.get("asked", visit.address)
        if not state or "view" in visit.shown:
            return
        try:
            answer(visit)
            expect_answer(visit, visit.address)
        except BidwrightError as error:
            if visit.refusal:
                return
            if state == "waiting" or error.status >= 500:
                visit.refuse(error)
            else:
                visit.shown["unfinished"], visit.form.marks_faults = error, False
                visit.list_faults(error)

    return show_answer


@contextmanager
def undoable(visit: Visit, what: str, *parts: str) -> Iterator[None]:
    """Keep what these parts of the project were, if the change goes through."""
    step = _step(visit, what, parts)
    yield
    visit.draft.put("undo", value=[*visit.draft.rows("undo"), step][-STEPS_TO_UNDO:])
    visit.draft.put("redo", value=None)


def _step(visit: Visit, what: str, parts: tuple[str, ...]) -> Json:
    return {"what": what, "parts": shrink({part: visit.draft.get(part) for part in (*parts, "asked")})}


def _go_back(visit: Visit, source: str, target: str, note: str) -> None:
    """What is replaced goes onto the other pile, so that undoing loses nothing either."""
    if not (steps := visit.draft.rows(source)):
        return
    what = str(steps[-1].get("what"))
    try:
        parts = expand(str(steps.pop().get("parts")))
    except ValueError:
        raise InvalidInput("That step was not kept.") from None
    visit.draft.put(target, value=[*visit.draft.rows(target), _step(visit, what, tuple(parts))])
    for part, content in (parts | {source: steps or None}).items():
        visit.draft.put(part, value=content)
    visit.note(note.format(what))


ACTIONS: dict[str, Action] = {
    "save": save,
    "undo": lambda visit: _go_back(visit, "undo", "redo", "Undone: {}. That part is as it was before."),
    "redo": lambda visit: _go_back(visit, "redo", "undo", "Done again: {}."),
}
