"""Stored projects: fields, conflicts, the log and undo, as the script sends them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bidwright.store.backup import backup, restore
from bidwright.store.store import Store
from tests.contractors.tenders import scored
from tests.support.processes import ROOT
from tests.workbench.steps import Project, post

TENDER = scored({"A": [(50, 30), (48, 28)], "B": [(45, 30), (44, 20)]})
BUDGET, TITLE = ["contractors", "budget"], ["contractors", "title"]


@pytest.fixture
def project(stack):
    return Project.of(stack, TENDER)


def score(project, member, bid):
    item = project.keys("tally", "items")[0]
    return ["contractors", "members", project.keys("members")[member], "scores", project.keys("bids")[bid], item]


def test_edits_to_different_fields_all_stand_and_of_those_to_one_field_only_one(gateway, database_url):
    project = Project.of(gateway(database_url=database_url), TENDER)
    edits = [(["duration", "projects", 0, "inputs", f"input {each}"], "7") for each in range(6)]
    edits += [(["contractors", "currency"], f"Currency {each}") for each in range(4)]
    with ThreadPoolExecutor(5) as pool:
        statuses = list(pool.map(lambda edit: project.type(*edit, seen="").status_code, edits))
    assert statuses[:6] == [200] * 6
    assert sorted(statuses[6:]) == [200, 409, 409, 409]
    assert len(project.saved.table("duration", "projects", 0, "inputs")) == 6
    assert project.saved.get("contractors", "currency") == f"Currency {statuses[6:].index(200)}"


def test_the_second_edit_of_a_field_is_told_the_first_and_one_sent_twice_does_no_harm(project):
    for _ in range(2):
        assert project.type(BUDGET, "2400000", "number", seen="").json() == {"seen": "2,400,000"}
    late = project.type(BUDGET, "2900000", "number", seen="")
    assert (late.status_code, late.json()["values"]["theirs"]) == (409, "2,400,000")
    assert project.get("history").text.count("<strong>Changed budget") == 1


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        (["contractors", "colour"], "text"),
        (["contractors", "budget"], "text"),
        (["contractors", "bids"], "text"),
        (["contractors", "bids", 0, "price"], "number"),
        (["contractors", "bids", "A", "price"], "number"),
        (["contractors", "published_digest"], "text"),
        (["scoring", "closed"], "flag"),
        (["name", "first"], "text"),
    ],
)
def test_only_a_field_that_a_project_has_is_saved_and_only_as_its_type(project, path, kind):
    assert project.type(path, "1", kind, seen="").status_code == 422


def test_a_score_stays_with_its_member_when_another_is_removed_and_one_for_a_removed_row_is_refused(project):
    first, second = score(project, 0, 0), score(project, 1, 0)
    project.press("tender/scores", "remove", path=["members"], value=first[2])
    assert project.type(second, "11", "number", seen="48").status_code == 200
    assert project.type(first, "12", "number", seen="").json()["code"] == "row_removed"
    project.undo("Removed M1")
    assert [project.saved.get(*each) for each in (first, second)] == [50, 11]
    assert project.keys("members") == [first[2], second[2]]


def test_undo_takes_back_one_change_and_can_itself_be_undone(project):
    project.type(BUDGET, "5", "number")
    project.type(TITLE, "Quay")
    project.undo("Changed budget")
    assert [project.saved.get(*each) for each in (BUDGET, TITLE)] == [None, "Quay"]
    project.undo("Undid: Changed budget")
    assert project.saved.get(*BUDGET) == 5


def test_the_history_and_the_appraisal_name_a_field_as_its_page_does(project):
    project.type(["selector", "answers", "budget_usd"], "9oo", "number")
    project.type(["duration", "projects", 0, "inputs", "floor_area"], "5", "number")
    history = project.get("history").text
    assert "<strong>Changed floor area<" in history
    assert "<small>Budget for design and construction: “9oo”<" in history
    assert "Budget for design and construction" in project.get("appraisal").text


def test_a_change_that_was_overtaken_is_not_undone(project):
    for text in ("Quay", "Dock"):
        project.type(TITLE, text)
    assert project.press("history", "undo", value=2).status_code == 409
    assert project.saved.get(*TITLE) == "Dock"


def test_undoing_a_new_row_leaves_it_once_it_is_filled_in(project):
    project.press("tender/bids", "add", path=["bids"])
    project.type(["contractors", "bids", project.keys("bids")[-1], "bidder"], "C")
    assert project.undo("Added a row").status_code == 409
    assert len(project.keys("bids")) == 3


def test_undoing_a_removed_member_brings_back_no_score_for_a_bid_removed_since(project):
    for table in ("members", "bids"):
        project.press("tender/scores", "remove", path=[table], value=project.keys(table)[0])
    project.undo("Removed M1")
    assert list(project.saved.table("contractors", "members", 0, "scores")) == project.keys("bids")
    assert "The winner is B" in project.get("tender/result").text


def test_a_rule_replaces_nothing_until_it_is_confirmed(project):
    project.type(["contractors", "pass_mark"], "61", "number")
    before = project.saved.content
    assert "Pass mark: “61” is removed" in project.press("tender/rules", "use-rule", {"rule": "lowest-bid"}).text
    assert project.saved.content == before
    project.press("tender/rules", "use-rule", value="lowest-bid")
    assert project.saved.get("contractors", "award_method") == "lowest_bid"
    project.undo("Changed the rule")
    assert project.saved.content == before


def test_a_backup_holds_a_project_with_its_log_and_deleting_it_leaves_nothing(gateway, store, tmp_path):
    project = Project.of(gateway(), TENDER)
    project.type(TITLE, "A secret quay")
    assert backup(store.database, tmp_path / "copy").projects == 1
    project.press("file", "delete")
    assert project.get("history").status_code == 404
    assert not any(b"secret quay" in file.read_bytes() for file in tmp_path.glob("bidwright.db*"))

    with closing(Store.open(f"sqlite:///{tmp_path / 'other.db'}")) as other:
        restore(other, tmp_path / "copy")
        assert other.projects.get(project.id).fields["contractors/title"] == "A secret quay"
        assert len(other.projects.changes(project.id)) == 2


def test_a_project_that_a_release_stored_opens_whole_with_its_history(gateway, tmp_path):
    release = ROOT / "tests/released/0.3.0"
    shutil.copyfile(release / "bidwright.db", tmp_path / "released.db")
    client = gateway(database_url=f"sqlite:///{tmp_path / 'released.db'}")
    address = f"/projects/{json.loads((release / 'answers.json').read_bytes())['project']}"
    saved = json.loads((release / "project.json").read_bytes())
    assert post(client, f"{address}/file", "save").json() == saved
    assert "Changed currency" in client.get(f"{address}/history").text
    assert "The winner is" in Project.of(client, saved).get("appraisal").text
