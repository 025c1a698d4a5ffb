"""`bidwright contractors`: rank bids, count point sheets, and keep the record."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli.common import (
    FILE,
    SHEET_FILE,
    Command,
    NewFile,
    Output,
    from_sheets,
    is_json,
    json_option,
    read_json,
    report_option,
    result_options,
    save_template,
    sheet_options,
)
from bidwright.cli.tender_files import read_lots, read_tender

if TYPE_CHECKING:
    from bidwright.schemas.contractors.documents import DocumentKind
    from bidwright.schemas.contractors.tender import AnyTender
    from bidwright.tables.options import ReadOptions


# Spelled out so that --help loads no schema. `tender` and `tally` are the names of the first two examples.
TEMPLATES = [
    *("lowest-over-own", "from-lowest", "between", "world-bank", "lowest-bid", "lowest-acceptable", "a-plus-b"),
    *("quality-as-money", "fixed-price", "price-per-point", "adjusted-score", "rank-sum", "bfpm"),
    *("tender", "tally", "calibration"),
]

tender_files = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
robustness_option = click.option(
    "--robustness/--no-robustness",
    default=None,
    help="Say how firm the result is. On by default; with --json, only if the file asks for it.",
)


def lot_options(command: Command) -> Command:
    """Adds the cap on each bidder and the rule by which lots are shared out."""
    cap = click.option(
        "--max-lots", type=click.IntRange(1, 100), metavar="N", help="The most lots that one bidder may win."
    )
    rule = click.option(
        "--allocation",
        type=click.Choice(["in-order", "best-combination"]),
        help="Give out the lots in the order listed, which is the default, or by the best sum of the bids' values.",
    )
    return cap(rule(command))


def examples(*commands: str) -> str:
    return "\n  ".join(["\b\nExamples:", *(f"bidwright contractors {command}" for command in commands)])


@click.group(epilog=examples("template tender.xlsx", "rank tender.xlsx", "tally examples/i-35w.json"))
def contractors() -> None:
    """Which bidder should win? These commands keep no bid."""


@contractors.command(
    epilog=examples("rank examples/transit-station-bids.json", "rank tender.xlsx M1.xlsx M2.xlsx --out result.xlsx")
)
@tender_files
@robustness_option
@sheet_options
@result_options
def rank(files: tuple[Path, ...], robustness: bool | None, reading: ReadOptions, output: Output) -> None:
    """Name the winner of any tender, under its award_method. Members' separate spreadsheets are merged."""
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import RankRequest

    with read_tender(files, reading, RankRequest) as tender:
        result = service.rank(_advised(tender, robustness, output))
    output.show(result, views.ranking)


@contractors.command(epilog=examples("tally examples/i-35w.json", "tally points.xlsx --out result.xlsx"))
@tender_files
@robustness_option
@sheet_options
@result_options
def tally(files: tuple[Path, ...], robustness: bool | None, reading: ReadOptions, output: Output) -> None:
    """Count members' point sheets in the way that the tender's award_method names."""
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import TallyRequest

    with read_tender(files, reading, TallyRequest) as tender:
        result = service.tally(_advised(tender, robustness, output))
    output.show(result, views.tally)


@contractors.command(epilog=examples("lots north.xlsx south.xlsx --max-lots 1 --allocation best-combination"))
@tender_files
@lot_options
@sheet_options
@result_options
def lots(
    files: tuple[Path, ...], max_lots: int | None, allocation: str | None, reading: ReadOptions, output: Output
) -> None:
    """Award several lots together. Each is a tender in a file of its own, and members' files join the lot they name."""
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import LotsRequest

    with read_lots(files, reading, LotsRequest, max_lots_per_bidder=max_lots, allocation=allocation) as request:
        result = service.lots(request)
    output.show(result, views.lots)


