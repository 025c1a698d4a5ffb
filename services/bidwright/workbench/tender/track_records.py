"""Puts the bidders' track records on the members' sheets. It needs no scores, so it can be done before they start."""

from datetime import date

from bidwright.contractor_bfpm.tender.evidence import Evidence, promised_days, with_evidence
from bidwright.duration.views.track_records import as_evidence
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.decisions import duration
from bidwright.workbench.tender import files
from bidwright.workbench.tender.request import BIDS, SECTION, keys
from bidwright.workbench.visit import Visit, within
from bidwright.workbench.wording import say


def show_records(visit: Visit) -> None:
    """Store with each bid the text of its firm's record as it is today, so that the award's record can quote it."""
    estimate, tender = duration.request_of(visit.document), files.whole_tender(visit)
    if not estimate.get("model"):
        raise InvalidInput(say("records_need_a_model"))
    days = promised_days(tender)
    # The route wants a time for every bid. Where none is promised, only the firm's record is taken from its answer.
    promises = [{"bidder": bidder, "days": time or 1} for bidder, time in days.items()]
    asked = {name: estimate.get(name) for name in ("model", "version", "stage")}
    asked |= {"project": estimate["projects"][0], "promises": promises}
    with within(duration.SECTION):
        answer = visit.api.promises(asked)
    evidence = {}
    for check in answer.schedule_check:
        if check.track_record:
            text = as_evidence(check.track_record, check if days[check.bidder] else None, answer.model, date.today())
            evidence[check.bidder] = Evidence(text, None)
    if not evidence:
        raise InvalidInput(say("no_records_to_show", model=answer.model.name))
    shown, findings = with_evidence(tender, evidence, state_chances=False)
    with visit.project.changing("Showed the track records to the members") as document:
        bids = keys(document, BIDS)
        for bid in shown.bids:
            document.put(SECTION, *BIDS, bids[bid.bidder], "track_record", value=bid.track_record)
    late = (each.worded for each in findings if each.code == "evidence_after_scoring")
    visit.note(say("records_shown"), *late, *(each.worded for each in answer.findings))
