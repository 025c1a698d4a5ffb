"""The workbench's routes. Each page is made in a thread, so that the gateway's event loop only passes bytes."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import Request, Response
from starlette.types import Scope

from bidwright.duration.views.card import card as card_view
from bidwright.schemas.errors import BidwrightError, Malformed
from bidwright.schemas.selector import SelectorModel
from bidwright.selector import views
from bidwright.serving.api import Api, call_of
from bidwright.serving.exchange import Call
from bidwright.serving.limits import Lane
from bidwright.workbench import responses
from bidwright.workbench.decisions import appraisal, design_build, duration, tender
from bidwright.workbench.forms.draft import Draft
from bidwright.workbench.forms.submission import Submission
from bidwright.workbench.rendering import compile_templates
from bidwright.workbench.sign_in import add_sign_in
from bidwright.workbench.visit import Page, Visit

Ask = Callable[[Call, str, str, bytes], Coroutine[Any, Any, bytes]]
View = Callable[[Scope, Visit], Response]

PAGES = (design_build.PAGE, duration.PAGE, tender.PAGE, appraisal.PAGE)
# They mostly wait for a service. Large uploads take turns in the app's one lane for large bodies.
THREADS = 8
LARGE_FORM_BYTES = 256 * 1024


def mount(app: Api, ask: Ask) -> None:
    """`ask` calls a route of the API in the name of a visitor's call."""
    lane = Lane(THREADS, app.settings.max_queued)
    compile_templates()  # so that no visitor waits for it

    def add(path: str, view: View, *methods: str) -> None:
        async def endpoint(request: Request) -> Response:
            call, loop = call_of(request), asyncio.get_running_loop()

            def send(method: str, target: str, body: bytes) -> bytes:
                return asyncio.run_coroutine_threadsafe(ask(call, method, target, body), loop).result()

            def respond() -> Response:
                try:
                    posted = Submission.of(call) if call.method == "POST" else Submission(Draft({}))
                    return view(request.scope, Visit(posted, send))
                except BidwrightError as error:
                    return responses.page(request.scope, "problem", error.status, problem=error.problem())

            return await (app.large_lane if len(call.body) > LARGE_FORM_BYTES else lane).run(respond)

        app.add_api_route(path, endpoint, methods=["GET", *methods], include_in_schema=False)

    add("/", _home)
    add("/design-build/model", _selector_card)
    add("/duration/models/{name}", _duration_card)
    for page in PAGES:
        add(page.path, partial(_form_page, page), "POST")
    add_sign_in(app, [page.path for page in PAGES])


def _home(scope: Scope, _: Visit) -> Response:
    return responses.page(scope, "home")


def _form_page(page: Page, scope: Scope, visit: Visit) -> Response:
    """Do what the button says, and show the form again with all that it held. No verb only shows it."""
    if verb := visit.posted.verb:
        if verb not in page.actions:
            raise Malformed("This page has no such button.")
        try:
            if file := page.actions[verb](visit):
                return responses.attachment(file)
        except BidwrightError as error:
            visit.refuse(error)
    for prepare in page.prepare:
        prepare(visit)
    status = visit.refusal.status if visit.refusal else 200
    context = {"result": None, "here": page.path, "notes": visit.notes, "refusal": visit.refusal} | visit.shown
    return responses.page(scope, page.template, status, form=visit.form, **context)


def _selector_card(scope: Scope, visit: Visit) -> Response:
    card = visit.get("/v1/selector/model", SelectorModel)
    return responses.page(scope, "card", result=card, view=views.card(card))


def _duration_card(scope: Scope, visit: Visit) -> Response:
    card = duration.card_of(visit, scope["path_params"]["name"])
    return responses.page(scope, "card", result=card, view=card_view(card))
