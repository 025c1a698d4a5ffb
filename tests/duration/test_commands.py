import csv
import json
from dataclasses import replace
from datetime import date

import pytest

from benchmarks.simulated_projects import simulate, write_table
from bidwright.duration.training import trials
from bidwright.schemas.duration import MAX_PROJECTS, DurationOutcome
from tests.duration.support import SCHOOL, outcomes
from tests.support.processes import ROOT
from tests.support.records import counts, put_unchecked, register

EXAMPLES = ROOT / "examples"
PAST = [EXAMPLES / "projects-simulated.csv", "--as-of", "2026-06-30"]


@pytest.mark.slow
def test_a_spreadsheet_becomes_a_live_model_whose_records_export_and_read_back(cli, tmp_path):
    trained = cli("duration", "train", *PAST, "--name", "ours", "--ignore", "floors_above", "--json")
    card = json.loads(trained.stdout)
    assert (card["version"], card["projects"], card["running"]) == (1, 119, 12)
    assert "floors_above" not in [field["id"] for field in card["inputs"]]
    assert "row 42" in trained.stderr and "known before the start" in trained.stderr
    assert (
        "simulated-clinic"
        in cli("duration", "estimate", EXAMPLES / "new-projects-simulated.csv", "--model", "ours").stdout
    )
    assert "Time-cost law, on cost_usd" in cli("models", "show", "ours").stdout
    for name in ("records.xlsx", "records.csv", "records.json"):
        cli("duration", "records", "ours", "--out", tmp_path / name)
        receipt = cli("duration", "record", tmp_path / name, "--model", "ours", "--json")
        assert counts(json.loads(receipt.stdout)) == {"added": 0, "corrected": 0, "unchanged": 119}


@pytest.mark.slow
def test_more_records_than_a_request_of_estimates_read_back_all_or_none(cli, service, tmp_path):
    rows = [{"id": f"p{n}", "duration_days": 300, "status": "finished"} for n in range(MAX_PROJECTS + 1)]
    cli(
        "duration",
        "record",
        write_table(tmp_path / "bad.csv", [*rows, rows[0] | {"status": "paused"}]),
        "--model",
        "works",
    )
    assert len(service.store.records.current("works")) == 200
    receipt = cli("duration", "record", write_table(tmp_path / "all.csv", rows), "--model", "works", "--json")
    assert json.loads(receipt.stdout)["added"] == len(rows)


def test_an_export_keeps_long_fractions_and_the_inputs_of_other_versions(cli, service, bundle, tmp_path):
    inputs = [*bundle.card["inputs"], {"id": "soil", "label": "soil", "kind": "choice", "choices": ["clay"]}]
    project = DurationOutcome(id="x", inputs={"soil": "clay", "cost": 1e7 / 3}, duration_days=11.7 * 30.4375)
    register(service.store, "works", replace(bundle, card=bundle.card | {"inputs": inputs}), [project])
    for name in ("records.xlsx", "records.json"):
        cli("duration", "records", "works", "--out", tmp_path / name)
        receipt = cli("duration", "record", tmp_path / name, "--model", "works", "--json")
        assert counts(json.loads(receipt.stdout)) == {"added": 0, "corrected": 0, "unchanged": 201}


def test_an_interrupted_training_leaves_the_registry_as_it_was(cli, store, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trials.Prepared, "blend", interrupt)
    assert cli("duration", "train", *PAST, "--name", "ours").exit_code != 0
    assert (store.registry.versions("ours"), store.records.current("ours")) == ([], [])


@pytest.mark.parametrize("command", [["retrain"], ["train", *PAST, "--name"]])
def test_a_starter_cannot_be_trained_again_and_the_way_to_ones_own_is_given(cli, command):
    result = cli("duration", *command, "taipei-buildings")
    assert result.exit_code != 0
    assert "bidwright duration train FILE --name NAME" in result.stderr


def test_json_is_exactly_the_apis_response(cli, api):
    example = EXAMPLES / "duration-estimate.json"
    body = json.loads(example.read_bytes()) | {"explain": True, "coverage": 0.5}
    printed = cli("duration", "estimate", example, "--json", "--explain", "--coverage", "0.5").stdout
    assert printed.strip() == api.post("/v1/duration/estimate", json=body).text


