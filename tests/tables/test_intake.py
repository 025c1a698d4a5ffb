from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.cli.intake_text import show_intake
from bidwright.duration import catalogue
from bidwright.duration.intake.read import read_training_table
from bidwright.tables.reader import read_file
from bidwright.tables.writer import OutputSheet
from tests.support.processes import ROOT
from tests.tables.support import faults, reread, the_fault

ROWS = 80


def simulated(seed=0, rows=ROWS, noise=0.15):
    random = np.random.default_rng(seed)
    cost = random.lognormal(15, 1, rows).round()
    planned = (6 * cost**0.3 * random.lognormal(0, 0.1, rows)).round()
    return {
        "id": np.array([f"P{row}" for row in range(rows)], dtype=object),
        "use": random.choice(["學校", "مكتب", "Depot"], rows).astype(object),
        "cost": cost,
        "planned_days": planned,
        "start_date": np.datetime64("2010-01-01") + random.integers(0, 2000, rows),
        "duration_days": (planned * random.lognormal(0.1, noise, rows)).round(),
    }


def intake(columns, suffix=".csv", **keywords):
    cells = [np.asarray(values).tolist() if not isinstance(values, list) else values for values in columns.values()]
    return read_training_table(
        reread([OutputSheet("Data", list(columns), zip(*cells, strict=True))], suffix), **keywords
    )


def without(columns, *names):
    return {name: values for name, values in columns.items() if name not in names}


def kinds(table):
    return {field.id: field.kind for field in table.fields}


def set_aside(table):
    return {each.column: each.reason for each in table.summary.set_aside if each.column != "id"}


def left_out(table):
    return {row: each.reason for each in table.summary.left_out for row in each.rows}


def ends(columns):
    return columns["start_date"] + columns["duration_days"].astype(int)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_each_column_gets_its_kind_or_a_reason(suffix):
    columns, count = simulated(), np.arange(ROWS)
    columns |= {
        "permit_date": columns["start_date"] - count % 7 * 30,
        "floors": [["n/a", 3, "unknown", 5, None, 9][row % 6] for row in range(ROWS)],
        "area": [f"{100 + row * 37 % 90} m2" for row in range(ROWS)],
        "district": [f"{row % 4:03}" for row in range(ROWS)],
        "frame": [["steel", "steel", "Steel ", "timber", "-"][row % 5] for row in range(ROWS)],
        "line": count + 1,
        "contract": [f"C-{row}" for row in range(ROWS)],
        "title": [f"Works on plot {row}" for row in range(ROWS)],
        "country": ["Jordan"] * ROWS,
        "blank": [None] * ROWS,
    }
    table = intake(columns, suffix)
    numbers = dict.fromkeys(["cost", "planned_days", "floors", "area"], "number")
    assert kinds(table) == numbers | dict.fromkeys(["use", "district", "frame"], "choice") | {"permit_date": "date"}
    assert set_aside(table) == {
        "line": "identifier",
        "contract": "identifier",
        "title": "free-text",
        "country": "constant",
        "blank": "empty",
    }
    fields = {field.id: field for field in table.fields}
    assert (fields["frame"].choices, fields["area"].unit, fields["floors"].max) == (["steel", "timber"], "m2", 9)
    assert [project.days for project in table.projects()] == columns["duration_days"].tolist()
    assert "floors" not in table.projects()[0].inputs
    assert table.as_of == ends(columns).max().item()


def test_a_typing_error_among_numbers_is_shown_at_its_cell():
    columns = simulated()
    assert "row 5, column C (cost)" in the_fault(
        intake, columns | {"cost": [*columns["cost"][:3].tolist(), "1O0", *columns["cost"][4:].tolist()]}
    )


def test_the_outcome_may_be_days_months_dates_or_a_named_column():
    columns = simulated()
    days, rest = columns["duration_days"], without(columns, "duration_days")
    for outcome, target in [
        ({"Duration (months)": days / 30.4375}, None),
        ({"end_date": ends(columns)}, None),
        ({"took_weeks": days / 7}, "took_weeks"),
        ({"工期": days}, "工期"),
        ({"opened": ends(columns)}, "opened"),
    ]:
        assert intake(rest | outcome, target=target).days == pytest.approx(days)
    assert "--target" in the_fault(intake, rest)
    assert "days and years" in the_fault(intake, rest | {"年度工期(天)": days}, target="年度工期(天)")


