import pytest

from benchmarks.simulated_agency import Agency
from bidwright.schemas.selector import SelectorOutcomes
from bidwright.selector import views
from tests.support.views import agreed_text


@pytest.mark.parametrize("name", ["suitable", "cannot-tell", "unsuitable"])
def test_every_rendering_of_an_assessment_has_its_reason_findings_and_advice(service, assess, example, name):
    service.record(SelectorOutcomes(projects=Agency.unlike_the_prior(0).finish(3)))
    result = assess(**example(name))
    text = agreed_text(views.assessment(result))
    said = [result.verdict_basis.reason, result.benchmark.message]
    said += [it.message for it in result.findings] + [it.action for it in result.advice]
    assert [words for words in said if words not in text] == []


def test_the_card_and_the_records_are_drawn_alike_everywhere(service):
    batch = SelectorOutcomes(projects=Agency.unlike_the_prior(0).finish(3))
    service.record(batch)
    card = agreed_text(views.card(service.model()))
    assert all(words in card for words in ("no project yet", "Since it was trained", "−16.00", "108 buildings"))
    assert "simulated-003" in agreed_text(views.records(batch))
