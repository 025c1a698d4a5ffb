"""The appraisal page: the three parts of a project together. A part that is empty is not asked."""

from datetime import date

from bidwright.contractor_bfpm.tender.evidence import Evidence, with_evidence
from bidwright.duration.views.track_records import as_evidence
from bidwright.schemas.appraisal import AppraisalRequest, AppraisalResponse
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.appraisal_view import appraisal
from bidwright.workbench.decisions import delivery, duration
from bidwright.workbench.decisions.answers import answering, file_stem, report_of
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.tender import faults, files, lots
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
    result = _appraisal(visit)
    visit.shown |= {"view": appraisal(result), "has_records": any(each.track_record for each in result.schedule_check)}


def _link_faults(visit: Visit) -> None:
    for fault in visit.form.faults:
        if page := {delivery.SECTION: "delivery", duration.SECTION: "duration"}.get(fault.field.partition(".")[0]):
            fault.link = f"{visit.project.address}/{page}"
        faults.locate(visit.project, fault)


def _show_records_to_members(visit: Visit) -> None:
    """Copy each bidder's track record into its bid, so that the award's record can say what the members read."""
    result, bids = _appraisal(visit), tender.keys(visit.project.document, tender.BIDS)
    evidence = {
        check.bidder: Evidence(as_evidence(check.track_record, check, result.duration.model, date.today()), None)
        for check in result.schedule_check
        if check.track_record and result.duration
    }
    shown, findings = with_evidence(files.whole_tender(visit), evidence, state_chances=False)
    with visit.project.changing("Showed the track records to the members") as document:
        for bid in shown.bids:
            document.put(tender.SECTION, *tender.BIDS, bids[bid.bidder], "track_record", value=bid.track_record)
    visit.note(say("records_shown"), *(each.worded for each in findings if each.code == "evidence_after_scoring"))


def _request(visit: Visit) -> Download:
    request = checked(AppraisalRequest, request_of(visit.project.document))
    return Download.json(file_stem(visit, "appraisal"), as_json(request))


PAGE = Page(
    "/projects/{project}/appraisal",
    "projects/appraisal",
    [answering(_appraise), _link_faults],
    {
        "show-records": _show_records_to_members,
        "request": _request,
        "report": lambda visit: report_of(visit, "appraisal", appraisal(_appraisal(visit))),
    },
)
