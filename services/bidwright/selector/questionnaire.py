"""The questions, what each answer sets off, and the check of a project's answers."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from bidwright.schemas.errors import FieldError, suggestion
from bidwright.schemas.selector import Question, Questionnaire, Section
from bidwright.selector.wording import say

RATINGS = [1, 2, 3, 4, 5]

Answers = Mapping[str, int | float | str | None]


def _question(entry: dict[str, Any]) -> Question:
    stated = {key: value for key, value in entry.items() if key in Question.model_fields}
    kind = {"kind": "choice", "choices": RATINGS} if "anchors" in entry else {"kind": "number"}
    return Question.model_validate({"model_input": True, "owner_controls": "actions" in entry, **kind, **stated})


_SECTIONS = tomllib.loads(files(__package__).joinpath("questionnaire.toml").read_text(encoding="utf-8"))["sections"]
_ENTRIES = [entry for section in _SECTIONS for entry in section["questions"]]

QUESTIONNAIRE = Questionnaire(
    sections=[Section(**{**section, "questions": list(map(_question, section["questions"]))}) for section in _SECTIONS]
)
QUESTIONS = {question.id: question for question in QUESTIONNAIRE.questions}
MODEL_INPUTS = [question for question in QUESTIONS.values() if question.model_input]


def as_choice(text: str) -> int | str:
    """A choice as it is read from a file: an int if it is a rating, and otherwise the text."""
    return int(text) if text.isdigit() else text


def _texts(kind: str) -> dict[tuple[str, Any], str]:
    """The sentences under one key of questionnaire.toml, such as `blockers`, by question and answer."""
    return {
        (entry["id"], as_choice(choice)): text for entry in _ENTRIES for choice, text in entry.get(kind, {}).items()
    }


ACTIONS = _texts("actions")
BLOCKERS = _texts("blockers")
DOUBTS = _texts("doubts")
CAUTIONS = _texts("cautions")

_CHOICES = frozenset((question.id, choice) for question in QUESTIONS.values() for choice in question.choices or ())


def faults(answers: Answers, path: str = "answers") -> list[FieldError]:
    """Everything that is wrong with a project's answers."""
    return [
        FieldError.at(f"{path}.{name[:200]}", message)
        for name, answer in answers.items()
        if (name, answer) not in _CHOICES and (message := _fault(name, answer))
    ]


def normalise_answers(answers: Answers) -> dict[str, int | float | str]:
    """Drop the blanks and write whole numbers as ints, so that 4.0 in place of 4 is not stored as a correction."""
    given = ((name, answer) for name in QUESTIONS if (answer := answers.get(name)) is not None)
    return {name: int(answer) if isinstance(answer, float) and answer % 1 == 0 else answer for name, answer in given}


def _fault(name: str, answer: float | str | None) -> str | None:
    question = QUESTIONS.get(name)
    if question is None:
        return say("unknown_question", hint=suggestion(name, QUESTIONS))
    if answer is None:
        return None
    if question.min is None or question.max is None:
        return say("answer_not_a_choice", choices=", ".join(map(repr, question.choices or ())))
    if isinstance(answer, str) or not question.min <= answer <= question.max:
        return say("answer_out_of_range", least=question.min, most=question.max, unit=question.unit)
    return None
