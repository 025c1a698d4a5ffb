"""Accuracy on real tables has not slipped. `make accuracy` has the full trials."""

import csv

import pytest
import torch

from bidwright.duration import train
from bidwright.duration.training.sample import Sample
from bidwright.duration.training.trials import Prepared
from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome

CHILE = {"title": "text", "service": "choice", "funding": "choice", "region": "choice", "cost_thousand_clp": "number"}
TEHRAN = {"locality": "choice"} | dict.fromkeys(
    ["floor_area_m2", "site_m2", "cost_estimate", "unit_cost", "unit_cost_base_year", "unit_price"], "number"
)


@pytest.mark.parametrize(
    ("file", "kinds", "most"), [("tehran-residential.csv", TEHRAN, 0.156), ("chile-finished-works.csv", CHILE, 0.443)]
)
def test_the_error_on_one_fold_of_a_real_table(data_folder, file, kinds, most):
    """Each bound is 3% above the error when it was set."""
    with (data_folder / file).open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    projects = [
        DurationOutcome(
            id=row["id"],
            inputs={name: float(row[name]) if kind == "number" else row[name] for name, kind in kinds.items()},
            duration_days=float(row["duration_days"]),
        )
        for row in rows
    ]
    fields = [FormField(id=name, label=name, kind=kind) for name, kind in kinds.items()]
    seen = torch.tensor([row["fold"] != "0" for row in rows])
    with train.seeded(0):
        data = Prepared.of(Sample.of(fields, projects))
        located = data.blend(seen.nonzero()[:, 0])(data.rows.take(~seen))
    assert (located[:, 0] - data.evidence.lasted[~seen]).abs().mean() < most
