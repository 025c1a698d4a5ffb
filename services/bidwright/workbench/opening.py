"""Opens any file on any page: a saved project, a request of the API, a workbook, or members' files."""

from __future__ import annotations

import json
from pathlib import PurePath
from typing import TYPE_CHECKING

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from bidwright.schemas.appraisal import AppraisalRequest
from bidwright.schemas.base import Schema, Upload
from bidwright.schemas.contractors import Rules, Tender
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import AssessRequest
from bidwright.workbench import project
from bidwright.workbench.decisions import appraisal, design_build, duration, tender_checks, tender_draft, tender_files
from bidwright.workbench.forms.draft import Json
from bidwright.workbench.forms.messages import label_of
from bidwright.workbench.visit import Visit, checked, renaming

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet

_PAGES = {"selector": "/design-build", "duration": "/duration", "contractors": "/tender"}
_FROM_THE_FIRST_PAGE = "anywhere"
_SCHEMAS: dict[str, type[Schema]] = {"selector": AssessRequest, "duration": EstimateRequest, "contractors": Tender}


def open_files(visit: Visit) -> None:
    uploads = visit.uploads()
    if not any(upload.name.lower().endswith(".json") for upload in uploads):
        _open_sheets(visit, visit.sheets())
    elif len(uploads) > 1:
        raise InvalidInput("Open a .json file by itself. Members' files can then be opened on top of it.")
    elif project.MARK in (content := _json_in(uploads[0])):
        project.open_saved(visit, content)
        if visit.posted.value == _FROM_THE_FIRST_PAGE and visit.draft.text("page") in _PAGES.values():
            visit.address = visit.draft.text("page")
        visit.note(f"{uploads[0].name} is open, as a project of its own.")
    else:
        _open_request(visit, uploads[0].name, content)
    visit.draft.put("reading", value=None)  # The options were for this file, and could misread the next.
    visit.shown["opened"] = "estimates_file" not in visit.shown  # A sheet stays chosen, to be estimated again.


def ask_or_open(visit: Visit) -> None:
    """A page's main button. A file that has been chosen is what the question is about."""
    if visit.posted.uploads:
        open_files(visit)
    else:
        project.ask(visit)


def _json_in(upload: Upload) -> Json:
    try:
        content = from_json(upload.data.decode(json.detect_encoding(upload.data)), allow_inf_nan=False)
    except ValueError as error:
        raise InvalidInput(f"{upload.name} is damaged or cut short: {error}.") from None
    if not isinstance(content, dict):
        raise InvalidInput(f"{upload.name} holds no project, questionnaire, estimate or tender.")
    return content


def _open_request(visit: Visit, name: str, content: Json) -> None:
    """Release 0.1.0 saved these too."""
    if content.keys() & _PAGES.keys():
        if strangers := content.keys() - _PAGES.keys():
            raise InvalidInput(f"{name} is like an appraisal, but an appraisal has no part '{min(strangers)}'.")
        parts = {part: request for part, request in content.items() if request is not None} or content
    elif content.keys() & {"answers", "model", *Tender.model_fields}:
        parts = {"selector" if "answers" in content else "duration" if "model" in content else "contractors": content}
    else:
        raise InvalidInput(f"{name} holds no project, questionnaire, estimate or tender.")
    with renaming(lambda path: f"{name}, {label_of(path)}"):
        requests = {part: checked(_SCHEMAS[part], request) for part, request in parts.items()}
    with project.undoable(visit, f"opening {name}", *requests, "assumed"):
        appraisal.load(visit, *requests.values())
        _show(visit, *requests)
    project.name_if_unnamed(visit, PurePath(name).stem)


def _open_sheets(visit: Visit, sheets: list[Sheet]) -> None:
    what = f"opening {sheets[0].file}" if len(visit.posted.uploads) == 1 and sheets else "opening the files"
    if tender_files.are_of_a_tender(sheets):
        part = "contractors"
    elif design_build.is_questionnaire(sheets):
        part = "selector"
    else:  # The page says what the file was meant to be, and so which reader can tell what it lacks.
        part = next((part for part, page in _PAGES.items() if page == visit.address), "duration")
        part = "duration" if duration.is_sheet_of_projects(visit, sheets) else part
    if part == "duration":
        visit.address = _PAGES[part]
        duration.estimate_sheet(visit, sheets)
        return
    with project.undoable(visit, what, part, "assumed"):
        (tender_files.open_sheets if part == "contractors" else design_build.open_sheets)(visit, sheets)
        _show(visit, part)


def _show(visit: Visit, *parts: str) -> None:
    """Turn to the page that shows what was opened."""
    if visit.address != appraisal.PATH or visit.posted.value == _FROM_THE_FIRST_PAGE:
        visit.address = _PAGES[parts[0]] if len(parts) == 1 else appraisal.PATH
    for page in (visit.address, *map(_PAGES.__getitem__, parts)):
        project.expect_answer(visit, page)


def request_in(saved: bytes, schema: type[BaseModel]) -> bytes:
    """The request that a saved project would make, for the commands. Any other file comes back as it is."""
    try:
        content = from_json(saved)
    except ValueError:
        return saved
    if not isinstance(content, dict) or project.MARK not in content:
        return saved
    draft = project.draft_in(content)
    if issubclass(schema, AssessRequest):
        return to_json(design_build.request_of(draft))
    if issubclass(schema, EstimateRequest):
        return to_json(duration.request_of(draft))
    if not issubclass(schema, Rules | AppraisalRequest):
        raise InvalidInput("This is a project that the workbench saved, and this command reads another kind of file.")
    with tender_checks.checking(draft):
        return to_json((appraisal if schema is AppraisalRequest else tender_draft).request_of(draft))
