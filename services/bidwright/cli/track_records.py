"""`bidwright duration contractors`, `merge` and `unmerge`: firms' track records, and their names."""

import shlex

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
    proposed = [] if into is not None else firms.listed(model).proposed_merges
    merges = [(list(names), into)] if into is not None else [([each.name], each.into) for each in proposed]
    if not merges:
        click.echo("No two names differ only in spelling or legal form.")
    for aliases, firm in merges:
        if names or click.confirm(f"Is {aliases[0]!r} the same firm as {firm!r}?"):
            with validating():
                request = MergeRequest(model=model, names=aliases, into=firm)
            jobs = {each.name: each.projects for each in firms.merge(request).merges}
            for name in map(str.strip, aliases):
                click.echo(f"{name!r} now counts as {firm!r}. Jobs on record under that name: {jobs.get(name, 0)}.")
                click.echo(f"To undo it: {shlex.join(['bidwright', 'duration', 'unmerge', name, '--model', model])}")


@click.command(epilog='Example: bidwright duration unmerge "Acme Inc." --model our-works')
@click.argument("name")
@model_option
def unmerge(name: str, model: str) -> None:
    """Undo a merge: let NAME be a contractor of its own again."""
    from bidwright.duration.contractors import Contractors

    Contractors(open_service()).unmerge(model, name)
    click.echo("It is a firm of its own again.")
