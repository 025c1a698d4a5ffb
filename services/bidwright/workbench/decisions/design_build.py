"""The design-build page: answer, see the effect of a change, and record how the project turned out."""

from itertools import combinations

from bidwright.schemas.records import Receipt
from bidwright.schemas.selector import CRITERIA, AssessRequest, AssessResponse, Questionnaire
from bidwright.selector import views
from bidwright.workbench import examples, reports
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Download, Page, Visit, as_json, checked, renaming, within

SECTION = "selector"


def load(draft: Draft, request: AssessRequest) -> None:
    content = as_json(request)
    draft.put(SECTION, value=content | {"weighing": next(iter(content.get("priorities") or {}), None)})


def request_of(draft: Draft) -> Json:
    """The draft keeps both weights and comparisons, so that switching between them loses neither."""
    comparisons = [pair for pair in draft.rows(SECTION, "priorities", "comparisons") if "ratio" in pair]
    ways = {"weights": draft.table(SECTION, "priorities", "weights"), "comparisons": comparisons}
    request = {"answers": draft.table(SECTION, "answers"), "version": draft.get(SECTION, "version")}
    priorities = {way: given for way, given in ways.items() if way == draft.get(SECTION, "weighing")}
    return request | {"priorities": priorities or None}


def prepare(visit: Visit) -> None:
    pairs = visit.draft.rows(SECTION, "priorities", "comparisons")
    given = [(pair.get("a"), pair.get("b")) for pair in pairs]
    pairs += [{"a": a, "b": b} for a, b in combinations(CRITERIA, 2) if (a, b) not in given and (b, a) not in given]
    visit.draft.put(SECTION, "priorities", "comparisons", value=pairs)
    with visit.asking_for_form(SECTION):
        visit.shown["questionnaire"] = questionnaire_of(visit)


def _assess(visit: Visit) -> None:
    request, result, last = request_of(visit.draft), _assessment(visit), Draft(visit.draft.table("last"))
    visit.shown |= {"result": result, "view": views.assessment(result)}
    if isinstance(score := last.get("score"), float):
        before, after = last.table("answers"), request["answers"]
        changes = {name: (before.get(name), after.get(name)) for name in before | after}
        visit.shown["effect"] = {
            "gain": result.score - score,
            "changes": {name: change for name, change in changes.items() if change[0] != change[1]},
            "reweighed": last.get("priorities") != request["priorities"],
        }
    visit.draft.put("last", value=request | {"score": result.score})


def _assessment(visit: Visit) -> AssessResponse:
    with within(SECTION):
        return visit.post("/v1/selector/assess", request_of(visit.draft), AssessResponse)


def questionnaire_of(visit: Visit) -> Questionnaire:
    return visit.get("/v1/selector/questionnaire", Questionnaire)


def _start_from(visit: Visit, request: AssessRequest) -> None:
    visit.start_again()
    load(visit.draft, request)
    _assess(visit)


def _try(visit: Visit) -> None:
    visit.draft.put(SECTION, "answers", *visit.posted.path, value=visit.posted.value)
    _assess(visit)


def _open(visit: Visit) -> None:
    from bidwright.selector.sheets import read_assessment

    if (request := visit.json_upload(AssessRequest)) is None:
        parsed = read_assessment(visit.sheets(), questionnaire_of(visit))
        request, visit.places, visit.notes = parsed.request, parsed.places, parsed.notes
    _start_from(visit, request)


def _save(visit: Visit) -> Download:
    with within(SECTION):
        return Download.request("design-build", checked(AssessRequest, request_of(visit.draft)))


def _workbook(visit: Visit) -> Download:
    from bidwright.selector.sheets import assessment_template

    return Download.workbook("questionnaire", assessment_template(questionnaire_of(visit), examples.assessment()))


def _record(visit: Visit) -> None:
    project: Json = (
        {"outcomes": {}} | visit.draft.table("finished") | {"answers": visit.draft.table(SECTION, "answers")}
    )
    with renaming(
        lambda path: path.replace("projects[0].answers", "selector.answers").replace("projects[0]", "finished")
    ):
        receipt = visit.post("/v1/selector/outcomes", {"projects": [project]}, Receipt)
    outcome = "is recorded" if receipt.added else "was already recorded just so"
    outcome = "was recorded before, and this corrects it; the old content is kept" if receipt.corrected else outcome
    visit.notes.append(f"The project “{project['id']}” {outcome}. The model learns from it when it is next trained.")


PAGE = Page(
    "/design-build",
    "design_build",
    {
        "assess": _assess,
        "try": _try,
        "example": lambda visit: _start_from(visit, examples.assessment()),
        "open": _open,
        "save": _save,
        "workbook": _workbook,
        "report": lambda visit: Download.report("assessment", reports.assessment(_assessment(visit))),
        "record": _record,
    },
    [prepare],
)
