"""The projects that a model learns from: list and search them, and open one to correct or withdraw it."""

from urllib.parse import quote, urlencode

from pydantic import TypeAdapter

from bidwright.presentation.ledger import change
from bidwright.schemas.errors import Conflict, InvalidInput, NotFound
from bidwright.schemas.records import Receipt, Record, RecordPage
from bidwright.serving.exchange import JSON
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.models.catalogue import SELECTOR, card_of, named_in_address, questionnaire_of
from bidwright.workbench.visit import Page, Visit, renaming, storing

ON_A_PAGE = 50

_OF_A_REPORT = ("percent_complete", "expected_finish")


def _route(model: str, record_id: str | None = None, action: str = "", **query: object) -> str:
    path = f"/v1/{SELECTOR if model == SELECTOR else 'duration'}/outcomes"
    if record_id is not None:
        path += "/" + quote(record_id, safe="").replace(".", "%2E") + action
    return f"{path}?{urlencode(query if model == SELECTOR else query | {'model': model})}"


def _address(model: str, record_id: str) -> str:
    return f"/models/{model}/record?{urlencode({'id': record_id})}"


def _history(visit: Visit, model: str, record_id: str) -> list[Record]:
    return TypeAdapter(list[Record]).validate_json(visit.send("GET", _route(model, record_id), b"", JSON))


def _opened(history: list[Record]) -> Json:
    """The draft of a record's page. `sequence` tells whether someone has changed the record since."""
    content = next((each.project for each in reversed(history) if each.project), {})
    return Draft({"record": content, "sequence": history[-1].sequence}).copy().content


def reopen_if_recorded(visit: Visit, model: str, project: Json) -> bool:
    """A record is replaced whole. So one that exists is opened, with what was just typed laid over it."""
    record_id = Draft(project).text("id")
    try:
        history = _history(visit, model, record_id) if record_id else []
    except (NotFound, InvalidInput):
        return False
    if history:
        content = _opened(history)
        for field, given in project.items():
            stored = content["record"].get(field)
            content["record"][field] = stored | given if isinstance(stored, dict) and isinstance(given, dict) else given
        visit.turn_to(_address(model, record_id), content)
        visit.note(
            f"“{record_id}” is already recorded, and nothing has been changed yet. Here is its record, with what you "
            "just gave laid over it. Check it, then save the correction."
        )
    return bool(history)


def store(visit: Visit, model: str, project: Json, edit_of: object = None) -> None:
    """Record a project or, with the sequence number at which it was opened, correct one."""
    request = {"projects": [project], "edit_of": edit_of} | ({} if model == SELECTOR else {"model": model})
    with storing(), renaming(lambda path: path.removeprefix("projects[0]").removeprefix(".")):
        receipt = visit.post(_route(model).partition("?")[0], request, Receipt)
    if receipt.added or receipt.corrected or receipt.reported:
        outcome = "is recorded" if receipt.added else "is corrected, and its history keeps what it was"
        visit.note(f"“{project['id']}” {outcome}. The model learns from it when it is next trained.")
    elif receipt.unchanged:
        visit.note(f"“{project['id']}” was already recorded just so.")
    visit.note(*(finding.worded for finding in receipt.findings or ()))


def _list(visit: Visit) -> None:
    query = {name: visit.parameters[name] for name in ("search", "after", "withdrawn") if name in visit.parameters}
    visit.shown["records"] = visit.get(_route(named_in_address(visit), limit=ON_A_PAGE, **query), RecordPage)
    visit.shown["query"] = query
    visit.draft.put("search", value=query.get("search"))


def _search(visit: Visit) -> None:
    query = {"search": visit.draft.text("search"), "withdrawn": visit.parameters.get("withdrawn")}
    given = urlencode({name: value for name, value in query.items() if value})
    visit.turn_to(f"/models/{named_in_address(visit)}/records?{given}".removesuffix("?"), {})


def _show(visit: Visit) -> None:
    model, record_id = named_in_address(visit), visit.parameters.get("id")
    visit.shown |= {"record_id": record_id, "history": []}
    visit.shown |= {"questionnaire": questionnaire_of(visit)} if model == SELECTOR else {"card": card_of(visit, model)}
    if record_id:
        history = visit.shown["history"] = _history(visit, model, record_id)
        visit.shown["changes"] = ["; ".join(map(change, each.changes or ())) for each in history]
        if visit.draft.get("sequence") != history[-1].sequence:
            visit.draft.content = _opened(history)


def _save(visit: Visit) -> None:
    model, record_id = named_in_address(visit), visit.parameters.get("id")
    project: Json = ({"answers": {}, "outcomes": {}} if model == SELECTOR else {"inputs": {}}) | visit.draft.table(
        "record"
    )
    if record_id:
        project["id"] = record_id
        if visit.draft.get("sequence") != _history(visit, model, record_id)[-1].sequence:
            raise Conflict("Someone changed this record while you had it open. Here it is now: correct it again.")
    elif reopen_if_recorded(visit, model, project):
        return
    if project.get("end_date") and project.pop("running_on", None):  # It has finished since its last report.
        project = {field: value for field, value in project.items() if field not in _OF_A_REPORT}
    with renaming(lambda path: f"record.{path or 'end_date'}"):  # What concerns it whole is about its dates.
        store(visit, model, project, visit.draft.get("sequence") if record_id else None)
    visit.turn_to(_address(model, project["id"]), {})


def _change(visit: Visit, method: str, action: str = "", **query: object) -> str:
    record_id = visit.parameters.get("id", "")
    with storing():
        visit.send(method, _route(named_in_address(visit), record_id, action, **query), b"", JSON)
    return record_id


def _withdraw(visit: Visit) -> None:
    visit.note(f"“{_change(visit, 'DELETE')}” is withdrawn. The next training leaves it out.")


def _reinstate(visit: Visit) -> None:
    visit.note(f"“{_change(visit, 'POST', '/reinstate')}” counts again.")


def _erase(visit: Visit) -> None:
    visit.note(f"“{_change(visit, 'DELETE', erase='true')}” is erased, with its history.")
    visit.turn_to(f"/models/{named_in_address(visit)}/records", {})


PAGES = [
    Page("/models/{name}/records", "records", [_list], {"search": _search}),
    Page(
        "/models/{name}/record",
        "record",
        [_show],
        {"record": _save, "withdraw": _withdraw, "reinstate": _reinstate, "erase": _erase},
    ),
]
