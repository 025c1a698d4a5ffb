from datetime import date
from math import log

import pytest

from bidwright.duration.sheets.estimates import result_rows
from bidwright.duration.views.card import card
from bidwright.duration.views.estimates import estimates, in_brief
from bidwright.duration.views.training_data import records_view
from bidwright.presentation.html import report
from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.duration_card import CardFinding
from tests.duration.support import SCHOOL, request
from tests.support.views import agreed_text

REPORT = {"reported_on": date(2016, 1, 1), "percent_complete": 40}


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("progress", [None, REPORT])
def test_estimates_are_drawn_as_far_as_they_were_explained(service, explain, count, progress):
    project = {"inputs": SCHOOL, "deadlines_days": [1, 700, 36_000], "progress": progress}
    result = service.estimate(request(*[project] * count, explain=explain, confidence=[0.8]))
    text = agreed_text(estimates(result))
    assert report(estimates(result)).count("The distribution of the duration") == explain * count
    assert ("What moved the estimate" in text) == explain
    assert ("planned pace" in text or "usual rule" in text) == bool(progress)
    assert all(words in text for words in ("over 99%", "“works”", "The time to allow"))
    assert "missed" in text if progress else "under 1%" in text and "missed" not in text
    assert ("finish?" in text) == bool(progress)
    assert ("progress the change since" in text) == bool(explain and progress)
    assert ("each duration band" in text) == (count == 1 and not progress)


@pytest.mark.parametrize("count", [1, 3])
def test_every_output_says_that_a_stated_band_was_assumed(service, count):
    result = service.estimate(request(*[{"inputs": SCHOOL, "band": 3, "deadlines_days": [700]}] * count))
    assert "assuming band 3" in agreed_text(estimates(result))
    assert "assuming band 3" in in_brief(result).headline
    assert "every figure and chance assumes it" in result_rows(result)[0]["findings"]


def test_a_batch_names_the_projects_of_each_caution_once(service):
    odd = [{"id": name, "inputs": SCHOOL | {"use": "airport", "start_date": "2060-01-01"}} for name in "AB"]
    text = agreed_text(estimates(service.estimate(request(*odd, {"inputs": SCHOOL}))))
    assert (text.count("A and B: The model has not seen 'airport'"), text.count("A start more than")) == (1, 1)


def test_a_card_leads_with_a_grave_fault_and_draws_no_input_that_moves_nothing(service):
    shown = service.card("works").model_copy(deep=True)
    assert "matter most" in agreed_text(card(shown))
    shown.findings.append(CardFinding(code="biased", message="It runs short."))
    for factor in shown.evaluation.factors:
        factor.share_pct = 0
    text = agreed_text(card(shown))
    assert "matter most" not in text
    assert text.index("It runs short.") < text.index("Its estimates typically miss by")


def test_records_list_the_latest(service):
    text = agreed_text(records_view(service.recorded("works")))
    assert "200 projects are recorded under works" in text and text.count("finished") == 100


@pytest.mark.parametrize(
    ("months", "said"), [((21, 36.4, 72), "About 36 months"), ((4.6, 5.24, 5.9), "About 5.2 months")]
)
def test_a_sentence_is_no_finer_than_its_interval(service, months, said):
    result = service.estimate(request({"inputs": SCHOOL}))
    [only] = result.estimates
    only.low_days, only.days, only.high_days = (each * DAYS_PER_MONTH for each in months)
    assert in_brief(result).headline == said


def test_a_cards_headline_is_the_measure_that_chose_the_model(service):
    shown = service.card("works").model_copy(deep=True)
    shown.evaluation.overall.error, shown.evaluation.overall.mape_pct = log(1.6), 147
    assert "Its estimates typically miss by 60%" in agreed_text(card(shown))
