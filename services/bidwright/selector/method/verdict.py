"""Whether design-build suits: it must be allowed, gain something, and be likely to go well."""

from bidwright.schemas.selector import Verdict
from bidwright.selector.method.delivery import Case, labels
from bidwright.selector.questionnaire import Answers

_NO_GAIN = (
    "Design-build would gain nothing here: time is not pressing, there is no room to innovate, and the work is not "
    "specialised."
)
_ONE_MODEST_GAIN = (
    "Design-build would gain too little here. {} That is only a modest gain, and there is no other in time, "
    "innovation or specialised work."
)


def decide(case: Case, answers: Answers, low: float, high: float, bar: float, doubts: list[str]) -> tuple[Verdict, str]:
    """`case` is design-build's, and `doubts` are the questions that could still rule it out."""
    objections = ["Design-build is ruled out, whatever the score."] if case.bars else []
    objections += [cited.partition(" [")[0] for cited in case.bars]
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
        missing = f"Whether there is a reason to choose it depends on unanswered questions: {labels(blanks)}."
        return "cannot-tell", f"{missing} {outlook}"
    reason = f"The project has something to gain from design-build. {' '.join(case.gains)} {outlook}"
    if low <= bar:
        return "cannot-tell", f"{reason} So it is not clear that design-build would go better."
    if doubts:
        return "cannot-tell", f"{reason} It will be suitable once these are confirmed: {labels(doubts)}."
    return "suitable", reason
