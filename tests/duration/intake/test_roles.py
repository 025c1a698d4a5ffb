from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.duration.intake import factors as catalogue
from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.sheets.templates import training_template
from bidwright.tables.writer import OutputSheet
from tests.duration.intake.support import (
    DAY,
    ROWS,
    answered,
    counts,
    ends,
    export,
    having,
    intake,
    roles,
    simulated,
    without,
)
from tests.tables.support import reread, the_fault

RANDOM = np.random.default_rng(1).random(ROWS)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_documented_layout_gets_its_kinds_with_no_question(suffix):
    columns, count = simulated(), np.arange(ROWS)
    more = {
        "permit_date": (columns["start_date"] - count % 7 * 30, "date"),
        "floors": ([["n/a", 3, "unknown", 5, None, 9][row % 6] for row in count], "number"),
        "area": ([f"{100 + row * 37 % 90} m2" for row in count], "number"),
        "district": ([f"{row % 4:03}" for row in count], "choice"),
        "frame": ([["steel", "steel", "Steel ", "timber", "-"][row % 5] for row in count], "choice"),
        "title": ([f"Works on plot {row}" for row in count], "text"),
        "line": (count + 1, "ignore"),
        "contract": ([f"C-{row}" for row in count], "ignore"),
        "country": (["Jordan"] * ROWS, "ignore"),
        "blank": ([None] * ROWS, "ignore"),
        "end": (count * 7 % 50 / 4, "number"),
    }
    table = intake(columns | {name: cells for name, (cells, _) in more.items()}, suffix)
    assert {name: roles(table)[name] for name in more} == {name: role for name, (_, role) in more.items()}
    fields = {field.id: field for field in table.fields}
    assert (fields["frame"].choices, fields["area"].unit, table.proposal.questions) == (["steel", "timber"], "m2", [])
    assert [project.days for project in projects_of(table)] == columns["duration_days"].tolist()
    assert table.as_of == ends(columns).max().item()


def test_the_outcome_may_be_days_months_dates_or_a_named_column():
    columns = simulated()
    days, rest = columns["duration_days"], without(columns, "duration_days")
    for outcome, target in [
        ({"Duration (months)": days / 30.4375}, None),
        ({"end_date": ends(columns)}, None),
        ({"end_date": ends(columns), "duration": days / 7}, None),
        ({"took_weeks": days / 7}, "took_weeks"),
        ({"工期(月)": days / 30.4375}, None),
        ({"opened": ends(columns)}, "opened"),
    ]:
        table = intake(rest | outcome, target=target, as_of=date.today())
        assert [each.days for each in projects_of(table)] == pytest.approx(days)
    assert intake(rest).proposal.refusals[0].code == "no_outcome_column"
    assert "days and years" in the_fault(intake, rest | {"年度工期(天)": days}, target="年度工期(天)")


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.permutations(["Qa", "Qb", "Qc", "Qd", "Qe", "Qf"]))
def test_dates_in_order_and_a_label_that_parts_them_are_found_under_any_names(seed, order):
    columns = export(seed=seed)
    table = answered({name: columns[name] for name in order})
    assert roles(table) == {"Qa": "id", "Qb": "choice", "Qc": "number", "Qd": "status", "Qe": "start", "Qf": "end"}
    assert counts(table)[:2] == ((columns["Qd"] == "blip").sum(), (columns["Qd"] == "blop").sum())
    assert table.as_of <= DAY.item()


def test_a_share_that_rises_to_one_is_a_running_projects_progress():
    columns = export()
    done = np.where(columns["Qd"] == "blop", np.arange(120) / 200, 1)
    running = [each for each in projects_of(answered(columns | {"Qx": done})) if each.running_on]
    assert [each.percent_complete for each in running] == pytest.approx(100 * done[columns["Qd"] == "blop"])


def test_blank_ends_of_recent_starts_are_running_projects_if_a_person_agrees():
    columns = export()
    table = intake(without(columns, "Qd"))
    assert counts(table)[1] == (columns["Qd"] == "blop").sum()
    assert [each.about for each in table.proposal.questions] == ["outcome", "status", "role", "as_of"]


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        (" CONCLUÍDA ", "finished"),
        ("Terminé", "finished"),
        ("İPTAL EDİLDİ", "cancelled"),
        ("Terminated", "cancelled"),
        ("Not completed", "running"),
        ("未完工", "running"),
        ("Design complete", "not-started"),
        ("قيد التنفيذ", "running"),
    ],
)
def test_a_status_word_that_contains_another_keeps_its_own_meaning(word, meaning):
    assert vocabulary.meaning(word) == meaning


