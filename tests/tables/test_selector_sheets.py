from pathlib import Path

import pytest

from bidwright.presentation import workbook
from bidwright.schemas.selector import AssessRequest, SelectorOutcomes
from bidwright.selector import sheets as selector
from bidwright.selector import views
from bidwright.selector.questionnaire import QUESTIONNAIRE
from bidwright.selector.service import SelectorService
from bidwright.tables.options import ReadOptions
from bidwright.tables.reader import read_file
from tests.support.processes import ROOT
from tests.tables.support import csv_sheets, faults, reread, the_fault

SUITABLE = AssessRequest.model_validate_json((ROOT / "examples" / "selector-suitable.json").read_bytes())
FINISHED = SelectorOutcomes.model_validate_json((ROOT / "examples" / "selector-outcomes-simulated.json").read_bytes())


def assessment(content):
    return selector.read_assessment(csv_sheets(content), QUESTIONNAIRE).request.model_dump()


@pytest.mark.parametrize(
    "priorities",
    [
        None,
        {"weights": {"conformance": 2, "budget_variance": 1}},
        {"comparisons": [{"a": "budget_variance", "b": "conformance", "ratio": 3}]},
    ],
)
def test_an_empty_template_gives_its_example_and_says_so(priorities):
    example = AssessRequest(answers=SUITABLE.answers, priorities=priorities)
    parsed = selector.read_assessment(reread(selector.assessment_template(QUESTIONNAIRE, example)), QUESTIONNAIRE)
    assert parsed.request == example
    assert "has not been filled in" in parsed.notes[0]


def test_one_answer_is_enough_to_put_the_example_aside():
    sheets = reread(selector.assessment_template(QUESTIONNAIRE, SUITABLE))
    section, label, _, *rest = row = next(row for row in sheets[0].rows if row[-1] == "complexity")
    sheets[0].rows[sheets[0].rows.index(row)] = (section, label, 2.0, *rest)
    assert selector.read_assessment(sheets, QUESTIONNAIRE).request.answers == {"complexity": 2}


def test_a_questionnaire_of_the_first_release_still_opens():
    sheets = read_file(Path(__file__).parent / "fixtures" / "questionnaire-0.1.xlsx", ReadOptions(sheet="Example"))
    answers = selector.read_assessment(sheets, QUESTIONNAIRE).request.answers
    assert answers == {"budget_usd": 12_000_000, "complexity": 2, "legal_authority": "yes"}


@pytest.mark.parametrize(
    "content",
    [
        'ID,Answer\nBudget USD,"$12,000,000"\ncomplexity,2.0\nlegal_authority,TRUE\nselection_method,Best value\n',
        "budget_usd;complexity;legal_authority;selection_method\n12 000 000;2 - Low;1;best-value\n",
    ],
)
def test_answers_may_run_down_or_across(content):
    answers = {"budget_usd": 12e6, "complexity": 2, "legal_authority": "yes", "selection_method": "best-value"}
    assert assessment(content) == {"answers": answers}


def test_a_comparison_may_be_a_fraction():
    (pair,) = assessment("id,answer\ncompare.conformance.budget_variance,1/3\n")["priorities"]["comparisons"]
    assert pair["ratio"] == 1 / 3


def test_bad_answers_and_unknown_questions_are_named_together():
    found = faults(assessment, "id,answer\ncomplexity,7\nbudget_us,5\n")
    assert "1, 2, 3, 4, 5" in found["t.csv, row 2, column B (complexity)"]
    assert "Did you mean 'budget_usd'" in found["t.csv, row 3, column B (budget_us)"]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_exported_outcomes_read_back_equal(suffix):
    sheets = reread(selector.outcomes_sheets(QUESTIONNAIRE, FINISHED.projects), suffix)
    assert selector.read_outcomes(sheets, QUESTIONNAIRE).request == FINISHED


def test_a_templates_example_is_never_recorded():
    sheets = reread(selector.outcomes_template(QUESTIONNAIRE, FINISHED))
    assert "Nothing is filled in" in the_fault(selector.read_outcomes, sheets, QUESTIONNAIRE)


def test_an_outcome_off_its_scale_is_shown_at_its_cell():
    sheets = csv_sheets("id,completed_on,conformance,schedule_growth_pct\nA,2020-01-01,5,12%\nB,2020-01-02,9,\n")
    assert the_fault(selector.read_outcomes, sheets, QUESTIONNAIRE).startswith("t.csv, row 3, column C (conformance)")


def test_an_assessment_as_csv_has_the_verdict_and_the_model(store):
    result = SelectorService(store).assess(SUITABLE)
    header, *rows = reread(workbook.sheets(views.assessment(result)), ".csv")[0].rows
    overall = dict(zip(header, rows[-1], strict=True))
    assert [row[0] for row in rows] == [*result.criteria, "overall"]
    assert (overall["verdict"], float(overall["score"]), overall["model_basis"]) == (
        "suitable",
        result.score,
        "published-evidence",
    )


def test_the_name_what_ifs_and_thresholds_survive_the_workbook():
    more = {"name": "Depot", "assumed": {"complexity": 5}, "size_thresholds": {"design_build_min_usd": 50e6}}
    request = AssessRequest.model_validate({"answers": SUITABLE.answers, **more})
    parsed = selector.read_assessment(reread(selector.assessment_template(QUESTIONNAIRE, request)), QUESTIONNAIRE)
    assert parsed.request == request
    assert assessment("id,complexity\nBridge 9,2\n") == {"name": "Bridge 9", "answers": {"complexity": 2}}
