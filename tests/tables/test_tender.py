from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidwright.contractor_bfpm import rank, tally, views
from bidwright.contractor_bfpm.named_rules import example_tender
from bidwright.contractor_bfpm.sheets.calibration import calibration_sheets, read_calibration
from bidwright.contractor_bfpm.sheets.tender import member_sheets, read_tender, tender_sheets
from bidwright.presentation import workbook
from bidwright.schemas.contractors import CalibrationRequest, RankRequest, TallyRequest, Tender
from bidwright.tables.cells import text
from bidwright.tables.reader import read_file
from tests.support.processes import ROOT
from tests.tables.support import csv_sheets, faults, reread, the_fault, xlsx

EXAMPLES = ["transit-station", "transit-station-votes", "transit-station-bids", "i-35w", "library-made-up"]
EXAMPLES += ["footbridge-points-made-up", "school-roofs-made-up"]
FIXTURES = Path(__file__).parent / "fixtures"
SMALL = """setting,value
budget,100
planned_months,24
weights.duration,40%
weights.cost,30%
weights.quality,30%

bidder,price,months,success duration,success cost,excluded
Acme,96,24,76%,0.7,no
Bolt,95,22,60%,0.6,

criterion,factor,label,weight
quality,Q1,Workmanship,1

member,expert
Ann,yes
Bo,no
"""


def example(name, schema=RankRequest):
    return schema.model_validate_json((ROOT / "examples" / f"{name}.json").read_bytes())


def merged(*returned, tender=SMALL):
    files = [csv_sheets(tender, "tender.csv"), *(csv_sheets(each, f"{n}.csv") for n, each in enumerate(returned, 1))]
    return read_tender([sheet for sheets in files for sheet in sheets])


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_saved_tender_reads_back_equal(name, suffix):
    parsed = read_tender(reread(tender_sheets(example(name)), suffix))
    assert (parsed.request, parsed.notes) == (example(name), [])


def test_a_tender_can_be_saved_before_it_has_bids():
    rules = Tender(budget=5, weights={"duration": 1, "cost": 0, "quality": 1 / 3}, members=[{"id": "M"}])
    assert read_tender(reread(tender_sheets(rules)), Tender).request == rules


AWKWARD = [
    "A",
    "a",
    "007",
    "1,5",
    "NA",
    "-",
    "=1+1",
    "Total",
    "Price",
    "Member",
    "Importance",
    "Description",
    "#1",
    "營造",
]
names = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=40).map(
    text
)
amounts = st.floats(0.01, 1e5)


@st.composite
def tenders(draw):
    bidders, members, items = (draw(st.lists(names, min_size=1, max_size=3, unique=True)) for _ in range(3))
    terms = st.sampled_from(["VL", "F", "HVH"])

    def by_bidder(subjects, values):
        return draw(
            st.dictionaries(st.sampled_from(bidders), st.dictionaries(st.sampled_from(subjects), values, min_size=1))
        )

    return RankRequest(
        title=draw(names),
        budget=draw(amounts),
        reference_bidder=bidders[0],
        parameters={"joints": [0.2, draw(st.floats(0.3, 0.9))], "utility": {"cost": {"low": -draw(st.floats(0, 1))}}},
        tally={"items": [{"id": item, "points": draw(amounts)} for item in items]},
        bids=[
            {"bidder": name, "price": draw(amounts), "excluded": draw(st.sampled_from([None, "Late.\nSee file"]))}
            for name in bidders
        ],
        members=[
            {
                "id": name,
                "expert": draw(st.none() | st.booleans()),
                "importance": draw(st.dictionaries(st.just("cost"), st.lists(terms, min_size=3, max_size=3))),
                "ratings": by_bidder(["DF1", "QF5"], terms),
                "differences": by_bidder(["cost", "quality"], st.sampled_from(["I", "VH"])),
                "scores": by_bidder(items, amounts),
            }
            for name in members
        ],
    )


@settings(max_examples=60)
@given(tenders(), st.sampled_from([".xlsx", ".csv"]))
def test_any_tender_reads_back_equal(tender, suffix):
    assert read_tender(reread(tender_sheets(tender), suffix)).request == tender


def test_a_workbook_of_the_first_release_still_opens():
    saved = read_tender(read_file(FIXTURES / "tender-0.1.xlsx")).request
    assert saved == RankRequest.model_validate_json((FIXTURES / "tender-0.1.json").read_bytes())


def test_members_files_are_merged_into_the_blank_workbook():
    whole = RankRequest.model_validate(example_tender().model_dump())
    blank = whole.model_copy(
        update={"members": [m.model_copy(update={"ratings": {}, "importance": {}}) for m in whole.members]}
    )
    returned = [
        sheet for n, m in enumerate(whole.members) for sheet in reread(member_sheets(whole, m.id), name=f"m{n}")
    ]
    assert read_tender(returned[::-1] + reread(tender_sheets(blank))).request == whole


def test_a_members_file_shows_no_price_and_no_other_member():
    tender = example("library-made-up")
    cells = {
        cell for sheet in reread(member_sheets(tender, tender.members[0].id)) for row in sheet.rows for cell in row
    }
    assert tender.bids[0].bidder in cells
    assert cells.isdisjoint([*(bid.price for bid in tender.bids), *(member.id for member in tender.members[1:])])


def test_terms_and_names_may_be_typed_in_any_way():
    tender = merged("Member;Factor;ACME;bolt\nann;q1;vh;Fair to High\nBo;Q1; Very high ;\n").request
    assert [m.ratings for m in tender.members] == [{"Acme": {"Q1": "VH"}, "Bolt": {"Q1": "FH"}}, {"Acme": {"Q1": "VH"}}]
    assert tender.weights == {"duration": 0.4, "cost": 0.3, "quality": 0.3}
    assert (tender.bids[0].success, tender.bids[0].excluded) == ({"duration": 0.76, "cost": 0.7}, None)


