"""`bidwright duration contractors`, `merge` and `unmerge`, and `bidwright contractors evidence`."""

from __future__ import annotations

from datetime import date
from getpass import getuser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, result_options, sheet_options
from bidwright.cli.duration_common import ask, json_with, open_service, read_sheet

if TYPE_CHECKING:
    from bidwright.duration.service import DurationService
    from bidwright.schemas.duration import EstimateRequest
    from bidwright.schemas.track_records import MergeRequest
    from bidwright.tables.options import ReadOptions

model_option = click.option(
    "--model", metavar="NAME", required=True, help="The model that the jobs are recorded under."
)


@click.command(
    epilog="""\b
Examples:
  bidwright duration contractors --model our-works
  bidwright duration contractors --model our-works --contractor Acme --report acme.html"""
)
@model_option
@click.option("--contractor", metavar="FIRM", help="This firm's record alone, with its jobs, for it to answer.")
@result_options
def contractors(model: str, contractor: str | None, output: Output) -> None:
    """Show how long each firm's jobs take beside like jobs with like plans."""
    from bidwright.duration.contractors import Contractors
    from bidwright.duration.views.track_records import all_firms, one_firm

    output.show(Contractors(open_service()).listed(model, contractor), all_firms if contractor is None else one_firm)


@click.command(
    epilog="""\b
Examples:
  bidwright duration merge --model our-works
  bidwright duration merge "Acme Inc." "ACME Paving" --into Acme --model our-works"""
)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--into", metavar="FIRM", help="The firm on record that the names stand for.")
@model_option
def merge(names: tuple[str, ...], into: str | None, model: str) -> None:
    """Count several names as one contractor's, in later jobs and bids too. With no NAME, ask about each proposal."""
    from bidwright.duration.contractors import Contractors

    if bool(names) != (into is not None):
        raise click.UsageError("Give the names with --into, or neither to be asked about each proposal.")
    firms = Contractors(open_service())

    def carry_out(names: list[str], into: str) -> None:
        firms.merge(_merge_request(model, names, into), getuser())
        click.echo(f"Merged into '{into}'. To undo it: bidwright duration unmerge NAME --model {model}")

    if into is not None:
        carry_out(list(names), into)
        return
    proposed = firms.listed(model).proposed_merges
    if not proposed:
        click.echo("No two names differ only in spelling or legal form.")
    for each in proposed:
        if click.confirm(f"Is {each.name!r} the same firm as {each.into!r}?"):
            carry_out([each.name], each.into)


@click.command(epilog='Example: bidwright duration unmerge "Acme Inc." --model our-works')
@click.argument("name")
@model_option
def unmerge(name: str, model: str) -> None:
    """Undo a merge: let NAME be a contractor of its own again."""
    from bidwright.duration.contractors import Contractors

    Contractors(open_service()).unmerge(model, name)
    click.echo("It is a firm of its own again.")


def _merge_request(model: str, names: list[str], into: str) -> MergeRequest:
    from bidwright.schemas.errors import validating
    from bidwright.schemas.track_records import MergeRequest

    with validating():
        return MergeRequest(model=model, names=names, into=into)


@click.command(
    epilog="""\b
Examples:
  bidwright contractors evidence tender.xlsx --model our-works --project project.xlsx --out with-records.xlsx
  bidwright contractors template M1.xlsx --from with-records.xlsx --member M1"""
)
@click.argument("file", type=FILE)
@model_option
@click.option("--project", type=FILE, help="The project, as for `duration estimate`. It adds each promise's chance.")
@click.option("--state-chances", is_flag=True, help="For BFPM: state those chances for duration, in place of ratings.")
@click.option("--out", type=NewFile(".xlsx", ".json"), required=True, help="Where to write the tender.")
@sheet_options
def evidence(
    file: Path, model: str, project: Path | None, state_chances: bool, out: Path, reading: ReadOptions
) -> None:
    """Copy the tender in FILE with each bidder's track record, which members' sheets and the record then show."""
    from bidwright.cli.contractors import read_tender_files
    from bidwright.cli.terminal import show_view
    from bidwright.contractor_bfpm.sheets.tender import tender_sheets
    from bidwright.contractor_bfpm.tender.evidence import Evidence, promised_days, with_evidence
    from bidwright.duration.contractors import Contractors
    from bidwright.duration.views.track_records import as_evidence
    from bidwright.presentation.blocks import Table, View, findings
    from bidwright.schemas.contractors import RankRequest
    from bidwright.schemas.errors import InvalidInput
    from bidwright.schemas.track_records import Promise, PromisesRequest

    if state_chances and not project:
        raise click.UsageError("--state-chances needs --project.")
    service = open_service()
    firms, live = Contractors(service), service.models.get(model)
    with read_tender_files((file,), reading, RankRequest) as tender:
        days = promised_days(tender)
    records, found = firms.for_bidders(live, list(days))
    if records is None:
        raise InvalidInput(found[0].worded)
    checks = {}
    promises = [Promise(bidder=bidder, days=time) for bidder, time in days.items() if time]
    if project and promises:
        asked = _one_project(service, project, reading, {"model": model, "version": live.ref.version})
        answer = firms.promises(
            PromisesRequest(
                model=model, version=asked.version, stage=asked.stage, project=asked.projects[0], promises=promises
            )
        )
        checks = {each.bidder: each for each in answer.schedule_check}
        found += [each for each in answer.findings if each not in found]
    given = {
        bidder: Evidence(
            as_evidence(records.record(records.firms.find(bidder)), checks.get(bidder), live.ref, str(date.today())),
            checks[bidder].on_time_probability if bidder in checks else None,
        )
        for bidder in days
    }
    tender, noticed = with_evidence(tender, given, state_chances=state_chances)
    if common.is_json(out):
        common.save(out, tender.model_dump_json(indent=1, exclude_defaults=True).encode(), is_result=False)
    else:
        common.save_template(out, tender_sheets(tender))
    table = Table(["Bidder", "What members will read"], [[bidder, each.text] for bidder, each in given.items()])
    show_view(View("Track records of the bidders", [table, findings([*found, *noticed])], tender.title))


def _one_project(service: DurationService, file: Path, reading: ReadOptions, given: dict[str, Any]) -> EstimateRequest:
    """The request in a file of one project. It is estimated once, so that a fault is reported at its cell."""
    from bidwright.schemas.duration import EstimateRequest

    def checked(request: EstimateRequest) -> EstimateRequest:
        if len(request.projects) > 1:
            raise click.UsageError(f"--project must hold one project, and '{file}' has {len(request.projects):,}.")
        service.estimate(request)
        return request

    if common.is_json(file):
        return checked(json_with(file, EstimateRequest, given))
    return ask(checked, read_sheet(service, file, reading, given).request(EstimateRequest, **given))