def test_a_table_longer_than_a_request_is_answered_whole_and_in_order(cli, service, tmp_path):
    table = write_table(tmp_path / "new.csv", [{"id": f"p{n}", **SCHOOL} for n in range(MAX_PROJECTS + 3)])
    result = cli("duration", "estimate", table, "--model", "works", "--json", "--out", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        written = [(row["id"], float(row["days"])) for row in csv.DictReader(file)]
    assert written == [(each["id"], each["days"]) for each in json.loads(result.stdout)["estimates"]]
    assert [name for name, _ in written] == [f"p{n}" for n in range(MAX_PROJECTS + 3)]


def test_a_spreadsheet_needs_its_model_named(cli):
    assert "--model" in cli("duration", "estimate", EXAMPLES / "new-projects-simulated.csv").stderr


def test_a_users_text_stays_text_and_the_report_is_explained(cli, service, tmp_path):
    table = write_table(tmp_path / "new.csv", [{"id": "[bold]a[/]", **SCHOOL}])
    result = cli("duration", "estimate", table, "--model", "works", "--report", tmp_path / "report.html")
    assert "Duration estimate: [bold]a[/]" in result.stdout and "What moved" in result.stdout
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_running_project_keeps_the_day_on_which_it_was_seen_until_it_is_withdrawn(cli, service, tmp_path):
    row = simulate(1, seed=7)[0] | {"status": "running", "duration_days": None}
    cli("duration", "record", write_table(tmp_path / "seen.csv", [row]), "--model", "works", "--as-of", "2021-05-01")
    assert service.recorded("works").projects[-1:] == outcomes([row | {"duration_days": 9000}], date(2021, 5, 1))
    assert "running on 2021-05-01" in cli("duration", "records", "works").stdout
    cli("duration", "withdraw", row["id"], "--model", "works")
    assert len(service.recorded("works").projects) == 200


def test_a_models_template_can_be_estimated_as_it_comes(cli, tmp_path):
    cli("duration", "template", tmp_path / "new.xlsx", "--model", "taipei-buildings")
    result = cli("duration", "estimate", tmp_path / "new.xlsx", "--model", "taipei-buildings", "--json")
    assert json.loads(result.stdout)["estimates"][0]["id"] == "made-up example"


def test_a_screenings_kept_list_is_read_from_its_sheet_and_from_its_json(cli, tmp_path):
    from bidwright.cli.duration_train import kept_factors

    survey = EXAMPLES / "survey-simulated.csv"
    result = cli("duration", "screen", survey, "--population", 42, "--json", "--out", tmp_path / "kept.xlsx")
    (tmp_path / "kept.json").write_text(result.stdout, encoding="utf-8")
    assert kept_factors(tmp_path / "kept.xlsx") == kept_factors(tmp_path / "kept.json") != []


def test_a_table_is_recorded_with_the_target_that_it_was_trained_with(cli, service, tmp_path):
    path = write_table(tmp_path / "table.csv", [{"id": "B-1", "Build time (weeks)": 10}])
    assert cli("duration", "record", path, "--model", "works", "--target", "build time (weeks)").exit_code == 0
    assert service.recorded("works").projects[-1].days == 70


def test_a_missing_as_of_is_not_blamed_on_the_start_date(cli, service, tmp_path):
    path = write_table(tmp_path / "table.csv", [{"id": "B-1", "start_date": "2023-01-01", "status": "running"}])
    complaint = cli("duration", "record", path, "--model", "works").stderr
    assert "--as-of" in complaint
    assert "start_date" not in complaint


def test_a_negative_size_that_was_recorded_earlier_is_not_learned_from(cli, service):
    put_unchecked(service, "works", {"id": "B-9", "inputs": {"cost": -3}, "duration_days": 400})
    result = cli("duration", "retrain", "works")
    assert (result.exit_code, "cost" in result.stderr, "B-9" in result.stderr) == (3, True, True)


def test_an_imported_model_says_why_it_has_nothing_to_retrain_on(cli, service, tmp_path):
    cli("models", "export", "works", tmp_path / "copy.bwmodel")
    cli("models", "import", tmp_path / "copy.bwmodel")
    assert "record FILE --model copy" in cli("duration", "retrain", "copy").stderr


def test_the_terminal_names_the_option_that_a_refusal_or_a_finding_calls_for(cli, tmp_path):
    path = write_table(tmp_path / "table.csv", [{"id": f"B-{n}", "cost": n} for n in range(40)])
    assert "--target" in cli("duration", "columns", path).stdout
    assert "--target" in cli("duration", "train", path, "--name", "ours", "--yes").stderr
    assert "--target" not in cli("duration", "columns", path, "--json").stdout
    assert "--population" in cli("duration", "screen", EXAMPLES / "survey-simulated.csv").stdout
