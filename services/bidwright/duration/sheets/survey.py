"""A survey of what drives duration: a row for each respondent and a column for each factor, rated from 1 to 5."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bidwright.schemas.screening import RATING_WORDS, ScreeningRequest
from bidwright.tables.cells import is_gap, key
from bidwright.tables.column import Column, spellings
from bidwright.tables.parsed import Log, Parsed, Places, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import any_table, main_table

_WORDS = {word + tail: rating for rating, word in RATING_WORDS.items() for tail in ("", " effect")}
_AGREEMENT = dict(
    zip(["strongly disagree", "disagree", "neutral", "agree", "strongly agree"], RATING_WORDS, strict=True)
)
_RATINGS = spellings(RATING_WORDS, _WORDS | _AGREEMENT | {"exceptionally low": 1, "medium": 3, "very high": 5})
_RESPONDENT = re.compile(r"(respondent|response|participant|expert|member)?(id|no|number|name|#)?")


def read_survey(sheets: Sequence[Sheet], population: int | None = None) -> Parsed[ScreeningRequest]:
    """Columns that mostly hold something else, such as a respondent's role, are passed over with a note."""
    table = any_table(sheets, try_example=True)
    table = table.with_twins([f"{column.name} (2)" for column in table.columns])
    places = Places({"population": "--population", "body": table.sheet.place()})
    answers = {}
    for column in table.columns:
        if _RESPONDENT.fullmatch(key(column.name)):
            table.used.add(column)
        elif _holds_ratings(column) and table.find(column.name):
            answers[column.name] = column.choices(_RATINGS)
            places.single[f"answers.{column.name}"] = column.place()
    table.report_unused()
    if not answers:
        table.log.fault(table.sheet.place(), "No column holds ratings from 1 to 5.")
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