LEAKS = {
    "weeks": lambda c, days: (days / 7).round(),
    "logarithm": lambda c, days: np.log(days),
    "rough copy": lambda c, days: days * (0.8 + 0.3 * RANDOM),
    "copy with gaps and slips": lambda c, days: np.r_[np.nan, np.nan, 5, 9000, days[4:]],
    "band": lambda c, days: np.array(["short", "middling", "long"])[np.digitize(days, [500, 750])],
    "end": lambda c, days: ends(c),
    "end as a serial number": lambda c, days: ends(c).astype(int) + 25569,
    "end as digits": lambda c, days: [int(f"{day:%Y%m%d}") for day in ends(c).tolist()],
    "year of the end": lambda c, days: [day.year for day in ends(c).tolist()],
    "fiscal year of the end": lambda c, days: [f"FY{day.year}" for day in (ends(c) + 92).tolist()],
    "acceptance, weeks later": lambda c, days: ends(c) + (90 * RANDOM).astype(int),
    "last inspection": lambda c, days: ends(c) - (20 * RANDOM).astype(int),
    "extension, never negative": lambda c, days: np.maximum(days - c["planned_days"], 0),
    "count of extensions": lambda c, days: np.ceil(np.maximum(days - c["planned_days"], 0) * (1 + RANDOM) / 90),
    "late or not": lambda c, days: np.where(days > c["planned_days"], "ja", "nein"),
    "overrun in days": lambda c, days: days - c["planned_days"],
    "overrun in percent": lambda c, days: (100 * days / c["planned_days"] - 100).round(),
    "ratio to the plan": lambda c, days: (days / c["planned_days"]).round(2),
    "cost of a day": lambda c, days: (c["cost"] / days).round(),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_column_that_gives_the_answer_away_is_left_out_under_any_name_until_it_is_trusted(leak):
    columns = simulated()
    columns["x"] = LEAKS[leak](columns, columns["duration_days"])
    assert having(intake(columns), "hindsight", "ignore") == {"x"}
    assert having(intake(columns, trust=["X"]), "hindsight", "ignore") == set()


def test_a_word_for_a_plan_does_not_excuse_an_extension_or_a_final_sum():
    columns = simulated()
    columns["Contract extra days"] = np.maximum(columns["duration_days"] - columns["planned_days"], 0)
    columns["Contract sum"] = columns.pop("cost")
    columns["Contract sum B"] = (columns["Contract sum"] * (1 + RANDOM / 4)).round()
    columns["Engineer's estimate"] = (columns["Contract sum"] * (0.9 + RANDOM[::-1] / 4)).round()
    columns["Work ended"] = columns["start_date"] + columns.pop("duration_days").astype(int)
    assert having(intake(columns), "hindsight", "unconfirmed") == {"Contract extra days", "Contract sum B"}


def test_a_date_a_round_term_after_the_start_is_never_the_actual_end():
    columns = simulated()
    dated = {
        "Qa": columns["start_date"],
        "Finish": columns["start_date"] + columns["planned_days"].astype(int) // 30 * 30,
    }
    assert "only a forecast finish" in intake(dated).proposal.refusals[0]
    assert roles(intake(dated | {"Qb": ends(columns)})) == {"Qa": "start", "Finish": "unconfirmed", "Qb": "end"}


def test_work_ends_at_substantial_completion_and_not_at_the_final_acceptance():
    columns = export()
    columns["SUBST_COMP_DT"] = columns.pop("Qf")
    columns["FINAL_ACCEPT_DT"] = columns["SUBST_COMP_DT"] + 20 + np.arange(120) % 70
    assert (having(table := intake(columns), "end"), having(table, "hindsight")) == (
        {"SUBST_COMP_DT"},
        {"FINAL_ACCEPT_DT"},
    )


def test_a_period_beside_a_finish_of_its_own_is_not_the_outcome():
    columns = simulated()
    starts, due = columns["start_date"], columns["start_date"] + columns["planned_days"].astype(int)
    table = intake({"Qa": list(map("{} ~ {}".format, starts, due)), "Qb": starts, "Handover": ends(columns)})
    assert [each.days for each in projects_of(table)] == columns["duration_days"].tolist()


@pytest.mark.parametrize(
    "written",
    ["{:%d.%m.%Y} r.".format, "{:%d.%m.%Y}г.".format, lambda day: 86_400_000 * (day - date(1970, 1, 1)).days],
)
def test_dates_as_eastern_europe_and_map_servers_write_them(written):
    columns = simulated()
    table = intake(
        {"Qa": [*map(written, columns["start_date"].tolist())], "Qb": [*map(written, ends(columns).tolist())]},
        as_of=date.today(),
    )
    assert [each.end_date for each in projects_of(table)] == ends(columns).tolist()


def test_with_no_status_work_that_is_far_from_done_is_running_whatever_its_end():
    columns = export()
    running = columns.pop("Qd") == "blop"
    columns["Qf"] = np.where(running, columns["Qe"] + 200, columns["Qf"])
    columns["Qx"] = np.where(running, 5 + np.arange(120) % 80, 100)
    assert sum(bool(each.running_on) for each in projects_of(intake(columns))) == running.sum()


@pytest.mark.parametrize("placeholder", ["1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31"])
def test_a_placeholder_is_no_date(placeholder):
    columns = without(export(), "Qd")
    filled = {
        name: np.where(np.isnat(columns[name]), np.datetime64(placeholder), columns[name]) for name in ("Qe", "Qf")
    }
    assert projects_of(intake(columns | filled)) == projects_of(intake(columns))


@pytest.mark.parametrize("spelling", ["%Y-%m", "%m/%Y", "%Y%m", "%b-%y"])
def test_dates_may_give_only_the_month(spelling):
    columns = simulated()
    starts, finishes = columns["start_date"].tolist(), ends(columns).tolist()
    table = intake(
        {"Qa": [f"{day:{spelling}}" for day in starts], "Qb": [f"{day:{spelling}}" for day in finishes]},
        as_of=date.today(),
    )
    found = {(each.start_date, each.end_date) for each in projects_of(table)}
    assert found == {(start.replace(day=15), end.replace(day=15)) for start, end in zip(starts, finishes, strict=True)}


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([30, 60, 300]), st.sampled_from([0.05, 0.3]))
def test_a_plan_a_size_and_a_kind_of_work_stay_however_well_they_predict(seed, rows, noise):
    columns = simulated(seed, rows, noise)
    is_large = columns["use"] == "Depot"
    by_kind = np.where(is_large, 1500, 200) * np.random.default_rng(seed).lognormal(0, 0.1, rows)
    for more in (
        {"due": columns["start_date"] + columns["planned_days"].astype(int)},
        {"duration_days": by_kind.round(), "large": is_large},
        {"duration_days": (8 * columns["cost"] ** 0.28).round()},
    ):
        assert having(intake(columns | more), "hindsight", "ignore", "status") == set()


