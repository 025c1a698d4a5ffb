"""A planner's months: exports, slips and corrections, through the command."""

import csv
import io
import json
from datetime import date

import pytest

from bidwright.duration.recording import Answers, record_table
from bidwright.duration.service import DurationService
from bidwright.schemas.duration import DurationOutcomes
from bidwright.schemas.trainings import TrainingOptions
from bidwright.store.trainings import Job, Upload
from bidwright.tables.reader import read_sheets
from tests.support.records import register

HEADER = ["id", "status", "start_date", "end_date", "percent_complete", "cost", "use"]


def running(name, percent=10, cost=100, start="2023-06-01", use="school"):
    return dict(zip(HEADER, [name, "running", start, "", percent, cost, use], strict=True))


def finished(name, end, **rest):
    return running(name, percent="", **rest) | {"status": "finished", "end_date": end}


OLD = finished("old", "2017-05-01", start="2016-01-01")
JANUARY = [OLD, *(running(name) for name in "ABCDEFGHIJ")]


def month(*changed, without=""):
    rows = {row["id"]: row for row in [*JANUARY, *changed]}
    return [row for name, row in rows.items() if name not in without]


class Planner:
    def __init__(self, cli, service, folder):
        self.cli, self.service, self.folder = cli, service, folder

    def run(self, rows, *options):
        path = self.folder / "export.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return self.cli("duration", "record", path, "--model", "ours", *options)

    def record(self, rows, day=None, *options):
        result = self.run(rows, "--json", *(["--as-of", day] if day else []), *options)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def project(self, name):
        return self.service.programme("ours").book[name]

    def records(self):
        return {each.id: (each.project, each.state, each.latest) for each in self.service.store.records.current("ours")}

    def copy(self):
        self.cli("duration", "records", "ours", "--out", self.folder / "copy.csv")
        with (self.folder / "copy.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def edit(self, name, copy=None, **cells):
        """Edit a project's last row in a copy of the records."""
        rows = copy or self.copy()
        [row for row in rows if row["id"] == name][-1].update(cells)
        return self.record(rows)

    def send(self, *projects, **batch):
        return self.service.record(
            DurationOutcomes.model_validate_json(json.dumps({"model": "ours", "projects": projects, **batch}))
        )


@pytest.fixture
def planner(cli, store, bundle, tmp_path):
    register(store, "ours", bundle, [])
    planner = Planner(cli, DurationService(store), tmp_path)
    planner.record(JANUARY, "2024-01-31")
    return planner


def changes(receipt):
    return {kind: ids for kind, ids in receipt["changes"].items() if ids}


def codes(receipt):
    return [each["code"] for each in receipt.get("findings", ())]


def test_a_preview_shows_what_an_ordinary_month_changes_and_stores_nothing(planner):
    february = month(
        finished("A", "2024-02-10"),
        running("B") | {"status": "cancelled"},
        running("C", cost=150),
        running("K"),
        without="D",
    )
    before = planner.records()
    preview = planner.record(february, "2024-02-29", "--preview")
    assert changes(preview) == {"new": ["K"], "finished": ["A"], "cancelled": ["B"], "gone": ["D"], "changed": ["C"]}
    assert (preview["import"], planner.records()) == (None, before)
    stored = planner.record(february, "2024-02-29")
    assert (stored["import"], stored["changes"]) == (2, preview["changes"])
    assert [planner.project(name).state for name in "ABCD"] == ["finished", "cancelled", "running", "gone"]
    assert (planner.project("C").inputs["cost"], planner.project("C").latest["cost"]) == (100, 150)
    assert planner.record(february, "2024-02-29")["import"] is None
    assert changes(planner.record(month(), "2024-03-31"))["reopened"] == ["A", "B", "D"]


def test_a_missing_column_erases_nothing(planner):
    planner.record([{name: row[name] for name in HEADER[:4]} for row in JANUARY], "2024-02-29")
    assert planner.project("A").outcome.inputs == planner.project("A").latest == {"cost": 100, "use": "school"}


@pytest.mark.parametrize(
    "row",
    [
        running("old", start="2024-02-01", cost=7),
        running("old", start="2016-01-01"),
        running("A", start="2020-01-01", cost=7, use="depot"),
    ],
)
def test_a_contradiction_is_held_back_and_the_rest_is_stored(planner, row):
    before = planner.records()[row["id"]]
    receipt = planner.record(month(row, running("K")), "2024-02-29")
    assert ([each["id"] for each in receipt["held"]], changes(receipt)) == ([row["id"]], {"new": ["K"]})
    assert planner.records()[row["id"]] == before


def test_what_was_held_back_counts_once_the_record_is_corrected(planner):
    planner.record(month(running("old", 95, start="2016-01-01")), "2024-02-29")
    planner.edit("old", status="running", end_date="", running_on="2024-01-31")
    assert (planner.project("old").outcome.running_on, planner.project("old").outcome.percent_complete) == (
        date(2024, 2, 29),
        95,
    )


def test_an_old_export_only_fills_in_the_past(planner):
    planner.record(month(finished("A", "2024-03-10")), "2024-03-31")
    receipt = planner.record(month(running("A", 50)), "2024-02-29")
    assert (changes(receipt), "older_export" in codes(receipt), planner.project("A").state) == ({}, True, "finished")
    assert [each.percent_complete for each in planner.project("A").outcome.reports] == [10, 50]


def test_another_models_export_is_stopped_and_can_be_undone_whole(planner):
    before, foreign = planner.records(), [running(f"X{number}") for number in range(8)]
    for options in ([], ["--yes"]):
        result = planner.run(foreign, "--as-of", "2024-02-29", *options)
        assert (result.exit_code, "--covers" in result.stderr, planner.records()) == (3, True, before)
    assert len(planner.record(foreign, "2024-02-29", "--covers", "whole")["changes"]["gone"]) == 10
    assert "changes 18 projects" in planner.cli("duration", "imports", "--model", "ours", "--undo", 2).stdout
    assert planner.records() == before
    assert planner.cli("duration", "imports", "--model", "ours", "--undo", 2).exit_code != 0


def test_half_a_programme_needs_an_answer_and_the_safe_one_drops_nothing(planner):
    half = month(without="ABCDE")
    assert planner.run(half, "--as-of", "2024-02-29").exit_code == 3
    assert changes(planner.record(half, "2024-02-29", "--yes")) == {}
    assert changes(planner.record(half, "2024-02-29", "--covers", "whole")) == {"gone": list("ABCDE")}


def test_a_month_in_which_nothing_started_or_ended_needs_its_day(planner):
    planner.record(month(finished("A", "2024-02-10")))
    quiet = month(finished("A", "2024-02-10"), running("B", 30))
    result = planner.run(quiet, "--yes")
    assert (result.exit_code, "--as-of" in result.stderr) == (3, True)
    planner.record(quiet, "2024-03-31")
    assert [each.percent_complete for each in planner.project("B").outcome.all_reports] == [10, 10, 30]
    assert planner.record(quiet)["import"] is None


def test_one_mistyped_day_is_held_back(planner):
    rows = [row | {"reported_on": "2026-02-28" if row["id"] == "A" else "2024-02-29"} for row in month(without="old")]
    receipt = planner.record(rows)
    assert (receipt["as_of"], [each["id"] for each in receipt["held"]], changes(receipt)) == ("2024-02-29", ["A"], {})


@pytest.mark.parametrize("slip", [finished("B", "2025-02-12"), running("K", start="2025-02-12")])
def test_a_mistyped_year_in_one_row_does_not_date_the_file(planner, slip):
    result = planner.run(month(finished("A", "2024-02-10"), slip), "--yes")
    assert (result.exit_code, f"'{slip['id']}'" in result.stderr, "--as-of" in result.stderr) == (3, True, True)
    assert planner.service.programme("ours").days == [date(2024, 1, 31)]


def test_an_export_that_is_newer_than_a_later_one_shows_that_ones_day_to_be_wrong(planner):
    planner.record(month(running("K", start="2024-02-05")), "2025-02-28")
    march = month(running("K", start="2024-02-05"), running("L", start="2024-03-05"))
    result = planner.run(march, "--as-of", "2024-03-31", "--yes")
    assert (result.exit_code, "import 2" in result.stderr) == (3, True)
    planner.cli("duration", "imports", "--model", "ours", "--undo", 2)
    assert changes(planner.record(march, "2024-03-31")) == {"new": ["K", "L"]}


def test_an_old_file_under_a_new_day_is_stopped(planner):
    planner.record(month(*(finished(name, "2024-02-10") for name in "ABC")), "2024-02-29")
    assert planner.run(JANUARY, "--as-of", "2024-03-31", "--yes").exit_code == 3
    assert changes(planner.record(JANUARY, "2024-03-31", "--covers", "whole")) == {"reopened": list("ABC")}


def test_a_correction_stands_until_the_export_itself_changes_that_field(planner):
    planner.edit("A", cost=120)
    planner.edit("B", status="finished", end_date="2024-01-20", running_on="", percent_complete="")
    assert codes(planner.record(month(), "2024-02-29")) == ["same_file"]
    assert (planner.project("A").latest["cost"], planner.project("B").end_date) == (120, date(2024, 1, 20))
    receipt = planner.record(month(running("A", cost=130), finished("B", "2024-01-25")), "2024-03-31")
    assert [each["subject"] for each in receipt["findings"] if each["code"] == "correction_ended"] == ["A", "B"]
    assert (planner.project("A").inputs["cost"], planner.project("A").latest["cost"]) == (120, 130)
    assert planner.project("B").end_date == date(2024, 1, 25)


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("B", {"running_on": "2024-02-15"}, {"running_on": "2024-02-15", "percent_complete": 20}),
        ("B", {"cost": 5}, {"inputs": {"cost": 5, "use": "school"}}),
        ("B", {"use": ""}, {"inputs": {"cost": 100}}),
        ("B", {"percent_complete": 25}, {"running_on": "2024-02-29", "percent_complete": 25}),
        ("B", {"start_date": "2023-05-01"}, {"start_date": "2023-05-01"}),
        ("A", {"status": "running", "end_date": "", "running_on": "2024-02-20"}, {"running_on": "2024-02-20"}),
        ("A", {"end_date": "2024-02-12"}, {"end_date": "2024-02-12"}),
    ],
)
def test_every_edit_of_a_copy_takes_effect_and_touches_nothing_else(planner, name, cells, expected):
    february = month(finished("A", "2024-02-10"), running("B", 20))
    planner.record(february, "2024-02-29")
    others = planner.records()
    assert planner.edit(name, **cells)["corrected"] == 1
    planner.record(february, "2024-02-29")
    records = planner.records()
    assert {field: records[name][0].get(field) for field in expected} == expected
    assert records | {name: None} == others | {name: None}


