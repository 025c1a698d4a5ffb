"""The delivery page: answer, see the effect of a change or a what-if, and record how the project turned out."""

from itertools import combinations

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.selector import CRITERIA, AssessRequest, AssessResponse
from bidwright.selector import views
from bidwright.selector.sheets import assessment_template
from bidwright.tables.cells import key
from bidwright.tables.sheet import Sheet
from bidwright.workbench import examples
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.models import records
from bidwright.workbench.models.catalogue import SELECTOR
from bidwright.workbench.visit import Download, Visit, as_json, buttons, checked, renaming, within
from bidwright.workbench.wording import say

SECTION = "selector"


def load(document: Document, request: AssessRequest) -> None:
    content = as_json(request)
    name = content.pop("name", None)
    document.put("name", value=document.text("name") or name)
    document.put("assumed", value=content.pop("assumed", None))
    content["weighing"] = next(iter(content.get("priorities") or {}), None)
    content["example"] = examples.is_the_example(request.answers) or None
    document.put(SECTION, value=content)
    complete(document)


def complete(document: Document) -> None:
    """List every pair of criteria, so that each has a lasting place for its comparison."""
    pairs = document.rows(SECTION, "priorities", "comparisons")
    given = [(pair.get("a"), pair.get("b")) for pair in pairs]
    pairs += [{"a": a, "b": b} for a, b in combinations(CRITERIA, 2) if (a, b) not in given and (b, a) not in given]
    document.put(SECTION, "priorities", "comparisons", value=pairs)


def request_of(document: Document) -> Json:
    """The selector's request. The project keeps both weights and comparisons, and only the chosen kind is sent."""
    comparisons = [pair for pair in document.rows(SECTION, "priorities", "comparisons") if "ratio" in pair]
    ways = {"weights": document.table(SECTION, "priorities", "weights"), "comparisons": comparisons}
    priorities = {way: given for way, given in ways.items() if way == document.get(SECTION, "weighing")}
    request = {name: document.get(SECTION, name) for name in ("version", "size_thresholds")}
    request |= {"name": document.text("name") or None, "assumed": _what_ifs(document) or None}
    request |= {"priorities": priorities or None, "answers": document.table(SECTION, "answers")}
    return {name: value for name, value in request.items() if value is not None}


def _what_ifs(document: Document) -> Json:
    """One that has come true is no longer assumed."""
    answers = document.table(SECTION, "answers")
    return {name: value for name, value in document.table("assumed").items() if value != answers.get(name)}


def prepare(visit: Visit) -> None:
    visit.shown["what_ifs"] = _what_ifs(visit.document)
    with visit.asking_for_form(SECTION):
        visit.shown["questionnaire"] = visit.api.questionnaire()


def assess(visit: Visit) -> None:
    if not (request := request_of(visit.document))["answers"]:
        return
    result, last = _assessment(visit), visit.typed.copy("last")
    answers = request["answers"] | request.get("assumed", {})
    visit.shown |= {"view": views.assessment(result), "brief": views.in_brief(result), "score": result.score}
    if isinstance(score := last.get("score"), int | float):
        before = last.table("answers")
        changes = {name: (before.get(name), answers.get(name)) for name in before | answers}
        visit.shown["effect"] = {
            "gain": result.score - score,
            "changes": {name: change for name, change in changes.items() if change[0] != change[1]},
            "reweighed": last.get("priorities") != request.get("priorities"),
        }
    visit.typed.put("last", value={"answers": answers, "priorities": request.get("priorities"), "score": result.score})


def _assessment(visit: Visit) -> AssessResponse:
    with within(SECTION, apart_from="name"):
        return visit.api.assess(request_of(visit.document))


def _assume(visit: Visit) -> None:
    """A what-if lies over the real answer, which stays as it is. With no value, the what-if is dropped."""
    with visit.project.changing("Dropped a what-if" if visit.posted.value is None else "Tried a what-if") as document:
        document.put("assumed", *visit.posted.path[:1], value=visit.posted.value)


def _make_true(visit: Visit) -> None:
    with visit.project.changing("Took a what-if as true") as document:
        if (question := visit.posted.path[:1]) and (answer := document.get("assumed", *question)) is not None:
            document.put(SECTION, "answers", *question, value=answer)
            document.put("assumed", *question, value=None)


def is_questionnaire(sheets: list[Sheet]) -> bool:
    cells = {key(cell) for sheet in sheets for row in sheet.rows[:20] for cell in row if isinstance(cell, str)}
    return "answer" in cells or key("scope_definition") in cells


def _request(visit: Visit) -> Download:
    with within(SECTION):
        return visit.project.request("delivery", checked(AssessRequest, request_of(visit.document)))


def _report(visit: Visit) -> Download:
    return visit.project.report("delivery", views.assessment(_assessment(visit)))


def _workbook(visit: Visit) -> Download:
    return Download.workbook("questionnaire", assessment_template(visit.api.questionnaire(), examples.ASSESSMENT))


def _record(visit: Visit) -> None:
    document = visit.document
    finished: Json = {"outcomes": {}} | document.table("finished") | {"answers": document.table(SECTION, "answers")}
    if document.get(SECTION, "example") and not document.get(SECTION, "is_real"):
        raise InvalidInput.at(f"{SECTION}.is_real", say("answers_are_the_examples"))
    with renaming(lambda path: f"{SECTION if path.startswith('answers') else 'finished'}.{path}"):
        records.store(visit, SELECTOR, finished)


ACTIONS = buttons(_assume, _make_true, _request, _report, _workbook, _record)
