import json
import tomllib
from pathlib import Path

import pytest

from bidwright.presentation.blocks import Decision
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import METHOD_LABELS, METHODS
from bidwright.selector import views
from bidwright.selector.method.delivery import TABLE
from bidwright.selector.questionnaire import BLOCKERS, QUESTIONS, as_choice
from tests.support.processes import ROOT
from tests.support.views import agreed_text

CASES = tomllib.loads(Path(__file__).with_name("projects.toml").read_text(encoding="utf-8"))
RESURFACING, BRIDGE = (
    json.loads((ROOT / "tests" / "inputs" / f"{name}.json").read_bytes())["answers"]
    for name in ("resurfacing", "emergency-bridge")
)
NO_GAIN = {"schedule_urgency": "none", "innovation_room": "none", "complexity": 2}


def outcome(result):
    return result.verdict, result.methods.recommended


@pytest.mark.parametrize("name", CASES["projects"])
def test_varied_projects_get_the_method_that_the_guidance_would_pick(assess, name):
    project = CASES["projects"][name]
    assert outcome(assess(CASES["usual"] | project["answers"])) == (project["verdict"], project["method"] or None)


def test_a_small_designed_unhurried_job_is_unsuitable_however_well_it_scores(assess):
    result = assess(RESURFACING)
    assert outcome(result) == ("unsuitable", "design-bid-build")
    assert result.score > result.verdict_basis.design_bid_build_score
    assert all(words in result.verdict_basis.reason for words in ("gain nothing", "60% complete", "$2,000,000"))


def test_an_emergency_bridge_is_suitable_because_of_its_urgency_and_its_room_to_innovate(assess):
    result, without = assess(BRIDGE), assess(BRIDGE | NO_GAIN)
    assert (outcome(result), outcome(without)) == (("suitable", "design-build"), ("unsuitable", "design-bid-build"))
    assert all(words in result.verdict_basis.reason for words in ("meets the date", "room to innovate"))
    assert result.score == without.score


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ({"schedule_urgency": "essential"}, "suitable"),
        ({"innovation_room": "concept"}, "suitable"),
        ({"complexity": 4}, "suitable"),
        ({"schedule_urgency": "helpful", "complexity": 3}, "suitable"),
        ({"innovation_room": "details"}, "unsuitable"),
        ({"innovation_room": None}, "cannot-tell"),
        ({"innovation_room": None, "schedule_urgency": "essential"}, "suitable"),
        ({"schedule_urgency": "essential", "budget_usd": None}, "cannot-tell"),
        ({"schedule_urgency": "essential", "design_freedom": None}, "cannot-tell"),
        ({"budget_usd": None, "design_freedom": None}, "unsuitable"),
    ],
)
def test_it_takes_one_real_gain_or_two_modest_ones_and_a_blank_counts_only_if_it_could_decide(assess, gains, verdict):
    result = assess(CASES["usual"] | {"budget_usd": 30e6} | NO_GAIN | gains)
    assert result.verdict == verdict
    if verdict == "cannot-tell":
        assert result.methods.recommended is None
        assert all(QUESTIONS[name].label in result.verdict_basis.reason for name, it in gains.items() if it is None)


@pytest.mark.parametrize(
    ("answer", "method", "words"),
    [
        ({"builder_availability": 1}, "cm-gc", "cannot work while at most one design-build team"),
        ({"agency_staffing": 1}, "design-bid-build", "cannot work while nobody is assigned"),
    ],
)
def test_a_long_list_of_reasons_does_not_outvote_having_no_competition_or_no_staff(assess, answer, method, words):
    methods = assess(CASES["usual"] | {"budget_usd": 50e6, "schedule_urgency": "essential"} | answer).methods
    assert (methods.recommended, words in methods.reason) == (method, True)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (RESURFACING, "CM/GC is barred; design-build is barred."),
        (BRIDGE | NO_GAIN, "CM/GC would gain too little; design-build would gain too little."),
        (BRIDGE | {"design_freedom": 1}, "expected to miss the date"),
        (
            BRIDGE | {"scope_definition": 1, "stakeholder_agreement": 1, "prequalification": 1, "decision_speed": 1},
            "design-build is expected to go worse",
        ),
    ],
)
def test_the_justification_says_why_each_other_method_is_out(assess, answers, words):
    assert words in assess(answers).methods.reason


def test_an_open_verdict_names_what_is_still_to_confirm(assess):
    result = assess(BRIDGE | {"legal_authority": "unconfirmed"})
    assert outcome(result) == ("cannot-tell", None)
    assert QUESTIONS["legal_authority"].label in result.verdict_basis.reason


