"""The paper's screening of factors by a Likert survey."""

import math
from itertools import zip_longest
from statistics import fmean, stdev

from scipy.special import stdtr

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.screening import ScreenedFactor, ScreeningFinding, ScreeningRequest, ScreeningResult

MODERATE = 3
_Z, _MARGIN, _SIGNIFICANCE, _FEW = 1.96, 0.04, 0.05, 30


def screen(request: ScreeningRequest) -> ScreeningResult:
    """Keep each factor whose mean rating is at least 3, and say whether enough people answered."""
    factors = sorted((_screen_one(*each) for each in request.answers.items()), key=lambda factor: -factor.mean)
    respondents = sum(any(row) for row in zip_longest(*request.answers.values()))
    if request.population and request.population < respondents:
        raise InvalidInput.at("population", f"It cannot be less than the {respondents} people who answered.")
    needed = sample_size(request.population)
    return ScreeningResult(
        respondents=respondents,
        population=request.population,
        respondents_needed=needed,
        factors=factors,
        kept=[factor.factor for factor in factors if factor.kept],
        findings=_sample_findings(respondents, needed, request.population) + _factor_findings(factors),
    )


def sample_size(population: int | None) -> int:
    """m = Z² p (1 - p) / e² with p = 1/2, and for a finite population n = m / (1 + (m - 1) / N)."""
    unlimited = _Z**2 * 0.25 / _MARGIN**2
    return math.ceil(round(unlimited / (1 + (unlimited - 1) / population), 9) if population else unlimited)


def _screen_one(name: str, answers: list[int | None]) -> ScreenedFactor:
    """The test of H0: mean >= 3 against H1: mean < 3."""
    ratings = [rating for rating in answers if rating is not None]
    if not ratings:
        raise InvalidInput.at(f"answers.{name}", "Nobody rated this factor.")
    count, mean = len(ratings), fmean(ratings)
    deviation = stdev(ratings) if count > 1 else None
    p_value: float | None
    if deviation:
        p_value = float(stdtr(count - 1, (mean - MODERATE) * math.sqrt(count) / deviation))
    else:
        p_value = None if deviation is None else float(mean >= MODERATE)
    return ScreenedFactor(
        factor=name, answers=count, mean=mean, deviation=deviation, p_value=p_value, kept=mean >= MODERATE
    )


def _sample_findings(respondents: int, needed: int, population: int | None) -> list[ScreeningFinding]:
    if respondents >= needed:
        return []
    if population:
        message = f"{respondents} people answered, and a population of {population} needs {needed}."
        return [ScreeningFinding(code="sample_too_small", message=message)]
    message = (
        f"{respondents} people answered, and a large population needs {needed}. A small one needs fewer: "
        "give --population, the number of people who could have answered."
    )
    return [ScreeningFinding(code="population_unknown", message=message)]


def _factor_findings(factors: list[ScreenedFactor]) -> list[ScreeningFinding]:
    findings = []
    if few := sum(factor.answers < _FEW for factor in factors):
        message = f"{few} of the factors have fewer than {_FEW} ratings, so their p-values are rough."
        findings.append(ScreeningFinding(code="few_answers", message=message))
    for factor in factors:
        if not factor.kept and factor.p_value is not None and factor.p_value >= _SIGNIFICANCE:
            message = f"'{factor.factor}' is dropped at {factor.mean:.2f}, which could be under 3 by chance alone."
            findings.append(ScreeningFinding(code="close_call", message=message, subject=factor.factor))
    return findings
