"""`withdraw`, `reinstate` and `erase`, the same for the selector's records and for a duration model's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from bidwright.cli.models import seeded_store

if TYPE_CHECKING:
    from bidwright.store.records import Records

STILL_LEARNED = "A model that has learned from it keeps that until a newer one is live."


def add_withdrawal_commands(group: click.Group) -> None:
    """Add the three commands to the `selector` or the `duration` group. Those of `duration` take --model."""
    is_selector = group.name == "selector"
    for function in (withdraw, reinstate, erase):
        example = "simulated-001" if is_selector else "P-017 --model our-works"
        command = group.command(epilog=f"Example: bidwright {group.name} {function.__name__} {example}")(function)
        command.params.append(click.Argument(["project_id"], metavar="ID"))
        if not is_selector:
            about = "The model under which it was recorded."
            command.params.append(click.Option(["--model"], metavar="NAME", required=True, help=about))
        if function is erase:
            command.params.append(click.Option(["--yes"], is_flag=True, help="Do not ask first."))


def withdraw(project_id: str, model: str | None = None) -> None:
    """Leave a recorded project out from now on, even if it is sent again. Its history is kept."""
    records, collection = _open(model)
    records.withdraw(collection, project_id)
    click.echo(f"Withdrawn. {STILL_LEARNED}")


def reinstate(project_id: str, model: str | None = None) -> None:
    """Bring back a project that was withdrawn, as it was last recorded."""
    records, collection = _open(model)
    records.reinstate(collection, project_id)
    click.echo("Reinstated.")


def erase(project_id: str, yes: bool, model: str | None = None) -> None:
    """Delete a recorded project with its id and all its history, for good."""
    records, collection = _open(model)
    records.history(collection, project_id)  # A mistyped id is refused before the question.
    if not yes:
        click.confirm("This cannot be undone. Erase the project and its history?", abort=True)
    records.erase(collection, project_id)
    click.echo(f"Erased. Earlier backups still hold it. {STILL_LEARNED}")


def _open(model: str | None) -> tuple[Records, str]:
    """The store's records, and the collection of this duration model, or else the selector's."""
    store = seeded_store()
    if model is not None:
        store.registry.check_known(model, "duration")
    return store.records, model or "selector"
