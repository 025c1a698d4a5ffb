"""From a proposal to a model that reads next month's export."""

import io
import json
import subprocess
import sys
import zipfile
from datetime import date

import click.testing
import numpy as np
import pytest

from bidwright.cli.main import bidwright
from bidwright.duration.intake.given import amended, read_later_table
from bidwright.duration.intake.read import read_training_table
from bidwright.duration.ledger.exports import projects_of
from bidwright.duration.service import DurationService
from bidwright.duration.sheets.column_map import map_sheets, read_map
from bidwright.duration.sheets.projects import read_projects
from bidwright.duration.training import train
from bidwright.duration.views.training_data import proposal_view
from bidwright.schemas.base import FormField
from bidwright.schemas.column_map import ColumnMap, MappedColumn
from bidwright.schemas.duration import EstimateRequest
from bidwright.store.bundle import Bundle
from bidwright.tables.writer import write_sheets
from tests.duration.intake.support import (
    ANSWERS,
    DAY,
    INPUTS,
    answered,
    counts,
    export,
    intake,
    roles,
    saved,
    sheets,
    simulated,
    without,
)
from tests.support import records
from tests.support.views import agreed_text
from tests.tables.support import csv_sheets, faults, the_fault


@pytest.fixture
def quick_fit(monkeypatch, bundle):
    """Only the map and the records are in question, so one real model stands in for each that would be fitted."""
    recipes = []

    def fit(recipe, projects, report):
        recipes.append(recipe)
        card = bundle.card | {"column_map": recipe.column_map.model_dump(mode="json"), "seed": len(recipes)}
        return Bundle("duration", card, bundle.spec, bundle.graphs)

    monkeypatch.setattr(train, "fit", fit)
    return recipes


def test_the_proposal_shows_roles_values_words_codes_and_counts():
    table = answered(export())
    shown = agreed_text(proposal_view(table.proposal))
    finished, running, *_ = counts(table)
    assert all(
        part in shown
        for part in [f"{finished} finished and {running} running", "blop", "'ZZ' (6)", "P0", "input: number"]
    )


def test_a_map_comes_back_whole_from_its_workbook_and_from_json():
    for columns in (export(), without(export(), "Qd")):
        proposal = intake(columns, ignore=["Qc"]).proposal
        proposal.columns[1].stand_in = "Qc"
        for data in (write_sheets(map_sheets(proposal), ".xlsx"), proposal.model_dump_json().encode("utf-16")):
            assert read_map("map", data).to_keep() == proposal.to_keep()
    assert (
        "dataValidation"
        in zipfile.ZipFile(io.BytesIO(write_sheets(map_sheets(proposal), ".xlsx")))
        .read("xl/worksheets/sheet1.xml")
        .decode()
    )
    assert "no column map" in the_fault(read_map, "map.csv", b"id,cost\n")


def test_a_map_is_obeyed_exactly():
    columns = export()
    column_map = answered(columns).column_map
    _, use, cost, status, *_ = column_map.columns
    use.role, cost.kind, status.statuses["blop"] = "ignore", "choice", "cancelled"
    table = intake(columns | {"Qnew": np.arange(120) % 3}, column_map=column_map)
    assert ([(field.id, field.kind) for field in table.fields], counts(table)[1], roles(table)["Qnew"]) == (
        [("Qc", "choice")],
        0,
        "ignore",
    )
    assert table.proposal.questions == [] and "'Qnew'" in table.notes[0]
    cost.kind, cost.blanks = "number", None
    assert "'ZZ' is not a number" in the_fault(intake, columns, column_map=column_map)
    assert "no such column" in the_fault(intake, without(columns, "Qd"), column_map=column_map)
    use.role = "start"
    assert "Only one column" in the_fault(intake, columns, column_map=column_map)


def test_next_months_new_words_are_named_and_not_guessed():
    column_map, columns = answered(export()).column_map, export(DAY + 30)
    columns["Qd"] = np.where(np.arange(120) < 7, "Completed", columns["Qd"])
    assert "'Completed', in 7 of the rows" in the_fault(read_later_table, sheets(columns), column_map, [])
    questions = intake(columns | {"Qnew": np.arange(120) % 3}, earlier=column_map).proposal.questions
    assert [(each.column, each.word) for each in questions] == [("Qd", "Completed")]
    assert "no such column" in the_fault(read_later_table, sheets(without(export(), "Qd")), column_map, [])


