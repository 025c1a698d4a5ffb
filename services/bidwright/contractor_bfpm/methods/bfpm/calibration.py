"""Fit rho and Prelec's alpha and beta to members' certainty equivalents.

A member who finds `certain` as good as a gamble has u(certain) = w(p) u(best) + (1 - w(p)) u(worst), with u from
Eq. 18 and w from Eq. 2. The unknowns are alpha, the chance at which w crosses the diagonal, and each criterion's
curvature (high - low) / rho. In those terms the valid range of Eq. 15c is a box.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from bidwright.contractor_bfpm.arrays import Floats, Indices
from bidwright.contractor_bfpm.methods.bfpm.curves import Prelec, Utility
from bidwright.contractor_bfpm.tender.faults import Fault, refuse
from bidwright.contractor_bfpm.tender.rule_checks import parameter_faults
from bidwright.contractor_bfpm.tender.rules import FULL_MARKS, beta_fixing, resolve
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.figures import listed
from bidwright.schemas.contractors import CRITERIA, CalibrationRequest, CalibrationResponse, Constants, Parameters
from bidwright.schemas.contractors.calibration import CalibrationFinding
from bidwright.schemas.contractors.rules import UtilityOverride

ALPHA_RANGE = (0.05, 0.99)
MOST_CURVATURE = 25  # half of what a tender accepts, so that a rounded rho is still valid
STRAIGHT_RHO = 1000  # the largest that a tender accepts. Its curve is all but straight
POOR_FIT = 0.1  # of a gamble's range
LEAST_RESIDUAL = 0.005  # people round their answers, so no fit is trusted to be closer
LOOSE_ERROR = 0.1  # a standard error of alpha, or of the fixed point, above which it is poorly determined
# The fit can have several minima, so it starts from each pair of these alphas and curvatures.
_STARTS = (0.4, 0.8), (-2, 2, 8)
_TINY = 1e-9  # keeps a divisor from zero


class Gambles:
    """The members' answers, as arrays that each run over them."""

    def __init__(self, request: CalibrationRequest) -> None:
        rows = sorted(
            (CRITERIA.index(each.criterion), each.probability, each.best_pct, each.worst_pct, each.certain_pct)
            for each in request.answers
        )
        columns: Floats = np.array(rows).T
        self.criteria, self.chance = columns[0].astype(np.intp), columns[1]
        self.best, self.worst, self.certain = columns[2:] / 100

    def residuals(self, prior: Prelec, rho: Floats) -> Floats:
        """Predicted less stated, as a share of the gamble's range.

        An exponential utility has the same shape everywhere, so it can be scaled to the ends of each gamble.
        """
        predicted = Utility(self.worst, self.best, rho[self.criteria]).inverse(FULL_MARKS * prior(self.chance))
        misses: Floats = (predicted - self.certain) / (self.best - self.worst)
        return misses