def test_a_clear_case_for_cm_gc_is_headed_so_whatever_the_verdict_on_design_build(assess):
    result = assess(CASES["usual"] | CASES["projects"]["Light rail through a city's unmapped utilities"]["answers"])
    assert result.verdict == "cannot-tell"
    headlines = [block.headline for block in views.assessment(result).blocks if isinstance(block, Decision)]
    assert headlines == [views.in_brief(result).headline] == ["CM/GC is recommended"]


@pytest.mark.parametrize(
    ("answers", "method", "words"),
    [
        ({}, "design-bid-build", QUESTIONS["schedule_urgency"].label),
        (BRIDGE | {"budget_usd": None}, "design-build", f"Answer “{QUESTIONS['budget_usd'].label}”."),
        (BRIDGE | {"legal_authority": "unconfirmed"}, "design-build", f"Confirm “{QUESTIONS['legal_authority'].label}"),
        (BRIDGE | {"prequalification": 1, "decision_speed": 1, "scope_definition": 3}, "design-build", "Prepare the"),
        (
            CASES["usual"] | CASES["projects"]["Airport concourse, well specified but partly directed"]["answers"],
            "cm-gc",
            "Choose design-build over CM/GC if this matters most: The scope is settled",
        ),
    ],
)
def test_without_a_recommendation_it_says_which_way_it_leans_and_what_would_decide_it(assess, answers, method, words):
    result = assess(answers)
    assert (result.methods.recommended, result.methods.leans_to) == (None, method)
    assert words in " ".join(result.methods.would_decide)
    text = agreed_text(views.assessment(result))
    assert all(each in text for each in (f"It leans to {METHOD_LABELS[method]}", *result.methods.would_decide))


def test_an_untrained_model_is_not_certain_that_a_well_prepared_project_ends_on_time(assess):
    result = assess(BRIDGE | {"scope_definition": 5}, priorities={"weights": {"schedule_variance": 1}})
    assert result.verdict == "suitable"
    assert result.verdict_basis.score_high - result.verdict_basis.score_low > 10


def test_the_agency_sets_the_size_thresholds(api):
    def assessed(**thresholds):
        return api.post("/v1/selector/assess", json={"answers": BRIDGE, "size_thresholds": thresholds}).json()

    result = assessed(design_build_min_usd=250e6)
    assert (result["verdict"], result["methods"]["recommended"]) == ("unsuitable", "cm-gc")
    usual, cm_gc, design_build = result["methods"]["options"]
    assert (set(usual), "barred" in cm_gc) == ({"method", "for", "against"}, False)
    assert "$250,000,000" in design_build["barred"]
    assert assessed(design_build_min_usd=234e6)["verdict"] == "suitable"
    assert assessed(design_build_min_usd=1e9, cm_gc_min_usd=1e9)["methods"]["recommended"] == "design-bid-build"


def test_every_rule_has_a_source_and_can_apply_and_every_blocker_bars_design_build():
    barring = set()
    for rule in TABLE:
        assert rule["source"]
        assert "[" not in rule["reason"] + rule["source"]
        assert {rule[method] for method in METHODS} <= {
            "",
            "gain",
            "modest gain",
            "for",
            "against",
            "last resort",
            "fails",
            "bars",
        }
        answers = [as_choice(answer) for answer in rule["answers"].split()]
        assert rule["question"] == "size" or set(answers) <= set(QUESTIONS[rule["question"]].choices)
        barring |= {(rule["question"], answer) for answer in answers if rule["design-build"] == "bars"}
    assert barring >= set(BLOCKERS)


def test_a_what_if_is_assessed_as_an_answer_but_marked_as_assumed(assess):
    result = assess(BRIDGE, name="I-35W <rebuild>", assumed={"scope_definition": 5, "stipend": "yes"})
    assert result.score == assess(BRIDGE | {"scope_definition": 5}).score
    assert (result.answers, result.assumed) == (BRIDGE, {"scope_definition": 5})
    view = views.assessment(result)
    text = agreed_text(view)
    assert view.subject == "I-35W <rebuild>"
    assert text.index("Assumed") < text.index("Design-build is recommended") < text.index("Suitable for design-build")
    assert "Assumed: 5: every requirement has an acceptance test" in text
    assert all(question.label in text for question in QUESTIONS.values())
    for option in result.methods.options:
        assert all(part in text for reason in option.for_ + option.against for part in reason[:-1].split(" ["))
    assert "assumed" not in agreed_text(views.assessment(assess(BRIDGE))).lower()


def test_a_bad_what_if_is_named(assess):
    with pytest.raises(InvalidInput) as refusal:
        assess({}, assumed={"complexity": 9})
    assert [error.field for error in refusal.value.errors] == ["assumed.complexity"]