OWN_HEADERS = "Ref,Status,Start Date,Actual Finish,Award Amount"
OWN_ROWS = "\nA,Complete,2020-01-25,2020-06-26,5000\nB,Complete,2020-02-25,2021-06-26,7000\n"


def own_map(headers=OWN_HEADERS):
    parts = [{"role": "id"}, {"role": "status", "statuses": {"Complete": "finished"}}, {"role": "start"}]
    parts += [{"role": "end"}, {"role": "input", "kind": "number", "input": "Award Amount"}]
    return ColumnMap(columns=[MappedColumn(name=a, **b) for a, b in zip(headers.split(","), parts, strict=True)])


def test_an_input_keeps_its_id_when_its_header_changes_case():
    column_map = own_map()
    column_map.columns[-1].input = None
    first, _ = projects_of(read_later_table(csv_sheets(OWN_HEADERS.upper() + OWN_ROWS), column_map, []))
    assert first.inputs == {"Award Amount": 5000}


@pytest.mark.parametrize("header", ["Status", "Start Date"])
def test_an_export_that_has_lost_its_statuses_or_starts_is_refused(header):
    content = OWN_HEADERS.replace(header, "Qx") + OWN_ROWS
    assert "no such column" in the_fault(read_later_table, csv_sheets(content), own_map(), [])


def test_a_renamed_column_replaces_the_old_one_in_the_map_and_another_layout_does_not():
    renamed = "Job,Status,Start Date,Actual Finish,Value"
    assert {each.name for each in amended(own_map(), own_map(renamed)).columns} == {*renamed.split(",")}
    assert amended(own_map(), own_map("Qa,Qb,Qc,Qd,Qe")) == own_map()


RENAMED = ["Ref,Status,Begun,Actual Finish,Award Amount", "Ref,Status,Began on,Actual Finish,Value"]


@pytest.mark.parametrize("headers", [OWN_HEADERS, *RENAMED])
def test_an_export_is_read_under_any_headers_that_the_model_has_known(headers):
    first = own_map()
    kept = amended(amended(first, own_map(RENAMED[0])), own_map(RENAMED[1]))
    assert amended(kept, own_map(RENAMED[1])) == kept == kept.to_keep()
    recorded = projects_of(read_later_table(csv_sheets(headers + OWN_ROWS), kept, []))
    assert recorded == projects_of(read_later_table(csv_sheets(OWN_HEADERS + OWN_ROWS), first, []))
    trained = read_training_table(csv_sheets(headers + OWN_ROWS), earlier=kept).column_map
    assert [(each.role, each.input_id) for each in trained.columns] == [(a.role, a.input_id) for a in first.columns]
    fields = [FormField(id="Award Amount", label="Award", kind="number")]
    request = read_projects(csv_sheets(headers + OWN_ROWS), fields, kept).request(EstimateRequest, model="m").request
    assert [each.inputs["Award Amount"] for each in request.projects] == [5000, 7000]
    assert "2020-01-25" in request.model_dump_json()


def test_the_map_settles_a_later_file_that_does_not_show_how_it_writes_dates_and_numbers():
    first = read_training_table(
        csv_sheets(
            "cost;start_date;end_date\n1.234,5;25/01/2020;26/06/2020\n7;01/01/2020;02/02/2021\n3;01/01/2020;02/02/2021\n"
        )
    )
    [project] = projects_of(
        read_later_table(csv_sheets("cost;start_date;end_date\n1.234;01/02/2021;03/04/2021\n"), first.column_map, [])
    )
    assert (project.inputs, project.end_date) == ({"cost": 1234}, date(2021, 4, 3))


