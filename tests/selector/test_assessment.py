import json
import random
import statistics

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.simulated_agency import Agency
from bidwright.schemas.selector import CRITERIA, AssessRequest, SelectorOutcomes
from bidwright.selector.method.features import COLUMNS
from bidwright.selector.method.history import History
from bidwright.selector.questionnaire import BLOCKERS, DOUBTS, MODEL_INPUTS, QUESTIONS, RATINGS
from bidwright.selector.train import build

ANSWERS = st.fixed_dictionaries(
    {},
    optional={
        it.id: st.sampled_from(it.choices) if it.choices else st.floats(it.min, it.max) for it in QUESTIONS.values()
    },
)
WEIGHTS = st.dictionaries(st.sampled_from(CRITERIA), st.floats(0, 1e9)).filter(lambda given: any(given.values()))
one_service = settings(suppress_health_check=list(HealthCheck), max_examples=60)


def codes(result):
    return [finding.code for finding in result.findings]


def width(criterion):
    interval = criterion.percent or criterion
    return interval.high - interval.low


@pytest.mark.parametrize("verdict", ["suitable", "cannot-tell", "unsuitable"])
def test_with_no_records_three_examples_get_the_three_verdicts(api, example, verdict):
    result = api.post("/v1/selector/assess", json=example(verdict)).json()
    assert result["verdict"] == verdict
    assert "blocker" not in [finding["code"] for finding in result["findings"]]
    assert result["model"] == {"name": "selector", "version": 1, "basis": "published-evidence", "projects": 0}
    assert (result["benchmark"]["projects"], result["benchmark"]["criteria"]) == (0, {})


def test_a_blank_questionnaire_gets_the_baselines_and_no_verdict(assess):
    result = assess({})
    schedule, budget = result.criteria["schedule_variance"], result.criteria["budget_variance"]
    assert (schedule.percent.estimate, budget.percent.estimate) == pytest.approx((0.5, 0.9))
    assert (schedule.estimate, budget.estimate) == pytest.approx((0.5 / 2.5, 0.9 / 2.5))
    assert [each.design_bid_build for each in schedule.published] == [2.5, 4.4, 18.4]
    assert [each.design_bid_build for each in budget.published] == [1.9, 4.8, 5.1]
    assert (result.verdict, result.advice, result.next_question.question) == ("cannot-tell", [], "scope_definition")
    assert codes(result).count("possible_blocker") == 4


@pytest.mark.parametrize(("question", "answer"), BLOCKERS)
def test_a_blocker_overrules_a_good_score_and_is_listed_first(assess, example, question, answer):
    good = example("suitable")["answers"] | {"stipend": "no"}
    result = assess(good | {question: answer})
    assert (assess(good).verdict, result.verdict) == ("suitable", "unsuitable")
    assert (result.findings[0].code, result.findings[0].subject) == ("blocker", question)
    assert result.score == assess(good).score


@pytest.mark.parametrize(("question", "answer"), [*DOUBTS, *((question, None) for question, _ in BLOCKERS)])
def test_a_blocker_left_open_withholds_a_yes_but_not_a_no(assess, example, question, answer):
    result = assess(example("suitable")["answers"] | {question: answer})
    assert result.verdict == "cannot-tell"
    assert QUESTIONS[question].label in result.verdict_basis.reason
    assert (result.findings[0].code, result.findings[0].subject) == ("possible_blocker", question)
    assert assess(example("unsuitable")["answers"] | {question: answer}).verdict == "unsuitable"


@pytest.mark.parametrize(("rating", "verdict"), [(1, "unsuitable"), (3, "cannot-tell"), (5, "suitable")])
def test_poor_middling_and_good_answers_get_the_three_verdicts(assess, example, rating, verdict):
    ratings = {it.id: rating for it in MODEL_INPUTS if it.choices == RATINGS} | {"complexity": 6 - rating}
    result = assess(example("suitable")["answers"] | ratings)
    assert result.verdict == verdict


@pytest.mark.parametrize("question", ["scope_definition", "agency_staffing", "builder_availability"])
def test_a_grave_answer_is_not_lost_in_a_good_score(assess, example, question):
    found = assess(example("suitable")["answers"] | {question: 1}).findings
    assert [it.subject for it in found if it.code == "caution"] == [question]


