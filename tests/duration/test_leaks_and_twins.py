from datetime import date

import numpy as np
import pytest

from tests.tables.test_intake import ROWS, ends, intake, kinds, left_out, set_aside, simulated, without

FLOORS = np.random.default_rng(5).integers(1, 30, ROWS)
AREA = np.random.default_rng(6).uniform(200, 9000, ROWS).round()
LAWS = {
    "time-cost law": lambda cost: 8 * cost**0.28,
    "days for each floor": lambda cost: 100 + 30 * FLOORS,
    "two sizes together": lambda cost: 100 + 30 * FLOORS + AREA / 10,
}


@pytest.mark.parametrize("law", LAWS)
def test_sizes_that_the_duration_follows_exactly_are_kept_and_so_is_all_beside_them(law):
    columns = simulated() | {"floors": FLOORS, "area": AREA}
    assert set_aside(intake(columns | {"duration_days": np.round(LAWS[law](columns["cost"]))})) == {}


def test_a_cost_that_runs_with_the_clock_is_a_leak():
    columns = simulated()
    assert set_aside(intake(columns | {"site_cost": 850 * columns["duration_days"]})) == {"site_cost": "leak"}


def test_a_column_that_only_finished_projects_fill_is_asked_about():
    running = np.arange(ROWS) < 6
    columns = simulated() | {"status": np.where(running, "running", "finished"), "x": np.where(running, np.nan, AREA)}
    assert ["'x'" in note for note in intake(columns, as_of=date(2020, 1, 1)).summary.notes] == [True]


def test_bands_with_a_few_slips_are_a_leak_and_kinds_of_work_that_barely_overlap_are_not():
    random, columns = np.random.default_rng(0), simulated(rows=200)
    bands = np.digitize(columns["duration_days"], [450, 600, 800])
    bands[:4] = 3 - bands[:4]
    assert set_aside(intake(columns | {"x": bands})) == {"x": "leak"}
    works = random.integers(0, 3, 200)
    assert set_aside(intake({"x": works, "duration_days": random.lognormal(5 + 0.4 * works, 0.1).round()})) == {}


def test_a_trusted_column_convicts_no_other():
    columns = simulated()
    assert set_aside(intake(columns | {"x": columns["duration_days"] + 3}, trust=["x"])) == {}


def test_a_pair_is_found_among_many_columns_even_if_both_are_mostly_empty():
    random, columns = np.random.default_rng(0), simulated(rows=400)
    plan, overrun = columns["planned_days"], columns["duration_days"] - columns["planned_days"]
    columns |= {f"v{number}": random.lognormal(0, 1, 400).round(2) for number in range(30)}
    columns |= {"x": np.where(np.arange(400) % 13 == 0, overrun, np.nan)}
    columns |= {"planned_days": np.where((np.arange(400) % 13 == 0) | (random.random(400) < 0.3), plan, np.nan)}
    assert set_aside(intake(columns)) == {"x": "leak"}


def test_projects_of_one_kind_that_happen_to_take_as_long_are_no_duplicates():
    random = np.random.default_rng(0)
    assert (
        left_out(intake({"use": random.choice(["a", "b"], 120), "duration_days": random.integers(200, 700, 120)})) == {}
    )


@pytest.mark.parametrize("name", ["Baubeginn", "Abnahme"])
def test_without_a_start_no_date_or_year_is_learned_unless_trusted(name):
    columns = simulated()
    dates = ends(columns) if name == "Abnahme" else columns["start_date"]
    columns = without(columns, "start_date") | {name: dates, "Jahr": [day.year for day in dates.tolist()]}
    table = intake(columns)
    assert set_aside(table) == {name: "calendar", "Jahr": "calendar"}
    assert list(kinds(table)) == ["use", "cost", "planned_days"]
    assert set_aside(intake(columns, trust=[name])) == {"Jahr": "calendar"}


def test_ignoring_the_start_leaves_no_other_calendar():
    columns = simulated()
    columns |= {"award": columns["start_date"] - FLOORS}
    assert set_aside(intake(columns)) == {}
    assert set_aside(intake(columns, ignore=["start_date"])) == {"start_date": "ignored", "award": "calendar"}


def test_the_year_of_the_start_is_a_second_calendar_and_the_year_of_the_old_building_is_not():
    columns = simulated()
    years = np.array([day.year for day in (columns["start_date"] + 92).tolist()])
    columns |= {"x": years, "y": [f"FY {year}" for year in years], "built": 1960 + FLOORS}
    assert set_aside(intake(columns)) == {"x": "calendar", "y": "calendar"}


def test_a_promised_end_stays_if_it_is_often_missed_or_is_named_as_one():
    columns = simulated()
    promised = columns["start_date"] + columns["planned_days"].astype(int)
    assert set_aside(intake(columns | {"Termin": promised, "預定完工日": promised + 900})) == {}