def test_a_model_with_no_map_records_the_documented_layout():
    content = "id,Cost,status,start_date,end_date,duration_months\nA,1,,2020-01-01,2021-01-01,\nX,x,Cancelled,,,\n"
    content += "B,2,RUNNING,2020-01-01,,\nC,,finished,,,12\nD,1,,2020-01-01,2019-01-01,\n"
    fields = [FormField(id="cost", label="cost", kind="number")]
    table = read_later_table(csv_sheets(content), None, fields, as_of=date(2022, 1, 1))
    assert [each.model_dump(mode="json") for each in projects_of(table)] == [
        {"id": "A", "inputs": {"cost": 1}, "start_date": "2020-01-01", "end_date": "2021-01-01"},
        {"id": "B", "inputs": {"cost": 2}, "start_date": "2020-01-01", "running_on": "2022-01-01"},
        {"id": "C", "inputs": {}, "duration_days": 365.25},
    ]
    assert {each.reason: each.rows for each in table.outcomes.left_out} == {"cancelled": [3], "impossible": [6]}
    assert list(faults(read_later_table, csv_sheets("id,status,start_date\nA,running,2020-01-01\n"), None, [])) == [
        "as_of"
    ]


@pytest.mark.slow
def test_an_export_becomes_a_model_that_reads_the_next_one_with_no_options(cli, store, tmp_path):
    first, later = saved(export(), tmp_path / "june.csv"), export(DAY + 200)
    refused = cli("duration", "train", first, "--name", "ours")
    assert refused.exit_code == 3 and f"train {first} --name ours --status blip=MEANING" in refused.stderr
    assert "What does 'blop' mean" in refused.stderr and store.registry.versions("ours") == []
    cli("duration", "columns", first, "--out", tmp_path / "map.xlsx", *ANSWERS)
    card = json.loads(
        cli("duration", "train", first, "--name", "ours", "--columns", tmp_path / "map.xlsx", "--json").stdout
    )
    assert [each["id"] for each in card["inputs"]] == ["Qb", "Qc", "start_date"]
    assert "P0" not in json.dumps(card)

    path = saved(later | {"Qnew": np.arange(120)}, tmp_path / "january.csv")
    receipt = json.loads(cli("duration", "record", path, "--model", "ours", "--json").stdout)
    assert receipt["unchanged"] == (export()["Qd"] == "blip").sum() and "'Qnew'" in str(receipt["findings"])
    recorded = DurationService(store).recorded("ours").projects
    assert sum(bool(each.end_date) for each in recorded) == (later["Qd"] == "blip").sum()
    estimates = json.loads(cli("duration", "estimate", path, "--model", "ours", "--json").stdout)["estimates"]
    assert ["remaining_days" in each for each in estimates] == (later["Qd"] == "blop").tolist()
    assert json.loads(cli("duration", "columns", first, "--model", "ours", "--json").stdout)["questions"] == []


def test_a_terminal_is_asked_the_open_questions(quick_fit, tmp_path, monkeypatch):
    def train(path, *answers):
        arguments = ["duration", "train", str(path), "--name", path.stem]
        assert click.testing.CliRunner().invoke(bidwright, arguments, "\n".join(answers) + "\n").exit_code == 0
        return quick_fit[-1]

    monkeypatch.setattr(click.testing._NamedTextIOWrapper, "isatty", lambda _: True)
    # The end; blip, which has no default; blop is cancelled; Qc is an input.
    recipe = train(saved(export(), tmp_path / "june.csv"), "", "", "1", "3", "1")
    assert [field.id for field in recipe.fields] == ["Qb", "Qc"]
    assert recipe.column_map.having("status")[0].statuses == {"blip": "finished", "blop": "cancelled"}
    assert train(INPUTS / "year-first-dates.csv", "3", "2026-01-01").column_map.date_order == "ymd"


@pytest.mark.parametrize(
    "trial", [["--ignore", "planned_days"], ["--ignore", "start_date"], ["--ignore", "id"], ["--as-of", "2015-06-01"]]
)
def test_a_trial_takes_nothing_from_the_live_models_records(cli, store, quick_fit, tmp_path, trial):
    path = saved(simulated(), tmp_path / "past.csv")
    cli("duration", "train", path, "--name", "ours")
    before = store.records.current("ours")
    assert cli("duration", "train", path, "--name", "ours", *trial).exit_code == 0
    assert store.records.current("ours") == before != []


def test_a_trials_new_projects_are_recorded_with_the_inputs_that_it_left_out(cli, store, quick_fit, tmp_path):
    columns = simulated()
    first = {name: values[:50] for name, values in columns.items()}
    cli("duration", "train", saved(first, tmp_path / "first.csv"), "--name", "ours")
    expected = [*columns["planned_days"][:-1], None]
    columns["planned_days"][-1] = -7  # A column that is left out spoils no record.
    cli("duration", "train", saved(columns, tmp_path / "all.csv"), "--name", "ours", "--ignore=planned_days")
    recorded = {each.id: each.project["inputs"].get("planned_days") for each in store.records.current("ours")}
    assert "planned_days" not in [field.id for field in quick_fit[-1].fields]
    assert [recorded[name] for name in columns["id"]] == expected