def calibrate(request: CalibrationRequest) -> CalibrationResponse:
    """The `parameters` that describe the committee best, within the range that a tender may use."""
    constants = resolve(request.parameters)
    refuse([*parameter_faults(request.parameters), *_faults(request, constants)])
    gambles, curves = Gambles(request), Utility.of(constants)
    asked, span = np.unique(gambles.criteria), curves.high - curves.low

    def attitudes(unknowns: Floats) -> tuple[Prelec, Floats]:
        rho, curvature = curves.rho.copy(), unknowns[2:]
        rho[asked] = np.copysign(span[asked] / np.maximum(np.abs(curvature), _TINY), curvature)
        return Prelec(unknowns[0], beta_fixing(unknowns[1], unknowns[0])), rho

    def residuals(unknowns: Floats) -> Floats:
        return gambles.residuals(*attitudes(unknowns))

    margin = np.array([0.001, -0.001])  # keeps the rounded beta valid
    box = np.array([ALPHA_RANGE, constants.joints + margin, *[(-MOST_CURVATURE, MOST_CURVATURE)] * len(asked)]).T
    starts = (np.array([alpha, box[:, 1].mean(), *[bend] * len(asked)]) for alpha, bend in product(*_STARTS))
    fits = (least_squares(residuals, start, bounds=box, method="dogbox", x_scale="jac", ftol=None) for start in starts)
    fit = min(fits, key=lambda each: each.cost)

    alpha, rho = round(float(fit.x[0]), 3), np.clip(attitudes(fit.x)[1], -STRAIGHT_RHO, STRAIGHT_RHO)
    utility = dict(request.parameters.utility)
    for column in asked:
        stated = utility.get(CRITERIA[column], UtilityOverride())
        utility[CRITERIA[column]] = stated.model_copy(update={"rho": float(f"{rho[column]:.4g}")})
    changes = {"alpha": alpha, "beta": round(beta_fixing(fit.x[1], alpha), 5), "utility": utility}
    parameters = request.parameters.model_copy(update=changes)
    error, names = _error(gambles, parameters), ["alpha", "beta", *(f"rho of {CRITERIA[column]}" for column in asked)]
    return CalibrationResponse(
        parameters=parameters,
        answers=len(request.answers),
        error=error,
        error_before=_error(gambles, request.parameters),
        findings=[*_coverage(asked, error), *_precision(names, fit)],
    )


def _faults(request: CalibrationRequest, constants: Constants) -> Iterator[Fault]:
    for index, answer in enumerate(request.answers):
        path, curve = f"answers[{index}]", constants.utility[answer.criterion]
        low, high = round(100 * curve.low, 9), round(100 * curve.high, 9)
        if answer.best_pct - answer.worst_pct < 0.01:
            yield f"{path}.best_pct", say("gamble_reversed")
        elif not answer.worst_pct <= answer.certain_pct <= answer.best_pct:
            yield f"{path}.certain_pct", say("certain_outside_gamble")
        elif answer.worst_pct < low or answer.best_pct > high:
            field = "worst_pct" if answer.worst_pct < low else "best_pct"
            yield f"{path}.{field}", say("gamble_off_scale", criterion=answer.criterion, low=low, high=high)
    questions = {(each.criterion, each.probability, each.best_pct, each.worst_pct) for each in request.answers}
    needed = 3 + len({question[0] for question in questions})
    if len(questions) < needed or len({question[1] for question in questions}) < 3:
        yield "answers", say("too_few_gambles", needed=needed)


def _rms(residuals: Floats) -> float:
    return float(np.sqrt(np.mean(residuals**2)))


def _error(gambles: Gambles, parameters: Parameters) -> float:
    constants = resolve(parameters)
    return _rms(gambles.residuals(Prelec(constants.alpha, constants.beta), Utility.of(constants).rho))


def _coverage(asked: Indices, error: float) -> Iterator[CalibrationFinding]:
    for column, criterion in enumerate(CRITERIA):
        if column not in asked:
            yield CalibrationFinding.of(say("not_asked", criterion=criterion), criterion)
    if error > POOR_FIT:
        yield CalibrationFinding.of(say("poor_fit", error=error))


def _precision(names: list[str], fit: OptimizeResult) -> Iterator[CalibrationFinding]:
    for name, pressed in zip(names, fit.active_mask, strict=True):
        if pressed:
            yield CalibrationFinding.of(say("at_limit", name=name), name)
    fitted, jacobian, count = fit.x, fit.jac, len(fit.fun)
    noise = max(_rms(fit.fun) * np.sqrt(count / (count - len(fitted))), LEAST_RESIDUAL)
    errors = noise * np.sqrt(np.abs(np.linalg.inv(jacobian.T @ jacobian + 1e-12 * np.eye(len(fitted))).diagonal()))
    tolerated = np.array([LOOSE_ERROR, LOOSE_ERROR, *np.maximum(1, np.abs(fitted[2:]) / 2)])
    if loose := [name for name, wide in zip(names, errors > tolerated, strict=True) if wide]:
        yield CalibrationFinding.of(say("poorly_determined", names=listed(loose)))
