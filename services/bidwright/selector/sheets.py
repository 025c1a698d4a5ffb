"""Reads and writes the selector's spreadsheets: the questionnaire, and the table of finished projects."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any

from bidwright.schemas.base import FormField
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import EDIT_OF
from bidwright.schemas.selector import (
    CRITERIA,
    CRITERION_LABELS,
    AssessRequest,
    FinishedProject,
    Outcomes,
    Priorities,
    Question,
    Questionnaire,
    SelectorOutcomes,
    SizeThresholds,
)
from bidwright.selector.wording import say
from bidwright.tables.column import Column, refuse_mixed_scales, spellings
from bidwright.tables.fields import heading, help_sheet, places_of_rows, read_fields, table_template
from bidwright.tables.parsed import Parsed, Places, build
from bidwright.tables.sheet import Sheet
from bidwright.tables.table import EXAMPLE_SHEET, Table, field_names, find_header, main_table
from bidwright.tables.writer import Entry, Heading, OutputSheet, Value

_NAME_LABEL = "The project's name"
_OUTCOMES = [
    FormField(id=name, label=name, kind="number", unit="%" if name.endswith("_pct") else None)
    for name in Outcomes.model_fields
]


def read_assessment(sheets: Sequence[Sheet], questionnaire: Questionnaire) -> Parsed[AssessRequest]:
    """Read a filled-in questionnaire.

    It has either a row for each question, with its `answer`, or one row with a column for each question.
    """
    form = _form(sheets, questionnaire)
    places = Places({"answers": form.sheet.place(), "priorities": f"{form.sheet.place()} (priorities)"})
    read: dict[str, dict[str, Any]] = {"answers": {}, "assumed": {}}
    for question in questionnaire.questions:
        entries = {"answers": form.for_field(question), "assumed": form.find(f"assume.{question.id}")}
        for part, entry in entries.items():
            if entry:
                read[part][question.id] = _answers(entry, question)[0]
                places.single[f"{part}.{question.id}"] = entry.place(0)
    content = {
        "name": _name(form, places),
        "answers": _given(read["answers"]),
        "assumed": _given(read["assumed"]) or None,
        "size_thresholds": _thresholds(form, places) or None,
        "priorities": _priorities(form, places) or None,
    }
    form.refuse_unused()
    return build(AssessRequest, content, places, form.log)


def _form(sheets: Sequence[Sheet], questionnaire: Questionnaire) -> Table:
    """The questionnaire as a table of one row with a column for each question, whichever layout the file has."""
    if any(find_header(sheet, ["answer"])[0] for sheet in sheets):
        table = main_table(sheets, ["id", "question", "answer"], "answers", try_example=True, is_filled=_has_answers)
        return table.as_form(table.require("id", "question"), table.require("answer"))
    wanted = "the columns 'id' and 'answer', or any question"
    table = main_table(sheets, _question_names(questionnaire), wanted, try_example=True)
    if len(table) > 1:
        raise InvalidInput.at(table.place(1), say("assessment_of_one_project"))
    return table


def _has_answers(table: Table) -> bool:
    return any(column.is_called("answer") and not column.is_blank for column in table.columns)


def _question_names(questionnaire: Questionnaire) -> list[str]:
    return [name for question in questionnaire.questions for name in field_names(question)]


def _answers(column: Column, question: Question) -> list[Any]:
    """A column's answers to one question. A choice may be written as its value or as its description."""
    if question.choices is None:
        return column.values(question)
    described = dict(zip(question.anchors or (), question.choices, strict=False))
    return column.choices(spellings(question.choices, described))


def _name(form: Table, places: Places) -> str | None:
    """The project's name or, failing that, its id. A row taken from a list of projects may have both."""
    for entry in filter(None, [form.find("name", _NAME_LABEL, "project name", "project"), form.find("id")]):
        if name := entry.texts()[0]:
            places.single["name"] = entry.place(0)
            return name
    return None


