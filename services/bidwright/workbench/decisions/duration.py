"""The duration page: choose a model, then estimate one project from a form or many from a sheet.

The code for sheets brings NumPy with it. It is imported where it is used, so that the service starts quickly.
"""

from collections.abc import Iterator

from bidwright.duration.views.estimates import estimates
from bidwright.presentation.blocks import View
from bidwright.schemas.duration import MAX_EXPLAINED, PLANNED_FINISH, START_DATE, EstimateRequest, EstimateResponse
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.visit import Download, Visit, as_json, buttons, checked, within
from bidwright.workbench.wording import say

SECTION = "duration"
PROJECT = (SECTION, "projects", 0)
# By model: what was entered for one that is not in use.
SET_ASIDE = "inputs_set_aside"


def load(visit: Visit, document: Document, request: EstimateRequest) -> None:
    document.put("name", value=document.text("name") or request.projects[0].id)
    document.put(SECTION, value=as_json(request))
    if len(request.projects) > 1:
        visit.note(say("several_projects", count=len(request.projects)))


def request_of(document: Document) -> Json:
    document = Document({"name": document.get("name"), SECTION: document.copy(SECTION).content})
    for path in ((*PROJECT, "deadlines_days"), (*PROJECT, "deadline_dates"), (SECTION, "confidence")):
        document.put(*path, value=[each for each in document.values(*path) if each is not None] or None)
    projects: list[Json] = [{"inputs": {}} | each for each in document.rows(SECTION, "projects") or [{}]]
    if len(projects) == 1 and document.text("name"):
        projects[0]["id"] = document.text("name")
    return document.table(SECTION) | {"projects": projects, "explain": len(projects) <= MAX_EXPLAINED}


def prepare(visit: Visit) -> None:
    with visit.asking_for_form(SECTION):
        models = visit.shown["models"] = visit.api.duration_models().models
        if any(model.name == visit.document.get(SECTION, "model") for model in models):
            visit.shown["card"] = visit.api.duration_model(_chosen_model(visit))


def _choose(visit: Visit) -> None:
    """Another model has other inputs and units. Each model's own come back when it is chosen again."""
    model = visit.posted.value if isinstance(visit.posted.value, str) else ""
    with visit.project.changing(f"Chose the model {model}" if model else "Left the duration out") as document:
        inputs = document.table(*PROJECT, "inputs")
        dates = {name: inputs[name] for name in (START_DATE, PLANNED_FINISH) if name in inputs}
        if inputs.keys() - dates.keys():
            visit.note(say("inputs_set_aside", model=document.text(SECTION, "model")))
        document.put(SET_ASIDE, document.text(SECTION, "model"), value=inputs or None)
        document.put(*PROJECT, "inputs", value=document.table(SET_ASIDE, model) | dates or None)
        document.put(SET_ASIDE, model, value=None)
        for field, value in {"model": model or None, "version": None, "stage": None}.items():
            document.put(SECTION, field, value=value)
    visit.form.focus = (*PROJECT, "inputs", START_DATE)


def _chosen_model(visit: Visit) -> str:
    if not (model := visit.document.text(SECTION, "model")):
        raise InvalidInput(say("no_model_chosen"))
    return model


def _view(visit: Visit) -> View:
    request = request_of(visit.document) | {"model": _chosen_model(visit)}
    with within(SECTION):
        return estimates(visit.api.estimate(request))


def estimate(visit: Visit) -> None:
    if visit.document.text(SECTION, "model") and "estimates_file" not in visit.shown:
        visit.shown["view"] = _view(visit)


def _request(visit: Visit) -> Download:
    with within(SECTION):
        return visit.project.request("duration", checked(EstimateRequest, request_of(visit.document)))


def _report(visit: Visit) -> Download:
    return visit.project.report("duration", _view(visit))


def _workbook(visit: Visit) -> Download:
    from bidwright.duration.sheets.templates import projects_template

    card = visit.api.duration_model(_chosen_model(visit))
    return Download.workbook(f"projects-{card.name}", projects_template(card.inputs))


def _estimate_sheet(visit: Visit) -> None:
    """The estimates ride in the page, so that the reader sees how the file was understood and nothing is kept."""
    from bidwright.duration.sheets.estimates import estimate_sheets
    from bidwright.duration.sheets.projects import read_projects

    card, request = visit.api.duration_model(_chosen_model(visit)), request_of(visit.document)
    settings = {name: request[name] for name in ("stage", "coverage", "confidence") if request.get(name)}
    table = read_projects(visit.sheets(), card.inputs, card.column_map, as_of=visit.as_of())
    table.own.refuse_if_too_large_for_a_page()
    batches = table.batches(model=card.name, version=card.version, **settings)
    only_batch: list[EstimateResponse] = []

    def answers() -> Iterator[EstimateResponse]:
        faults: list[FieldError] = []
        for number, batch in enumerate(batches):
            visit.note(*batch.notes)
            try:
                with batch.located():
                    answer = visit.api.estimate(batch.request)
            except InvalidInput as error:  # The later batches' faults are wanted too.
                faults += error.errors or [FieldError.at("body", error.worded)]
                continue
            only_batch[:] = [] if number else [answer]
            yield answer
        if faults:
            raise InvalidInput.of(faults)

    file = Download.workbook(visit.project.file_stem("estimates"), estimate_sheets(answers(), table.own, ".xlsx"))
    view = estimates(only_batch[0]) if only_batch else None
    visit.shown |= {"estimates_file": file, "estimated": table.summary, "view": view}


ACTIONS = buttons(_choose, _estimate_sheet, _request, _report, _workbook)
