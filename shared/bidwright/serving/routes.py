"""The fast JSON route: bytes to a schema, one call, a schema to bytes."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError

from bidwright.schemas.errors import from_validation
from bidwright.serving.exchange import Call, Reply, json_reply
from bidwright.serving.limits import SMALL_BODY_BYTES, Lane, collector_paused

Request = TypeVar("Request", bound=BaseModel)
Response = TypeVar("Response", bound=BaseModel)


class JsonRoute(Generic[Request, Response]):
    def __init__(
        self,
        function: Callable[[Request], Response],
        slow: Callable[[Request], object] | None,
        together: Callable[[list[Request]], list[Reply]] | None,
        scope: Callable[[Request], str | None] | None,
        as_reply: Callable[[Request], Reply] | None,
        slow_lane: Lane,
        large_lane: Lane,
    ) -> None:
        hints = get_type_hints(function)
        self.response_type: type[Response] = hints.pop("return")
        self.request_type: type[Request] = next(iter(hints.values()))
        self._reply = as_reply or (lambda request: json_reply(function(request)))
        self._slow = slow
        self._scope = scope
        self._batcher = TickBatcher(self._reply, together) if together else None
        self._slow_lane = slow_lane
        self._large_lane = large_lane

    async def __call__(self, call: Call) -> Reply:
        if len(call.body) > SMALL_BODY_BYTES:
            return await self._large_lane.run(lambda: self._answer_large(call))
        request = self._parse(call)
        if self._slow and self._slow(request):
            return await self._slow_lane.run(lambda: self._reply(request))
        return await self._batcher.answer(request) if self._batcher else self._reply(request)

    @collector_paused()
    def _answer_large(self, call: Call) -> Reply:
        return self._reply(self._parse(call))

    def _parse(self, call: Call) -> Request:
        try:
            request = self.request_type.model_validate_json(call.body)
        except ValidationError as error:
            raise from_validation(error) from None
        if self._scope:
            call.require(self._scope(request))
        return request


class TickBatcher(Generic[Request]):
    def __init__(self, alone: Callable[[Request], Reply], together: Callable[[list[Request]], list[Reply]]) -> None:
        self._alone = alone
        self._together = together
        self._requests: list[Request] = []
        self._replies: list[Reply] = []

    async def answer(self, request: Request) -> Reply:
        requests, replies, place = self._requests, self._replies, len(self._requests)
        requests.append(request)
        try:
            await asyncio.sleep(0)
        finally:
            # The first to wake closes the batch and scores it for all.
            if requests is self._requests:
                self._requests, self._replies = [], []
                replies += self._score(requests)
        return replies[place] if replies else self._alone(request)

    def _score(self, requests: list[Request]) -> list[Reply]:
        """No replies means that each caller is scored alone, so that one's fault is never another's."""
        if len(requests) == 1:
            return []
        try:
            replies = self._together(requests)
        except Exception:
            return []
        return replies if len(replies) == len(requests) else []
