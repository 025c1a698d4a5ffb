"""`bidwright models`: list, show, promote, roll back, export and import versions; rename and delete models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidwright.cli.common import FILE, NewFile, Output, json_option, open_store, report_option, save

if TYPE_CHECKING:
    from bidwright.schemas.records import Promotion
    from bidwright.store.registry import StoredModel
    from bidwright.store.store import Store

EPILOG = """\b
Examples:
  bidwright models list
  bidwright models show taipei-buildings --report card.html
  bidwright models promote schools 2
  bidwright models rollback schools
  bidwright models export schools schools.bwmodel
  bidwright models import schools.bwmodel --name county-schools
  bidwright models rename schools city-schools
  bidwright models delete trial
"""

VERSION = click.IntRange(1, 1_000_000)
version_option = click.option("--version", type=VERSION, help="By default the live one.")


@click.group(epilog=EPILOG)
def models() -> None:
    """List, promote, roll back and share model versions. Rename and delete models."""


@models.command("list", epilog=EPILOG)
@json_option
def list_versions(as_json: bool) -> None:
    """List every version, and say which are live."""
    from pydantic_core import to_json

    from bidwright.cli.terminal import show_view
    from bidwright.presentation.blocks import Table, View

    versions = seeded_store().registry.versions()
    if as_json:
        click.echo(to_json(versions))
        return
    rows = [
        (v.name, str(v.version), "live" if v.live else "", v.origin, v.created_at[:10], v.checksum[:12])
        for v in versions
    ]
    show_view(View("Model versions", [Table(["Model", "Version", "", "Origin", "Added", "Checksum"], rows)]))


@models.command(epilog=EPILOG)
@click.argument("name")
@version_option
@json_option
@report_option
def show(name: str, version: int | None, as_json: bool, report: Path | None) -> None:
    """Show a model's card: what it learned from, and how well it does."""
    output = Output(as_json, report=report)
    if name == "selector":
        from bidwright.selector import views
        from bidwright.selector.service import SelectorService

        output.show(SelectorService(open_store()).model(version), views.card)
    else:
        from bidwright.duration.service import DurationService
        from bidwright.duration.views.card import card

        output.show(DurationService(open_store()).card(name, version), card)


@models.command(epilog=EPILOG)
@click.argument("name")
@click.argument("version", type=VERSION)
def promote(name: str, version: int) -> None:
    """Make VERSION live. Running services pick it up within seconds."""
    registry = seeded_store().registry
    _try_out(registry.load(name, version))
    click.echo(f"Version {registry.promote(name, version).version} of '{name}' is live.")


@models.command(epilog=EPILOG)
@click.argument("name")
def rollback(name: str) -> None:
    """Return to the version that was live before this one."""
    click.echo(f"Version {seeded_store().registry.rollback(name).version} of '{name}' is live again.")


@models.command(epilog=EPILOG)
@click.argument("name")
@click.argument("file", type=NewFile(".bwmodel"), required=False)
@version_option
def export(name: str, file: Path | None, version: int | None) -> None:
    """Write a version to one FILE (NAME.bwmodel by default). No project can be worked out from it."""
    from bidwright.duration.model.stored import check_shareable

    stored = seeded_store().registry.load(name, version)
    check_shareable(stored)
    save(file or Path(f"{name}.bwmodel"), stored.bundle.pack())


@models.command("import", epilog=EPILOG)
@click.argument("file", type=FILE)
@click.option("--name", help="By default the file's name.")
def import_bundle(file: Path, name: str | None) -> None:
    """Verify an exported model and add it as a new version. Under a new name it is live at once."""
    from bidwright.store.bundle import Bundle
    from bidwright.store.registry import StoredModel, VersionInfo

    bundle = Bundle.unpack(file.read_bytes())
    name = name or ("selector" if bundle.service == "selector" else file.stem.lower())
    _try_out(StoredModel(VersionInfo(name, 1, bundle.service, "imported", bundle.checksum, "", 0), bundle))
    added = seeded_store().registry.add_imported(name, bundle)
    state = "It is live." if added.live else f"To use it: bidwright models promote {name} {added.version}"
    click.echo(f"{file} is version {added.version} of '{name}'. {state}")


@models.command(epilog=EPILOG)
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give the model OLD the name NEW. Its versions, records and trainings go with it."""
    from bidwright.store import naming

    naming.rename(seeded_store().database, old, new)
    click.echo(f"'{old}' is now '{new}'. Programs and saved files that ask for '{old}' need the new name.")


@models.command(epilog=EPILOG)
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(name: str, yes: bool) -> None:
    """Delete a model for good, with its versions, its recorded projects and its trainings."""
    from bidwright.store import naming

    store = seeded_store()
    naming.check_own(store.database, name)
    if not yes:
        question = f"This cannot be undone. Delete '{name}', with every version and every project recorded under it?"
        click.confirm(question, abort=True)
    naming.delete(store.database, name)
    click.echo(f"'{name}' is deleted. Earlier backups and exported files still hold it.")


def show_next_step(promotion: Promotion) -> None:
    """Print the command that makes a new version live, if training registered one and did not promote it."""
    if promotion.version and not promotion.promoted:
        click.echo(f"To promote by hand: bidwright models promote {promotion.name} {promotion.version}", err=True)


def seeded_store() -> Store:
    """Open the store, with the starter models in its registry."""
    from bidwright.serving.models import seed_starters

    store = open_store()
    for package in ("bidwright.selector", "bidwright.duration"):
        seed_starters(store, package)
    return store


def _try_out(stored: StoredModel) -> None:
    """Load a model as its service would, and raise if it cannot be used."""
    from bidwright.duration.model import stored as duration
    from bidwright.selector.model import Model
    from bidwright.serving.models import load_checked

    load_checked(stored, Model if stored.bundle.service == "selector" else duration.load)