def test_running_projects_count_up_to_the_day_on_which_the_table_was_true():
    columns = simulated() | {"status": ["running", "Cancelled", *[None] * (ROWS - 2)]}
    assert list(faults(intake, columns)) == ["--as-of"]
    table = intake(columns, as_of=date(2025, 1, 1))
    assert (table.running.sum(), left_out(table)) == (1, {3: "cancelled"})
    assert table.projects()[0].running_on == date(2025, 1, 1)
    assert "not one of" in the_fault(intake, columns | {"status": ["paused", *[None] * (ROWS - 1)]})


def test_an_earlier_day_sees_later_finishes_as_running():
    columns, day = simulated(), np.datetime64("2014-06-01")
    table, started = intake(columns, as_of=day.item()), columns["start_date"] < day
    assert table.running.tolist() == (ends(columns) > day)[started].tolist()
    assert (table.start_dates + table.days.astype(int)).max() == day
    assert set(left_out(table).values()) == {"after-as-of"}


def test_impossible_and_duplicate_rows_are_reported_by_number():
    columns = simulated()
    columns["duration_days"][:4] = [0, -5, 1e9, 20_000]
    columns["cost"][4] = -1
    columns["duration_days"][5] = np.nan
    columns["id"][6] = columns["id"][7]
    table = intake(columns)
    assert left_out(table) == dict.fromkeys([2, 3, 4, 5, 6], "impossible") | {7: "no-outcome", 8: "duplicate"}
    assert len(set(table.ids)) == len(table) == ROWS - 7


def test_a_repeated_row_is_dropped_unless_it_could_be_another_project():
    doubled = {name: np.append(values, values[:1]) for name, values in simulated().items()}
    assert left_out(intake(without(doubled, "id"))) == {ROWS + 2: "duplicate"}
    doubled["id"][-1] = "twin"
    assert f"row {ROWS + 2}" in intake(doubled).summary.notes[0]
    coarse = {"use": simulated()["use"], "duration_months": 10 + np.arange(ROWS) % 5}
    assert len(intake(coarse)) == ROWS


def test_too_few_rows_are_refused_with_the_number_needed():
    assert "at least 30 finished projects, and the table has 29" in the_fault(intake, simulated(rows=29))
    assert len(intake(simulated(rows=30))) == 30


LEAKS = {
    "weeks": lambda c, days: (days / 7).round(),
    "whole months": lambda c, days: (days / 30.4).round(),
    "logarithm": lambda c, days: np.log(days),
    "noisy copy": lambda c, days: days * np.random.default_rng(1).normal(1, 0.01, ROWS),
    "copy with gaps and slips": lambda c, days: np.r_[np.nan, np.nan, 5, 9000, days[4:]],
    "band": lambda c, days: np.array(["short", "middling", "long"])[np.digitize(days, [500, 750])],
    "end": lambda c, days: ends(c),
    "end as a serial number": lambda c, days: ends(c).astype(int) + 25569,
    "year of the end": lambda c, days: ends(c).astype("datetime64[Y]").astype(int) + 1970,
    "acceptance, weeks later": lambda c, days: ends(c) + np.random.default_rng(1).integers(0, 90, ROWS),
    "last inspection": lambda c, days: ends(c) - np.random.default_rng(1).integers(0, 20, ROWS),
    "end as digits": lambda c, days: [int(f"{day:%Y%m%d}") for day in ends(c).tolist()],
    "fiscal year of the end": lambda c, days: [f"FY{day.year}" for day in (ends(c) + 92).tolist()],
    "Taiwan's year of the end": lambda c, days: [day.year - 1911 for day in ends(c).tolist()],
    "extension, never negative": lambda c, days: np.maximum(days - c["planned_days"], 0),
    "late or not": lambda c, days: np.where(days > c["planned_days"], "ja", "nein"),
    "traffic light": lambda c, days: np.array(["vert", "jaune", "rouge"])[
        np.digitize(days / c["planned_days"], [1, 1.2])
    ],
    "overrun in days": lambda c, days: days - c["planned_days"],
    "overrun in percent": lambda c, days: (100 * days / c["planned_days"] - 100).round(),
    "ratio to the plan": lambda c, days: (days / c["planned_days"]).round(2),
    "cost of a day": lambda c, days: (c["cost"] / days).round(),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_column_that_gives_the_answer_away_is_found_under_any_name(leak):
    columns = simulated()
    assert set_aside(intake(columns | {"x": LEAKS[leak](columns, columns["duration_days"])})) == {"x": "leak"}


def test_hindsight_is_known_by_its_name_and_can_be_overruled():
    hindsight = ["actual_cost", "Final Cost", "costGrowthPct", "delay", "change_orders", "completion_year", "實際造價"]
    foreseen = ["planned_duration", "design_duration", "floor_finish", "population_growth", "contract_end_year"]
    random = np.random.default_rng(2)
    columns = simulated() | {name: random.random(ROWS).round(2) for name in hindsight + foreseen}
    assert set_aside(intake(columns)) == dict.fromkeys(hindsight, "leak")
    assert "delay" in kinds(intake(columns, trust=["Delay"]))


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([30, 60, 300]), st.sampled_from([0.05, 0.3]))
def test_a_merely_good_predictor_is_no_leak(seed, rows, noise):
    columns = simulated(seed, rows, noise)
    is_large = columns["use"] == "Depot"
    by_kind = columns | {
        "duration_days": (np.where(is_large, 1500, 200) * np.random.default_rng(seed).lognormal(0, 0.1, rows)).round()
    }
    planned_end = columns["start_date"] + columns["planned_days"].astype(int)
    assert set_aside(intake(columns | {"due": planned_end})) == set_aside(intake(by_kind | {"large": is_large})) == {}


