"""The work of `bidwright contractors evidence`, which joins the duration service's records to a tender."""

from datetime import date
from pathlib import Path
from typing import Any

import click

from bidwright.cli import common
from bidwright.cli.duration_common import ask, is_request, open_service, read_sheet
from bidwright.cli.terminal import show_view
from bidwright.contractor_bfpm.sheets.tender import tender_sheets
from bidwright.contractor_bfpm.tender.evidence import Evidence, promised_days
from bidwright.duration.contractors import Contractors
from bidwright.duration.service import DurationService
from bidwright.duration.views.track_records import as_evidence
from bidwright.presentation.blocks import Table, View, findings
from bidwright.schemas.base import Finding
from bidwright.schemas.contractors import Tender
from bidwright.schemas.duration import EstimateRequest
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.track_records import Promise, PromisesRequest, ScheduleCheck
from bidwright.tables.options import ReadOptions


def gather(
    tender: Tender, name: str, project: Path | None, reading: ReadOptions
) -> tuple[dict[str, Evidence], list[Finding[str]]]:
    """Each bidder's record and, given the project, its chance of meeting its promised time."""
    service, days = open_service(), promised_days(tender)
    firms, model = Contractors(service), service.models.get(name)
    records, found = firms.for_bidders(model, list(days))
    if records is None:
        raise InvalidInput(found[0].worded)
    checks: dict[str, ScheduleCheck] = {}
    if project and (promises := [Promise(bidder=bidder, days=time) for bidder, time in days.items() if time]):
        pinned: dict[str, Any] = {"model": name, "version": model.ref.version}
        asked = _one_project(service, project, reading, pinned)
        answer = firms.promises(
            PromisesRequest(**pinned, stage=asked.stage, project=asked.projects[0], promises=promises)
        )
        checks, found = {each.bidder: each for each in answer.schedule_check}, answer.findings
    evidence = {}
    for bidder in days:
        check = checks.get(bidder)
        text = as_evidence(records.record(bidder), check, model.ref, date.today())
        evidence[bidder] = Evidence(text, check.on_time_probability if check else None)
    return evidence, [*found]


def write(tender: Tender, found: list[Finding[str]], out: Path) -> None:
    """Save the tender, which people will add to, and print what its members will read."""
    if common.is_json(out):
        common.save(out, tender.model_dump_json(indent=1, exclude_defaults=True).encode(), is_result=False)
    else:
        common.save_template(out, tender_sheets(tender))
    rows = [[bid.bidder, bid.track_record] for bid in tender.bids if bid.track_record]
    table = Table(["Bidder", "What members will read"], rows)
    show_view(View("Track records of the bidders", [table, findings(found)], tender.title))


def _one_project(service: DurationService, file: Path, reading: ReadOptions, given: dict[str, Any]) -> EstimateRequest:
    """The request in a file of one project. It is estimated once, so that a fault is reported at its cell."""

    def checked(request: EstimateRequest) -> EstimateRequest:
        if len(request.projects) > 1:
            raise click.UsageError(f"--project must hold one project, and '{file}' has {len(request.projects):,}.")
        service.estimate(request)
        return request

    if is_request(file):
        return checked(common.read_json(file, EstimateRequest, given))
    return ask(checked, read_sheet(service, file, reading, given).request(EstimateRequest, **given))
