import pytest

from bidwright.duration.sheets import templates as duration
from bidwright.duration.sheets.projects import BATCH_ROWS, read_projects
from bidwright.schemas.base import FormField
from bidwright.schemas.errors import InvalidInput
from tests.tables.support import csv_sheets, reread, the_fault

FIELDS = [
    FormField(id="cost", label="Cost", kind="number", min=1e5, max=1e9),
    FormField(id="zone", label="Zone", kind="choice", choices=["007", "Old Town"]),
]


def batches(sheets):
    return list(read_projects(sheets, FIELDS).batches(model="m"))


def test_a_row_becomes_a_project_with_its_deadlines_and_band():
    (parsed,) = batches(
        csv_sheets("id,zone,deadline_days,deadline_days_2,band\n001,7,400,500,2\n,old town,,,\n,Docks,,9,\n")
    )
    assert parsed.request.model_dump()["projects"] == [
        {"id": "001", "inputs": {"zone": "007"}, "deadlines_days": [400, 500], "band": 2},
        {"inputs": {"zone": "Old Town"}},
        {"inputs": {"zone": "Docks"}, "deadlines_days": [9]},
    ]


def test_a_long_table_comes_in_batches_that_know_their_rows():
    first, second = batches(csv_sheets("id,cost\n\n" + "".join(f"P{n},{n}\n" for n in range(BATCH_ROWS + 20))))
    assert [len(each.request.projects) for each in (first, second)] == [BATCH_ROWS, 20]

    def complain():
        with second.located():
            raise InvalidInput.at("projects[17].inputs.cost", "Too dear.")

    assert the_fault(complain) == f"t.csv, row {BATCH_ROWS + 20}, column B (cost): Too dear."


def test_the_template_for_a_model_has_an_example_within_its_range():
    (parsed,) = batches(reread(duration.projects_template(FIELDS)))
    assert parsed.request.projects[0].inputs == {"cost": 1e7, "zone": "007"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("zone,cost_usd\n007,€500\n", "another currency"),
        ("zone,Price (EUR)\n007,500\n", "Convert the amounts to USD"),
        ("zone,cost (EUR)\n007,500\n", "is in 'EUR', and 'cost_usd' is in USD. Convert"),
        ("zone,Price (USD million)\n007,5\n", "is in 'USD million', and 'cost_usd' is in USD. Convert"),
        ("zone,cost_usd_million\n007,5\n", "Convert the values"),
        ("zone,cost_usd\n,USD million\n007,5\n", "The values are in 'USD million'. Convert them"),
        ("zone,cost\n007,500\n", "Did you mean 'cost_usd'"),
    ],
)
def test_an_amount_is_never_taken_in_the_wrong_currency(content, cause):
    fields = [FIELDS[1], FormField(id="cost_usd", label="Price", kind="number", unit="USD")]
    right = next(read_projects(csv_sheets("Cost (USD)\nUS$ 500\n"), fields).batches(model="m"))
    assert right.request.projects[0].inputs == {"cost_usd": 500}
    assert cause in the_fault(list, read_projects(csv_sheets(content), fields).batches(model="m"))
