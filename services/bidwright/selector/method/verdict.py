"""Whether design-build suits: it must be allowed, gain something, and be likely to go well."""

from bidwright.schemas.selector import Verdict
from bidwright.selector.method.delivery import Case, labels
from bidwright.selector.questionnaire import Answers

_NO_GAIN = (
    "Design-build would gain nothing here: time is not pressing, there is no room to innovate, and the work is not "
    "specialised."
)
_ONE_MODEST_GAIN = (
    "Design-build would gain too little here. {} But that is modest, and there is no other gain in time, innovation "
    "or specialised work."
)


def decide(
    case: Case, answers: Answers, low: float, high: float, bar: float, gravest: str | None
) -> tuple[Verdict, str]:
    """`case` is design-build's, and `gravest` the code of the first finding about the answers."""
    objections = ["A blocker rules design-build out, whatever the score."] if gravest == "blocker" else []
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
        return "cannot-tell", reason
    if gravest == "possible_blocker":
        return "cannot-tell", f"{reason} It will be suitable if every possible blocker is cleared."
    return "suitable", reason
