"""The duration page: choose a model, then estimate one project from a form or many from a sheet."""

import re
from collections.abc import Iterator

from bidwright.schemas.base import MODEL_NAME
from bidwright.schemas.duration import EstimateRequest, EstimateResponse
from bidwright.schemas.duration_card import ModelCard, ModelList
from bidwright.schemas.errors import NotFound
from bidwright.workbench import examples, reports
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Download, Page, Visit, as_json, within

SECTION = "duration"
PROJECT = (SECTION, "projects", 0)
ESTIMATE = "/v1/duration/estimate"


def load(draft: Draft, request: EstimateRequest) -> None:
    draft.put(SECTION, value=as_json(request))


def request_of(draft: Draft) -> Json:
    # The gaps are closed in the draft itself, so that a complaint about a deadline finds its control.
    deadlines = [days for days in draft.values(*PROJECT, "deadlines_days") if days is not None]
    draft.put(*PROJECT, "deadlines_days", value=deadlines or None)
    projects: list[Json] = [{"inputs": {}} | project for project in draft.rows(SECTION, "projects") or [{}]]
    return draft.table(SECTION) | {"projects": projects, "explain": True}


def prepare(visit: Visit) -> None:
    with visit.asking_for_form(SECTION):
        models = visit.shown["models"] = visit.get("/v1/duration/models", ModelList).models
        if any(model.name == visit.draft.get(SECTION, "model") for model in models):
            visit.shown["card"] = _chosen_card(visit)


def choose(visit: Visit) -> None:
    """Another model has other inputs and units. What is not about the model is kept."""
    draft = visit.draft
    kept = {name: value for name, value in draft.table(*PROJECT).items() if name != "inputs"}
    if visit.posted.value != draft.get(SECTION, "model"):
        draft.put(SECTION, value={"model": visit.posted.value, "projects": [kept]})
    visit.form.focus = (*PROJECT, "id")


def card_of(visit: Visit, name: object) -> ModelCard:
    if not isinstance(name, str) or not re.fullmatch(MODEL_NAME, name):
        raise NotFound("There is no such model.")
    return visit.get(f"/v1/duration/models/{name}", ModelCard)


def _chosen_card(visit: Visit) -> ModelCard:
    return card_of(visit, visit.draft.get(SECTION, "model"))


def _estimates(visit: Visit) -> EstimateResponse:
    with within(SECTION):
        return visit.post(ESTIMATE, request_of(visit.draft), EstimateResponse)


def _estimate(visit: Visit) -> None:
    visit.shown["result"] = _estimates(visit)


def _example(visit: Visit) -> None:
    load(visit.draft, examples.estimate())
    _estimate(visit)


def _workbook(visit: Visit) -> Download:
    from bidwright.duration.sheets.projects import projects_template

    card = _chosen_card(visit)
    return Download.workbook(f"projects-{card.name}", projects_template(card.inputs))


def _estimate_sheet(visit: Visit) -> None:
    """The estimates ride in the page, so that the reader sees how the file was understood and nothing is kept."""
    from bidwright.duration.sheets.estimates import estimate_sheets
    from bidwright.duration.sheets.project_table import read_projects

    card = _chosen_card(visit)
    settings = {name: value for name in ("stage", "coverage") if (value := visit.draft.get(SECTION, name))}
    table = read_projects(visit.sheets(), card.inputs, card.column_map)
    table.own.refuse_if_too_large_for_a_page()
    batches = table.batches(model=card.name, version=card.version, **settings)
    only_batch: list[EstimateResponse] = []

    def answers() -> Iterator[EstimateResponse]:
        for number, batch in enumerate(batches):
            visit.notes += batch.notes
            with batch.located():
                answer = visit.post(ESTIMATE, batch.request, EstimateResponse)
            only_batch[:] = [] if number else [answer]
            yield answer

    sheets = estimate_sheets(answers(), table.own, ".xlsx")
    visit.shown["estimated"] = table.summary
    visit.draft.put("reading", value=None)  # The options were for this file, and could misread the next.
    visit.shown["estimates_file"] = Download.workbook("estimates", sheets)
    visit.shown["result"] = next(iter(only_batch), None)


PAGE = Page(
    "/duration",
    "duration",
    {
        "choose": choose,
        "estimate": _estimate,
        "example": _example,
        "open": _estimate_sheet,
        "workbook": _workbook,
        "report": lambda visit: Download.report("estimate", reports.estimates(_estimates(visit))),
    },
    [prepare],
)
