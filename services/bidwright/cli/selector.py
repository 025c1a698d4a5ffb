"""`bidwright selector`: assess a project, record finished ones, and train on them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli import common
from bidwright.cli.common import FILE, NewFile, Output, Request, json_option, result_options, sheet_options
from bidwright.cli.ledger import add_ledger_commands
from bidwright.cli.models import VERSION, show_next_step

if TYPE_CHECKING:
    from bidwright.schemas.selector import Architecture
    from bidwright.selector.service import SelectorService
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.parsed import Parsed


@click.group(
    epilog="""\b
Examples:
  bidwright selector template questionnaire.xlsx
  bidwright selector assess questionnaire.xlsx
  bidwright selector record finished.xlsx
  bidwright selector train"""
)
def selector() -> None:
    """Choose between design-bid-build, CM/GC and design-build, and learn from finished ones."""


@selector.command(
    epilog="""\b
Examples:
  bidwright selector assess examples/selector-suitable.json
  bidwright selector assess questionnaire.xlsx --report assessment.html
  bidwright selector assess questionnaire.xlsx --assume scope_definition=5"""
)
@click.argument("file", type=FILE)
@click.option("--name", help="The project's name, for the report.")
@click.option("--assume", multiple=True, metavar="QUESTION=ANSWER", help="A what-if. The report marks it as assumed.")
@click.option("--version", type=VERSION, help="A version of the model other than the live one.")
@sheet_options
@result_options
def assess(
    file: Path, name: str | None, assume: tuple[str, ...], version: int | None, reading: ReadOptions, output: Output
) -> None:
    """Say which delivery method fits the project in FILE, a questionnaire or JSON."""
    from bidwright.schemas.errors import validating
    from bidwright.schemas.selector import AssessRequest
    from bidwright.selector import views

    with _request(file, AssessRequest, reading) as request:
        assumed = (request.assumed or {}) | dict(map(_what_if, assume))
        options = {"name": name or request.name, "assumed": assumed, "version": version or request.version}
        with validating():
            request = AssessRequest.model_validate(dict(request) | options)
        result = _service().assess(request)
    output.show(result, lambda it: views.assessment(it.model_copy(update={"name": it.name or file.stem})))


@selector.command(epilog="Example: bidwright selector record examples/selector-outcomes-simulated.json")
@click.argument("file", type=FILE)
@sheet_options
@json_option
def record(file: Path, reading: ReadOptions, as_json: bool) -> None:
    """Store the finished projects in FILE, all or none. A known id with new content is a correction."""
    from bidwright.presentation.ledger import receipt
    from bidwright.schemas.selector import SelectorOutcomes

    with _request(file, SelectorOutcomes, reading) as batch:
        Output(as_json).show(_service().record(batch), receipt)


@selector.command(
    epilog="""\b
Examples:
  bidwright selector records
  bidwright selector records --out finished.xlsx"""
)
@json_option
@click.option("--out", type=NewFile(".xlsx", ".csv", ".json"), help="Export a copy, to edit and give to `record`.")
def records(as_json: bool, out: Path | None) -> None:
    """List or export the recorded projects."""
    from bidwright.schemas.selector import SelectorOutcomes
    from bidwright.selector import views
    from bidwright.selector.questionnaire import QUESTIONNAIRE
    from bidwright.selector.sheets import outcomes_sheets

    service = _service()
    edit_of = service.last_sequence() if out else None
    # Not validated, since a batch may not be empty and the records may.
    batch = SelectorOutcomes.model_construct(projects=service.recorded(), edit_of=edit_of)
    if out:
        common.save_copy(out, batch, lambda: outcomes_sheets(QUESTIONNAIRE, batch.projects, edit_of))
    if as_json or not out:
        Output(as_json).show(batch, views.records)


add_ledger_commands(selector)


@selector.command(
    epilog="""\b
Examples:
  bidwright selector train
  bidwright selector train --architecture paper --no-promote"""
)
@click.option(
    "--architecture",
    type=click.Choice(["default", "paper"]),
    help="'paper' serves the paper's adapted networks. Left out, it is that of the live version.",
)
@click.option("--no-promote", is_flag=True, help="Register the new version, and leave promotion to a person.")
@json_option
def train(architecture: Architecture | None, no_promote: bool, as_json: bool) -> None:
    """Learn from the records; promote the result if it is better."""
    from bidwright.cli.terminal import progress
    from bidwright.selector import views

    with common.needs_training(), progress() as report:
        report("Loading PyTorch", 0)
        from bidwright.selector import train as training

        result = training.train(common.open_store(), architecture=architecture, promote=not no_promote, report=report)
    Output(as_json).show(result, views.training)
    show_next_step(result.promotion)
    if result.promotion.version is None:
        click.echo("To record finished projects: bidwright selector record FILE", err=True)


@selector.command(
    epilog="""\b
Examples:
  bidwright selector template questionnaire.xlsx
  bidwright selector template finished.xlsx --outcomes"""
)
@click.argument("file", type=common.SHEET_FILE, required=False)
@click.option("--outcomes", is_flag=True, help="A table of finished projects, for `record`.")
def template(file: Path | None, outcomes: bool) -> None:
    """Write the questionnaire as a workbook to fill in."""
    from bidwright.schemas.selector import AssessRequest, SelectorOutcomes
    from bidwright.selector.questionnaire import QUESTIONNAIRE
    from bidwright.selector.sheets import assessment_template, outcomes_template

    if outcomes:
        sheets = outcomes_template(QUESTIONNAIRE, _example(SelectorOutcomes))
    else:
        sheets = assessment_template(QUESTIONNAIRE, _example(AssessRequest))
    common.save_template(file or Path("finished-projects.xlsx" if outcomes else "questionnaire.xlsx"), sheets)


def _what_if(text: str) -> tuple[str, float | str]:
    """Parse one --assume into its question and answer."""
    question, equals, answer = map(str.strip, text.lower().partition("="))
    if not equals:
        raise click.BadParameter("Write it as QUESTION=ANSWER, such as scope_definition=5.", param_hint="--assume")
    with suppress(ValueError):
        number = float(re.sub(r"^\$|,(?=\d{3}\b)", "", answer))  # as in $12,000,000
        return question, int(number) if number.is_integer() else number
    return question, answer.replace(" ", "-")


def _service() -> SelectorService:
    from bidwright.selector.service import SelectorService

    return SelectorService(common.open_store())


@contextmanager
def _request(file: Path, schema: type[Request], reading: ReadOptions) -> Iterator[Request]:
    """Read the request in a JSON file or a spreadsheet. A fault raised in the block is reported at its cell."""
    if common.is_json(file):
        yield common.read_json(file, schema)
        return

    from bidwright.schemas.selector import AssessRequest
    from bidwright.selector.questionnaire import QUESTIONNAIRE
    from bidwright.selector.sheets import read_assessment, read_outcomes
    from bidwright.tables.reader import read_file

    convert = read_assessment if schema is AssessRequest else read_outcomes
    parsed: Parsed[Any] = convert(read_file(file, reading), QUESTIONNAIRE)
    with common.from_sheets(parsed) as request:
        yield request


def _example(schema: type[Request]) -> Request:
    """The example that a schema gives in the OpenAPI document."""
    return schema.model_validate(schema.model_json_schema()["examples"][0], strict=False)
