import pytest

from bidwright.duration.intake.factors import FACTORS
from bidwright.duration.intake.screening import read_kept, read_survey, sample_size, screen
from bidwright.duration.sheets.templates import survey_template
from bidwright.duration.views.training_data import screening_view
from bidwright.presentation import workbook
from bidwright.schemas.screening import ScreeningRequest
from tests.support.views import agreed_text
from tests.tables.support import csv_sheets, reread, the_fault


def test_289_people_need_196():
    assert [sample_size(population) for population in (289, 1, None)] == [196, 1, 601]


def test_a_factor_is_kept_from_a_mean_of_three():
    answers = {"low": [1, 2, 2, 3], "even": [2, 3, 3, 4], "high": [5, 5, 5, None], "once": [None, None, None, 2]}
    result = screen(ScreeningRequest(answers=answers, population=289))
    assert result.kept == ["high", "even"]
    p_values = {factor.factor: factor.p_value for factor in result.factors}
    assert p_values == {"high": 1, "even": pytest.approx(0.5), "low": pytest.approx(0.0459, abs=1e-4), "once": None}
    assert (result.respondents, result.findings[0].code) == (4, "sample_too_small")
    assert "needs 196" in agreed_text(screening_view(result))


def test_a_survey_may_hold_words_gaps_and_other_questions():
    content = "Our survey\nRespondent,Role,Cost,Doors,Doors\n1,planner,Severe,2,1\n2,owner,4 - High,,very low effect\n"
    parsed = read_survey(csv_sheets(content))
    assert parsed.request.answers == {"Cost": [5, 4], "Doors": [2, None], "Doors (2)": [1, 1]}
    assert parsed.notes == ["t.csv: not used: Role."]


def test_a_rating_off_the_scale_is_shown_at_its_cell():
    assert "row 4, column B (doors)" in the_fault(read_survey, csv_sheets("cost,doors\n1,2\n3,4\n5,6\n"))


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_the_kept_list_is_read_from_the_screenings_own_sheet(suffix):
    result = screen(read_survey(reread(survey_template())).request)
    assert read_kept(reread(workbook.sheets(screening_view(result)), suffix)) == result.kept
    assert set(result.kept) == {factor.field.label for factor in FACTORS if factor.planning}
