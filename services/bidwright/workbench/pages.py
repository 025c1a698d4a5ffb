"""Every page of the workbench, with what it shows and what its buttons do, and the way a request passes through one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, unquote

from fastapi.responses import JSONResponse, Response
from starlette.routing import compile_path
from starlette.types import Scope

from bidwright.schemas.errors import BidwrightError, Malformed, NotFound
from bidwright.workbench import responses
from bidwright.workbench.decisions import appraisal, delivery, duration
from bidwright.workbench.forms.document import Json
from bidwright.workbench.models import catalogue, contractors, imports, portfolio, records, training, versions
from bidwright.workbench.projects import access, editing, history, opening, saved
from bidwright.workbench.scoring import member, secretary
from bidwright.workbench.tender import files, lots, result, rules, steps, track_records
from bidwright.workbench.visit import Action, Visit, buttons

Part = Callable[[Visit], None]
"""Fetches what one part of a page is built from."""


@dataclass(frozen=True)
class Page:
    path: str
    template: str = ""
    parts: Sequence[Part] = ()
    actions: Mapping[str, Action] = field(default_factory=dict)
    json: Callable[[Visit], Json] | None = None
    """For a route that the script posts to: it gives the answer, and there is no template."""


def _answer(work_out: Part) -> Part:
    """Work an answer out afresh whenever its page is shown. If it cannot be given yet, the page lists why."""

    def show(visit: Visit) -> None:
        try:
            work_out(visit)
        except BidwrightError as error:
            if visit.refusal:
                return
            if error.status >= 500:
                visit.refuse(error)
            else:
                visit.shown["unfinished"] = error
                visit.list_faults(error)

    return show


def _of_a_project(name: str, parts: Sequence[Part], actions: Mapping[str, Action]) -> Page:
    actions = {**buttons(history.undo), **opening.ON_EVERY_PAGE, **actions}
    return Page(f"/projects/{{project}}/{name}", f"projects/{name}", [*parts, history.offer_undo], actions)


def _of_a_model(name: str, show: Part, actions: Mapping[str, Action]) -> Page:
    return Page(f"/models/{{name}}/{name}", f"models/{name}", [show], actions)


_CHECK = _answer(result.check_if_asked)
_DELIVERY = _of_a_project("delivery", [_answer(delivery.assess), delivery.prepare], delivery.ACTIONS)
_RULES_ACTIONS = steps.ROW_ACTIONS | rules.ACTIONS | lots.ACTIONS
_SCORES_ACTIONS = steps.ROW_ACTIONS | secretary.ACTIONS | files.ACTIONS | buttons(track_records.show_records)

PAGES = [
    Page("/", "home", [access.list_projects], opening.ACTIONS),
    Page("/projects/{project}/fields", json=editing.save_field),
    _DELIVERY,
    replace(_DELIVERY, path="/projects/{project}"),
    _of_a_project("duration", [_answer(duration.estimate), duration.prepare], duration.ACTIONS),
    _of_a_project("tender/rules", [_CHECK, rules.prepare, lots.prepare, steps.prepare], _RULES_ACTIONS),
    _of_a_project("tender/bids", [_CHECK, steps.prepare], steps.ROW_ACTIONS),
    _of_a_project("tender/scores", [_CHECK, steps.prepare, steps.choose_sheet, secretary.prepare], _SCORES_ACTIONS),
    _of_a_project("tender/result", [_answer(result.show), steps.prepare], {}),
    _of_a_project("tender/documents", [_answer(result.preview_debrief), steps.prepare], result.ACTIONS),
    _of_a_project("appraisal", [_answer(appraisal.appraise), appraisal.link_faults], appraisal.ACTIONS),
    _of_a_project("history", [history.show], {}),
    _of_a_project("file", [access.list_people], access.ACTIONS | buttons(saved.save)),
    Page("/score/{link}", "member", [member.show], member.ACTIONS),
    Page("/score/{link}/fields", json=member.save),
    Page("/models", "models/models", [catalogue.show]),
    Page("/design-build/model", "models/card", [catalogue.show_selector_card]),
    Page("/duration/models/{name}", "models/card", [catalogue.show_duration_card]),
    _of_a_model("portfolio", portfolio.prepare, portfolio.ACTIONS),
    _of_a_model("imports", imports.show, imports.ACTIONS),
    _of_a_model("records", records.show_all, buttons(records.search)),
    _of_a_model("record", records.show_one, records.ACTIONS),
    _of_a_model("contractors", contractors.show, contractors.ACTIONS),
    _of_a_model("versions", versions.show, versions.ACTIONS),
    Page("/train", "models/train", [training.show_form], training.FORM_ACTIONS),
    Page("/trainings/{id}", "models/training", [training.show_progress], training.PROGRESS_ACTIONS),
]
_PATTERNS = [(compile_path(page.path)[0], page) for page in PAGES]


def turn(scope: Scope, visit: Visit) -> Response:
    """Do what the button says, and show the page with all that its form held. No verb only shows it."""
    page = _arrive(visit)
    if page.json:
        return JSONResponse(page.json(visit), headers=responses.HEADERS)
    if verb := visit.posted.verb:
        if verb not in page.actions:
            raise Malformed("This page has no such button.")
        try:
            if file := page.actions[verb](visit):
                return responses.attachment(file)
        except BidwrightError as error:
            visit.refuse(error)
        page = _arrive(visit)
    for part in page.parts:
        part(visit)
    status = visit.refusal.status if visit.refusal else 200
    shown = {"view": None, "here": visit.address, "notes": visit.notes, "refusal": visit.refusal} | visit.shown
    shown |= {"form": visit.form, "plain": visit.plain, "verb": verb, "may": visit.may}
    return responses.page(scope, page.template, status, **shown)


def _arrive(visit: Visit) -> Page:
    """Find the page at the visit's address, and open the project or the model that the address names."""
    if not (found := page_at(visit.address)):
        raise NotFound("There is no page at this address.")
    page, visit.parameters = found
    if "{project}" in page.path:
        visit.enter(access.open_project(visit, visit.parameters["project"]))
    elif visit.shown.pop("project", None):
        visit.form = visit.plain
    if "{name}" in page.path:
        visit.model = visit.shown["model"] = catalogue.model_named(visit.parameters["name"])
    return page


def page_at(address: str) -> tuple[Page, dict[str, str]] | None:
    """The page at an address, and all that the address names."""
    path, _, query = address.partition("?")
    for pattern, page in _PATTERNS:
        if match := pattern.fullmatch(path):
            return page, dict(parse_qsl(query)) | {name: unquote(value) for name, value in match.groupdict().items()}
    return None
