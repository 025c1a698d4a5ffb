"""Rebuild the starters from the public tables, with the code that trains a user's models."""

from pathlib import Path
from typing import NamedTuple

import click

from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.training.progress.learning import with_progress
from bidwright.duration.training.train import Recipe, fit, seeded
from bidwright.store.bundle import SUFFIX
from bidwright.tables.reader import read_file


class Starter(NamedTuple):
    description: str
    credit: str
    ignored: tuple[str, ...]
    labels: dict[str, tuple[str, str | None]]
    """Each input's name for a person, and its unit."""
    progress: str | None = None
    """The table of progress reports from the same source."""


STARTERS = {
    "taipei-buildings": Starter(
        "Building works in Taipei, started 2003-2020, from their use permits. Attributes are as built, and the cost "
        "is probably the permit's valuation, not a contract price.",
        "Taipei City Government, building use permits (data.gov.tw dataset 128203), Open Government Data License 1.0; "
        "from the copy in github.com/LEO0331/taipei-real-estate-dashboard.",
        ("fold",),
        {
            "work_type": ("Type of work", None),
            "building_use": ("Building use", None),
            "structure": ("Structure", None),
            "zoning": ("Zoning", None),
            "district": ("District", None),
            "buildings": ("Buildings", None),
            "floors_above": ("Floors above ground", None),
            "basements": ("Basement floors", None),
            "height_m": ("Height", "m"),
            "footprint_m2": ("Footprint", "m2"),
            "site_m2": ("Site area", "m2"),
            "dwellings": ("Dwellings", None),
            "parking_spaces": ("Parking spaces", None),
            "cost_twd": ("Cost", "TWD"),
        },
    ),
    "us-military-construction": Starter(
        "US military construction contracts, awarded 2010-2020 and at least 95% complete, so that the later years "
        "lack their slow projects. The delivery method is not recorded.",
        "US Department of Defense construction status reports (a federal work); from the copy in "
        "github.com/morleythomas/milcon_data_scrub.",
        ("fold", "title", "cost_growth_pct", "schedule_growth_pct"),
        {
            "owner": ("Owner", None),
            "project_type": ("Project type", None),
            "state": ("State", None),
            "country": ("Country", None),
            "cost_usd": ("Cost", "USD"),
            "planned_days": ("Planned time", "days"),
        },
        "us-military-progress",
    ),
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def rebuild(data: Path) -> None:
    for name, starter in STARTERS.items():
        table = read_training_table(read_file(data / f"{name}.csv"), ignore=starter.ignored)
        fields = [
            field.model_copy(update=dict(zip(("label", "unit"), starter.labels[field.id], strict=True)))
            for field in table.fields
        ]
        bundle = fit(
            Recipe(fields, table.as_of, description=starter.description, credit=starter.credit), projects_of(table)
        )
        if starter.progress:
            reported = projects_of(read_training_table(read_file(data / f"{starter.progress}.csv")))
            with seeded(0):
                bundle = with_progress(bundle, reported)
        size = Path(__file__).with_name(name + SUFFIX).write_bytes(bundle.pack())
        click.echo(f"{name}: {len(table):,} projects, error {bundle.card['error']:.3f}, {size:,} bytes")


if __name__ == "__main__":
    rebuild()
