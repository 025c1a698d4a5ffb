"""bidwright duration columns and train: from an agency's table to a model."""

from __future__ import annotations

import shlex
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, json_option, report_option, sheet_options
from bidwright.cli.duration_common import as_of_option, columns_option, given_map, open_service, pairs, target_option

if TYPE_CHECKING:
    from bidwright.duration.workflows import Trained
    from bidwright.tables.options import ReadOptions


def _day_or_all(context: click.Context, option: click.Parameter, typed: str | None) -> date | str | None:
    if typed is None or typed.lower() == "all":
        return typed and "all"
    return click.DateTime(["%Y-%m-%d"]).convert(typed, option, context).date()


finished_since_option = click.option(
    "--finished-since",
    callback=_day_or_all,
    metavar="YYYY-MM-DD|all",
    help="The day from which the table keeps finished projects. By default its dates decide.",
)


def _meanings(_context: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    choice = click.Choice(["finished", "running", "cancelled", "not-started"], case_sensitive=False)
    return {word: choice(meaning) for word, meaning in pairs(typed).items()}


def answer_options(command: common.Command) -> common.Command:
    """Adds the options that answer a question about a column or a status word."""
    ignore = click.option(
        "--ignore", metavar="COLUMN", multiple=True, help="A column that is not to be an input. Repeatable."
    )
    trust = click.option(
        "--trust", metavar="COLUMN", multiple=True, help="A column that was known at the start. Repeatable."
    )
    about = "What a status word means: finished, running, cancelled or not-started. Repeatable."
    status = click.option("--status", "statuses", metavar="WORD=MEANING", multiple=True, callback=_meanings, help=about)
    return ignore(trust(status(command)))


@click.command(
    epilog="""\b
Examples:
  bidwright duration columns export.csv
  bidwright duration columns export.csv --out map.xlsx
  bidwright duration train export.csv --name our-works --columns map.xlsx"""
)
@click.argument("file", type=FILE)
@click.option("--out", type=NewFile(".xlsx", ".json"), help="Write the map to this .xlsx or .json file, to edit.")
@as_of_option
@finished_since_option
@target_option
@answer_options
@columns_option
@click.option("--model", metavar="NAME", help="Start from the map that is kept with this model.")
@sheet_options
@json_option
def columns(
    file: Path,
    out: Path | None,
    columns: Path | None,
    model: str | None,
    reading: ReadOptions,
    as_json: bool,
    **said: Any,
) -> None:
    """Propose what each column of FILE holds, and count its projects. Nothing is trained or stored."""
    from bidwright.duration.intake.read import read_training_table
    from bidwright.duration.sheets.column_map import map_sheets
    from bidwright.duration.views.training_data import proposal_view
    from bidwright.tables.reader import read_file

    earlier = open_service().models.get(model).card.column_map if model else None
    proposal = read_training_table(read_file(file, reading), given_map(columns), earlier=earlier, **said).proposal
    Output(as_json).show(proposal, proposal_view)
    if out:
        common.save_copy(out, proposal, lambda: map_sheets(proposal))
    if not as_json and not proposal.refusals:
        typed = click.get_current_context().meta["arguments"][2:]
        words = _without(typed, "--out", "--model", *["--columns"] * bool(out))
        answer = ["--columns", str(out)] if out else [] if columns else ["--yes"]
        click.echo(f"\nTo train: bidwright duration train {shlex.join([*words, '--name', 'NAME', *answer])}", err=True)


def _without(words: list[str], *options: str) -> list[str]:
    """A command's words without these options and their values."""
    return [
        word for before, word in pairwise(["", *words]) if before not in options and word.split("=")[0] not in options
    ]


@click.command(
    epilog="""\b
Examples:
  bidwright duration train examples/projects-simulated.csv --name our-works --as-of 2026-06-30
  bidwright duration train export.csv --name roads --columns map.xlsx --report card.html"""
)
@click.argument("file", type=FILE)
@click.option("--name", required=True, help="The model's name. Its first version is live at once.")
@columns_option
@click.option("--yes", is_flag=True, help="Accept what is proposed. It stops at a question with no safe answer.")
@as_of_option
@finished_since_option
@target_option
@answer_options
@click.option("--factors", type=FILE, help="Use only the factors that `screen` kept, from its --out or --json.")
@click.option(
    "--architecture",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="'paper' is one 1250 x 1250 network for each band. It is less accurate.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="The same data and seed give the same model.")
@click.option("--credit", help="The source of the data, for the model's card.")
@sheet_options
@json_option
@report_option
def train(
    file: Path, name: str, yes: bool, reading: ReadOptions, as_json: bool, report: Path | None, **options: Any
) -> None:
    """Train a model on the past projects in FILE, a spreadsheet under any headers."""
    from bidwright.cli.interview import Interview
    from bidwright.cli.terminal import progress, show_notes
    from bidwright.duration import workflows
    from bidwright.duration.views.card import card as card_view
    from bidwright.tables.reader import read_file

    service = open_service()
    service.check_trainable(name)
    if not service.store.registry.versions(name):
        service.store.registry.pin_as_new(name)
    recipe = {each: options.pop(each) for each in ("architecture", "seed", "credit")}
    options["column_map"], factors = given_map(options.pop("columns")), options.pop("factors")
    options |= {"earlier": service.column_map(name), "kept": factors and kept_factors(factors)}
    interview = Interview(read_file(file, reading), options, yes=yes)
    table = interview.confirm(file, as_json=as_json)
    with common.needs_training(), progress() as step:
        fitted = workflows.fit(service.store, name, table, step, **recipe)
    show_notes(fitted.proposal.notes[len(table.proposal.notes) :])
    trained = workflows.register(service, name, fitted)
    Output(as_json, report=report).show(trained.card, card_view)
    click.echo(f"\nVersion {trained.card.version} {_next_step(trained)}", err=True)


def kept_factors(file: Path) -> list[str]:
    """The factors that `screen` kept, from its workbook or its JSON."""
    from bidwright.duration.intake.screening import read_kept
    from bidwright.schemas.screening import ScreeningResult
    from bidwright.tables.reader import read_file

    return common.read_json(file, ScreeningResult).kept if common.is_json(file) else read_kept(read_file(file))


def _next_step(trained: Trained) -> str:
    name, version = trained.card.name, trained.card.version
    if trained.live:
        return f"is live. Next: bidwright duration estimate FILE --model {name}"
    return (
        "is registered, but is NOT live. To use it as it is, with this table's inputs: "
        f"`bidwright models promote {name} {version}`. Its projects have also joined the records: "
        f"`bidwright duration retrain {name}` learns from them all, with the live version's inputs, "
        "and promotes the result if it is better."
    )
