"""Members' own files, and the tables that people paste into a tender."""

import re
from pathlib import Path

import pytest

from bidwright.contractor_bfpm import rank
from bidwright.contractor_bfpm.sheets.tender import member_sheets, read_tender, split_lots, tender_sheets
from bidwright.schemas.contractors import RankRequest
from bidwright.tables.reader import read_file
from tests.contractors.tenders import changed, found, scored
from tests.tables.support import csv_sheets, faults, reread, the_fault

INPUTS = Path(__file__).parent / "inputs"
NORTH = scored({"A": [(50, 30)], "B": [(45, 30)]}) | {"title": "North", "budget": 1000}
UNSCORED = changed(NORTH, "members/0/scores", None)


def workbook(tender, suffix=".xlsx"):
    return reread(tender_sheets(RankRequest(**tender)), suffix, name="tender")


def own_file(tender, suffix=".xlsx"):
    return reread(member_sheets(RankRequest(**tender), "M1"), suffix, name="M1")


def ranked(*files):
    parsed = read_tender([sheet for sheets in files for sheet in sheets])
    with parsed.located():
        return rank(parsed.request)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_members_file_shows_its_tender_and_opens_after_other_changes(suffix):
    sheets = own_file(NORTH, suffix)
    result = ranked(workbook(changed(UNSCORED, "bids/0/price", 900) | {"estimate": 950, "pass_mark": 10}), sheets)
    assert sheets[0].rows[0][0] == "For the tender: North"
    assert (result.winner, found(result, "file_not_matched")) == ("A", [])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("title", "South", "made for the tender 'North', not for 'South'"),
        ("title", None, "made for the tender 'North'"),
        ("budget", 2000, "another budget"),
        ("tally/items/0/points", 70, "have changed"),
        ("tally/items/0/scale", 100, "have changed"),
        ("tally/items/0/label", "Safety", "have changed"),
        ("tally/items/1", None, "have changed"),
    ],
)
def test_a_members_file_is_refused_by_another_tender_or_other_items(path, value, words):
    assert words in the_fault(ranked, workbook(changed(UNSCORED, path, value)), own_file(NORTH))


def test_without_titles_the_budget_tells_tenders_apart_and_no_match_is_claimed():
    untitled, sheets = changed(UNSCORED, "title", None), own_file(changed(NORTH, "title", None))
    assert found(ranked(workbook(untitled), sheets), "file_not_matched")
    assert "another budget" in the_fault(ranked, workbook(untitled | {"budget": 1200}), sheets)


def test_after_a_budget_is_corrected_the_refusal_gives_the_code_that_opens_the_file():
    corrected, sheet = workbook(UNSCORED | {"budget": 2000}), own_file(NORTH)[0]
    code = re.search(r"put (\w+) after the dash", the_fault(ranked, corrected, [sheet]))[1]
    lines = f"{sheet.rows[0][0]}\n{re.sub('-[0-9a-f]{4}', f'-{code}', sheet.rows[1][0])}\n\n"
    result = ranked(corrected, csv_sheets(f"{lines}member,item,A,B\nM1,design,50,45\n,team,30,30\n"))
    assert (result.winner, found(result, "file_not_matched")) == ("A", [])


def test_a_bid_that_a_member_left_blank_is_reported_in_that_members_file():
    places = faults(ranked, workbook(UNSCORED), own_file(changed(NORTH, "members/0/scores/B", None)))
    assert {place.partition(",")[0] for place in places} == {"M1.xlsx"}


def test_files_of_an_earlier_release_open_and_the_result_says_that_they_were_not_matched():
    parsed = read_tender([sheet for file in (INPUTS / "wrong-tender").iterdir() for sheet in read_file(file)])
    result = rank(parsed.request)
    assert "Ann, Mei and Raj name no tender" in found(result, "file_not_matched")[0].message
    assert result.input_digest == rank(parsed.request.model_copy(update={"unmatched_files": []})).input_digest
    assert found(ranked(reread(tender_sheets(parsed.request))), "file_not_matched")


