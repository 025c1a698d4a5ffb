"""The duration page: choose a model, then estimate one project from a form or many from a sheet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bidwright.duration.views.estimates import estimates
from bidwright.schemas.duration import MAX_EXPLAINED, PLANNED_FINISH, START_DATE, EstimateRequest, EstimateResponse
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import FieldError, InvalidInput
from bidwright.tables.cells import key
from bidwright.workbench import examples, project, reports
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.models.catalogue import card_of
from bidwright.workbench.visit import Download, Page, Visit, as_json, checked, within

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet

PATH, SECTION = "/duration", "duration"
PROJECT = (SECTION, "projects", 0)
ESTIMATE = "/v1/duration/estimate"
# By model: what was entered for one that is not in use.
SET_ASIDE = "inputs_set_aside"


def load(visit: Visit, request: EstimateRequest) -> None:
    content, first = as_json(request), request.projects[0]
    project.name_if_unnamed(visit, first.id)
    visit.draft.put(SECTION, value=content)
    if len(request.projects) > 1:
        visit.note(f"The file has {len(request.projects):,} projects. All are estimated, and the form shows the first.")


def request_of(draft: Draft) -> Json:
    # The gaps are closed in the draft itself, so that a complaint about a deadline finds its control.
    for path in ((*PROJECT, "deadlines_days"), (*PROJECT, "deadline_dates"), (SECTION, "confidence")):
        draft.put(*path, value=[each for each in draft.values(*path) if each is not None] or None)
    named = {"id": draft.text("name")} if draft.text("name") else {}
    projects: list[Json] = [{"inputs": {}} | each for each in draft.rows(SECTION, "projects") or [{}]]
    projects[0] = projects[0] | named if len(projects) == 1 else projects[0]
    return draft.table(SECTION) | {"projects": projects, "explain": len(projects) <= MAX_EXPLAINED}


def prepare(visit: Visit) -> None:
    with visit.asking_for_form(SECTION):
        models = visit.shown["models"] = visit.get("/v1/duration/models", ModelList).models
        if any(model.name == visit.draft.get(SECTION, "model") for model in models):
            visit.shown["card"] = _chosen_card(visit)


def choose(visit: Visit) -> None:
    """Another model has other inputs and units. Each model's own come back when it is chosen again."""
    draft, model = visit.draft, visit.posted.value if isinstance(visit.posted.value, str) else ""
    inputs = draft.table(*PROJECT, "inputs")
    dates = {name: inputs[name] for name in (START_DATE, PLANNED_FINISH) if name in inputs}
    draft.put(SET_ASIDE, draft.text(SECTION, "model"), value=inputs or None)
    draft.put(*PROJECT, "inputs", value=draft.table(SET_ASIDE, model) | dates or None)
    draft.put(SET_ASIDE, model, value=None)
    for field, value in {"model": model or None, "version": None, "stage": None}.items():
        draft.put(SECTION, field, value=value)
    draft.put("asked", PATH, value=None)
    visit.form.focus = (*PROJECT, "inputs", START_DATE)


def _chosen_card(visit: Visit) -> ModelCard:
    if not visit.draft.text(SECTION, "model"):
        raise InvalidInput("Choose a model first.")
    return card_of(visit, visit.draft.get(SECTION, "model"))


def _estimates(visit: Visit) -> EstimateResponse:
    if not visit.draft.text(SECTION, "model"):
        raise InvalidInput("Choose a model first.")
    with within(SECTION):
        return visit.post(ESTIMATE, request_of(visit.draft), EstimateResponse)


def _estimate(visit: Visit) -> None:
    visit.shown["view"] = estimates(_estimates(visit))


def _example(visit: Visit) -> None:
    with project.undoable(visit, "loading the example", SECTION, "name"):
        load(visit, examples.estimate())
        project.expect_answer(visit, PATH)


def _request(visit: Visit) -> Download:
    with within(SECTION):
        return Download.json("duration", as_json(checked(EstimateRequest, request_of(visit.draft))))


def _workbook(visit: Visit) -> Download:
    from bidwright.duration.sheets.templates import projects_template

    card = _chosen_card(visit)
    return Download.workbook(f"projects-{card.name}", projects_template(card.inputs))


def is_sheet_of_projects(visit: Visit, sheets: list[Sheet]) -> bool:
    cells = {key(cell) for sheet in sheets for row in sheet.rows[:20] for cell in row if isinstance(cell, str)}
    fields = _chosen_card(visit).inputs if visit.draft.text(SECTION, "model") else []
    return any(key(name) in cells for name in (START_DATE, *(field.id for field in fields)))


def estimate_sheet(visit: Visit, sheets: list[Sheet]) -> None:
    """The estimates ride in the page, so that the reader sees how the file was understood and nothing is kept."""
    from bidwright.duration.sheets.estimates import estimate_sheets
    from bidwright.duration.sheets.projects import read_projects

    card = _chosen_card(visit)
    settings = {
        name: value for name in ("stage", "coverage", "confidence") if (value := request_of(visit.draft).get(name))
    }
    table = read_projects(sheets, card.inputs, card.column_map, as_of=visit.as_of())
    table.own.refuse_if_too_large_for_a_page()
    batches = table.batches(model=card.name, version=card.version, **settings)
    only_batch: list[EstimateResponse] = []

    def answers() -> Iterator[EstimateResponse]:
        faults: list[FieldError] = []
        for number, batch in enumerate(batches):
            visit.note(*batch.notes)
            try:
                with batch.located():
                    answer = visit.post(ESTIMATE, batch.request, EstimateResponse)
            except InvalidInput as error:  # The later batches' faults are wanted too.
                faults += error.errors or [FieldError.at("body", error.worded)]
                continue
            only_batch[:] = [] if number else [answer]
            yield answer
        if faults:
            raise InvalidInput.of(faults)

    visit.shown["estimates_file"] = Download.workbook("estimates", estimate_sheets(answers(), table.own, ".xlsx"))
    visit.shown["estimated"] = table.summary
    visit.shown["view"] = estimates(only_batch[0]) if only_batch else None


PAGE = Page(
    PATH,
    "duration",
    [project.answering(_estimate), prepare],
    {
        "choose": choose,
        "example": _example,
        "request": _request,
        "workbook": _workbook,
        "report": lambda visit: Download.report("estimate", reports.estimates(_estimates(visit))),
    },
)