def test_a_stale_copy_changes_only_what_was_edited_in_it(planner):
    copy = planner.copy()
    planner.record(month(finished("A", "2024-02-10"), running("B", 20)), "2024-02-29")
    assert changes(planner.edit("B", copy, cost=5)) == {"changed": ["B"]}
    assert (planner.project("A").state, planner.project("B").outcome.percent_complete) == ("finished", 20)


@pytest.mark.parametrize(
    ("cells", "first"),
    [({"percent_complete": 5}, ("2024-01-31", 5)), ({"running_on": "2024-01-15"}, ("2024-01-15", 10))],
)
def test_an_edit_of_progress_in_a_stale_copy_changes_the_report_that_was_copied(planner, cells, first):
    copy = planner.copy()
    planner.record(month(running("B", 20)), "2024-02-29")
    planner.edit("B", copy, **cells)
    reports = planner.project("B").outcome.all_reports
    assert [(str(each.reported_on), each.percent_complete) for each in reports] == [first, ("2024-02-29", 20)]


def test_an_end_date_typed_beside_the_status_running_is_refused(planner):
    rows = planner.copy()
    rows[1]["end_date"] = "2024-01-20"
    result = planner.run(rows)
    assert (result.exit_code, "row 3" in result.stderr, "Change the status" in result.stderr) == (3, True, True)


