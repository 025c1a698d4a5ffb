"""Fitting a committee's attitudes to risk."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from bidwright.contractor_bfpm import rank
from bidwright.contractor_bfpm.methods.bfpm import calibration
from bidwright.schemas.contractors import CalibrationRequest
from tests.contractors.tenders import changed, example, faults, found, subjects

SCALES = {"duration": (-50, 25), "cost": (-20, 30), "quality": (-30, 30)}


def calibrate(request):
    return calibration.calibrate(CalibrationRequest.model_validate(request))


def answers(alpha, beta, rhos, noise=0.0, members=1):
    """Simulated members whose attitudes are known."""
    draw, rows = random.Random(1), []
    for criterion, rho in rhos.items():
        for worst, best in [SCALES[criterion], (0, 10)] * members:
            for chance in (0.1, 0.3, 0.5, 0.7, 0.9):
                weight = math.exp(-beta * (-math.log(chance)) ** alpha)
                expected = weight * math.exp(-best / 100 / rho) + (1 - weight) * math.exp(-worst / 100 / rho)
                certain = -100 * rho * math.log(expected) + draw.gauss(0, noise * (best - worst))
                gamble = {"criterion": criterion, "probability": chance, "best_pct": best, "worst_pct": worst}
                rows.append(gamble | {"certain_pct": min(max(certain, worst), best)})
    return {"answers": rows}


tolerances = st.floats(0.06, 2) | st.floats(-2, -0.1)


@settings(max_examples=25)
@given(st.floats(0.3, 0.95), st.floats(0.22, 0.64), st.fixed_dictionaries(dict.fromkeys(SCALES, tolerances)))
def test_known_parameters_are_recovered(alpha, crossing, rhos):
    beta = (-math.log(crossing)) ** (1 - alpha)
    fitted = calibrate(answers(alpha, beta, rhos)).parameters
    assert (fitted.alpha, fitted.beta) == approx((alpha, beta), abs=0.002)
    assert {name: curve.rho for name, curve in fitted.utility.items()} == approx(rhos, rel=0.002)


def test_known_parameters_are_recovered_through_noise():
    rhos = {"duration": 0.3, "cost": 0.15, "quality": 0.45}
    result = calibrate(answers(0.7, 0.95, rhos, noise=0.03, members=7))
    assert (result.parameters.alpha, result.parameters.beta) == approx((0.7, 0.95), abs=0.03)
    assert {name: curve.rho for name, curve in result.parameters.utility.items()} == approx(rhos, rel=0.12)
    assert result.error < result.error_before and not result.findings


@pytest.mark.parametrize(("alpha", "beta"), [(1.4, 1), (1, 1), (0.6, 2), (0.6, 0.4), (0.01, 1)])
def test_attitudes_outside_the_valid_range_still_give_parameters_that_a_tender_accepts(alpha, beta):
    result = calibrate(answers(alpha, beta, {"cost": 0.25}))
    assert found(result, "at_limit")
    used = rank(example("transit-station-bids", parameters=result.parameters.model_dump())).parameters
    assert (used.alpha, used.utility["cost"].rho) == (result.parameters.alpha, result.parameters.utility["cost"].rho)


def test_a_committee_with_no_view_of_risk_gets_a_straight_line():
    assert abs(calibrate(answers(0.62, 0.97, {"cost": 1e5})).parameters.utility["cost"].rho) == 1000


def test_what_was_not_asked_is_kept_and_reported():
    stated = {"utility": {"cost": {"high": 0.4}, "quality": {"rho": 0.5}}}
    result = calibrate(answers(0.62, 0.97, {"cost": 0.2}) | {"parameters": stated})
    assert result.parameters.model_dump()["utility"] == {"cost": {"high": 0.4, "rho": 0.2}, "quality": {"rho": 0.5}}
    assert subjects(result, "not_asked") == ["duration", "quality"]


def test_scattered_answers_are_reported():
    result = calibrate(answers(0.62, 0.97, {"cost": 0.2}, noise=0.25))
    assert found(result, "poor_fit") and found(result, "poorly_determined")


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        ("answers/1/certain_pct", 31, "answers[1].certain_pct"),
        ("answers/1/best_pct", -20, "answers[1].best_pct"),
        ("answers/1/best_pct", 60, "answers[1].best_pct"),
        ("answers", answers(0.6, 1, {"cost": 0.2})["answers"][:3] * 5, "answers"),
    ],
)
def test_answers_that_cannot_be_fitted_are_refused(path, value, field):
    assert list(faults(changed(answers(0.6, 1, {"cost": 0.2}), path, value), calibrate)) == [field]
