"""The appraisal page: the three parts of a project together. A part that is empty is not asked."""

from bidwright.presentation.blocks import View
from bidwright.schemas.appraisal import AppraisalRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.selector.questionnaire import QUESTIONS
from bidwright.workbench.appraisal_view import appraisal
from bidwright.workbench.decisions import delivery, duration
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.tender import faults, lots
from bidwright.workbench.tender import request as tender
from bidwright.workbench.visit import Action, Visit, checked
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


def _view(visit: Visit) -> View:
    with faults.checking(visit.document):
        return appraisal(visit.api.appraise(request_of(visit.document)))


def appraise(visit: Visit) -> None:
    visit.shown["view"] = _view(visit)


def link_faults(visit: Visit) -> None:
    for fault in visit.form.faults:
        if page := {delivery.SECTION: "delivery", duration.SECTION: "duration"}.get(fault.field.partition(".")[0]):
            fault.link = f"{visit.project.address}/{page}"
            if question := QUESTIONS.get(fault.field.removeprefix("selector.answers.")):
                fault.label = question.label
        faults.locate(visit.project, fault)


ACTIONS: dict[str, Action] = {
    "request": lambda visit: visit.project.request("appraisal", checked(AppraisalRequest, request_of(visit.document))),
    "report": lambda visit: visit.project.report("appraisal", _view(visit)),
}
