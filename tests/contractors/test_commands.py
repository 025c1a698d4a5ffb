"""`bidwright contractors`, as a committee's secretary would use it."""

import json
import re
from pathlib import Path

import pytest

from bidwright.contractor_bfpm import rank, tally
from tests.contractors.tenders import EXAMPLES, changed, example, rated, scored

LIBRARY = EXAMPLES / "library-made-up.json"


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def invoke(*arguments, code=0):
        result = cli("contractors", *arguments)
        assert result.exit_code == code, result.output
        return result.output if code else result.stdout

    return invoke


def saved(content, name="tender.json"):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return name


def test_json_is_exactly_the_apis_answer(run):
    assert run("rank", LIBRARY, "--json").strip() == rank(example("library-made-up")).model_dump_json()
    assert run("tally", EXAMPLES / "i-35w.json", "--json").strip() == tally(example("i-35w")).model_dump_json()


def test_a_person_is_told_how_firm_the_result_is_unless_they_decline(run):
    paper = EXAMPLES / "transit-station.json"
    assert all(words in run("rank", paper) for words in ("A wins by BFPM", "Too close to call", "525.11"))
    assert "Too close" not in run("rank", paper, "--no-robustness")
    assert "robustness" in json.loads(run("rank", paper, "--json", "--robustness"))


@pytest.mark.parametrize(
    ("command", "tender", "words"),
    [
        ("rank", rated({"A": (90, 22, "H"), "B": (90, 22, "H")}), "A and B tie"),
        ("rank", rated({"A": (90, 22, "H")}, pass_mark=999), "bar every bid"),
        ("rank", rated({"[bold]A[/]": (90, 22, "H")}), "[bold]A[/] wins"),
        ("rank", example("transit-station", award_method="lowest_bid"), "lowest bid binds"),
        ("tally", scored({"A": [(50, 30)], "B": [(50, 30)], "C": [(0, 0)]}, "price_per_point"), "a draw is required"),
    ],
)
def test_every_outcome_is_put_into_words_and_documents(run, command, tender, words):
    assert words in run(command, saved(tender))
    assert words in run("documents", "record", "tender.json")
    assert "Digest of the rules" in run("documents", "summary", "tender.json")
    assert "Your bid" in run("documents", "debrief", "tender.json", "--bidder", tender["bids"][-1]["bidder"])


def test_the_digest_printed_before_any_bid_is_the_one_in_the_result(run):
    rules = saved(example("library-made-up", bids=[], members=[]))
    assert json.loads(run("rank", LIBRARY, "--json"))["rules_digest"] in run("rules", rules)


def test_verify_names_the_entries_that_differ_from_the_records_copy(run):
    tender = example("library-made-up")
    record = saved(run("documents", "record", LIBRARY, "--json"), "record.json")
    bid = tender["bids"][0]
    altered = changed(tender, "bids/0/price", bid["price"] + 7)
    altered["bids"].reverse()
    differences = json.loads(run("verify", record, saved(altered), "--json", code=1))["differences"]
    was, now = float(bid["price"]), float(bid["price"] + 7)
    assert differences[1:] == [f"tender.bids.{bid['bidder']}.price: {was} in the record, {now} in the files"]
    assert "true statement" not in run("verify", record, saved(altered), code=1)


def test_verify_accepts_a_true_result_and_fails_on_an_altered_one(run):
    result = json.loads(run("rank", LIBRARY, "--json", "--robustness"))
    assert "Verified" in run("verify", saved(result, "result.json"), LIBRARY)
    altered = saved(changed(result, "winner", "Birch"), "result.json")
    assert "winner: stored 'Birch', recomputed 'Alder'" in run("verify", altered, LIBRARY, code=1)
    assert "no digest of a tender" in run("verify", LIBRARY, LIBRARY, code=3)
    reworded = saved(changed(result, "award/statement", "Alder is disqualified."), "result.json")
    assert "NOT verified" in run("verify", reworded, LIBRARY, code=1)
    run("rank", LIBRARY, "--out", "result.xlsx")
    assert "--json" in run("verify", "result.xlsx", LIBRARY, code=2)


def test_the_prices_and_weights_that_are_printed_do_win(run):
    tender = rated({"A": (95, 22, "H"), "B": (94.3, 23, "H")})
    text = " ".join(run("rank", saved(tender, "tender.json")).split())
    price = float(re.search(r"Would have won at.*? B ([\d.]+)", text)[1])
    weights = re.findall(r"(\w+) ([\d.]+)%", re.search(r"\(to (.*?)\)", text)[1])
    assert rank(changed(tender, "bids/1/price", price)).winner == "B"
    assert rank(tender | {"weights": {name: float(share) for name, share in weights}}).winner == "B"


def test_a_debrief_goes_to_one_bidder_and_names_no_other_loser(run):
    text = run("documents", "debrief", LIBRARY, "--bidder", "Birch")
    assert "Alder" in text and not any(secret in text for secret in ("Cedar", "Damson", "Elm", "M4", "resamples"))
    assert "--bidder" in run("documents", "debrief", LIBRARY, code=2)


