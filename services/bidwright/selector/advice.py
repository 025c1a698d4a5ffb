"""What the owner could change, and which blank is most worth filling."""

from typing import Any

import numpy as np

from bidwright.schemas.selector import NextQuestion, SelectorCard, Support
from bidwright.selector.features import COLUMNS, Array, encode_all
from bidwright.selector.model import Model
from bidwright.selector.questionnaire import ACTIONS, MODEL_INPUTS, QUESTIONS, Answers
from bidwright.selector.scoring import SLOPE

MAX_ADVICE = 5
MIN_GAIN = 0.1

# Row 0 is the project as it is; each later row has one answer changed.
_CHANGES = encode_all([{}, *({question: answer} for question, answer in ACTIONS)])
_UNCHANGED = np.isnan(_CHANGES)


def what_if_rows(row: list[float]) -> Array:
    return np.where(_UNCHANGED, row, _CHANGES)


class Adviser:
    def __init__(self, model: Model) -> None:
        self._options = [
            {
                "question": question,
                "label": QUESTIONS[question].label,
                "suggested": answer,
                "action": action,
                "support": _support(model.card, question),
            }
            for (question, answer), action in ACTIONS.items()
        ]
        # How far an answer should move each criterion's score, in squared points, counting doubt about its effect.
        swings = (model.effects**2 + model.variances) * model.spread * SLOPE[:, None] ** 2
        self._swings = swings @ np.array([[column.question == it.id for it in MODEL_INPUTS] for column in COLUMNS])
        self._questions = [NextQuestion(question=it.id, label=it.label) for it in MODEL_INPUTS]

    def advise(self, answers: Answers, totals: list[float]) -> list[dict[str, Any]]:
        """The best change of each answered question, from the scores of the what-if rows."""
        score, *changed = totals
        advice: dict[str, dict[str, Any]] = {}
        for index in sorted(range(len(changed)), key=changed.__getitem__, reverse=True):
            option, gain = self._options[index], changed[index] - score
            if gain < MIN_GAIN or len(advice) == MAX_ADVICE:
                break
            question = str(option["question"])
            if (current := answers.get(question)) is not None and question not in advice:
                current = current if isinstance(current, str) else int(current)
                advice[question] = {**option, "current": current, "score": changed[index], "gain": gain}
        return list(advice.values())

    def next_question(self, blanks: list[int], weights: Array) -> NextQuestion:
        """`blanks` are places in MODEL_INPUTS."""
        worth = ((weights * weights) @ self._swings).tolist()
        return self._questions[max(blanks, key=worth.__getitem__)]


def _support(card: SelectorCard, question: str) -> Support:
    if any(driver.question == question for driver in card.drivers):
        return "recorded-outcomes"
    sources = [effect.source for effect in card.effects if effect.question == question]
    return "design-choice" if all(source.startswith("design choice") for source in sources) else "published-evidence"
