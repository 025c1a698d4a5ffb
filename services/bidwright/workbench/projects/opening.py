"""Starts a project, or opens a file into one: a saved project, a request of the API, a workbook or members' files."""

import json
from pathlib import PurePath

from pydantic_core import from_json

from bidwright.contractor_bfpm.named_rules import NAMED_RULES, example_tender
from bidwright.contractor_bfpm.sheets.tender import read_tender
from bidwright.schemas.base import Schema, Upload
from bidwright.schemas.contractors import Tender
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import AssessRequest
from bidwright.selector.sheets import read_assessment
from bidwright.workbench import examples
from bidwright.workbench.decisions import delivery, duration
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.forms.messages import label_of
from bidwright.workbench.projects import saved
from bidwright.workbench.projects.project import checked_fields
from bidwright.workbench.tender import files, request
from bidwright.workbench.visit import Visit, buttons, checked, renaming
from bidwright.workbench.wording import say

_SCHEMAS: dict[str, type[Schema]] = {"selector": AssessRequest, "duration": EstimateRequest, "contractors": Tender}
_FIRST_PAGES = {"delivery": "delivery", "duration": "duration", "tender": "tender/rules"}


def _new(visit: Visit) -> None:
    document = Document({})
    for rows in (request.BIDS, request.MEMBERS):
        request.add(document, rows)
    document.put("duration", "model", value=next(iter(visit.posted.path), None))
    _start(visit, document, "Started the project", _FIRST_PAGES.get(str(visit.posted.value), "delivery"))
    visit.form.focus = ("name",)


def _example(visit: Visit) -> None:
    """An example is a project of its own, so it never replaces anyone's work."""
    rule = NAMED_RULES.get(visit.typed.text("rule"))
    document = Document({} if rule else {"name": examples.NAME})
    for part in [rule.tender()] if rule else [example_tender(), examples.ASSESSMENT, examples.ESTIMATE]:
        _load(visit, document, part)
    page = (_FIRST_PAGES | {"tender": "tender/result"}).get(str(visit.posted.value), "appraisal")
    _start(visit, document, "Opened an example", page, say("example_opened"))


def _import(visit: Visit) -> None:
    document = saved.from_browser(visit.posted.value)
    _start(visit, document, "Imported the project from a browser", _fullest_page(document))
    visit.note(say("imported_from_browser"))


def _open(visit: Visit) -> None:
    """Start a project from a file or, on a project's page, replace the part that the file holds, such as the tender.

    A file that holds a whole saved project always starts a new one.
    """
    content, name = _json_in(uploads := visit.uploads()), uploads[0].name
    if saved.MARK in content:
        document = saved.from_file(content)
        _start(visit, document, f"Opened {name}", _fullest_page(document), say("opened_as_new", file=name))
    elif "project" in visit.shown:
        with visit.project.changing(f"Opened {', '.join(each.name for each in uploads)}") as document:
            page = _read(visit, document, content)
        visit.turn_to(f"{visit.project.address}/{page}", say("opened_into_project"))
    else:
        page = _read(visit, document := Document({}), content)
        document.put("name", value=document.text("name") or PurePath(name).stem)
        _start(visit, document, f"Opened {name}", page, say("opened_as_new", file=name))
    visit.shown["opened"] = True


def _start(visit: Visit, document: Document, what: str, page: str, *notes: str) -> None:
    visit.call.require(None, "score")
    delivery.complete(document)
    request.complete(document)
    project = visit.store.projects.create(visit.who, checked_fields(document, {}), visit.who, what)
    visit.turn_to(f"/projects/{project}/{page}", *notes)


def _fullest_page(document: Document) -> str:
    if request.filled(document, request.BIDS):
        return "tender/bids"
    return "duration" if document.get("duration", "model") and not document.get("selector", "answers") else "delivery"


def _json_in(uploads: list[Upload]) -> Json:
    """The content of the one JSON file, or nothing if the files are spreadsheets."""
    if not any(upload.name.lower().endswith(".json") for upload in uploads):
        return {}
    if len(uploads) > 1:
        raise InvalidInput(say("json_not_alone"))
    name, data = uploads[0].name, uploads[0].data
    try:
        content = from_json(data.decode(json.detect_encoding(data)), allow_inf_nan=False)
    except ValueError as error:
        raise InvalidInput(say("json_damaged", file=name, cause=str(error))) from None
    if not isinstance(content, dict) or not content:
        raise InvalidInput(say("holds_no_project", file=name))
    return content


def _read(visit: Visit, document: Document, content: Json) -> str:
    """Put a request or the uploaded sheets into the document, and give the page that shows it."""
    name = visit.posted.uploads[0].name
    if content:
        with renaming(lambda path: f"{name}, {label_of(path)}"):
            parts = [checked(_SCHEMAS[part], each) for part, each in _parts(name, content).items()]
        pages = [_load(visit, document, part) for part in parts]
        return pages[0] if len(pages) == 1 else "appraisal"
    sheets = visit.sheets()
    # The page says what the file was meant to be, and so which reader can tell what it lacks.
    is_questionnaire = delivery.is_questionnaire(sheets) or "/delivery" in visit.address
    if (tables := files.tables_in(sheets)) == {"entries"}:
        files.take_members_files(visit, document, sheets)
        return "tender/scores"
    if tables or ("/tender/" in visit.address and not is_questionnaire):
        return _load(visit, document, visit.take(read_tender(sheets, Tender)))
    if is_questionnaire:
        return _load(visit, document, visit.take(read_assessment(sheets, visit.api.questionnaire())))
    raise InvalidInput(say("holds_no_project.sheet", file=name))


def _parts(name: str, content: Json) -> Json:
    """The requests in a file, by their part of an appraisal. Release 0.1.0 saved these too."""
    if content.keys() & _SCHEMAS.keys():
        if strangers := content.keys() - _SCHEMAS.keys():
            raise InvalidInput(say("no_such_part", file=name, part=min(strangers)))
        return {part: each for part, each in content.items() if each is not None} or content
    if content.keys() & {"lots", "award"}:
        raise InvalidInput(say("holds_no_project.lots" if "lots" in content else "holds_no_project.record", file=name))
    if not content.keys() & {"answers", "model", *Tender.model_fields}:
        raise InvalidInput(say("holds_no_project", file=name))
    return {"selector" if "answers" in content else "duration" if "model" in content else "contractors": content}


def _load(visit: Visit, document: Document, part: Schema) -> str:
    """Put a request in its part of the document, and give the page that shows it."""
    if isinstance(part, AssessRequest):
        delivery.load(document, part)
        return "delivery"
    if isinstance(part, EstimateRequest):
        duration.load(visit, document, part)
        return "duration"
    assert isinstance(part, Tender)
    files.load(visit, document, part)
    return "tender/result"


ON_EVERY_PAGE = buttons(_example, _open)
ACTIONS = ON_EVERY_PAGE | buttons(_new, _import)
