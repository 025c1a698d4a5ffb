"""The findings of an assessment: blockers, cautions, blanks, unusual sizes, contradictory priorities and drift."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from bidwright.schemas.records import TrackRecord
from bidwright.schemas.selector import CRITERION_LABELS, Consistency, Criterion, SelectorCode, SelectorFinding
from bidwright.schemas.wording import Worded
from bidwright.selector.method.features import COLUMNS, LogScale
from bidwright.selector.method.priorities import MAX_CONSISTENCY_RATIO
from bidwright.selector.model import Model
from bidwright.selector.questionnaire import BLOCKERS, CAUTIONS, DOUBTS, MODEL_INPUTS, QUESTIONS, Answers
from bidwright.selector.wording import say

FindingJson = dict[str, str]
"""A `SelectorFinding` as a dict."""

# A budget or a time is unusual beyond this many standard deviations from the typical one.
USUAL_DEVIATIONS = 3


def _finding(worded: Worded, subject: str | None = None) -> FindingJson:
    return SelectorFinding.of(worded, subject).model_dump()


_BLANK_BLOCKERS = {(name, None): say("possible_blocker", question=QUESTIONS[name].label) for name, _ in BLOCKERS}
_KINDS: dict[SelectorCode, Mapping[tuple[str, Any], str]] = {
    "blocker": BLOCKERS,
    "possible_blocker": DOUBTS | _BLANK_BLOCKERS,
    "caution": CAUTIONS,
}
_WARNINGS = [
    (question, answer, {"code": code, "message": message, "subject": question})
    for code, texts in _KINDS.items()
    for (question, answer), message in texts.items()
]
_INPUTS = len(MODEL_INPUTS)
_UNANSWERED = [_finding(say("unanswered", count=count, inputs=_INPUTS)) for count in range(_INPUTS + 1)]
_NUMBERS = [(index, column) for index, column in enumerate(COLUMNS) if isinstance(column.values, LogScale)]


def about_answers(answers: Answers, blanks: int) -> list[FindingJson]:
    """Findings for blockers, possible blockers, cautions and unanswered questions, in that order."""
    findings = [finding for question, answer, finding in _WARNINGS if answers.get(question) == answer]
    return [*findings, _UNANSWERED[blanks]] if blanks else findings


def about_size(row: list[float], model: Model) -> Iterator[FindingJson]:
    """A finding for a budget or a planned time that lies far from those that the model learned from."""
    for index, column in _NUMBERS:
        if abs(row[index] - model.typical[index]) > USUAL_DEVIATIONS * math.sqrt(model.spread[index]):
            yield _finding(say("outside_experience", question=QUESTIONS[column.question].label), column.question)


def about_priorities(consistency: Consistency | None) -> Iterator[FindingJson]:
    """A finding if the pairwise comparisons contradict each other."""
    if consistency and consistency.ratio > MAX_CONSISTENCY_RATIO and (pair := consistency.most_at_odds):
        a, b = CRITERION_LABELS[pair.a].lower(), CRITERION_LABELS[pair.b].lower()
        ratios = {"consistency": consistency.ratio, "given": pair.ratio, "implied": pair.implied_ratio}
        yield _finding(say("inconsistent_priorities", a=a, b=b, limit=MAX_CONSISTENCY_RATIO, **ratios), "priorities")


def about_model(model: Model, since_training: dict[Criterion, TrackRecord]) -> Iterator[FindingJson]:
    """A finding if the model has learned from no project, and one for each criterion that has drifted."""
    if not model.card.projects:
        yield {"code": "no_recorded_outcomes", "message": model.card.summary}
    for criterion, record in since_training.items():
        if record.drift:
            yield _finding(say("model_drift", criterion=CRITERION_LABELS[criterion], evidence=record.drift), criterion)
