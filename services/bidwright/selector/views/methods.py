"""The choice of delivery method, written as the justification that an agency files."""

import re
from collections import defaultdict
from dataclasses import replace

from bidwright.presentation.blocks import Block, Decision, Facts, Noted, Points, Section, Table
from bidwright.presentation.figures import amount, sentence, words
from bidwright.schemas.selector import METHOD_LABELS, AssessResponse, MethodOption, Methods, Question, SizeThresholds
from bidwright.selector.questionnaire import QUESTIONNAIRE, QUESTIONS

_QUESTION = "Which delivery method fits?"
_CITED = re.compile(r"\s*(.+?) \[(.+?)\]")


def in_brief(methods: Methods) -> Decision:
    """The method that is recommended, or else the one that it leans to and what would decide it."""
    name = METHOD_LABELS[methods.leans_to]
    if methods.recommended:
        return Decision(_QUESTION, f"{sentence(name)} is recommended", [methods.reason], "good")
    blocks: list[Block] = [methods.reason, "What would decide it:", Points(methods.would_decide)]
    return Decision(_QUESTION, f"It leans to {name}", blocks, "doubt")


def choice(methods: Methods) -> Decision:
    """The answer in brief, and for a recommended method the reasons for and against it and against the others."""
    brief = in_brief(methods)
    blocks = list(brief.blocks)
    if chosen := methods.recommended:
        for option in sorted(methods.options, key=lambda option: option.method != chosen):
            blocks += _case(option, is_chosen=option.method == chosen)
    return replace(brief, blocks=blocks)


def _case(option: MethodOption, *, is_chosen: bool) -> list[Block]:
    name = METHOD_LABELS[option.method]
    if option.barred:
        return _listed(f"{sentence(name)} is barred:", [option.barred])
    against = _listed(f"Against {name}:", option.against)
    if is_chosen:
        return _listed(f"For {name}:", option.for_) + against
    return against or [f"Nothing speaks against {name}, but less speaks for it."]


def _listed(lead: str, reasons: list[str]) -> list[Block]:
    return [lead, Points([reason for reason, _ in _CITED.findall(" ".join(reasons))])] if reasons else []


def side_by_side(methods: Methods) -> Section:
    """A table with a row for each reason and a column for each method."""
    stances: dict[Noted, list[str]] = defaultdict(lambda: [""] * len(methods.options))
    for stance in "Bars it", "For", "Against":
        for column, option in enumerate(methods.options):
            reasons = {"Bars it": [option.barred or ""], "For": option.for_, "Against": option.against}[stance]
            for reason, source in _CITED.findall(" ".join(reasons)):
                stances[Noted(reason, source)][column] = stance
    header = ["Reason, and its source", *(sentence(METHOD_LABELS[option.method]) for option in methods.options)]
    lead = "CM/GC is construction manager/general contractor: a builder advises on the owner's design, then prices it."
    return Section("The three methods side by side", [Table(header, [[it, *row] for it, row in stances.items()])], lead)


def what_ifs(result: AssessResponse) -> Decision | None:
    """A warning that lists the assumed answers, if there are any."""
    if not result.assumed:
        return None
    changes = [
        f"{QUESTIONS[name].label}. Assumed: {_answer(QUESTIONS[name], answer)}. "
        f"Given: {_answer(QUESTIONS[name], result.answers.get(name))}."
        for name, answer in result.assumed.items()
    ]
    return Decision("Is this the project as it stands?", "No: this assessment rests on what-ifs", changes, "doubt")


def answers(result: AssessResponse) -> Section:
    """A table of every question and its answer, with the size thresholds."""
    assumed = result.assumed or {}
    rows: list[list[Noted | str]] = []
    for question in QUESTIONNAIRE.questions:
        given = _answer(question, result.answers.get(question.id))
        # An answer such as "two of them" means nothing without the list that was counted.
        label = Noted(question.label, question.help if question.help.startswith("Count these") else "")
        if question.id in assumed:
            rows.append([label, Noted(f"Assumed: {_answer(question, assumed[question.id])}", f"given: {given}")])
        else:
            rows.append([label, given])
    marked = [place for place, question in enumerate(QUESTIONNAIRE.questions) if question.id in assumed]
    thresholds = {
        str(field.title): f"{amount(getattr(result.size_thresholds, name))} USD"
        for name, field in SizeThresholds.model_fields.items()
    }
    return Section("The answers", [Table(["Question", "Answer"], rows, marked), Facts(thresholds)])


def _answer(question: Question, answer: float | str | None) -> str:
    if answer is None:
        return "not answered"
    if not question.choices or not question.anchors:
        return f"{amount(float(answer))} {question.unit}"
    choice, anchor = next(pair for pair in zip(question.choices, question.anchors, strict=True) if pair[0] == answer)
    return f"{words(choice)}: {anchor[0].lower()}{anchor[1:]}"
