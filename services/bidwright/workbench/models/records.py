"""The projects that a model learns from: list and search them, and open one to correct or withdraw it."""

from collections.abc import Iterator

from bidwright.presentation import ledger
from bidwright.schemas.errors import Conflict, FieldError, InvalidInput, NotFound
from bidwright.schemas.records import Record
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.forms.form import shown
from bidwright.workbench.models.catalogue import SELECTOR, with_query
from bidwright.workbench.visit import Visit, buttons, renaming

ON_A_PAGE = 50

_GROUPS = ("inputs", "answers", "outcomes")
_OF_A_REPORT = ("running_on", "percent_complete", "expected_finish")


def _address(model: str, record_id: str) -> str:
    return with_query(f"/models/{model}/record", id=record_id)


def store(visit: Visit, model: str, project: Json) -> None:
    """Record a new project. A known id is refused, and the page is given the address of its record."""
    record_id = Document(project).text("id")
    if record_id and _is_recorded(visit, model, record_id):
        visit.shown["known_record"] = _address(model, record_id)
        raise InvalidInput.at("id", f"“{record_id}” is already recorded. Open its record, or give another id.")
    _send(visit, model, project)


def _is_recorded(visit: Visit, model: str, record_id: str) -> bool:
    try:
        return visit.api.history(model, record_id)[-1].state is not None  # None if its only import was undone
    except (NotFound, InvalidInput):
        return False


def _send(visit: Visit, model: str, project: Json, edit_of: int | None = None) -> None:
    groups: Json = {"answers": {}, "outcomes": {}} if model == SELECTOR else {"inputs": {}}
    request = {"projects": [groups | project], "edit_of": edit_of} | ({} if model == SELECTOR else {"model": model})
    record = visit.api.record_selector_outcomes if model == SELECTOR else visit.api.record_duration_outcomes
    with renaming(lambda path: path.removeprefix("projects[0]").removeprefix(".")):
        receipt = record(request)
    if receipt.added or receipt.corrected or receipt.reported:
        outcome = "is recorded" if receipt.added else "is corrected, and its history keeps what it was"
        visit.note(f"“{project['id']}” {outcome}. The model learns from it when it is next trained.")
    else:
        visit.note(f"Nothing was changed in “{project['id']}”.")
    visit.note(*(finding.worded for finding in receipt.findings or ()))


def show_all(visit: Visit) -> None:
    query = {name: visit.parameters[name] for name in ("search", "after", "withdrawn") if name in visit.parameters}
    visit.shown |= {"records": visit.api.page_of_records(visit.model, limit=ON_A_PAGE, **query), "query": query}
    # By the map, since the card lists only the inputs that the model found a use for.
    column_map = None if visit.model == SELECTOR else visit.api.duration_model(visit.model).column_map
    inputs = column_map.having("input") if column_map else []
    visit.shown["title_input"] = next((each.input_id for each in inputs if each.kind == "text"), None)
    visit.typed.put("search", value=query.get("search"))


def search(visit: Visit) -> None:
    query = {"search": visit.typed.text("search"), "withdrawn": visit.parameters.get("withdrawn")}
    visit.turn_to(with_query(f"/models/{visit.model}/records", **query))


def show_one(visit: Visit) -> None:
    model, record_id = visit.model, visit.parameters.get("id")
    if model == SELECTOR:
        questionnaire = visit.shown["questionnaire"] = visit.api.questionnaire()
        labels = {each.id: each.label for each in questionnaire.questions}
    else:
        card = visit.shown["card"] = visit.api.duration_model(model)
        labels = {each.id: each.label for each in card.inputs}
    visit.shown["record"] = None
    if record_id:
        history = visit.api.history(model, record_id)
        visit.shown |= {"record": history[-1], "history": ledger.history(history, labels)}
        if not visit.refusal:
            visit.typed.content = {"record": history[-1].project, "edit_of": history[-1].sequence}


def _record(visit: Visit) -> None:
    model, record_id = visit.model, visit.parameters.get("id")
    with renaming(lambda path: f"record.{path or 'end_date'}"):  # What concerns it whole is about its dates.
        if record_id:
            _correct(visit, model, visit.api.history(model, record_id))
        else:
            store(visit, model, visit.typed.table("record"))
    visit.turn_to(_address(model, record_id or visit.typed.text("record", "id")))


def _correct(visit: Visit, model: str, history: list[Record]) -> None:
    """Lay the fields that were edited on this page over the record as it is now.

    If someone else has changed one of them meanwhile, nothing is stored until the visitor has seen that.
    """
    typed, now = Document(visit.typed.table("record")), history[-1]
    opened = next((each.project for each in history if each.sequence == visit.typed.get("edit_of")), None)
    if opened is None or now.project is None:
        visit.turn_to(visit.address)
        raise Conflict("This record was withdrawn or replaced while you had it open. Your edit was not saved.")
    before, record, clashes = Document(opened), Document(now.project).copy(), []
    for path in _fields(opened, typed.content):
        was, theirs, mine = (" ".join(shown(each.get(*path)).split()) for each in (before, record, typed))
        if mine != was:
            record.put(*path, value=typed.get(*path))
            if theirs not in (was, mine):
                told = f"This became “{theirs}” while you had it open. Save again to replace that with yours."
                clashes.append(FieldError.at(".".join(path), told))
    visit.typed.content = {"record": record.content, "edit_of": now.sequence}
    if clashes:
        raise Conflict.of(clashes)
    ended = _OF_A_REPORT if record.get("end_date") and not before.get("end_date") else ()  # since its last report
    _send(visit, model, {name: value for name, value in record.content.items() if name not in ended}, now.sequence)


def _fields(*projects: Json) -> Iterator[tuple[str, ...]]:
    """The path of each value that a person can edit, in any of these copies of a project."""
    for name in {name: None for each in projects for name in each if name not in ("id", "reports")}:
        if name in _GROUPS:
            yield from {(name, inner): None for each in projects for inner in Document(each).table(name)}
        else:
            yield (name,)


def _withdraw(visit: Visit) -> None:
    record_id = visit.parameters.get("id", "")
    visit.api.withdraw(visit.model, record_id)
    visit.note(f"“{record_id}” is withdrawn. The next training leaves it out.")


def _reinstate(visit: Visit) -> None:
    record = visit.api.reinstate(visit.model, visit.parameters.get("id", ""))
    visit.note(f"“{record.id}” counts again.")


def _erase(visit: Visit) -> None:
    record_id = visit.parameters.get("id", "")
    visit.api.erase(visit.model, record_id)
    visit.turn_to(f"/models/{visit.model}/records", f"“{record_id}” is erased, with its history.")


ACTIONS = buttons(_record, _withdraw, _reinstate, _erase)
