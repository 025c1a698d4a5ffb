"""Encodes answers as the networks' input columns. A blank is NaN, and zero is a middling answer."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidwright.schemas.selector import Question
from bidwright.selector.questionnaire import MODEL_INPUTS, RATINGS, Answers

Array = NDArray[np.float64]


@dataclass(frozen=True)
class LogScale:
    """Encodes a number as its logarithm to the base `step`, relative to `middle`. It is indexed like a dict."""

    middle: float
    step: int

    def __getitem__(self, answer: Any) -> float:
        return math.nan if answer is None else math.log(answer / self.middle, self.step)


@dataclass(frozen=True)
class Column:
    """One input of the networks. A question with named choices has a column for each choice but the first."""

    key: str
    question: str
    change: str
    """What a rise of one in this column means."""
    values: dict[Any, float] | LogScale
    variance: float
    """Among projects in general, before any is recorded."""
    ends: tuple[float, float]
    """The lowest and highest value to be expected."""


# With no records, a number is expected to have this variance, and to lie within this many steps of the middle.
_NUMBER_VARIANCE = 0.5
_NUMBER_STEPS = 2
_NUMBERS = {"budget_usd": LogScale(10_000_000, 10), "planned_months": LogScale(20, 2)}


def _columns(question: Question) -> Iterator[Column]:
    """The columns of one question: a log-scaled number, a centred rating, or centred one-hot columns."""
    name, choices = question.id, question.choices
    if choices is None:
        scale, ends = _NUMBERS[name], (-_NUMBER_STEPS, _NUMBER_STEPS)
        yield Column(name, name, f"{scale.step} times as much", scale, _NUMBER_VARIANCE, ends)
    elif choices == RATINGS:
        # From -0.5 to 0.5, so that an effect is that of the whole scale.
        yield _choice_column(name, name, "from 1 to 5", {rating: (rating - 3) / 4 for rating in RATINGS})
    else:
        for option in choices[1:]:
            values = {choice: (choice == option) - 1 / len(choices) for choice in choices}
            yield _choice_column(f"{name}={option}", name, f"from {choices[0]} to {option}", values)


def _choice_column(key: str, question: str, change: str, values: dict[Any, float]) -> Column:
    levels = list(values.values())
    return Column(key, question, change, {**values, None: math.nan}, float(np.var(levels)), (min(levels), max(levels)))


COLUMNS = [column for question in MODEL_INPUTS for column in _columns(question)]
_LOOKUPS = [(column.question, column.values) for column in COLUMNS]


def encode(answers: Answers) -> list[float]:
    """One project's answers as a row of COLUMNS."""
    return [values[answers.get(question)] for question, values in _LOOKUPS]


def encode_all(projects: Iterable[Answers]) -> Array:
    """Several projects' answers as a matrix, a row for each."""
    return np.array([encode(answers) for answers in projects]).reshape(-1, len(COLUMNS))