@contractors.command(epilog=examples("rules tender.xlsx", "rules examples/library-made-up.json --step-worth 8"))
@tender_files
@click.option(
    "--step-worth",
    type=click.FloatRange(0.01, 100),
    metavar="PERCENT",
    help="Give the weights that make a rating step, or a point, worth this share of the price.",
)
@sheet_options
@json_option
@report_option
def rules(
    files: tuple[Path, ...], step_worth: float | None, reading: ReadOptions, as_json: bool, report: Path | None
) -> None:
    """Show what the rules trade for what, and the digest to publish before bids are opened. It needs no bids."""
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import RulesRequest

    with read_tender(files, reading, RulesRequest) as tender:
        result = service.publish(tender.model_copy(update={"step_worth_pct": step_worth or tender.step_worth_pct}))
    Output(as_json, report=report).show(result, views.rules)


@contractors.command(
    epilog=examples("documents summary tender.xlsx --report summary.html", "documents debrief tender.xlsx --bidder B")
)
@click.argument("kind", type=click.Choice(["record", "summary", "debrief"]))
@tender_files
@click.option("--bidder", help="The bidder to debrief.")
@click.option("--lot", help="The title of the lot to write up, where the files are all the lots of a procurement.")
@lot_options
@sheet_options
@json_option
@report_option
def documents(
    kind: DocumentKind,
    files: tuple[Path, ...],
    bidder: str | None,
    lot: str | None,
    max_lots: int | None,
    allocation: str | None,
    reading: ReadOptions,
    as_json: bool,
    report: Path | None,
) -> None:
    """Write the record, the summary or a debrief.

    The record is confidential, the summary has members coded, and a debrief is for one bidder.
    """
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import LotDocumentsRequest, RankRequest

    if (kind == "debrief") != (bidder is not None):
        raise click.UsageError("A debrief needs --bidder, and the other documents take none.")
    if lot:
        rules = {"max_lots_per_bidder": max_lots, "allocation": allocation}
        with read_lots(files, reading, LotDocumentsRequest, **rules, lot=lot, bidder=bidder, only=kind) as request:
            is_rule_stated = allocation or len(files) == 1 or request.lots[0].lot_rules
            if not (request.max_lots_per_bidder and is_rule_stated):
                raise click.UsageError(
                    "Give --max-lots and --allocation as for the award. Without a cap, write up the lot alone."
                )
            result = service.lot_documents(request)
    elif max_lots or allocation:
        raise click.UsageError("Say with --lot which of the lots to write up.")
    else:
        with read_tender(files, reading, RankRequest) as tender:
            result = service.write_up(tender, bidder, kind)
    Output(as_json, report=report).show(result, views.document)


@contractors.command(epilog=examples("rank tender.xlsx --json > result.json", "verify result.json tender.xlsx"))
@click.argument("result", type=FILE)
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="TENDER...")
@sheet_options
@json_option
def verify(result: Path, files: tuple[Path, ...], reading: ReadOptions, as_json: bool) -> None:
    """Recompute the stored JSON of rank, tally, lots or documents.

    Exits with 1 if anything differs. Of an earlier release's result, the advice and the wording are not checked.
    Given a quality result and the tender with its prices, it checks that no score has moved.
    """
    from pydantic import RootModel

    from bidwright.contractor_bfpm import verification, views
    from bidwright.schemas.contractors import LotsRequest, RankRequest
    from bidwright.schemas.names import as_stored

    if result.suffix.lower() in (".xlsx", ".csv", ".html"):
        raise click.UsageError("RESULT is the JSON that --json wrote. A workbook or a page cannot be verified.")
    stored = read_json(result, RootModel[Any]).root
    if verification.is_of_lots(stored):
        with read_lots(files, reading, LotsRequest) as request:
            outcome = verification.verify_lots(stored, request.lots)
    else:
        with as_stored(), read_tender(files, reading, RankRequest) as tender:
            outcome = verification.verify(stored, tender)
    Output(as_json).show(outcome, views.verification)
    if not outcome.verified:
        raise click.exceptions.Exit(1)


