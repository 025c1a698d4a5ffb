import csv
from importlib.resources import files

import numpy as np

from bidwright.schemas.selector import CRITERIA
from bidwright.selector.method.features import COLUMNS, encode_all
from bidwright.selector.method.history import History
from bidwright.selector.model import Model
from bidwright.selector.questionnaire import ACTIONS, BLOCKERS, CAUTIONS, DOUBTS, QUESTIONS
from bidwright.selector.train import build
from bidwright.selector.training.fitting import Fit
from bidwright.store.registry import StoredModel

RELEASED = """budget_usd planned_months scope_definition schedule_definition budget_definition complexity repetition
site_knowledge third_party_agreements schedule_urgency innovation_room environmental_clearance land_access
agency_experience agency_staffing decision_speed stakeholder_agreement design_freedom performance_requirements
legal_authority funding design_control leadership_support builder_availability builder_experience price_stability
labour_and_materials bonding_and_insurance prequalification selection_method contract_type risk_allocation
proposal_time partnering stipend conflict_rules"""


def test_the_questionnaire_has_36_anchored_questions_and_25_are_model_inputs(api):
    sections = api.get("/v1/selector/questionnaire").json()["sections"]
    questions = [question for section in sections for question in section["questions"]]
    assert [section["id"] for section in sections] == ["project", "owner", "market", "relationship"]
    assert [question["id"] for question in questions] == RELEASED.split()
    assert (len(questions), sum(question["model_input"] for question in questions)) == (36, 25)
    assert [each["id"] for each in questions if each["kind"] == "number"] == ["budget_usd", "planned_months"]
    assert all(len(set(each["anchors"])) == len(each["choices"]) for each in questions if each["kind"] == "choice")


def test_every_other_question_feeds_a_caution_or_a_blocker():
    warnings = BLOCKERS | DOUBTS | CAUTIONS
    assert {question for question, _ in warnings} >= {it.id for it in QUESTIONS.values() if not it.model_input}
    assert all(answer in QUESTIONS[question].choices for question, answer in [*warnings, *ACTIONS])


def test_the_model_route_shows_each_row_of_the_prior_with_its_source(api):
    model = api.get("/v1/selector/model").json()
    assert (model["basis"], model["projects"], model["drivers"]) == ("published-evidence", 0, [])
    keys = [(key, criterion) for criterion in CRITERIA for key in ["baseline", *(column.key for column in COLUMNS)]]
    shown = dict(zip(keys, model["effects"], strict=True))
    shown |= {("levelling", effect["criterion"]): effect for effect in model["levelling"]}
    for row in csv.DictReader(files("bidwright.selector.method").joinpath("prior.csv").read_text("utf-8").splitlines()):
        if row["input"] != "any other":
            effect = shown[row["input"], row["criterion"]]
            assert (effect["effect"], effect["uncertainty"]) == (float(row["effect"]), float(row["uncertainty"]))
            assert effect["source"] == row["source"]
    assert all("design choice" in effect["source"] for effect in model["effects"])


def test_the_shipped_starter_is_what_the_prior_builds(service, store, example):
    shipped = store.registry.load("selector")
    rebuilt = StoredModel(shipped.info, build(History.of([])))
    answers = encode_all([{}, *(example(name)["answers"] for name in ("suitable", "cannot-tell", "unsuitable"))])
    assert rebuilt.bundle.card == shipped.bundle.card
    np.testing.assert_allclose(Model(shipped).intervals(answers), Model(rebuilt).intervals(answers))
    np.testing.assert_allclose(Model(shipped).intervals(answers)[0], Fit(History.of([])).networks.estimate(answers))
