"""The appraisal page: the three parts of a project together. A part that is empty is not asked."""

from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.errors import InvalidInput
from bidwright.selector.questionnaire import QUESTIONS
from bidwright.workbench.appraisal_view import appraisal
from bidwright.workbench.decisions import delivery, duration
from bidwright.workbench.decisions.answers import answering, file_stem, report_of
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.tender import faults, lots
from bidwright.workbench.tender import request as tender
from bidwright.workbench.visit import Download, Page, Visit, as_json, checked
from bidwright.workbench.wording import say


def request_of(document: Document) -> Json:
    """The appraisal's request, from the parts that are filled in. One of several lots is not ranked by itself."""
    assessment, estimate, ranking = (part.request_of(document) for part in (delivery, duration, tender))
    is_ranked = ranking.get("bids") and not lots.is_one_of_several(document)
    sections = {
        "selector": assessment if assessment["answers"] else None,
        "duration": estimate if estimate.get("model") else None,
        "contractors": ranking | {"robustness": True} if is_ranked else None,
    }
    if not any(sections.values()):
        raise InvalidInput(say("nothing_to_appraise"))
    return {name: section for name, section in sections.items() if section}


def _appraisal(visit: Visit) -> AppraisalResponse:
    with faults.checking(visit.project.document):
        return visit.post("/v1/appraisals", request_of(visit.project.document), AppraisalResponse)


def _appraise(visit: Visit) -> None:
    visit.shown["view"] = appraisal(_appraisal(visit))


def _link_faults(visit: Visit) -> None:
    for fault in visit.form.faults:
        if page := {delivery.SECTION: "delivery", duration.SECTION: "duration"}.get(fault.field.partition(".")[0]):
            fault.link = f"{visit.project.address}/{page}"
            if question := QUESTIONS.get(fault.field.removeprefix("selector.answers.")):
                fault.label = question.label
        faults.locate(visit.project, fault)


def _request(visit: Visit) -> Download:
    request = checked(AppraisalRequest, request_of(visit.project.document))
    return Download.json(file_stem(visit, "appraisal"), as_json(request))


PAGE = Page(
    "/projects/{project}/appraisal",
    "projects/appraisal",
    [answering(_appraise), _link_faults],
    {
        "request": _request,
        "report": lambda visit: report_of(visit, "appraisal", appraisal(_appraisal(visit))),
    },
)