@contractors.command(
    epilog=examples(
        "evidence tender.xlsx --model our-works --project project.xlsx --out with-records.xlsx",
        "template M1.xlsx --from with-records.xlsx --member M1",
    )
)
@tender_files
@click.option("--model", metavar="NAME", required=True, help="The duration model that past jobs are recorded under.")
@click.option("--project", type=FILE, help="The project, as for `duration estimate`. It adds each promise's chance.")
@click.option("--state-chances", is_flag=True, help="For BFPM: state those chances for duration, in place of ratings.")
@click.option("--out", type=NewFile(".xlsx", ".json"), required=True, help="Where to write the tender.")
@sheet_options
def evidence(
    files: tuple[Path, ...], model: str, project: Path | None, state_chances: bool, out: Path, reading: ReadOptions
) -> None:
    """Copy a tender with each bidder's track record, which members' sheets and the record then show."""
    from bidwright.cli.evidence import gather, write
    from bidwright.contractor_bfpm.tender.evidence import with_evidence
    from bidwright.schemas.contractors import RankRequest

    if state_chances and not project:
        raise click.UsageError("--state-chances needs --project.")
    with read_tender(files, reading, RankRequest) as tender:
        gathered, found = gather(tender, model, project, reading)
        shown, noticed = with_evidence(tender, gathered, state_chances=state_chances)
    write(shown, found + noticed, out)


@contractors.command(epilog=examples("template answers.xlsx --kind calibration", "calibrate answers.xlsx"))
@click.argument("file", type=FILE)
@sheet_options
@json_option
def calibrate(file: Path, reading: ReadOptions, as_json: bool) -> None:
    """Fit the committee's attitudes to risk, and print the parameters to publish with the tender."""
    from bidwright.contractor_bfpm import views
    from bidwright.contractor_bfpm.methods.bfpm import calibration
    from bidwright.schemas.contractors import CalibrationRequest

    if is_json(file):
        result = calibration.calibrate(read_json(file, CalibrationRequest))
    else:
        from bidwright.contractor_bfpm.sheets.calibration import read_calibration
        from bidwright.tables.reader import read_file

        with from_sheets(read_calibration(read_file(file, reading))) as request:
            result = calibration.calibrate(request)
    Output(as_json).show(result, views.calibration)


@contractors.command(
    epilog=examples(
        "template tender.xlsx",
        "template points.xlsx --kind lowest-over-own",
        "template M1.xlsx --from tender.xlsx --member M1",
    )
)
@click.argument("file", type=SHEET_FILE, required=False)
@click.option(
    "--kind", type=click.Choice(TEMPLATES), help="The award rule, filled in with an example. The default is bfpm."
)
@click.option(
    "--from", "source", type=FILE, multiple=True, help="Fill it from this tender. Repeat it to gather members' files."
)
@click.option("--member", help="Write only this member's sheet, without prices; or that of the consensus.")
@sheet_options
def template(
    file: Path | None, kind: str | None, source: tuple[Path, ...], member: str | None, reading: ReadOptions
) -> None:
    """Write a workbook to fill in, with one sheet for each member."""
    from bidwright.contractor_bfpm.named_rules import NAMED_RULES
    from bidwright.contractor_bfpm.sheets.calibration import calibration_sheets
    from bidwright.contractor_bfpm.sheets.tender import member_sheets, tender_sheets
    from bidwright.schemas.contractors import CalibrationRequest, Tender
    from bidwright.schemas.contractors.calibration import CALIBRATION_EXAMPLE
    from bidwright.schemas.contractors.tender import TALLY_EXAMPLE

    if (kind and source) or (member and kind == "calibration"):
        raise click.UsageError(f"--kind {kind} does not go with {'--from' if source else '--member'}.")
    if kind == "calibration":
        sheets = calibration_sheets(CalibrationRequest.model_validate(CALIBRATION_EXAMPLE))
    else:
        rule = NAMED_RULES.get(kind or "", NAMED_RULES["bfpm"])
        example = Tender.model_validate(TALLY_EXAMPLE) if kind == "tally" else rule.tender()
        with read_tender(source, reading, Tender) if source else nullcontext(example) as tender:
            sheets = member_sheets(tender, member) if member else tender_sheets(tender)
    save_template(file or Path(f"{'member' if member else kind or 'tender'}.xlsx"), sheets)


def _advised(tender: AnyTender, robustness: bool | None, output: Output) -> AnyTender:
    """The tender, asking for advice on firmness as the option says: by default, unless JSON is written."""
    by_default = tender.robustness or not output.as_json
    return tender.model_copy(update={"robustness": by_default if robustness is None else robustness})
