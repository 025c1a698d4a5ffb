"""The appraisal page: the three parts of a project together. A part that is empty is not asked."""

from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.base import Schema
from bidwright.schemas.contractors import Tender
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import AssessRequest
from bidwright.workbench import examples, project, reports
from bidwright.workbench.appraisal_view import appraisal
from bidwright.workbench.decisions import design_build, duration, tender, tender_checks, tender_draft, tender_files
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Download, Page, Visit, as_json, checked

PATH = "/appraisal"


def load(visit: Visit, *requests: Schema) -> None:
    for request in requests:
        match request:
            case AssessRequest():
                design_build.load(visit, request)
            case EstimateRequest():
                duration.load(visit, request)
            case Tender():
                tender_files.load(visit, request)


def request_of(draft: Draft) -> Json:
    assessment, estimate, ranking = (part.request_of(draft) for part in (design_build, duration, tender_draft))
    sections = {
        "selector": assessment if assessment["answers"] else None,
        "duration": estimate if estimate.get("model") else None,
        "contractors": ranking | {"robustness": True} if ranking.get("bids") else None,
    }
    if not any(sections.values()):
        raise InvalidInput("Answer a question, choose a duration model or enter a bid first.")
    return {name: section for name, section in sections.items() if section}


def _appraisal(visit: Visit) -> AppraisalResponse:
    with tender_checks.checking(visit.draft):
        return visit.post("/v1/appraisals", request_of(visit.draft), AppraisalResponse)


def _appraise(visit: Visit) -> None:
    visit.shown["view"] = appraisal(_appraisal(visit))


def _example(visit: Visit) -> None:
    with project.undoable(visit, "loading the example", "selector", "assumed", "duration", "contractors", "name"):
        project.name_if_unnamed(visit, examples.NAME)
        load(visit, examples.assessment(), examples.estimate(), examples.tender())
        for page in (PATH, design_build.PATH, duration.PATH, tender.PATH):
            project.expect_answer(visit, page)


PAGE = Page(
    PATH,
    "appraisal",
    [project.answering(_appraise), design_build.prepare, duration.prepare, tender.prepare],
    tender.EDITING
    | design_build.EDITING
    | {
        "choose": duration.choose,
        "example": _example,
        "request": lambda visit: Download.json(
            "appraisal", as_json(checked(AppraisalRequest, request_of(visit.draft)))
        ),
        "report": lambda visit: Download.report("appraisal", reports.appraisal(_appraisal(visit))),
    },
)
