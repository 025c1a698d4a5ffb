"""`bidwright keys`: make API keys."""

import click

from bidwright.cli.common import json_option

EPILOG = """\b
Examples:
  bidwright keys new procurement-system
  bidwright keys new project-office --scope score --scope record
  bidwright keys new schools --scope score --scope record --model 'schools-*'
"""


@click.group(epilog=EPILOG)
def keys() -> None:
    """Make API keys."""


@keys.command(epilog=EPILOG)
@click.argument("name", default="default")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(["score", "record", "train"]),
    multiple=True,
    default=["score"],
    show_default=True,
    help="What the key may do. `record` also reads and withdraws records; `train` also promotes. Repeatable.",
)
@click.option(
    "--model",
    "models",
    metavar="PATTERN",
    multiple=True,
    help="Only the models whose names match, where * stands for any text. Repeatable. Any key may ask the selector, "
    "but its records and versions need `selector`.",
)
@json_option
def new(name: str, scopes: tuple[str, ...], models: tuple[str, ...], as_json: bool) -> None:
    """Print a new key, once, and the entry that lets the services recognise it. Nothing is stored."""
    import json

    from bidwright.serving.credentials import new_key

    secret, entry = new_key(name, scopes, models)
    if as_json:
        click.echo(json.dumps({"key": secret, "entry": entry}))
        return
    click.echo(f"Give this key to '{name}'. It cannot be shown again.\n\n  {secret}\n")
    click.echo("Set this for every app, with a comma between entries, and restart them.\n")
    click.echo(f"  BIDWRIGHT_API_KEYS={entry}")