def test_a_later_export_leaves_the_first_inputs_and_a_person_can_correct_them(cli, store, quick_fit, tmp_path):
    def record(columns):
        receipt = cli("duration", "record", saved(columns, tmp_path / "next.csv"), "--model", "ours").stdout
        return receipt, {each.id: each.project["inputs"].get("Qc") for each in store.records.current("ours")}

    cli("duration", "train", saved(export(), tmp_path / "june.csv"), "--name", "ours", "--yes", *ANSWERS)
    _, first = record(export())
    receipt, later = record(export(DAY + 200) | {"Qc": np.full(120, 7)})
    assert "'Qc' has changed" in receipt and later == {name: cost or 7 for name, cost in first.items()}
    assert record({"id": ["P1"], "duration_days": [500], "Qc": [8]})[1]["P1"] == 8


def test_a_new_status_word_is_explained_once(cli, store, quick_fit, tmp_path):
    cli("duration", "train", saved(export(), tmp_path / "june.csv"), "--name", "ours", "--yes", *ANSWERS)
    columns = export()
    path = saved(columns | {"Qd": np.where(columns["Qd"] == "blop", "Ongoing", columns["Qd"])}, tmp_path / "july.csv")
    record = ["duration", "record", path, "--model", "ours"]
    assert "'Ongoing'" in cli(*record).stderr
    cli("duration", "columns", path, "--model", "ours", "--out", tmp_path / "map.json")
    for options in (["--columns", tmp_path / "map.json"], [], ["--columns", tmp_path / "map.json"]):
        assert cli(*record, *options).exit_code == 0
    old, new = store.registry.versions("ours")
    assert new.live and new.trained_through == old.trained_through


def test_a_withdrawn_project_is_not_learned_from_again(cli, store, quick_fit, tmp_path):
    path = saved(simulated(), tmp_path / "past.csv")
    cli("duration", "train", path, "--name", "ours")
    DurationService(store).ledger("ours").withdraw("P7")
    assert "left out: P7" in cli("duration", "train", path, "--name", "ours").stderr


def test_progress_reports_are_kept_as_reports_and_read_back_from_an_export(cli, service, tmp_path):
    def record(path):
        return records.counts(json.loads(cli("duration", "record", path, "--model", "works", "--json").stdout))

    for day, percent in [("2020-03-01", 10), ("2020-04-01", 30)]:
        row = {"id": ["R"], "start_date": ["2020-01-01"], "reported_on": [day], "percent_complete": [percent]}
        receipt = record(saved(row, tmp_path / "month.csv"))
    assert receipt == {"added": 0, "corrected": 0, "unchanged": 0, "reported": 1}
    cli("duration", "records", "works", "--out", tmp_path / "all.xlsx")
    assert record(tmp_path / "all.xlsx") == {"added": 0, "corrected": 0, "unchanged": 201}


def test_the_routes_propose_and_record(api, cli, tmp_path):
    path = saved(export(), tmp_path / "june.csv")
    proposal = api.post("/v1/duration/columns", files={"file": (path.name, path.read_bytes())})
    assert proposal.text == cli("duration", "columns", path, "--json").stdout.strip()
    column_map = cli("duration", "columns", path, "--json", *ANSWERS).stdout
    form = {"file": (path.name, path.read_bytes()), "columns": ("map.json", column_map)}
    receipt = api.post("/v1/duration/records", data={"model": "works", "covers": "part"}, files=form).json()
    assert receipt["added"] + receipt["corrected"] == sum(counts(answered(export()))[:2])
    assert api.post("/v1/duration/columns", files={"columns": form["columns"]}).status_code == 422


def test_proposing_imports_no_pytorch(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "bidwright.cli", "duration", "columns"]
    imports = subprocess.run(
        [*command, saved(export(), tmp_path / "june.csv")], capture_output=True, text=True, check=True
    ).stderr
    assert "duration.intake" in imports and "torch" not in imports and "sqlalchemy" not in imports
