"""A long table is estimated by its columns. Every cell of the result must be what requests alone would give."""

import random
from datetime import date, timedelta

import pytest

from benchmarks.simulated_projects import simulate, with_titles, write_table
from bidwright.duration.sheets import long_tables
from bidwright.duration.training import train
from bidwright.schemas.base import FormField
from bidwright.tables.reader import read_file
from tests.duration.support import FIELDS, outcomes
from tests.duration.test_stalls import DAY, never_closed
from tests.support.records import register

ROWS = 2300


def untidy(fields, count=ROWS):
    """Projects with gaps, unusual values, plans, deadlines, and a few that are running or have a band."""
    draw = random.Random(0)

    def rarely(value, usual="", chance=0.03):
        return value if draw.random() < chance else usual

    def cell(field, start):
        if field.kind == "number":
            return rarely(3 * field.max, round(draw.uniform(field.min + 1, field.max), 2))
        if field.kind == "date":
            return start + timedelta(draw.choice([0, 200, 500, 12_000]))
        return rarely(f"new {draw.choice('abc')}", draw.choice(field.choices or titles))

    rows, titles = [], [row["title"] for row in with_titles(simulate(50))]
    for number in range(count):
        start = rarely(date(2060, 1, 1), date(2010, 1, 1) + timedelta(draw.randrange(3000)))
        row = {"id": f"P{number}"} | {field.id: rarely("", cell(field, start), 0.01) for field in fields}
        row["start_date"] = rarely("", start, 0.01)
        row["planned_finish"] = rarely(date(2061, 1, 1) if start.year > 2020 else start + timedelta(700), chance=0.3)
        row["deadline_days"] = rarely(draw.randrange(1, 2000), chance=0.5)
        row["deadline_date"] = rarely(start + timedelta(draw.randrange(-50, 2000)), chance=0.5)
        row["band"] = rarely(5, chance=0.01)
        row["reported_on"] = rarely(start + timedelta(90), chance=0.01) if start.year < 2020 else ""
        rows.append(row if row["start_date"] else row | {"planned_finish": "", "reported_on": ""})
    return rows


@pytest.fixture
def both_ways(cli, tmp_path, monkeypatch):
    def run(model, *options, out="out.csv"):
        """The rows and the messages by columns, and by requests alone."""
        results, usual = [], long_tables.to_ask

        def by_columns(sheet, *rest):
            asked = usual(sheet, *rest)
            assert len(sheet.kept) != ROWS or len(asked.kept) < ROWS - 700
            return asked

        for to_ask in (by_columns, lambda sheet, *_: sheet):
            monkeypatch.setattr(long_tables, "to_ask", to_ask)
            result = cli(
                "duration", "estimate", tmp_path / "in.csv", "--model", model, "--out", tmp_path / out, *options
            )
            rows = read_file(tmp_path / out)[0].rows if (tmp_path / out).exists() else None
            results.append((rows, result.output))
        return results

    return run


@pytest.mark.slow
@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_an_untidy_table_gets_what_requests_give(service, both_ways, tmp_path, out):
    file = write_table(tmp_path / "in.csv", untidy(service.card("works").inputs))
    lines = file.read_text(encoding="utf-8").splitlines()
    lines[1500:1500] = ["", lines[0], "Note: checked"]
    file.write_text("\n".join(["Capital plan", *lines]), encoding="utf-8")
    by_columns, by_requests = both_ways("works", "--confidence=0.9", "--coverage=0.5", out=out)
    assert len(by_columns[0]) == ROWS + 5
    assert by_columns == by_requests


@pytest.mark.slow
def test_so_does_a_model_with_words_a_plan_and_stalls(store, both_ways, tmp_path):
    plan = FormField(id="planned_days", label="Plan", kind="number")
    rows = with_titles(simulate(400))
    past = outcomes(never_closed(rows), DAY)
    for project, row in zip(past, rows, strict=True):
        project.inputs |= {"title": row["title"], plan.id: 0.8 * row["duration_days"] + int(project.id[-1]) * 20}
    fields = [*FIELDS, plan, FormField(id="title", label="Title", kind="text")]
    bundle = train.fit(train.Recipe(fields, DAY), past)
    register(store, "roads", bundle, past)
    write_table(tmp_path / "in.csv", untidy([FormField.model_validate(each) for each in bundle.card["inputs"]]))
    by_columns, by_requests = both_ways("roads", "--confidence=0.8")
    assert {"stall_probability", "title", plan.id} <= set(by_columns[0][0])
    assert by_columns == by_requests


@pytest.mark.parametrize(
    "slip", [{"cost": -5}, {"cost": "1,2,3"}, {"deadline_days": 0}, {"planned_finish": "1999-01-01"}]
)
def test_a_fault_near_the_end_is_reported_at_its_cell_and_nothing_is_written(service, both_ways, tmp_path, slip):
    usual = {"use": "school", "cost": 5e6, "start_date": "2015-01-01", "deadline_days": 400, "planned_finish": ""}
    write_table(tmp_path / "in.csv", [usual] * 1200 + [usual | slip, usual])
    (rows, said), _ = both_ways("works")
    assert f"row 1202, column {'ABCDE'[list(usual).index(*slip)]}" in said
    assert rows is None
    assert not list(tmp_path.glob(".*"))
