"""Which routes the gateway forwards, and to which of the three services."""

import asyncio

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

# Posts that need more than the scope `score`, and change nothing.
_ONLY_READ = ("/v1/duration/columns",)

_LEDGER = {
    "GET": ["/outcomes", "/outcomes/{id:path}", "/imports"],
    "POST": ["/outcomes", "/outcomes/{id:path}/reinstate"],
    "DELETE": ["/outcomes/{id:path}", "/imports/{number}"],
}
_INFERENCE = {"GET": ["", "/ready"], "POST": ["/infer"]}

# The routes under each prefix, by method. They are named here, so that the gateway forwards nothing else, and can label
# its metrics while a service is down.
_GROUPS = [
    ("/v1/selector", {"GET": ["/questionnaire", "/model"], "POST": ["/assess"]}),
    ("/v1/selector", _LEDGER),
    ("/v1/contractors", {"POST": ["/rank", "/tally", "/documents", "/rules", "/lots", "/lots/documents"]}),
    ("/v1/duration", {"POST": ["/estimate", "/portfolio", "/promises", "/columns", "/records"]}),
    ("/v1/duration", _LEDGER),
    ("/v1/duration/models", {"GET": ["", "/{name}"]}),
    ("/v1/duration/contractors", {"GET": [""], "POST": ["/merges"], "DELETE": ["/merges"]}),
    ("/v1/models/{name}", {"GET": ["/versions"], "POST": ["/promote", "/rollback", "/rename"], "DELETE": [""]}),
    ("/v1/trainings", {"GET": ["", "/{id}"], "POST": [""], "DELETE": ["/{id}"]}),
    ("/v2", {"GET": ["", "/health/live", "/health/ready"]}),
    ("/v2/models/{name}", _INFERENCE),
    ("/v2/models/{name}/versions/{version}", _INFERENCE),
]
ROUTES = [(method, prefix + path) for prefix, group in _GROUPS for method, paths in group.items() for path in paths]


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
        paths, schemas = Document(), Document()
        for service, document in [*zip(self._upstreams, fetched, strict=True), ("gateway", own)]:
            if not isinstance(document, str):
                schemas |= document["components"]["schemas"]
                for path, operations in document["paths"].items():
                    paths[path] = {method: {"tags": [service]} | each for method, each in operations.items()}
        notes = " ".join(each for each in fetched if isinstance(each, str))
        info = own["info"] | {"title": "Bidwright", "description": notes}
        return own | {"info": info, "paths": paths, "components": own["components"] | {"schemas": schemas}}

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