def test_an_edit_that_cannot_be_read_clears_nothing(planner):
    planner.record(month(*(running(f"K{number}", cost=number + 1) for number in range(40))), "2024-01-31")
    rows = planner.copy()
    rows[1]["cost"] = "about 120"
    result = planner.run(rows)
    assert (result.exit_code, "'about 120'" in result.stderr, planner.project("A").latest["cost"]) == (3, True, 100)


def test_a_program_that_sends_a_project_again_does_not_undo_an_edit(planner):
    project = {"id": "Z", "inputs": {"cost": 1}, "start_date": "2023-01-01", "running_on": "2023-06-01"}
    planner.send(project)
    planner.edit("Z", cost=2)
    planner.send(project | {"running_on": "2023-07-01"})
    assert (planner.project("Z").inputs, planner.project("Z").last_day) == ({"cost": 2}, "2023-07-01")
    receipt = planner.send(project | {"inputs": {"cost": 3}})
    assert [each.code for each in receipt.findings] == ["set_back", "correction_ended"]
    assert (planner.project("Z").inputs, planner.project("Z").last_day) == ({"cost": 3}, "2023-06-01")


def test_a_batch_that_is_stored_in_parts_is_one_import(planner, monkeypatch):
    monkeypatch.setattr("bidwright.store.records.ROWS_A_QUERY", 2)
    before = planner.records()
    projects = [{"id": name, "inputs": {}, "start_date": "2023-06-01", "end_date": "2024-03-01"} for name in "VWAXB"]
    receipt = planner.send(*projects)
    [_, made] = planner.service.ledger("ours").imports()
    assert (receipt.added, receipt.corrected, made.projects) == (3, 2, 5)
    assert planner.service.ledger("ours").undo(made.number).projects == 5
    assert planner.records() == before


