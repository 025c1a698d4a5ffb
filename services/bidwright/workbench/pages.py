"""The workbench's routes. Each page is made in a thread, so that the event loop only passes bytes."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import parse_qsl, unquote

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.routing import compile_path
from starlette.types import Scope

from bidwright.schemas.errors import BidwrightError, Malformed, NotFound
from bidwright.serving.api import Api, call_of
from bidwright.serving.exchange import Call
from bidwright.serving.limits import Lane
from bidwright.store.store import Store
from bidwright.workbench import responses
from bidwright.workbench.forms.submission import Submission
from bidwright.workbench.models import catalogue, contractors, imports, portfolio, records, train, trainings, versions
from bidwright.workbench.people.sign_in import SignIn
from bidwright.workbench.projects import access
from bidwright.workbench.projects import pages as project_pages
from bidwright.workbench.scoring import member
from bidwright.workbench.visit import Page, Visit

Ask = Callable[[Call, str, str, bytes, bytes], Coroutine[Any, Any, bytes]]

# They mostly wait for a service. Large uploads take turns in the app's one lane for large bodies.
THREADS = 8
LARGE_FORM_BYTES = 256 * 1024

PAGES = [
    *project_pages.PAGES,
    *member.PAGES,
    *catalogue.PAGES,
    *records.PAGES,
    *(each.PAGE for each in (train, trainings, versions, imports, portfolio, contractors)),
]
_PATTERNS = [(compile_path(page.path)[0], page) for page in PAGES]


def mount(app: Api, ask: Ask, store: Store) -> None:
    """`ask` calls a route of the API in the name of a visitor's call."""
    lane = Lane(THREADS, app.settings.max_queued)
    responses.compile_templates()  # so that no visitor waits for it

    async def endpoint(request: Request) -> Response:
        call, loop = call_of(request), asyncio.get_running_loop()

        site = f"{request.url.scheme}://{request.url.netloc}{request.scope['root_path']}"

        def send(method: str, target: str, body: bytes, media_type: bytes) -> bytes:
            return asyncio.run_coroutine_threadsafe(ask(call, method, target, body, media_type), loop).result()

        def respond() -> Response:
            try:
                posted = Submission.of(call) if call.method == "POST" else Submission()
                return _turn(request.scope, Visit(posted, send, responses.address(request.scope), call, store, site))
            except BidwrightError as error:
                if b"application/json" in call.headers.get(b"accept", b""):
                    raise
                return responses.page(request.scope, "problem", error.status, problem=error.problem())

        return await (app.large_lane if len(call.body) > LARGE_FORM_BYTES else lane).run(respond)

    SignIn(app, store.database, lambda address: _page_at(address) is not None)
    for page in PAGES:
        app.add_api_route(
            page.path, endpoint, methods=["POST"] if page.json else ["GET", "POST"], include_in_schema=False
        )


def _turn(scope: Scope, visit: Visit) -> Response:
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
    for prepare in page.prepare:
        prepare(visit)
    status = visit.refusal.status if visit.refusal else 200
    context = {
        "view": None,
        "plain": visit.plain,
        "here": visit.address,
        "notes": visit.notes,
        "refusal": visit.refusal,
    } | visit.shown
    return responses.page(scope, page.template, status, form=visit.form, verb=verb, may=visit.may, **context)


def _arrive(visit: Visit) -> Page:
    if not (found := _page_at(visit.address)):
        raise NotFound("There is no page at this address.")
    page, visit.parameters = found
    if "{project}" in page.path:
        visit.project = access.open_project(visit, visit.parameters["project"])
    else:
        visit.leave_project()
    return page


def _page_at(address: str) -> tuple[Page, dict[str, str]] | None:
    path, _, query = address.partition("?")
    for pattern, page in _PATTERNS:
        if match := pattern.fullmatch(path):
            return page, dict(parse_qsl(query)) | {name: unquote(value) for name, value in match.groupdict().items()}
    return None
