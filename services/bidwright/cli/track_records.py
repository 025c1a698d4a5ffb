"""`bidwright duration contractors`, `merge` and `unmerge`: firms' track records, and their names."""

from __future__ import annotations

import click

from bidwright.cli.common import Output, result_options
from bidwright.cli.duration_common import open_service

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
    from bidwright.schemas.errors import validating
    from bidwright.schemas.track_records import MergeRequest

    if bool(names) != (into is not None):
        raise click.UsageError("Give the names with --into, or neither to be asked about each proposal.")
    firms = Contractors(open_service())

    def carry_out(names: list[str], into: str) -> None:
        with validating():
            request = MergeRequest(model=model, names=names, into=into)
        firms.merge(request)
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
