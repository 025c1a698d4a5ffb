"""Workbooks that once gave a wrong result or exhausted a process, through the commands that read them."""

import json
from pathlib import Path

import pytest

INPUTS = Path(__file__).parents[1] / "inputs"
ESTIMATE = ("duration", "estimate", "--model=taipei-buildings")


@pytest.mark.parametrize(
    ("command", "name", "cause"),
    [
        (("contractors", "tally"), "uncalculated-formula", "never calculated"),
        (ESTIMATE, "currency-as-format", "another currency"),
        (ESTIMATE, "stray-far-cell", "row 1220, column XFD"),
        (ESTIMATE, "overlapping-merges", "merged cells"),
    ],
)
def test_it_is_refused_with_its_cause(cli, command, name, cause):
    refusal = cli(*command, INPUTS / f"{name}.xlsx")
    assert refusal.exit_code == 3
    assert cause in " ".join(refusal.stderr.split())


def test_a_comparison_may_be_a_fraction(cli):
    result = json.loads(cli("contractors", "rank", INPUTS / "comparison-as-fraction.xlsx", "--json").stdout)
    assert result["winner"] == "D"
    assert [round(100 * weight, 1) for weight in result["weights"].values()] == [20.1, 59.8, 20.1]


def test_a_repeated_slip_in_a_needed_column_is_one_fault(cli, tmp_path):
    (tmp_path / "done.csv").write_text("id,completed_on\nA,soon\nB,soon\n")
    said = " ".join(cli("selector", "record", tmp_path / "done.csv").stderr.split())
    assert "It is in 2 cells." in said
    assert "row 3" not in said
