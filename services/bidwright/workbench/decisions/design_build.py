"""The design-build page: answer, see the effect of a change or a what-if, and record how the project turned out."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import CRITERIA, AssessRequest, AssessResponse
from bidwright.selector import views
from bidwright.tables.cells import key
from bidwright.workbench import examples, project, reports
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.models import records
from bidwright.workbench.models.catalogue import SELECTOR, questionnaire_of
from bidwright.workbench.visit import Action, Download, Page, Visit, as_json, checked, renaming, within

if TYPE_CHECKING:
    from bidwright.tables.sheet import Sheet

PATH, SECTION = "/design-build", "selector"


def load(visit: Visit, request: AssessRequest) -> None:
    content = as_json(request)
    project.name_if_unnamed(visit, content.pop("name", None))
    visit.draft.put("assumed", value=content.pop("assumed", None))
    content["weighing"] = next(iter(content.get("priorities") or {}), None)
    content["example"] = examples.is_the_example(request.answers) or None
    visit.draft.put(SECTION, value=content)
    visit.draft.put("last", value=None)


def request_of(draft: Draft) -> Json:
    """The draft keeps both weights and comparisons, so that switching between them loses neither."""
    comparisons = [pair for pair in draft.rows(SECTION, "priorities", "comparisons") if "ratio" in pair]
    ways = {"weights": draft.table(SECTION, "priorities", "weights"), "comparisons": comparisons}
    request = {name: draft.get(SECTION, name) for name in ("version", "size_thresholds")}
    request["name"], request["assumed"] = draft.text("name") or None, _what_ifs(draft) or None
    request["priorities"] = {way: given for way, given in ways.items() if way == draft.get(SECTION, "weighing")} or None
    given = {name: value for name, value in request.items() if value is not None}
    return given | {"answers": draft.table(SECTION, "answers")}


def _what_ifs(draft: Draft) -> Json:
    """One that has come true is no longer assumed."""
    answers = draft.table(SECTION, "answers")
    return {name: value for name, value in draft.table("assumed").items() if value != answers.get(name)}


def prepare(visit: Visit) -> None:
    pairs = visit.draft.rows(SECTION, "priorities", "comparisons")
    given = [(pair.get("a"), pair.get("b")) for pair in pairs]
    pairs += [{"a": a, "b": b} for a, b in combinations(CRITERIA, 2) if (a, b) not in given and (b, a) not in given]
    visit.draft.put(SECTION, "priorities", "comparisons", value=pairs)
    visit.draft.put("assumed", value=_what_ifs(visit.draft) or None)
    with visit.asking_for_form(SECTION):
        visit.shown["questionnaire"] = questionnaire_of(visit)


def _assess(visit: Visit) -> None:
    request, result, last = request_of(visit.draft), _assessment(visit), visit.draft.copy("last")
    answers = request["answers"] | request.get("assumed", {})
    visit.shown |= {
        "view": views.assessment(result),
        "headline": views.in_brief(result).headline,
        "score": result.score,
    }
    if isinstance(score := last.get("score"), float):
        before = last.table("answers")
        changes = {name: (before.get(name), answers.get(name)) for name in before | answers}
        visit.shown["effect"] = {
            "gain": result.score - score,
            "changes": {name: change for name, change in changes.items() if change[0] != change[1]},
            "reweighed": last.get("priorities") != request.get("priorities"),
        }
    visit.draft.put("last", value={"answers": answers, "priorities": request.get("priorities"), "score": result.score})


def _assessment(visit: Visit) -> AssessResponse:
    with renaming(lambda path: path if path == "name" else f"{SECTION}.{path}"):
        return visit.post("/v1/selector/assess", request_of(visit.draft), AssessResponse)


def _example(visit: Visit) -> None:
    with project.undoable(visit, "loading the example", SECTION, "assumed", "name"):
        project.name_if_unnamed(visit, examples.NAME)
        load(visit, examples.assessment())
        project.expect_answer(visit, PATH)


def _assume(visit: Visit) -> None:
    """A what-if lies over the real answer, which stays as it is. With no value, the what-if is dropped."""
    with project.undoable(visit, "dropping a what-if" if visit.posted.value is None else "trying a what-if", "assumed"):
        visit.draft.put("assumed", *visit.posted.path[:1], value=visit.posted.value)


def _make_true(visit: Visit) -> None:
    with project.undoable(visit, "taking a what-if as true", SECTION, "assumed"):
        question = visit.posted.path[:1]
        visit.draft.put(SECTION, "answers", *question, value=visit.draft.get("assumed", *question))


def is_questionnaire(sheets: list[Sheet]) -> bool:
    cells = {key(cell) for sheet in sheets for row in sheet.rows[:20] for cell in row if isinstance(cell, str)}
    return "answer" in cells or key("scope_definition") in cells


def open_sheets(visit: Visit, sheets: list[Sheet]) -> None:
    from bidwright.selector.sheets import read_assessment

    parsed = read_assessment(sheets, questionnaire_of(visit))
    load(visit, parsed.request)
    visit.places = parsed.places
    visit.note(*parsed.notes)


def _request(visit: Visit) -> Download:
    with within(SECTION):
        return Download.json("design-build", as_json(checked(AssessRequest, request_of(visit.draft))))


def _workbook(visit: Visit) -> Download:
    from bidwright.selector.sheets import assessment_template

    return Download.workbook("questionnaire", assessment_template(questionnaire_of(visit), examples.assessment()))


def _record(visit: Visit) -> None:
    draft = visit.draft
    finished: Json = {"outcomes": {}} | draft.table("finished") | {"answers": draft.table(SECTION, "answers")}
    if draft.get(SECTION, "example") and not draft.get(SECTION, "is_real"):
        message = (
            "These answers began as the made-up example, and the model would learn from them as if they were real."
        )
        raise InvalidInput.at(f"{SECTION}.is_real", message)
    with renaming(lambda path: f"{SECTION if path.startswith('answers') else 'finished'}.{path}"):
        records.store(visit, SELECTOR, finished)


EDITING: dict[str, Action] = {"assume": _assume, "make-true": _make_true}

PAGE = Page(
    PATH,
    "design_build",
    [project.answering(_assess), prepare],
    EDITING
    | {
        "example": _example,
        "request": _request,
        "workbook": _workbook,
        "report": lambda visit: Download.report("assessment", reports.assessment(_assessment(visit))),
        "record": _record,
    },
)
