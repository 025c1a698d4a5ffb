"""What "Load an example" loads: one made-up station, seen by each of the three decisions."""

from collections.abc import Mapping

from bidwright.schemas.contractors.example import example_tender
from bidwright.schemas.duration import EstimateRequest, Project
from bidwright.schemas.selector import AssessRequest

NAME = "Transit station (made up)"

tender = example_tender


def assessment() -> AssessRequest:
    return AssessRequest(
        answers={
            "budget_usd": 6_500_000,
            "planned_months": 40,
            "scope_definition": 4,
            "schedule_definition": 4,
            "budget_definition": 4,
            "complexity": 3,
            "repetition": 3,
            "site_knowledge": 4,
            "third_party_agreements": 2,
            "schedule_urgency": "essential",
            "innovation_room": "concept",
            "environmental_clearance": "complete",
            "land_access": "secured",
            "agency_experience": 3,
            "agency_staffing": 3,
            "decision_speed": 4,
            "stakeholder_agreement": 4,
            "design_freedom": 4,
            "performance_requirements": 4,
            "legal_authority": "yes",
            "funding": "committed",
            "design_control": "yes",
            "bonding_and_insurance": "available",
            "builder_availability": 4,
            "builder_experience": 4,
            "prequalification": 4,
            "selection_method": "best-value",
            "contract_type": "lump-sum",
            "risk_allocation": 4,
        }
    )


def is_the_example(answers: Mapping[str, object]) -> bool:
    """Nearly all of its answers are there, as in a blank questionnaire or in an earlier release's example."""
    example = assessment().answers
    return sum(answers.get(question) == answer for question, answer in example.items()) > 0.9 * len(example)


def estimate() -> EstimateRequest:
    station = Project(
        id=NAME,
        inputs={
            "work_type": "new_construction",
            "building_use": "other",
            "structure": "concrete",
            "zoning": "commercial",
            "district": "文山區",
            "buildings": 1,
            "floors_above": 14,
            "basements": 3,
            "height_m": 49.5,
            "footprint_m2": 820,
            "site_m2": 1500,
            "dwellings": 70,
            "parking_spaces": 80,
            "cost_twd": 199_000_000,
        },
        deadlines_days=[1461],
    )
    return EstimateRequest(model="taipei-buildings", projects=[station])