@one_service
@given(ANSWERS, WEIGHTS)
def test_scores_follow_the_scales_and_the_verdict_follows_its_rule(assess, answers, weights):
    result = assess(answers, priorities={"weights": weights})
    ends = [(1, 6), (6, 1), (1, 6), (4, -4), (4, -4)]
    for found, (worst, best) in zip(result.criteria.values(), ends, strict=True):
        assert min(worst, best) <= found.low <= found.estimate <= found.high <= max(worst, best)
        assert found.score == pytest.approx(1 + 99 * (found.estimate - worst) / (best - worst))
    assert sum(result.weights.values()) == pytest.approx(1)
    assert result.score == pytest.approx(sum(result.weights[it] * result.criteria[it].score for it in CRITERIA))
    basis = result.verdict_basis
    bar = basis.design_bid_build_score
    assert 1 - 1e-9 <= basis.score_low <= result.score <= basis.score_high <= 100 + 1e-9
    if "blocker" in codes(result) or basis.score_high < bar:
        assert result.verdict == "unsuitable"
    if result.verdict == "suitable":
        assert basis.score_low > bar
        assert "possible_blocker" not in codes(result)
    assert (result.methods.recommended == "design-build") <= (result.verdict == "suitable")
    assert (result.methods.recommended == "design-bid-build") <= (result.verdict != "suitable")
    assert not any(it.barred for it in result.methods.options if it.method == result.methods.leans_to)
    assert result.methods.recommended == (None if result.methods.would_decide else result.methods.leans_to)


@one_service
@given(ANSWERS)
def test_each_piece_of_advice_scores_what_it_promises(assess, answers):
    result = assess(answers)
    gains = [advice.gain for advice in result.advice]
    assert gains == sorted(gains, reverse=True)
    assert len({advice.question for advice in result.advice}) == len(gains) <= 5
    for advice in result.advice:
        assert QUESTIONS[advice.question].owner_controls
        assert advice.current == answers[advice.question]
        assert assess(answers | {advice.question: advice.suggested}).score == pytest.approx(advice.score)
        assert advice.score - result.score == pytest.approx(advice.gain)
        assert advice.gain > 0


def test_advice_and_the_next_question_follow_the_priorities(assess):
    answers = {"scope_definition": 3, "prequalification": 1, "decision_speed": 1}
    burden = assess(answers, priorities={"weights": {"administrative_burden": 1}})
    assert [advice.question for advice in burden.advice] == ["prequalification", "scope_definition"]
    time = assess(answers | {"decision_speed": 3}, priorities={"weights": {"schedule_variance": 1}})
    assert (time.advice[0].question, time.advice[0].support) == ("scope_definition", "published-evidence")
    known = answers | {"selection_method": "best-value"}
    for criterion, question in ("schedule_variance", "complexity"), ("administrative_burden", "agency_experience"):
        assert assess(known, priorities={"weights": {criterion: 1}}).next_question.question == question


@pytest.mark.parametrize(
    ("answers", "criterion", "support"),
    [
        ({"scope_definition": 3}, "schedule_variance", "published-evidence"),
        ({"scope_definition": 3}, "administrative_burden", "design-choice"),
        ({"selection_method": "low-bid"}, "budget_variance", "published-evidence"),
        ({"contract_type": "cost-plus"}, "budget_variance", "design-choice"),
    ],
)
def test_advice_cites_studies_only_for_a_criterion_that_they_cover(assess, answers, criterion, support):
    [advice] = assess(answers, priorities={"weights": {criterion: 1}}).advice
    assert advice.support == support


@pytest.mark.slow
def test_advice_cites_the_records_only_for_a_change_that_they_favour(service, store, assess):
    agency = Agency.pure_noise(0)
    column = 1 + [it.key for it in COLUMNS].index("partnering")
    agency.effects[:, 0] = [3.5, 3.5, 3.5, 0, 0]
    agency.effects[[0, 3], column] = 0.6, 30
    store.registry.add("selector", build(History.of(agency.finish(104))), promote=True)
    assert [(it.criterion, it.question) for it in service.model().drivers] == [("schedule_variance", "partnering")]
    weights = {"overall_satisfaction": 1000, "schedule_variance": 1}
    [advice] = assess({"partnering": 1}, priorities={"weights": weights}).advice
    assert advice.support == "design-choice"

    agency.effects[3, column] = -30
    store.registry.add("selector", build(History.of(agency.finish(104))), promote=True)
    service.refresh()
    assert assess({"partnering": 1}).advice[0].support == "recorded-outcomes"


