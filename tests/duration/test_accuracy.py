"""Accuracy on real tables has not slipped. `make accuracy` has the full trials."""

import csv

import numpy as np
import pytest

from bidwright.schemas.base import FormField
from bidwright.schemas.duration import DurationOutcome
from tests.duration.support import answered, trained

pytestmark = pytest.mark.slow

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
    past, new = (
        [each for each, row in zip(projects, rows, strict=True) if (row["fold"] == "0") == is_new]
        for is_new in (False, True)
    )
    found = answered(trained(past, fields), *({"inputs": each.inputs} for each in new)).estimates
    assert np.abs(np.log([each.days for each in found]) - np.log([each.days for each in new])).mean() < most
