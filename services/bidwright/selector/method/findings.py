"""What the reader of an assessment should know."""

import math
from collections.abc import Iterator
from typing import Any

from bidwright.schemas.records import TrackRecord
from bidwright.schemas.selector import CRITERION_LABELS, Consistency, Criterion, SelectorCode
from bidwright.selector.method.features import COLUMNS, LogScale
from bidwright.selector.method.priorities import MAX_CONSISTENCY_RATIO
from bidwright.selector.model import Model
from bidwright.selector.questionnaire import BLOCKERS, CAUTIONS, DOUBTS, MODEL_INPUTS, QUESTIONS, Answers

Finding = dict[str, str]
"""The content of a `SelectorFinding`."""

# A budget or a time is unusual beyond this many standard deviations from the typical one.
USUAL_DEVIATIONS = 3

_BLANK_BLOCKERS = {
    (question, None): f"'{QUESTIONS[question].label}' is unanswered, and could rule design-build out."
    for question, _ in BLOCKERS
}
_KINDS: dict[SelectorCode, dict[tuple[str, Any], str]] = {
    "blocker": BLOCKERS,
    "possible_blocker": DOUBTS | _BLANK_BLOCKERS,
    "caution": CAUTIONS,
}
_WARNINGS = [
    (question, answer, {"code": code, "message": message, "subject": question})
    for code, texts in _KINDS.items()
    for (question, answer), message in texts.items()
]
_UNANSWERED = [
    {
        "code": "unanswered",
        "message": f"Unanswered: {count} of the {len(MODEL_INPUTS)} model inputs. Each counts as typical, and "
        "widens the intervals.",
    }
    for count in range(len(MODEL_INPUTS) + 1)
]
_NUMBERS = [(index, column) for index, column in enumerate(COLUMNS) if isinstance(column.values, LogScale)]


def about_answers(answers: Answers, blanks: int) -> list[Finding]:
    """The gravest come first."""
    findings = [finding for question, answer, finding in _WARNINGS if answers.get(question) == answer]
    return [*findings, _UNANSWERED[blanks]] if blanks else findings


def about_size(row: list[float], model: Model) -> Iterator[Finding]:
    for index, column in _NUMBERS:
        if abs(row[index] - model.typical[index]) > USUAL_DEVIATIONS * math.sqrt(model.spread[index]):
            label = QUESTIONS[column.question].label
            message = f"'{label}' is far from what the model knows. Check its unit, and treat the estimates as rough."
            yield {"code": "outside_experience", "message": message, "subject": column.question}


def about_priorities(consistency: Consistency | None) -> Iterator[Finding]:
    if consistency and consistency.ratio > MAX_CONSISTENCY_RATIO and (pair := consistency.most_at_odds):
        a, b = CRITERION_LABELS[pair.a].lower(), CRITERION_LABELS[pair.b].lower()
        yield {
            "code": "inconsistent_priorities",
            "message": f"The comparisons contradict each other (consistency ratio {consistency.ratio:.2f}, above "
            f"{MAX_CONSISTENCY_RATIO}). Look again at {a} against {b}: it is given as {pair.ratio:.3g}, "
            f"and the others imply {pair.implied_ratio:.3g}.",
            "subject": "priorities",
        }


def about_model(model: Model, since_training: dict[Criterion, TrackRecord]) -> Iterator[Finding]:
    if not model.card.projects:
        yield {"code": "no_recorded_outcomes", "message": model.card.summary}
    for criterion, record in since_training.items():
        if record.drift:
            message = f"{CRITERION_LABELS[criterion]} has drifted. {record.drift} Run: bidwright selector train"
            yield {"code": "model_drift", "message": message, "subject": criterion}