def test_a_second_calendar_is_no_input():
    columns = simulated()
    years = np.array([day.year for day in (columns["start_date"] + 92).tolist()])
    columns |= {"x": years, "y": [f"FY {year}" for year in years], "built": (1960 + 30 * RANDOM).round()}
    columns["y"][::3] = ["No D"] * 27
    assert having(intake(columns), "ignore") == {"x", "y"}
    table = intake(columns | {"award": columns["start_date"] - 9}, ignore=["start_date"])
    assert having(table, "ignore") == {"x", "y", "built", "award"}
    assert not any(each.start_date for each in projects_of(table))


def test_columns_can_be_ignored_or_limited_to_the_kept_factors():
    columns = simulated()
    assert having(intake(columns, ignore=["Planned Days"]), "ignore") == {"planned_days"}
    assert [field.id for field in intake(columns, kept=["Cost", "doors"]).fields] == ["cost"]
    assert "Did you mean 'cost'" in the_fault(intake, columns, ignore=["cots"])


def test_a_table_under_the_papers_names_trains_both_stages():
    random = np.random.default_rng(3)
    fields = [factor.field for factor in catalogue.FACTORS]
    header = ["duration_days", *(field.label.removesuffix(" (2)") for field in fields)]
    rows = [
        [int(random.integers(200, 900)), *(str(random.choice(f.choices or [1, 2, 5, 9])) for f in fields)]
        for _ in range(40)
    ]
    table = read_training_table(reread([OutputSheet("Data", header, rows)]))
    assert [(field.id, field.kind, field.unit) for field in table.fields] == [
        (each.id, each.kind, each.unit) for each in fields
    ]
    stages = catalogue.stage_inputs(field.id for field in table.fields)
    assert {stage: len(ids) for stage, ids in stages.items()} == {"planning": 43, "initial-design": 53}
    assert catalogue.stage_inputs(["basements", "project_cost"]) == {}


def test_the_training_templates_example_is_never_trained_on():
    assert "Nothing is filled in" in the_fault(read_training_table, reread(training_template()), as_of=date.today())


@pytest.mark.parametrize(("day", "role"), [(DAY, "reported_on"), (DAY - 1500, "ignore"), (DAY + 9000, "ignore")])
def test_one_day_in_every_row_dates_the_export_if_it_follows_the_starts_and_has_passed(day, role):
    assert roles(intake(export() | {"Qg": np.full(120, day)}))["Qg"] == role


@pytest.mark.parametrize("header", ["contractor", "Vendor Name", "CONTRATISTA", "承攬廠商"])
def test_the_contractor_is_one_choice_among_the_inputs_however_many_firms_there_are(header):
    firms = {header: [f"Firm {row % 70} and Sons" for row in range(ROWS)], "Contractor type": ["a", "b"] * (ROWS // 2)}
    table = intake(simulated() | firms)
    assert (table.column_map.contractor, roles(table)["Contractor type"]) == (header, "choice")
    assert {field.id: field.kind for field in table.fields}[header] == "choice"
    table.column_map.columns[1].role = "contractor"
    assert "Only one column" in the_fault(intake, simulated() | firms, column_map=table.column_map)
