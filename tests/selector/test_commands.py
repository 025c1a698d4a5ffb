import json
import shutil

import onnx
import pytest

from bidwright.store.bundle import Bundle
from tests.support.processes import ROOT, eventually

EXAMPLES = ROOT / "examples"
SIMULATED = EXAMPLES / "selector-outcomes-simulated.json"


def result_of(cli, *arguments):
    run = cli("selector", *arguments, "--json")
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout)


def test_assess_prints_the_apis_answer_or_words(cli, api, example):
    file = EXAMPLES / "selector-cannot-tell.json"
    assert result_of(cli, "assess", file) == api.post("/v1/selector/assess", json=example("cannot-tell")).json()
    text = cli("selector", "assess", file).stdout
    assert all(
        words in text for words in ("CM/GC is recommended", "Design-bid-build", "How well the scope", "version 1")
    )


def test_what_ifs_can_be_typed_as_the_report_writes_them(cli):
    file = EXAMPLES / "selector-suitable.json"
    result = result_of(cli, "assess", file, "--assume", "budget_usd=$1,500,000", "--assume", "selection_method=Low bid")
    assert result["assumed"] == {"budget_usd": 1_500_000, "selection_method": "low-bid"}
    assert "Did you mean 'scope_definition'?" in cli("selector", "assess", file, "--assume", "scope=5").output


def test_the_example_in_an_empty_template_is_not_filed_as_the_users_project(cli, tmp_path):
    cli("selector", "template", tmp_path / "depot.xlsx")
    assert result_of(cli, "assess", tmp_path / "depot.xlsx")["name"] == "A made-up example"


@pytest.mark.slow
def test_the_loop_from_record_to_rollback_under_a_running_service(cli, api, example):
    def assessed(**pin):
        return api.post("/v1/selector/assess", json=example("suitable") | pin).json()

    first = assessed()
    assert result_of(cli, "record", SIMULATED)["added"] == 60
    held = result_of(cli, "train", "--no-promote")["promotion"]
    assert (held["version"], held["live_version"], held["comparison"]["records"]) == (2, 1, 60)
    text = " ".join(cli("selector", "train").stdout.split())
    assert all(words in text for words in ("Static regression", "adapted", "Version 2 is now live"))

    eventually(lambda: assessed()["model"]["version"] == 2)
    assert assessed()["model"] == {"name": "selector", "version": 2, "basis": "recorded-outcomes", "projects": 60}
    assert assessed()["criteria"] != first["criteria"] == assessed(version=1)["criteria"]
    assert api.get("/v1/selector/model").json()["since_training"] == {}
    assert "learned from 60" in cli("models", "show", "selector").stdout
    assert result_of(cli, "train")["promotion"]["version"] is None

    cli("models", "rollback", "selector")
    eventually(lambda: assessed()["model"]["version"] == 1)


@pytest.mark.slow
def test_the_papers_adapted_networks_can_be_served(cli, store, example):
    cli("selector", "record", SIMULATED)
    trained = result_of(cli, "train", "--architecture", "paper")
    assert (trained["promotion"]["promoted"], trained["card"]["architecture"]) == (True, "paper")
    graph = onnx.load_from_string(store.registry.load("selector").bundle.graphs["model"]).graph
    assert sum(list(each.dims) == [2, 3] for each in graph.initializer) == 5
    assert result_of(cli, "assess", EXAMPLES / "selector-suitable.json")["model"]["version"] == 2
    assert "the paper's networks, adapted." in " ".join(cli("models", "show", "selector").stdout.split())
    assert result_of(cli, "train")["promotion"]["version"] is None
    assert result_of(cli, "train", "--architecture", "default")["promotion"]["version"] == 3


@pytest.mark.slow
def test_a_few_projects_train_a_version_that_waits_for_a_person_and_holds_none_of_them(cli, store, example, tmp_path):
    few = tmp_path / "few.json"
    few.write_text(json.dumps({"projects": example("outcomes-simulated")["projects"][:5]}), encoding="utf-8")
    cli("selector", "record", few)
    run = cli("selector", "train")
    assert "needs 10 outcomes" in " ".join(run.stdout.split())
    assert "bidwright models promote selector 2" in run.stderr
    bundle = Bundle.unpack(store.registry.load("selector", 2).bundle.pack())
    assert "simulated-" not in repr(bundle)


def test_training_with_no_outcome_changes_nothing_and_says_what_to_do(cli):
    run = cli("selector", "train")
    assert run.exit_code == 0
    assert "bidwright selector record" in run.stderr


@pytest.mark.parametrize("suffix", [".json", ".xlsx", ".csv"])
def test_an_export_records_again_unchanged(cli, tmp_path, suffix):
    cli("selector", "record", SIMULATED)
    cli("selector", "withdraw", "simulated-007")
    cli("selector", "records", "--out", tmp_path / f"export{suffix}")
    assert result_of(cli, "record", tmp_path / f"export{suffix}") == {"added": 0, "corrected": 0, "unchanged": 59}
    assert "simulated-008" in cli("selector", "records").stdout


def test_the_templates_are_read_back_and_their_example_is_never_recorded(cli, tmp_path):
    cli("selector", "template", tmp_path / "questions.xlsx")
    cli("selector", "template", tmp_path / "finished.xlsx", "--outcomes")
    assert result_of(cli, "assess", tmp_path / "questions.xlsx", "--out", tmp_path / "result.csv")["advice"]
    assert (tmp_path / "result.csv").exists()
    assert "Nothing is filled in" in cli("selector", "record", tmp_path / "finished.xlsx").stderr


def test_a_fault_in_a_sheet_is_reported_at_its_cell(cli, tmp_path):
    sheet = tmp_path / "finished.csv"
    sheet.write_text("id,completed_on,conformance\na,2024-01-05,4\nb,2999-01-05,4\n", encoding="utf-8")
    message = cli("selector", "record", sheet).stderr
    assert "row 3" in message
    assert "future" in message


def test_a_name_and_what_ifs_can_be_given_on_the_command_line(cli, tmp_path):
    file, report = EXAMPLES / "selector-suitable.json", tmp_path / "report.html"
    result = result_of(cli, "assess", file, "--name", "Depot", "--assume", "budget_usd=1e6", "--assume", "Stipend = No")
    assert (result["name"], result["assumed"]) == ("Depot", {"budget_usd": 1e6, "stipend": "no"})
    cli("selector", "assess", file, "--report", report)
    assert "<h1>selector-suitable</h1>" in report.read_text(encoding="utf-8")
    assert "QUESTION=ANSWER" in cli("selector", "assess", file, "--assume", "stipend").stderr
    assert "Did you mean 'stipend'" in cli("selector", "assess", file, "--assume", "stipent=no").stderr


@pytest.mark.slow
def test_a_version_of_the_first_release_gets_the_new_verdict_and_can_be_trained_again(cli, tmp_path):
    shutil.copyfile(ROOT / "tests" / "released" / "0.1.0" / "bidwright.db", tmp_path / "bidwright.db")
    result = result_of(cli, "assess", ROOT / "tests" / "inputs" / "resurfacing.json", "--version", "2")
    assert (result["verdict"], result["methods"]["recommended"]) == ("unsuitable", "design-bid-build")
    assert cli("models", "show", "selector", "--version", "2").exit_code == 0
    assert result_of(cli, "train")["card"]["levelling"]