@pytest.mark.parametrize("word", ["無", "否", "Not excluded", "nil"])
def test_a_word_for_no_is_no_reason_to_exclude_a_bid(word):
    sheet = "member,factor,Acme\nAnn,Q1,H\n"
    assert merged(sheet, tender=SMALL.replace("0.7,no", f"0.7,{word}")).request.bids[0].excluded is None


def test_faults_in_all_files_are_named_at_once():
    found = faults(
        merged,
        "member,factor,Acme,Bolts\nAnn,Q1,good,H\n,Q9,H,H\n",
        "member,factor,Acme\nAnne,Q1,H\n",
        "a,b\n1,2\n",
        tender=SMALL.replace("Bolt,95", "Bolt,-95").replace("budget", "budjet"),
    )
    assert set(found) == {
        "tender.csv, row 2, column B (budjet)",
        "tender.csv, row 10, column B (price)",
        "1.csv, row 2, column C (Acme)",
        "1.csv, column D (Bolts)",
        "1.csv, row 3, column B (factor)",
        "2.csv, row 2",
        "3.csv",
    }
    assert "Did you mean 'Ann'" in found["2.csv, row 2"]


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (["member,factor,Acme\nAnn,Q1,H\n", "member,factor,Acme\nAnn,Q1,L\n"], "Another sheet of this member gives H"),
        (["member,factor,Acme\nAnn,Q1,H\n,Q1,L\n"], "here twice"),
        ([SMALL.replace("Bolt,95", "Bolt,59")], "differs from the one in tender.csv"),
        (["member,factor,importance\nAnn,CF1,\n,CF2,H\n"], "CF1 needs a term"),
        (
            [
                xlsx(
                    One=[["member", "factor", "Acme"], ["Ann", "Q1", "H"]],
                    Two=[["member", "factor", "Bolt"], ["Ann", "Q1", "H"]],
                )
            ],
            "already has the sheet",
        ),
    ],
    ids=range(5),
)
def test_sheets_that_contradict_each_other_are_refused(returned, cause):
    assert cause in the_fault(merged, *returned)


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("0.7,no", "0.7,yes", "reason in words"), ("cost,30%", "cost,30", "Write all alike")]
)
def test_a_cell_that_could_change_the_award_unnoticed_is_refused(old, new, cause):
    assert cause in next(iter(faults(merged, tender=SMALL.replace(old, new)).values()))


def test_rules_under_a_broken_header_are_not_passed_over():
    content = xlsx(Tender=[["setting", "amount"], ["pass_mark", 500]], Bids=[["bidder", "price"], ["A", 1]])
    assert "sheet 'Tender': This was not understood" in the_fault(read_tender, csv_sheets(content))


def test_the_services_complaint_is_shown_at_its_cell():
    parsed = merged("member,factor,Acme,Bolt\nAnn,Q1,H,H\nBo,Q1,H,H\n", tender=SMALL.replace("Bolt,95", "Bolt,95000"))

    def rank_it():
        with parsed.located():
            rank(parsed.request)

    assert the_fault(rank_it).startswith("tender.csv, row 10, column B (price)")


def test_a_ranking_is_written_with_the_binding_result_first():
    result = rank(example("transit-station-bids").model_copy(update={"robustness": True}))
    header, first, *_ = reread(workbook.sheets(views.ranking(result)))[0].rows
    best = dict(zip(header, first, strict=True))
    assert (best["bidder"], best["winner"], round(best["value"], 2), best["lowest_bid_rank"]) == ("A", "yes", 597.74, 4)
    assert best["bfpm_chance_of_first_place"] == result.robustness.first_place["A"]


def test_a_tally_is_written_best_first():
    result = tally(example("i-35w", TallyRequest))
    rows = reread(workbook.sheets(views.tally(result)), ".csv")[0].rows
    assert [row[1] for row in rows] == ["bidder", *(bid.bidder for bid in result.bids)]


def test_the_calibration_template_holds_its_example():
    request = example("calibration-simulated", CalibrationRequest)
    assert read_calibration(reread(calibration_sheets(request))).request.answers == request.answers


@pytest.mark.parametrize("schema", [Tender, RankRequest])
def test_a_members_file_alone_asks_for_the_tender(schema):
    returned = reread(member_sheets(example("library-made-up"), "M1"))
    assert "Give the tender's workbook together" in the_fault(read_tender, returned, schema)


def test_a_file_of_another_kind_is_told_what_a_tender_has():
    assert "'bidder' and 'price'" in the_fault(read_tender, csv_sheets("id,cost\nA,5\n"), Tender)


@pytest.mark.parametrize(("name", "may"), [("library-made-up", True), ("footbridge-points-made-up", False)])
def test_only_a_member_who_rates_is_told_that_a_cell_may_stay_empty(name, may):
    _, help_page = reread(member_sheets(example(name), "M1"))
    assert ("Empty cells" in [row[0] for row in help_page.rows]) == may


def test_an_unreadable_price_hides_no_other_fault_but_an_unreadable_rule_brings_no_echo():
    twice = SMALL.replace("Bolt,95", "Acme,95")
    found = " ".join(faults(merged, tender=twice.replace("Acme,96", "Acme,abc")).values())
    assert "'abc' is not a number" in found and "Duplicate name" in found
    assert "award_method" in the_fault(merged, tender=twice.replace("budget,100", "budget,100\naward_method,dice"))
