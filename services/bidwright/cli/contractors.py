"""`bidwright contractors`: rank bids, count point sheets, and keep the record."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bidwright.cli.common import (
    FILE,
    SHEET_FILE,
    Output,
    is_json,
    json_option,
    read_json,
    report_option,
    request_bytes,
    result_options,
    save_template,
    sheet_options,
)

if TYPE_CHECKING:
    from bidwright.schemas.contractors import Tender
    from bidwright.schemas.contractors.documents import DocumentKind
    from bidwright.tables.options import ReadOptions

AnyTender = TypeVar("AnyTender", bound="Tender")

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


def examples(*commands: str) -> str:
    return "\n  ".join(["\b\nExamples:", *(f"bidwright contractors {command}" for command in commands)])


@click.group(epilog=examples("template tender.xlsx", "rank tender.xlsx", "tally examples/i-35w.json"))
def contractors() -> None:
    """Which bidder should win? Bids are never stored."""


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

    with _tender(files, reading, RankRequest) as tender:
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

    with _tender(files, reading, TallyRequest) as tender:
        result = service.tally(_advised(tender, robustness, output))
    output.show(result, views.tally)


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

    with _tender(files, reading, RulesRequest) as tender:
        result = service.publish(tender.model_copy(update={"step_worth_pct": step_worth or tender.step_worth_pct}))
    Output(as_json, report=report).show(result, views.rules)


@contractors.command(
    epilog=examples("documents summary tender.xlsx --report summary.html", "documents debrief tender.xlsx --bidder B")
)
@click.argument("kind", type=click.Choice(["record", "summary", "debrief"]))
@tender_files
@click.option("--bidder", help="The bidder to debrief.")
@sheet_options
@json_option
@report_option
def documents(
    kind: DocumentKind,
    files: tuple[Path, ...],
    bidder: str | None,
    reading: ReadOptions,
    as_json: bool,
    report: Path | None,
) -> None:
    """Write the record, the summary or a debrief.

    The record is confidential, the summary has members coded, and a debrief is for one bidder.
    """
    from bidwright.contractor_bfpm import service, views
    from bidwright.schemas.contractors import RankRequest

    if (kind == "debrief") != (bidder is not None):
        raise click.UsageError("A debrief needs --bidder, and the other documents take none.")
    with _tender(files, reading, RankRequest) as tender:
        result = service.write_up(tender, bidder, kind)
    Output(as_json, report=report).show(result, views.document)


@contractors.command(epilog=examples("rank tender.xlsx --json > result.json", "verify result.json tender.xlsx"))
@click.argument("result", type=FILE)
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="TENDER...")
@sheet_options
@json_option
def verify(result: Path, files: tuple[Path, ...], reading: ReadOptions, as_json: bool) -> None:
    """Recompute the stored JSON of rank, tally or documents.

    Exits with 1 if anything differs. Of an earlier release's result, the advice and the wording are not checked.
    """
    from pydantic import RootModel

    from bidwright.contractor_bfpm import verification, views
    from bidwright.schemas.contractors import RankRequest
    from bidwright.schemas.names import as_stored

    if result.suffix.lower() in (".xlsx", ".csv", ".html"):
        raise click.UsageError("RESULT is the JSON that --json wrote. A workbook or a page cannot be verified.")
    stored = read_json(result, RootModel[Any]).root
    with as_stored(), _tender(files, reading, RankRequest) as tender:
        outcome = verification.verify(stored, tender)
    Output(as_json).show(outcome, views.verification)
    if not outcome.verified:
        raise click.exceptions.Exit(1)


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
        from bidwright.cli.terminal import show_notes
        from bidwright.contractor_bfpm.sheets.calibration import read_calibration
        from bidwright.tables.reader import read_file

        parsed = read_calibration(read_file(file, reading))
        show_notes(parsed.notes)
        with parsed.located():
            result = calibration.calibrate(parsed.request)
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
        with _tender(source, reading, Tender) if source else nullcontext(example) as tender:
            sheets = member_sheets(tender, member) if member else tender_sheets(tender)
    save_template(file or Path(f"{'member' if member else kind or 'tender'}.xlsx"), sheets)


@contextmanager
def _tender(files: tuple[Path, ...], reading: ReadOptions, schema: type[AnyTender]) -> Iterator[AnyTender]:
    """The tender in one JSON file or in any number of spreadsheets. Faults in those are reported at their cells."""
    if any(map(is_json, files)):
        if len(files) > 1:
            raise click.UsageError("Give one JSON file, or only spreadsheets.")
        from bidwright.contractor_bfpm.tender.checks import parsed as parsed_json

        yield parsed_json(schema, request_bytes(files[0], schema))
        return
    from bidwright.cli.terminal import show_notes
    from bidwright.contractor_bfpm.sheets.tender import read_tender
    from bidwright.tables.reader import read_file

    parsed = read_tender([sheet for file in files for sheet in read_file(file, reading)], schema)
    show_notes(parsed.notes)
    with parsed.located():
        yield parsed.request


def _advised(tender: AnyTender, robustness: bool | None, output: Output) -> AnyTender:
    """The tender, asking for advice on firmness as the option says: by default, unless JSON is written."""
    by_default = tender.robustness or not output.as_json
    return tender.model_copy(update={"robustness": by_default if robustness is None else robustness})
