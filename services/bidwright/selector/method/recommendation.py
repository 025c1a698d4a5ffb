"""The delivery method to choose, if the reasons clearly favour one. The rule is a design choice."""

from typing import Any

from bidwright.schemas.selector import METHOD_LABELS, Method, Verdict
from bidwright.selector.method.delivery import Case, labels
from bidwright.selector.questionnaire import Answers

# How far a method's reasons for, less its reasons against, must lead those of every other in the running.
CLEAR_LEAD = 2

_NO_GAIN = "It would gain too little in time, innovation or specialised work. [Washington's RCW 47.20.785]"
_POOR_SCORE = "Its outcomes are expected to be worse than those of design-bid-build. [The score]"


def compare(cases: list[Case], answers: Answers, verdict: Verdict, *, scores_poorly: bool) -> dict[str, Any]:
    """The content of a `Methods`. `verdict` is design-build's, and is never contradicted."""
    design_bid_build, *alternatives = cases
    running = []
    for case in alternatives:
        worthwhile = case.can_gain(answers)
        if not worthwhile:
            case.cons.insert(0, _NO_GAIN)
        if scores_poorly and case.method == "design-build":
            case.cons.insert(0, _POOR_SCORE)
        elif worthwhile and not case.bars:
            running.append(case)
    recommended, reason = _choose(design_bid_build, running, answers, verdict)
    return {"recommended": recommended, "reason": reason, "options": list(map(_option, cases))}


def _option(case: Case) -> dict[str, Any]:
    if case.bars:
        return {"method": case.method, "barred": " ".join(case.bars), "for": case.pros, "against": case.cons}
    return {"method": case.method, "for": case.pros, "against": case.cons}


def _choose(usual: Case, alternatives: list[Case], answers: Answers, verdict: Verdict) -> tuple[Method | None, str]:
    if not alternatives:
        return usual.method, "CM/GC and design-build are each barred, or not worth using on this project."
    if blanks := [question for case in alternatives for question in case.deciding_blanks(answers)]:
        return None, f"The choice depends on questions that are unanswered: {labels(list(dict.fromkeys(blanks)))}."
    running = alternatives if usual.is_last_resort else [*alternatives, usual]
    first, *others = sorted(running, key=lambda case: -case.balance)
    if others:
        why = f"{_tally(first)}, and {_tally(others[0])}"
        if first.balance - others[0].balance < CLEAR_LEAD:
            return None, f"It is close: {why}. Weigh them by the agency's own goals."
    else:
        why = "no other method that could be used meets the date"
    if first.method == "design-build" and verdict != "suitable":
        return None, f"The reasons favour design-build, but its verdict is still open: {why}."
    if first is usual and verdict == "suitable":
        return None, f"Design-build would suit, but the reasons favour design-bid-build: {why}."
    reason = f"The reasons clearly favour {METHOD_LABELS[first.method]}: {why}."
    if first.method == "cm-gc":
        reason += " Have counsel confirm that the agency may use it, which the questionnaire does not ask."
    return first.method, reason


def _tally(case: Case) -> str:
    return f"{METHOD_LABELS[case.method]} has {len(case.pros)} in its favour and {len(case.cons)} against"
