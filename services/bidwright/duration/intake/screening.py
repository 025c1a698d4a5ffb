"""The paper's screening of factors: reads a Likert survey, and keeps the factors that it rates highly enough."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from statistics import fmean, stdev

from scipy.special import stdtr

from bidwright.duration.wording import say
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.screening import (
    RATING_WORDS,
    ScreenedFactor,
    ScreeningFinding,
    ScreeningRequest,
    ScreeningResult,
)
from bidwright.tables.cells import is_gap, key
from bidwright.tables.column import Column, spellings
from bidwright.tables.parsed import Log, Parsed, Places, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import any_table, main_table

MODERATE = 3
_Z, _MARGIN, _SIGNIFICANCE, _FEW = 1.96, 0.04, 0.05, 30

_WORDS = {word + tail: rating for rating, word in RATING_WORDS.items() for tail in ("", " effect")}
_AGREEMENT = dict(
    zip(["strongly disagree", "disagree", "neutral", "agree", "strongly agree"], RATING_WORDS, strict=True)
)
_RATINGS = spellings(RATING_WORDS, _WORDS | _AGREEMENT | {"exceptionally low": 1, "medium": 3, "very high": 5})
_RESPONDENT = re.compile(r"(respondent|response|participant|expert|member)?(id|no|number|name|#)?")


def screen(request: ScreeningRequest) -> ScreeningResult:
    """Keep each factor whose mean rating is at least 3, and say whether enough people answered."""
    factors = sorted((_screen_one(*each) for each in request.answers.items()), key=lambda factor: -factor.mean)
    respondents = sum(any(row) for row in zip_longest(*request.answers.values()))
    if request.population and request.population < respondents:
        raise InvalidInput.at("population", say("population_too_small", respondents=respondents))
    needed = sample_size(request.population)
    return ScreeningResult(
        respondents=respondents,
        population=request.population,
        respondents_needed=needed,
        factors=factors,
        kept=[factor.factor for factor in factors if factor.kept],
        findings=list(_findings(factors, respondents, needed, request.population)),
    )


def sample_size(population: int | None) -> int:
    """How many respondents give a margin of 4% at 95% confidence.

    m = Z² p (1 - p) / e² with p = 1/2, and for a finite population n = m / (1 + (m - 1) / N).
    """
    unlimited = _Z**2 * 0.25 / _MARGIN**2
    return math.ceil(round(unlimited / (1 + (unlimited - 1) / population), 9) if population else unlimited)


def _screen_one(name: str, answers: list[int | None]) -> ScreenedFactor:
    """One factor's mean rating, with a t-test of H0: mean >= 3 against H1: mean < 3."""
    ratings = [rating for rating in answers if rating is not None]
    if not ratings:
        raise InvalidInput.at(f"answers.{name}", say("factor_not_rated"))
    count, mean = len(ratings), fmean(ratings)
    deviation = stdev(ratings) if count > 1 else None
    p_value = None if deviation is None else float(mean >= MODERATE)
    if deviation:
        p_value = float(stdtr(count - 1, (mean - MODERATE) * math.sqrt(count) / deviation))
    return ScreenedFactor(
        factor=name, answers=count, mean=mean, deviation=deviation, p_value=p_value, kept=mean >= MODERATE
    )


def _findings(
    factors: list[ScreenedFactor], respondents: int, needed: int, population: int | None
) -> Iterator[ScreeningFinding]:
    if respondents < needed:
        code = "sample_too_small" if population else "population_unknown"
        yield ScreeningFinding.of(say(code, respondents=respondents, population=population, needed=needed))
    if few := sum(factor.answers < _FEW for factor in factors):
        yield ScreeningFinding.of(say("few_answers", factors=few, least=_FEW))
    for each in factors:
        if not each.kept and each.p_value is not None and each.p_value >= _SIGNIFICANCE:
            yield ScreeningFinding.of(say("close_call", factor=each.factor, mean=each.mean), each.factor)


def read_survey(sheets: Sequence[Sheet], population: int | None = None) -> Parsed[ScreeningRequest]:
    """Read a row for each respondent and a column for each factor, rated from 1 to 5.

    Columns that mostly hold something else, such as a respondent's role, are passed over with a note.
    """
    table = any_table(sheets, try_example=True)
    table = table.with_twins([f"{column.name} (2)" for column in table.columns])
    places = Places({"population": "population", "body": table.sheet.place()})
    answers = {}
    for column in table.columns:
        if _RESPONDENT.fullmatch(key(column.name)):
            table.used.add(column)
        elif _holds_ratings(column) and table.find(column.name):
            answers[column.name] = column.choices(_RATINGS)
            places.single[f"answers.{column.name}"] = column.place()
    table.report_unused()
    if not answers:
        table.log.fault(table.sheet.place(), say("no_ratings"))
    return build(ScreeningRequest, {"answers": answers, "population": population}, places, table.log)


def _holds_ratings(column: Column) -> bool:
    ratings = sum(rating is not None for rating in replace(column, log=Log()).choices(_RATINGS))
    return ratings > 0.6 * sum(not is_gap(cell) for cell in column.cells)


def read_kept(sheets: Sequence[Sheet]) -> list[str]:
    """The factors marked as kept in a screening's sheet, or all in a plain list under the header `factor`."""
    sheets = [sheet for sheet in sheets if sheet.name == "Factors"] or sheets
    table = main_table(sheets, ["factor", "kept"], "a column 'factor'", try_example=False)
    names, marks = table.require("factor").texts(), table.find("kept")
    kept = marks.flags() if marks else [True] * len(names)
    table.log.raise_faults()
    return [name for name, is_kept in zip(names, kept, strict=True) if name and is_kept]
