"""Exports that drop their finished work, at once or little by little."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake.follow_up import FollowUp
from bidwright.duration.training.sample import History
from bidwright.schemas.column_map import ColumnMap
from bidwright.schemas.duration import DurationOutcome

INPUTS = Path(__file__).parents[1] / "inputs"
TODAY = date(2026, 6, 30)
LAST_YEAR = INPUTS / "last-twelve-months.csv"


def whole_history(count=1500, seed=0, years=10):
    """Projects of about 500 days, whatever their start."""
    draw, projects = np.random.default_rng(seed), []
    for number, (age, days) in enumerate(
        zip(draw.integers(1, 365 * years, count), draw.lognormal(6.2, 0.5, count), strict=True)
    ):
        start = TODAY - timedelta(int(age))
        outcome = {"running_on": TODAY} if days > age else {"end_date": start + timedelta(int(days))}
        projects.append(DurationOutcome(id=str(number), inputs={}, start_date=start, **outcome))
    return projects


def kept_since(projects, day):
    return [each for each in projects if each.running_on or each.end_date >= day]


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(120, 1500), st.integers(0, 3))
def test_the_cut_off_is_found_whatever_the_window_and_despite_strays(seed, kept_days, strays):
    projects, day = whole_history(seed=seed), TODAY - timedelta(kept_days)
    old = [each for each in projects if each.end_date and each.end_date < day - timedelta(365)]
    history = History.of(kept_since(projects, day) + old[:strays])
    assert abs((history.finished_since - day).days) < 30
    assert strays <= history.strays <= strays + 3 and not history.thins_out


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([60, 300, 1500]), st.integers(3, 15))
def test_a_whole_history_is_taken_as_one(seed, count, years):
    history = History.of(whole_history(count, seed, years))
    assert (history.finished_since, history.thins_out) == (None, False)


def test_a_history_that_thins_out_with_age_shows_no_trend():
    luck, projects = np.random.default_rng(1), whole_history(6000, seed=2, years=14)
    history = History.of(
        [each for each in projects if each.running_on or (TODAY - each.end_date).days < luck.exponential(600)]
    )
    assert history.thins_out and history.finished_since is None
    trusted = history.trusted_starts(TODAY.toordinal())
    assert trusted.first == trusted.trend


def test_the_map_overrules_the_dates():
    window, day = kept_since(whole_history(), date(2025, 7, 1)), date(2026, 1, 1)
    columns = [{"name": "days", "role": "duration"}]
    assert History.of(window, column_map=ColumnMap(columns=columns, whole_history=True)).finished_since is None
    told = History.of(window, column_map=ColumnMap(columns=columns, finished_since=day))
    assert (told.finished_since, told.projects) == (day, kept_since(window, day))


def test_a_window_is_scored_as_the_whole_history_would_be():
    day = date(2025, 7, 1)
    seen = FollowUp.of(kept_since(whole_history(12_000), day)).since(day)
    misses = np.abs(np.log(seen.lasted) - 6.2)
    # The mean size of a normal deviate is 0.8 of its deviation.
    assert np.average(misses, weights=seen.weights(np.full(len(seen), 500))) == pytest.approx(0.4, abs=0.02)


@pytest.mark.slow
def test_the_same_job_takes_as_long_in_any_year_of_an_export_of_the_last_twelve_months(cli):
    trained = cli("duration", "train", LAST_YEAR, "--name", "roads", "--as-of", TODAY, "--yes")
    assert "had finished since" in " ".join(trained.stdout.split())
    card = json.loads(cli("models", "show", "roads", "--json").stdout)
    assert card["evaluation"]["overall"]["mape_pct"] == pytest.approx(33, abs=4)
    asked = cli("duration", "estimate", INPUTS / "same-job-four-years.csv", "--model", "roads", "--json")
    assert [each["days"] for each in json.loads(asked.stdout)["estimates"]] == pytest.approx([500] * 4, rel=0.1)


@pytest.mark.parametrize("file", ["map.xlsx", "map.json"])
@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ([], {"finished_since": "2025-07-01"}),
        (["--finished-since", "2025-09-01"], {"finished_since": "2025-09-01"}),
        (["--finished-since", "ALL"], {"whole_history": True}),
    ],
)
def test_the_proposal_names_the_day_and_a_saved_map_keeps_it(cli, tmp_path, file, option, expected):
    cli("duration", "columns", LAST_YEAR, "--as-of", TODAY, "--out", tmp_path / file, *option)
    again = json.loads(
        cli("duration", "columns", LAST_YEAR, "--as-of", TODAY, "--columns", tmp_path / file, "--json").stdout
    )
    assert {name: again[name] for name in ("finished_since", "whole_history") if again.get(name)} == expected
