"""The API as a page calls it: through the product's own client, in the visitor's name."""

import asyncio
from collections.abc import Mapping
from urllib.parse import urlencode

from bidwright.client import BidwrightError, Client
from bidwright.client.transport import Transport, encode_form
from bidwright.gateway.services import Services
from bidwright.schemas.records import RecordPage
from bidwright.serving.exchange import JSON, Call
from bidwright.workbench.visit import AnySchema


class _ToTheServices(Transport):
    """Sends from a page's thread, over the connections that the event loop holds. It is made on that loop."""

    def __init__(self, services: Services, call: Call) -> None:
        self._services, self._call, self._loop = services, call, asyncio.get_running_loop()

    def send(
        self, method: str, target: str, body: bytes | None = None, media_type: bytes = JSON, *, writes: bool
    ) -> bytes:
        asking = self._services.ask(self._call, method, target, body or b"", media_type)
        try:
            return asyncio.run_coroutine_threadsafe(asking, self._loop).result()
        except BidwrightError as error:
            if writes and error.status >= 500:  # A write whose answer was lost may have happened.
                error.detail += " It may have been stored all the same. Look before you send it again."
            raise


class VisitorsClient(Client):
    """The client for one visitor's call, with the two requests that only pages make."""

    def __init__(self, services: Services, call: Call) -> None:
        self._transport = _ToTheServices(services, call)

    def page_of_records(self, model: str, **query: object) -> RecordPage:
        route = "/v1/selector/outcomes?" if model == "selector" else f"/v1/duration/outcomes?model={model}&"
        return RecordPage.model_validate_json(self._transport.send("GET", route + urlencode(query), writes=False))

    def upload(
        self, route: str, answer: type[AnySchema], fields: Mapping[str, object], **files: tuple[str, bytes] | None
    ) -> AnySchema:
        """Post a form whose files are in memory, each as its name and content."""
        writes = route != "/v1/duration/columns" and not fields.get("preview")
        return answer.model_validate_json(
            self._transport.send("POST", route, *encode_form(fields, **files), writes=writes)
        )
