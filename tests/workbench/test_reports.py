import json
import re
import subprocess
import sys
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tenders import point_tender, tender
from bidwright.contractor_bfpm import rank, tally
from bidwright.contractor_bfpm.service import write_up
from bidwright.schemas.appraisal import AppraisalResponse
from bidwright.schemas.contractors import RankRequest
from bidwright.schemas.duration import EstimateResponse
from bidwright.schemas.duration_card import ModelCard
from bidwright.schemas.selector import AssessResponse
from bidwright.workbench import geometry, reports, wording
from tests.support.processes import EXAMPLES


def example(name):
    return json.loads((EXAMPLES / f"{name}.json").read_bytes())


def words_of(html):
    assert not re.search(r"<(script|link rel=\"style|img)|https?://[^<]*\"|\bnan\b|\binf\b|None", html)
    return " ".join(unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", html, flags=re.DOTALL)).split())


def asked(stack, route, request, schema):
    return schema.model_validate_json(stack.post(route, json=request).raise_for_status().content)


def test_a_card_draws_no_input_that_moves_nothing(stack):
    card = stack.get("/v1/duration/models/taipei-buildings").text
    unmoved = re.sub(r'"share_pct":[^,}]+', '"share_pct":0', card)
    drawn = ["matter most" in reports.duration_card(ModelCard.model_validate_json(each)) for each in (card, unmoved)]
    assert drawn == [True, False]


def test_a_report_needs_no_web_framework():
    check = "import sys, bidwright.workbench.rendering; sys.exit(bool({'fastapi', 'starlette'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "headline"),
    [("suitable", "Suitable for design-build"), ("unsuitable", "Not suitable"), ("cannot-tell", "Cannot tell yet")],
)
def test_an_assessment_leads_with_its_verdict(stack, name, headline):
    result = asked(stack, "/v1/selector/assess", example(f"selector-{name}"), AssessResponse)
    text = words_of(reports.assessment(result))
    assert text.index(headline) < text.index(result.verdict_basis.reason) < text.index("The outcomes to expect")
    assert all(each.message in text for each in result.findings)
    assert all(each.action in text for each in result.advice)


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("projects", [1, 3])
def test_estimates_are_drawn_as_far_as_they_were_explained(stack, explain, projects):
    project = {"inputs": {"floors_above": 5}, "deadlines_days": [1, 700, 36_000], "band": 3}
    request = {"model": "taipei-buildings", "explain": explain, "projects": [project] * projects}
    html = reports.estimates(asked(stack, "/v1/duration/estimate", request, EstimateResponse))
    assert html.count("The distribution of the duration") == explain * projects
    assert ("What moved the estimate" in html) == explain
    assert "under 1%" in words_of(html)
    assert "taipei-buildings" in words_of(html)


def test_an_appraisal_holds_each_promise_against_the_model(stack):
    result = asked(stack, "/v1/appraisals", example("appraisal"), AppraisalResponse)
    text = words_of(reports.appraisal(result))
    assert result.schedule_check
    for check in result.schedule_check:
        chance = wording.chance(check.on_time_probability)
        assert re.search(rf"Promised by {check.bidder} {check.months:.1f} months, [\d,]+ days {chance}", text)


def test_a_close_call_is_said_first():
    text = words_of(reports.ranking(rank(example("transit-station") | {"robustness": True})))
    assert text.index("but it is close") < text.index("The binding result")


def test_firmness_under_bfpm_is_not_passed_off_as_that_of_another_method():
    result = rank(example("library-made-up") | {"award_method": "lowest_bid", "robustness": True})
    lead, _, rest = words_of(reports.ranking(result)).partition("The binding result")
    assert "The winner is Cedar" in lead
    assert result.robustness.statement not in lead
    assert "The chance of first place under BFPM, for comparison" in rest


def test_a_tally_shows_the_published_figures():
    result = tally(example("i-35w"))
    text = words_of(reports.tally(result))
    assert "The winner is Flatiron-Manson" in text
    assert "233,763,000 3,511,129.3" in text


def test_a_committees_score_is_the_same_figure_in_every_document():
    bids = [{"bidder": "A", "price": 96, "score": 82}, {"bidder": "B", "price": 91, "score": 79.25}]
    documents = write_up(RankRequest.model_validate({"award_method": "total_score", "bids": bids}), "B")
    for page in (
        reports.record(documents.record),
        reports.summary(documents.summary),
        reports.debrief(documents.debrief),
    ):
        assert " 91 79.25 " in words_of(page)


def test_each_document_tells_only_its_own_readers():
    documents = write_up(RankRequest.model_validate(example("library-made-up")), "Birch")
    record, summary = reports.record(documents.record), reports.summary(documents.summary)
    debrief = reports.debrief(documents.debrief)
    for secret in ("M4", "resamples", "Worked for a bidder"):
        assert secret in words_of(record)
        assert secret not in summary
        assert secret not in debrief
    assert "Member 01" in summary
    assert not re.search("Cedar|Damson|Elm|Member 0", debrief)
    assert "Alder (the winner)" in debrief


def same_twice():
    content = example("transit-station")
    return content | {"bids": [content["bids"][0] | {"bidder": name} for name in ("values", "a.b")]}


def ruinous():
    content = tender(3, 3)
    content["bids"][0] |= {"price": 400_000_000, "months": 200}
    return content


@pytest.mark.parametrize(
    "content",
    [
        tender(1, 1),
        tender(30, 10, 1),
        tender(3, 3) | {"pass_mark": 1000},
        same_twice(),
        ruinous(),
        point_tender(8, 9, 3),
        example("transit-station-votes"),
        example("footbridge-points-made-up") | {"pass_mark": 100},
    ],
)
def test_unusual_tenders_are_written_up_in_full(content):
    request = RankRequest.model_validate(content)
    documents = write_up(request, request.bids[0].bidder)
    record = words_of(reports.record(documents.record))
    assert documents.record.award.statement in record
    assert all(bid.bidder in record for bid in request.bids)
    assert documents.record.award.statement in words_of(reports.summary(documents.summary))
    assert documents.debrief.statement.removesuffix(".") in words_of(reports.debrief(documents.debrief))


def test_a_comparison_is_told_from_the_side_that_matters_more():
    told = [wording.preference(ratio, "time", "cost") for ratio in (10.44, 1, 0.33)]
    assert told == ["time, 10.4 times as much", "both equally", "cost, 3 times as much"]


def test_figures_round_half_up_and_keep_close_bids_apart():
    assert [wording.number(each, 1) for each in (0.25, -0.01, 1234.55)] == ["0.3", "0.0", "1,234.6"]
    assert wording.places_apart([528.881, 528.884, None]) == 3


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_a_scale_takes_in_every_value_with_a_few_ticks(values):
    scale = geometry.Scale.over(values)
    assert all(-0.01 <= scale.beyond(value) <= 100.01 for value in values)
    assert 2 <= len(scale.ticks) <= 8


def test_a_loss_is_stacked_left_of_zero():
    assert geometry.stack([3, -2, 4]) == [(0, 3), (0, -2), (3, 7)]