def test_a_history_shows_each_changed_field_with_who_and_when(planner, monkeypatch):
    monkeypatch.setenv("LOGNAME", "planning-office")
    planner.edit("A", cost=120)
    planner.cli("duration", "imports", "--model", "ours", "--undo", 2)
    _, edited, undone = json.loads(planner.cli("duration", "history", "A", "--model", "ours", "--json").stdout)
    assert (edited["by"], edited["import"], undone["undo_of"]) == ("planning-office", 2, 2)
    assert edited["changes"] == [{"field": "inputs.cost", "was": 100, "now": 120}]
    assert "cost: 120 to 100" in planner.cli("duration", "history", "A", "--model", "ours").stdout


def test_erasing_reaches_undone_imports_and_waiting_uploads(planner, store, tmp_path):
    planner.record(month(running("Secret House", use="secret")), "2024-02-29")
    planner.cli("duration", "imports", "--model", "ours", "--undo", 2)
    job = store.trainings.submit(Job(TrainingOptions(name="ours"), Upload("next.csv", b"id\nSecret House")))
    (tmp_path / "export.csv").unlink()
    assert planner.cli("duration", "erase", "Secret House", "--model", "ours", "--yes").exit_code == 0
    assert store.trainings.get(job.id).state == "failed"
    assert not [file for file in tmp_path.iterdir() if b"ecret" in file.read_bytes()]


def test_the_routes_preview_list_and_undo(api):
    def send(rows, **fields):
        table = "\n".join(",".join(map(str, row)) for row in [HEADER, *(each.values() for each in rows)])
        return api.post("/v1/duration/records", data={"model": "works", **fields}, files={"file": ("jan.csv", table)})

    assert send(JANUARY, as_of="2024-01-31", preview="true").json()["import"] is None
    assert send(JANUARY, as_of="2024-01-31").json()["import"] == 2
    assert send(month(without="ABCDE"), as_of="2024-02-29").json()["errors"][0]["field"] == "covers"
    assert api.delete("/v1/duration/imports/2", params={"model": "works"}).json()["projects"] == 11
    listed = api.get("/v1/duration/imports", params={"model": "works"}).json()["imports"]
    assert [(each.get("file"), "undone" in each) for each in listed] == [(None, False), ("jan.csv", True)]


@pytest.mark.slow
def test_real_reports_month_by_month_give_the_same_records_as_the_whole_table(store, data_folder):
    with (data_folder / "us-military-progress.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    service, starter = DurationService(store), store.registry.load("us-military-construction").bundle

    def records(name, tables):
        store.registry.add(name, starter)
        for lines in tables:
            csv.writer(text := io.StringIO()).writerows([header, *lines])
            sheets = read_sheets("reports.csv", text.getvalue().encode())
            assert not record_table(service, name, sheets, answers=Answers(covers="whole")).preview
        return {each.id: (each.project, each.latest) for each in store.records.current(name)}

    months = {}
    for row in rows:
        months.setdefault(row[1][:7], []).append(row)
    whole = records("whole", [rows])
    assert len(whole) > 2500
    assert records("monthly", [months[each] for each in sorted(months)]) == whole