def _thresholds(form: Table, places: Places) -> dict[str, float]:
    thresholds = {}
    for name, field in SizeThresholds.model_fields.items():
        if entry := form.find(name, str(field.title)):
            thresholds[name], places.single[f"size_thresholds.{name}"] = entry.numbers("USD")[0], entry.place(0)
    return _given(thresholds)


def _priorities(form: Table, places: Places) -> dict[str, Any]:
    """The weights, from the rows `weight.CRITERION`, and the pairwise comparisons, from the rows `compare.A.B`."""
    weights, comparisons = {}, list[dict[str, Any]]()
    entries = {criterion: form.find(f"weight.{criterion}", f"weight {criterion}") for criterion in CRITERIA}
    refuse_mixed_scales(filter(None, entries.values()))
    for criterion, entry in entries.items():
        if entry:
            weights[criterion] = entry.numbers(as_share=True)[0]
            places.single[f"priorities.weights.{criterion}"] = entry.place(0)
    for a, b in permutations(CRITERIA, 2):
        if (entry := form.find(f"compare.{a}.{b}")) and (ratio := entry.ratios()[0]) is not None:
            for path in ("", ".ratio"):
                places.single[f"priorities.comparisons[{len(comparisons)}]{path}"] = entry.place(0)
            comparisons.append({"a": a, "b": b, "ratio": ratio})
    return _given({"weights": _given(weights) or None, "comparisons": comparisons or None})


def _given(values: dict[Any, Any]) -> dict[Any, Any]:
    """The entries whose value is not None."""
    return {name: value for name, value in values.items() if value is not None}


def read_outcomes(sheets: Sequence[Sheet], questionnaire: Questionnaire) -> Parsed[SelectorOutcomes]:
    """Read a table of finished projects, one to a row."""
    names = ["id", "completed_on", *Outcomes.model_fields, *_question_names(questionnaire)]
    table = main_table(sheets, names, "the columns 'id' and 'completed_on'", try_example=False)
    places, rows = places_of_rows(table, "projects"), range(len(table))
    ids, days = table.require("id"), table.require("completed_on")
    places.listed |= {"projects[].id": ids.place, "projects[].completed_on": days.place}
    outcomes = read_fields(table, _OUTCOMES, places, "projects[].outcomes").of(rows)
    answers = read_fields(table, questionnaire.questions, places, "projects[].answers", _answers).of(rows)
    edit_of = table.one_number(EDIT_OF)
    table.report_unused()
    projects = [
        _given({"id": name, "completed_on": day, "outcomes": outcome, "answers": given})
        for name, day, outcome, given in zip(ids.texts(), days.dates(), outcomes, answers, strict=True)
    ]
    return build(SelectorOutcomes, _given({"projects": projects, EDIT_OF: edit_of}), places, table.log)


def assessment_template(questionnaire: Questionnaire, example: AssessRequest) -> list[OutputSheet]:
    """The sheets of a blank questionnaire, with an example and instructions.

    The example has a sheet of its own, so that a question left open never takes the example's answer.
    """
    header = [Heading("section", widest=14), Heading("question", widest=38), *map(Heading, ("answer", "help", "id"))]
    steps = [
        ("How to use it", "Fill in the shaded cells. Leave empty what you do not know: the intervals widen to match."),
        ("Thresholds", "Optional. Give those of your own law or policy."),
        ("Priorities", "Optional. Give either weights or comparisons. Without them the five criteria count equally."),
        (EXAMPLE_SHEET, "A made-up project. It is read only while the questionnaire is empty."),
        ("Then run", "bidwright selector assess FILE"),
    ]
    return [
        OutputSheet("Questionnaire", header, list(_form_rows(questionnaire, AssessRequest(answers={})))),
        OutputSheet(EXAMPLE_SHEET, header, list(_form_rows(questionnaire, example))),
        help_sheet(steps),
    ]


