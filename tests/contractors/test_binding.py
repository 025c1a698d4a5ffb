"""Nothing but the published rules decides the award, and nothing else can be taken for it."""

import pytest

from bidwright.contractor_bfpm import rank, service, tally, views
from bidwright.schemas.contractors import RankRequest, RulesRequest
from bidwright.workbench import reports
from tests.contractors.tenders import changed, faults, rated, scored

BIDS = {"A": (99, 22, "VH"), "B": (90, 22, "L")}


def with_both_sheets(method):
    """The ratings favour A unanimously. The points favour B, and the members differ on A."""
    tender, points = rated(BIDS, members=2), scored({"A": [(50, 30), (20, 10)], "B": [(55, 35), (55, 35)]})
    members = [one | other for one, other in zip(tender["members"], points["members"], strict=True)]
    return tender | {"award_method": method, "tally": points["tally"], "members": members}


@pytest.mark.parametrize("method", ["lowest_bid", "mcdm", "total_score", "rank_sum"])
def test_firmness_is_that_of_the_method_that_binds(method):
    advice = rank(with_both_sheets(method) | {"robustness": True}).robustness
    assert (advice.verdict, advice.first_place) == ("clear", {"B": 1, "A": 0})
    assert [each.bidder for each in advice.winning_prices] == ["A"]


def test_a_tally_that_does_not_bind_says_so_wherever_it_is_quoted():
    statement = tally(with_both_sheets("bfpm")).award.statement
    assert statement == "For comparison only, since BFPM binds: B wins by total score."


def test_no_sheet_or_report_of_a_comparison_names_a_winner():
    count = tally(with_both_sheets("bfpm"))
    assert "winner" not in views.tally(count).data[0].header
    assert "The winner is" not in reports.tally(count)


@pytest.mark.parametrize(("method", "disputed"), [("bfpm", []), ("total_score", ["A"])])
def test_the_summary_reports_differences_only_on_the_sheets_that_it_shows(method, disputed):
    assert service.write_up(RankRequest(**with_both_sheets(method))).summary.marked_differences == disputed


@pytest.mark.parametrize("answer", ["no", "No.", " ", "-", "N/A", "否", "yes"])
def test_an_answer_that_is_no_reason_removes_nobody(answer):
    tender = changed(changed(rated(BIDS, members=2), "bids/0/excluded", answer), "members/1/withdrawn", answer)
    assert list(faults(tender)) == ["bids[0].excluded", "members[1].withdrawn"]


def test_a_tally_of_ratings_points_to_rank():
    assert "rank the bids" in faults(rated(BIDS), tally)["award_method"]


def test_a_tender_by_points_runs_no_curve_of_bfpm(monkeypatch):
    monkeypatch.delattr("bidwright.contractor_bfpm.methods.bfpm.curves.Prelec")
    monkeypatch.delattr("bidwright.contractor_bfpm.tender.rule_checks.beta_fixing")
    tender = scored({"A": [(50, 30), (20, 10)], "B": [(55, 35), (55, 35)]})
    assert service.write_up(RankRequest(**tender), "A").record.award.winner == "B"
    assert service.publish(RulesRequest(**tender)).consequences.statements
