"""Advice: the changes of answer that would raise the score most, and the blank most worth filling in."""

from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from bidwright.schemas.selector import CRITERIA, Support
from bidwright.selector.method.features import COLUMNS, Array, encode_all
from bidwright.selector.method.prior import EFFECTS, PRIORS
from bidwright.selector.method.scoring import SLOPE
from bidwright.selector.model import Model
from bidwright.selector.questionnaire import ACTIONS, MODEL_INPUTS, QUESTIONS, Answers

MAX_ADVICE = 5
MIN_GAIN = 0.1  # points of the score

_OPTIONS = list(ACTIONS)
_NEXT_QUESTIONS = [{"question": it.id, "label": it.label} for it in MODEL_INPUTS]
# The prior's effects whose direction comes from a study, by criterion and column.
_STUDIED = np.array(
    [
        np.where([source.startswith("design choice") for source in prior.sources], 0.0, prior.means)[EFFECTS]
        for prior in PRIORS.values()
    ]
)

# Row 0 is the project as it is; each later row has one answer changed.
_CHANGES = encode_all([{}, *({question: answer} for question, answer in _OPTIONS)])
WHAT_IFS = len(_CHANGES)
_UNCHANGED = np.isnan(_CHANGES)


def what_if_rows(row: list[float]) -> Array:
    """The project's encoded answers, followed by a copy for each change that advice could suggest."""
    return np.where(_UNCHANGED, row, _CHANGES)


class Adviser:
    """Turns the scores of the what-if rows into advice, for one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._describe = cache(self._description)
        # How far an answer should move each criterion's score, in squared points, with its effect's variance.
        swings = (model.effects**2 + model.variances) * model.spread * SLOPE[:, None] ** 2
        self._swings = swings @ np.array([[column.question == it.id for it in MODEL_INPUTS] for column in COLUMNS])

    def advise(self, answers: Answers, totals: list[float], weights: list[float]) -> list[dict[str, Any]]:
        """The changes that raise the score most, at most one for each answered question.

        `totals` are the scores of the what-if rows.
        """
        score, *changed = totals
        weighted = tuple(map(bool, weights))
        advice: dict[str, dict[str, Any]] = {}
        for index in sorted(range(len(changed)), key=changed.__getitem__, reverse=True):
            (question, suggested), gain = _OPTIONS[index], changed[index] - score
            if gain < MIN_GAIN or len(advice) == MAX_ADVICE:
                break
            if (current := answers.get(question)) is not None and question not in advice:
                change = self._describe(question, current, suggested, weighted)
                advice[question] = {**change, "score": changed[index], "gain": gain}
        return list(advice.values())

    def next_question(self, blanks: list[int], weights: Array) -> dict[str, str]:
        """The unanswered question whose answer could move the score most. `blanks` are indices into MODEL_INPUTS."""
        worth = ((weights * weights).dot(self._swings)).tolist()
        return _NEXT_QUESTIONS[max(blanks, key=worth.__getitem__)]

    def _description(
        self, question: str, current: float | str, suggested: int | str, weighted: tuple[bool, ...]
    ) -> dict[str, Any]:
        """The parts of one piece of advice that do not depend on the score.

        `weighted` marks the criteria that count.
        """
        before, after = np.nan_to_num(encode_all([{question: current}, {question: suggested}]))
        return {
            "question": question,
            "label": QUESTIONS[question].label,
            "current": current if isinstance(current, str) else int(current),
            "suggested": suggested,
            "action": ACTIONS[question, suggested],
            "support": self._support(question, after - before, weighted),
        }

    def _support(self, question: str, step: Array, weighted: tuple[bool, ...]) -> Support:
        """What backs a change: the agency's records, a published study, or only a design choice.

        Evidence counts only where it favours this very change, on a criterion that carries weight and gains.
        """
        gaining = (self._model.effects @ step * SLOPE > 0) & weighted
        driven = {driver.criterion for driver in self._model.card.drivers if driver.question == question}
        if not driven.isdisjoint(compress(CRITERIA, gaining)):
            return "recorded-outcomes"
        return "published-evidence" if (gaining & (_STUDIED @ step * SLOPE > 0)).any() else "design-choice"
