"""Decides whether design-build suits a project, and which delivery method to recommend.

Both rules are design choices.
"""

from typing import Any

from bidwright.schemas.selector import METHOD_LABELS, METHODS, Verdict
from bidwright.selector.method.delivery import Case
from bidwright.selector.questionnaire import QUESTIONS, Answers

# How far a method's reasons for, less its reasons against, must lead those of every other in the running.
CLEAR_LEAD = 2

_TOO_LITTLE_GAIN = "It would gain too little in time, innovation or specialised work. [Washington's RCW 47.20.785]"
_POOR_SCORE = "Its outcomes are expected to be worse than those of design-bid-build. [The score]"
_RAISE_THE_SCORE = (
    "Prepare the project further, or answer the open questions, until the whole of its score's range lies above that "
    "of design-bid-build. The advice says what would raise the score most."
)

_NO_GAIN = (
    "Design-build would gain nothing here: time is not pressing, there is no room to innovate, and the work is not "
    "specialised."
)
_ONE_MODEST_GAIN = (
    "Design-build would gain too little here. {} That is only a modest gain, and there is no other in time, "
    "innovation or specialised work."
)


def decide(case: Case, answers: Answers, low: float, high: float, bar: float, doubts: list[str]) -> tuple[Verdict, str]:
    """The verdict on design-build, and its reason. It must be allowed, gain something, and be likely to go well.

    `case` is design-build's. `low` and `high` bound the score, `bar` is design-bid-build's score, and `doubts` are the
    questions that could still rule design-build out.
    """
    objections = ["Design-build is ruled out, whatever the score."] if case.bars else []
    objections += map(_without_source, case.bars)
    if not case.can_gain(answers):
        objections.append(_ONE_MODEST_GAIN.format(*case.gains) if case.gains else _NO_GAIN)
    if objections:
        return "unsuitable", " ".join(objections)

    span = f"The score's likely range, {low:.1f} to {high:.1f},"
    typical = f"the {bar:.1f} of a typical design-bid-build project."
    if high < bar:
        return "unsuitable", f"{span} lies below {typical}"
    outlook = f"{span} {'includes' if low <= bar else 'lies above'} {typical}"
    if blanks := case.deciding_blanks(answers):
        missing = f"Whether there is a reason to choose it depends on unanswered questions: {_labels(blanks)}."
        return "cannot-tell", f"{missing} {outlook}"
    reason = f"The project has something to gain from design-build. {' '.join(case.gains)} {outlook}"
    if low <= bar:
        return "cannot-tell", f"{reason} So it is not clear that design-build would go better."
    if doubts:
        return "cannot-tell", f"{reason} It will be suitable once these are confirmed: {_labels(doubts)}."
    return "suitable", reason


def compare(
    cases: list[Case], answers: Answers, verdict: Verdict, doubts: list[str], *, scores_poorly: bool
) -> dict[str, Any]:
    """Say which delivery method leads, and recommend it if nothing is left open. Returns a `Methods` as a dict.

    Design-build is recommended only if its `verdict` is suitable.
    """
    usual, *alternatives = cases
    running, dropped = [], []
    for case in alternatives:
        objection = None
        if case.failures:
            objection = f"cannot work while {case.failures[0].lower().rstrip('.')}"
        if scores_poorly and case.method == "design-build":
            case.cons.insert(0, _POOR_SCORE)
            objection = "is expected to go worse than design-bid-build"
        if not case.can_gain(answers):
            case.cons.insert(0, _TOO_LITTLE_GAIN)
            objection = "would gain too little"
        if case.bars:
            objection = "is barred"
        if objection:
            dropped.append(f"{METHOD_LABELS[case.method]} {objection}")
        else:
            running.append(case)
    if running and usual.is_last_resort:
        dropped.append("design-bid-build would miss the date")
    else:
        running.append(usual)
    return _choose(running, dropped, answers, verdict, doubts) | {"options": list(map(_option, cases))}


def _option(case: Case) -> dict[str, Any]:
    option = {"method": case.method, "for": case.pros, "against": case.cons}
    return option | {"barred": " ".join(case.bars)} if case.bars else option


def _choose(
    running: list[Case], dropped: list[str], answers: Answers, verdict: Verdict, doubts: list[str]
) -> dict[str, Any]:
    """The method that leads, why, and what would decide it if it is not yet recommended.

    `dropped` says why each other method is out.
    """
    # Of two that are level, the first in METHODS is the smaller step from the usual way of working.
    ranked = sorted(running, key=lambda case: (-case.balance, len(case.cons), METHODS.index(case.method)))
    first, *others = ranked
    name, why = METHOD_LABELS[first.method], "; ".join([*map(_tally, ranked if others else ()), *dropped])
    reason = f"The reasons favour {name}: {why}." if others else f"Only {name} is left: {why}."
    blanks = [question for case in running for question in case.deciding_blanks(answers)]
    rivals = [case for case in others if first.balance - case.balance < CLEAR_LEAD]
    would_decide = []
    if rivals:
        reason = f"The reasons are close: {why}."
        if (first.balance, len(first.cons)) == (rivals[0].balance, len(rivals[0].cons)):
            reason += f" It leans to {name} only because that is the smaller change from the usual way of working."
        blanks = blanks or [question for rival in rivals for question in first.blanks_between(rival, answers)]
    if blanks:
        would_decide.append(f"Answer {_labels(list(dict.fromkeys(blanks)))}.")
    for rival in rivals:
        would_decide += [*_weighing(first, rival), *_weighing(rival, first)]
    if first.method == "design-build" and verdict != "suitable":
        reason += " But it is not yet clear that the project suits design-build."
        if doubts := [question for question in doubts if question not in blanks]:
            would_decide.append(f"Confirm {_labels(doubts)}.")
        if not (blanks or doubts):
            would_decide.append(_RAISE_THE_SCORE)
    if first.method != "design-build" and verdict == "suitable":
        reason += " The project itself would also suit design-build."
    if first.method == "cm-gc":
        reason += " Have counsel confirm that the agency may use CM/GC, which the questionnaire does not ask."
    if first.is_last_resort:
        reason += " Design-bid-build is expected to miss the date, so look again at the date or the scope."
    if rivals and not would_decide:
        would_decide.append("Choose by the agency's own goals: no answer tells the methods apart.")
    choice = {"recommended": None if would_decide else first.method, "leans_to": first.method, "reason": reason}
    return choice | {"would_decide": would_decide}


def _weighing(case: Case, rival: Case) -> list[str]:
    """What the agency would have to care most about to prefer `case` to its close rival."""
    own = [each for each in case.pros if each not in rival.pros]
    own += [each for each in rival.cons if each not in case.cons and each not in own]
    reasons = " ".join(map(_without_source, own))
    name, other = METHOD_LABELS[case.method], METHOD_LABELS[rival.method]
    return [f"Choose {name} over {other} if this matters most: {reasons}"] if own else []


def _without_source(cited: str) -> str:
    return cited.partition(" [")[0]


def _tally(case: Case) -> str:
    return f"{METHOD_LABELS[case.method]} has {len(case.pros)} for and {len(case.cons)} against"


def _labels(questions: list[str]) -> str:
    return ", ".join(f"“{QUESTIONS[question].label}”" for question in questions)