@pytest.mark.parametrize(
    ("kind", "command", "words"),
    [("tender", "rank", "A wins"), ("tally", "tally", "A wins"), ("calibration", "calibrate", '"alpha"')],
)
def test_each_template_works_as_it_is_written(run, kind, command, words):
    run("template", "--kind", kind)
    assert words in run(command, f"{kind}.xlsx")
    assert "already exists" in run("template", "--kind", kind, code=2)


def test_members_separate_workbooks_give_the_result_of_the_whole_tender(run):
    whole = example("library-made-up")
    roll = [{key: member[key] for key in member.keys() - {"ratings", "importance"}} for member in whole["members"]]
    run("template", "tender.xlsx", "--from", saved(whole | {"members": roll}))
    files = [f"{member['id']}.xlsx" for member in roll]
    for member, file in zip(roll, files, strict=True):
        run("template", file, "--from", LIBRARY, "--member", member["id"])
    assert run("rank", "tender.xlsx", *files, "--json") == run("rank", LIBRARY, "--json")
    assert "one JSON file" in run("rank", LIBRARY, *files, code=2)


def test_a_fault_in_a_workbook_is_reported_at_its_cell(run):
    run("template", "--from", saved(changed(example("library-made-up"), "bids/1/price", 11.64)))
    message = run("rank", "tender.xlsx", code=3)
    assert "Bids" in message and "row 3" in message and "same unit" in message


def test_results_can_be_written_as_sheets(run):
    run("rank", LIBRARY, "--out", "ranking.csv")
    run("tally", EXAMPLES / "i-35w.json", "--out", "tally.csv")
    assert "Alder" in Path("ranking.csv").read_text(encoding="utf-8")
    assert "3511129.33" in Path("tally.csv").read_text(encoding="utf-8")


def test_calibrated_parameters_can_be_pasted_into_a_tender(run):
    printed = run("calibrate", EXAMPLES / "calibration-simulated.json")
    pasted = json.loads("{" + printed[printed.index('"parameters"') :] + "}")
    assert rank(example("transit-station-bids") | pasted).parameters.alpha == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize(
    ("command", "has", "lacks"),
    [
        (["rank", LIBRARY], "Cedar", "M7"),
        (["tally", EXAMPLES / "i-35w.json"], "Flatiron", "resamples"),
        (["documents", "record", LIBRARY], "M4", "M7"),
        (["documents", "summary", LIBRARY], "Member 01", "resamples"),
        (["documents", "debrief", LIBRARY, "--bidder", "Birch"], "Alder", "Cedar"),
    ],
)
def test_each_result_can_be_written_as_a_page(run, command, has, lacks):
    run(*command, "--report", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert has in page and lacks not in page


def test_the_binding_result_comes_before_any_comparison_and_its_advice(run):
    text = run("rank", saved(rated({"Dear": (99, 22, "VH"), "Cheap": (90, 22, "L")}, award_method="lowest_bid")))
    binding, comparison = text.split("Each bid's value under BFPM, for comparison")
    assert re.findall(r"(\d) +(Dear|Cheap)", binding) == [("1", "Cheap"), ("2", "Dear")]
    assert "Clear: Cheap comes first" in binding
    assert "Would have won" not in comparison


def test_figures_are_rounded_as_the_tally_rounds_and_tell_the_bids_apart(run):
    totals = {"A": [(50.125, 34)], "B": [(50, 30)]}
    saved(scored(totals))
    for text in (run("tally", "tender.json"), run("documents", "summary", "tender.json")):
        assert "84.13" in text
        assert "84.12" not in text
    saved(scored({"A": [(50, 30)], "B": [(50, 30)]}, "price_per_point", prices={"A": 9.6, "B": 9.68}))
    assert set(re.findall(r"0\.1\d+", run("documents", "debrief", "tender.json", "--bidder", "B"))) == {
        "0.120",
        "0.121",
    }


def test_lots_are_awarded_written_up_and_verified_from_any_files(run):
    north, south = (Path(__file__).parent / "inputs" / f"lot-{name}.json" for name in ("north", "south"))
    run("template", "south.csv", "--from", south)
    files, rules = [north, "south.csv"], ["--max-lots", "1", "--allocation", "best-combination"]
    assert "3,820,000" in run("lots", *files, *rules)
    assert "Verified" in run("verify", saved(run("lots", *files, *rules, "--json"), "lots.json"), *files)
    summary = ["documents", "summary", *files, "--lot", "Lot 1 North"]
    assert "Passed over: Alder Paving has rank 1" in run(*summary, *rules)
    assert "as for the award" in run(*summary, *rules[:2], code=2)
    unpriced = saved(changed(json.loads(south.read_text()), "bids/1/price", None), "unpriced.json")
    assert "unpriced.json (bids[1].price)" in run("lots", north, unpriced, code=3)


def test_verify_says_whether_a_score_moved_once_the_prices_were_open(run):
    opened = scored({"A": [(50, 30)], "B": [(45, 30)]}, "price_per_point")
    sealed = saved(opened | {"bids": [{"bidder": "A"}, {"bidder": "B"}], "prices_sealed": True}, "sealed.json")
    quality = saved(run("documents", "record", sealed, "--json"), "quality.json")
    assert "in every word" in run("verify", quality, sealed)
    assert "no score has moved" in run("verify", quality, saved(opened))
    assert "has changed since" in run("verify", quality, saved(changed(opened, "members/0/scores/B/team", 31)), code=1)
