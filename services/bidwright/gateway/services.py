"""Which routes the gateway forwards, and to which of the three services."""

import asyncio
from typing import Any

from pydantic_core import from_json

from bidwright.gateway.appraisal import appraise
from bidwright.gateway.upstream import Upstream
from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, Unavailable, from_response
from bidwright.serving.access import required_scope
from bidwright.serving.exchange import JSON, Call, Reply
from bidwright.serving.openapi import Document
from bidwright.serving.settings import Settings

PROBE_SECONDS = 1
APPRAISALS = "/v1/appraisals"

_MODEL = ("/v2/models/{name}", "/v2/models/{name}/versions/{version}")
# Posts that need more than the scope `score`, and change nothing.
_ONLY_READ = ("/v1/duration/columns",)

# Named here, so that the gateway forwards nothing else, and can label its metrics while a service is down.
ROUTES = {
    "GET": [
        "/v1/selector/questionnaire",
        "/v1/selector/model",
        "/v1/selector/outcomes",
        "/v1/selector/outcomes/{id:path}",
        "/v1/duration/contractors",
        "/v1/selector/imports",
        "/v1/duration/imports",
        "/v1/duration/models",
        "/v1/duration/models/{name}",
        "/v1/duration/outcomes",
        "/v1/duration/outcomes/{id:path}",
        "/v1/models/{name}/versions",
        "/v1/trainings",
        "/v1/trainings/{id}",
        "/v2",
        "/v2/health/live",
        "/v2/health/ready",
        *_MODEL,
        *(f"{model}/ready" for model in _MODEL),
    ],
    "POST": [
        "/v1/selector/assess",
        "/v1/selector/outcomes",
        "/v1/contractors/rank",
        "/v1/contractors/tally",
        "/v1/contractors/documents",
        "/v1/contractors/rules",
        "/v1/contractors/lots",
        "/v1/contractors/lots/documents",
        "/v1/duration/estimate",
        "/v1/duration/portfolio",
        "/v1/duration/outcomes",
        "/v1/duration/contractors/merges",
        "/v1/duration/promises",
        "/v1/duration/columns",
        "/v1/duration/records",
        "/v1/selector/outcomes/{id:path}/reinstate",
        "/v1/duration/outcomes/{id:path}/reinstate",
        "/v1/models/{name}/promote",
        "/v1/models/{name}/rollback",
        "/v1/models/{name}/rename",
        "/v1/trainings",
        *(f"{model}/infer" for model in _MODEL),
    ],
    "DELETE": [
        "/v1/selector/imports/{number}",
        "/v1/duration/imports/{number}",
        "/v1/selector/outcomes/{id:path}",
        "/v1/duration/outcomes/{id:path}",
        "/v1/duration/contractors/merges",
        "/v1/trainings/{id}",
        "/v1/models/{name}",
    ],
}


class Services:
    """The connections to the three services."""

    def __init__(self, settings: Settings) -> None:
        self._upstreams = {
            "selector": Upstream("selector", settings.selector_url, settings),
            "contractors": Upstream("contractor-bfpm", settings.contractor_bfpm_url, settings),
            "duration": Upstream("duration", settings.duration_url, settings),
        }

    async def forward(self, call: Call, method: str, target: str, body: bytes = b"", media_type: bytes = JSON) -> Reply:
        """Send a request to the service that owns `target`, a path with its query. Neither body is parsed."""
        # A write that was cut off may have happened, and a second answer would then misreport it.
        repeatable = method == "GET" or required_scope(method, target) == "score" or target in _ONLY_READ
        return await self._upstreams[_owner(target)].send(call, method, target, body, media_type, repeatable=repeatable)

    async def ask(self, call: Call, method: str, target: str, body: bytes = b"", media_type: bytes = JSON) -> bytes:
        """Call a route of the API in the name of `call`. Returns the answer's body, or raises the service's error."""
        if target == APPRAISALS:
            return await appraise(body, lambda route, section: self.ask(call, "POST", route, section))
        return _body(await self.forward(call, method, target, body, media_type))

    async def check_ready(self) -> None:
        """Raise unless at least one service is ready. One is enough, since it can give a partial appraisal."""
        probe = Call("GET", "/readyz", {}, b"readiness")
        probes = [
            asyncio.wait_for(each.send(probe, "GET", "/readyz"), PROBE_SECONDS) for each in self._upstreams.values()
        ]
        replies = await asyncio.gather(*probes, return_exceptions=True)
        if not any(isinstance(reply, Reply) and reply.status == 200 for reply in replies):
            raise Unavailable(say("no_service_ready"))

    async def merged_document(self, call: Call, own: Document) -> Document:
        """Merge the services' OpenAPI documents with the gateway's own. A service that is down leaves a note."""

        async def fetch(upstream: Upstream) -> Document | str:
            try:
                document: Document = from_json(_body(await upstream.send(call, "GET", "/openapi.json")))
            except BidwrightError as error:
                return say("routes_missing", reason=error.detail)
            return document

        fetched = await asyncio.gather(*map(fetch, self._upstreams.values()))
        merged: dict[str, Any] = {**own, "paths": {}, "components": {**own["components"], "schemas": {}}}
        for service, document in [*zip(self._upstreams, fetched, strict=True), ("gateway", own)]:
            if not isinstance(document, str):
                _merge(merged, service, document)
        notes = " ".join(each for each in fetched if isinstance(each, str))
        return merged | {"info": {**own["info"], "title": "Bidwright", "description": notes}}

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self._upstreams.values()))


def _owner(target: str) -> str:
    if target.startswith(("/v1/selector/", "/v1/models/selector/")):
        return "selector"
    return "contractors" if target.startswith("/v1/contractors/") else "duration"


def _body(reply: Reply) -> bytes:
    if reply.status >= 300:
        raise from_response(reply.status, reply.body)
    return reply.body


def _merge(merged: Document, service: str, document: Document) -> None:
    merged["components"]["schemas"] |= document["components"]["schemas"]
    for path, operations in document["paths"].items():
        merged["paths"][path] = {method: {"tags": [service]} | operation for method, operation in operations.items()}
