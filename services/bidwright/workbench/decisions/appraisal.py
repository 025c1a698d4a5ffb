"""The appraisal page: the three forms together. A part that is left empty is not asked."""

from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench import examples, reports
from bidwright.workbench.decisions import design_build, duration, tender, tender_draft
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Download, Page, Visit, checked


def _request_of(draft: Draft) -> Json:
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
    return visit.post("/v1/appraisals", _request_of(visit.draft), AppraisalResponse)


def _appraise(visit: Visit) -> None:
    visit.shown["result"] = _appraisal(visit)


def _start_from(visit: Visit, request: AppraisalRequest) -> None:
    visit.start_again()
    if request.selector:
        design_build.load(visit.draft, request.selector)
    if request.duration:
        duration.load(visit.draft, request.duration)
    if request.contractors:
        tender_draft.load(visit.draft, request.contractors)
    _appraise(visit)


def _example(visit: Visit) -> None:
    sections = {"selector": examples.assessment(), "duration": examples.estimate(), "contractors": examples.tender()}
    _start_from(visit, AppraisalRequest.model_validate(sections))


def _open(visit: Visit) -> None:
    if (request := visit.json_upload(AppraisalRequest)) is None:
        raise InvalidInput(
            "An appraisal is a .json file. Open a workbook on its own page, and choose “Use in an appraisal” there."
        )
    _start_from(visit, request)


PAGE = Page(
    "/appraisal",
    "appraisal",
    tender.EDITING
    | {
        "appraise": _appraise,
        "choose": duration.choose,
        "example": _example,
        "open": _open,
        "save": lambda visit: Download.request("appraisal", checked(AppraisalRequest, _request_of(visit.draft))),
        "report": lambda visit: Download.report("appraisal", reports.appraisal(_appraisal(visit))),
    },
    [design_build.prepare, duration.prepare, tender.prepare],
)
