"""What the reader of an assessment should know."""

import math
from collections.abc import Iterator

from bidwright.schemas.learning import TrackRecord
from bidwright.schemas.selector import CRITERION_LABELS, Consistency, Criterion, SelectorFinding
from bidwright.selector.features import COLUMNS, LogScale
from bidwright.selector.model import Model
from bidwright.selector.priorities import MAX_CONSISTENCY_RATIO
from bidwright.selector.questionnaire import MODEL_INPUTS, QUESTIONS, WARNINGS, Answers

USUAL_DEVIATIONS = 3

_BLOCKING = [finding.subject or "" for finding in WARNINGS.values() if finding.code == "blocker"]
_UNCHECKED = {
    question: SelectorFinding(
        code="blocker-unanswered",
        message=f"'{QUESTIONS[question].label}' is unanswered, and could rule design-build out.",
        subject=question,
    )
    for question in _BLOCKING
}
_UNANSWERED = [
    SelectorFinding(
        code="unanswered",
        message=f"Unanswered: {count} of the {len(MODEL_INPUTS)} model inputs. Each counts as typical, and widens the "
        "intervals.",
    )
    for count in range(len(MODEL_INPUTS) + 1)
]
_NUMBERS = [(index, column) for index, column in enumerate(COLUMNS) if isinstance(column.values, LogScale)]


def about_answers(answers: Answers, blanks: int) -> list[SelectorFinding]:
    """Blockers come first."""
    findings = [finding for (question, answer), finding in WARNINGS.items() if answers.get(question) == answer]
    findings += [finding for question, finding in _UNCHECKED.items() if answers.get(question) is None]
    return [*findings, _UNANSWERED[blanks]] if blanks else findings


def about_size(row: list[float], model: Model) -> Iterator[SelectorFinding]:
    for index, column in _NUMBERS:
        if abs(row[index] - model.typical[index]) > USUAL_DEVIATIONS * math.sqrt(model.spread[index]):
            label = QUESTIONS[column.question].label
            message = f"'{label}' is far from that of the projects that the model knows, so it is extrapolating."
            yield SelectorFinding(code="outside-experience", message=message, subject=column.question)


def about_priorities(consistency: Consistency | None) -> Iterator[SelectorFinding]:
    if consistency and consistency.ratio > MAX_CONSISTENCY_RATIO and (pair := consistency.most_at_odds):
        yield SelectorFinding(
            code="inconsistent-priorities",
            message=f"The comparisons contradict each other (consistency ratio {consistency.ratio:.2f}, above "
            f"{MAX_CONSISTENCY_RATIO}). Look again at {pair.a} against {pair.b}: it is given as {pair.ratio:.3g}, "
            f"and the others imply {pair.implied_ratio:.3g}.",
            subject="priorities",
        )


def about_model(model: Model, since_training: dict[Criterion, TrackRecord]) -> Iterator[SelectorFinding]:
    if not model.card.projects:
        yield SelectorFinding(code="no-recorded-outcomes", message=model.card.summary)
    for criterion, record in since_training.items():
        if record.drift:
            message = f"{CRITERION_LABELS[criterion]} has drifted. {record.drift} Run: bidwright selector train"
            yield SelectorFinding(code="model-drift", message=message, subject=criterion)