def test_every_blank_widens_the_intervals(assess, example):
    answers = example("suitable")["answers"]
    before = assess(answers)
    assert before.next_question is None
    for question in [it.id for it in QUESTIONS.values() if it.model_input]:
        answers[question] = None
        after = assess(answers)
        assert all(width(after.criteria[it]) > width(before.criteria[it]) for it in CRITERIA[-2:])
        assert answers[after.next_question.question] is None
        before = after


@one_service
@given(ANSWERS)
def test_the_prior_promises_no_project_an_early_or_a_cheap_finish(assess, answers):
    assert all(assess(answers).criteria[it].percent.estimate > 0 for it in CRITERIA[-2:])


def test_good_answers_approach_on_time_and_bad_ones_cost_more(assess):
    growth = [assess({"scope_definition": it}).criteria["schedule_variance"].percent.estimate for it in RATINGS]
    assert growth == sorted(growth, reverse=True)
    assert growth[-1] < 0.1
    assert growth[0] - growth[-1] == pytest.approx(16)


@pytest.mark.parametrize("count", [1, 6, 21])
def test_the_range_holds_the_scores_that_the_blanks_could_turn_into(assess, example, count):
    blanks = [it.id for it in MODEL_INPUTS if it.choices == RATINGS][:count]
    answers, draw = example("suitable")["answers"], random.Random(0)
    basis = assess(answers | dict.fromkeys(blanks)).verdict_basis
    filled = [assess(answers | {it: draw.choice(RATINGS) for it in blanks}).score for _ in range(300)]
    low, *_, high = statistics.quantiles(filled, n=10)
    assert low - 8 < basis.score_low < low < high < basis.score_high < high + 8


@one_service
@given(ANSWERS, ANSWERS, st.booleans())
def test_the_route_writes_exactly_what_the_schema_would(service, example, answers, assumed, compared):
    if not service.recorded():
        service.record(SelectorOutcomes(projects=Agency.unlike_the_prior(0).finish(3)))
    more = {"name": "Depot", "assumed": assumed, "priorities": example("cannot-tell")["priorities"]} if compared else {}
    request = AssessRequest.model_validate({"answers": answers, **more})
    assert json.loads(service.assess_as_reply(request).body) == json.loads(service.assess(request).model_dump_json())


def test_an_extraordinary_size_is_flagged(assess):
    assert "outside_experience" in codes(assess({"budget_usd": 2e10}))
    assert "outside_experience" not in codes(assess({"budget_usd": 2e7}))


@pytest.mark.parametrize(
    ("answer", "field", "says"),
    [
        ('"scope_definiton": 3', "scope_definiton", "Did you mean 'scope_definition'"),
        ('"scope_definition": 6', "scope_definition", "1, 2, 3, 4, 5"),
        ('"scope_definition": 2.5', "scope_definition", "1, 2, 3, 4, 5"),
        ('"scope_definition": true', "scope_definition", "finite number"),
        ('"selection_method": 1', "selection_method", "best-value"),
        ('"budget_usd": 0', "budget_usd", "from 1,000"),
        ('"budget_usd": "NaN"', "budget_usd", "Give a number"),
        ('"budget_usd": NaN', "budget_usd", "finite number"),
        ('"budget_usd": 1e999', "budget_usd", "finite number"),
        ('"budget_usd": 1' + "0" * 400, "budget_usd", "Give a number"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_answer_is_named(api, answer, field, says):
    body = '{"answers": {' + answer + "}}"
    reply = api.post("/v1/selector/assess", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 422
    [error] = reply.json()["errors"]
    assert error["field"] == f"answers.{field}"
    assert says in error["message"]


def test_a_version_is_chosen_by_number_and_an_unknown_one_is_not_found(api):
    assert api.get("/v1/selector/model", params={"version": 1}).json()["version"] == 1
    assert api.get("/v1/selector/model", params={"version": 9}).status_code == 404
    assert api.post("/v1/selector/assess", json={"answers": {}, "version": 9}).status_code == 404