def test_columns_can_be_ignored_or_limited_to_the_kept_factors():
    columns = simulated()
    assert set_aside(intake(columns, ignore=["Planned Days"])) == {"planned_days": "ignored"}
    assert list(kinds(intake(columns, kept=["Cost", "doors"]))) == ["cost"]
    assert np.isnat(intake(columns, ignore=["start_date"]).start_dates).all()
    assert "Did you mean 'cost'" in the_fault(intake, columns, ignore=["cots"])


def test_the_real_tables_lose_their_hindsight_and_nothing_else(data_folder):
    growth = dict.fromkeys(["cost_growth_pct", "schedule_growth_pct"], "leak")
    for name, rows, expected in [
        ("taipei-buildings", 4898, {}),
        ("tehran-residential", 372, {}),
        ("us-military-construction", 2308, growth | {"title": "free-text"}),
    ]:
        table = read_training_table(read_file(data_folder / f"{name}.csv"))
        assert (len(table), set_aside(table)) == (rows, expected)


def test_the_summary_says_what_was_understood_and_asks_about_hindsight(capsys):
    sheets = read_file(ROOT / "examples" / "projects-simulated.csv")
    show_intake(read_training_table(sheets, as_of=date(2026, 6, 30)))
    printed = capsys.readouterr().out
    assert all(part in printed for part in ["107 finished and 12 running", "floor_area_m2", "row 42", "hindsight"])


def test_the_catalogue_has_53_factors_and_43_for_planning():
    assert (len(catalogue.DESIGN_IDS), len(catalogue.PLANNING_IDS)) == (53, 43)
    assert catalogue.FACTORS[31].field.label == catalogue.FACTORS[27].field.label + " (2)"
    assert catalogue.stage_inputs(["basements", "project_cost"]) == {}


def test_a_table_under_the_papers_names_trains_both_stages():
    random = np.random.default_rng(3)
    fields = [factor.field for factor in catalogue.FACTORS]
    header = ["duration_days", *(field.label.removesuffix(" (2)") for field in fields)]
    rows = [
        [int(random.integers(200, 900)), *(str(random.choice(f.choices or [1, 2, 5, 9])) for f in fields)]
        for _ in range(40)
    ]
    table = read_training_table(reread([OutputSheet("Data", header, rows)]))
    assert [(field.id, field.kind) for field in table.fields] == [(field.id, field.kind) for field in fields]
    assert {stage: len(ids) for stage, ids in catalogue.stage_inputs(kinds(table)).items()} == {
        "planning": 43,
        "initial-design": 53,
    }


def test_the_training_templates_example_is_never_trained_on():
    assert "Nothing is filled in" in the_fault(read_training_table, reread(catalogue.training_template()))


def test_an_end_date_beside_the_duration_is_reported():
    columns = simulated()
    assert set_aside(intake(columns | {"end_date": ends(columns)})) == {"end_date": "leak"}