def _form_rows(questionnaire: Questionnaire, request: AssessRequest) -> Iterator[list[Value | Entry]]:
    """The rows of the questionnaire sheet, filled in from `request`."""
    yield [questionnaire.sections[0].title, _NAME_LABEL, Entry(request.name), "It heads the report.", "name"]
    for section in questionnaire.sections:
        for question in section.questions:
            label = question.label + (f" ({question.unit})" if question.unit else "")
            answer = Entry(request.answers.get(question.id), question.choices or ())
            yield [section.title, label, answer, _explained(question, "\n"), question.id]
            if question.id in (assumed := request.assumed or {}):
                what_if = Entry(assumed[question.id], question.choices or ())
                yield [section.title, f"What if: {label}", what_if, "Marked as assumed.", f"assume.{question.id}"]
    thresholds = request.size_thresholds.model_dump(exclude_unset=True) if request.size_thresholds else {}
    for name, field in SizeThresholds.model_fields.items():
        help = f"{field.description} Left empty, it is {field.default:,.0f}."
        yield ["Thresholds", f"{field.title} (USD)", Entry(thresholds.get(name)), help, name]
    priorities = request.priorities or Priorities(weights={})
    for criterion, label in CRITERION_LABELS.items():
        weight = Entry((priorities.weights or {}).get(criterion))
        help = "On any scale. Once any weight is given, a criterion without one counts for nothing."
        yield ["Priorities", f"Weight of {label.lower()}", weight, help, f"weight.{criterion}"]
    ratios = {(each.a, each.b): each.ratio for each in priorities.comparisons or ()}
    for pair in combinations(CRITERIA, 2):
        a, b = pair[::-1] if pair[::-1] in ratios else pair
        asked = f"How many times more does {CRITERION_LABELS[a].lower()} matter than {CRITERION_LABELS[b].lower()}?"
        help = "In place of weights: 1 for equally, 3 for three times as much, 0.33 for a third."
        yield ["Priorities", asked, Entry(ratios.get((a, b))), help, f"compare.{a}.{b}"]


def _explained(question: Question, joiner: str) -> str:
    """A question's help, followed by what each choice means."""
    anchors = zip(question.choices or (), question.anchors or (), strict=False)
    return joiner.join([question.help, *(f"{choice}: {anchor}" for choice, anchor in anchors)])


def outcomes_sheets(
    questionnaire: Questionnaire, projects: Sequence[FinishedProject], edit_of: int | None = None
) -> list[OutputSheet]:
    """Recorded projects, in the layout that `read_outcomes` reads."""
    headings = _project_headings(questionnaire)
    rows = [[*(row.get(each.name) for each in headings), edit_of] for row in _flat(projects)]
    edited = Heading(EDIT_OF, "Leave as it is: it tells what you have edited.")
    return [OutputSheet("Projects", [*headings, edited], rows)]


def outcomes_template(questionnaire: Questionnaire, example: SelectorOutcomes) -> list[OutputSheet]:
    """The sheets of a blank table of finished projects, with an example and instructions."""
    steps = [
        "Give each finished design-build project a row: how it turned out, and the answers as they stood at award.",
        "Only id and completed_on are needed. Leave empty what you do not know.",
        "Then run: bidwright selector record FILE",
    ]
    return table_template("Projects", _project_headings(questionnaire), _flat(example.projects), steps)


def _project_headings(questionnaire: Questionnaire) -> list[Heading]:
    fields = {name: FinishedProject.model_fields[name] for name in ("id", "completed_on")} | Outcomes.model_fields
    own = [Heading(name, field.description or "", is_text=name == "id") for name, field in fields.items()]
    return own + [heading(question, _explained(question, " ")) for question in questionnaire.questions]


def _flat(projects: Sequence[FinishedProject]) -> list[dict[str, Value]]:
    return [
        {"id": each.id, "completed_on": each.completed_on, **each.outcomes.model_dump(), **each.answers}
        for each in projects
    ]
