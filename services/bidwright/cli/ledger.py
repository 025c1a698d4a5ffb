"""The commands on a ledger, the same for the selector's records and for a duration model's."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from bidwright.cli.common import Output, json_option
from bidwright.cli.models import seeded_store

if TYPE_CHECKING:
    from bidwright.store.ledger import Ledger

STILL_LEARNED = "A model that has learned from it keeps that until a newer one is live."


def add_ledger_commands(group: click.Group) -> None:
    """Add the commands to the `selector` or the `duration` group. Those of `duration` take --model."""
    is_selector = group.name == "selector"
    project = click.argument("project_id", metavar="ID")
    model = click.option("--model", metavar="NAME", required=True, help="The model whose records these are.")
    undo = click.option("--undo", type=click.IntRange(1, 2**31 - 1), metavar="N", help="Take back import N as a whole.")
    yes = click.option("--yes", is_flag=True, help="Do not ask first.")
    commands: dict[Callable[..., None], list[Callable[[Any], Any]]] = {
        imports: [undo, json_option],
        history: [project, json_option],
        withdraw: [project],
        reinstate: [project],
        erase: [project, yes],
    }
    for function, parameters in commands.items():
        example = ("simulated-001" if is_selector else "P-017") if project in parameters else "--undo 3"
        example += "" if is_selector else " --model our-works"
        command = group.command(epilog=f"Example: bidwright {group.name} {function.__name__} {example}")(function)
        for parameter in parameters if is_selector else [model, *parameters]:
            parameter(command)


def imports(undo: int | None, as_json: bool, model: str | None = None) -> None:
    """List every file and batch that was recorded, or undo one."""
    from bidwright.presentation import ledger as views
    from bidwright.schemas.records import ImportList

    if undo:
        Output(as_json).show(_open(model).undo(undo), views.undone)
    else:
        Output(as_json).show(ImportList(imports=_open(model).imports()), views.imports)


def history(project_id: str, as_json: bool, model: str | None = None) -> None:
    """Show each change to a recorded project, with who made it and when."""
    from pydantic import RootModel

    from bidwright.presentation import ledger as views
    from bidwright.schemas.records import Record

    Output(as_json).show(
        RootModel[list[Record]](_open(model).history(project_id)), lambda each: views.history(each.root)
    )


def withdraw(project_id: str, model: str | None = None) -> None:
    """Leave a recorded project out of everything, even if it is sent again. Its history is kept."""
    _open(model).withdraw(project_id)
    click.echo(f"Withdrawn. {STILL_LEARNED}")


def reinstate(project_id: str, model: str | None = None) -> None:
    """Bring back a project that was withdrawn."""
    _open(model).reinstate(project_id)
    click.echo("Reinstated.")


def erase(project_id: str, yes: bool, model: str | None = None) -> None:
    """Delete a recorded project with its id and all its history, for good."""
    ledger = _open(model)
    if not yes:
        ledger.history(project_id)  # A mistyped id is refused before the question.
        click.confirm("This cannot be undone. Erase the project and its history?", abort=True)
    ledger.erase(project_id)
    click.echo(f"Erased. Earlier backups still hold it. {STILL_LEARNED}")


def _open(model: str | None) -> Ledger[Any]:
    """The ledger of this duration model, or else the selector's."""
    if model is None:
        from bidwright.selector.service import SelectorService

        return SelectorService(seeded_store()).ledger
    from bidwright.duration.service import DurationService

    return DurationService(seeded_store()).ledger(model)