def test_among_lots_a_members_file_joins_the_one_that_it_names():
    south = changed(NORTH, "members/0/scores/B/team", 40) | {"title": "South"}
    files = [own_file(south), workbook(UNSCORED), workbook(UNSCORED | {"title": "South"}), own_file(NORTH)]
    assert [ranked(sheets).winner for sheets in split_lots(files)] == ["A", "B"]
    assert "not among these lots" in the_fault(split_lots, files[:2])


def test_a_file_with_only_reasons_adds_them_to_the_scores():
    reasons = own_file(changed(UNSCORED, "members/0/reasons/A/team", "A strong site manager."))
    [member] = read_tender(workbook(NORTH) + reasons).request.members
    assert (member.scores, member.reasons) == (NORTH["members"][0]["scores"], {"A": {"team": "A strong site manager."}})


@pytest.mark.parametrize("row", ["Total,,,,80,75", ",TOTAL,,,1,2", ",score,Total:,,80,", ",,,My total (of 100),80,76"])
def test_a_members_own_total_is_passed_over(row):
    sheet = f"member,entry,subject,description,A,B\nM1,score,design,,50,45\n{row}\n,score,team,,30,30\n{row}\n"
    assert [bid.value for bid in ranked(workbook(UNSCORED), csv_sheets(sheet)).bids] == [80, 75]


@pytest.mark.parametrize("cell", ["COI", "Conflict of interest", "recused"])
def test_a_conflict_typed_in_place_of_a_score_leads_to_withdrawal(cell):
    sheet = csv_sheets(f"member,item,A,B\nM1,design,50,{cell}\n,team,30,30\n")
    assert "withdraws from the whole tender" in " ".join(faults(ranked, workbook(UNSCORED), sheet).values())


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_workbook_keeps_every_field_of_a_procedure(suffix):
    tender = NORTH | {"prices_sealed": True, "shortlist": 1, "shortlist_tie": "draw"}
    tender |= {"lot_rules": {"max_lots_per_bidder": 2, "allocation": "best-combination"}}
    tender |= {"names_checked": ["consensus.reasons.A, Ltd.team", "bids.B.excluded"]}
    for path, value in {
        "tally/items/0/scale": 5,
        "members/0/items": ["team", "design"],
        "bids/0/won_draw": True,
    }.items():
        tender = changed(tender, path, value)
    assert read_tender(workbook(tender, suffix)).request == RankRequest(**tender)


def test_a_specialist_is_asked_only_for_their_own_marks():
    tender = changed(changed(UNSCORED, "members/0/items", ["team"]), "tally/items/1/scale", 5)
    cells = {cell for row in own_file(tender)[0].rows for cell in row}
    assert "team (a mark from 0 to 5)" in cells and "design" not in cells


def test_a_specialists_items_may_be_typed_on_one_line():
    sheets = csv_sheets('bidder,price\nA,1\n\nitem,points\ndesign,6\nteam,4\n\nmember,items\nM1,"Design, team"\n')
    assert read_tender(sheets).request.members[0].items == ["design", "team"]


def test_an_estimate_among_the_bids_is_named_at_its_row():
    fault = the_fault(ranked, read_file(INPUTS / "estimate-among-bids.csv"))
    assert fault.startswith("estimate-among-bids.csv, row 8") and "setting estimate" in fault


@pytest.mark.parametrize("header", ["Bidder,Total Price", "Contractor,Bid Amount (USD)", "Tenderer,Price"])
def test_a_bid_tabs_own_headers_are_read(header):
    content = (INPUTS / "total-price-header.csv").read_text().replace("Bidder,Total Price", header)
    assert ranked(csv_sheets(content)).winner == "Alder Ltd"


def test_two_columns_that_could_be_the_price_are_not_guessed_between():
    assert "could be the price" in the_fault(ranked, csv_sheets("Bidder,Base Bid,Total Bid\nA,1,3\nB,2,2\n"))


def test_a_member_with_a_long_name_in_rare_characters_gets_a_sheet():
    tender = changed(NORTH, "members/0/id", "𠮷田 of the Department of Public Works")
    assert read_tender(workbook(tender)).request == RankRequest(**tender)
